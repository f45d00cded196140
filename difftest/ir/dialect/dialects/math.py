"""More functions of numbers. The last bits of those that no standard fixes are open, as in C's library."""

from collections.abc import Callable
from functools import partial, reduce
from operator import attrgetter

from difftest.ir.dialect.constraints import FLOATS, INTEGERS_OR_INDICES, booleans_like
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Dialect, Like, Meaning, OpDefinition
from difftest.ir.dialect.dialects.arith import FAST_MATH, uniform
from difftest.ir.dialect.dialects.common import (
    SameAs,
    also_on_tensors,
    elementwise,
    on_bits,
    operand_width,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE, SAME_SHAPE
from difftest.ir.dialect.types import float_format, width_of
from difftest.ir.machine.fast_math import with_fast_math, without_latitude
from difftest.ir.machine.floats import float_comparison, float_operation
from difftest.ir.machine.inexact import integer_power
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.intervals import joined
from difftest.ir.machine.mathematics import c_function
from difftest.ir.machine.sites import Function
from difftest.ir.machine.values import either
from difftest.ir.numerics.floats import FloatFormat
from difftest.ir.numerics.integers import signed
from difftest.model.values import Value

_ROUNDED_OR_EXACT = ("ceil", "floor", "round", "roundeven", "trunc", "sqrt")
_APPROXIMATE = (
    *("acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2"),
    *("log", "log10", "log2", "sin", "sinh", "tan", "tanh"),
)


def _integer(name: str, intrinsic: str) -> OpDefinition:
    """None is poison at its edge."""
    return uniform(f"math.{name}", 1, INTEGERS_OR_INDICES, SameAs(f"llvm.{intrinsic}", lambda _: [False]))


def _float(name: str, intrinsic: str, arity: int = 1) -> OpDefinition:
    return uniform(f"math.{name}", arity, FLOATS, SameAs(f"llvm.{intrinsic}"), FAST_MATH)


def _class_test(name: str, *bounds: tuple[str, Callable[[FloatFormat], int]]) -> OpDefinition:
    """True if the magnitude stands in each relation to its bound."""

    def scalar(operation: Operation) -> Function:
        form, both = float_format(operation.operands[0].type), integer_operation("and", 1)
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


def _by_lane(scalar: Callable[[Operation, FloatFormat, bool], Function]) -> Meaning:
    """`scalar` is told the format, and whether the run follows one execution."""

    def meaning(operation: Operation, instance: Instance) -> Function:
        form, is_concrete = float_format(operation.operands[0].type), instance.memory.concrete
        return elementwise(lambda _: scalar(operation, form, is_concrete))(operation, instance)

    return meaning


def _as_in_c(name: str) -> Meaning:
    return _by_lane(lambda operation, form, is_concrete: c_function(name, form, is_concrete, operation.flags))


def _near_one(name: str, operation: Operation, form: FloatFormat, is_concrete: bool) -> Function:
    """MLIR's lowering to LLVM takes `log1p` and `expm1` at their word, and loses the digits that C keeps."""
    precise, plain = (c_function(each, form, is_concrete, operation.flags) for each in (name, name[:3]))
    add = float_operation("fadd", form, without_latitude(operation.flags))

    def compute(value: Value) -> Value:
        exact = precise(value)
        rough = plain(add(value, form.one)) if name == "log1p" else add(plain(value), form.negate(form.one))
        both = exact if is_concrete else joined(exact, rough, form)
        return either(exact, rough, form.width) if both is None else both

    return compute


def _reciprocal_root(operation: Operation, form: FloatFormat, is_concrete: bool) -> Function:
    flags = without_latitude(operation.flags) if is_concrete else operation.flags | {"afn"}
    root, divide = float_operation("sqrt", form, flags), float_operation("fdiv", form, flags)
    return lambda value: divide(form.one, root(value))


def _float_power(operation: Operation, form: FloatFormat, is_concrete: bool) -> Function:
    strict = integer_power(form, width_of(operation.operands[1].type), concrete=is_concrete)
    flags = without_latitude(operation.flags) if is_concrete else operation.flags
    return with_fast_math(strict, flags, form, form, name="powi", floats=1)


def _clamping(operation: Operation, form: FloatFormat, is_concrete: bool) -> Function:
    """MLIR 22's manual and its expansion both swap the bounds. Either reading is allowed."""
    least, greatest = (float_operation(name, form, operation.flags) for name in ("minimum", "maximum"))

    def clamp(value: Value, low: Value, high: Value) -> Value:
        written, meant = greatest(least(value, low), high), greatest(least(value, high), low)
        return written if is_concrete or written == meant else either(written, meant, form.width)

    return clamp


def _sine_and_cosine(operation: Operation, instance: Instance) -> Function:
    sine, cosine = (_as_in_c(name)(operation, instance) for name in ("sin", "cos"))
    return lambda value: (sine(value), cosine(value))


def _integer_power(operation: Operation, base: int, power: int) -> int | None:
    """A negative power is that of 1 / base, rounded to zero."""
    width = operand_width(operation)
    if signed(power, width) < 0 and abs(signed(base, width)) != 1:
        return 0 if base else None
    return pow(base, power, 1 << width)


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
            *(uniform(f"math.{name}", 1, FLOATS, _as_in_c(name), FAST_MATH) for name in _APPROXIMATE),
            *(
                uniform(f"math.{name}", 1, FLOATS, _by_lane(partial(_near_one, name)), FAST_MATH)
                for name in ("log1p", "expm1")
            ),
            uniform("math.atan2", 2, FLOATS, _as_in_c("atan2"), FAST_MATH),
            uniform("math.powf", 2, FLOATS, _as_in_c("pow"), FAST_MATH),
            uniform("math.rsqrt", 1, FLOATS, _by_lane(_reciprocal_root), FAST_MATH),
            uniform("math.ipowi", 2, INTEGERS_OR_INDICES, on_bits(_integer_power)),
            OpDefinition(
                "math.fpowi",
                operands={"lhs": FLOATS, "rhs": INTEGERS_OR_INDICES},
                results={"result": Like("lhs")},
                properties=[FAST_MATH],
                traits=[PURE, SAME_SHAPE],
                syntax=Format("$lhs , $rhs $fastmath attr-dict : type($lhs) , type($rhs)"),
                meaning=_by_lane(_float_power),
            ),
            OpDefinition(
                "math.clampf",
                operands={"value": FLOATS, "low": Like("value"), "high": Like("value")},
                results={"result": Like("value")},
                properties=[FAST_MATH],
                traits=[PURE],
                syntax=Format("$value to [ $low , $high ] $fastmath attr-dict : type($value)"),
                meaning=_by_lane(_clamping),
            ),
            OpDefinition(
                "math.sincos",
                operands={"operand": FLOATS},
                results={"sin": Like("operand"), "cos": Like("operand")},
                properties=[FAST_MATH],
                traits=[PURE],
                syntax=Format("$operand $fastmath attr-dict : type($operand)"),
                meaning=_sine_and_cosine,
            ),
        ]
    ),
)
