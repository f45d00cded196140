"""Lowers constants, and the instructions that only compute. Their flags are dropped, which closes poison."""

from difftest.ir import llvm
from difftest.ir.llvm.values import element_of
from difftest.ir.machine.pointers import POINTER_BITS
from difftest.ir.target import TARGET
from difftest.lowerings.llvm_to_wasm import simd
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.operations import apply
from difftest.lowerings.llvm_to_wasm.representation import (
    Held,
    flatten,
    from_bits,
    from_lanes,
    from_scalar,
    has_memory_layout,
    lane,
    lanes_of,
    literal,
    member_span,
    packed_width,
    scalar,
    to_bits,
    with_lane,
    word_types,
)
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int
from difftest.lowerings.llvm_to_wasm.scalars.wide import multiply
from difftest.lowerings.llvm_to_wasm.unit import Unit
from difftest.model.errors import UnsupportedError


class ExpressionLowering(llvm.InstructionVisitor[Held | None]):
    def __init__(self, unit: Unit, code: Code) -> None:
        self.unit = unit
        self.code = code
        self.values: dict[llvm.Value, Held] = {}

    def value(self, value: llvm.Value) -> Held:
        return self._constant(value) if isinstance(value, llvm.Constant) else self.values[value]

    def scalar(self, value: llvm.Value) -> Int:
        return scalar(self.code, self.value(value))

    def operands(self, instruction: llvm.Instruction) -> list[Held]:
        return [self.value(operand) for operand in instruction.operands]

    def _constant(self, constant: llvm.Constant) -> Held:
        type = constant.type
        word_types(type)  # which refuses what is too large
        if (bits := llvm.bits_of(constant)) is not None:
            return literal(type, bits)
        if isinstance(constant, llvm.Undef | llvm.Poison | llvm.ZeroConstant):
            return literal(type, 0)
        if isinstance(constant, llvm.ConstantExpression):
            computed = self.visit(constant.instruction)
            assert computed is not None
            return computed
        if isinstance(type, llvm.VectorType):
            return from_lanes(type, [self.scalar(element_of(constant, i)) for i in range(type.count)])
        if isinstance(type, llvm.ArrayType | llvm.StructType):
            return Held(type, flatten([self.value(element_of(constant, i)) for i in range(type.count)]))
        if constant not in self.unit.layout.addresses:
            raise UnsupportedError("the address of an appending global")
        return literal(type, self.unit.layout.addresses[constant])

    def _lanewise(self, instruction: llvm.Instruction, name: str = "") -> Held:
        return apply(self.code, name or instruction.opcode, self.operands(instruction), instruction.type)

    def visit_binary(self, instruction: llvm.Binary) -> Held:
        return self._lanewise(instruction)

    def visit_fneg(self, instruction: llvm.Unary) -> Held:
        return self._lanewise(instruction)

    def visit_cast(self, instruction: llvm.Cast) -> Held:
        return self._lanewise(instruction)

    def visit_compare(self, instruction: llvm.Compare) -> Held:
        return self._lanewise(instruction, f"{instruction.opcode} {instruction.predicate}")

    def visit_freeze(self, instruction: llvm.Unary) -> Held:
        return self.value(instruction.value)

    def visit_bitcast(self, instruction: llvm.Cast) -> Held:
        value, type = self.value(instruction.value), instruction.type
        if value.type is type or (has_memory_layout(value.type) and has_memory_layout(type)):
            return Held(type, value.words)
        return from_bits(type, to_bits(self.code, value))

    def visit_select(self, instruction: llvm.Select) -> Held:
        if instruction.condition.type.lanes:
            return self._lanewise(instruction)
        condition, if_true, if_false = self.operands(instruction)
        pairs = zip(if_true.words, if_false.words, strict=True)
        return Held(instruction.type, tuple(self.code.select(condition.words[0], *pair) for pair in pairs))

    def visit_getelementptr(self, instruction: llvm.GetElementPtr) -> Held:
        base = self.value(instruction.pointer)
        terms = [(index and self.value(index), size) for index, size in instruction.terms(TARGET)]

        def address(position: int) -> Int:
            total = lane(self.code, base, position)
            fixed = total.like(0)
            for index, size in terms:
                count = lane(self.code, index, position) if index else total.like(1)
                step = multiply(count.resize_signed(POINTER_BITS), size)
                total, fixed = (total + step, fixed) if step.bits is None else (total, fixed + step)
            return total + fixed

        return from_lanes(instruction.type, [address(i) for i in range(instruction.type.lanes or 1)])

    def visit_extractelement(self, instruction: llvm.ExtractElement) -> Held:
        vector, index = self.value(instruction.vector), self._lane_index(instruction.index)
        if index.bits is not None:
            return from_scalar(
                instruction.type, lane(self.code, vector, index.bits % (vector.type.lanes or 1))
            )
        chosen, *others = lanes_of(self.code, vector)
        for position, other in enumerate(others, 1):
            chosen = index.eq(position).choose(other, chosen)
        return from_scalar(instruction.type, chosen)

    def visit_insertelement(self, instruction: llvm.InsertElement) -> Held:
        vector, new = self.value(instruction.vector), self.scalar(instruction.value)
        index = self._lane_index(instruction.index)
        if index.bits is not None:
            return with_lane(vector, index.bits % (vector.type.lanes or 1), new)
        lanes = lanes_of(self.code, vector)
        return from_lanes(vector.type, [index.eq(i).choose(new, old) for i, old in enumerate(lanes)])

    def _lane_index(self, index: llvm.Value) -> Int:
        """One past the end gives poison, so any lane will do for it."""
        return self.scalar(index).resize(32)

    def visit_shufflevector(self, instruction: llvm.ShuffleVector) -> Held:
        (left, right), type = self.operands(instruction), instruction.type
        if packed_width(left.type) and packed_width(type):
            return Held(type, simd.shuffle(self.code, left, right, instruction.mask, type))
        lanes = lanes_of(self.code, left) + lanes_of(self.code, right)
        return from_lanes(type, [lanes[index or 0] for index in instruction.mask])

    def visit_extractvalue(self, instruction: llvm.ExtractValue) -> Held:
        whole = self.value(instruction.aggregate)
        return Held(instruction.type, whole.words[member_span(whole.type, instruction.indices)])

    def visit_insertvalue(self, instruction: llvm.InsertValue) -> Held:
        whole, member = self.operands(instruction)
        words = list(whole.words)
        words[member_span(whole.type, instruction.indices)] = member.words
        return Held(whole.type, tuple(words))
