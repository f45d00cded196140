"""qsort and bsearch. They compare the same pairs as glibc's merge sort and binary search."""

from collections.abc import Callable

from difftest.ir.libc.context import Context
from difftest.ir.libc.heap import allocate
from difftest.ir.libc.table import models
from difftest.ir.machine.integers import integer_comparison
from difftest.ir.machine.pointers import Scalar
from difftest.model.values import Value


def _is(libc: Context, order: Value, predicate: str) -> bool:
    return bool(libc.memory.decide(integer_comparison(predicate, libc.int_bits)(order, 0), "branch on"))


def _merge_sorted(items: list[int], is_after: Callable[[int, int], bool]) -> list[int]:
    if len(items) < 2:
        return items
    middle = len(items) // 2
    left, right = (_merge_sorted(half, is_after)[::-1] for half in (items[:middle], items[middle:]))
    merged = []
    while left and right:
        merged.append((right if is_after(left[-1], right[-1]) else left).pop())
    return merged + left[::-1] + right[::-1]


@models("qsort", "v pzzp")
@models("qsort_r", "v pzzpp")
def _qsort(libc: Context, base: Scalar, count: int, size: int, compare: Scalar, *extra: Scalar) -> None:
    if count < 2 or not size:
        return
    first = libc.memory.checked(base, count * size, 1, write=False)

    def is_after(left: int, right: int) -> bool:
        return _is(libc, libc.call_back(compare, (first.moved(left), first.moved(right), *extra), "i"), "sgt")

    offsets = _merge_sorted(list(range(0, count * size, size)), is_after)
    unsorted = allocate(libc, count * size)
    libc.copy(unsorted, first, count * size)
    for index, offset in enumerate(offsets):
        libc.copy(first.moved(index * size), unsorted.moved(offset), size)
    libc.memory.release(unsorted.allocation)


@models("bsearch", "p ppzzp")
def _bsearch(libc: Context, key: Scalar, base: Scalar, count: int, size: int, compare: Scalar) -> Scalar:
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        element = libc.at(base, middle * size)
        order = libc.call_back(compare, (key, element), "i")
        if _is(libc, order, "eq"):
            return element
        low, high = (low, middle) if _is(libc, order, "slt") else (middle + 1, high)
    return 0
