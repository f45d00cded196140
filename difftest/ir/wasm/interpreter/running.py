"""Runs a case in the outside world that every oracle gives it, and reports each step."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from difftest.ir.machine import stops
from difftest.ir.wasm.embedder import ACTS
from difftest.ir.wasm.instructions import Instr
from difftest.ir.wasm.interpreter.host_acts import acting_function
from difftest.ir.wasm.interpreter.linking import allocate, instantiate, invoke
from difftest.ir.wasm.interpreter.memory import LinearMemory
from difftest.ir.wasm.interpreter.steps import Slot
from difftest.ir.wasm.interpreter.store import (
    Extern,
    FunctionInstance,
    GlobalInstance,
    HostCallable,
    HostReference,
    Instance,
    Store,
    Uncaught,
    host_function,
    outward,
)
from difftest.ir.wasm.libc import Library, require_main, run_main
from difftest.ir.wasm.meanings.signals import Exhausted, Stop, Trapped, Undetermined
from difftest.ir.wasm.module import Function, Global, Import, Item, Module, Table
from difftest.ir.wasm.operators import LIBC
from difftest.ir.wasm.types import FuncType, Heap, NumType, RefType, ValType, is_defaultable
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, UnsupportedError
from difftest.model.hosts import host_value
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import Coverage, Outcome, Result, Status
from difftest.model.state import HostCall, State
from difftest.model.values import FIRST_HOST_REFERENCE, NULL_REFERENCE, Value

_HOST_CALL_BYTES = 256  # about what one entry of the log takes
_TRACE_FUEL_FACTOR = 8  # noting values takes steps of its own


class Ended(Stop):
    """A host function ends the step with this result, as C's `exit` does."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result


def interpret(
    case: Case[Module], limits: Limits = RUN_LIMITS, *, coverage: bool = False, deterministic: bool = False
) -> Outcome:
    """Runs a valid case. With `deterministic`, relaxed SIMD means what it does in an engine's such mode."""
    store = Store(limits, deterministic=deterministic)
    store.ran = [] if coverage else None
    return _Run(store).outcome(case)


def trace(
    case: Case[Module], limits: Limits = RUN_LIMITS
) -> tuple[Outcome, dict[Instr, list[tuple[Value, ...]]]]:
    """Also gives each node that ran, with the first four different tuples of values that it left."""
    store = Store(replace(limits, fuel=limits.fuel * _TRACE_FUEL_FACTOR))
    store.ran, store.values = [], {}
    outcome = _Run(store).outcome(case)
    return outcome, {node: store.values.get(node, []) for node in store.ran if node.op.name != "end"}


def execute(module: Module, argv: Sequence[str], limits: Limits, write: Callable[[bytes], object]) -> Result:
    """Runs the export `main` as a C program."""
    require_main(module)
    for name, _, _ in module.imports():
        if name.module != LIBC:
            raise UnsupportedError("an import from outside libc", str(name))
    run = _Run(Store(limits), write)
    try:
        instance = instantiate(run.store, module, run.resolve)
    except (Stop, UnsupportedError) as stop:
        return result_of(stop)
    return run_main(module, instance.memories, argv, partial(run.call, instance))


def result_of(stop: Stop | UnsupportedError) -> Result:
    if isinstance(stop, Ended):
        return stop.result
    if isinstance(stop, Trapped):
        return Result(Status.TRAPPED, traps=stop.kinds)
    if isinstance(stop, UnsupportedError):
        return Result(Status.UNSUPPORTED, reason=stop.construct, detail=stop.detail)
    statuses: dict[type[Stop], Status] = {
        Uncaught: Status.THREW,
        Undetermined: Status.UNDETERMINED,
        Exhausted: Status.EXHAUSTED,
    }
    return Result(statuses[type(stop)], reason=str(stop))


def inward(argument: int, type_: ValType) -> Slot:
    """An argument as the interpreter holds it."""
    if isinstance(type_, NumType):
        return argument & (1 << type_.bits) - 1
    if argument == NULL_REFERENCE and type_.nullable:
        return None
    if argument >= FIRST_HOST_REFERENCE and type_.heap in (Heap.EXTERN, Heap.ANY):
        return HostReference(argument - FIRST_HOST_REFERENCE)
    raise UnsupportedError("a reference argument that the host cannot make")


class _Run:
    def __init__(self, store: Store, write: Callable[[bytes], object] | None = None) -> None:
        self.store = store
        self.is_program = write is not None  # a whole C program follows one legal execution
        self.output = bytearray()  # of this step, unless it is written at once
        self.write = write or self.output.extend
        self.host_calls: list[HostCall] = []  # of this step
        self.ordinals = itertools.count()
        self.globals: dict[str, GlobalInstance] = {}  # those that are exported, as are the next
        self.memories: dict[str, LinearMemory] = {}

    def outcome(self, case: Case[Module]) -> Outcome:
        results = [Result()]
        try:
            instance = instantiate(self.store, case.program, self.resolve)
        except (Stop, UnsupportedError) as stop:
            results.append(result_of(stop))
        else:
            exports = instance.exports.items()
            self.globals = {name: each for name, each in exports if isinstance(each, GlobalInstance)}
            self.memories = {name: each for name, each in exports if isinstance(each, LinearMemory)}
            results.append(Result(state=self.state()))
            for call in case.calls:
                results.append(self.call(instance, call))
                if results[-1].ends_run:
                    break
            instance.discard()
        ran, fuel = self.store.ran, self.store.limits.fuel
        coverage = None if ran is None else Coverage(frozenset({node.op.name for node in ran}), len(ran))
        return Outcome(tuple(results), min(fuel, fuel - self.store.fuel), coverage)

    def call(self, instance: Instance, call: Call) -> Result:
        function = instance.exports.get(call.function)
        if not isinstance(function, FunctionInstance) or len(call.args) != len(function.type.params):
            raise InvalidError(f"no exported function {call.function!r} takes {len(call.args)} arguments")
        try:
            slots = invoke(self.store, function, list(map(inward, call.args, function.type.params)))
        except (Stop, UnsupportedError) as stop:
            result = result_of(stop)
            return replace(result, state=self.state()) if result.status.is_defined else result
        return Result(values=tuple(map(outward, slots, function.type.results)), state=self.state())

    def state(self) -> State:
        state = State(
            {name: outward(each.value, each.type.type) for name, each in self.globals.items()},
            {name: memory.region() for name, memory in self.memories.items()},
            tuple(self.host_calls),
            bytes(self.output),
            self.grown() if self.store.grown else frozenset(),
        )
        self.host_calls.clear()
        self.output.clear()
        return state

    def grown(self) -> frozenset[str]:
        names = {name for name, memory in self.memories.items() if memory in self.store.grown}
        return frozenset(names | {""} if self.store.grown.difference(self.memories.values()) else names)

    def resolve(self, instance: Instance, name: Import, item: Item) -> Extern:
        if isinstance(item, Function):
            type_ = instance.context.func_type(item.type)
            type_id = instance.context.type_ids[item.type]
            log, answer = partial(self.log, name, type_), partial(self.answer, type_)
            if name in ACTS:
                return acting_function(instance, type_id, type_, ACTS[name], log, answer)
            if name.module == LIBC:
                return host_function(
                    self.store, type_id, type_, self.libc_callable(instance, name.name, type_)
                )

            def call(arguments: Sequence[Slot]) -> Sequence[Slot]:
                log(*arguments)
                return answer()

            return host_function(self.store, type_id, type_, call)
        if isinstance(item, Global | Table):
            _require_defaults([item.type if isinstance(item, Global) else item.element])
        return allocate(instance, item)

    def log(self, name: Import, type_: FuncType, *arguments: Slot) -> None:
        _require_defaults(type_.results)
        self.store.allocate(_HOST_CALL_BYTES)
        self.host_calls.append(HostCall(str(name), tuple(map(outward, arguments, type_.params))))

    def answer(self, type_: FuncType) -> Sequence[Slot]:
        """A reference is null, and uses up none of the host's values."""
        return [
            None if isinstance(result, RefType) else host_value(next(self.ordinals), result.bits)
            for result in type_.results
        ]

    def libc_callable(self, instance: Instance, name: str, type_: FuncType) -> HostCallable:
        """The instance has its memories by the time that it is called."""
        library = Library(instance.memories, self.emit, follows_witness=self.is_program)
        function = library.function(name, type_)

        def call(arguments: Sequence[Slot]) -> Sequence[Slot]:
            try:
                return function(arguments)
            except stops.Stop as stop:
                raise Ended(stop.result(f"{LIBC}.{name}")) from None

        return call

    def emit(self, text: bytes) -> None:
        self.store.fuel -= len(text)
        self.write(text)


def _require_defaults(types: Sequence[ValType]) -> None:
    if not all(map(is_defaultable, types)):
        raise UnsupportedError("an import that gives a non-null reference")
