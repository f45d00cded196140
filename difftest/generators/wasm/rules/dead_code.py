"""Code that never runs. A one-pass compiler must still keep its stacks in step while it reads it."""

from difftest.generators.wasm.expressions import Code, Variable, i32
from difftest.generators.wasm.functions import arguments
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import consume, sequence
from difftest.generators.wasm.operands import condition, masked, opaque
from difftest.generators.wasm.rules.calls import tail_call
from difftest.generators.wasm.rules.control import arm_body, block_types, when
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all, throw_now
from difftest.generators.wasm.rules.rule import StatementRule
from difftest.generators.wasm.scope import BranchTarget, Scope
from difftest.ir.wasm import I32, FuncType, Instr, Label, arm, block, instr
from difftest.ir.wasm.types import is_defaultable


def dead_code(scope: Scope) -> Code:
    """What follows an instruction that never goes on. It leaves nothing on the stack."""
    chance = 0.9 if Topic.DEAD_CODE in scope.swarm.topics else 0.25
    if not scope.has_room or not scope.choices.chance(chance):
        return []
    cost, forms = (
        scope.cost,
        (_statement, _statement, _beheaded, _beheaded, _empty_block, _empty_block, _way_out),
    )
    with scope.inside():
        code = [
            part for _ in range(scope.choices.pick((1, 1, 2))) for part in scope.choices.pick(forms)(scope)
        ]
    scope.cost = cost
    return code


def _statement(scope: Scope) -> Code:
    with scope.inside():
        return sequence(scope, 1)


def _beheaded(scope: Scope) -> Code:
    """A statement without its first instructions, so that the next take their operands from nowhere."""
    code = _statement(scope)
    most = next((at for at, node in enumerate(code) if _must_stay(node)), len(code) - 1)
    return code[scope.choices.between(0, most) :]


def _must_stay(node: Instr) -> bool:
    variable = node.args[0] if node.op.name in ("local.set", "local.tee") else None
    return isinstance(variable, Variable) and not is_defaultable(variable.type)


def _empty_block(scope: Scope) -> Code:
    """Of any kind. Its parameters come from nowhere, and pass through it."""
    choices, swarm = scope.choices, scope.swarm
    name = choices.pick(("block", "loop", "if", "try" if swarm.has("try") else "try_table"))
    if not swarm.has(name):
        return []
    scope.spend(2)
    if name.startswith("try") and choices.chance(0.5):
        return catching_all(scope, list)
    types = block_types(scope) if "multi_value" in swarm.features else ()
    arms = [arm("else", [])] if name == "if" and choices.chance(0.5) else []
    arms += [arm("catch_all", [instr("unreachable")])] if name == "try" else []
    return [block(name, Label(), FuncType(types, types), [], *arms), *(instr("drop") for _ in types)]


def _way_out(scope: Scope) -> Code:
    """Any instruction that never goes on, with its operands. It must not run."""
    choices, target = scope.choices, scope.choices.pick(scope.targets)
    kind = choices.below(7)
    if kind == 0 and scope.swarm.has("return_call") and (call := tail_call(scope)):
        return call
    if kind == 1 and scope.swarm.has("throw"):
        return throw_now(scope)
    if kind == 2:
        again = Label()
        return [block("loop", again, FuncType(), [instr("br", again)]), instr("unreachable")]
    if kind == 3:
        return scope.perform(instr("return"), *arguments(scope, scope.results, 1))
    return _branch(scope, target) if kind < 6 else [instr("unreachable")]


def _branch(scope: Scope, target: BranchTarget) -> Code:
    values = arguments(scope, target.types, 1)
    if scope.swarm.has("br_table") and scope.choices.chance(0.3):
        entries = (target.label,) * scope.choices.below(3)
        return scope.perform(instr("br_table", entries, target.label), *values, masked(scope, I32, 3))
    return scope.perform(instr("br", target.label), *values)


def _interrupted(scope: Scope, way_out: Code) -> Code:
    """A statement that is left at any point, perhaps with operands waiting. Then comes more dead code."""
    code = _statement(scope)
    at = scope.choices.between(0, len(code))
    return code[:at] + way_out + dead_code(scope) + code[at:]


def _cut_short(scope: Scope) -> Code | None:
    """A block that is always left early, by a branch or an exception."""
    if not scope.has_room:
        return None
    choices, target = scope.choices, BranchTarget(Label(), block_types(scope))
    if can_catch(scope) and choices.chance(0.25):
        return catching_all(scope, lambda: _interrupted(scope, throw_now(scope)))
    with scope.inside(target):
        with scope.inside():
            way_out = _branch(scope, target)
        body = _interrupted(scope, way_out)
    if choices.chance(0.3):  # so that a loop's end is dead too
        body = [block("loop", Label(), FuncType((), target.types), body)]
    if choices.chance(0.7):
        return [block("block", target.label, FuncType((), target.types), body), *consume(scope, target.types)]
    first, second = choices.sample((body, arm_body(scope, target, 1)), 2)
    choice = block("if", target.label, FuncType((), target.types), first, arm("else", second))
    return scope.perform(choice, condition(scope)) + consume(scope, target.types)


def _never_taken(scope: Scope) -> Code | None:
    if not scope.has_room:
        return None
    with scope.inside():
        with scope.inside():
            way_out = _way_out(scope)
        body = _interrupted(scope, way_out)
    return when(scope, opaque(scope, I32, 0) if scope.choices.chance(0.7) else i32(0), body)


STATEMENTS = (StatementRule(Topic.DEAD_CODE, _cut_short, 2), StatementRule(Topic.DEAD_CODE, _never_taken, 1))
