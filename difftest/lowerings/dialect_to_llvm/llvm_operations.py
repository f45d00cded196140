"""MLIR's llvm dialect, but for its branches and calls. Most of it differs from LLVM only in spelling."""

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.dialect.dialects.llvm.intrinsics import operation_name
from difftest.ir.llvm import Value
from difftest.ir.llvm.opcodes import CASTS, FLOAT_BINARY, INTEGER_BINARY
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.lowerings.dialect_to_llvm.arithmetic import ArithmeticLowering
from difftest.lowerings.dialect_to_llvm.emitter import Results, result_type
from difftest.lowerings.dialect_to_llvm.types import lower_type
from difftest.lowerings.dialect_to_llvm.vectors import lane_mask
from difftest.model.errors import UnsupportedError

_INTRINSICS = {operation_name(name): row for name, row in llvm.INTRINSICS.items() if row.mlir != "none"}


def _ordering(operation: Operation) -> str:
    return "" if operation["ordering"] == "not_atomic" else str(operation["ordering"])


class LlvmLowering(ArithmeticLowering):
    visit_llvm_fneg = ArithmeticLowering.visit_arith_negf
    visit_llvm_icmp = ArithmeticLowering.visit_arith_cmpi
    visit_llvm_fcmp = ArithmeticLowering.visit_arith_cmpf
    visit_llvm_select = ArithmeticLowering.visit_arith_select
    visit_llvm_mlir_constant = ArithmeticLowering.visit_arith_constant
    visit_llvm_mlir_poison = ArithmeticLowering.visit_ub_poison

    def visit_llvm(self, operation: Operation) -> Results:
        if (opcode := operation.name.removeprefix("llvm.")) in (*INTEGER_BINARY, *FLOAT_BINARY, *CASTS):
            return self.instruction(opcode, operation)
        if row := _INTRINSICS.get(operation.name):
            literals = (operation[name] for name in row.immediates.values())
            return self.intrinsic(row.name, operation, *self.operands(operation), *literals)
        return self.visit_operation(operation)

    def visit_llvm_call_intrinsic(self, operation: Operation) -> Results:
        row, args = llvm.INTRINSICS.get(intrinsic_name(operation["intrin"])), self.operands(operation)
        result = result_type(operation) if operation.results else llvm.VOID
        if not row or not row.has_signature(llvm.FunctionType(result, [arg.type for arg in args])):
            raise UnsupportedError("llvm.call_intrinsic", operation["intrin"])
        return self.intrinsic(row.name, operation, *args)

    def visit_llvm_mlir_zero(self, operation: Operation) -> Value:
        return llvm.zero(result_type(operation))

    def visit_llvm_mlir_undef(self, operation: Operation) -> Value:
        return llvm.Undef(result_type(operation))

    def visit_llvm_mlir_addressof(self, operation: Operation) -> Value:
        module, name = self.builder.module, operation["global_name"]
        return module.functions.get(name) or module.globals[name]

    def visit_llvm_freeze(self, operation: Operation) -> Value:
        return self.builder.freeze(*self.operands(operation))

    def visit_llvm_extractelement(self, operation: Operation) -> Value:
        return self.builder.extractelement(*self.operands(operation))

    def visit_llvm_insertelement(self, operation: Operation) -> Value:
        return self.builder.insertelement(*self.operands(operation))

    def visit_llvm_shufflevector(self, operation: Operation) -> Value:
        first, second = self.operands(operation)
        return self.builder.shufflevector(first, second, lane_mask(operation))

    def visit_llvm_extractvalue(self, operation: Operation) -> Value:
        return self.builder.extractvalue(self.values[operation.operands[0]], *operation["position"])

    def visit_llvm_insertvalue(self, operation: Operation) -> Value:
        container, value = self.operands(operation)
        return self.builder.insertvalue(container, value, *operation["position"])

    def visit_llvm_alloca(self, operation: Operation) -> Value:
        (count,), element = self.operands(operation), lower_type(operation["elem_type"])
        is_single = llvm.bits_of(count) == 1
        return self.builder.insert(
            llvm.Alloca(element, None if is_single else count, operation["alignment"] or 0)
        )

    def visit_llvm_getelementptr(self, operation: Operation) -> Value:
        dynamic = iter(self.operands(operation))
        base = next(dynamic)
        indices = [
            next(dynamic) if index == dialect.DYNAMIC_INDEX else index
            for index in operation["rawConstantIndices"]
        ]
        flags = operation.flags - {"nusw"} if "inbounds" in operation.flags else operation.flags
        return self.builder.gep(lower_type(operation["elem_type"]), base, indices, *flags)

    def visit_llvm_load(self, operation: Operation) -> Value:
        (pointer,), type, align = (
            self.operands(operation),
            result_type(operation),
            operation["alignment"] or 0,
        )
        return self.builder.load(type, pointer, *operation.flags, align=align, ordering=_ordering(operation))

    def visit_llvm_store(self, operation: Operation) -> None:
        (value, pointer), align = self.operands(operation), operation["alignment"] or 0
        self.builder.store(value, pointer, *operation.flags, align=align, ordering=_ordering(operation))

    def visit_llvm_va_arg(self, operation: Operation) -> Value:
        return self.builder.va_arg(self.values[operation.operands[0]], result_type(operation))
