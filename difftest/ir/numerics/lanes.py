"""Vectors packed into one integer, with lane 0 in the lowest bits."""

from collections.abc import Iterable


def split(vector: int, width: int, count: int) -> list[int]:
    mask = (1 << width) - 1
    return [vector >> shift & mask for shift in range(0, width * count, width)]


def join(lanes: Iterable[int], width: int) -> int:
    """Each lane is wrapped to the width, so it may be negative or too large."""
    mask = (1 << width) - 1
    vector = shift = 0
    for lane in lanes:
        vector |= (lane & mask) << shift
        shift += width
    return vector


def splat(lane: int, width: int, count: int) -> int:
    return join([lane] * count, width)


def extract(vector: int, width: int, index: int) -> int:
    return vector >> width * index & ((1 << width) - 1)


def insert(vector: int, width: int, index: int, lane: int) -> int:
    mask = (1 << width) - 1
    return vector & ~(mask << width * index) | (lane & mask) << width * index
