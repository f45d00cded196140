"""More functions of numbers. Those whose result no standard fixes can be read, but not run."""

from collections.abc import Callable
from functools import reduce
from operator import attrgetter

from difftest.ir.dialect.constraints import FLOATS, INTEGERS_OR_INDICES, booleans_like
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Dialect, OpDefinition
from difftest.ir.dialect.dialects.arith import FAST_MATH, uniform
from difftest.ir.dialect.dialects.common import (
    SameAs,
    elementwise,
    operand_width,
)
from difftest.ir.dialect.dialects.elementwise import also_on_tensors
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.machine.floats import float_comparison, float_operation
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.sites import Function
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH, FloatFormat

_ROUNDED_OR_EXACT = ("ceil", "floor", "round", "roundeven", "trunc", "sqrt")
_APPROXIMATE = (
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2"),
    *("expm1", "log", "log10", "log1p", "log2", "rsqrt", "sin", "sinh", "tan", "tanh"),
)


def _integer(name: str, intrinsic: str) -> OpDefinition:
    """None is poison at its edge."""
    return uniform(f"math.{name}", 1, INTEGERS_OR_INDICES, SameAs(f"llvm.{intrinsic}", lambda _: [False]))


def _float(name: str, intrinsic: str, arity: int = 1) -> OpDefinition:
    return uniform(f"math.{name}", arity, FLOATS, SameAs(f"llvm.{intrinsic}"), FAST_MATH)


def _class_test(name: str, *bounds: tuple[str, Callable[[FloatFormat], int]]) -> OpDefinition:
    """True if the magnitude stands in each relation to its bound."""

    def scalar(operation: Operation) -> Function:
        form, both = FORMAT_OF_WIDTH[operand_width(operation)], integer_operation("and", 1)
        magnitude = float_operation("fabs", form, operation.flags)
        tests = [(float_comparison(predicate, form), bound(form)) for predicate, bound in bounds]
        return lambda value: reduce(both, (test(magnitude(value), bound) for test, bound in tests))

    return OpDefinition(
        f"math.{name}",
        operands={"operand": FLOATS},
        results={"result": booleans_like("operand")},
        properties=[FAST_MATH],
        traits=[PURE],
        syntax=Format("$operand $fastmath attr-dict : type($operand)"),
        meaning=elementwise(scalar),
    )


_BELOW_INFINITY = ("olt", attrgetter("infinity"))

DIALECT = Dialect(
    "math",
    also_on_tensors(
        [
            _integer("absi", "abs"),
            *(_integer(name, name) for name in ("ctlz", "cttz", "ctpop")),
            _float("absf", "fabs"),
            *(_float(name, name) for name in _ROUNDED_OR_EXACT),
            _float("copysign", "copysign", 2),
            _float("fma", "fma", 3),
            _class_test("isnan", ("uno", attrgetter("one"))),
            _class_test("isinf", ("oeq", attrgetter("infinity"))),
            _class_test("isfinite", _BELOW_INFINITY),
            _class_test("isnormal", ("ogt", attrgetter("fraction_mask")), _BELOW_INFINITY),
            *(uniform(f"math.{name}", 1, FLOATS, None, FAST_MATH) for name in _APPROXIMATE),
            *(uniform(f"math.{name}", 2, FLOATS, None, FAST_MATH) for name in ("atan2", "powf")),
            uniform("math.ipowi", 2, INTEGERS_OR_INDICES, None),
        ]
    ),
)
