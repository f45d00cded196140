"""The search for the calls of each function."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from difftest.generators.inputs.attempts import Attempt, Comparison, attempt
from difftest.generators.inputs.draws import Decision, Decisions, Draws, Style
from difftest.generators.values import Literal, ValuePool, related_value
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.editing import constants_in
from difftest.ir.llvm.interpreter.cases import interpret
from difftest.ir.llvm.module import Function, GlobalVariable, Module
from difftest.ir.llvm.types import leaf_types
from difftest.ir.llvm.values import ScalarConstant
from difftest.ir.llvm.world.scope import can_be_named, is_outside, reachable
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.cases import Call, Case
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS, MEBIBYTE, Limits
from difftest.model.outcomes import Result, Status
from difftest.model.values import Kind, Open
from difftest.model.world import EMPTY_WORLD, Input

_LIMITS = replace(FUZZ_LIMITS, fuel=20_000, memory_bytes=256 * MEBIBYTE)
_PATIENT_LIMITS = replace(_LIMITS, fuel=600_000)  # for a few inputs, if the first limit leaves nothing
# Work is counted in steps of the interpreter, so that the same file always gets the same calls.
_WORK_PER_CALL = 4_000
_WORK_TO_START = 150
_WORK_TO_PREPARE = 12  # one instruction
_LEAST_SHARE = 24  # of work, in calls
_ATTEMPTS_PER_CALL = 4
_ATTEMPTS_FOR_A_GAP = 300  # while no input is defined, or some block is not reached
_LEAST_ATTEMPTS = 12
_MOST_REPEATS = 60  # in a row, after which the inputs are taken to be used up
_MOST_LITERALS = 200


def searched(
    case: Case[Module], count: int, functions: Mapping[str, str], after: Module | None
) -> Case[Module]:
    """With about `count` defined calls of each function. Its twin in `after` has further constants to try."""
    calls: list[Call] = []
    uncalled: list[tuple[str, str]] = []
    for name in sorted(functions, key=lambda name: name != "main"):
        function = case.program.functions[name]
        search = _Search(
            case.program, function, count, after.functions.get(functions[name]) if after else None
        )
        found = _in_episodes(case.program, search.run())
        calls += found
        uncalled += [] if found else [(function.name, search.obstacle)]
    if calls and calls[0].world == EMPTY_WORLD and not _uses_outside(case.program):
        calls[0] = replace(calls[0], world=None)
    return replace(case, calls=tuple(calls), uncalled=tuple(uncalled))


def with_world(case: Case[Module]) -> Case[Module]:
    """Calls that a file gives with no world get one, if the program needs it."""
    if case.world is not None or not _uses_outside(case.program):
        return case
    first = case.episodes()[0]
    search = _Search(case.program, case.program.functions[case.calls[0].function], 1, None, first.calls)
    world = next((call.world for call in search.run()), EMPTY_WORLD)
    return case.in_world(world)


def _uses_outside(module: Module) -> bool:
    return any(map(is_outside, module.symbols()))


def _in_episodes(module: Module, calls: Sequence[Call]) -> list[Call]:
    """Those that need no world share an instance, as far as they are defined there: any oracle runs that."""
    plain = [call for call in calls if call.world == EMPTY_WORLD and not _has_poison(module, call)]
    if len(plain) < 2:
        return [*plain, *(call for call in calls if call not in plain)]
    shared = [replace(call, world=None) if at else call for at, call in enumerate(plain)]
    limits = replace(_PATIENT_LIMITS, fuel=_LIMITS.fuel * len(plain))
    results = interpret(Case("llvm", module, tuple(shared)), limits).calls
    count = sum(result.status.is_defined for result in results)
    together = set(plain[:count])
    return [*shared[:count], *(call for call in calls if call not in together)]


def _size_of(call: Call) -> int:
    """The first call that shows a difference should be a plain one."""
    world = call.world or EMPTY_WORLD
    return len(world.contents) + sum(1 + len(it.writes) + len(it.reads) for it in world.answers)


def _has_poison(module: Module, call: Call) -> bool:
    shapes = (leaf.shape for arg in module.functions[call.function].args for leaf in leaf_types(arg.type))
    return any(given >> shape.bits for given, shape in zip(call.args, shapes, strict=True))


class _Search:
    def __init__(
        self,
        module: Module,
        function: Function,
        count: int,
        twin: Function | None,
        fixed: Sequence[Call] = (),
    ) -> None:
        self._module, self._function, self._count, self._fixed = module, function, count, fixed
        scope = reachable(module, [function.name, *(call.function for call in fixed)])
        self._named = [symbol for symbol in scope if can_be_named(symbol)]
        self._choices = SeededChoices("inputs", function.name)
        instructions = [
            it for symbol in scope if isinstance(symbol, Function) for it in symbol.instructions()
        ]
        self._pool = ValuePool(
            self._choices, _literals([*instructions, *(twin.instructions() if twin else ())])
        )
        self._has_addresses = any(it.opcode == "inttoptr" for it in instructions)
        self._unreached: set[Hashable] = {it for it in instructions if it.opcode != "unreachable"}
        self._stateless: set[str] = set()
        self._parents: list[Attempt] = []
        self._solutions: deque[tuple[Style, Decisions]] = deque()
        self._solved = Counter[Hashable]()
        self._seen: set[Hashable] = set()
        self._seen_defined: set[Hashable] = set()
        self._tried: set[Call] = set()
        self._kept: list[Call] = []
        self._vacuous = 0
        self._slow: list[Call] = []
        self._obstacles = Counter[str]()
        self._work = 0

    @property
    def obstacle(self) -> str:
        """Why no call was found. What difftest lacks says more than an input that is undefined."""
        lacks = [it for it, _ in self._obstacles.most_common() if Status.UNDEFINED not in it]
        return "reference " + next(iter(lacks or [it for it, _ in self._obstacles.most_common()]), "")

    def run(self) -> list[Call]:
        repeats = turn = 0
        while repeats <= _MOST_REPEATS and not self._is_done(turn):
            tried = self._attempt(turn)
            repeats = repeats + 1 if tried.call in self._tried else 0
            self._learn(tried)
            turn += 1
            if not tried.decisions or (self._slow and self._is_whole_program):
                break
        return sorted(self._kept, key=_size_of) or self._patiently()

    def _is_done(self, turn: int) -> bool:
        if self._work > _WORK_PER_CALL * max(self._count, _LEAST_SHARE) and turn >= _LEAST_ATTEMPTS:
            return True
        if len(self._kept) < self._count:
            return turn >= max(_ATTEMPTS_FOR_A_GAP, _ATTEMPTS_PER_CALL * self._count * bool(self._kept))
        has_gap = self._unreached and turn < max(_ATTEMPTS_FOR_A_GAP, 2 * self._count)
        return bool(self._fixed) or not (has_gap or self._solutions)

    @property
    def _is_whole_program(self) -> bool:
        return self._function.name == "main" or bool(self._fixed)

    def _first_decisions(self) -> Decisions:
        """`main` is told that it has no arguments."""
        args = self._function.args if self._function.name == "main" else []
        return {
            ((at, 0), 0) if arg.type.is_pointer else (at, 0): Input(arg.type.shape, int(not at))
            for at, arg in enumerate(args)
        }

    def _attempt(self, turn: int) -> Attempt:
        choices = self._choices
        if self._solutions and turn % 4:
            style, inherited = self._solutions.popleft()
        elif self._parents and choices.chance(0.75 if self._unreached or not self._kept else 0.3):
            style, inherited = Style.drawn(choices), self._mutated(choices.pick(self._parents[-20:]))
        else:
            style, inherited = (
                Style.drawn(choices) if turn > 1 else Style(),
                {} if turn else self._first_decisions(),
            )
        draws = Draws(choices, self._pool, style, inherited, [it.name for it in self._named])
        draws.address_bits = self._module.target.pointer_bits * self._has_addresses
        variables = [it for it in self._named if isinstance(it, GlobalVariable)]
        tried = attempt(self._module, self._function, draws, _LIMITS, self._stateless, variables, self._fixed)
        self._work += _WORK_TO_START + 2 * tried.steps + _WORK_TO_PREPARE * len(tried.features)
        return tried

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
                decisions[label] = Input(
                    old.shape, related_value(choices, old.shape, wrap(old.bits, old.shape.bits))
                )
        return decisions

    def _learn(self, tried: Attempt) -> None:
        if tried.call in self._tried:
            return
        self._tried.add(tried.call)
        result = tried.result if tried.result.status is Status.EXHAUSTED else self._replayed(tried.call)
        is_usable = result.status.is_defined or bool(result.ways)
        is_news = not tried.features <= (self._seen_defined if is_usable else self._seen)
        self._seen |= tried.features
        if is_news:
            self._parents.append(tried)
            self._solutions.extend((Style(), it) for it in self._solving(tried))
        if not is_usable:
            self._obstacles[f"{result.status}: {result.reason}"] += 1
            self._slow += [tried.call] * (result.reason == "fuel")
            return
        self._seen_defined |= tried.features
        self._unreached -= tried.features
        is_vacuous = bool(result.values) and all(
            isinstance(it, Open) and it.poison == it.mask for it in result.values
        )
        is_vacuous |= bool(result.ways)  # no engine can be judged on it
        has_room = len(self._kept) < self._count and (not is_vacuous or 8 * self._vacuous < self._count)
        if has_room or (is_news and len(self._kept) < 4 * self._count):
            self._kept.append(tried.call)
            self._vacuous += is_vacuous

    def _replayed(self, call: Call, limits: Limits = _LIMITS) -> Result:
        calls = (replace(self._fixed[0], world=call.world), *self._fixed[1:]) if self._fixed else (call,)
        outcome = interpret(Case("llvm", self._module, calls), limits)
        self._work += _WORK_TO_START + outcome.fuel_used
        return outcome.results[-1]

    def _patiently(self) -> list[Call]:
        if self._slow and self._is_whole_program:
            return self._slow[:1]  # a whole program gets all the fuel there is
        return [call for call in self._slow[:1] if self._replayed(call, _PATIENT_LIMITS).status.is_defined]

    def _solving(self, tried: Attempt) -> Iterator[Decisions]:
        """Inputs that may turn a condition the other way, or just to its edge."""
        numbers = {
            label: it
            for label, it in tried.decisions.items()
            if isinstance(it, Input) and it.shape.kind is not Kind.ADDRESS
        }
        for comparison in tried.comparisons if numbers else ():
            if self._solved[comparison.site] < 2 and not self._is_exhausted(comparison.site):
                self._solved[comparison.site] += 1
                changes = list(_changes(comparison, numbers)) or self._guesses(comparison, numbers)
                yield from ({**tried.decisions, label: new} for label, new in changes[-4:])

    def _is_exhausted(self, site: Hashable) -> bool:
        if isinstance(site, tuple):
            return site in self._seen
        return sum((site, outcome, is_equal) in self._seen for outcome in (0, 1) for is_equal in (0, 1)) >= (
            2 if isinstance(site, ins.Compare) and site.predicate in ("eq", "ne") else 3
        )

    def _guesses(
        self, comparison: Comparison, numbers: dict[Hashable, Input]
    ) -> list[tuple[Hashable, Decision]]:
        """No input is compared as it is, so one may have been added to, or masked."""
        _, width, left, right = comparison
        distance, guesses = signed(wrap(right - left, width), width), []
        for label in self._choices.sample(list(numbers)[-4:], 2):
            shape, bits = numbers[label]
            for new in (bits + distance, self._choices.pick((bits - distance, bits ^ left ^ right))):
                guesses.append((label, Input(shape, wrap(new, shape.bits))))
        return list(guesses)


def _changes(comparison: Comparison, numbers: dict[Hashable, Input]) -> Iterator[tuple[Hashable, Decision]]:
    """Where an input is one side of the comparison, it becomes the other side, or its neighbour."""
    _, width, left, right = comparison
    for label, (shape, bits) in numbers.items():
        mask = ones(min(width, shape.lane_bits))
        for own, other in ((left, right), (right, left)):
            if not (own ^ bits) & mask:
                wanted = (wrap(signed(other, width) + step, shape.lane_bits) for step in (1, -1, 0))
                yield from (
                    (label, Input(shape, lanes.splat(it, shape.lane_bits, shape.lanes or 1))) for it in wanted
                )


def _literals(instructions: Iterable[ins.Instruction]) -> list[Literal]:
    found: dict[Literal, None] = {}
    for instruction in instructions:
        for constant in () if instruction.opcode == "getelementptr" else constants_in(instruction.operands):
            if isinstance(constant, ScalarConstant):
                found[Literal(constant.type.shape, constant.bits)] = None
        if isinstance(instruction, ins.Switch):
            found |= {Literal(instruction.value.type.shape, key): None for key in instruction.keys}
    return list(found)[:_MOST_LITERALS]
