"""Lengths, comparisons and searches.

LLVM rewrites these into each other and into plain loads, so each reads no further than the first character
that decides it. An open character before that one makes the result open.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from difftest.ir.libc.context import Context, is_same
from difftest.ir.libc.table import models
from difftest.ir.machine.bitwise import bounds
from difftest.ir.machine.pointers import Pointer, Scalar, pointer_to_integer
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import Undef, derived, is_poison, mask_of, may_be, poison
from difftest.ir.numerics.integers import ones, signed, wrap
from difftest.model.values import Value, witness


class _Scan:
    """Follows the execution at hand, and notes the characters with which another may go otherwise."""

    def __init__(self, libc: Context) -> None:
        self._libc = libc
        self.doubts: list[Value] = []

    def doubt(self, *characters: Value) -> None:
        is_concrete = self._libc.memory.concrete
        self.doubts += (
            each
            for each in characters
            if not isinstance(each, int) and (not is_concrete or is_poison(each) or type(each) is Undef)
        )

    def equal(self, left: Value, right: Value) -> bool:
        if type(left) is int and type(right) is int:
            return left == right
        differ = (witness(left) ^ witness(right)) & ~(mask_of(left) | mask_of(right))
        if not differ and (not isinstance(right, int) or may_be(left, right)):
            self.doubt(left, right)
        return witness(left) == witness(right) or is_poison(left) or is_poison(right)

    def result(self, found: Scalar, bits: int) -> Scalar:
        if any(map(is_poison, self.doubts)):
            return poison(bits)
        if self.doubts:
            return derived(wrap(witness(pointer_to_integer(found)), bits), ones(bits), self.doubts)
        return found


def length(libc: Context, text: Scalar, limit: int | None = None, unit: int = 1) -> int:
    """Of a string that is about to be copied, so that it must be decided."""
    return libc.decide(pointer_to_integer(_length(libc, text, limit, unit)))


@models("strlen", "z p")
@models("strnlen", "z pz")
def _length(libc: Context, text: Scalar, limit: int | None = None, unit: int = 1) -> Scalar:
    if unit == 1:
        try:
            return len(libc.read_string(text, limit))
        except (Undefined, Undetermined):
            pass  # an open byte may yet be surely not zero
    scan, count = _Scan(libc), 0
    for character in libc.walk(text, limit, unit):
        if scan.equal(character, 0):
            break
        count += 1
    return scan.result(count, libc.size_bits)


@models("wcslen", "z p")
@models("wcsnlen", "z pz")
def _wide_length(libc: Context, text: Scalar, limit: int | None = None) -> Scalar:
    return _length(libc, text, limit, libc.wchar_bytes)


def _order(libc: Context, pairs: Iterable[tuple[Value, Value]], *, ends_at_zero: bool) -> Scalar:
    """C fixes only the sign, and LLVM's folding differs from glibc in the rest."""
    scan, bits = _Scan(libc), libc.int_bits
    for left, right in pairs:
        if scan.equal(left, right):
            if is_poison(left) or is_poison(right) or (ends_at_zero and scan.equal(left, 0)):
                break
            continue
        difference = max(-ones(bits - 1), min(witness(left) - witness(right), ones(bits - 1)))
        (left_low, left_high), (right_low, right_high) = bounds(left), bounds(right)
        if scan.doubts:
            return scan.result(difference, bits)
        if left_high < right_low:
            return libc.some(wrap(difference, bits), ones(bits - 1))
        return libc.some_but_zero(wrap(difference, bits), may_be_negative=left_low <= right_high)
    return scan.result(0, bits)


@models("strcmp strcoll", "i pp")
@models("strncmp", "i ppz")
def _strcmp(libc: Context, left: Scalar, right: Scalar, limit: int | None = None) -> Scalar:
    pairs = zip(libc.walk(left, limit), libc.walk(right, limit), strict=True)
    return _order(libc, pairs, ends_at_zero=True)


@models("strcasecmp", "i pp")
@models("strncasecmp", "i ppz")
def _strcasecmp(libc: Context, left: Scalar, right: Scalar, limit: int | None = None) -> Scalar:
    def lowered(text: Scalar) -> Iterator[int]:
        return (bytes([libc.decide(each)]).lower()[0] for each in libc.walk(text, limit))

    return _order(libc, zip(lowered(left), lowered(right), strict=True), ends_at_zero=True)


@models("wcscmp wcscoll", "i pp")
@models("wcsncmp", "i ppz")
def _wcscmp(
    libc: Context, left: Scalar, right: Scalar, limit: int | None = None, *, ends_at_zero: bool = True
) -> Scalar:
    def characters(text: Scalar) -> Iterator[int]:
        unit = libc.wchar_bytes
        return (signed(libc.decide(each), 8 * unit) for each in libc.walk(text, limit, unit))

    return _order(libc, zip(characters(left), characters(right), strict=True), ends_at_zero=ends_at_zero)


models("wmemcmp", "i ppz")(partial(_wcscmp, ends_at_zero=False))


@models("memcmp", "i ppz")
def _memcmp(libc: Context, left: Scalar, right: Scalar, size: int) -> Scalar:
    """Unlike the others it may read all of both sides."""
    if not size:
        return 0
    wholes = [libc.memory.load(side, 8 * size) for side in (left, right)]
    libc.host.charge_for(size)
    if isinstance(wholes[0], int) and isinstance(wholes[1], int):
        first, second = (witness(whole).to_bytes(size, libc.memory.byte_order) for whole in wholes)
        skipped = size if first == second else size - _bytes_from_first_difference(first, second)
        return _order(
            libc, islice(zip(first[skipped:], second[skipped:], strict=True), 1), ends_at_zero=False
        )
    order = _order(libc, _unless_same_pointers(libc, left, right, size), ends_at_zero=False)
    if any(map(is_poison, wholes)) and not is_poison(order) and not libc.memory.concrete:
        # LLVM turns strcmp, which stops before it, into memcmp; and memcmp into loads, which do not.
        raise Undetermined("memcmp of poison after the first difference")
    return order


def _bytes_from_first_difference(first: bytes, second: bytes) -> int:
    return ((int.from_bytes(first, "big") ^ int.from_bytes(second, "big")).bit_length() + 7) // 8


def _unless_same_pointers(
    libc: Context, left: Scalar, right: Scalar, size: int
) -> Iterator[tuple[Value, Value]]:
    """An address is open, and yet equal to itself."""
    step = libc.pointer_bytes
    for offset in range(0, size, step):
        places, count = (libc.at(left, offset), libc.at(right, offset)), min(step, size - offset)
        held = [libc.load_pointer(place) for place in places] if count == step else [0, 0]
        if not (isinstance(held[0], Pointer) and is_same(*held)):
            yield from zip(*(libc.walk(place, count) for place in places), strict=True)


@models("bcmp __memcmpeq", "i ppz")
def _bcmp(libc: Context, left: Scalar, right: Scalar, size: int) -> Scalar:
    order = pointer_to_integer(_memcmp(libc, left, right, size))
    return order if may_be(order, 0) else libc.some_but_zero(witness(order), may_be_negative=True)


def _find(
    libc: Context, start: Scalar, wanted: Value, limit: int | None, unit: int, *, in_string: bool = False
) -> Scalar:
    scan = _Scan(libc)
    if is_poison(wanted):  # LLVM may compare it even where there is nothing to search
        scan.doubt(wanted)
    for index, character in enumerate(libc.walk(start, limit, unit)):
        if scan.equal(character, wanted):
            return scan.result(libc.at(start, index * unit), libc.pointer_bits)
        if in_string and scan.equal(character, 0):
            break
    return scan.result(0, libc.pointer_bits)


@models("memchr", "p pcz")
@models("rawmemchr", "p pc")
def memchr(libc: Context, data: Scalar, byte: Value, size: int | None = None) -> Scalar:
    return _find(libc, data, byte, size, 1)


@models("memrchr", "p pcz")
def _memrchr(libc: Context, data: Scalar, byte: Value, size: int, unit: int = 1) -> Scalar:
    if not size:
        return _find(libc, data, byte, 0, unit)
    libc.require_readable(data, size * unit)
    return _find(libc, libc.at(data, (size - 1) * unit), byte, size, -unit)


@models("strchr index", "p pc")
def _strchr(libc: Context, text: Scalar, byte: Value) -> Scalar:
    return _find(libc, text, byte, None, 1, in_string=True)


@models("strchrnul", "p pc")
def _strchrnul(libc: Context, text: Scalar, byte: Value) -> Scalar:
    return _strchr(libc, text, byte) or libc.at(text, length(libc, text))


@models("strrchr rindex", "p pc")
def _strrchr(libc: Context, text: Scalar, byte: Value) -> Scalar:
    return _memrchr(libc, text, byte, length(libc, text) + 1)


@models("wcschr", "p pi")
@models("wmemchr", "p piz")
def _wcschr(libc: Context, text: Scalar, wanted: int, size: int | None = None) -> Scalar:
    unit = libc.wchar_bytes
    return _find(libc, text, wrap(wanted, 8 * unit), size, unit, in_string=size is None)


@models("wcsrchr", "p pi")
def _wcsrchr(libc: Context, text: Scalar, wanted: int) -> Scalar:
    unit = libc.wchar_bytes
    return _memrchr(libc, text, wrap(wanted, 8 * unit), length(libc, text, None, unit) + 1, unit)


def read_while(libc: Context, text: Scalar, accepts: Callable[[int], bool]) -> bytes:
    """The start of a string, for as long as its bytes are accepted."""
    taken = bytearray()
    for each in libc.walk(text):
        if not (byte := libc.decide(each)) or not accepts(byte):
            break
        taken.append(byte)
    return bytes(taken)


@models("strspn", "z pp")
def strspn(libc: Context, text: Scalar, accepted: Scalar) -> int:
    return len(read_while(libc, text, libc.read_string(accepted).__contains__))


@models("strcspn", "z pp")
def strcspn(libc: Context, text: Scalar, rejected: Scalar) -> int:
    stops = libc.read_string(rejected)
    return len(read_while(libc, text, lambda byte: byte not in stops))


@models("strpbrk", "p pp")
def strpbrk(libc: Context, text: Scalar, wanted: Scalar) -> Scalar:
    place = libc.at(text, strcspn(libc, text, wanted))
    return place if libc.load(place, 8) else 0


@models("strstr", "p pp")
def _strstr(libc: Context, text: Scalar, wanted: Scalar, fold: Callable[[bytes], bytes] = bytes) -> Scalar:
    needle, seen = fold(libc.read_string(wanted)), bytearray()

    def goes_on(byte: int) -> bool:
        seen.extend(fold(bytes([byte])))
        return not seen.endswith(needle)

    libc.require_readable(text, 1)
    if needle:
        read_while(libc, text, goes_on)
    return libc.at(text, len(seen) - len(needle)) if seen.endswith(needle) else 0


models("strcasestr", "p pp")(partial(_strstr, fold=bytes.lower))


@models("memmem", "p pzpz")
def _memmem(libc: Context, data: Scalar, size: int, wanted: Scalar, wanted_size: int) -> Scalar:
    read = libc.memory.read_bytes
    offset = read(data, libc.host.charge_for(size)).find(read(wanted, wanted_size))
    return 0 if offset < 0 else libc.at(data, offset)
