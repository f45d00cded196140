"""What fast-math flags allow: poison where a promise is broken, and the results of particular rewrites."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from difftest.ir.machine.integers import Flags
from difftest.ir.machine.intervals import (
    INFINITE_CLASSES,
    NAN_CLASSES,
    NORMAL_CLASSES,
    SUBNORMAL_CLASSES,
    ZERO_CLASSES,
    Approximate,
    Terms,
    anything,
    ends_of,
    float_class,
    float_ends,
    image,
    interval,
    joined,
    possible_classes,
    widened,
)
from difftest.ir.machine.stops import Undetermined
from difftest.ir.machine.values import Operation, is_poison, may_be_poison, maybe_poison, poison
from difftest.ir.numerics.elementary import FUNCTIONS
from difftest.ir.numerics.floats import F32, FloatFormat
from difftest.model.values import Open, Value, witness

FAST_MATH_FLAGS = frozenset(("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"))
FLUSHING = "flushing"  # a flag of our own: "denormal-fp-math" lets subnormals be taken for zero here

_ESTIMATE_PLACES = 8  # the error of a reciprocal or a root that is estimated, then refined
_APPROXIMATE_BITS = 20  # an approximate function gets this many right, or half of a shorter significand
_LIBRARY = {*FUNCTIONS, "powi", "ldexp"}
_REGROUPED = {
    "fadd": "add",
    "fsub": "subtract",
    "fmul": "multiply",
    "fdiv": "divide",
    "fma": "fused_multiply_add",
    "fmuladd": "fused_multiply_add",
    "sqrt": "square_root",
}
_Rewrite = Callable[[Value, Sequence[Value], FloatFormat], Value]


def spelled_out(flags: Flags) -> Flags:
    return flags | FAST_MATH_FLAGS if "fast" in flags else flags


def without_latitude(flags: Flags) -> Flags:
    """For a run that computes just what is written."""
    return spelled_out(flags) - {"fast", "nsz", "arcp", "contract", "afn", "reassoc", FLUSHING}


def forbidden_classes(flags: Flags) -> int:
    return NAN_CLASSES * ("nnan" in flags) | INFINITE_CLASSES * ("ninf" in flags)


def refuse_subnormals(values: Sequence[Value], form: FloatFormat) -> None:
    for value in values:
        # What rounds up to the least normal number may have been flushed before.
        is_least = form.absolute(witness(value)) == form.least_normal
        if not is_poison(value) and (is_least or possible_classes(value, form) & SUBNORMAL_CLASSES):
            raise Undetermined("a subnormal number that may be flushed to zero")


def with_either_zero(value: Value, form: FloatFormat) -> Value:
    if not possible_classes(value, form) & ZERO_CLASSES or may_be_poison(value):
        return value
    both = joined(value, Open(0, form.sign_bit), form)
    return anything(witness(value), form, (value,)) if both is None else both


def with_fast_math(
    strict: Operation,
    flags: Flags,
    source: FloatFormat,
    form: FloatFormat,
    *,
    name: str = "",
    floats: int = 3,
) -> Operation:
    """`name` says which rewrites apply. The first `floats` operands are floats, in the format `source`."""
    flags = spelled_out(flags)
    forbidden, rewrite, flushes = forbidden_classes(flags), _rewrite_of(name, flags), FLUSHING in flags
    ignores_zero_sign = "nsz" in flags and not (name in _REGROUPED and "reassoc" in flags)
    if not (forbidden or rewrite or flushes or ignores_zero_sign):
        return strict

    def operation(*operands: Value) -> Value:
        numbers = operands[:floats]
        if ignores_zero_sign:
            result = strict(*(with_either_zero(number, source) for number in numbers), *operands[floats:])
            result = with_either_zero(result, form)
        else:
            result = strict(*operands)
        if is_poison(result):
            return result
        if flushes:
            refuse_subnormals(numbers, source)
            refuse_subnormals((result,), form)
            result = with_either_zero(result, form) if result else result
        if rewrite and not may_be_poison(result):
            result = rewrite(result, operands, form)
        if not forbidden:
            return result
        checked = ((result, form), *((number, source) for number in numbers))
        if not any(possible_classes(value, its) & forbidden for value, its in checked):
            return result
        if any(float_class(witness(value), its) & forbidden for value, its in checked):
            return poison(form.width)
        return maybe_poison(witness(result), form.width)

    return operation


def _rewrite_of(name: str, flags: Flags) -> _Rewrite | None:
    if name in _REGROUPED and "reassoc" in flags:
        return partial(_regrouped, name)
    if name in _LIBRARY and flags & {"afn", "reassoc"}:
        return partial(_approximated, name)
    if name == "fdiv" and flags & {"arcp", "afn"}:
        return _by_reciprocal
    if name == "sqrt" and flags & {"arcp", "afn", "contract"}:
        return _estimated_root
    if name == "fmul" and "contract" in flags:
        return _unrounded_product
    if name == "fptrunc" and flags & {"contract", "afn", "reassoc"}:
        return partial(_within, 1)
    return None


def _within(places: int, result: Value, operands: Sequence[Value], form: FloatFormat) -> Value:
    ends = float_ends(result, form)
    return interval(witness(result), widened(ends, form, places), form, operands) if ends else result


def _is_normal(value: Value, form: FloatFormat) -> bool:
    return not possible_classes(value, form) & ~NORMAL_CLASSES


def _unrounded_product(result: Value, operands: Sequence[Value], form: FloatFormat) -> Value:
    """An addition that is fused with it sees the exact product, which lies between the neighbours."""
    left, right = operands
    if isinstance(left, int) and isinstance(right, int) and isinstance(result, int):
        if not form.is_finite(left) or not form.is_finite(right):
            return result
        if form.is_finite(result) and form.exact(left) * form.exact(right) == form.exact(result):
            return result
    return _within(1, result, operands, form)


def _by_reciprocal(result: Value, operands: Sequence[Value], form: FloatFormat) -> Value:
    reciprocal = image(form.divide, (form.one, operands[1]), form, form)
    if reciprocal is None or not _is_normal(reciprocal, form) or not _is_normal(operands[1], form):
        return anything(witness(result), form, operands)
    return _within(_ESTIMATE_PLACES, result, operands, form)


def _estimated_root(result: Value, operands: Sequence[Value], form: FloatFormat) -> Value:
    if possible_classes(operands[0], form) & (SUBNORMAL_CLASSES | INFINITE_CLASSES):
        return anything(witness(result), form, operands)
    return _within(_ESTIMATE_PLACES, result, operands, form)


def _approximated(name: str, result: Value, operands: Sequence[Value], form: FloatFormat) -> Value:
    """The identities that LLVM uses, such as log(pow(x, y)) = y * log(x), hold only for ordinary numbers.

    It may also compute in single precision, or square an operand.
    """
    terms, sources = _terms_of(result, form), (result, *operands)
    is_ordinary = terms and _is_normal(result, form) and terms.span < min(form.bias // 2, F32.bias - 1)
    floats = operands[:1] if name in ("powi", "ldexp") else operands
    if not is_ordinary or any(_terms_of(each, form) is None for each in floats):
        return anything(witness(result), form, sources)
    if name.startswith("pow") and possible_classes(operands[0], form) != float_class(form.one, form):
        return anything(witness(result), form, sources)
    places = 1 << form.fraction_bits - min(_APPROXIMATE_BITS, form.fraction_bits // 2)
    return _within(places, result, sources, form)


def negated_terms(result: Value, operand: Value, form: FloatFormat) -> Value:
    """An fneg does not end the expression that may be regrouped."""
    if type(result) is Approximate and type(operand) is Approximate and (terms := operand.terms):
        low, high = map(form.negate, terms.ends)
        return replace(result, terms=terms._replace(ends=(high, low)))
    return result


def _log(bits: int, form: FloatFormat) -> float:
    """Of its magnitude. A zero or a subnormal may be what is left of anything below the normal numbers."""
    significand, exponent = form.decompose(max(form.absolute(bits), form.least_normal))
    return math.log2(significand) + exponent


def _terms_of(value: Value, form: FloatFormat) -> Terms | None:
    if type(value) is Approximate and value.terms and value.form is form:
        return value.terms
    ends = float_ends(value, form)
    if not ends or not all(map(form.is_finite, ends)):
        return None
    span = max((abs(_log(end, form)) for end in ends if not form.is_zero(end)), default=0)
    # In exp(a) * exp(b) = exp(a + b), the rounding of the sum counts once for each power of two.
    roundings = 1 + math.ceil(span) * (type(value) is Approximate)
    return Terms(ends, max(_log(end, form) for end in ends), span, roundings)


def _least_size(value: Value, form: FloatFormat) -> float:
    """Infinitely small if it may be anything but a normal number of one sign."""
    ends = float_ends(value, form)
    if not ends or (ends[0] ^ ends[1]) & form.sign_bit or not _is_normal(value, form):
        return -math.inf
    return min(_log(end, form) for end in ends)


def _sum_of_sizes(one: float, other: float) -> float:
    return max(one, other) + math.log2(1 + 2 ** -abs(one - other))


def _size_and_span(
    name: str, terms: Sequence[Terms], operands: Sequence[Value], form: FloatFormat
) -> tuple[float, float]:
    a, b = terms[0], terms[-1]
    if name in ("fadd", "fsub"):
        return _sum_of_sizes(a.size, b.size), max(a.span, b.span)
    if name == "fmul":
        return a.size + b.size, a.span + b.span
    if name in ("fma", "fmuladd"):
        return _sum_of_sizes(a.size + terms[1].size, b.size), max(a.span + terms[1].span, b.span)
    least = _least_size(operands[-1], form)
    if name == "sqrt":
        return a.size - least / 2, max(a.span, abs(least))
    return a.size + b.size - 2 * least, a.span + max(b.span, abs(least))


def _regrouped(name: str, result: Value, operands: Sequence[Value], form: FloatFormat) -> Value:
    """However the expression is regrouped, each rounding is off by at most a last place of its size.

    Where some grouping may overflow or underflow, or cancel a special value, the result may be anything.
    """
    bits = witness(result)
    terms = [found for operand in operands if (found := _terms_of(operand, form))]
    if len(terms) < len(operands):
        return anything(bits, form, operands)
    size, span = _size_and_span(name, terms, operands, form)
    roundings = sum(each.roundings for each in terms) + (_ESTIMATE_PLACES if name in ("fdiv", "sqrt") else 1)
    # LLVM also rewrites an operand that lacks the flag: sqrt(a) * sqrt(b), or (a / infinity) squared.
    is_sum = name in ("fadd", "fsub")
    is_extreme = max(size, span * (2 - is_sum) + math.log2(roundings)) > form.bias - 1
    is_zero = not is_sum and all(isinstance(each, int) and form.is_zero(each) for each in operands)
    if is_extreme or is_zero or roundings >> form.fraction_bits - 2:
        return anything(bits, form, operands)
    written = [
        interval(witness(operand), each.ends, form, ()) for operand, each in zip(operands, terms, strict=True)
    ]
    value = image(getattr(form, _REGROUPED[name]), written, form, form)
    if value is None or not (ends := float_ends(value, form)):
        return anything(bits, form, operands)
    ends = ends_of((*ends, bits), form)
    size = max(size, _log(0, form))
    error = form.compose(2 * roundings, math.ceil(size) - form.fraction_bits)
    loose = form.subtract(ends[0], error), form.add(ends[1], error)
    loose = (form.sign_bit if form.is_zero(loose[0]) else loose[0]), loose[1]
    return interval(bits, loose, form, operands, Terms(ends, size, span, roundings))
