"""printf's arguments, from a call or from a va_list."""

from collections.abc import Callable, Iterable

from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Scalar, pointer_to_integer
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.varargs import DOUBLE, LONG, next_argument
from difftest.ir.numerics.integers import wrap

# An extra argument of a variadic call: its type's letter, as in the signatures of FUNCTIONS, and its value.
Extra = tuple[str, Scalar]
_PRINTABLE_AS = {"i": "ilp", "l": "lp", "p": "lp", "d": "d"}


class MachineArguments:
    """Implements `formatting.Arguments`. `take` is given the letter of the type that is wanted."""

    def __init__(self, memory: Memory, take: Callable[[str], Scalar]) -> None:
        self._memory, self._take = memory, take

    @classmethod
    def of_call(cls, memory: Memory, extras: Iterable[Extra]) -> "MachineArguments":
        remaining = iter(extras)

        def take(wanted: str) -> Scalar:
            letter, value = next(remaining, ("missing", 0))
            if letter not in _PRINTABLE_AS[wanted]:
                raise Undefined("printf argument that is missing or has the wrong type")
            return value

        return cls(memory, take)

    @classmethod
    def of_va_list(cls, memory: Memory, va_list: Scalar) -> "MachineArguments":
        def take(wanted: str) -> Scalar:
            place = next_argument(memory, va_list, DOUBLE if wanted == "d" else LONG)
            return (
                memory.load_pointer(place)
                if wanted == "p"
                else memory.load(place, 32 if wanted == "i" else 64)
            )

        return cls(memory, take)

    def integer(self, bits: int) -> int:
        return wrap(self._decided("i" if bits == 32 else "l"), bits)

    def double(self) -> int:
        return self._decided("d")

    def string(self, limit: int | None) -> bytes:
        return self._memory.read_string(self._take("p"), limit)

    def _decided(self, letter: str) -> int:
        return self._memory.decide(pointer_to_integer(self._take(letter)), "printing of")
