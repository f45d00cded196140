"""A pass for constant expressions, which LLVM's folding nests deeply where it cannot finish."""

from collections.abc import Iterator

from difftest.ir import llvm
from difftest.ir.llvm import Instruction, Value
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes


@proposes(Stride.SINGLE)
def simplify_expressions(view: LlvmView) -> Iterator[Edit]:
    def put(_: Editor, user: Instruction, at: int, new: Value) -> None:
        user.operands[at] = new

    for user in view.places:
        for at, operand in enumerate(user.operands):
            yield from (edit(put, user, at, new) for new in _plainer(operand))


def _plainer(value: Value) -> Iterator[llvm.Constant]:
    """With one expression in it, the outermost first, replaced by one of its operands or by zero."""
    if isinstance(value, llvm.AggregateConstant):
        for at, element in enumerate(elements := value.elements):
            for new in _plainer(element):
                yield llvm.AggregateConstant(value.type, (*elements[:at], new, *elements[at + 1 :]))
    elif isinstance(value, llvm.ConstantExpression):
        operands = value.instruction.operands
        yield from (it for it in operands if isinstance(it, llvm.Constant) and it.type is value.type)
        yield llvm.zero(value.type)
        for at, operand in enumerate(operands):
            for new in _plainer(operand):
                twin = value.instruction.copy()
                twin.operands[at] = new
                yield llvm.ConstantExpression.of(twin)
