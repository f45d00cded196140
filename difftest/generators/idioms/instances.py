"""Turns a row into a term: draws its types, operators and literals, and sometimes makes it slightly wrong."""

from collections.abc import Sequence

from difftest.generators.idioms.rows import (
    HOLE_TYPES,
    MEMBERS,
    MOST_WEIGHT,
    Application,
    Formula,
    Idiom,
    Number,
    Pattern,
    all_idioms,
    expansion,
    members_of,
)
from difftest.generators.idioms.table import FAMILIES
from difftest.generators.idioms.terms import COMPARISONS, CONSTANT, HOLE, ISA, Term
from difftest.generators.values import (
    boundary_float,
    boundary_integer,
    boundary_value,
    related_value,
    shift_count,
)
from difftest.ir.numerics import integers, lanes
from difftest.ir.numerics.floats import F64, FORMAT_OF_WIDTH
from difftest.model.choices import Choices
from difftest.model.values import Kind, Shape

NEAR_MISS_CHANCE = 0.25
_ATTEMPTS = 8
_PICKS = 80  # nearly always enough to meet a fitting row, if there is one
_KIN_FAMILIES = "cmp binary move divrem minmax count unary ext fcmp farith fminmax fsign round itof ftoi"
_KIN = {member: MEMBERS[family] for family in _KIN_FAMILIES.split() for member in MEMBERS[family]}
_FLOAT_FAMILIES = ("fcmp", "farith", "fminmax", "fsign", "round", "ftoi")
_COMMUTATIVE = frozenset(
    ["add", "mul", "and", "or", "xor", "eq", "ne", "smin", "smax", "umin", "umax", "fadd", "fmul"]
)
_ON_FLOATS = frozenset(("fcast", *" ".join(FAMILIES[name] for name in _FLOAT_FAMILIES).split()))
_SMALL_NUMBERS = (3, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 24, 25, 60, 100, 255, 641, 1000)


class _InexpressibleError(Exception):
    """The instruction set lacks a type or an operator that this instance needs."""


def draw_idiom(
    choices: Choices, isa: ISA, shape: Shape, idioms: Sequence[Idiom] = (), inputs: Sequence[int] = ()
) -> Term | None:
    """An instance of one of `idioms` (by default, of any row) that computes on `shape`.

    Its result may have another shape with the same lanes. None if the ISA could express no attempt.
    `inputs` are lane values that the holes will take: literals are then often equal to them, or next to them.
    """
    for _ in range(_ATTEMPTS):
        idiom = _pick_row(choices, idioms or all_idioms(), shape.kind is Kind.FLOAT)
        term = instantiate(choices, isa, shape, idiom, inputs)
        if term is not None:
            return term
    return None


def _pick_row(choices: Choices, idioms: Sequence[Idiom], on_floats: bool) -> Idiom:
    """Picks and refuses, which is quicker than adding up the weights."""
    any_kind = not on_floats and choices.chance(0.2)
    for _ in range(_PICKS):
        idiom = choices.pick(idioms)
        if (any_kind or idiom.has_floats == on_floats) and choices.below(MOST_WEIGHT) < idiom.weight:
            break
    return idiom


def instantiate(
    choices: Choices, isa: ISA, shape: Shape, idiom: Idiom, inputs: Sequence[int] = ()
) -> Term | None:
    miss = choices.below(idiom.size) if choices.chance(NEAR_MISS_CHANCE) else -1
    instance = _Instance(choices, isa, shape, miss, inputs)
    try:
        if idiom.has_bitcast:
            instance.match_widths()
        return instance.term(idiom.pattern, shape)
    except _InexpressibleError:
        return None


class _Instance:
    def __init__(
        self, choices: Choices, isa: ISA, shape: Shape, miss: int = -1, inputs: Sequence[int] = ()
    ) -> None:
        self._choices = choices
        self._isa = isa
        self._shape = shape
        self._inputs = inputs
        self._nodes_before_miss = miss
        self._types = {"F" if shape.kind is Kind.FLOAT else "T": shape}
        self._operators: dict[str, str] = {}
        self._literals: dict[tuple[str, int], Number] = {}
        self._terms: dict[Pattern, Term] = {}
        self._uneven = shape.lanes is not None and choices.chance(0.35)

    def match_widths(self) -> None:
        width = self._shape.lane_bits
        if width not in self._isa.float_widths or width not in self._isa.integer_widths:
            raise _InexpressibleError
        self._types["T"] = Shape(Kind.INT, width, self._shape.lanes)
        self._types["F"] = Shape(Kind.FLOAT, width, self._shape.lanes)

    def type(self, letter: str) -> Shape:
        if letter not in self._types:
            kind = Kind.FLOAT if letter in "FG" else Kind.INT
            self._types[letter] = Shape(kind, self._draw_width(letter), self._shape.lanes)
        return self._types[letter]

    def _draw_width(self, letter: str) -> int:
        if letter == "B":
            return 1
        widths = self._isa.float_widths if letter in "FG" else self._isa.integer_widths
        usual = self._shape.lane_bits
        if letter == "G":
            widths = [width for width in widths if width != self.type("F").lane_bits]
        elif letter == "N":
            usual = self.type("T").lane_bits // 2
            widths = [width for width in widths if width < self.type("T").lane_bits]
        elif letter == "W":
            usual = self.type("T").lane_bits * 2
            widths = [width for width in widths if width > self.type("T").lane_bits]
        if not widths:
            raise _InexpressibleError
        return usual if usual in widths and not self._choices.chance(0.4) else self._choices.pick(widths)

    def term(self, pattern: Pattern, context: Shape) -> Term:
        """`context` is the shape that a literal takes here."""
        self._nodes_before_miss -= 1
        miss = self._nodes_before_miss == -1
        if isinstance(pattern, Formula):
            return self._constant(pattern, context, miss)
        if pattern in self._terms and not miss:
            return self._terms[pattern]
        if isinstance(pattern, str):
            return self._hole(pattern, miss)
        term = self._application(pattern, miss)
        self._terms.setdefault(pattern, term)
        return term

    def _hole(self, name: str, miss: bool) -> Term:
        shape = self.type(HOLE_TYPES[name])
        if not miss:
            return Term(HOLE, shape, payload=ord(name))
        if self._choices.chance(0.5):
            return Term(CONSTANT, shape, payload=boundary_value(self._choices, shape))
        others = [other for other in HOLE_TYPES if other != name and HOLE_TYPES[other] == HOLE_TYPES[name]]
        return Term(HOLE, shape, payload=ord(self._choices.pick(others)))

    def _constant(self, formula: Formula, shape: Shape, miss: bool) -> Term:
        if miss and self._choices.chance(0.25):
            return Term(HOLE, shape)
        _, width, count = shape
        if count and self._uneven:
            bits = lanes.join([self._lane(formula, shape, lane) for lane in range(count)], width)
        else:
            bits = integers.wrap(self._lane(formula, shape, 0), width)
            bits = lanes.splat(bits, width, count) if count else bits
        return Term(CONSTANT, shape, payload=related_value(self._choices, shape, bits) if miss else bits)

    def _lane(self, formula: Formula, shape: Shape, lane: int) -> int:
        number = formula.evaluate(lambda name: self._literal(name, lane))
        if shape.kind is Kind.INT:
            return int(number)
        form = FORMAT_OF_WIDTH[shape.lane_bits]
        return (
            form.from_integer(number)
            if isinstance(number, int)
            else F64.convert(F64.from_float(number), form)
        )

    def _literal(self, name: str, lane: int) -> Number:
        if (name, lane) not in self._literals:
            self._literals[name, lane] = self._draw_literal(name, lane)
        return self._literals[name, lane]

    def _draw_literal(self, name: str, lane: int) -> Number:
        choices = self._choices
        if name in ("u", "v"):
            form = FORMAT_OF_WIDTH[min(self.type("F").lane_bits, F64.width)]
            has_inputs = (
                self._inputs and self._shape.kind is Kind.FLOAT and self._shape.lane_bits == form.width
            )
            bits = (
                choices.pick(self._inputs)
                if has_inputs and choices.chance(0.6)
                else boundary_float(choices, form)
            )
            return F64.to_float(form.convert(bits, F64))
        width = self.type("N" if name == "n" else "T").lane_bits
        if name in ("k", "j"):
            return shift_count(choices, width)
        if name == "s":
            return choices.pick(_SMALL_NUMBERS)
        if name in ("c", "d", "e"):
            return integers.signed(self._boundary_literal(width, self._literals.get(("c", lane))), width)
        top = integers.sign_bit(width)
        return {"w": width, "n": width, "min": -top, "max": top - 1}[name]

    def _boundary_literal(self, width: int, earlier: Number | None) -> int:
        choices = self._choices
        if earlier is not None and choices.chance(0.3):
            return related_value(choices, Shape(Kind.INT, width), integers.wrap(int(earlier), width))
        if self._inputs and self._shape.kind is Kind.INT and choices.chance(0.5):
            return integers.wrap(choices.pick(self._inputs) + choices.pick((0, 0, 0, 1, -1)), width)
        return boundary_integer(choices, width)

    def _application(self, pattern: Application, miss: bool) -> Term:
        choices = self._choices
        name = self._operator(pattern.operator)
        swap = miss and choices.chance(0.3)
        if miss and not swap:
            name = choices.pick(_KIN.get(name, (name,)))
        context = self.type("F" if name in _ON_FLOATS else "T")
        if name == "select":
            condition = self.term(pattern.operands[0], self.type("B"))
            operands = [condition, *self._alike(pattern.operands[1:], context)]
        else:
            operands = self._alike(pattern.operands, context)
        if len(operands) > 1 and (swap or (name in _COMMUTATIVE and choices.chance(0.25))):
            operands[-2:] = operands[-1], operands[-2]
        source = operands[-1].shape
        result = self.type(pattern.result or "B") if pattern.result or name in COMPARISONS else source
        if name == "fcast":
            name = "fpext" if result.lane_bits > source.lane_bits else "fptrunc"
        if name in ("zext", "sext") and source == result:  # a boolean, when T has one bit too
            return operands[0]
        if self._isa.supports(name, source, result):
            return Term(name, result, tuple(operands))
        return self._expand(name, operands)

    def _alike(self, patterns: Sequence[Pattern], context: Shape) -> list[Term]:
        """Operands of one shape. Literals take it from the others, so they come last."""
        if len(patterns) == 1:
            return [self.term(patterns[0], context)]
        if isinstance(patterns[0], Formula):
            rest = self._alike(patterns[1:], context)
            return [self.term(patterns[0], rest[0].shape), *rest]
        first = self.term(patterns[0], context)
        return [first, *self._alike(patterns[1:], first.shape)]

    def _operator(self, word: str) -> str:
        if word[0] != "$":
            return word
        if word not in self._operators:
            members = members_of(word)
            # Rewrites mostly want two compares of the same signedness.
            if word == "$cmp2" and "$cmp" in self._operators and self._choices.chance(0.6):
                members = MEMBERS["scmp" if self._operators["$cmp"] in MEMBERS["scmp"] else "ucmp"]
            self._operators[word] = self._choices.pick(members)
        return self._operators[word]

    def _expand(self, name: str, operands: Sequence[Term]) -> Term:
        pattern, shape = expansion(name), operands[0].shape
        if pattern is None:
            raise _InexpressibleError
        inner = _Instance(self._choices, self._isa, shape)
        inner._terms.update(zip("fg" if shape.kind is Kind.FLOAT else "xy", operands, strict=False))
        return inner.term(pattern, shape)
