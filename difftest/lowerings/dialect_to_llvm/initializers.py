"""A global's region, as one LLVM constant: it is translated as code, and then folded."""

from collections.abc import Sequence

from difftest.ir import dialect, llvm
from difftest.ir.llvm.opcodes import CONSTANT_OPCODES
from difftest.ir.llvm.values import element_of
from difftest.lowerings.dialect_to_llvm.bodies import BodyLowering
from difftest.lowerings.dialect_to_llvm.types import require_spellable
from difftest.model.errors import UnsupportedError


def evaluate(module: llvm.Module, block: dialect.Block) -> llvm.Constant:
    scratch = llvm.Function("", llvm.FunctionType(llvm.VOID))
    emitter = BodyLowering(llvm.Builder(module, scratch))
    *operations, ending = block.operations
    for operation in operations:
        emitter.translate(operation)
    folded: dict[llvm.Value, llvm.Constant] = {}

    def constant(value: llvm.Value) -> llvm.Constant:
        return value if isinstance(value, llvm.Constant) else folded[value]

    for instruction in scratch.instructions():
        folded[instruction] = _fold(instruction, [constant(operand) for operand in instruction.operands])
    return constant(emitter.values[ending.operands[0]])


def _fold(instruction: llvm.Instruction, operands: Sequence[llvm.Constant]) -> llvm.Constant:
    if isinstance(instruction, llvm.InsertValue):
        return _with_member(operands[0], instruction.indices, operands[1])
    if isinstance(instruction, llvm.InsertElement):
        lane = llvm.bits_of(operands[2])
        if lane is not None and lane < (instruction.type.lanes or 0):
            return _with_member(operands[0], [lane], operands[1])
    if instruction.opcode not in CONSTANT_OPCODES:
        raise UnsupportedError(f"{instruction.opcode} in a global's initial value")
    instruction.operands[:] = operands
    if not isinstance(instruction, llvm.GetElementPtr):
        instruction.flags = frozenset()
    return llvm.ConstantExpression.of(instruction)


def _with_member(whole: llvm.Constant, path: Sequence[int], member: llvm.Constant) -> llvm.Constant:
    if not path:
        return member
    type, index = whole.type, path[0]
    if isinstance(whole, llvm.AggregateConstant):
        members = whole.elements
    elif isinstance(whole, llvm.ConstantExpression):
        raise UnsupportedError("a lane of an expression in a global's initial value")
    else:
        assert isinstance(type, llvm.ArrayType | llvm.StructType | llvm.VectorType)
        if isinstance(type, llvm.ArrayType):
            require_spellable(type)
        members = tuple(element_of(whole, position) for position in range(type.count))
    replaced = _with_member(members[index], path[1:], member)
    return llvm.AggregateConstant(type, (*members[:index], replaced, *members[index + 1 :]))
