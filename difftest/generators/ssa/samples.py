"""What values come to for a few samples of the inputs, while their function is still being written."""

from collections.abc import Callable, Sequence

from difftest.generators.ssa.extremes import extremes_of
from difftest.generators.ssa.meanings import meaning_of
from difftest.generators.ssa.sketch import Constant, Value
from difftest.generators.ssa.writer import Writer
from difftest.ir.machine.stops import Stop
from difftest.model.values import Kind

_COUNT = 12


class Samples(dict[Value, list[int]]):
    """It follows a value back to the inputs when it is first asked for."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer

    def draw(self, value: Value) -> Value:
        """Makes an integer an input, whose samples are the chief extremes and numbers of any length."""
        choices, width = self._writer.choices, value.shape.bits
        extremes = extremes_of(Kind.INT, width)[:5]
        lengths = (choices.pick((width, choices.between(1, width))) for _ in range(_COUNT - len(extremes)))
        self[value] = [*choices.sample(extremes, len(extremes)), *map(choices.bits, lengths)]
        return value

    def __missing__(self, value: Value) -> list[int]:
        if isinstance(value, Constant):
            return [value.bits] * _COUNT
        (operation,) = (it for it in self._writer.operations if it.result is value)
        rows = zip(*map(self.__getitem__, operation.operands), strict=True)
        compute = meaning_of(operation, frozenset())
        return self.setdefault(value, [_or_zero(compute, row) for row in rows])


def _or_zero(compute: Callable[..., object], operands: Sequence[int]) -> int:
    try:
        result = compute(*operands)
    except Stop:
        return 0
    return result if isinstance(result, int) else 0
