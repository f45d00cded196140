"""Running a whole case."""

from dataclasses import dataclass, field

from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported
from difftest.ir.llvm.interpreter.engine import ExecutionEngine
from difftest.ir.llvm.interpreter.preparation import Observer
from difftest.ir.llvm.module import Argument, Module, mnemonic
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import Coverage, Outcome, Result, Status
from difftest.model.values import Value

TRACED_VALUES = 4


def interpret(
    case: Case[Module], limits: Limits, *, coverage: bool = False, observer: Observer | None = None
) -> Outcome:
    engine = ExecutionEngine(case.program, limits=limits, concrete=False, observer=observer)
    results = [Result(), engine.run_constructors()]
    for call in case.calls if results[-1].status is Status.RETURNED else ():
        results.append(engine.run_function(call.function, *call.args))
        if results[-1].ends_run:
            break
    covered = Coverage(frozenset(map(mnemonic, engine.reached)), len(engine.reached)) if coverage else None
    return Outcome(tuple(results), engine.fuel_used, covered)


@dataclass(slots=True)
class Trace:
    """`values` has a key for each instruction that started and each argument that was passed.

    It lists the first TRACED_VALUES different values of a scalar or a vector, so one value means that
    it never had another. Pointers are open, and other types list nothing.
    """

    outcome: Outcome
    values: dict[Argument | Instruction, list[Value]] = field(default_factory=dict)


def trace(case: Case[Module], limits: Limits) -> Trace:
    values: dict[Argument | Instruction, list[Value]] = {}

    def observer(source: Argument | Instruction) -> Operation:
        def note(datum: Datum = None) -> None:
            seen = values.setdefault(source, [])
            if datum is not None and source.type.bits and len(seen) < TRACED_VALUES:
                seen += [value for value in exported(datum, source.type) if value not in seen]

        return note

    return Trace(interpret(case, limits, observer=observer), values)
