"""LLVM's integer instructions and intrinsics on one lane, under their own names."""

import operator
from collections.abc import Callable
from functools import partial

from difftest.ir.llvm.opcodes import INTEGER_PREDICATES
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS, Int, concatenate
from difftest.lowerings.llvm_to_wasm.scalars.wide import absolute, divide_signed, divide_unsigned, multiply


def _swap_bytes(value: Int) -> Int:
    return concatenate([value.field(start, 8) for start in reversed(range(0, value.width, 8))])


def _reverse_bits(value: Int) -> Int:
    size = value.word.type.bits
    limbs = []
    for limb in reversed(value.limbs):
        part, step = Int(value.code, size, [limb]), size // 2
        while step:
            low_halves = ones(size) // ((1 << step) + 1)
            part = (part & low_halves) << step | part >> step & low_halves
            step //= 2
        limbs.append(part.word)
    whole = Int(value.code, size * len(limbs), limbs)
    return whole.field(whole.width - value.width, value.width)


def _funnel(direction: str, high: Int, low: Int, count: Int) -> Int:
    width = high.width
    if width in (32, LIMB_BITS) and high.word is low.word:
        return Int(high.code, width, [high.op(f"rot{direction}", high.word, count.word)])
    if count.bits is not None:
        count = count.like(count.bits % width)
    elif width & (width - 1):
        count = divide_unsigned(count, count.like(width))[1]
    else:
        count &= width - 1
    rest = count.like(width - 1) - count
    return high << count | low >> 1 >> rest if direction == "l" else high << 1 << rest | low >> count


def _signed_limit(is_negative: Int, like: Int) -> Int:
    return is_negative.choose(like.like(sign_bit(like.width)), sign_bit(like.width) - 1)


def _signed_sum_overflows(left: Int, right: Int) -> Int:
    total = left + right
    return ((total ^ left) & (total ^ right)).sign


def _signed_difference_overflows(left: Int, right: Int) -> Int:
    return ((left ^ right) & (left ^ (left - right))).sign


def _product_overflows(extend: Callable[[Int, int], Int], left: Int, right: Int) -> Int:
    width = 2 * left.width
    product = multiply(extend(left, width), extend(right, width))
    return product.ne(extend(product.resize(left.width), width))


def _shift_saturating_signed(value: Int, count: Int) -> Int:
    shifted = value << count
    return shifted.shift_right_signed(count).eq(value).choose(shifted, _signed_limit(value.sign, value))


def _three_way(order: str, left: Int, right: Int, width: int) -> Int:
    above, below = left.compare(f"{order}gt", right), left.compare(f"{order}lt", right)
    return above.resize(width) - below.resize(width)


def _by_predicate(method: Callable[[Int, str, Int], Int], predicate: str) -> Callable[[Int, Int], Int]:
    return lambda left, right: method(left, predicate, right)


# The result has the operands' width, or is one bit.
OPERATIONS: dict[str, Callable[..., Int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": multiply,
    "udiv": lambda a, b: divide_unsigned(a, b)[0],
    "urem": lambda a, b: divide_unsigned(a, b)[1],
    "sdiv": lambda a, b: divide_signed(a, b)[0],
    "srem": lambda a, b: divide_signed(a, b)[1],
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "ashr": Int.shift_right_signed,
    "select": Int.choose,
    **{f"icmp {predicate}": _by_predicate(Int.compare, predicate) for predicate in INTEGER_PREDICATES},
    "smin": _by_predicate(Int.pick, "slt"),
    "smax": _by_predicate(Int.pick, "sgt"),
    "umin": _by_predicate(Int.pick, "ult"),
    "umax": _by_predicate(Int.pick, "ugt"),
    "abs": absolute,
    "ctpop": Int.population,
    "ctlz": Int.leading_zeros,
    "cttz": Int.trailing_zeros,
    "bswap": _swap_bytes,
    "bitreverse": _reverse_bits,
    "fshl": partial(_funnel, "l"),
    "fshr": partial(_funnel, "r"),
    "uadd.overflows": lambda a, b: (a + b).compare("ult", a),
    "usub.overflows": lambda a, b: a.compare("ult", b),
    "umul.overflows": partial(_product_overflows, Int.resize),
    "sadd.overflows": _signed_sum_overflows,
    "ssub.overflows": _signed_difference_overflows,
    "smul.overflows": partial(_product_overflows, Int.resize_signed),
    "uadd.sat": lambda a, b: (a + b).compare("uge", a).choose(a + b, -1),
    "usub.sat": lambda a, b: a.compare("uge", b).choose(a - b, 0),
    "ushl.sat": lambda a, b: (a << b >> b).eq(a).choose(a << b, -1),
    "sadd.sat": lambda a, b: _signed_sum_overflows(a, b).choose(_signed_limit(a.sign, a), a + b),
    "ssub.sat": lambda a, b: _signed_difference_overflows(a, b).choose(_signed_limit(a.sign, a), a - b),
    "sshl.sat": _shift_saturating_signed,
    "ptrmask": lambda pointer, mask: pointer & (mask.resize(pointer.width) | ~ones(mask.width)),
    "nand": lambda a, b: ~(a & b),
    "uinc_wrap": lambda old, limit: old.compare("ult", limit).choose(old + 1, 0),
    "udec_wrap": lambda old, limit: (old.eq(0) | old.compare("ugt", limit)).choose(limit, old - 1),
    "usub_cond": lambda old, amount: old.compare("uge", amount).choose(old - amount, old),
}
# These take the result's width after their operands.
CONVERSIONS: dict[str, Callable[..., Int]] = {
    **dict.fromkeys(("trunc", "zext", "ptrtoint", "inttoptr"), Int.resize),
    "sext": Int.resize_signed,
    "scmp": partial(_three_way, "s"),
    "ucmp": partial(_three_way, "u"),
}
