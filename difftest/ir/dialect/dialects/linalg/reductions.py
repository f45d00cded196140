"""Recognises the reductions whose terms MLIR feels free to regroup."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from difftest.ir.dialect.core import Block, Operation, Value
from difftest.ir.dialect.dialects.unordered import Fold, folding, multiplying
from difftest.ir.dialect.interpreter.instance import Instance, Registers
from difftest.ir.dialect.types import FloatType

_INEXACT = {"arith.addf": "fadd", "arith.mulf": "fmul"}
_EXACT_NAMES = "addi muli andi ori xori minsi maxsi minui maxui minimumf maximumf minnumf maxnumf"
ASSOCIATIVE = frozenset({*_INEXACT, *(f"arith.{name}" for name in _EXACT_NAMES.split())})


class Combiner(NamedTuple):
    """An output that a body only ever combines with a term."""

    accumulator: Value
    term: Callable[[Registers], Any]
    fold: Fold | None  # None if every order gives the same result

    def collect(self, terms: list[Any], registers: Registers) -> None:
        if not terms:
            terms.append(registers[self.accumulator])
        terms.append(self.term(registers))


def combiner_of(
    block: Block, operand: int, inputs: int, uses: Counter[Value], instance: Instance
) -> Combiner | None:
    yielded = block.terminator.operands[operand - inputs]
    step, accumulator = yielded.owner, block.arguments[operand] if operand < len(block.arguments) else None
    if not isinstance(step, Operation) or step.name not in ASSOCIATIVE or accumulator not in step.operands:
        return None
    # In another order, a partial result might overflow.
    if not accumulator or uses[accumulator] > 1 or uses[yielded] > 1 or step.flags & {"nsw", "nuw"}:
        return None
    term = step.operands[step.operands[0] is accumulator]
    if step.name not in _INEXACT:
        return Combiner(accumulator, lambda registers: registers[term], None)
    if not isinstance(term.type, FloatType) or step.flags:
        return None
    fold, product = folding(_INEXACT[step.name], term.type, instance), term.owner
    if isinstance(product, Operation) and product.name == "arith.mulf" and not product.flags:
        multiply, factors = multiplying(term.type, instance), product.operands
        return Combiner(accumulator, lambda registers: multiply(*(registers[it] for it in factors)), fold)
    return Combiner(accumulator, lambda registers: registers[term], fold)
