"""Dispatch on an instruction's kind."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.intrinsics import Intrinsic
from difftest.ir.llvm.module import Function, mnemonic
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.errors import UnsupportedError

Result = TypeVar("Result")
_METHOD_NAMES = {opcode: f"visit_{opcode}" for opcode in opcodes.OPCODES}


class InstructionVisitor(Generic[Result]):
    """Has a method for each kind of instruction. One that is not overridden falls back to its family's
    (binary, cast, compare, terminator), and then to `visit_instruction`, which refuses it by name.

    It only dispatches: callers write their own loops.
    """

    def visit(self, instruction: Instruction) -> Result:
        if isinstance(instruction, ins.Call):
            return self._dispatch_call(instruction)
        if isinstance(instruction, ins.CondBr):
            return self.visit_cond_br(instruction)
        method: Callable[[Any], Result] = getattr(self, _METHOD_NAMES[instruction.opcode])
        return method(instruction)

    def _dispatch_call(self, call: ins.Call) -> Result:
        callee = call.callee
        if not isinstance(callee, Function):
            return self.visit_indirect_call(call)
        if intrinsic := callee.intrinsic:
            return self.visit_intrinsic(call, intrinsic)
        if name := intrinsic_name(callee.name):
            return self.visit_unknown_intrinsic(call, name)
        return self.visit_call(call, callee)

    def visit_instruction(self, instruction: Instruction) -> Result:
        raise UnsupportedError(mnemonic(instruction))

    def visit_call(self, instruction: ins.Call, callee: Function) -> Result:
        return self.visit_instruction(instruction)

    def visit_intrinsic(self, instruction: ins.Call, intrinsic: Intrinsic) -> Result:
        return self.visit_instruction(instruction)

    def visit_unknown_intrinsic(self, instruction: ins.Call, name: str) -> Result:
        raise UnsupportedError(f"llvm.{name}")

    def visit_indirect_call(self, instruction: ins.Call) -> Result:
        return self.visit_instruction(instruction)

    def visit_fneg(self, instruction: ins.Unary) -> Result:
        return self.visit_instruction(instruction)

    def visit_freeze(self, instruction: ins.Unary) -> Result:
        return self.visit_instruction(instruction)

    def visit_select(self, instruction: ins.Select) -> Result:
        return self.visit_instruction(instruction)

    def visit_phi(self, instruction: ins.Phi) -> Result:
        return self.visit_instruction(instruction)

    def visit_va_arg(self, instruction: ins.VaArg) -> Result:
        return self.visit_instruction(instruction)

    def visit_alloca(self, instruction: ins.Alloca) -> Result:
        return self.visit_instruction(instruction)

    def visit_load(self, instruction: ins.Load) -> Result:
        return self.visit_instruction(instruction)

    def visit_store(self, instruction: ins.Store) -> Result:
        return self.visit_instruction(instruction)

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> Result:
        return self.visit_instruction(instruction)

    def visit_atomicrmw(self, instruction: ins.AtomicRMW) -> Result:
        return self.visit_instruction(instruction)

    def visit_cmpxchg(self, instruction: ins.CmpXchg) -> Result:
        return self.visit_instruction(instruction)

    def visit_fence(self, instruction: ins.Fence) -> Result:
        return self.visit_instruction(instruction)

    def visit_extractelement(self, instruction: ins.ExtractElement) -> Result:
        return self.visit_instruction(instruction)

    def visit_insertelement(self, instruction: ins.InsertElement) -> Result:
        return self.visit_instruction(instruction)

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> Result:
        return self.visit_instruction(instruction)

    def visit_extractvalue(self, instruction: ins.ExtractValue) -> Result:
        return self.visit_instruction(instruction)

    def visit_insertvalue(self, instruction: ins.InsertValue) -> Result:
        return self.visit_instruction(instruction)

    def visit_terminator(self, instruction: ins.Terminator) -> Result:
        return self.visit_instruction(instruction)

    def visit_ret(self, instruction: ins.Ret) -> Result:
        return self.visit_terminator(instruction)

    def visit_br(self, instruction: ins.Br) -> Result:
        return self.visit_terminator(instruction)

    def visit_cond_br(self, instruction: ins.CondBr) -> Result:
        return self.visit_terminator(instruction)

    def visit_switch(self, instruction: ins.Switch) -> Result:
        return self.visit_terminator(instruction)

    def visit_indirectbr(self, instruction: ins.IndirectBr) -> Result:
        return self.visit_terminator(instruction)

    def visit_unreachable(self, instruction: ins.Unreachable) -> Result:
        return self.visit_terminator(instruction)

    def visit_binary(self, instruction: ins.Binary) -> Result:
        return self.visit_instruction(instruction)

    def visit_add(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_sub(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_mul(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_sdiv(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_udiv(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_srem(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_urem(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_and(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_or(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_xor(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_shl(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_lshr(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_ashr(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_fadd(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_fsub(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_fmul(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_fdiv(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_frem(self, instruction: ins.Binary) -> Result:
        return self.visit_binary(instruction)

    def visit_cast(self, instruction: ins.Cast) -> Result:
        return self.visit_instruction(instruction)

    def visit_trunc(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_sext(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_zext(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_fptrunc(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_fpext(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_sitofp(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_uitofp(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_fptosi(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_fptoui(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_ptrtoint(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_inttoptr(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_bitcast(self, instruction: ins.Cast) -> Result:
        return self.visit_cast(instruction)

    def visit_compare(self, instruction: ins.Compare) -> Result:
        return self.visit_instruction(instruction)

    def visit_icmp(self, instruction: ins.Compare) -> Result:
        return self.visit_compare(instruction)

    def visit_fcmp(self, instruction: ins.Compare) -> Result:
        return self.visit_compare(instruction)
