"""Running a case step by step, or `main` as a program."""

from collections.abc import Sequence
from functools import partial

from difftest.ir.dialect.core import Module
from difftest.ir.dialect.dialects.llvm.types import POINTER
from difftest.ir.dialect.dialects.llvm.variables import special_functions
from difftest.ir.dialect.editing import Copies
from difftest.ir.dialect.interpreter.arguments import kept_buffers, observed, passed
from difftest.ir.dialect.interpreter.executor import Executor
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.tracing import Trace
from difftest.ir.dialect.interpreter.variables import place_symbols
from difftest.ir.dialect.layout import on_target, target_of
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import I32, IntegerType, spell_types
from difftest.ir.libc.runtime import Runner, Write
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.stops import Exit
from difftest.ir.target import TARGET
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError
from difftest.model.limits import Limits
from difftest.model.outcomes import Coverage, Outcome, Result
from difftest.model.state import Region
from difftest.model.values import Value


def interpret(
    case: Case[Module],
    limits: Limits,
    *,
    coverage: bool = False,
    trace: Trace | None = None,
    variant: int | None = None,
) -> Outcome:
    """Runs a valid case, and fills in `trace` if there is one. A `variant` picks one legal execution."""
    runner = _Runner(case.program, limits, trace=trace, variant=variant)
    results, executor = runner.run_calls(case.calls), runner.executor
    if trace and runner.copies.operations:
        trace.move_to_originals(runner.copies)
    ran = Coverage(frozenset(each.name for each in executor.ran), len(executor.ran)) if coverage else None
    return Outcome(tuple(results), limits.fuel - max(executor.instance.fuel, 0), ran)


def execute(module: Module, argv: Sequence[str], limits: Limits, write: Write) -> Result:
    return _Runner(module, limits, write).run_main(argv)


class _Runner(Runner):
    """With `write` it runs a program for its own sake, and so follows one legal execution."""

    def __init__(
        self,
        module: Module,
        limits: Limits,
        write: Write | None = None,
        trace: Trace | None = None,
        variant: int | None = None,
    ) -> None:
        target, self.copies = target_of(module), Copies()
        is_concrete = write is not None or variant is not None
        memory = Memory(
            limits.memory_bytes, concrete=is_concrete, fuel=limits.fuel, target=target, variant=variant or 0
        )
        self._module = module if target is TARGET else on_target(module, target, self.copies)
        self._process: Instance = Instance(self._module.symbols(), memory, write)
        self.executor = Executor(self._process, limits, trace)

    def run_calls(self, calls: Sequence[Call]) -> list[Result]:
        results = [Result(), self._attempt(self._start)]
        for call in calls:
            if results[-1].ends_run:
                break
            results.append(self._attempt(partial(self._call, call)))
        return results

    def run_main(self, argv: Sequence[str]) -> Result:
        """MLIR's own tests often call it `entry`."""
        main = self._process.symbols.get("main") or self._process.symbols.get("entry")
        if not main or not main.has(FUNCTION) or not main.regions[0].blocks:
            raise InvalidError("the program has no function @main")
        signature = main["function_type"]
        if spell_types(signature.params) not in ("", spell_types((I32, POINTER))):
            raise InvalidError("@main must take nothing, or an i32 and a pointer", main.place)

        def run() -> None:
            self._start()
            args = (len(argv), self._process.string_table(argv)) if signature.params else ()
            values = self.executor.call(main, args)
            has_status = len(values) == 1 and isinstance(signature.results[0], IntegerType)
            raise Exit(self._process.memory.decide(values[0], "exit with") if has_status else 0)

        return self._attempt(run)

    def _start(self) -> None:
        place_symbols(self._process)
        for name in special_functions(self._module, "ctors"):
            self._process.libc.call_back(self._process.addresses[name], ())

    def _call(self, call: Call) -> Sequence[Value]:
        function, instance = self._process.symbols[call.function], self._process
        params, results = function["function_type"].params, function["function_type"].results
        args = passed(instance, call.args, params)
        shown = list(zip(self.executor.call(function, args), results, strict=True))
        shown += [(args[at], params[at]) for at in kept_buffers(call.args, params)]
        return [number for value, type_ in shown for number in observed(instance, value, type_)]

    def _call_destructors(self) -> None:
        for name in reversed(special_functions(self._module, "dtors")):
            self._process.libc.call_back(self._process.addresses[name], ())

    def _regions(self) -> dict[str, Region]:
        addresses, observed = self._process.addresses, self._process.observed
        return {name: addresses[name].allocation.snapshot(size) for name, size in observed.items()}

    def _place(self) -> str:
        operation = function = self.executor.stopped_at
        while function and not function.has(FUNCTION):
            function = function.parent_operation
        inside = f" in @{function['sym_name']}" if function else ""
        return (
            f"{operation.name}{inside}{' at ' * bool(operation.place)}{operation.place}" if operation else ""
        )
