"""The few types, operators and kinds of statement that one case is made of, so that rare pairs meet often."""

from enum import Enum, auto
from functools import cache

from difftest.generators.idioms import Idiom, draw_alphabet, read_rows
from difftest.generators.idioms.table import IDIOMS
from difftest.generators.ssa.grammar import Ability, Grammar
from difftest.generators.ssa.operators import GROUP_SHARES, LANE_SIGNATURES, OPERATORS, Operator
from difftest.generators.ssa.patterns import PATTERNS
from difftest.generators.ssa.sketch import with_lanes
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape

MACHINE_WIDTHS = (32, 64, 8, 16)
_NATIVE_BITS = 64
_USUAL_WIDTHS = ((32, 5), (64, 3), (8, 3), (16, 2))
_USUAL_FLOATS = (32, 64)
_RARE_FLOAT_SHARES = {16: 0.12, 128: 0.06}
_REGISTER_BITS = (128, 128, 128, 256, 256, 64, 512)
_ODD_LANES = (3, 1, 5, 3, 7, 6, 12)
_SIZE_FOR_LONG_LOOPS = 60  # they come with long arrays
_FAVOUR = 4
_MOST_LANES = 32
_MOST_VECTOR_BITS = 1024


_ODD_WIDTH_RANGES = ((2, 2), (2, 3), (3, 7), (9, 15), (17, 31), (33, 63))
_LANE_WEIGHTS = {"shuffle": 12, "bitcast": 8, "compare": 5, "select": 4, "narrower": 4, "wider": 3}
_LANE_WEIGHTS |= {"extract": 3, "insert": 4, "splat": 3, "reduce": 1}


class Menu(Enum):
    """How operators are weighted."""

    USUAL = auto()  # as in real code
    RARE = auto()  # most of all those that real code has few of
    LANES = auto()  # those that move lanes about or change their width
    CASTS = auto()

    def weight(self, row: Operator) -> int:
        if self is Menu.CASTS:
            return 3 if row.signature.startswith("to ") else row.signature in ("wider", "narrower", "bitcast")
        if self is Menu.RARE:
            return 1 if row.group == "basic" else 3
        if self is Menu.LANES:
            return _LANE_WEIGHTS.get(row.signature, row.group == "basic")
        return row.weight


@cache
def _idiom_groups(kind: Kind) -> list[list[Idiom]]:
    """The groups that are about values of this kind, each with those of its rows."""
    groups = (read_rows(group, rows) for group, rows in (IDIOMS | PATTERNS).items())
    fitting = ([row for row in rows if row.has_floats == (kind is Kind.FLOAT)] for rows in groups)
    return [rows for rows in fitting if len(rows) > 2]


class Swarm:
    def __init__(self, choices: Choices, grammar: Grammar, size: int) -> None:
        self._choices = choices
        self.size = size
        self.has_long_loops = size >= _SIZE_FOR_LONG_LOOPS
        self.grammar = grammar
        self.can = grammar.abilities.__contains__
        self._unusual_widths = self._draw_unusual_widths()
        self.integer_widths = (*MACHINE_WIDTHS, *self._unusual_widths)
        self._widest = max(self.integer_widths)
        wants_floats = self._widest > _NATIVE_BITS or any(
            OPERATORS[name].kind is Kind.FLOAT for name in grammar.favoured & OPERATORS.keys()
        )
        self.float_widths = (
            self._draw_float_widths() if choices.chance(0.65 if wants_floats else 0.35) else ()
        )
        self._float_share = choices.pick((0.3, 0.6, 0.9)) if self.float_widths else 0
        has_vectors = self.can(Ability.VECTORS) and choices.chance(0.4)
        self._vector_share = choices.pick((0.3, 0.5, 0.8)) if has_vectors else 0
        self._has_odd_lanes = choices.chance(0.25)
        self._has_dear_vectors = choices.chance(0.04)
        self.flag_share = choices.pick((0, 0, 0.1, 0.3, 0.6))
        self.has_fast_math = choices.chance(0.25)
        self.stray_poison = choices.chance(grammar.stray_poison)
        self._has_special_floats = choices.chance(grammar.special_floats)
        groups = {group for group, share in GROUP_SHARES.items() if choices.chance(share / 100)}
        self._left_out = {
            name for name, row in OPERATORS.items() if row.group not in groups
        } - grammar.favoured
        self._menus: dict[tuple[Kind, bool, Menu], list[Operator]] = {}
        self._favourites = self._draw_favourites()
        self._idiom_groups = {
            kind: choices.sample(_idiom_groups(kind), 5) if choices.chance(0.3) else _idiom_groups(kind)
            for kind in (Kind.INT, Kind.FLOAT)
        }
        self.alphabets = {
            kind: draw_alphabet(choices, on_floats=kind is Kind.FLOAT) for kind in self._idiom_groups
        }

    def _draw_unusual_widths(self) -> list[int]:
        choices, widths = self._choices, []
        odd, wide = self.can(Ability.ODD_WIDTHS), self.can(Ability.WIDE_INTEGERS)
        if odd and choices.chance(0.35):
            widths += [self._odd_width() for _ in range(choices.between(2, 5))]
        if wide and choices.chance(0.18):
            widths.append(128)
            if odd and choices.chance(0.75):
                widths.append(choices.pick((256, 129, 65, 96, 192, 160, choices.between(65, 300), 256)))
        if choices.chance(0.15):
            widths.append(1)
        return widths

    def _odd_width(self) -> int:
        choices = self._choices
        return (
            choices.pick((24, 48, 40))
            if choices.chance(0.1)
            else choices.between(*choices.pick(_ODD_WIDTH_RANGES))
        )

    def _draw_float_widths(self) -> tuple[int, ...]:
        return tuple(
            width
            for width in self.grammar.float_widths
            if width in _USUAL_FLOATS or self._choices.chance(_RARE_FLOAT_SHARES[width])
        )

    def _draw_favourites(self) -> list[Operator]:
        share = self._choices.pick((1.0, 0.6, 0.35))
        return [
            row
            for row in OPERATORS.values()
            if self.offers(row.name)
            for _ in range(_FAVOUR if row.name in self.grammar.favoured else self._choices.chance(share))
        ]

    def idioms(self, kind: Kind) -> list[Idiom]:
        """One group, so that a small one gets as much attention as a large one."""
        converts = self.float_widths and self._choices.chance(0.1)
        return self._choices.pick(self._idiom_groups[Kind.FLOAT if converts else kind])

    def supports(self, name: str, source: Shape, result: Shape) -> bool:
        return self.grammar.supports(name, source, result) and (result.lanes is None or self.affords(result))

    def offers(self, name: str) -> bool:
        return name in self.grammar.operators and name not in self._left_out

    def tamed(self, shape: Shape, bits: int, *, in_table: bool = False) -> int:
        """The value, or a plainer one if it is a special float and the case is to have none."""
        if shape.kind is not Kind.FLOAT or self._has_special_floats:
            return bits
        form = FORMAT_OF_WIDTH[shape.lane_bits]
        if shape.lanes is None and not in_table:
            return form.nan if form.is_signalling(bits) else bits
        parts = lanes.split(bits, form.width, shape.lanes or 1)
        return lanes.join((part if form.is_finite(part) else form.one for part in parts), form.width)

    @property
    def has_vectors(self) -> bool:
        return bool(self._vector_share)

    def operator(self, shape: Shape, menu: Menu) -> Operator | None:
        """One that may take an operand of this shape."""
        key = (shape.kind, shape.lanes is not None, menu)
        if key not in self._menus:
            self._menus[key] = [
                row
                for row in self._favourites
                if row.kind in (None, shape.kind) and (shape.lanes or row.signature not in LANE_SIGNATURES)
                for _ in range(menu.weight(row))
            ]
        return self._choices.pick(self._menus[key]) if self._menus[key] else None

    def integer_width(self) -> int:
        if self._unusual_widths and self._choices.chance(0.6):
            return self._choices.pick(self._unusual_widths)
        return self._choices.weighted(_USUAL_WIDTHS)

    def scalar(self) -> Shape:
        if self._choices.chance(self._float_share):
            return Shape(Kind.FLOAT, self._choices.pick(self.float_widths))
        return Shape(Kind.INT, self.integer_width())

    def shape(self) -> Shape:
        lane = self.scalar()
        return (
            Shape(lane.kind, lane.lane_bits, self.lanes(lane))
            if self._choices.chance(self._vector_share)
            else lane
        )

    def unusual_shape(self) -> Shape:
        """Mostly one that a machine must widen or split."""
        if self._widest > _NATIVE_BITS and self._choices.chance(0.35):
            return Shape(Kind.INT, self._widest)
        if not self.can(Ability.ODD_WIDTHS) or self._choices.chance(0.45):
            return self.shape()
        return Shape(Kind.INT, 1 if self._choices.chance(0.08) else self._odd_width())

    def lanes(self, lane: Shape) -> int:
        choices, width = self._choices, lane.lane_bits
        if self._has_odd_lanes and choices.chance(0.5):
            count = choices.pick(_ODD_LANES)
        elif width in MACHINE_WIDTHS and not choices.chance(0.3):
            count = choices.pick(_REGISTER_BITS) // width
        else:
            count = choices.pick((2, 4, 4, 8))
        while not self.affords(with_lanes(lane, count)):
            count //= 2
        return count

    def affords(self, shape: Shape) -> bool:
        """Other vectors are in few cases. A back end takes them apart, and then one costs as much as dozens.

        That also keeps rare a returned <6 x i12> and its like, which every release of LLVM garbles.
        """
        kind, width, count = shape
        if count is None or count == 1:
            return True
        if self._has_dear_vectors:
            return count <= _MOST_LANES and shape.bits <= _MOST_VECTOR_BITS
        if width in (_USUAL_FLOATS if kind is Kind.FLOAT else (*MACHINE_WIDTHS, 1)):
            return count <= _MOST_LANES and shape.bits <= _REGISTER_BITS[-1]
        return count <= (2 if width > _NATIVE_BITS else 4)
