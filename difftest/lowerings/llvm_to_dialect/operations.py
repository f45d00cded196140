"""The instructions that compute values or use memory."""

from difftest.ir import dialect, llvm
from difftest.ir.dialect import DYNAMIC_INDEX, DYNAMIC_LANE, I32, INDEX, Value
from difftest.ir.target import TARGET
from difftest.lowerings import counterparts
from difftest.lowerings.llvm_to_dialect.emitter import Emitter
from difftest.lowerings.llvm_to_dialect.intrinsics import lower_intrinsic
from difftest.lowerings.llvm_to_dialect.types import lower_type

_OPERATIONS = counterparts.OF_OPCODE | {"ptrtoint": "llvm.ptrtoint", "inttoptr": "llvm.inttoptr"}
_EXTREME_UPDATES = {
    "max": "smax",
    "min": "smin",
    "fmax": "maxnum",
    "fmin": "minnum",
    "fmaximum": "maximum",
    "fminimum": "minimum",
}
_INLINE_INDICES = range(-(1 << 28), 1 << 28)  # MLIR keeps a getelementptr's constants in 29 bits


class OperationLowering(Emitter):
    def visit_binary(self, instruction: llvm.Binary) -> Value:
        return self.emit(
            _OPERATIONS[instruction.opcode], *self.operands(instruction), flags=instruction.flags
        )

    def visit_fneg(self, instruction: llvm.Unary) -> Value:
        return self.emit("arith.negf", self.value(instruction.value), flags=instruction.flags)

    def visit_freeze(self, instruction: llvm.Unary) -> Value:
        return self.emit("llvm.freeze", self.value(instruction.value))

    def visit_cast(self, instruction: llvm.Cast) -> Value:
        value, type = self.value(instruction.value), lower_type(instruction.type)
        return self.emit(_OPERATIONS[instruction.opcode], value, to=type, flags=instruction.flags)

    def visit_bitcast(self, instruction: llvm.Cast) -> Value:
        source, target = instruction.value.type, instruction.type
        value, type = self.value(instruction.value), lower_type(target)
        if source is target:
            return value
        if source.is_pointer:
            return self.emit("llvm.bitcast", value, to=type)
        if source.lanes == target.lanes:
            return self.emit("arith.bitcast", value, to=type)
        if source.lanes is None:
            value = self.emit("vector.broadcast", value, to=dialect.VectorType(1, value.type))
        lanes = type if target.lanes else dialect.VectorType(1, type)
        value = value if value.type is lanes else self.emit("vector.bitcast", value, to=lanes)
        return value if target.lanes else self.extract_lane(value, 0)

    def visit_icmp(self, instruction: llvm.Compare) -> Value:
        return self.compare(instruction.predicate, *self.operands(instruction))

    def visit_fcmp(self, instruction: llvm.Compare) -> Value:
        operands = self.operands(instruction)
        return self.emit("arith.cmpf", *operands, predicate=instruction.predicate, flags=instruction.flags)

    def visit_select(self, instruction: llvm.Select) -> Value:
        return self.select(*self.operands(instruction))

    def visit_intrinsic(self, instruction: llvm.Call, intrinsic: llvm.Intrinsic) -> Value | None:
        return lower_intrinsic(self, instruction, intrinsic)

    def visit_extractelement(self, instruction: llvm.ExtractElement) -> Value:
        if instruction.type.is_pointer:
            return self.emit("llvm.extractelement", *self.operands(instruction))
        return self._at_lane("vector.extract", [instruction.vector], instruction.index)

    def visit_insertelement(self, instruction: llvm.InsertElement) -> Value:
        if instruction.type.is_pointer:
            return self.emit("llvm.insertelement", *self.operands(instruction))
        return self._at_lane("vector.insert", [instruction.value, instruction.vector], instruction.index)

    def _at_lane(self, name: str, sources: list[llvm.Value], index: llvm.Value) -> Value:
        """The vector is the last of the sources."""
        operands, lane = [self.value(source) for source in sources], llvm.bits_of(index)
        if lane is not None and lane < (sources[-1].type.lanes or 0):
            return self.emit(name, *operands, static_position=(lane,))
        position = self.emit("arith.index_castui", self.value(index), to=INDEX)
        return self.emit(name, *operands, position, static_position=(DYNAMIC_LANE,))

    def visit_shufflevector(self, instruction: llvm.ShuffleVector) -> Value:
        name = "llvm.shufflevector" if instruction.type.is_pointer else "vector.shuffle"
        mask = tuple(-1 if lane is None else lane for lane in instruction.mask)
        return self.emit(name, *self.operands(instruction), mask=mask)

    def visit_extractvalue(self, instruction: llvm.ExtractValue) -> Value:
        return self.emit("llvm.extractvalue", *self.operands(instruction), position=instruction.indices)

    def visit_insertvalue(self, instruction: llvm.InsertValue) -> Value:
        return self.emit("llvm.insertvalue", *self.operands(instruction), position=instruction.indices)

    def visit_alloca(self, instruction: llvm.Alloca) -> Value:
        count = self.value(instruction.count) if instruction.count else self.number(I32, 1)
        element = lower_type(instruction.allocated)
        return self.emit("llvm.alloca", count, elem_type=element, alignment=instruction.align)

    def visit_getelementptr(self, instruction: llvm.GetElementPtr) -> Value:
        pointer, constants, dynamic = self.value(instruction.pointer), [], []
        for index, (stepped, _) in zip(instruction.indices, instruction.terms(TARGET), strict=True):
            if stepped is None:  # a struct's field, which a vector names in each lane
                constants.append((llvm.bits_of(index) or 0) & 0xFFFFFFFF)
            elif isinstance(index, llvm.ScalarConstant) and index.signed in _INLINE_INDICES:
                constants.append(index.signed)
            else:
                constants.append(DYNAMIC_INDEX)
                dynamic.append(self.value(index))
        if instruction.type.lanes and not any(
            isinstance(v.type, dialect.VectorType) for v in (pointer, *dynamic)
        ):
            pointer = self.offset(pointer, self.number(lower_type(instruction.type.with_scalar(llvm.I32)), 0))
        if not constants:
            return pointer
        return self.emit(
            "llvm.getelementptr",
            pointer,
            *dynamic,
            flags=instruction.flags,
            elem_type=lower_type(instruction.source),
            rawConstantIndices=tuple(constants),
        )

    def visit_va_arg(self, instruction: llvm.VaArg) -> Value:
        return self.emit("llvm.va_arg", self.value(instruction.pointer), to=lower_type(instruction.type))

    # There is one thread, so an atomic access is a plain one and a fence is nothing.

    def visit_load(self, instruction: llvm.MemoryAccess) -> Value:
        pointer, type = self.value(instruction.pointer), lower_type(instruction.accessed)
        return self.emit("llvm.load", pointer, to=type, flags=instruction.flags, alignment=instruction.align)

    def visit_store(self, instruction: llvm.Store) -> None:
        self._store(instruction, self.value(instruction.value))

    def _store(self, access: llvm.MemoryAccess, value: Value) -> None:
        pointer, flags = self.value(access.pointer), access.flags & {"volatile"}
        self.builder.op("llvm.store", value, pointer, flags=flags, alignment=access.align)

    def visit_fence(self, instruction: llvm.Fence) -> None:
        return None

    def visit_cmpxchg(self, instruction: llvm.CmpXchg) -> Value:
        old = self.visit_load(instruction)
        is_expected = self.compare("eq", old, self.value(instruction.expected))
        self._store(instruction, self.select(is_expected, self.value(instruction.replacement), old))
        return self.pair(instruction.type, old, is_expected)

    def visit_atomicrmw(self, instruction: llvm.AtomicRMW) -> Value:
        old = self.visit_load(instruction)
        self._store(instruction, self._updated(instruction.operation, old, self.value(instruction.value)))
        return old

    def _updated(self, operation: str, old: Value, value: Value) -> Value:
        if operation == "xchg":
            return value
        name = _EXTREME_UPDATES.get(operation, operation)
        if counterpart := _OPERATIONS.get(name) or counterparts.OF_INTRINSIC.get(name):
            return self.emit(counterpart, old, value)
        one = self.number(old.type, 1)
        if operation == "nand":
            return self.emit("arith.xori", self.emit("arith.andi", old, value), self.number(old.type, -1))
        if operation == "uinc_wrap":
            return self.select(self.compare("ult", old, value), self.emit("arith.addi", old, one), 0)
        if operation == "udec_wrap":
            below = self.emit("arith.subi", old, one)
            return self.select(self.compare("ult", below, value), below, value)
        too_small = {"usub_cond": old, "usub_sat": self.number(old.type, 0)}[operation]
        return self.select(self.compare("uge", old, value), self.emit("arith.subi", old, value), too_small)
