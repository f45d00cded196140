"""Running a whole case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported
from difftest.ir.llvm.interpreter.engine import ExecutionEngine
from difftest.ir.llvm.interpreter.preparation import Observer
from difftest.ir.llvm.module import Argument, Module, mnemonic
from difftest.ir.llvm.world.forks import ForkingMemory, is_at_fork, ways_of
from difftest.ir.llvm.world.outside import Outside
from difftest.ir.machine.memory import Memory
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import FIRST_CALL_STEP, Coverage, Outcome, Result, Status, joined
from difftest.model.values import Value

TRACED_VALUES = 4
_MOST_STEPS_TO_FORK = 20_000


def interpret(
    case: Case[Module],
    limits: Limits,
    *,
    coverage: bool = False,
    observer: Observer | None = None,
    variant: int | None = None,
) -> Outcome:
    """With a `variant`, it follows one legal execution."""

    def run(part: Case[Module], memory: Callable[..., Memory]) -> Outcome:
        engine = ExecutionEngine(
            part.program,
            limits=limits,
            concrete=variant is not None,
            observer=observer,
            outside=None if part.world is None else partial(Outside, part.world),
            memory=memory,
        )
        results = [Result(), engine.run_constructors()]
        for call in part.calls if results[-1].status is Status.RETURNED else ():
            results.append(engine.run_function(call.function, *call.args))
            if results[-1].ends_run:
                break
        engine.discard()
        covered = _coverage(part.program, engine.reached) if coverage else None
        return Outcome(tuple(results), engine.fuel_used, covered, engine.doubted)

    def episode(part: Case[Module]) -> Outcome:
        outcome = run(part, partial(Memory, variant=variant or 0))
        *earlier, last = outcome.results
        if observer or not is_at_fork(last) or len(earlier) != FIRST_CALL_STEP or len(part.calls) != 1:
            return outcome
        tried: list[Outcome] = []

        def way(sides: Sequence[int]) -> Outcome:
            tried.append(run(part, partial(ForkingMemory, sides)))
            return tried[-1]

        ways = ways_of(way, FIRST_CALL_STEP) if outcome.fuel_used < _MOST_STEPS_TO_FORK else ()
        together = joined([(1, it) for it in (outcome, *tried)])
        return replace(together, results=(*earlier, replace(last, ways=ways)))

    return joined([(len(it.calls), episode(it)) for it in case.episodes()])


def _coverage(module: Module, reached: Sequence[Instruction]) -> Coverage:
    ran = set(reached)
    entered = (it for it in module.functions.values() if it.blocks and it.entry.instructions[0] in ran)
    missed = {
        function.name: [
            block.name or str(at)
            for at, block in enumerate(function.blocks)
            if block.instructions[0] not in ran and block.instructions[0].opcode != "unreachable"
        ]
        for function in entered
    }
    return Coverage(frozenset(map(mnemonic, reached)), len(reached), missed)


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
