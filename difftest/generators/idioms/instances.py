"""Turns a row into a term: draws its types, operators and literals, and sometimes makes it slightly wrong."""

from collections.abc import Sequence

from difftest.generators.choices import Choices
from difftest.generators.idioms.rows import (
    HOLE_TYPES,
    MOST_WEIGHT,
    Application,
    Formula,
    Idiom,
    Number,
    Pattern,
    all_idioms,
    expansion,
    family_of,
)
from difftest.generators.idioms.table import FAMILIES
from difftest.generators.idioms.terms import COMPARISONS, CONSTANT, HOLE, Target, Term
from difftest.generators.values import (
    boundary_float,
    boundary_integer,
    boundary_value,
    related_value,
    shift_count,
)
from difftest.ir.numerics import integers, lanes
from difftest.ir.numerics.floats import F64, FORMAT_OF_WIDTH
from difftest.model.values import Kind, Shape

NEAR_MISS_CHANCE = 0.25
_ATTEMPTS = 8
_MEMBERS = {name: tuple(members.split()) for name, members in FAMILIES.items()}
_KIN_FAMILIES = "cmp binary move divrem minmax count unary ext fcmp farith fminmax fsign round itof ftoi"
_KIN = {member: _MEMBERS[family] for family in _KIN_FAMILIES.split() for member in _MEMBERS[family]}
_FLOAT_FAMILIES = ("fcmp", "farith", "fminmax", "fsign", "round", "ftoi")
_COMMUTATIVE = frozenset(
    ["add", "mul", "and", "or", "xor", "eq", "ne", "smin", "smax", "umin", "umax", "fadd", "fmul"]
)
_ON_FLOATS = frozenset(("fcast", *" ".join(FAMILIES[name] for name in _FLOAT_FAMILIES).split()))
_SMALL_NUMBERS = (3, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 24, 25, 60, 100, 255, 641, 1000)


class _InexpressibleError(Exception):
    """The target lacks a type or an operator that this instance needs."""


def draw_idiom(choices: Choices, target: Target, shape: Shape, idioms: Sequence[Idiom] = ()) -> Term | None:
    """An instance of one of `idioms` (by default, of any row) that computes on `shape`.

    Its result may have another shape with the same lanes. None if the target could express no attempt.
    """
    fitting = idioms or all_idioms()
    if shape.kind is Kind.FLOAT or choices.chance(0.8):
        fitting = [idiom for idiom in fitting if idiom.has_floats == (shape.kind is Kind.FLOAT)] or fitting
    for _ in range(_ATTEMPTS):
        term = instantiate(choices, target, shape, _pick_by_weight(choices, fitting))
        if term is not None:
            return term
    return None


def _pick_by_weight(choices: Choices, idioms: Sequence[Idiom]) -> Idiom:
    while True:  # quicker than adding up the weights
        idiom = choices.pick(idioms)
        if choices.below(MOST_WEIGHT) < idiom.weight:
            return idiom


def instantiate(choices: Choices, target: Target, shape: Shape, idiom: Idiom) -> Term | None:
    miss = choices.below(idiom.size) if choices.chance(NEAR_MISS_CHANCE) else -1
    instance = _Instance(choices, target, shape, miss)
    try:
        if idiom.has_bitcast:
            instance.match_widths()
        return instance.term(idiom.pattern, shape)
    except _InexpressibleError:
        return None


class _Instance:
    def __init__(self, choices: Choices, target: Target, shape: Shape, miss: int = -1) -> None:
        self._choices = choices
        self._target = target
        self._shape = shape
        self._nodes_before_miss = miss
        self._types = {"F" if shape.kind is Kind.FLOAT else "T": shape, "B": Shape(Kind.INT, 1, shape.lanes)}
        self._operators: dict[str, str] = {}
        self._literals: dict[tuple[str, int], Number] = {}
        self._terms: dict[Pattern, Term] = {}
        self._uneven = shape.lanes is not None and choices.chance(0.35)

    def match_widths(self) -> None:
        width = self._shape.lane_bits
        if width not in self._target.float_widths or width not in self._target.integer_widths:
            raise _InexpressibleError
        self._types["T"] = Shape(Kind.INT, width, self._shape.lanes)
        self._types["F"] = Shape(Kind.FLOAT, width, self._shape.lanes)

    def type(self, letter: str) -> Shape:
        if letter not in self._types:
            kind = Kind.FLOAT if letter in "FG" else Kind.INT
            self._types[letter] = Shape(kind, self._draw_width(letter), self._shape.lanes)
        return self._types[letter]

    def _draw_width(self, letter: str) -> int:
        widths = self._target.float_widths if letter in "FG" else self._target.integer_widths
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
        count = shape.lanes or 1
        values = [self._lane(formula, shape, lane) for lane in range(count if self._uneven else 1)]
        bits = lanes.join(values if self._uneven else values * count, shape.lane_bits)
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
            return F64.to_float(form.convert(boundary_float(choices, form), F64))
        width = self.type("N" if name == "n" else "T").lane_bits
        if name in ("k", "j"):
            return shift_count(choices, width)
        if name == "s":
            return choices.pick(_SMALL_NUMBERS)
        if name in ("c", "d", "e"):
            first = self._literals.get(("c", lane))
            if first is None or not choices.chance(0.3):
                return integers.signed(boundary_integer(choices, width), width)
            near = related_value(choices, Shape(Kind.INT, width), integers.wrap(int(first), width))
            return integers.signed(near, width)
        top = integers.sign_bit(width)
        return {"w": width, "n": width, "min": -top, "max": top - 1}[name]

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
        if self._target.supports(name, source, result):
            return Term(name, result, tuple(operands))
        return self._expand(name, operands)

    def _alike(self, patterns: Sequence[Pattern], context: Shape) -> list[Term]:
        """Operands of one shape. Literals take it from the others, so they come last."""
        terms = {}
        for index, pattern in sorted(enumerate(patterns), key=lambda item: isinstance(item[1], Formula)):
            terms[index] = self.term(pattern, context)
            context = terms[index].shape
        return [terms[index] for index in range(len(patterns))]

    def _operator(self, word: str) -> str:
        if not word.startswith("$"):
            return word
        if word not in self._operators:
            members = _MEMBERS[family_of(word)]
            # Rewrites mostly want two compares of the same signedness.
            if word == "$cmp2" and "$cmp" in self._operators and self._choices.chance(0.6):
                members = _MEMBERS["scmp" if self._operators["$cmp"] in _MEMBERS["scmp"] else "ucmp"]
            self._operators[word] = self._choices.pick(members)
        return self._operators[word]

    def _expand(self, name: str, operands: Sequence[Term]) -> Term:
        pattern, shape = expansion(name), operands[0].shape
        if pattern is None:
            raise _InexpressibleError
        inner = _Instance(self._choices, self._target, shape)
        inner._terms.update(zip("fg" if shape.kind is Kind.FLOAT else "xy", operands, strict=False))
        return inner.term(pattern, shape)
