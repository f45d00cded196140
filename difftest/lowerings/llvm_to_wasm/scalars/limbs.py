"""The bits of a scalar, whatever its width. A float is held as its bits too."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from difftest.ir.numerics.integers import ones
from difftest.ir.wasm import I32, I64, NumType
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Word, constant

LIMB_BITS = 64
Operand: TypeAlias = "Int | int"  # an int is a literal of the width that fits


def limb_types(width: int) -> tuple[NumType, ...]:
    return (I32,) if width <= 32 else (I64,) * -(-width // LIMB_BITS)


class Int:
    """One i32, or as many i64s as it takes, lowest first. The bits above its width are zero, even in poison.

    Its operators append to `code`. Comparisons give one bit, and `>>` is unsigned.
    """

    __slots__ = ("code", "limbs", "width")

    def __init__(self, code: Code, width: int, limbs: Iterable[Word]) -> None:
        self.code = code
        self.width = width
        self.limbs = tuple(limbs)

    @classmethod
    def literal(cls, code: Code, width: int, number: int) -> "Int":
        bits = number & ones(width)
        types = limb_types(width)
        return cls(code, width, [constant(type, bits >> LIMB_BITS * i) for i, type in enumerate(types)])

    @classmethod
    def wrapping(cls, code: Code, width: int, limbs: Sequence[Word]) -> "Int":
        """From limbs that may have anything above the width."""
        *lower, top = limbs
        mask = constant(top.type, ones(width - LIMB_BITS * len(lower)))
        return cls(code, width, [*lower, code.op(f"{top.type}.and", top, mask)])

    @property
    def word(self) -> Word:
        """The lowest limb."""
        return self.limbs[0]

    @property
    def is_narrow(self) -> bool:
        return self.width <= LIMB_BITS

    @property
    def bits(self) -> int | None:
        """None unless it is a constant."""
        known = [limb.bits << LIMB_BITS * i for i, limb in enumerate(self.limbs) if limb.bits is not None]
        return sum(known) if len(known) == len(self.limbs) else None

    def like(self, other: Operand) -> "Int":
        return other if isinstance(other, Int) else Int.literal(self.code, self.width, other)

    def op(self, name: str, *operands: Word | int) -> Word:
        """Applies an operator of the limbs' type."""
        type = self.word.type
        words = [constant(type, each) if isinstance(each, int) else each for each in operands]
        return self.code.op(f"{type}.{name}", *words)

    def wrapped(self, limbs: Sequence[Word]) -> "Int":
        return Int.wrapping(self.code, self.width, limbs)

    def signed_limbs(self) -> list[Word]:
        """The limbs, with copies of the sign above the width."""
        *lower, top = self.limbs
        used = self.width - LIMB_BITS * len(lower)
        spare = top.type.bits - used
        if top.bits is not None:
            return [*lower, constant(top.type, top.bits - (top.bits >> used - 1 << used))]
        if spare and used in (8, 16, 32):
            return [*lower, self.op(f"extend{used}_s", top)]
        return [*lower, self.op("shr_s", self.op("shl", top, spare), spare)]

    def resize(self, width: int) -> "Int":
        """Truncates, or extends with zeros."""
        if width == self.width:
            return self
        count = len(limb_types(width))
        limbs = [_retype(self.code, limb, limb_types(width)[0]) for limb in self.limbs[:count]]
        limbs += [constant(I64, 0)] * (count - len(limbs))
        return Int(self.code, width, limbs) if width > self.width else Int.wrapping(self.code, width, limbs)

    def resize_signed(self, width: int) -> "Int":
        if width <= self.width:
            return self.resize(width)
        limbs = self.signed_limbs()
        if self.width <= 32 < width:
            bits = limbs[0].bits
            limbs = [
                self.code.op("i64.extend_i32_s", limbs[0])
                if bits is None
                else constant(I64, bits - (bits >> 31 << 32))
            ]
        if missing := len(limb_types(width)) - len(limbs):
            limbs += [self.code.op("i64.shr_s", limbs[-1], constant(I64, LIMB_BITS - 1))] * missing
        return Int.wrapping(self.code, width, limbs)

    def field(self, start: int, width: int) -> "Int":
        first, last = start // LIMB_BITS, (start + width - 1) // LIMB_BITS
        covering = self
        if not self.is_narrow:
            covering = Int(self.code, LIMB_BITS * (last - first + 1), self.limbs[first : last + 1])
        return (covering >> start % LIMB_BITS).resize(width)

    @property
    def sign(self) -> "Int":
        return self.field(self.width - 1, 1)

    def choose(self, if_true: "Int", if_false: Operand) -> "Int":
        """Selects by this one bit."""
        pairs = zip(if_true.limbs, if_true.like(if_false).limbs, strict=True)
        return Int(self.code, if_true.width, [self.code.select(self.word, *pair) for pair in pairs])

    def _bitwise(self, name: str, other: Operand) -> "Int":
        pairs = zip(self.limbs, self.like(other).limbs, strict=True)
        return Int(self.code, self.width, [self.op(name, *pair) for pair in pairs])

    def __and__(self, other: Operand) -> "Int":
        return self._bitwise("and", other)

    def __or__(self, other: Operand) -> "Int":
        return self._bitwise("or", other)

    def __xor__(self, other: Operand) -> "Int":
        return self._bitwise("xor", other)

    def __invert__(self) -> "Int":
        return self ^ -1

    def __neg__(self) -> "Int":
        return self.like(0) - self

    def __add__(self, other: Operand) -> "Int":
        return self._carrying("add", self.like(other))

    def __sub__(self, other: Operand) -> "Int":
        return self._carrying("sub", self.like(other))

    def _carrying(self, name: str, other: "Int") -> "Int":
        def step(left: Word, right: Word) -> tuple[Word, Word]:
            result = self.op(name, left, right)
            if right.bits == 0 or (left.bits == 0 and name == "add"):
                return result, constant(I32, 0)
            return result, self.op("lt_u", result if name == "add" else left, right)

        if self.is_narrow:
            return self.wrapped([self.op(name, self.word, other.word)])
        limbs, carry = [], constant(I32, 0)
        for left, right in zip(self.limbs, other.limbs, strict=True):
            partial, first = step(left, right)
            limb, second = step(partial, _retype(self.code, carry, I64))
            limbs.append(limb)
            carry = self.code.op("i32.or", first, second)
        return self.wrapped(limbs)

    def __lshift__(self, count: Operand) -> "Int":
        """A count past the width gives some value, as it does in the other shifts."""
        return self.wrapped(self._shift(self.limbs[::-1], count, "shl")[::-1])

    def __rshift__(self, count: Operand) -> "Int":
        return Int(self.code, self.width, self._shift(self.limbs, count, "shr_u"))

    def shift_right_signed(self, count: Operand) -> "Int":
        return self.wrapped(self._shift(self.signed_limbs(), count, "shr_s"))

    def _shift(self, limbs: Sequence[Word], count: Operand, name: str) -> list[Word]:
        """Moves bits towards the first of the limbs."""
        type = self.word.type
        amount = constant(type, count) if isinstance(count, int) else _retype(self.code, count.word, type)
        if self.is_narrow:
            return [self.op(name, limbs[0], amount)]
        fill = self.op("shr_s", limbs[-1], LIMB_BITS - 1) if name == "shr_s" else constant(I64, 0)
        for stage in range((len(limbs) - 1).bit_length()):
            taken = _retype(self.code, self.op("and", amount, LIMB_BITS << stage), I32)
            moved = [*limbs[1 << stage :], *[fill] * (1 << stage)]
            limbs = [self.code.select(taken, *pair) for pair in zip(moved, limbs, strict=True)]
        forward, back = ("shl", "shr_u") if name == "shl" else ("shr_u", "shl")

        def spill(limb: Word) -> Word:
            if amount.bits is None:  # in two steps, since Wasm takes a count of 64 as 0
                return self.op(back, self.op(back, limb, 1), self.op("xor", amount, LIMB_BITS - 1))
            return (
                self.op(back, limb, -amount.bits % LIMB_BITS) if amount.bits % LIMB_BITS else constant(I64, 0)
            )

        pairs = itertools.pairwise(limbs)
        joined = [self.op("or", self.op(forward, limb, amount), spill(after)) for limb, after in pairs]
        return [*joined, self.op(name, limbs[-1], amount)]

    def compare(self, predicate: str, other: Operand) -> "Int":
        """By one of LLVM's predicates."""
        other = self.like(other)
        if predicate in ("eq", "ne"):
            return self._equality(predicate, other)
        relation, is_signed = predicate[1:], predicate[0] == "s"
        left, right = (self.signed_limbs(), other.signed_limbs()) if is_signed else (self.limbs, other.limbs)
        result = None
        for index, pair in enumerate(zip(left, right, strict=True), 1):
            here = self.op(f"{relation}_{'s' if is_signed and index == len(left) else 'u'}", *pair)
            result = here if result is None else self.code.select(self.op("eq", *pair), result, here)
        assert result is not None
        return Int(self.code, 1, [result])

    def _equality(self, predicate: str, other: "Int") -> "Int":
        if self.is_narrow:
            return Int(self.code, 1, [self.op(predicate, self.word, other.word)])
        differences, *others = (self ^ other).limbs
        for limb in others:
            differences = self.op("or", differences, limb)
        return Int(self.code, 1, [self.op(predicate, differences, 0)])

    def eq(self, other: Operand) -> "Int":
        return self.compare("eq", other)

    def ne(self, other: Operand) -> "Int":
        return self.compare("ne", other)

    def pick(self, predicate: str, other: Operand) -> "Int":
        """This one if it stands in that relation to the other, and else the other: a minimum or a maximum."""
        return self.compare(predicate, other).choose(self, other)

    def leading_zeros(self) -> "Int":
        count = self.op("clz", self.word)
        for limb in self.limbs[1:]:
            count = self.code.select(
                self.op("eqz", limb), self.op("add", count, LIMB_BITS), self.op("clz", limb)
            )
        return self._from_count(self.op("sub", count, len(self.limbs) * self.word.type.bits - self.width))

    def trailing_zeros(self) -> "Int":
        *lower, top = self.limbs
        count = self.op("ctz", self.op("or", top, 1 << (self.width - LIMB_BITS * len(lower))))
        for limb in reversed(lower):
            count = self.code.select(
                self.op("eqz", limb), self.op("add", count, LIMB_BITS), self.op("ctz", limb)
            )
        return self._from_count(count)

    def population(self) -> "Int":
        count = constant(self.word.type, 0)
        for limb in self.limbs:
            count = self.op("add", count, self.op("popcnt", limb))
        return self._from_count(count)

    def _from_count(self, count: Word) -> "Int":
        return Int(self.code, self.width, [count, *self.like(0).limbs[1:]])


def concatenate(parts: Sequence[Int]) -> Int:
    """The first part is lowest."""
    code, width = parts[0].code, sum(part.width for part in parts)
    whole = Int.literal(code, width, 0)
    limbs, start = list(whole.limbs), 0
    for part in parts:
        first, shift = divmod(start, LIMB_BITS)
        placed = part.resize(max(shift + part.width, whole.word.type.bits))
        for index, limb in enumerate((placed.resize(_room(placed)) << shift).limbs, first):
            limbs[index] = whole.op("or", limbs[index], limb)
        start += part.width
    return Int(code, width, limbs)


def _room(value: Int) -> int:
    return len(value.limbs) * value.word.type.bits


def _retype(code: Code, word: Word, type: NumType) -> Word:
    return word if word.type is type else code.op("i32.wrap_i64" if type is I32 else "i64.extend_i32_u", word)
