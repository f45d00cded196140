"""Makes references, in code and in constant expressions."""

from difftest.generators.wasm.draft import Callee, Draft
from difftest.generators.wasm.expressions import Expr, constant, i32, node, op, read
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.operands import known, masked
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import (
    EXNREF,
    FUNCREF,
    I32,
    Catch,
    Element,
    Field,
    FuncType,
    Heap,
    HeapType,
    Instr,
    InstrSeq,
    Label,
    NumType,
    RefType,
    ValType,
    block,
    instr,
    shape_of,
)
from difftest.ir.wasm.types import BOTTOM_OF_TOP, is_defaultable

SHORTEST_ARRAY = 2  # of those that get around, so that any code can index them
LONGEST_ARRAY = 12


def non_null(heap: HeapType) -> RefType:
    return RefType(heap, nullable=False)


def null(draft: Draft, heap: HeapType) -> Expr:
    if "gc" in draft.swarm.features and draft.choices.chance(0.4):
        heap = BOTTOM_OF_TOP[draft.types.top(heap)]
    return node(RefType(heap), instr("ref.null", heap))


def _is_wanted(draft: Draft, heap: HeapType, is_constant: bool) -> bool:
    """A case makes the other kinds of reference only where a type leaves no choice."""
    swarm = draft.swarm
    if heap is Heap.I31:
        return Topic.SMALL_INTEGERS in swarm.topics and swarm.has("ref.i31")
    if heap is Heap.EXTERN and not (
        Topic.EXTERNAL_OBJECTS in swarm.topics and swarm.has("extern.convert_any")
    ):
        return False
    return not is_constant or heap in draft.types.signatures or Topic.CONSTANT_OBJECTS in swarm.topics


def _exact_type(draft: Draft, type_: RefType, depth: int, *, is_constant: bool = False) -> HeapType | None:
    """What to make for a type; None stands for null. Below depth 0 the choice leads to an end."""
    choices = draft.choices
    if type_.heap is Heap.EXTERN:
        options: list[HeapType] = [Heap.EXTERN] if draft.types.structs else []
    else:
        options = draft.types.inhabitants(type_.heap)
    wanted = [each for each in options if _is_wanted(draft, each, is_constant)]
    options = wanted if wanted or type_.nullable else options
    if type_.nullable and (not options or choices.chance(0.12)):
        return None
    if Heap.I31 in options and (depth < 0 or choices.chance(0.25)):
        return Heap.I31
    if depth < 0 and type_.heap in (*draft.types.structs, *draft.types.arrays):
        return None if type_.nullable else type_.heap
    if depth < 0 and type_.heap in (Heap.ANY, Heap.EQ):
        return None if type_.nullable else Heap.I31
    return choices.pick(options)


def function_below(draft: Draft, heap: HeapType) -> Callee:
    return draft.choices.pick([each for each in draft.referable if draft.types.is_below(each.type, heap)])


def function_reference(draft: Draft, callee: Callee) -> Expr:
    type_ = non_null(callee.type) if "function_references" in draft.swarm.features else FUNCREF
    return node(type_, instr("ref.func", draft.declare(callee)))


def fresh(scope: Scope, type_: RefType, depth: int) -> Expr:
    """A null, a function, an i31 or a new object."""
    draft = scope.draft
    if type_.heap is Heap.EXN and depth >= 0 and not draft.choices.chance(0.12):
        return _new_exception(scope, depth)
    heap = _exact_type(draft, type_, depth)
    if heap is None:
        return null(draft, type_.heap)
    if heap is Heap.EXTERN:
        return node(non_null(heap), instr("extern.convert_any"), _member(scope, non_null(Heap.ANY), depth))
    if heap is Heap.I31:
        return node(non_null(heap), instr("ref.i31"), scope.closed(I32, depth))
    assert isinstance(heap, int)
    if heap in draft.types.signatures:
        return function_reference(draft, function_below(draft, heap))
    if heap in draft.types.structs:
        return new_struct(scope, heap, depth)
    return new_array(scope, heap, scope.choices.between(SHORTEST_ARRAY, 5), depth, at_least=True)


def _new_exception(scope: Scope, depth: int) -> Expr:
    tag, caught = scope.draft.parcel, Label()
    assert tag is not None
    scope.spend(4)
    payload = [_member(scope, each, depth) for each in scope.draft.payloads[tag]]
    thrown = scope.perform(instr("throw", tag), *payload)
    tried = block("try_table", Label(), FuncType((), (EXNREF,)), thrown, catches=[Catch(None, caught, True)])
    return node(EXNREF, block("block", caught, FuncType((), (EXNREF,)), [tried]))


def _usual_value(draft: Draft, index: int, position: int, type_: ValType) -> int | None:
    """One of the few values that a field ever has, if the case is like that. A subtype may have its own."""
    choices = draft.choices
    if Topic.UNIFORM_FIELDS not in draft.swarm.topics or isinstance(type_, RefType) or choices.chance(0.03):
        return None
    if (index, position) not in draft.field_values:
        parent = draft.types.definitions[index].supertype
        inherited = None if parent is None else draft.field_values.get((parent, position))
        own = [draft.pool.draw(shape_of(type_)) for _ in range(choices.pick((1, 1, 2)))]
        draft.field_values[index, position] = inherited if inherited and choices.chance(0.5) else own
    return choices.pick(draft.field_values[index, position])


def field_value(scope: Scope, index: int, position: int, depth: int) -> Expr:
    type_ = scope.types.structs[index].fields[position].unpacked
    bits = _usual_value(scope.draft, index, position, type_)
    return (
        constant(type_, bits)
        if bits is not None and isinstance(type_, NumType)
        else _member(scope, type_, depth)
    )


def _member(scope: Scope, type_: ValType, depth: int) -> Expr:
    if isinstance(type_, RefType) and depth <= 0:
        scope.spend(1)
        return variable_of(scope, type_) or fresh(scope, type_, -1)
    return scope.passed(type_, depth)


def variable_of(scope: Scope, type_: RefType) -> Expr | None:
    fitting = [
        each
        for each in scope.variables
        if isinstance(each.type, RefType) and scope.types.is_subtype(each.type, type_)
    ]
    return (
        read(scope.choices.pick(fitting))
        if fitting and not scope.prefers_fresh and scope.choices.chance(0.7)
        else None
    )


def new_struct(scope: Scope, index: int, depth: int) -> Expr:
    draft, fields = scope.draft, scope.types.structs[index].fields
    draft.allocated.add(index)
    if Topic.UNIFORM_FIELDS in scope.swarm.topics and (holder := _constant_object(draft, index)) is not None:
        return node(non_null(index), instr("global.get", holder))
    if all(is_defaultable(field.type) for field in fields) and scope.choices.chance(0.12):
        return node(non_null(index), instr("struct.new_default", index))
    members = [field_value(scope, index, position, depth) for position in range(len(fields))]
    return node(non_null(index), instr("struct.new", index), *members)


def _constant_object(draft: Draft, index: int) -> int | None:
    """For some types, every object is in one of a few immutable globals."""
    if index not in draft.constant_objects:
        count = draft.choices.pick((0, 0, 1, 2, 2, 3))
        objects = (_constant_struct(draft, index, 0) for _ in range(count))
        draft.constant_objects[index] = [
            draft.add_global(non_null(index), it, mutable=False) for it in objects
        ]
    return draft.choices.pick(draft.constant_objects[index] or [None])


def new_array(scope: Scope, index: int, length: int, depth: int, *, at_least: bool = False) -> Expr:
    """An array of this length, or perhaps a little longer."""
    choices, draft, result = scope.choices, scope.draft, non_null(index)
    draft.allocated.add(index)
    scope.cost += length * scope.repeats
    element = scope.types.arrays[index].element
    kind = choices.below(8)
    if kind < 3 and length <= 5 and depth >= 0:
        members = [_member(scope, element.unpacked, 0) for _ in range(length)]
        return node(result, instr("array.new_fixed", index, length), *members)
    if kind < 5 and depth >= 0:
        segment, start = segment_for(scope, element, length)
        name = "array.new_elem" if isinstance(element.type, RefType) else "array.new_data"
        return node(result, instr(name, index, segment), known(scope, I32, start), known(scope, I32, length))
    count = known(scope, I32, length)
    if at_least and choices.chance(0.3):
        count = op("i32.add", masked(scope, I32, 3), i32(length))
    if is_defaultable(element.type) and choices.chance(0.2):
        return node(result, instr("array.new_default", index), count)
    return node(result, instr("array.new", index), _member(scope, element.unpacked, depth), count)


def segment_for(scope: Scope, element: Field, count: int) -> tuple[int, int]:
    """A new passive segment, and a place in it from which `count` elements can be read."""
    draft, start = scope.draft, scope.choices.below(4)
    spare = scope.choices.pick((0, 0, 1))
    if isinstance(element.type, RefType):
        items = tuple(constant_expression(draft, element.type) for _ in range(start + count + spare))
        segment = draft.add_element(Element(element.type, items))
    else:
        segment = draft.passive_data(start + count * element.type.bits // 8 + spare)
    return segment, start + spare + 1 if scope.dare() else start


def an_object(scope: Scope, heap: HeapType, depth: int) -> Expr:
    """A reference that is not null, though its type may allow that. A daring one may be null."""
    if scope.dare():
        return scope.operand(RefType(heap), depth) if scope.choices.chance(0.5) else null(scope.draft, heap)
    solid = [
        each
        for each in scope.variables
        if each.never_null and scope.types.is_subtype(each.type, RefType(heap))
    ]
    if solid and scope.choices.chance(0.7):
        scope.spend(1)
        return read(scope.choices.pick(solid))
    return scope.operand(non_null(heap), depth)


def constant_expression(draft: Draft, type_: ValType, depth: int = 0) -> InstrSeq:
    choices, types = draft.choices, draft.types
    if isinstance(type_, NumType):
        return draft.number(type_, draft.pool.draw(shape_of(type_)))
    heap = _exact_type(draft, type_, depth, is_constant=True)
    if heap is None:
        return (instr("ref.null", type_.heap),)
    if heap is Heap.EXTERN:
        return (*constant_expression(draft, non_null(Heap.ANY), depth - 1), instr("extern.convert_any"))
    if heap is Heap.I31:
        return (*constant_expression(draft, I32), instr("ref.i31"))
    assert isinstance(heap, int)
    if heap in types.signatures:
        return (instr("ref.func", function_below(draft, heap).index),)
    draft.allocated.add(heap)
    if heap in types.structs:
        return _constant_struct(draft, heap, depth)
    if choices.chance(0.5):
        members = [types.arrays[heap].element.unpacked] * SHORTEST_ARRAY
        last = [instr("array.new_fixed", heap, SHORTEST_ARRAY)]
    else:
        members = [types.arrays[heap].element.unpacked]
        last = [instr("i32.const", choices.between(SHORTEST_ARRAY, 5)), instr("array.new", heap)]
    return (*(part for member in members for part in constant_expression(draft, member, depth - 1)), *last)


def _constant_struct(draft: Draft, index: int, depth: int) -> InstrSeq:
    code: list[Instr] = []
    for position, field in enumerate(draft.types.structs[index].fields):
        bits = _usual_value(draft, index, position, type_ := field.unpacked)
        is_usual = bits is not None and isinstance(type_, NumType)
        code += [instr(f"{type_}.const", bits)] if is_usual else constant_expression(draft, type_, depth - 1)
    return (*code, instr("struct.new", index))


def reader(scope: Scope, kind: str, field: Field) -> str:
    """The operator that reads a struct's field or an array's element."""
    return f"{kind}.get" if field.type == field.unpacked else f"{kind}.get_{scope.choices.pick('su')}"
