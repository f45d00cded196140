"""Fields, elements and bulk array operators."""

from difftest.generators.wasm.expressions import Code, Expr, Variable, i32, node, op, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.objects import (
    LONGEST_ARRAY,
    SHORTEST_ARRAY,
    an_object,
    field_value,
    new_array,
    reader,
    segment_for,
)
from difftest.generators.wasm.observe import observe, observe_stack
from difftest.generators.wasm.operands import index_below, known, spans
from difftest.generators.wasm.rules.rule import StatementRule, Use, ValueRule
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import (
    I32,
    Field,
    RefType,
    ValType,
    instr,
)


def _index(scope: Scope, array: Expr) -> Expr:
    """Among the first elements, or the last."""
    if not scope.choices.chance(0.3):
        return index_below(scope, I32, SHORTEST_ARRAY)
    scope.spend(4)
    length = node(I32, instr("array.len"), array)
    return length if scope.dare() else op("i32.sub", length, i32(1))


def _members(scope: Scope) -> list[tuple[int, int | None, Field]]:
    """Each field and each array's element, with the index of its type, and a field's position."""
    types = scope.types
    fields = [
        (index, at, field)
        for index, struct in types.structs.items()
        for at, field in enumerate(struct.fields)
    ]
    return [*fields, *((index, None, array.element) for index, array in types.arrays.items())]


def _read(scope: Scope, index: int, position: int | None, field: Field, depth: int) -> Expr:
    object_ = an_object(scope, index, depth)
    if position is None:
        return node(
            field.unpacked, instr(reader(scope, "array", field), index), object_, _index(scope, object_)
        )
    return node(field.unpacked, instr(reader(scope, "struct", field), index, position), object_)


def _get(scope: Scope, type_: ValType, depth: int) -> Expr | None:
    fitting = [member for member in _members(scope) if scope.types.is_subtype(member[2].unpacked, type_)]
    return _read(scope, *scope.choices.pick(fitting), depth) if fitting else None


def _show_member(scope: Scope) -> Code:
    return observe(scope, _read(scope, *scope.choices.pick(_members(scope)), 2))


def _length(scope: Scope, type_: ValType, depth: int) -> Expr:
    return node(
        I32, instr("array.len"), an_object(scope, scope.choices.pick(list(scope.types.arrays)), depth)
    )


def _hold(scope: Scope, index: int, object_: Expr) -> tuple[Code, Expr]:
    variable = Variable(RefType(index))
    scope.spend(2)
    return scope.assign(variable, object_), read(variable)


def _set(scope: Scope) -> Code | None:
    """Writes a member, perhaps between two reads of it through references that may be the same."""
    mutable = [member for member in _members(scope) if member[2].mutable]
    if not mutable:
        return None
    index, position, field = scope.choices.pick(mutable)
    code, object_ = _hold(scope, index, an_object(scope, index, 2))
    before = [_read(scope, index, position, field, 1)] if scope.choices.chance(0.3) else []
    code += scope.flatten(*before)
    if position is None:
        code += scope.perform(
            instr("array.set", index), object_, _index(scope, object_), scope.passed(field.unpacked)
        )
    else:
        is_copy = scope.choices.chance(0.15)
        value = _read(scope, index, position, field, 1) if is_copy else field_value(scope, index, position, 2)
        code += scope.perform(instr("struct.set", index, position), object_, value)
    if before:
        code += observe(scope, _read(scope, index, position, field, 1)) + observe_stack(
            scope, (field.unpacked,)
        )
    return code + observe(scope, object_)


def _array(scope: Scope, index: int) -> tuple[Code, Expr, int]:
    """An array in a local, and a length that it has at least. A new one may even be empty."""
    if scope.choices.chance(0.25):
        return *_hold(scope, index, an_object(scope, index, 2)), SHORTEST_ARRAY
    length = scope.choices.pick((4, 5, 3, 0, 1, 8, LONGEST_ARRAY))
    reckless, scope.reckless = scope.reckless, False
    made = new_array(scope, index, length, 1)
    scope.reckless = reckless
    return *_hold(scope, index, made), length


def _bulk(scope: Scope) -> Code | None:
    choices, arrays = scope.choices, scope.types.arrays
    index = choices.pick(list(arrays))
    element = arrays[index].element
    from_segment = "array.init_elem" if isinstance(element.type, RefType) else "array.init_data"
    name = choices.pick(("array.fill", "array.copy", from_segment))
    if not element.mutable or not scope.swarm.has(name):
        return None
    code, array, length = _array(scope, index)
    if name == "array.copy":
        other = choices.pick([each for each in arrays if _copies_into(scope, arrays[each].element, element)])
        more, source, available = (
            ([], array, length) if other == index and choices.chance(0.4) else _array(scope, other)
        )
        (start, from_), count = spans(scope, length, available)
        code, operator, operands = code + more, instr(name, index, other), [source, known(scope, I32, from_)]
    elif name == "array.fill":
        (start,), count = spans(scope, length)
        operator, operands = instr(name, index), [scope.passed(element.unpacked)]
    else:
        (start,), count = spans(scope, length)
        segment, from_ = segment_for(scope, element, count if 0 <= count <= length else 1)
        operator, operands = instr(name, index, segment), [known(scope, I32, from_)]
    code += scope.perform(operator, array, known(scope, I32, start), *operands, known(scope, I32, count))
    return code + observe(scope, array, is_whole=True)


def _copies_into(scope: Scope, source: Field, target: Field) -> bool:
    if isinstance(source.type, RefType) and isinstance(target.type, RefType):
        return scope.types.is_subtype(source.type, target.type)
    return source.type == target.type


VALUES = (
    ValueRule(Topic.HEAP, _get, 4, references=True),
    ValueRule(Topic.HEAP, _length, 1, "array.len", numbers=(I32,)),
)
STATEMENTS = (
    StatementRule(Topic.HEAP, _show_member, 2, use=Use.EITHER),
    StatementRule(Topic.HEAP, _set, 3, "struct.set array.set", use=Use.EITHER),
    StatementRule(Topic.HEAP, _bulk, 4, use=Use.EITHER),
)
