import pytest

from difftest.generators.idioms import (
    COMPARISONS,
    CONVERSIONS,
    all_idioms,
    draw_alphabet,
    draw_identities,
    draw_idiom,
    emit,
    instantiate,
    invent_idiom,
)
from difftest.generators.idioms.identities import identities_of
from difftest.generators.idioms.table import EXPANSIONS
from difftest.model.choices import SeededChoices
from difftest.model.values import Kind, Shape
from tests.generators.byte_choices import ByteChoices

INT, FLOAT = Kind.INT, Kind.FLOAT
SHAPES = [
    Shape(INT, 32),
    Shape(INT, 11),
    Shape(INT, 1),
    Shape(INT, 200),
    Shape(INT, 16, 4),
    Shape(FLOAT, 64, 2),
]
CONVERSION_RULES = {
    "zext": (INT, INT, int.__lt__),
    "sext": (INT, INT, int.__lt__),
    "trunc": (INT, INT, int.__gt__),
    "fpext": (FLOAT, FLOAT, int.__lt__),
    "fptrunc": (FLOAT, FLOAT, int.__gt__),
    "sitofp": (INT, FLOAT, max),
    "uitofp": (INT, FLOAT, max),
    "fptosi": (FLOAT, INT, max),
    "fptoui": (FLOAT, INT, max),
}


class TypeChecker:
    """A target and an emitter whose values are shapes."""

    integer_widths = (1, 2, 8, 11, 16, 32, 64, 200)
    float_widths = (16, 32, 64, 128)

    def __init__(self, lacks=()):
        self.lacks = lacks
        self.holes = 0

    def supports(self, operator, source, result):
        return operator not in self.lacks

    def operand(self, shape):
        self.holes += 1
        return shape

    def constant(self, shape, bits):
        assert 0 <= bits < 1 << shape.bits
        return shape

    def apply(self, operator, operands, source, result):
        assert operator not in self.lacks
        assert source.lanes == result.lanes
        if operator == "select":
            assert operands.pop(0) == Shape(INT, 1, source.lanes)
        assert set(operands) == {source}
        if operator == "bitcast":
            assert source.bits == result.bits and source.kind != result.kind
        elif operator in CONVERSIONS:
            source_kind, result_kind, widths_fit = CONVERSION_RULES[operator]
            assert (source.kind, result.kind) == (source_kind, result_kind)
            assert widths_fit(source.lane_bits, result.lane_bits)
        else:
            assert result == (Shape(INT, 1, source.lanes) if operator in COMPARISONS else source)
            on_floats = operator[0] == "f" or operator in ("copysign", "ceil", "nearest")
            assert operator == "select" or (source.kind is FLOAT) == on_floats
        return result


@pytest.mark.parametrize("lacks", [(), tuple(EXPANSIONS)], ids=["native", "expanded"])
def test_every_row_gives_well_typed_terms(lacks):
    checker, choices = TypeChecker(lacks), SeededChoices("idioms")
    for idiom in all_idioms():
        terms = [instantiate(choices, checker, shape, idiom) for shape in SHAPES * 2]
        assert any(terms), idiom.text
        for term in filter(None, terms):
            assert emit(term, checker) == term.shape


def test_a_repeated_hole_is_one_value():
    (rotate,) = [idiom for idiom in all_idioms() if idiom.text == "($join (shl x k) (lshr x w-k))"]
    checker = TypeChecker()
    term = instantiate(ByteChoices(b""), checker, Shape(INT, 11), rotate)
    emit(term, checker)
    assert checker.holes == 1
    assert sum(shift.operands[1].payload for shift in term.operands) == 11


def test_a_target_that_lacks_everything_gets_no_term():
    checker = TypeChecker()
    checker.supports = lambda *_: False
    assert draw_idiom(SeededChoices(1), checker, Shape(INT, 32)) is None


def test_invented_rows_and_identities_are_well_typed():
    checker, choices = TypeChecker(), SeededChoices("invented")
    for shape in SHAPES * 30:
        rows = [invent_idiom(choices, draw_alphabet(choices, on_floats=shape.kind is FLOAT))]
        rows += [choices.pick(draw_identities(choices))] if shape.kind is INT else []
        for row in rows:
            term = instantiate(choices, checker, shape, row)
            assert emit(term, checker) == term.shape


def spelled(pattern):
    if isinstance(pattern, str):
        return pattern
    return f"({pattern.operator} {' '.join(sorted(map(spelled, pattern.operands)))})"


def test_identities_are_what_something_smaller_equals():
    found = {spelled(row.pattern) for row in identities_of("x y", "and or add sub", 3)}
    assert {"(and x x)", "(sub (add x y) x)", "(add (and x y) (or x y))"} <= found
    assert "(and (add x y) (or x y))" not in found  # which has no shorter form
    assert "(add (and x x) y)" not in found  # of which only a part has one


def test_literals_are_drawn_next_to_the_inputs():
    (row,) = [idiom for idiom in all_idioms() if idiom.text == "($divrem x c)"]
    choices, shape = SeededChoices("inputs"), Shape(INT, 32)
    terms = [instantiate(choices, TypeChecker(), shape, row, [123456]) for _ in range(200)]
    assert {123455, 123456, 123457} <= {term.operands[1].payload for term in terms}
