"""Integers whose ranges an analysis can prove: for folding by range, for narrowing and for dropping signs.

Results are often compared with numbers that they really are, so a range that leaves one out folds wrongly.
"""

from difftest.generators.dialect.structured.writer import CALLS, Writer
from difftest.ir.dialect import I1, I8, I16, I32, I64, INDEX, Type, Value, width_of
from difftest.ir.dialect.dialects.common import INTEGER_PREDICATES

_TOTAL = ("addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui")
_DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
_SHIFTS = ("shli", "shrsi", "shrui")
_TYPES = (I32, I64, I64, INDEX, I16, I8)
_POWERS = (2, 3, 7, 8, 15, 16, 31, 32, 63)  # at which a narrower type ends


class _Ranges:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.choices = writer, writer.choices
        self.type: Type = self.choices.pick(_TYPES)
        self._largest = (1 << width_of(self.type) - 1) - 1
        # A function keeps to one magnitude, so that a whole chain of it fits a narrow type.
        top = self.choices.pick([it for it in _POWERS if it < width_of(self.type)])
        self._powers = [it for it in _POWERS if it <= top]

    def _arith(self, name: str, *operands: Value | int, to: Type | None = None) -> Value:
        values = (self.writer.constant(self.type, it) if isinstance(it, int) else it for it in operands)
        return self.writer.builder.value(f"arith.{name}", *values, to=to)

    def _magnitude(self) -> int:
        if self.choices.chance(0.4):
            return self.choices.between(1, 12)
        return min((1 << self.choices.pick(self._powers)) - self.choices.pick((1, 1, 0, 2)), self._largest)

    def edge(self) -> int:
        return self._magnitude() * self.choices.pick((1, -1))

    def _parameter(self, type_: Type, low: int, high: int) -> Value:
        numbers = self.choices.sample([high, low, self.choices.between(low, high)], CALLS)
        return self.writer.parameter(type_, [self.writer.bits(type_, it) for it in numbers])

    def within(self, low: int, high: int) -> Value:
        """The calls try both ends, and an analysis can tell that it never passes them."""
        match self.choices.weighted([("constant", 2), ("clamp", 3), ("choice", 2), ("unsigned", 5)]):
            case "constant":
                return self.writer.constant(self.type, self.choices.pick((low, high)))
            case "choice":
                return self._arith("select", self._parameter(I1, 0, 1), low, high)
            case "unsigned" if high - low < self._largest:
                name = self.choices.pick(("andi", "minui", "remui"))
                above = self._parameter(self.type, 0, high - low)
                above = self._arith(name, above, high - low + (name == "remui"))
                return self._arith("addi", above, low) if low else above
        return self._arith("maxsi", self._arith("minsi", self._parameter(self.type, low, high), high), low)

    def operand(self) -> Value:
        earlier = self.writer.recent(lambda value: value.type is self.type)
        if earlier and self.choices.chance(0.6):
            return earlier
        one, other = self._magnitude(), self._magnitude()
        ends = self.choices.pick(((0, one), (0, one), (-one - 1, other), (one, other), (-one - 1, -other)))
        return self.within(*sorted(ends))

    def _divisor(self) -> Value:
        low, high = sorted((self._magnitude(), self._magnitude()))
        return self.within(-high - 1, -low - 1) if self.choices.chance(0.3) else self.within(low, high)

    def _round_trip(self, value: Value) -> Value:
        choices, other = self.choices, self.choices.pick([it for it in _TYPES if it is not self.type])
        for to in (other, self.type):
            names = ("extsi", "extui") if width_of(to) > width_of(value.type) else ("trunci",)
            names = ("index_cast", "index_castui") if INDEX in (to, value.type) else names
            value = self._arith(choices.pick(names), value, to=to)
        return value

    def _loop(self) -> Value:
        """Its counter has a range too, and the value that it carries has one that grows."""
        writer, choices = self.writer, self.choices
        start, step = choices.between(-4, 4), choices.between(1, 3)
        bounds = self.within(start, start + 2), self.within(start + choices.below(3), start + 6)
        loop = writer.builder.for_(*bounds, self.within(step, step + 1), self.operand())
        with writer.inside(body := loop.regions[0].entry):
            writer.values += choices.sample(body.arguments, 2)
            term = self.step(may_loop=False)
            writer.builder.op("scf.yield", self._arith(choices.pick(_TOTAL), body.arguments[1], term))
        return loop.result

    def step(self, *, may_loop: bool = True) -> Value:
        choices = self.choices
        ways = [("total", 8), ("divide", 5), ("shift", 4), ("cast", 2), ("select", 2), ("loop", may_loop)]
        match choices.weighted(ways):
            case "total":
                return self._arith(choices.pick(_TOTAL), self.operand(), self.operand())
            case "divide":
                return self._arith(choices.pick(_DIVISIONS), self.operand(), self._divisor())
            case "shift":
                most = min(choices.pick((3, 7, 8, 16, 32, 63, 63)), width_of(self.type) - 1)
                return self._arith(choices.pick(_SHIFTS), self.operand(), self.within(choices.below(2), most))
            case "cast":
                return self._round_trip(self.operand())
            case "select":
                one, other = self.operand(), self.operand()
                return self._arith("select", self.writer.compare(one, other), self.operand(), other)
        return self._loop()


def ranges(writer: Writer) -> None:
    written, choices = _Ranges(writer), writer.choices
    values = [writer.keep(written.step()) for _ in range(choices.between(1, 4))]
    if choices.chance(0.5):
        writer.return_unused()
    for value, seen in zip(values, writer.seen(values), strict=True):
        predicate = choices.pick(("eq", choices.pick(INTEGER_PREDICATES)))
        number = writer.constant(value.type, choices.pick(seen) if choices.chance(0.6) else written.edge())
        writer.results.append(writer.builder.value("arith.cmpi", value, number, predicate=predicate))
