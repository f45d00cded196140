"""A screen: thousands of calls of one function, which builds of a case run natively and only digest.

Digests are compared with one another and never judged. They pick the calls that the reference looks at.
"""

from dataclasses import dataclass
from typing import NamedTuple

from difftest.model.cases import Call
from difftest.model.values import Shape

# A call's digest has a byte for each of so many shares of its output, so that one result which is often
# open does not hide the others. Each byte is odd if the call returned.
DIGEST_BYTES = 16
NOT_RUN, STOPPED = 0, 2


class Watch(NamedTuple):
    """A part of a Wasm memory or of a global variable. It is put back before each call, and read after."""

    name: str
    offset: int
    size: int


@dataclass(frozen=True)
class Screen:
    function: str
    params: tuple[Shape, ...]
    rows: int  # each is a call
    columns: tuple[bytes, ...]  # for each parameter, its argument in every row, as `packed` gives it
    watches: tuple[Watch, ...]
    is_open: bool  # whether the reference has seen it give an open value, in which builds may differ

    def call_at(self, row: int) -> Call:
        return Call(self.function, tuple(map(_unpacked, self.params, self.columns, [row] * len(self.params))))


def lane_bytes(shape: Shape) -> int:
    """A power of two. The bits above a lane's own may hold anything."""
    return 1 << ((shape.lane_bits - 1) // 8).bit_length()


def value_bytes(shape: Shape) -> int:
    return lane_bytes(shape) * (shape.lanes or 1)


def packed(shape: Shape, bits: int) -> bytes:
    mask, size = (1 << shape.lane_bits) - 1, lane_bytes(shape)
    lanes = (bits >> shape.lane_bits * at & mask for at in range(shape.lanes or 1))
    return b"".join(lane.to_bytes(size, "little") for lane in lanes)


def _unpacked(shape: Shape, column: bytes, row: int) -> int:
    mask, size, start = (1 << shape.lane_bits) - 1, lane_bytes(shape), row * value_bytes(shape)
    lanes = (column[start + size * at : start + size * (at + 1)] for at in range(shape.lanes or 1))
    return sum(
        (int.from_bytes(lane, "little") & mask) << shape.lane_bits * at for at, lane in enumerate(lanes)
    )
