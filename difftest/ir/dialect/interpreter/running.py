"""Running a case step by step, or `main` as a program."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.dialect.core import Module, Operation
from difftest.ir.dialect.interpreter.boundary import from_bits, to_bits
from difftest.ir.dialect.interpreter.executor import Executor
from difftest.ir.dialect.interpreter.tracing import Trace
from difftest.ir.dialect.interpreter.variables import is_observed, place_symbols, snapshot
from difftest.ir.dialect.strings import to_bytes
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import I32, POINTER, IntegerType
from difftest.ir.libc import Exit
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import POINTER_BITS, POINTER_BYTES, Pointer
from difftest.ir.machine.stops import Stop, Undefined
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import Coverage, Outcome, Result, Status
from difftest.model.state import State


def interpret(
    case: Case[Module], limits: Limits, *, coverage: bool = False, trace: Trace | None = None
) -> Outcome:
    """Runs a valid case, and fills in `trace` if there is one."""
    output = bytearray()
    executor = Executor(case.program, limits, output.extend, trace=trace)
    observed = {name: symbol for name, symbol in executor.symbols.items() if is_observed(symbol)}
    addresses = executor.instance.addresses

    def step(action: Callable[[], Result]) -> Result:
        result = _attempt(executor, action)
        host_calls = executor.externals.host_calls
        memories = {name: snapshot(observed[name], addresses[name]) for name in observed if name in addresses}
        state = State(memories=memories, host_calls=tuple(host_calls), output=bytes(output))
        host_calls.clear()
        output.clear()
        return replace(result, state=state)

    results = [Result(), step(lambda: _start(executor, case.program))]
    for call in case.calls:
        if results[-1].ends_run:
            break
        results.append(step(partial(_call, executor, case.program, call)))
    ran = Coverage(frozenset(each.name for each in executor.ran), len(executor.ran)) if coverage else None
    return Outcome(tuple(results), limits.fuel - executor.fuel, ran)


def execute(module: Module, argv: Sequence[str], limits: Limits, write: Callable[[bytes], object]) -> Result:
    executor = Executor(module, limits, write, concrete=True)
    main = executor.symbols.get("main")
    if not main or not main.has(FUNCTION) or not main.regions[0].blocks:
        raise InvalidError("the program has no function @main")
    signature, memory = main["function_type"], executor.instance.memory
    if signature.params not in ((), (I32, POINTER)):
        raise InvalidError("@main must take nothing, or an i32 and a pointer", main.place)

    def run_main() -> Result:
        _start(executor, module)
        values = executor.call(main, (len(argv), _string_list(argv, memory)) if signature.params else ())
        has_status = len(values) == 1 and isinstance(signature.results[0], IntegerType)
        raise Exit(memory.decide(values[0], "exit with") if has_status else 0)

    return _attempt(executor, lambda: _with_orderly_exit(executor, module, run_main))


def _attempt(executor: Executor, action: Callable[[], Result]) -> Result:
    try:
        return action()
    except Stop as stop:
        return stop.result(_place(executor.stopped_at))
    except UnsupportedError as error:
        detail = ", ".join(filter(None, (error.detail, _place(executor.stopped_at))))
        return Result(Status.UNSUPPORTED, reason=error.construct, detail=detail)


def _place(operation: Operation | None) -> str:
    if not operation:
        return ""
    function: Operation | None = operation
    while function and not function.has(FUNCTION):
        function = function.parent_operation
    inside = f" in @{function['sym_name']}" if function else ""
    return f"{operation.name}{inside}{' at ' * bool(operation.place)}{operation.place}"


def _start(executor: Executor, module: Module) -> Result:
    place_symbols(executor.symbols, executor.instance, executor.externals.libc)
    for constructor in _special_functions(executor, module, "ctors"):
        _call_back(executor, constructor, ())
    return Result()


def _call(executor: Executor, module: Module, call: Call) -> Result:
    function, bits = executor.symbols[call.function], iter(call.args)
    signature = function["function_type"]

    def run() -> Result:
        values = executor.call(function, [from_bits(bits, type_) for type_ in signature.params])
        return Result(values=to_bits(values, signature.results))

    return _with_orderly_exit(executor, module, run)


def _with_orderly_exit(executor: Executor, module: Module, action: Callable[[], Result]) -> Result:
    try:
        return action()
    except Exit as ending:
        if ending.is_orderly:
            _shut_down(executor, module)
        raise


def _shut_down(executor: Executor, module: Module) -> None:
    handlers = executor.externals.libc.exit_handlers
    try:
        while handlers:
            pointer, args = handlers.pop()
            _call_back(executor, executor.instance.memory.function_at(pointer), args)
        for destructor in reversed(_special_functions(executor, module, "dtors")):
            _call_back(executor, destructor, ())
    except Exit as ending:
        if ending.is_orderly:
            raise Undefined("exit while exiting") from None
        raise


def _call_back(executor: Executor, function: object, args: Sequence[Any]) -> None:
    assert isinstance(function, Operation)
    params = function["function_type"].params
    if params not in ((), (POINTER,) * len(args)):
        raise Undefined("call of a function of another type")
    executor.call(function, args[: len(params)])


def _special_functions(executor: Executor, module: Module, kind: str) -> list[Operation]:
    """The static constructors or destructors, by priority."""
    entries = [
        (priority.bits, symbol.name)
        for operation in module.body.operations
        if operation.name == f"llvm.mlir.global_{kind}"
        for symbol, priority in zip(operation[kind].items, operation["priorities"].items, strict=True)
    ]
    return [executor.symbols[name] for _, name in sorted(entries, key=lambda entry: entry[0])]


def _string_list(strings: Sequence[str], memory: Memory) -> Pointer:
    table = memory.allocate(POINTER_BYTES * (len(strings) + 1), POINTER_BYTES, Storage.GLOBAL, zeroed=True)
    for index, data in enumerate(map(to_bytes, strings)):
        string = memory.allocate(len(data) + 1, 1, Storage.GLOBAL, zeroed=True)
        memory.write_bytes(string, data)
        memory.store(Pointer(table.allocation, POINTER_BYTES * index), string, POINTER_BITS)
    return table
