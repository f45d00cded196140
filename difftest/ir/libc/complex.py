"""The helpers that compilers call to multiply and divide complex numbers, and cabs.

Annex G of the C standard says when a result whose parts are both NaN is an infinity or a zero after all.
"""

from functools import partial

from difftest.ir.libc.context import Context
from difftest.ir.libc.table import CallSite, Run, models_by_type
from difftest.ir.machine.floats import float_comparison, float_operation
from difftest.ir.machine.mathematics import c_function
from difftest.ir.numerics.floats import FloatFormat, format_of
from difftest.model.values import Value, witness

_Complex = tuple[Value, Value]


class _Arithmetic:
    def __init__(self, libc: Context, form: FloatFormat) -> None:
        self._libc, self._form = libc, form
        self._add, self._sub, self._mul, self._div, self._abs, self._negate = (
            float_operation(name, form) for name in ("fadd", "fsub", "fmul", "fdiv", "fabs", "fneg")
        )

    def _is_lost(self, result: _Complex) -> bool:
        return all(self._form.is_nan(witness(part)) for part in result)

    def _direction(self, *parts: Value) -> list[int] | None:
        """Of an infinite number: ones and zeros with the signs of its parts."""
        form, numbers = self._form, list(map(witness, parts))
        if not any(map(form.is_infinite, numbers)):
            return None
        return [form.copy_sign(form.one * form.is_infinite(each), each) for each in numbers]

    def _scaled(self, scale: Value, number: _Complex) -> _Complex:
        return self._mul(scale, number[0]), self._mul(scale, number[1])

    def _product(self, a: Value, b: Value, c: Value, d: Value) -> _Complex:
        return self._sub(self._mul(a, c), self._mul(b, d)), self._add(self._mul(a, d), self._mul(b, c))

    def multiply(self, a: Value, b: Value, c: Value, d: Value) -> _Complex:
        form, result = self._form, self._product(a, b, c, d)
        if not self._is_lost(result):
            return result
        left, right = self._direction(a, b), self._direction(c, d)
        overflows = any(form.is_infinite(witness(self._mul(x, y))) for x in (a, b) for y in (c, d))
        if not (left or right or overflows):
            return result
        zeroed = [0 if form.is_nan(witness(each)) else each for each in (a, b, c, d)]
        return self._scaled(form.infinity, self._product(*left or zeroed[:2], *right or zeroed[2:]))

    def divide(self, a: Value, b: Value, c: Value, d: Value) -> _Complex:
        """Smith's method."""
        form, add, sub, mul, div = self._form, self._add, self._sub, self._mul, self._div
        if self._libc.decide(float_comparison("olt", form)(self._abs(c), self._abs(d))):
            scale = add(mul(c, ratio := div(c, d)), d)
            result = div(add(mul(a, ratio), b), scale), div(sub(mul(b, ratio), a), scale)
        else:
            scale = add(mul(d, ratio := div(d, c)), c)
            result = div(add(mul(b, ratio), a), scale), div(sub(b, mul(a, ratio)), scale)
        if not self._is_lost(result):
            return result
        if form.is_zero(witness(c) | witness(d)):
            return self._scaled(form.copy_sign(form.infinity, witness(c)), (a, b))
        left, right = self._direction(a, b), self._direction(c, d)
        if left and all(form.is_finite(witness(each)) for each in (c, d)):
            return self._scaled(form.infinity, self._product(left[0], left[1], c, self._negate(d)))
        if right and all(form.is_finite(witness(each)) for each in (a, b)):
            return self._scaled(0, self._product(a, b, right[0], form.negate(right[1])))
        return result


def _helper(method: Run, libc: Context, call: CallSite) -> Run:
    return partial(method, _Arithmetic(libc, format_of(call.params[0])))


for _mode, _letter in (("s", "f"), ("d", "d"), ("x", "L")):
    for _name, _method in (("mul", _Arithmetic.multiply), ("div", _Arithmetic.divide)):
        _prototype = f"{_letter * 2} {_letter * 4}"
        models_by_type(f"__{_name}{_mode}c3", _prototype, native=False)(partial(_helper, _method))


@models_by_type("cabsf", "f ff")
@models_by_type("cabs", "d dd")
@models_by_type("cabsl", "L LL")
def _cabs(libc: Context, call: CallSite) -> Run:
    return c_function("hypot", format_of(call.params[0]), libc.memory.concrete, call.flags)
