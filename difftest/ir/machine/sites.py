"""What an operation's meaning is told of the place where it is used, in terms of no particular IR."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from difftest.ir.machine.floats import float_operation
from difftest.ir.machine.integers import NO_FLAGS, Flags, integer_operation
from difftest.ir.machine.intervals import as_x87_reads
from difftest.ir.machine.values import Witnesses, lanewise
from difftest.ir.numerics.floats import X87, FloatFormat, format_of
from difftest.ir.target import TARGET, Target
from difftest.model.values import Kind, Shape

NO_SHAPE = Shape(Kind.INT, 0)  # of what is neither a scalar nor a vector


class Site(NamedTuple):
    mnemonic: str  # "add", or "llvm.ctpop" for an intrinsic
    operands: Sequence[Shape]  # of those that are given at run time
    result: Shape  # of a pair, the second member's
    flags: Flags = NO_FLAGS
    literals: Sequence[Any] = ()  # a predicate, a shuffle's mask, or an intrinsic's literal arguments
    # `meanings.prepare` fills these in from the process.
    target: Target = TARGET
    concrete: bool = False  # whether to give just the result of the execution that we follow
    witnesses: Witnesses = Witnesses()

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

    def meaning(site: Site) -> Function:
        function = reading_operands(scalar(site), site.operands)
        return lanewise(function) if site.operands[0].lanes else function

    return meaning


def reading_operands(function: Function, operands: Sequence[Shape]) -> Function:
    """For a function of scalars, since not every pattern of 80 bits is a float."""
    if not any(is_x87 := [shape.is_float and format_of(shape) is X87 for shape in operands]):
        return function
    return lambda *values: function(
        *(as_x87_reads(v) if x87 else v for v, x87 in zip(values, is_x87, strict=False))
    )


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
