import pytest

from difftest.ir.dialect import parse_module
from difftest.ir.dialect.affine_maps import AffineMap, Dim, Symbol
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.model.errors import MalformedError, TooLargeError


def read(text):
    return parse_module(f'"a.b"() {{it = {text}}} : () -> ()').body.operations[0].attributes["it"]


def map_of(expression):
    return read(f"affine_map<(i, j)[n] -> ({expression})>")


@pytest.mark.parametrize(
    ("written", "printed", "value"),
    [
        ("i + j * 2", "d0 + d1 * 2", -1),
        ("i-j-1", "d0 - d1 - 1", -11),
        ("i - (j - 1)", "d0 - (d1 - 1)", -9),
        ("-j floordiv 2", "(-d1) floordiv 2", -2),
        ("-(j floordiv 2)", "-(d1 floordiv 2)", -1),
        ("i floordiv n", "d0 floordiv s0", -2),
        ("i ceildiv n", "d0 ceildiv s0", -1),
        ("i mod n * 3", "(d0 mod s0) * 3", 3),
        ("n * (i + -3)", "s0 * (d0 - 3)", -40),
        ("i - j * -2", "d0 - d1 * -2", -1),
    ],
)
def test_expressions(written, printed, value):
    map_ = map_of(written)
    assert str(map_) == f"affine_map<(d0, d1)[s0] -> ({printed})>"
    assert read(str(map_)) == map_
    assert map_.evaluator()([-7, 3, 4]) == [value]


def test_sets():
    set_ = read("affine_set<(i)[n] : (i <= n, i mod 2 == 1)>")
    assert str(set_) == "affine_set<(d0)[s0] : (s0 - d0 >= 0, d0 mod 2 - 1 == 0)>"
    assert [i for i in range(-2, 7) if set_.evaluator()([i, 3])] == [-1, 1, 3]
    assert read("affine_set<() : ()>").evaluator()([])


def test_building():
    assert AffineMap(2, 1, (Dim(0) * 1 + 0 - Dim(1) % Symbol(0),)) == map_of("i - j mod n")


@pytest.mark.parametrize(
    ("expression", "values", "stop"),
    [
        ("i mod n", [1, 0, 0], Undefined),
        ("i floordiv n", [1, 0, -1], Undetermined),
        ("i * 4 floordiv 4", [1 << 62, 0, 0], Undetermined),
        ("i ceildiv 2", [-(1 << 63), 0, 0], Undetermined),
    ],
)
def test_what_has_no_value(expression, values, stop):
    with pytest.raises(stop):
        map_of(expression).evaluator()(values)


@pytest.mark.parametrize("expression", ["i * j", "n mod i", "k", "i +", "99999999999999999999"])
def test_what_is_not_affine(expression):
    with pytest.raises(MalformedError):
        map_of(expression)


def test_long_expressions_are_refused():
    with pytest.raises(TooLargeError):
        map_of("i + " * 5000 + "1")
