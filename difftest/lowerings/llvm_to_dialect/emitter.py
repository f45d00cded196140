"""The state of translating one body: where operations go, and what each LLVM value has become."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from difftest.ir import dialect, llvm
from difftest.ir.dialect import I32, I64, POINTER, Successor, Value
from difftest.lowerings.llvm_to_dialect.types import literal, lower_type

_FILLS = {llvm.Undef: "llvm.mlir.undef", llvm.Poison: "llvm.mlir.poison"}


class Emitter(llvm.InstructionVisitor[Value | None]):
    def __init__(self, region: dialect.Region) -> None:
        self.region = region
        self.builder = dialect.Builder(region.entry)
        self.values: dict[llvm.Value, Value] = {}
        self._prologue = self.builder.at(region.entry, 0)  # constants go here, so they dominate every use
        self._numbers: dict[tuple[dialect.Type, int], Value] = {}

    def emit(self, name: str, *operands: Value, flags: Iterable[str] = (), **options: Any) -> Value:
        """Flags only ever add poison or freedom, so those that the operation lacks are dropped."""
        kept = flags and self.builder.context.operations[name].flags.intersection(flags)
        return self.builder.value(name, *operands, flags=kept, **options)

    def number(self, type: dialect.Type, bits: int) -> Value:
        """A vector has it in every lane."""
        if (type, bits) not in self._numbers:
            self._numbers[type, bits] = self._prologue.constant(type, bits)
        return self._numbers[type, bits]

    def value(self, value: llvm.Value) -> Value:
        if isinstance(value, llvm.ScalarConstant) and value.type is not llvm.PTR:
            return self.number(lower_type(value.type), value.bits)
        if value not in self.values:
            assert isinstance(value, llvm.Constant)
            builder, self.builder = self.builder, self._prologue
            self.values[value] = self._constant(value)
            self.builder = builder
        return self.values[value]

    def operands(self, instruction: llvm.Instruction) -> list[Value]:
        return [self.value(operand) for operand in instruction.operands]

    def _constant(self, constant: llvm.Constant) -> Value:
        type = lower_type(constant.type)
        if (attribute := literal(constant)) is not None:
            name = "llvm.mlir.constant" if constant.type.is_aggregate else "arith.constant"
            return self.emit(name, to=type, value=attribute)
        if isinstance(constant, llvm.Symbol):
            return self.emit("llvm.mlir.addressof", global_name=constant.name)
        if isinstance(constant, llvm.BlockAddress):
            label = constant.function.blocks.index(constant.block)  # `indirectbr` switches on it
            return self.emit("llvm.inttoptr", self.number(I64, label), to=POINTER)
        if isinstance(constant, llvm.ConstantExpression):
            result = self.visit(constant.instruction)
            assert result
            return result
        whole = self.emit(_FILLS.get(constant.__class__, "llvm.mlir.zero"), to=type)
        for index, element in enumerate(
            constant.elements if isinstance(constant, llvm.AggregateConstant) else ()
        ):
            if constant.type.lanes:
                whole = self.insert_lane(whole, self.value(element), index)
            elif not isinstance(element, llvm.ZeroConstant) and llvm.bits_of(element) != 0:
                whole = self.emit("llvm.insertvalue", whole, self.value(element), position=(index,))
        return whole

    def compare(self, predicate: str, left: Value, right: Value | int) -> Value:
        right = self.number(left.type, right) if isinstance(right, int) else right
        element = dialect.element_of(left.type)
        is_float = isinstance(element, dialect.FloatType)
        name = "arith.cmpf" if is_float else "llvm.icmp" if element is POINTER else "arith.cmpi"
        return self.emit(name, left, right, predicate=predicate)

    def select(self, condition: Value, if_true: Value, if_false: Value | int) -> Value:
        if_false = self.number(if_true.type, if_false) if isinstance(if_false, int) else if_false
        return self.emit("arith.select", condition, if_true, if_false)

    def extract_lane(self, vector: Value, lane: int) -> Value:
        if dialect.element_of(vector.type) is POINTER:
            return self.emit("llvm.extractelement", vector, self.number(I32, lane))
        return self.emit("vector.extract", vector, static_position=(lane,))

    def insert_lane(self, vector: Value, value: Value, lane: int) -> Value:
        if value.type is POINTER:
            return self.emit("llvm.insertelement", vector, value, self.number(I32, lane))
        return self.emit("vector.insert", value, vector, static_position=(lane,))

    def offset(self, pointer: Value, distance: Value) -> Value:
        indices = (dialect.DYNAMIC_INDEX,)
        return self.emit(
            "llvm.getelementptr", pointer, distance, elem_type=dialect.I8, rawConstantIndices=indices
        )

    def pair(self, type: llvm.Type, first: Value, second: Value) -> Value:
        whole = self.emit("llvm.mlir.poison", to=lower_type(type))
        for index, member in enumerate((first, second)):
            whole = self.emit("llvm.insertvalue", whole, member, position=(index,))
        return whole

    def stack_slot(self, type: llvm.Type, align: int) -> Value:
        """One for each call of the function, even if it is used in a loop."""
        one = self.number(I32, 1)
        return self._prologue.value("llvm.alloca", one, elem_type=lower_type(type), alignment=align)

    def when(
        self, condition: Value, then: Callable[[], Sequence[Value]], otherwise: Sequence[Value] = ()
    ) -> Sequence[Value]:
        """The values that `then` emits if the condition holds, and else the others."""
        taken, join = self.region.add_block(), self.region.add_block(dialect.types_of(otherwise))
        self.builder.branch_if(condition, Successor(taken), Successor(join, otherwise))
        self.builder = self.builder.at(taken)
        values = then()
        self.builder.branch(join, *values)
        self.builder = self.builder.at(join)
        return join.arguments
