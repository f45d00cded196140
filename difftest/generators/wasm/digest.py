"""Folds the heap that a reference reaches into a number."""

from difftest.generators.wasm.draft import Draft
from difftest.generators.wasm.expressions import Code, Expr, Variable, constant, i32, node, op, read
from difftest.generators.wasm.numeric import as_integer, mix
from difftest.generators.wasm.objects import non_null, reader
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.generators.wasm.typespace import ANYREF
from difftest.ir.wasm import I32, I64, FuncType, Heap, Label, RefType, block, instr

_HELPER = "digest"
_STEPS = 120
_NULL, _TOO_DEEP = 1 << 40, 1 << 41


def digest(scope: Scope, value: Expr, levels: Expr | None = None) -> Expr:
    """An integer that depends on all that can be seen of any value."""
    if not isinstance(value.type, RefType):
        return as_integer(scope, value)
    top = scope.types.top(value.type.heap)
    if not scope.types.structs or top not in (Heap.ANY, Heap.EXTERN):
        return node(I32, instr("ref.is_null"), value)
    if top is Heap.EXTERN:
        value = node(ANYREF, instr("any.convert_extern"), value)
    helpers = scope.draft.helpers
    if _HELPER not in helpers:
        helpers[_HELPER] = scope.draft.reserve_function()
    scope.spend(3)
    scope.cost += _STEPS * scope.repeats
    return node(I64, instr("call", helpers[_HELPER]), value, levels or i32(2))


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
