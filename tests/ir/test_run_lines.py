import pytest

from difftest.ir.run_lines import format_run_lines, parse_run_lines
from difftest.model.errors import MalformedError
from difftest.model.outcomes import Trap
from difftest.model.values import Kind, Open, Shape, Signature

I8, F32, PAIR = Shape(Kind.INT, 8), Shape(Kind.FLOAT, 32), Shape(Kind.INT, 16, 2)
EXPORTS = {"f": Signature((I8, F32), (PAIR, I8)), "naïve name": Signature((), ())}


def test_numbers_become_bits():
    (call,) = parse_run_lines("x\r\n  ; run: @f(-2, 1.5) == <1, 0xffff>, 255\r\n", ";", EXPORTS)
    assert call.args == (0xFE, 0x3FC00000)
    assert call.expected.values == (0xFFFF0001, 0xFF)


def test_open_lanes_and_traps():
    text = "; run: @f(0, inf) == <?, 3>, poison\n; run: @f(0, 0) == trap(unreachable)"
    first, second = parse_run_lines(text, ";", EXPORTS)
    assert first.expected.values == (Open(3 << 16, 0xFFFF), Open(0, 0xFF, 0xFF))
    assert second.expected.traps == (Trap.UNREACHABLE,)


@pytest.mark.parametrize(
    "call",
    ["@f(-128, 0x7fa00001) == <-1, ?>, 7", "@f(1, -0.0) == throw", "@f(1, -inf)", '@"na\\u00efve name"()'],
)
def test_lines_read_back(call):
    line = f"// run: {call}\n"
    assert format_run_lines(parse_run_lines(line, "//", EXPORTS), "//", EXPORTS) == line


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("@g()", "@g is not a public function"),
        ("@f(1)", "has 2 arguments, but the line has 1"),
        ("@f(256, 0)", "256 does not fit in 8 bits"),
        ("@f(1, one)", "'one' is not a number"),
        ("@f(1, 1) == <1>, 2", "a vector of 2 lanes"),
        ("@f(1, 1) == trap(oops)", "unknown trap"),
        ("f(1, 1)", "expected @name"),
    ],
)
def test_a_bad_line_gives_its_place_and_cause(call, cause):
    with pytest.raises(MalformedError, match=f"^2:.*{cause}"):
        parse_run_lines(f"\n; run: {call}", ";", EXPORTS)
