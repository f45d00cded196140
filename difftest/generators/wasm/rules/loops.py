"""Loops with run-time trip counts, reductions, early exits and walks over memory."""

from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, op, read
from difftest.generators.wasm.functions import affordable, arguments
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.numeric import convert
from difftest.generators.wasm.observe import consume, receive, sequence
from difftest.generators.wasm.operands import condition, known, masked
from difftest.generators.wasm.rules.control import block_types
from difftest.generators.wasm.rules.memory import point_at
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.rules.variables import define, updated
from difftest.generators.wasm.scope import BranchTarget, Scope
from difftest.ir.wasm import I32, I64, FuncType, Label, NumType, ValType, block, instr

_MOST_REPEATS = 32
_STEPS_PER_TRIP = 60


class _Counter:
    """Runs from a start to an end that only this loop changes, perhaps across an edge of its type."""

    def __init__(self, scope: Scope, mask: int) -> None:
        choices = scope.choices
        self._scope = scope
        self.type: NumType = I64 if I64 in scope.swarm.types and choices.chance(0.4) else I32
        self.index, self._end = Variable(self.type), Variable(self.type)
        self._step = choices.pick((1, 1, 1, -1, -1, 2, 4, -3))
        start = choices.pick((0, 0, 0, 1, -4, (1 << self.type.bits - 1) - 4))
        self._relation = "ne"
        if start in (0, 1) and choices.chance(0.6):
            self._relation = choices.pick(("lt_s", "lt_u")) if self._step > 0 else "gt_s"
        self.tests_first = choices.chance(0.5)
        trips = masked(scope, self.type, mask) if choices.chance(0.8) else known(scope, self.type, mask)
        if not self.tests_first:
            trips = self._plus(trips, 1)
        if self._step != 1:
            trips = op(f"{self.type}.mul", trips, constant(self.type, self._step))
        self.setup = scope.assign(self._end, self._plus(trips, start))
        self.setup += scope.assign(self.index, constant(self.type, start))

    def _plus(self, value: Expr, number: int) -> Expr:
        return op(f"{self.type}.add", value, constant(self.type, number)) if number else value

    def goes_on(self) -> Expr:
        return op(f"{self.type}.{self._relation}", read(self.index), read(self._end))

    def advance(self) -> Code:
        return self._scope.assign(self.index, self._plus(read(self.index), self._step))


def _loop(scope: Scope) -> Code | None:
    choices = scope.choices
    mask = choices.pick((3, 3, 7, 7, 15, 31))
    trips = mask // 2 + 1
    if (
        not scope.has_room
        or scope.repeats * trips > _MOST_REPEATS
        or not affordable(scope, trips * _STEPS_PER_TRIP)
    ):
        return None
    code: Code = []
    accumulators = []
    for _ in range(choices.between(1, 3)):
        code += define(scope, scope.types.value_type(), 0)
        accumulators.append(scope.variables[-1])
    counter = _Counter(scope, mask)
    carried = tuple(scope.types.value_type() for _ in range(choices.pick((0, 0, 1, 2))))
    if "multi_value" not in scope.swarm.features:
        carried = ()
    code += counter.setup + scope.flatten(*arguments(scope, carried))
    scope.variables.append(counter.index)

    done, again, outer_pointer = BranchTarget(Label(), ()), Label(), scope.pointer
    with scope.inside(done, trips):
        scope.spend(12)
        body, _ = receive(scope, carried)
        if counter.tests_first:
            body += scope.perform(instr("br_if", done.label), op("i32.eqz", counter.goes_on()))
        body += _walk_memory(scope, counter) + _trip(scope, accumulators, done)
        body += scope.flatten(*arguments(scope, carried)) + counter.advance()
        if counter.tests_first:
            body.append(instr("br", again))
        else:
            body += scope.perform(instr("br_if", again), counter.goes_on()) + consume(scope, carried)
    scope.pointer = outer_pointer
    for each in accumulators:
        each.unobserved = True
    loop = block("loop", again, FuncType(carried), body)
    return [*code, block("block", done.label, FuncType(carried), [loop])]


def _walk_memory(scope: Scope, counter: _Counter) -> Code:
    if Topic.MEMORY not in scope.swarm.topics or not scope.choices.chance(0.6):
        return []
    memory = scope.draft.memory()
    type_, index = memory.address, convert(scope, read(counter.index), memory.address)
    scope.spend(6)
    return point_at(
        scope, memory, op(f"{type_}.and", op(f"{type_}.shl", index, constant(type_, 4)), constant(type_, 16))
    )


def _trip(scope: Scope, accumulators: list[Variable], done: BranchTarget) -> Code:
    """What one trip does. Some of it may be skipped, and it may end the loop."""
    choices, rest = scope.choices, BranchTarget(Label(), ())
    with scope.inside(rest):
        code = sequence(scope) if choices.chance(0.7) else []
        for each in accumulators:
            if choices.chance(0.25):
                code += scope.perform(
                    instr("br_if", choices.pick((rest, rest, done)).label), condition(scope)
                )
            code += scope.assign(each, updated(scope, each))
    return [block("block", rest.label, FuncType(), code)]


def countdown(scope: Scope, turns: Expr, body: Code, results: tuple[ValType, ...] = ()) -> Code:
    """Runs the body, which gives the loop's results, at least once."""
    left, again = Variable(I32), Label()
    scope.spend(6)
    less = Expr(I32, (op("i32.sub", read(left), constant(I32, 1)),), (scope.access("local.tee", left),))
    if not results and scope.swarm.has("br_table") and scope.choices.chance(0.15):
        done = Label()
        body = [
            block("block", done, FuncType(), body + scope.perform(instr("br_table", (done,), again), less))
        ]
    else:
        body = body + scope.perform(instr("br_if", again), less)
    return [*scope.assign(left, turns), block("loop", again, FuncType((), results), body)]


def _plain_loop(scope: Scope) -> Code | None:
    """Its statements stand right in it, where an optimiser looks for those that it can move out."""
    choices = scope.choices
    if not scope.has_room or scope.repeats > 4 or not affordable(scope, 3 * _STEPS_PER_TRIP):
        return None
    turns = known(scope, I32, choices.between(1, 4))
    if choices.chance(0.4):
        turns = op("i32.add", masked(scope, I32, 3), constant(I32, 1))
    results = block_types(scope) if choices.chance(0.2) else ()
    with scope.inside(repeats=3):
        body = sequence(scope, choices.between(2, 4)) + scope.flatten(*arguments(scope, results))
    return countdown(scope, turns, body, results) + consume(scope, results)


STATEMENTS = (
    StatementRule(Topic.LOOPS, _loop, 2, "loop"),
    StatementRule(Topic.LOOPS, _plain_loop, 2, "loop"),
)
