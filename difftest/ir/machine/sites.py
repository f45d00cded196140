"""What an operation's meaning is told of the place where it is used, in terms of no particular IR."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from difftest.ir.machine.floats import float_operation
from difftest.ir.machine.integers import NO_FLAGS, Flags, integer_operation
from difftest.ir.machine.values import lanewise
from difftest.ir.numerics.floats import FloatFormat, format_of
from difftest.model.values import Kind, Shape

FLUSHING = "flushing"  # a flag: subnormals may be taken for zero here
NO_SHAPE = Shape(Kind.INT, 0)  # of what is neither a scalar nor a vector


class Site(NamedTuple):
    mnemonic: str  # "add", or "llvm.ctpop" for an intrinsic
    operands: Sequence[Shape]  # of those that are given at run time
    result: Shape  # of a pair, the second member's
    flags: Flags = NO_FLAGS
    literals: Sequence[Any] = ()  # a predicate, a shuffle's mask, or an intrinsic's literal arguments

    @property
    def name(self) -> str:
        return self.mnemonic.removeprefix("llvm.")

    @property
    def width(self) -> int:
        """Of a lane of the first operand."""
        return self.operands[0].lane_bits

    @property
    def format(self) -> FloatFormat:
        return format_of(self.operands[0])


Function = Callable[..., Any]  # from the operands to the result
Meaning = Callable[[Site], Function]


class Effect(NamedTuple):
    """The meaning of an operation that uses memory or the stack, or ends the run."""

    run: Function  # takes the process, the site, and then the operands


def by_lane(scalar: Meaning) -> Meaning:
    """Extends the meaning of an operation on scalars to vectors."""
    return lambda site: lanewise(scalar(site)) if site.operands[0].lanes else scalar(site)


def pair(first: Meaning, second: Meaning) -> Meaning:
    def meaning(site: Site) -> Function:
        one, other = first(site), second(site)
        return lambda *operands: (one(*operands), other(*operands))

    return meaning


def scalar_operation(name: str, shape: Shape, flags: Flags = NO_FLAGS) -> Function:
    """One whose operands and result are all lanes of this shape."""
    if shape.is_float:
        return float_operation(name, format_of(shape), flags)
    return integer_operation(name, shape.lane_bits, flags)


@by_lane
def uniform(site: Site) -> Function:
    return scalar_operation(site.name, site.operands[0], site.flags)
