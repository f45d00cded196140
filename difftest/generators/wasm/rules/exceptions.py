"""Throwing and catching, in the standard form and in the legacy one."""

from collections.abc import Callable

from difftest.generators.wasm.expressions import Code, Expr, Variable, node, read, result_of
from difftest.generators.wasm.functions import arguments
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import consume, sequence
from difftest.generators.wasm.operands import condition
from difftest.generators.wasm.rules.calls import call, callee_for
from difftest.generators.wasm.rules.control import arm_body, block_types, when
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import BranchTarget, Scope
from difftest.ir.wasm import EXNREF, Arm, Catch, FuncType, Heap, Label, ValType, arm, block, instr


def _tags(scope: Scope) -> list[tuple[ValType, ...]]:
    """Each tag's payload. Two tags may have the same type."""
    draft = scope.draft
    if len(draft.payloads) == (draft.parcel is not None):
        for _ in range(scope.choices.pick((1, 2, 2, 3))):
            repeat = draft.payloads and scope.choices.chance(0.3)
            draft.add_tag(draft.payloads[-1] if repeat else block_types(scope))
    return draft.payloads


def throw_now(scope: Scope, tag: int | None = None) -> Code:
    tag = scope.choices.below(len(_tags(scope))) if tag is None else tag
    return scope.perform(instr("throw", tag), *arguments(scope, _tags(scope)[tag]))


def throw(scope: Scope) -> Code | None:
    """Throws under some condition, if something will catch it."""
    if not scope.catching:
        return None
    return when(scope, condition(scope), throw_now(scope))


def _throw_uncaught(scope: Scope) -> Code | None:
    if not scope.dare():
        return None
    if scope.swarm.has_exception_references and scope.choices.chance(0.25):
        return [instr("ref.null", Heap.EXN), instr("throw_ref")]
    return throw_now(scope)


def _clauses(scope: Scope) -> list[int | None]:
    """Tags to catch, where None is any. They cover all tags, unless an outer handler does."""
    choices, count = scope.choices, len(_tags(scope))
    tags: list[int | None] = [*choices.sample(range(count), choices.pick((1, 1, 2, 0)))]
    if not tags or (len(tags) < count and not (scope.catching and choices.chance(0.5))):
        tags.append(None)
    return tags


def _protected(scope: Scope, target: BranchTarget, clauses: list[int | None], depth: int) -> Code:
    """A body that throws what each clause catches, by itself or in a function that it calls."""
    choices, outer = scope.choices, scope.catching
    scope.catching = True
    with scope.inside(target):
        code = sequence(scope) if choices.chance(0.7 if scope.swarm.is_theme else 0.4) else []
        code += (_try_statement(scope) or []) if choices.chance(0.35) else []
        for tag in clauses:
            results = block_types(scope)
            callee = callee_for(scope, results, throws=True) if choices.chance(0.45) else None
            if callee:
                code += call(scope, callee) + consume(scope, results)
            elif tag is None:
                code += throw(scope) or []
            else:
                code += when(scope, condition(scope), throw_now(scope, tag))
        code += arm_body(scope, target, depth)
    scope.catching = outer
    return code


def _keep_exception(scope: Scope) -> tuple[Code, Expr]:
    """Moves an exnref from the stack to a local or a global, and gives the way to read it."""
    if scope.choices.chance(0.7):
        variable = Variable(EXNREF)
        return [scope.access("local.set", variable)], read(variable)
    index = scope.draft.add_global(EXNREF, (instr("ref.null", Heap.EXN),))
    return [instr("global.set", index)], node(EXNREF, instr("global.get", index))


def _try_table(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    choices, done = scope.choices, BranchTarget(Label(), types)
    clauses, catches = _clauses(scope), []
    for tag in clauses:
        catches.append(Catch(tag, Label(), scope.swarm.has_exception_references and choices.chance(0.4)))
    inner = BranchTarget(Label(), types)
    code: Code = [
        block(
            "try_table",
            inner.label,
            FuncType((), types),
            _protected(scope, inner, clauses, depth),
            catches=catches,
        )
    ]
    for tag, label, with_ref in catches:
        payload = () if tag is None else _tags(scope)[tag]
        caught = (*payload, EXNREF) if with_ref else payload
        code = [block("block", label, FuncType((), caught), [*code, instr("br", done.label)])]
        if with_ref:
            keeping, exception = _keep_exception(scope)
            code += keeping
            with scope.inside():
                code += consume(scope, payload) + (sequence(scope, 1) if scope.has_room else [])
            code += _throw_again(scope, exception, tag)
        code += arm_body(scope, done, depth, () if with_ref else payload)
    return [block("block", done.label, FuncType((), types), code)]


def _throw_again(scope: Scope, exception: Expr, tag: int | None) -> Code:
    """To an outer handler if there is one, or else to one made here that shows the payload."""
    if scope.catching:
        return when(scope, condition(scope), scope.perform(instr("throw_ref"), exception))
    caught, payload = Label(), () if tag is None else _tags(scope)[tag]
    body = scope.perform(instr("throw_ref"), exception)
    tried = block("try_table", Label(), FuncType((), payload), body, catches=[Catch(tag, caught)])
    return [block("block", caught, FuncType((), payload), [tried]), *consume(scope, payload)]


def _legacy_try(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code:
    choices, target = scope.choices, BranchTarget(Label(), types)
    clauses = _clauses(scope)
    if scope.catching and scope.swarm.has("delegate") and choices.chance(0.5):
        # To the nearest label outside, so that no handler is skipped.
        outer, inner = Label(), _protected(scope, target, clauses[:1], depth)
        tried = block("try", target.label, FuncType((), types), inner, arm("delegate", (), outer))
        return [block("block", outer, FuncType((), types), [tried])]
    body = _protected(scope, target, clauses, depth)
    arms: list[Arm] = []
    for tag in clauses:
        handler = arm_body(scope, target, depth, () if tag is None else _tags(scope)[tag])
        if scope.catching and scope.swarm.has("rethrow") and choices.chance(0.6):
            handler += when(scope, condition(scope), [instr("rethrow", target.label)])
        arms.append(arm("catch_all", handler) if tag is None else arm("catch", handler, tag))
    return [block("try", target.label, FuncType((), types), body, *arms)]


def _try(scope: Scope, types: tuple[ValType, ...], depth: int) -> Code | None:
    swarm = scope.swarm
    makers = [make for name, make in (("try", _legacy_try), ("try_table", _try_table)) if swarm.has(name)]
    if not makers or not scope.has_room:
        return None
    scope.spend(8)
    make = scope.choices.pick(makers) if makers[1:] and swarm.mixes_exceptions else makers[0]
    return make(scope, types, depth)


def catching_all(scope: Scope, body: Callable[[], Code]) -> Code:
    """Goes on after the body, whatever it throws."""
    outer, caught, scope.catching = scope.catching, Label(), True
    with scope.inside():
        code = body()
    scope.catching = outer
    if scope.swarm.has("try"):
        return [block("try", caught, FuncType(), code, arm("catch_all", [instr("nop")]))]
    tried = block("try_table", Label(), FuncType(), code, catches=[Catch(None, caught)])
    return [block("block", caught, FuncType(), [tried])]


def can_catch(scope: Scope) -> bool:
    return scope.swarm.has("throw") and (scope.swarm.has("try") or scope.swarm.has("try_table"))


def _try_value(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    code = _try(scope, (type_,), depth)
    return result_of(type_, code) if code else None


def _try_statement(scope: Scope) -> Code | None:
    types = block_types(scope)
    code = _try(scope, types, 2)
    return code and code + consume(scope, types)


VALUES = (ValueRule(Topic.EXCEPTIONS, _try_value, 1, references=True),)
STATEMENTS = (
    StatementRule(Topic.EXCEPTIONS, _try_statement, 5),
    StatementRule(Topic.EXCEPTIONS, throw, 2),
    StatementRule(Topic.EXCEPTIONS, _throw_uncaught, 1, use=Use.RISKY),
)
