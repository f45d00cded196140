"""The machine that an LLVM or dialect program is written for: how it lays values out in memory."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from difftest.ir.triples import data_layout_of

_DEFAULT_TRIPLE = "x86_64-unknown-linux-gnu"
# What LLVM assumes of everything that a data layout does not mention.
_UNMENTIONED = (
    "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64"
)
_SIZED_SPEC = re.compile(r"(p[eu]*|[ifvaAGP]|ni)([0-9]{0,8})((?::[0-9]{1,8})*)")
# They have no effect on where a value's bytes are.
_SPEC_WITHOUT_EFFECT = re.compile(r"e|m:[a-z]|(S|F[in])[0-9]+|n[0-9]+(:[0-9]+)*|s[0-9:]*")


def align_up(offset: int, align: int) -> int:
    return -(-offset // align) * align


class Layout(NamedTuple):
    size: int  # the bytes that a load or a store touches: 3 for an i24
    align: int
    offsets: tuple[int, ...] = ()  # of a struct's fields
    preferred_align: int = 1  # of a variable that states none, where that is more than `align`

    @property
    def stride(self) -> int:
        """The bytes that it takes in an array, on the stack or as a global: 4 for an i24."""
        return align_up(self.size, self.align)


class AddressSpace(NamedTuple):
    bits: int  # of a pointer
    align: int
    index_bits: int  # of the offsets that getelementptr adds
    is_integral: bool = True  # whether a pointer's bits are a stable address
    preferred_align: int = 1


class Target:
    """What an LLVM data layout says. Get one from `target_for`, so that equal targets are one object."""

    malloc_align = 16
    float_result_registers = 2  # x86 returns further floats on the x87 stack, which quiets a signalling NaN

    def __init__(self, triple: str, data_layout: str, index_bits: int) -> None:
        self.triple = triple
        self.data_layout = data_layout  # as LLVM writes it
        self.byte_order: Literal["little", "big"] = "little"
        self.alloca_space = self.global_space = self.program_space = 0
        self._aligns: dict[str, dict[int, tuple[int, int]]] = {kind: {} for kind in "ifva"}
        self._spaces: dict[int, AddressSpace] = {}
        self._non_integral: set[int] = set()
        for spec in _UNMENTIONED.split("-") + (data_layout.split("-") if data_layout else []):
            try:
                self._read(spec)
            except (ValueError, IndexError):
                raise ValueError(f"a data layout cannot have the part {spec!r}") from None
        self.pointer_bits = self.pointer().bits
        self.index_bits = index_bits or self.pointer_bits  # of MLIR's `index`

    def _read(self, spec: str) -> None:
        found = _SIZED_SPEC.fullmatch(spec)
        if not found:
            if spec == "E":
                self.byte_order = "big"
            elif not _SPEC_WITHOUT_EFFECT.fullmatch(spec):
                raise ValueError
            return
        kind, number, rest = found[1], int(found[2] or 0), [int(part) for part in found[3].split(":")[1:]]
        if kind in self._aligns:
            self._aligns[kind][number] = _bytes(rest[0] or 8 * (kind == "a")), _bytes(rest[-1] or 8)
        elif kind[0] == "p":
            bits, align, preferred, index_bits = (*rest, *(rest[1], rest[0])[len(rest) - 2 :])
            if not 0 < index_bits <= bits:
                raise ValueError
            self._spaces[number] = AddressSpace(
                bits, _bytes(align), index_bits, kind == "p", _bytes(preferred)
            )
        elif kind == "ni":
            self._non_integral.update(rest)
        elif kind == "A":
            self.alloca_space = number
        elif kind == "G":
            self.global_space = number
        else:
            self.program_space = number

    @property
    def architecture(self) -> str:
        """The triple's first part: "x86_64". Empty if it names none."""
        return self.triple.partition("-")[0].replace("unknown", "")

    @property
    def is_x86_64_abi(self) -> bool:
        """Whether arguments are passed as on x86-64 Linux, which is assumed where no machine is named."""
        is_x86_64 = self.architecture in ("", "x86_64", "amd64") and self.pointer_bits == 64
        is_windows = re.search("windows|win32|mingw|cygwin|uefi", self.triple)
        return is_x86_64 and self.byte_order == "little" and not is_windows

    def pointer(self, space: int = 0) -> AddressSpace:
        found = self._spaces.get(space) or self._spaces[0]
        return found._replace(is_integral=False) if space in self._non_integral else found

    def pointer_layout(self, space: int = 0) -> Layout:
        pointer = self.pointer(space)
        return Layout((pointer.bits + 7) // 8, pointer.align, (), pointer.preferred_align)

    def scalar_layout(self, bits: int) -> Layout:
        """Of an integer, which is aligned as the next wider one that the layout lists, or else the widest."""
        listed = self._aligns["i"]
        align, preferred = listed[min((width for width in listed if width >= bits), default=max(listed))]
        return Layout((bits + 7) // 8, align, (), preferred)

    def float_layout(self, bits: int) -> Layout:
        return self._listed_or_natural("f", bits)

    def vector_layout(self, bits: int) -> Layout:
        """Lanes are packed bit by bit."""
        return self._listed_or_natural("v", bits)

    def _listed_or_natural(self, kind: str, bits: int) -> Layout:
        size = (bits + 7) // 8
        natural = 1 << (size - 1).bit_length()
        align, preferred = self._aligns[kind].get(bits, (natural, natural))
        return Layout(size, align, (), preferred)

    def struct_layout(self, fields: Iterable[Layout], *, packed: bool) -> Layout:
        end, align, offsets = 0, 1, []
        for field in fields:
            field_align = 1 if packed else field.align
            offsets.append(align_up(end, field_align))
            end, align = offsets[-1] + field.stride, max(align, field_align)
        least, preferred = self._aligns["a"][0]
        return Layout(align_up(end, align), 1 if packed else max(align, least), tuple(offsets), preferred)

    def __reduce__(self) -> tuple[object, tuple[str, str, int]]:
        return target_for, (self.triple, self.data_layout, self.index_bits)

    def __repr__(self) -> str:
        return f"<target {self.triple} {self.data_layout}>"


def _bytes(align_bits: int) -> int:
    if align_bits < 8 or align_bits.bit_count() != 1:
        raise ValueError
    return align_bits // 8


_interned = cache(Target)


@cache
def target_for(triple: str = "", data_layout: str = "", index_bits: int = 0) -> Target:
    """With no layout the triple decides, and with neither it is x86-64.

    Raises ValueError if the layout is malformed, and UnsupportedError if it is needed and not known.
    """
    if not triple and not data_layout:
        triple = _DEFAULT_TRIPLE
    data_layout = data_layout or data_layout_of(triple)
    if triple == "" and data_layout == data_layout_of(_DEFAULT_TRIPLE):
        triple = _DEFAULT_TRIPLE
    usual = _interned(triple, data_layout, 0)
    return usual if index_bits in (0, usual.index_bits) else _interned(triple, data_layout, index_bits)


TARGET = target_for()  # of generated programs, and of those that name no other
