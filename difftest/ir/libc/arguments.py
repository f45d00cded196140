"""The further arguments of printf and scanf, from a call or from a va_list."""

from collections.abc import Callable, Sequence

from difftest.ir.libc.context import Context
from difftest.ir.machine.pointers import Scalar, pointer_to_integer
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.values import field, pack
from difftest.ir.machine.varargs import next_argument, slot_of
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Shape, Value


class Arguments:
    """Each method takes the next one."""

    def __init__(self, libc: Context, take: Callable[[Shape], Scalar]) -> None:
        self._libc, self.take = libc, take

    @classmethod
    def of_call(cls, libc: Context, shapes: Sequence[Shape], values: Sequence[Scalar]) -> "Arguments":
        remaining = zip(shapes, values, strict=True)

        def take(wanted: Shape) -> Scalar:
            shape, value = next(remaining, (None, 0))
            if shape == libc.types["i"] and wanted == libc.types["q"] and libc.memory.target.is_x86_64_abi:
                # The register's upper half is whatever was left there, usually zeros.
                return pack([pointer_to_integer(value), libc.some(0, ones(32))], 32)
            if shape is None or not _may_stand_for(shape, wanted):
                raise Undefined("variadic argument that is missing or has the wrong type")
            return value

        return cls(libc, take)

    @classmethod
    def of_va_list(cls, libc: Context, va_list: Scalar) -> "Arguments":
        memory = libc.memory
        if not memory.target.is_x86_64_abi:
            raise UnsupportedError("a va_list of another machine than x86-64")

        def take(wanted: Shape) -> Scalar:
            place = next_argument(memory, va_list, slot_of(wanted, 16 if wanted.bits > 64 else 8))
            return memory.loader(wanted)(place)  # type: ignore[no-any-return]

        return cls(libc, take)

    def integer(self, bits: int) -> Value:
        """The low bits of an int, or of a wider type."""
        passed = Shape(Kind.INT, max(bits, self._libc.int_bits))
        return field(pointer_to_integer(self.take(passed)), 0, bits)

    def pointer(self) -> Scalar:
        return self.take(self._libc.types["p"])


def _may_stand_for(shape: Shape, wanted: Shape) -> bool:
    if wanted.kind is Kind.FLOAT or shape.lanes:
        return shape == wanted
    return shape.kind in (Kind.INT, Kind.ADDRESS) and shape.bits >= wanted.bits
