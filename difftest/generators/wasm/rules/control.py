"""Blocks, conditions, switches, ways out, and the paths that trap."""

from difftest.generators.wasm.expressions import Code, Expr, Variable, i32, op, read, result_of
from difftest.generators.wasm.functions import arguments
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import consume, sequence
from difftest.generators.wasm.operands import changing, condition, masked, rarely
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import BranchTarget, Scope
from difftest.ir.wasm import I32, FuncType, Label, ValType, arm, block, instr


def when(scope: Scope, test: Expr, body: Code) -> Code:
    return scope.perform(block("if", Label(), FuncType(), body), test)


def block_types(scope: Scope) -> tuple[ValType, ...]:
    """What a block that stands as a statement gives."""
    if scope.choices.chance(0.15):  # so that one `br_table` can leave both
        return scope.choices.pick(scope.targets).types
    counts: tuple[int, ...] = (0, 0, 1, 2, 3, 5) if "multi_value" in scope.swarm.features else (0, 0, 1)
    if counts[3:] and Topic.EXTREMES in scope.swarm.topics and scope.budget > 0:
        counts += (17, 40)
    return tuple(scope.types.value_type() for _ in range(scope.choices.pick(counts)))


def arm_body(scope: Scope, target: BranchTarget, depth: int, taken: tuple[ValType, ...] = ()) -> Code:
    """Takes the block's parameters, perhaps runs statements, and gives its results."""
    with scope.inside(target):
        code = consume(scope, taken)
        if not target.types or (scope.has_room and scope.choices.chance(0.3)):
            code += sequence(scope)
        if scope.choices.chance(
            0.25 if scope.swarm.is_theme else 0.12
        ):  # so that the block's end is reached only by branches
            return code + _jump(scope, target, depth)
        return code + scope.flatten(*arguments(scope, target.types, depth))


def _jump(scope: Scope, target: BranchTarget, depth: int) -> Code:
    """Leaves the block, perhaps over other values, or by a table that may also leave an outer block."""
    choices = scope.choices
    left_behind = tuple(scope.types.value_type() for _ in range(choices.pick((0, 0, 0, 1, 1, 3))))
    values = arguments(scope, left_behind + target.types, depth)
    outer = [each.label for each in scope.targets[choices.chance(0.6) :] if each.types == target.types]
    if not outer or not scope.swarm.has("br_table") or not choices.chance(0.4):
        return scope.perform(instr("br", target.label), *values)
    entries = tuple(choices.pick(outer) for _ in range(choices.below(4)))
    return scope.perform(instr("br_table", entries, target.label), *values, masked(scope, I32, 7))


def _params(scope: Scope, results: tuple[ValType, ...]) -> tuple[ValType, ...]:
    if "multi_value" not in scope.swarm.features or not scope.choices.chance(0.3):
        return ()
    return results if scope.choices.chance(0.5) else block_types(scope)[:2]


def _if(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    target, params = BranchTarget(Label(), types), _params(scope, types)
    scope.spend(3)
    before = scope.flatten(*arguments(scope, params), condition(scope))
    then = arm_body(scope, target, depth, params)
    needs_else = types != params or scope.choices.chance(0.4)
    arms = [arm("else", arm_body(scope, target, depth, params))] if needs_else else []
    return [*before, block("if", target.label, FuncType(params, types), then, *arms)]


def _block(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    """It is left early under some condition, perhaps over a value that stays behind on the stack."""
    target, params = BranchTarget(Label(), types), _params(scope, types)
    scope.spend(3)
    before = scope.flatten(*arguments(scope, params))
    with scope.inside(target):
        body = consume(scope, params)
        left_behind = (scope.types.value_type(),) if scope.choices.chance(0.3) else ()
        body += scope.perform(
            instr("br_if", target.label), *arguments(scope, left_behind + types), condition(scope)
        )
        body += arm_body(scope, target, depth, left_behind + types)
    return [*before, block("block", target.label, FuncType(params, types), body)]


def _switch(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    """Each case takes the values that the table's branch carries, and then leaves or falls through."""
    choices, done = scope.choices, BranchTarget(Label(), types)
    labels = [Label() for _ in range(choices.between(1, 3))]
    targets = [*labels, done.label]
    mask = choices.pick((3, 3, 7))
    entries = (
        choices.sample(targets * 2, choices.between(len(labels), mask + 1)) if choices.chance(0.7) else labels
    )
    default = next((label for label in targets if label not in entries), None) or choices.pick(targets)
    scope.spend(3 * len(targets))
    selector = changing(scope, I32) if choices.chance(0.25) else masked(scope, I32, mask)
    code = scope.perform(instr("br_table", tuple(entries), default), *arguments(scope, types), selector)
    for label in labels:
        code = [block("block", label, FuncType((), types), code), *arm_body(scope, done, depth, types)]
        if label is not labels[-1] and choices.chance(0.7):
            code.append(instr("br", done.label))
    return [block("block", done.label, FuncType((), types), code)]


def _ladder(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    """Branches on one number after another, which an optimiser may make into a table."""
    choices, done, subject = scope.choices, BranchTarget(Label(), types), Variable(I32)
    labels, first = [Label(), Label()], choices.pick((0, 0, 1, -2, (1 << 31) - 3))
    scope.spend(16)
    code = scope.assign(subject, op("i32.add", masked(scope, I32, 7), i32(first)))
    for _ in range(choices.between(2, 5)):
        number = first + choices.below(7)
        test = op("i32.eq", read(subject), i32(number)) if number else op("i32.eqz", read(subject))
        code += scope.perform(instr("br_if", choices.pick(labels)), test)
    for label in labels:
        code = [
            block("block", label, FuncType(), [*code, *arm_body(scope, done, depth), instr("br", done.label)])
        ]
    return [block("block", done.label, FuncType((), types), code + arm_body(scope, done, depth))]


_CONSTRUCTS = (*[_if] * 9, *[_block] * 3, *[_switch] * 3, _ladder)


def _construct(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    make = scope.choices.pick(_CONSTRUCTS)
    return (_if if make is _switch and not scope.swarm.has("br_table") else make)(scope, types, depth)


def _branching_value(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    return result_of(type_, _construct(scope, (type_,), depth)) if scope.has_room else None


def _branching_statement(scope: Scope) -> Code | None:
    if not scope.has_room:
        return None
    types = block_types(scope)
    return _construct(scope, types, 2) + consume(scope, types)


def leave(scope: Scope) -> Code:
    """A branch to an enclosing block, or a return."""
    choices, target = scope.choices, scope.choices.pick(scope.targets)
    test = rarely(scope) if target.label is scope.label else condition(scope)
    values = arguments(scope, target.types)
    if choices.chance(0.4):
        return scope.perform(instr("br_if", target.label), *values, test) + consume(scope, target.types)
    is_return = target.label is scope.label and choices.chance(0.7)
    body = scope.perform(instr("return") if is_return else instr("br", target.label), *values)
    return when(scope, test, body + (scope.grammar.dead_code(scope) or []))


def take_risk(scope: Scope) -> Code | None:
    """A statement that tries to trap, on a path that few calls take."""
    if not scope.risks or scope.reckless or scope.nesting > 1 or not scope.grammar.risky:
        return None
    scope.risks -= 1
    scope.reckless = True
    with scope.inside():
        body = scope.choices.pick(scope.grammar.risky)(scope)
    scope.reckless = False
    return body and when(scope, rarely(scope), body)


def _escaping(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    return escaping(scope, scope.operand(type_, depth)) if scope.has_room else None


def escaping(scope: Scope, value: Expr) -> Expr:
    """An operand that may leave by a branch or an exception, so that its user does not run."""
    with scope.inside():
        code = (scope.choices.chance(0.5) and scope.grammar.throw(scope)) or leave(scope)
    return Expr(value.type, (value,), code, value.nan_width)


def _unreachable(scope: Scope) -> Code | None:
    return (
        [instr("unreachable"), *(scope.grammar.dead_code(scope) or [])]
        if scope.choices.chance(0.5) and scope.dare()
        else None
    )


VALUES = (
    ValueRule(Topic.BRANCHES, _branching_value, 3, references=True),
    ValueRule(Topic.BRANCHES, _escaping, 1, references=True),
)
STATEMENTS = (
    StatementRule(Topic.BRANCHES, _branching_statement, 5),
    StatementRule(Topic.BRANCHES, leave, 1),
    StatementRule(Topic.BRANCHES, _unreachable, 1, "unreachable", use=Use.RISKY),
    StatementRule(Topic.ALWAYS, take_risk, 2),
)
