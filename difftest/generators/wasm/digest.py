"""Folds the heap that a reference reaches into a number."""

from difftest.generators.wasm.draft import Draft
from difftest.generators.wasm.expressions import (
    Code,
    Expr,
    Variable,
    constant,
    i32,
    node,
    op,
    read,
    result_of,
)
from difftest.generators.wasm.numeric import as_integer, convert, mix
from difftest.generators.wasm.objects import SHORTEST_ARRAY, non_null, reader
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.generators.wasm.typespace import ANYREF
from difftest.ir.wasm import (
    EXNREF,
    I32,
    I64,
    Catch,
    FuncType,
    Heap,
    HeapType,
    Label,
    RefType,
    arm,
    block,
    instr,
)

_HELPER = "digest"
_STEPS = 120
_NULL, _TOO_DEEP = 1 << 40, 1 << 41


def digest(scope: Scope, value: Expr, levels: Expr | None = None, *, is_whole: bool = False) -> Expr:
    """An integer that depends on all that can be seen of a value, unless the case only glances at objects."""
    if not isinstance(value.type, RefType):
        return as_integer(scope, value)
    top = scope.types.top(value.type.heap)
    if top is Heap.EXN and scope.draft.parcel is not None:
        return _payload(scope, value, scope.draft.parcel)
    if not scope.types.structs or top not in (Heap.ANY, Heap.EXTERN):
        return node(I32, instr("ref.is_null"), value)
    if top is Heap.EXTERN:
        value = node(ANYREF, instr("any.convert_extern"), value)
    if scope.swarm.glances and levels is None and not is_whole:
        return glance(scope, value)
    helpers = scope.draft.helpers
    if _HELPER not in helpers:
        helpers[_HELPER] = scope.draft.reserve_function()
    scope.spend(3)
    scope.cost += _STEPS * scope.repeats
    return node(I64, instr("call", helpers[_HELPER]), value, levels or i32(2))


def _payload(scope: Scope, exception: Expr, tag: int) -> Expr:
    """Throws it again, to see its number and whether it holds an object."""
    kept, caught, payload = Variable(EXNREF), Label(), FuncType((), scope.draft.payloads[tag])
    scope.spend(8)
    thrown = scope.perform(instr("throw_ref"), read(kept))
    code: Code = [
        block(
            "block",
            caught,
            payload,
            [block("try_table", Label(), payload, thrown, catches=[Catch(tag, caught)])],
        )
    ]
    if payload.results[1:]:
        code += *scope.flatten(glance(scope, result_of(ANYREF, []))), instr("i32.xor")
    return _either(scope, _is_null(_teed(scope, exception, kept)), i32(-1), Expr(I32, code=code))


def glance(scope: Scope, value: Expr, levels: int = 1) -> Expr:
    """An i32 from an object's type or one member. So it does not escape, and other fields may go unread."""
    choices, types = scope.choices, scope.types
    if not isinstance(value.type, RefType):
        return convert(scope, value, I32)
    heap, kept = value.type.heap, Variable(RefType(value.type.heap))
    is_solid = not value.type.nullable or bool(value.variable and value.variable.never_null)
    options = types.inhabitants(heap) if types.top(heap) is Heap.ANY and levels >= 0 else []
    if not options:
        return _is_null(value)
    scope.spend(3)
    if isinstance(heap, Heap) or choices.chance(0.15):
        exact = choices.pick([it for it in options if it in scope.draft.allocated] or options)
        test = node(I32, instr("ref.test_non_null", exact), _teed(scope, value, kept))
        cast = node(non_null(exact), instr("ref.cast_non_null", exact), read(kept))
        return _either(scope, test, _member(scope, exact, cast, levels), _is_null(read(kept)))
    if is_solid:
        return _member(scope, heap, value, levels)
    return _either(
        scope, _is_null(_teed(scope, value, kept)), i32(-1), _member(scope, heap, read(kept), levels)
    )


def _member(scope: Scope, heap: HeapType, object_: Expr, levels: int) -> Expr:
    if isinstance(heap, Heap):
        return node(I32, instr(scope.choices.pick(("i31.get_u", "i31.get_s"))), object_)
    if heap in scope.types.arrays:
        element = scope.types.arrays[heap].element
        if scope.choices.chance(0.2):
            return node(I32, instr("array.len"), object_)
        getter = instr(reader(scope, "array", element), heap)
        return glance(
            scope,
            node(element.unpacked, getter, object_, i32(scope.choices.below(SHORTEST_ARRAY))),
            levels - 1,
        )
    if not (fields := scope.types.structs[heap].fields):
        return _is_null(object_)
    position = scope.choices.below(len(fields))
    getter = instr(reader(scope, "struct", fields[position]), heap, position)
    return glance(scope, node(fields[position].unpacked, getter, object_), levels - 1)


def _teed(scope: Scope, value: Expr, kept: Variable) -> Expr:
    return Expr(kept.type, (value,), (scope.access("local.tee", kept),))


def _either(scope: Scope, test: Expr, first: Expr, second: Expr) -> Expr:
    arms = scope.flatten(first), arm("else", scope.flatten(second))
    return node(I32, block("if", Label(), FuncType((), (I32,)), *arms), test)


def finish_digest(draft: Draft, grammar: Grammar) -> None:
    """Writes the function that `digest` calls, now that it is known which types have objects."""
    if _HELPER not in draft.helpers:
        return
    scope = Scope(draft, grammar, (I64,), 0)
    reference, levels = read(scope.add_param(ANYREF)), read(scope.add_param(I32))

    def return_if(test: Expr, code: Code) -> Code:
        return scope.perform(block("if", Label(), FuncType(), [*code, instr("return")]), test)

    def cast(heap: Heap | int) -> tuple[Expr, Expr]:
        is_one = node(I32, instr("ref.test_non_null", heap), reference)
        return is_one, node(non_null(heap), instr("ref.cast_non_null", heap), reference)

    is_small, small = cast(Heap.I31)
    number = node(I32, instr(draft.choices.pick(("i31.get_u", "i31.get_s"))), small)
    body = return_if(is_small, scope.flatten(op("i64.extend_i32_u", number)))
    body += return_if(
        op("i32.eqz", levels), scope.flatten(mix(scope, constant(I64, _TOO_DEEP), _is_null(reference)))
    )
    for index in sorted(draft.allocated, reverse=True):  # subtypes first
        is_one, object_ = cast(index)
        fold = _fold_struct if index in draft.types.structs else _fold_array
        body += return_if(is_one, fold(scope, index, object_, op("i32.sub", levels, i32(1))))
    scope.finish(draft.helpers[_HELPER], body + scope.flatten(constant(I64, _NULL)))


def _is_null(reference: Expr) -> Expr:
    return node(I32, instr("ref.is_null"), reference)


def _fold_struct(scope: Scope, index: int, struct: Expr, levels: Expr) -> Code:
    hash_ = constant(I64, index + 1)
    for position, field in enumerate(scope.types.structs[index].fields):
        member = node(field.unpacked, instr(reader(scope, "struct", field), index, position), struct)
        hash_ = mix(scope, hash_, digest(scope, member, levels))
    return scope.flatten(hash_)


def _fold_array(scope: Scope, index: int, object_: Expr, levels: Expr) -> Code:
    element = scope.types.arrays[index].element
    array, left, hash_ = Variable(object_.type), Variable(I32), Variable(I64)
    code = scope.assign(array, object_)
    code += scope.assign(left, node(I32, instr("array.len"), read(array)))
    code += scope.assign(hash_, mix(scope, constant(I64, index + 1), read(left)))
    member = node(element.unpacked, instr(reader(scope, "array", element), index), read(array), read(left))
    again = Label()
    step = scope.assign(left, op("i32.sub", read(left), i32(1)))
    step += scope.assign(hash_, mix(scope, read(hash_), digest(scope, member, levels)))
    loop = scope.perform(block("if", Label(), FuncType(), [*step, instr("br", again)]), read(left))
    return [*code, block("loop", again, FuncType(), loop), *scope.flatten(read(hash_))]
