"""Tests, casts, branches and conversions on references."""

from collections.abc import Callable

from difftest.generators.wasm.expressions import Code, Expr, Variable, node, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import an_object, fresh, non_null
from difftest.generators.wasm.observe import observe, observe_stack, sequence
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import MakeValue, Scope
from difftest.ir.wasm import I32, FuncType, Heap, HeapType, Label, RefType, ValType, block, instr
from difftest.ir.wasm.types import BOTTOM_OF_TOP

_ABSTRACT = (Heap.ANY, Heap.EQ, Heap.STRUCT, Heap.ARRAY, Heap.I31, Heap.FUNC, Heap.EXTERN)


def _reference(type_: ValType) -> RefType:
    assert isinstance(type_, RefType)
    return type_


def _heaps(scope: Scope) -> list[HeapType]:
    types = scope.types
    return [*_ABSTRACT, *types.structs, *types.arrays, *types.signatures]


def _supertype(scope: Scope, heap: HeapType) -> HeapType:
    return scope.choices.pick(
        [each for each in (*_heaps(scope), Heap.EXN) if scope.types.is_below(heap, each)]
    )


def _widened(scope: Scope, value: Expr, type_: RefType) -> Expr:
    """Hides what is known of a reference from the validator, and so from most engines."""
    kept = Variable(type_)
    scope.spend(1)
    return Expr(type_, (value,), (scope.access("local.tee", kept),))


def _suffix(type_: RefType) -> str:
    return "nullable" if type_.nullable else "non_null"


def _fresh(scope: Scope, type_: ValType, depth: int) -> Expr:
    return fresh(scope, _reference(type_), depth)


def _cast(scope: Scope, type_: ValType, depth: int) -> Expr:
    """One that succeeds, unless the scope dares."""
    target = _reference(type_)
    source = RefType(_supertype(scope, target.heap))
    value = scope.operand(source if scope.dare() else target, depth)
    hidden = value if scope.swarm.is_terse and scope.choices.chance(0.5) else _widened(scope, value, source)
    return node(target, instr(f"ref.cast_{_suffix(target)}", target.heap), hidden)


def _branch_on_cast(scope: Scope, type_: ValType, depth: int) -> Expr:
    """What passes the cast, or else another value. What fails it is observed."""
    target, done, failed = _reference(type_), Label(), Label()
    source = RefType(_supertype(scope, target.heap), target.nullable or scope.choices.chance(0.6))
    scope.spend(5)
    code = scope.flatten(scope.operand(target if scope.choices.chance(0.3) else source, depth))
    if scope.choices.chance(0.5):
        code.append(instr("br_on_cast", done, source, target))
    else:
        code += [instr("br_on_cast_fail", failed, source, target), instr("br", done)]
        code = [block("block", failed, FuncType((), (source,)), code)]
    with scope.inside():
        code += observe_stack(scope, (source,)) if scope.choices.chance(0.5) else [instr("drop")]
        code += scope.flatten(scope.value(target, 0))
    return node(target, block("block", done, FuncType((), (target,)), code))


def _or_else(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    """A nullable value, with a stand-in for null."""
    heap, done, is_null = _reference(type_).heap, Label(), Label()
    if scope.types.is_always_nullable(heap):
        return None
    scope.spend(4)
    code = scope.flatten(scope.operand(RefType(heap), depth))
    if scope.choices.chance(0.5):
        code.append(instr("br_on_non_null", done))
    else:
        code = [block("block", is_null, FuncType(), [*code, instr("br_on_null", is_null), instr("br", done)])]
    code += scope.flatten(scope.value(non_null(heap), 0))
    return node(non_null(heap), block("block", done, FuncType((), (non_null(heap),)), code))


def _as_non_null(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    heap = _reference(type_).heap
    if scope.types.is_always_nullable(heap):
        is_daring = scope.dare()
        return (
            node(non_null(heap), instr("ref.as_non_null"), scope.operand(RefType(heap), depth))
            if is_daring
            else None
        )
    return node(
        non_null(heap),
        instr("ref.as_non_null"),
        _widened(scope, an_object(scope, heap, depth), RefType(heap)),
    )


def _convert(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    target = _reference(type_)
    if target.heap not in (Heap.ANY, Heap.EXTERN):
        return None
    name, other = (
        ("any.convert_extern", Heap.EXTERN) if target.heap is Heap.ANY else ("extern.convert_any", Heap.ANY)
    )
    return node(target, instr(name), scope.operand(RefType(other, target.nullable), depth))


def _is_null(scope: Scope, type_: ValType, depth: int) -> Expr:
    return node(I32, instr("ref.is_null"), scope.operand(scope.choices.pick(scope.types.references), depth))


def _test(scope: Scope, type_: ValType, depth: int) -> Expr:
    choices, source = scope.choices, scope.choices.pick(scope.types.references)
    top = scope.types.top(source.heap)
    heaps = [each for each in _heaps(scope) if scope.types.top(each) is top]
    target = RefType(choices.pick([*heaps, BOTTOM_OF_TOP[top]]), choices.chance(0.5))
    value = scope.operand(source, depth)
    if choices.chance(0.5):
        value = _widened(scope, value, RefType(top))
    return node(I32, instr(f"ref.test_{_suffix(target)}", target.heap), value)


def _equal(scope: Scope, type_: ValType, depth: int) -> Expr:
    comparable = [each for each in scope.types.references if scope.types.is_below(each.heap, Heap.EQ)]
    source = scope.choices.pick(comparable)
    first = scope.operand(source, depth)
    return node(
        I32, instr("ref.eq"), first, first if scope.choices.chance(0.2) else scope.operand(source, depth)
    )


def _unbox(scope: Scope, type_: ValType, depth: int) -> Expr:
    return node(I32, instr(scope.choices.pick(("i31.get_s", "i31.get_u"))), an_object(scope, Heap.I31, depth))


def _show(scope: Scope) -> Code:
    return observe(scope, scope.value(scope.choices.pick(scope.types.references)))


def _show_question(scope: Scope) -> Code:
    return observe(scope, scope.choices.pick((_test, _test, _equal, _unbox))(scope, I32, 2))


def _narrow(scope: Scope) -> Code | None:
    """A local is used before and after a cast of it, and perhaps changes between them."""
    choices, target = scope.choices, scope.choices.pick(scope.types.references)
    if not scope.has_room:
        return None
    source = RefType(_supertype(scope, target.heap))
    variable, cast = Variable(source), instr(f"ref.cast_{_suffix(target)}", target.heap)
    code = scope.assign(variable, scope.value(source if scope.dare() else target, 1))
    steps: tuple[Callable[[], Code], ...] = (
        lambda: observe(scope, node(target, cast, read(variable))),
        lambda: observe(scope, read(variable)),
        lambda: sequence(scope, 1),
        lambda: scope.assign(variable, scope.value(target, 1)),
    )
    with scope.inside():
        code += [part for step in choices.sample(steps, 4) for part in step()]
        code += scope.assign(variable, scope.value(source, 1)) if choices.chance(0.5) else []
    return code + observe(scope, read(variable))


def _show_checked(scope: Scope) -> Code | None:
    make = scope.choices.pick((_cast, _as_non_null)) if scope.types.structs else _as_non_null
    value = make(scope, scope.choices.pick(scope.types.references), 2)
    return observe(scope, value) if value else None


def _makes_references(topic: Topic, make: MakeValue, weight: int, needs: str = "") -> ValueRule:
    return ValueRule(topic, make, weight, needs, numbers=(), references=True)


VALUES = (
    _makes_references(Topic.REFERENCES, _fresh, 10),
    _makes_references(Topic.REFERENCES, _or_else, 2, "br_on_null br_on_non_null"),
    _makes_references(Topic.REFERENCES, _as_non_null, 1, "ref.as_non_null"),
    _makes_references(Topic.HEAP, _cast, 1, "ref.cast_nullable"),
    _makes_references(Topic.HEAP, _branch_on_cast, 2, "br_on_cast br_on_cast_fail"),
    _makes_references(Topic.EXTERNAL_OBJECTS, _convert, 3, "any.convert_extern extern.convert_any"),
    ValueRule(Topic.REFERENCES, _is_null, 1, "ref.is_null", numbers=(I32,)),
    ValueRule(Topic.HEAP, _test, 1, "ref.test_nullable", numbers=(I32,)),
    ValueRule(Topic.HEAP, _equal, 1, "ref.eq", numbers=(I32,)),
    ValueRule(Topic.SMALL_INTEGERS, _unbox, 2, "i31.get_s i31.get_u", numbers=(I32,)),
)
STATEMENTS = (
    StatementRule(Topic.REFERENCES, _show, 2),
    StatementRule(Topic.REFERENCES, _show_checked, 3, "ref.as_non_null", use=Use.RISKY),
    StatementRule(Topic.HEAP, _show, 2),
    StatementRule(Topic.HEAP, _narrow, 1, "ref.cast_nullable", use=Use.EITHER),
    StatementRule(Topic.HEAP, _show_question, 2, "ref.test_nullable ref.eq", use=Use.EITHER),
)
