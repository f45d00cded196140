"""LLVM's float instructions and intrinsics on one lane, under their own names.

Wasm's NaN results are among those that LLVM allows, so they are passed on as they are.
"""

from collections.abc import Callable
from functools import partial

from difftest.ir.llvm.opcodes import FLOAT_PREDICATES
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones
from difftest.lowerings.llvm_to_wasm.backend.graph import Word
from difftest.lowerings.llvm_to_wasm.scalars import softfloat
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS, Int
from difftest.lowerings.llvm_to_wasm.scalars.softfloat import form_of, is_nan, magnitude, with_sign

_HALF, _SINGLE = FORMAT_OF_WIDTH[16], FORMAT_OF_WIDTH[32]
_NATIVE_WIDTHS = (32, 64)
# Each predicate as Wasm's relations, of which one must hold, and whether the answer is then inverted.
RELATIONS: dict[str, tuple[tuple[str, ...], bool]] = {
    **{f"o{relation}": ((relation,), False) for relation in ("eq", "lt", "le", "gt", "ge")},
    "une": (("ne",), False),
    "ult": (("ge",), True),
    "ule": (("gt",), True),
    "ugt": (("le",), True),
    "uge": (("lt",), True),
    "one": (("lt", "gt"), False),
    "ueq": (("lt", "gt"), True),
    "ord": (("lt", "ge"), False),
    "uno": (("lt", "ge"), True),
    "false": ((), False),
    "true": ((), True),
}


def as_float(value: Int) -> Word:
    """An f32 or an f64."""
    return value.code.op(f"f{value.width}.reinterpret_i{value.width}", value.word)


def _bits(like: Int, number: Word) -> Int:
    width = number.type.bits
    return Int(like.code, width, [like.code.op(f"i{width}.reinterpret_f{width}", number)])


def _one(like: Int) -> Int:
    return like.like(form_of(like).one)


def _negate(value: Int) -> Int:
    return _native("neg", value) if value.width in _NATIVE_WIDTHS else value ^ form_of(value).sign_bit


def _absolute(value: Int) -> Int:
    return _native("abs", value) if value.width in _NATIVE_WIDTHS else magnitude(value)


def _copy_sign(value: Int, sign: Int) -> Int:
    if value.width in _NATIVE_WIDTHS:
        return _native("copysign", value, sign)
    return with_sign(sign.sign, magnitude(value))


def _native(name: str, *operands: Int) -> Int:
    first = operands[0]
    return _bits(first, first.code.op(f"f{first.width}.{name}", *map(as_float, operands)))


_IN_SOFTWARE: dict[str, Callable[..., Int]] = {
    "add": lambda a, b: softfloat.fused_multiply_add(a, _one(a), b),
    "sub": lambda a, b: softfloat.fused_multiply_add(a, _one(a), _negate(b)),
    "mul": lambda a, b: softfloat.fused_multiply_add(a, b, a.like(form_of(a).sign_bit)),
    "div": softfloat.divide,
    "sqrt": softfloat.square_root,
    "min": lambda a, b: softfloat.extreme(a, b, "min"),
    "max": lambda a, b: softfloat.extreme(a, b, "max"),
}


def _arithmetic(name: str, *operands: Int) -> Int:
    """Wasm's operator of this name, in any format."""
    width = operands[0].width
    if width in _NATIVE_WIDTHS:
        return _native(name, *operands)
    if width == _HALF.width:  # a float has over twice the precision, so rounding twice does no harm
        return _convert(_native(name, *map(_widen_half, operands)), width)
    if name in _IN_SOFTWARE:
        return _IN_SOFTWARE[name](*operands)
    return softfloat.round_to_integral(operands[0], name)


def _widen_half(value: Int) -> Int:
    """The bits, moved to their places in a float, are the right number but for the difference in bias."""
    moved = magnitude(value).resize(32) << (_SINGLE.fraction_bits - _HALF.fraction_bits)
    factor = moved.like((2 * _SINGLE.bias - _HALF.bias) << _SINGLE.fraction_bits)
    special = is_nan(value).choose(moved.like(_SINGLE.nan), _SINGLE.infinity)
    is_finite = magnitude(value).compare("ult", _HALF.infinity)
    return with_sign(value.sign, is_finite.choose(_native("mul", moved, factor), special))


def _convert(value: Int, width: int) -> Int:
    if value.width == _HALF.width:
        value = _widen_half(value)
    if value.width == width:
        return value
    if value.width in _NATIVE_WIDTHS and width in _NATIVE_WIDTHS:
        return _bits(
            value, value.code.op("f32.demote_f64" if width == 32 else "f64.promote_f32", as_float(value))
        )
    return softfloat.convert(value, width)


def _relation(name: str, left: Int, right: Int) -> Int:
    if left.width not in _NATIVE_WIDTHS:
        return softfloat.compare(name, left, right)
    return Int(left.code, 1, [left.code.op(f"f{left.width}.{name}", as_float(left), as_float(right))])


def _compare(predicate: str, left: Int, right: Int) -> Int:
    relations, is_inverted = RELATIONS[predicate]
    holds = Int.literal(left.code, 1, 0)
    for relation in relations:
        holds |= _relation(relation, left, right)
    return ~holds if is_inverted else holds


def _prefer_number(name: str, left: Int, right: Int) -> Int:
    return _arithmetic(name, is_nan(left).choose(right, left), is_nan(right).choose(left, right))


def _round_away(value: Int) -> Int:
    whole, form = _arithmetic("trunc", value), form_of(value)
    half = value.like(form.one - (1 << form.fraction_bits))
    goes_on = _relation("ge", _absolute(_arithmetic("sub", value, whole)), half)
    return goes_on.choose(_arithmetic("add", whole, _copy_sign(_one(value), value)), whole)


def _from_integer(sign: str, value: Int, width: int) -> Int:
    if not value.is_narrow or width not in _NATIVE_WIDTHS:
        return softfloat.from_integer(value, width, sign == "s")
    word = value.signed_limbs()[0] if sign == "s" else value.word
    return _bits(value, value.code.op(f"f{width}.convert_{word.type}_{sign}", word))


def _to_integer(sign: str, saturates: bool, value: Int, width: int) -> Int:
    """Never traps: a number that does not fit only gives poison."""
    if value.width == _HALF.width:
        value = _widen_half(value)
    if width > LIMB_BITS or value.width not in _NATIVE_WIDTHS:
        return softfloat.to_integer(value, width, sign == "s")
    size = 32 if width <= 32 else 64
    whole = Int(
        value.code, size, [value.code.op(f"i{size}.trunc_sat_f{value.width}_{sign}", as_float(value))]
    )
    if saturates and width < size:
        most = ones(width - 1)
        whole = whole.pick("slt", most).pick("sgt", ~most) if sign == "s" else whole.pick("ult", ones(width))
    return whole.resize(width)


def is_in_classes(classes: int, value: Int) -> Int:
    """`llvm.is.fpclass`."""
    form, size = form_of(value), magnitude(value)
    least_normal = 1 << form.fraction_bits

    def within(start: int, stop: int) -> Int:
        return size.compare("uge", start) & size.compare("ult", stop)

    # From the outside in, as the classes of negative numbers are listed.
    kinds = [size.eq(form.infinity), within(least_normal, form.infinity), within(1, least_normal), size.eq(0)]
    tests = [
        within(form.infinity + 1, form.nan),
        size.compare("uge", form.nan),
        *(kind & value.sign for kind in kinds),
        *(kind & ~value.sign for kind in reversed(kinds)),
    ]
    if classes & 3 == 3:
        tests[:2] = [is_nan(value)] * 2
    result = Int.literal(value.code, 1, 0)
    for bit, test in enumerate(tests):
        if classes >> bit & 1:
            result |= test
    return result


_to_signed = partial(_to_integer, "s", False)
# The result has the first operand's width, or is one bit. `ftrunc` is `llvm.trunc`.
OPERATIONS: dict[str, Callable[..., Int]] = {
    **{f"f{name}": partial(_arithmetic, name) for name in ("add", "sub", "mul", "div", "trunc")},
    **{name: partial(_arithmetic, name) for name in ("sqrt", "floor", "ceil")},
    **dict.fromkeys(("rint", "nearbyint", "roundeven"), partial(_arithmetic, "nearest")),
    **{f"fcmp {predicate}": partial(_compare, predicate) for predicate in FLOAT_PREDICATES},
    **dict.fromkeys(("minnum", "minimumnum"), partial(_prefer_number, "min")),
    **dict.fromkeys(("maxnum", "maximumnum"), partial(_prefer_number, "max")),
    "minimum": partial(_arithmetic, "min"),
    "maximum": partial(_arithmetic, "max"),
    "fneg": _negate,
    "fabs": _absolute,
    "copysign": _copy_sign,
    "round": _round_away,
    "canonicalize": lambda a: _arithmetic("mul", a, _one(a)),
    "frem": softfloat.remainder,
    "fma": softfloat.fused_multiply_add,
    "ldexp": softfloat.scale,
    "frexp.fraction": lambda a: softfloat.scale(a, -softfloat.binary_exponent(a)),
}
# These take the result's width after their operand.
CONVERSIONS: dict[str, Callable[..., Int]] = {
    "fpext": _convert,
    "fptrunc": _convert,
    "sitofp": partial(_from_integer, "s"),
    "uitofp": partial(_from_integer, "u"),
    "fptosi": _to_signed,
    "fptoui": partial(_to_integer, "u", False),
    "fptosi.sat": partial(_to_integer, "s", True),
    "fptoui.sat": partial(_to_integer, "u", True),
    **dict.fromkeys(("lround", "llround"), lambda a, width: _to_signed(_round_away(a), width)),
    **dict.fromkeys(("lrint", "llrint"), lambda a, width: _to_signed(_arithmetic("nearest", a), width)),
    "frexp.exponent": lambda a, width: softfloat.binary_exponent(a).resize_signed(width),
}
