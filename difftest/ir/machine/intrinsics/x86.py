"""The commonest integer intrinsics of SSE, AVX2 and AVX-512. No engine is asked to run them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from difftest.ir.machine.bitwise import shift
from difftest.ir.machine.instructions import lane_at
from difftest.ir.machine.integers import integer_comparison, integer_operation
from difftest.ir.machine.intrinsics.rows import Row, rows
from difftest.ir.machine.scalars import select
from difftest.ir.machine.sites import Function, Meaning, Site
from difftest.ir.machine.values import field, lanewise, lift, pack
from difftest.ir.numerics.integers import saturate_signed, saturate_unsigned, signed, wrap
from difftest.model.values import Value

_Vector = Sequence[Value]
_BLOCK_BITS = 128  # a wider register is so many blocks side by side
_LANE_BITS = {"b": 8, "w": 16, "d": 32, "q": 64}
_SHIFTS = {"psll": "shl", "psrl": "lshr", "psra": "ashr"}


def _shift(name: str, site: Site) -> Function:
    """The count is a scalar, one for each lane, or the low 64 bits of a vector. No count is too large."""
    width, counts = site.width, site.operands[1]
    by = lift(lambda bits, count: shift(name, width, bits, min(count, width)), width)
    if site.name.split(".")[2].endswith("v"):
        return lanewise(by)

    def operation(vector: _Vector, count: Any) -> _Vector:
        count = field(pack(count, width), 0, 64) if counts.lanes else count
        return tuple(by(lane, count) for lane in vector)

    return operation


def _average(site: Site) -> Function:
    return lanewise(lift(lambda a, b: a + b + 1 >> 1, site.width))


def _with_sign(site: Site) -> Function:
    width = site.width
    return lanewise(lift(lambda a, b: wrap(-a if signed(b, width) < 0 else a * bool(b), width), width))


def _multiply_add(site: Site) -> Function:
    def of_words(*words: int) -> int:
        a, b, c, d = (signed(word, 16) for word in words)
        return wrap(a * b + c * d, 32)

    def of_bytes(a: int, b: int, c: int, d: int) -> int:
        return saturate_signed(a * signed(b, 8) + c * signed(d, 8), 16)

    compute = lift(of_words if site.width == 16 else of_bytes, 2 * site.width)
    return lambda left, right: tuple(map(compute, left[::2], right[::2], left[1::2], right[1::2]))


def _by_block(site: Site, compute: Callable[[_Vector, _Vector], Iterable[Value]]) -> Function:
    size = _BLOCK_BITS // site.width
    return lambda left, right: tuple(
        lane
        for at in range(0, len(left), size)
        for lane in compute(left[at : at + size], right[at : at + size])
    )


def _horizontal(name: str, site: Site) -> Function:
    combine = integer_operation(name, site.width)
    return _by_block(site, lambda a, b: map(combine, (*a, *b)[::2], (*a, *b)[1::2]))


def _pack(site: Site) -> Function:
    width, saturate = site.result.lane_bits, saturate_signed if ".packss" in site.name else saturate_unsigned
    narrow = lift(lambda bits: saturate(signed(bits, 2 * width), width), width)
    return _by_block(site, lambda a, b: map(narrow, (*a, *b)))


def _shuffle_bytes(site: Site) -> Function:
    is_cleared = integer_comparison("slt", 8)

    def pick(block: _Vector, index: Value) -> Any:
        return select(is_cleared(index, 0), 0, lane_at(8, block, field(index, 0, 4)), 8)

    return _by_block(site, lambda block, indices: (pick(block, index) for index in indices))


def _row(
    name: str, meaning: Meaning, register: int, lane: int, result_lane: int = 0, count: str = ""
) -> list[Row]:
    operand, result = (f"v{register // bits}i{bits}" for bits in (lane, result_lane or lane))
    return rows(f"x86.{name}", "unknown_intrinsics", f"{operand} {count or operand} -> {result}", "", meaning)


def _shift_rows() -> Iterator[Row]:
    for (stem, name), letter, register in product(_SHIFTS.items(), "wdq", (128, 256, 512)):
        lane, meaning = _LANE_BITS[letter], partial(_shift, name)
        is_new = register == 512 or (stem, letter) == ("psra", "q")
        family, size = ("avx512", f".{register}") if is_new else ("sse2" if register == 128 else "avx2", "")
        yield from _row(
            f"{family}.{stem}.{letter}{size}", meaning, register, lane, count=f"v{128 // lane}i{lane}"
        )
        yield from _row(f"{family}.{stem}i.{letter}{size}", meaning, register, lane, count="i32")
        family, size = (
            ("avx512", f".{register}") if is_new or letter == "w" else ("avx2", ".256" * (register == 256))
        )
        yield from _row(f"{family}.{stem}v.{letter}{size}", meaning, register, lane)


# For registers of 128, 256 and 512 bits: the names; then the meaning, and the bits of the lanes in and out.
# fmt: off
_OTHERS: list[tuple[str, Meaning, int, int]] = [
    ("sse2.pavg.b avx2.pavg.b avx512.pavg.b.512", _average, 8, 8),
    ("sse2.pavg.w avx2.pavg.w avx512.pavg.w.512", _average, 16, 16),
    ("ssse3.psign.b.128 avx2.psign.b", _with_sign, 8, 8),
    ("ssse3.psign.w.128 avx2.psign.w", _with_sign, 16, 16),
    ("ssse3.psign.d.128 avx2.psign.d", _with_sign, 32, 32),
    ("ssse3.phadd.w.128 avx2.phadd.w", partial(_horizontal, "add"), 16, 16),
    ("ssse3.phadd.d.128 avx2.phadd.d", partial(_horizontal, "add"), 32, 32),
    ("ssse3.phsub.w.128 avx2.phsub.w", partial(_horizontal, "sub"), 16, 16),
    ("ssse3.phsub.d.128 avx2.phsub.d", partial(_horizontal, "sub"), 32, 32),
    ("sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512", _multiply_add, 16, 32),
    ("ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512", _multiply_add, 8, 16),
    ("sse2.packsswb.128 avx2.packsswb avx512.packsswb.512", _pack, 16, 8),
    ("sse2.packuswb.128 avx2.packuswb avx512.packuswb.512", _pack, 16, 8),
    ("sse2.packssdw.128 avx2.packssdw avx512.packssdw.512", _pack, 32, 16),
    ("sse41.packusdw avx2.packusdw avx512.packusdw.512", _pack, 32, 16),
    ("ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b.512", _shuffle_bytes, 8, 8),
]
# fmt: on
ROWS = [
    *_shift_rows(),
    *(
        row
        for names, meaning, lane, result_lane in _OTHERS
        for at, name in enumerate(names.split())
        for row in _row(name, meaning, _BLOCK_BITS << at, lane, result_lane)
    ),
]
