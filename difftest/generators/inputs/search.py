"""The search for the calls of one function."""

import re
from collections import Counter, deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from difftest.generators.inputs.attempts import Attempt, attempt
from difftest.generators.inputs.draws import Decisions, Draws, Style
from difftest.generators.inputs.improvising import MOST_ANSWERS
from difftest.generators.inputs.solving import Solver
from difftest.generators.values import ValuePool, related_value
from difftest.ir.llvm.editing import literals_in
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.ir.llvm.module import Function, GlobalVariable, Module
from difftest.ir.llvm.world.scope import can_be_named, reachable
from difftest.ir.numerics.integers import wrap
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices, SeededChoices
from difftest.model.limits import FUZZ_LIMITS, MEBIBYTE, Limits
from difftest.model.outcomes import Result, Status
from difftest.model.values import Kind, Open
from difftest.model.world import EMPTY_WORLD, Input

LIMITS = replace(FUZZ_LIMITS, fuel=20_000, memory_bytes=256 * MEBIBYTE)
_PATIENT_LIMITS = replace(LIMITS, fuel=300_000)  # for an input or two, if the first limit leaves nothing
# Work is counted in steps of the interpreter, so that the same file always gets the same calls.
_WORK_TO_START = 150
_WORK_TO_PREPARE = 12  # one instruction
_MOST_LITERALS = 200
_COPYING = re.compile("mem(cpy|move|pcpy)")


@dataclass(frozen=True)
class Effort:
    work_per_call: int = 4_000
    least_work: int = 100_000
    attempts_per_call: int = 4
    attempts_for_a_gap: int = 300  # while no input is defined, or some block is not reached
    least_attempts: int = 10
    most_repeats: int = 60  # in a row, after which the inputs are taken to be used up
    patient_attempts: int = 2
    limits: Limits = LIMITS
    block_bytes: int = MEBIBYTE
    explores: bool = True  # goes on, once it has enough calls, to code that they do not reach


THOROUGH = Effort()
QUICK = Effort(  # for one of a campaign's cases
    work_per_call=1_000,
    least_work=12_000,
    attempts_per_call=2,
    attempts_for_a_gap=12,
    least_attempts=2,
    most_repeats=4,
    patient_attempts=0,
    limits=replace(FUZZ_LIMITS, fuel=5_000),
    block_bytes=1 << 15,
)


class Search:
    """Attempts start afresh, or from one that showed something new, or solve a condition that one met.

    With `fixed` calls, it looks only for a world in which they are defined. It first repeats the
    `starts`, which are what `decisions` was after a search on a similar program.
    """

    def __init__(
        self,
        module: Module,
        name: str,
        count: int,
        twin: Function | None = None,
        fixed: Sequence[Call] = (),
        *,
        effort: Effort = THOROUGH,
        starts: Iterable[Decisions] = (),
        choices: Choices | None = None,
    ) -> None:
        self._effort, self._starts = effort, list(starts)
        self.decisions: list[Decisions] = []  # of the calls that it keeps
        self._module, self._function, self._count, self._fixed = module, module.functions[name], count, fixed
        scope = reachable(module, [name, *(call.function for call in fixed)])
        instructions = [
            it for symbol in scope if isinstance(symbol, Function) for it in symbol.instructions()
        ]
        self._named = [symbol for symbol in scope if can_be_named(symbol)]
        self._choices = choices or SeededChoices("inputs", name)
        self._pool = ValuePool(
            self._choices,
            literals_in([*instructions, *(twin.instructions() if twin else ())])[:_MOST_LITERALS],
        )
        self._has_addresses = any(it.opcode == "inttoptr" for it in instructions)
        # LLVM knowingly makes an integer load and store of a small copy, which spreads poison.
        self._copies = any(_COPYING.search(symbol.name) for symbol in scope)
        self._stateless: set[str] = set()

        self._unreached: set[Hashable] = {it for it in instructions if it.opcode != "unreachable"}
        self._seen: set[Hashable] = set()
        self._seen_in_kept: set[Hashable] = set()
        self._solver = Solver(self._choices, self._seen)
        self._parents: list[Attempt] = []
        self._solutions: deque[Decisions] = deque()

        self._tried: set[Call] = set()
        self._kept: list[Call] = []
        self._slow: list[Attempt] = []
        self._obstacles = Counter[str]()
        self._vacuous = self._work = 0

    @property
    def obstacle(self) -> str:
        """Why no call was found. What difftest lacks says more than an input that is undefined."""
        reasons = [reason for reason, _ in self._obstacles.most_common()]
        return "reference " + min(reasons, key=lambda reason: reason.startswith(Status.UNDEFINED), default="")

    def run(self) -> list[Call]:
        """The plainest come first."""
        repeats = turn = 0
        while repeats <= self._effort.most_repeats and not self._is_done(turn):
            tried = self._try(*self._next(turn), self._effort.limits)
            if self._is_long_program(tried):
                return [*self._kept, tried.call]
            repeats = repeats + 1 if tried.call in self._tried else 0
            if not repeats:
                self._learn(tried, self._effort.limits)
            turn += 1
            if not tried.decisions:
                break
        for slow in self._slow[: self._effort.patient_attempts]:
            if not self._kept and self._work < self._budget + 4 * _PATIENT_LIMITS.fuel:
                self._learn(tried := self._try(Style(), slow.decisions, _PATIENT_LIMITS), _PATIENT_LIMITS)
                if tried.result.reason == "fuel":
                    break
        return sorted(self._kept, key=_size_of)

    @property
    def _budget(self) -> int:
        return max(self._effort.work_per_call * self._count, self._effort.least_work)

    def _is_done(self, turn: int) -> bool:
        if self._work > self._budget and turn >= self._effort.least_attempts:
            return True
        if len(self._kept) < self._count:
            return turn >= max(
                self._effort.attempts_for_a_gap,
                self._effort.attempts_per_call * self._count * bool(self._kept),
            )
        has_gap = self._unreached and turn < max(self._effort.attempts_for_a_gap, 2 * self._count)
        return bool(self._fixed) or not (self._effort.explores and (has_gap or self._solutions))

    def _is_long_program(self, tried: Attempt) -> bool:
        """That gets all the fuel there is, unless an answer that repeats is what keeps it going."""
        is_whole = self._effort.patient_attempts and (self._function.name == "main" or self._fixed)
        if tried.result.reason != "fuel" or self._kept or not is_whole:
            return False
        answers = Counter(answer.function for answer in (tried.call.world or EMPTY_WORLD).answers)
        return MOST_ANSWERS not in answers.values()

    def _next(self, turn: int) -> tuple[Style, Decisions]:
        choices = self._choices
        if turn < len(self._starts):
            return Style(), self._starts[turn]
        if self._solutions and turn % 4:
            return Style(), self._solutions.popleft()
        if self._parents and choices.chance(0.75 if self._unreached or not self._kept else 0.3):
            return Style.drawn(choices), self._mutated(choices.pick(self._parents[-20:]))
        if turn == 0 and self._function.name == "main":  # it is told that it has no arguments
            args = enumerate(self._function.args)
            return Style(), {
                ((at, 0), 0) if arg.type.is_pointer else (at, 0): Input(arg.type.shape, int(not at))
                for at, arg in args
            }
        return Style.drawn(choices) if turn > 1 else Style(), {}

    def _mutated(self, parent: Attempt) -> Decisions:
        choices, decisions = self._choices, dict(parent.decisions)
        labels = list(decisions)
        # What made a run undefined is likely to be among its last decisions.
        labels = labels[-6:] if not parent.result.status.is_defined and choices.chance(0.5) else labels
        for label in choices.sample(labels, choices.pick((1, 1, 2, 3, len(labels) // 2 + 1))):
            old = decisions.pop(label)
            if isinstance(old, bool):
                decisions[label] = not old
            elif isinstance(old, Input) and old.shape.kind is not Kind.ADDRESS and choices.chance(0.25):
                bits = related_value(choices, old.shape, wrap(old.bits, old.shape.bits))
                decisions[label] = Input(old.shape, bits)
        return decisions

    def _try(self, style: Style, inherited: Decisions, limits: Limits) -> Attempt:
        draws = Draws(self._choices, self._pool, style, inherited, [it.name for it in self._named])
        draws.address_bits = self._module.target.pointer_bits * self._has_addresses
        draws.may_poison_memory, draws.block_bytes = not self._copies, self._effort.block_bytes
        variables = [it for it in self._named if isinstance(it, GlobalVariable)]
        tried = attempt(self._module, self._function, draws, limits, self._stateless, variables, self._fixed)
        self._work += _WORK_TO_START + 2 * tried.steps + _WORK_TO_PREPARE * len(tried.features)
        return tried

    def _learn(self, tried: Attempt, limits: Limits) -> None:
        self._tried.add(tried.call)
        result = tried.result if tried.result.reason == "fuel" else self._replayed(tried.call, limits)
        is_usable = result.status.is_defined or bool(result.ways)
        is_news = not tried.features <= (self._seen_in_kept if is_usable else self._seen)
        self._seen |= tried.features
        if is_news:
            self._parents.append(tried)
            self._solutions.extend(self._solver.solutions(tried))
        if not is_usable:
            self._obstacles[f"{result.status}: {result.reason}"] += 1
            self._slow += [tried] * (result.reason == "fuel")
            return
        self._seen_in_kept |= tried.features
        self._unreached -= tried.features
        is_vacuous = _says_little(result)
        has_room = len(self._kept) < self._count and (not is_vacuous or 8 * self._vacuous < self._count)
        if has_room or (is_news and len(self._kept) < 4 * self._count):
            self._kept.append(tried.call)
            self.decisions.append(tried.decisions)
            self._vacuous += is_vacuous

    def _replayed(self, call: Call, limits: Limits) -> Result:
        case = Case("llvm", self._module, tuple(self._fixed) or (call,)).in_world(call.world)
        outcome = interpret(case, limits)
        self._work += _WORK_TO_START + outcome.fuel_used
        return outcome.results[-1]


def _says_little(result: Result) -> bool:
    """Anything refines poison, and no engine can be judged on a call that may end in several ways."""
    is_poison = (isinstance(value, Open) and value.poison == value.mask for value in result.values)
    return bool(result.ways) or (bool(result.values) and all(is_poison))


def _size_of(call: Call) -> int:
    world = call.world or EMPTY_WORLD
    return len(world.contents) + sum(1 + len(it.writes) + len(it.reads) for it in world.answers)
