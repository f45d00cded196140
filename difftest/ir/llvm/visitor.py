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
_FAMILIES = {
    **dict.fromkeys(opcodes.INTEGER_BINARY + opcodes.FLOAT_BINARY, "binary"),
    **dict.fromkeys(opcodes.CASTS, "cast"),
    **dict.fromkeys(("icmp", "fcmp"), "compare"),
    **dict.fromkeys(("ret", "br", "switch", "indirectbr", "unreachable", "resume"), "terminator"),
}


class InstructionVisitor(Generic[Result]):
    """Has a method for each opcode, such as `visit_add`. One that is not overridden falls back to its
    family's (binary, cast, compare, terminator), and then to `visit_instruction`, which refuses it.

    It only dispatches: callers write their own loops.
    """

    def visit(self, instruction: Instruction) -> Result:
        if isinstance(instruction, ins.Call) and instruction.opcode == "call":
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

    def visit_invoke(self, instruction: ins.Invoke) -> Result:
        return self.visit_instruction(instruction)

    def visit_binary(self, instruction: ins.Binary) -> Result:
        return self.visit_instruction(instruction)

    def visit_cast(self, instruction: ins.Cast) -> Result:
        return self.visit_instruction(instruction)

    def visit_compare(self, instruction: ins.Compare) -> Result:
        return self.visit_instruction(instruction)

    def visit_terminator(self, instruction: ins.Terminator) -> Result:
        return self.visit_instruction(instruction)

    def visit_cond_br(self, instruction: ins.CondBr) -> Result:
        return self.visit_terminator(instruction)


def _falling_back(family: str) -> Callable[[InstructionVisitor[Result], Instruction], Any]:
    method = f"visit_{family}"
    return lambda visitor, instruction: getattr(visitor, method)(instruction)


for _opcode, _method in _METHOD_NAMES.items():
    if not hasattr(InstructionVisitor, _method):
        setattr(InstructionVisitor, _method, _falling_back(_FAMILIES.get(_opcode, "instruction")))
