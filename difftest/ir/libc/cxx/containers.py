"""What std::list and the hashed containers leave to the library."""

from itertools import count
from math import floor, isqrt

from difftest.ir.libc.context import Context, is_same
from difftest.ir.libc.cxx.exceptions import runtime
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.stops import Exhausted
from difftest.ir.numerics.floats import F32
from difftest.ir.numerics.integers import wrap
from difftest.model.errors import UnsupportedError

_LIST_NODE = "_ZNSt8__detail15_List_node_base"
_NEXT, _PREVIOUS = 0, 1
_REHASH_POLICY = "_ZNKSt8__detail20_Prime_rehash_policy"
_FIRST_BUCKETS = 11
_MURMUR = 0xC6A4A7935BD1E995


def _link(libc: Context, first: Scalar, second: Scalar) -> None:
    libc.store_pointer(first, second, _NEXT)
    libc.store_pointer(second, first, _PREVIOUS)


@runtime(f"{_LIST_NODE}7_M_hookEPS0_", "v pp")
def _hook(libc: Context, node: Scalar, following: Scalar) -> None:
    _link(libc, libc.load_pointer(following, _PREVIOUS), node)
    _link(libc, node, following)


@runtime(f"{_LIST_NODE}9_M_unhookEv", "v p")
def _unhook(libc: Context, node: Scalar) -> None:
    _link(libc, libc.load_pointer(node, _PREVIOUS), libc.load_pointer(node, _NEXT))


@runtime(f"{_LIST_NODE}11_M_transferEPS0_S1_", "v ppp")
def _transfer(libc: Context, following: Scalar, first: Scalar, end: Scalar) -> None:
    if not is_same(following, end) and not is_same(first, end):
        last = libc.load_pointer(end, _PREVIOUS)
        _link(libc, libc.load_pointer(first, _PREVIOUS), end)
        _link(libc, libc.load_pointer(following, _PREVIOUS), first)
        _link(libc, last, following)


@runtime(f"{_LIST_NODE}10_M_reverseEv", "v p")
def _reverse(libc: Context, head: Scalar) -> None:
    node = head
    while True:
        libc.take_step()
        following, previous = libc.load_pointer(node, _NEXT), libc.load_pointer(node, _PREVIOUS)
        libc.store_pointer(node, previous, _NEXT)
        libc.store_pointer(node, following, _PREVIOUS)
        if is_same(node := following, head):
            return


@runtime(f"{_LIST_NODE}4swapERS0_S1_", "v pp")
def _swap(libc: Context, left: Scalar, right: Scalar) -> None:
    ends = [(libc.load_pointer(head, _NEXT), libc.load_pointer(head, _PREVIOUS)) for head in (left, right)]
    for old, new, (first, last) in zip((left, right), (right, left), ends, strict=True):
        is_empty = is_same(first, old)
        _link(libc, new, new if is_empty else first)
        _link(libc, new if is_empty else last, new)


def _load_factor(libc: Context, policy: Scalar) -> float:
    factor = F32.to_float(libc.load(policy, 32))
    if not 2**-20 < factor < 2**20:
        raise UnsupportedError("an extreme load factor")
    return factor


def _set_next_resize(libc: Context, policy: Scalar, buckets: int) -> None:
    libc.store(policy, floor(buckets * _load_factor(libc, policy)), libc.size_bits, libc.pointer_bytes)


@runtime(f"{_REHASH_POLICY}11_M_next_bktEm", "z pz")
def _next_bucket_count(libc: Context, policy: Scalar, least: int) -> int:
    """The next prime. libstdc++ skips some of the larger ones."""
    if not least:
        return 1
    if least >> 32:
        raise Exhausted("memory")
    prime = next(each for each in count(max(least, 2)) if all(each % it for it in range(2, isqrt(each) + 1)))
    _set_next_resize(libc, policy, prime)
    return prime


@runtime(f"{_REHASH_POLICY}14_M_need_rehashEmmm", "iz pzzz")
def _need_rehash(libc: Context, policy: Scalar, buckets: int, elements: int, added: int) -> tuple[int, int]:
    next_resize = libc.load(policy, libc.size_bits, libc.pointer_bytes)
    if elements + added > next_resize:
        needed = max(elements + added, 0 if next_resize else _FIRST_BUCKETS) / _load_factor(libc, policy)
        if needed >= buckets:
            return 1, _next_bucket_count(libc, policy, max(floor(needed) + 1, 2 * buckets))
        _set_next_resize(libc, policy, buckets)
    return 0, 0


@runtime("_ZSt11_Hash_bytesPKvmm", "z pzz")
def _hash_bytes(libc: Context, pointer: Scalar, size: int, seed: int) -> int:
    """MurmurHash64A."""

    def mixed(word: int) -> int:
        word = wrap(word * _MURMUR, 64)
        return word ^ word >> 47

    data, state = libc.memory.read_bytes(pointer, libc.host.charge_for(size)), wrap(seed ^ size * _MURMUR, 64)
    for start in range(0, size, 8):
        word = int.from_bytes(data[start : start + 8], "little")
        state = wrap((state ^ (mixed(word) * _MURMUR if start + 8 <= size else word)) * _MURMUR, 64)
    return mixed(state ^ state >> 47)
