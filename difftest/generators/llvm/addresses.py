"""Renders a sketch's arrays as typed objects, and the addresses in them."""

from difftest.generators.llvm.frame import Frame, Style
from difftest.generators.ssa.sketch import I8, Array, Global, Operation
from difftest.generators.ssa.storage import OUTSIDE
from difftest.ir import llvm
from difftest.ir.numerics.integers import signed
from difftest.ir.target import Target

_FIELD_TYPES = (llvm.I32, llvm.I64, llvm.I8, llvm.I16)
_MISFITS: list[llvm.Type] = [*_FIELD_TYPES, llvm.I1, llvm.IntType(24), llvm.FLOAT, llvm.DOUBLE]
_MISFITS += [llvm.VectorType(llvm.FLOAT, 3), llvm.VectorType(llvm.I16, 4), llvm.VectorType(llvm.I1, 8)]
_MOST_RECORD_BYTES = 64
_MOST_ROW_LENGTH = 1 << 16


def record_type(style: Style, size: int) -> llvm.Type:
    """A struct or an array of integers that has this size, and no padding."""
    choices, fields, offset = style.choices, list[llvm.Type](), 0
    while offset < size:
        element = choices.pick([it for it in _FIELD_TYPES if (offset | size) % (it.bits // 8) == 0])
        count = choices.between(1, (size - offset) * 8 // element.bits) if choices.chance(0.3) else 1
        fields.append(element if count == 1 else llvm.ArrayType(element, count))
        offset += count * element.bits // 8
    return fields[0] if len(fields) == 1 else llvm.StructType(fields)


def misfit_type(style: Style, size: int) -> llvm.Type:
    """A struct of at least this size. As in a union, its fields and padding say nothing of its contents."""
    fields: list[llvm.Type] = []
    while llvm.StructType(fields).default_layout.stride < size:
        fields.append(style.choices.pick(_MISFITS))
    return llvm.StructType(fields)


def object_type(style: Style, array: Array) -> llvm.Type:
    """Plain bytes may be given the fields of a record."""
    if array.element == I8 and array.length <= _MOST_RECORD_BYTES and style.wants("records", 0.8):
        return record_type(style, array.length)
    element = style.element_of(array)
    return element if array.length == 1 else llvm.ArrayType(element, array.length)


def _members(whole: llvm.Type) -> list[tuple[int, llvm.Type]]:
    """Each with its offset."""
    if isinstance(whole, llvm.ArrayType):
        members = [whole.element] * whole.count
    else:
        members = list(whole.fields) if isinstance(whole, llvm.StructType) else []
    placed, end = [], 0
    for member in members:
        placed.append((start := end + -end % member.default_layout.align, member))
        end = start + member.default_layout.stride
    return placed


def _constant(whole: llvm.Type, data: bytes, target: Target) -> llvm.Constant:
    if not any(data):
        return llvm.zero(whole)
    if not whole.is_aggregate:
        return llvm.from_bits(whole, int.from_bytes(data, target.byte_order))
    parts = (_constant(it, data[at : at + it.default_layout.stride], target) for at, it in _members(whole))
    return llvm.AggregateConstant(whole, tuple(parts))


def add_variables(
    module: llvm.Module, arrays: list[Global], style: Style
) -> dict[Global, llvm.GlobalVariable]:
    linked = {it for array in arrays for target, _ in array.links.values() for it in (array, target)}
    variables = {array: _add_variable(module, array, style, is_plain=array in linked) for array in arrays}
    for array in (array for array in arrays if array.links):
        pointers = [
            _slot(
                style.element_of(array),
                _constant_address(style, variables, *array.links[at]) if at in array.links else llvm.NULL,
            )
            for at in range(array.length)
        ]
        variable = variables[array]
        variable.initializer = (
            pointers[0] if array.length == 1 else llvm.AggregateConstant(variable.content, tuple(pointers))
        )
    return variables


def _slot(element: llvm.Type, pointer: llvm.Constant) -> llvm.Constant:
    if not isinstance(element, llvm.ArrayType):
        return pointer
    return llvm.AggregateConstant(element, (pointer, *[llvm.NULL] * (element.count - 1)))


def _constant_address(
    style: Style, variables: dict[Global, llvm.GlobalVariable], array: Global, index: int
) -> llvm.Constant:
    address = llvm.GetElementPtr(style.element_of(array), variables[array], [llvm.const(llvm.I64, index)])
    return llvm.ConstantExpression.of(address) if index else variables[array]


def _add_variable(module: llvm.Module, array: Global, style: Style, *, is_plain: bool) -> llvm.GlobalVariable:
    data = b"".join(bits.to_bytes(array.stride, module.target.byte_order) for bits in array.contents)
    contents = _constant(object_type(style, array), data, module.target)
    if not (is_plain or array.align or array.element == I8) and style.wants("structs", 0.3):
        # Its first field is as wide as an element, so that nothing is padding.
        fields = (llvm.const(llvm.IntType(8 * array.stride), 1), contents)
        contents = llvm.AggregateConstant(llvm.StructType(field.type for field in fields), fields)
    is_private = not array.observed and style.wants("linkages")
    variable = module.add_global(
        f"g{len(module.globals)}",
        contents,
        constant=not array.writable,
        linkage="external" if array.observed else "private" if is_private else "internal",
        align=max(array.alignment, style.choices.pick((0, 16, 64))),
    )
    variable.unnamed_addr = is_private and not array.writable  # as a string literal, it may be merged
    return variable


def array_in(operation: Operation, position: int = 0) -> Array:
    array = operation.operands[position]
    assert isinstance(array, Array)
    return array


def _path(whole: llvm.Type, offset: int) -> list[int] | None:
    """The indices of the member that starts there, if one does."""
    if not offset:
        return []
    for position, (start, member) in enumerate(_members(whole)):
        if start <= offset < start + member.default_layout.stride:
            rest = _path(member, offset - start)
            return None if rest is None else [position, *rest]
    return None


def _content(base: llvm.Value) -> llvm.Type | None:
    if isinstance(base, llvm.Alloca):
        return base.allocated
    return base.content if isinstance(base, llvm.GlobalVariable) else None


def _factor(index: llvm.Binary) -> int:
    """By which it multiplies its first operand, or 0."""
    literal = llvm.bits_of(index.operands[1]) or 0
    return {"mul": literal, "shl": 1 << min(literal, llvm.I64.bits) if literal else 0}.get(index.opcode, 0)


def _indexed(frame: Frame, array: Array, base: llvm.Value, index: llvm.Value, flags: list[str]) -> llvm.Value:
    builder, element, whole = frame.builder, frame.style.element_of(array), _content(base)
    bits = llvm.bits_of(index) if index.type.lanes is None else None
    position = None if bits is None else signed(bits, index.type.bits)
    if isinstance(index, llvm.Binary) and index.type is llvm.I64 and frame.style.wants("nested indices", 0.8):
        if index.opcode == "add":
            first, second = index.operands[:: frame.style.choices.pick((1, 1, -1))]
            return _indexed(frame, array, _indexed(frame, array, base, first, []), second, [])
        if 0 < (count := _factor(index)) <= _MOST_ROW_LENGTH:
            return builder.gep(llvm.ArrayType(element, count), base, index.operands[:1])
    if (position is not None or index.type.scalar.bits >= llvm.I32.bits) and frame.style.wants(
        "byte offsets"
    ):
        distance = builder.mul(index, array.stride) if position is None else position * array.stride
        return builder.offset(base, distance, *flags)
    if isinstance(whole, llvm.ArrayType) and whole.element is element:
        return builder.gep(whole, base, [0, index], *flags)
    if whole and position and (path := _path(whole, position * array.stride)):
        return builder.gep(whole, base, [0, *path], *flags)
    return builder.gep(element, base, [index], *flags)


def _through_integers(frame: Frame, pointer: llvm.Value) -> llvm.Value:
    """The same pointer, by way of its address and perhaps of an offset that is added and taken off again."""
    builder, choices = frame.builder, frame.style.choices
    number, shift = builder.ptrtoint(pointer, frame.size_type), choices.pick((0, 0, 8, -1, 64, -4096))
    if not shift:
        return builder.inttoptr(number, llvm.PTR)
    number = builder.add(number, shift)
    if frame.style.wants("constant bases"):
        base = llvm.Cast("inttoptr", llvm.const(frame.size_type, -shift), llvm.PTR)
        return builder.offset(llvm.ConstantExpression.of(base), number)
    return builder.inttoptr(builder.sub(number, shift), llvm.PTR)


def rounded_down(frame: Frame, pointer: llvm.Value, align: int) -> llvm.Value:
    return frame.builder.intrinsic("ptrmask", pointer, llvm.const(frame.size_type, -align))


def address(frame: Frame, operation: Operation, operands: list[llvm.Value]) -> llvm.Value:
    """Of the element that the first two operands name."""
    style, array, (pointer, index) = frame.style, array_in(operation), operands[:2]
    is_inside = operation.variant != OUTSIDE
    if index.type.lanes or llvm.bits_of(index) != 0 or style.choices.chance(0.1):
        flags = ["inbounds"] * (is_inside and style.wants("inbounds", 0.9))
        flags += ["nuw"] * (operation.name != "step" and style.wants("unsigned offsets"))
        pointer = _indexed(frame, array, pointer, index, flags)
    if index.type.lanes or operation.name == "step":
        return pointer
    if style.wants("assumed alignment") and not isinstance(operands[0], llvm.Constant):
        bundle = ("align", [operands[0], llvm.const(llvm.I64, array.alignment)])
        frame.builder.intrinsic("assume", 1).set_bundles([bundle])
    if style.wants("integer addresses", 0.3):
        return _through_integers(frame, pointer)
    if style.wants("masked addresses"):
        return rounded_down(frame, pointer, array.alignment_at(operation.operands[1]))
    return pointer
