"""The machine that LLVM and dialect programs are written for: how it lays values out in memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple


def align_up(offset: int, align: int) -> int:
    return -(-offset // align) * align


class Layout(NamedTuple):
    size: int  # the bytes that a load or a store touches: 3 for an i24
    align: int
    offsets: tuple[int, ...] = ()  # of a struct's fields

    @property
    def stride(self) -> int:
        """The bytes that it takes in an array, on the stack or as a global: 4 for an i24."""
        return align_up(self.size, self.align)


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    triple: str
    data_layout: str  # as LLVM writes it
    byte_order: Literal["little", "big"]
    pointer_bits: int
    index_bits: int  # of MLIR's `index`
    max_scalar_align: int  # up to this, a scalar is aligned to its size
    malloc_align: int
    float_result_registers: int  # a function's further float results may not keep their bits

    def scalar_layout(self, bits: int) -> Layout:
        size, natural, _ = self.vector_layout(bits)
        return Layout(size, min(natural, self.max_scalar_align))

    def vector_layout(self, bits: int) -> Layout:
        """Lanes are packed bit by bit, and the whole is aligned to the next power of two."""
        size = (bits + 7) // 8
        return Layout(size, 1 << (size - 1).bit_length())

    def struct_layout(self, fields: Iterable[Layout], *, packed: bool) -> Layout:
        end, align, offsets = 0, 1, []
        for field in fields:
            field_align = 1 if packed else field.align
            offsets.append(align_up(end, field_align))
            end, align = offsets[-1] + field.stride, max(align, field_align)
        return Layout(align_up(end, align), align, tuple(offsets))

    def has_data_layout(self, text: str) -> bool:
        """Whether LLVM's `target datalayout` says the same, as far as the types that are modelled go."""
        specs = text.split("-")
        pointers = {tuple(spec.split(":")[1:3]) for spec in specs if spec.startswith(("p:", "p0:"))}
        aligns_i64 = any(spec.startswith("i64:64") for spec in specs)
        return (
            ("E" in specs) == (self.byte_order == "big")
            and aligns_i64 == (self.scalar_layout(64).align == 8)
            and (pointers or {("64", "64")}) == {(str(self.pointer_bits),) * 2}
        )

    def has_calling_convention(self, triple: str) -> bool:
        """Whether code for that triple passes arguments as this target does."""
        return triple.startswith(self.triple.partition("-")[0]) and "windows" not in triple


X86_64 = Target(
    name="x86-64",
    triple="x86_64-unknown-linux-gnu",
    data_layout="e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    byte_order="little",
    pointer_bits=64,
    index_bits=64,
    max_scalar_align=16,
    malloc_align=16,
    float_result_registers=2,  # the next go through the x87 stack, which quiets a signalling NaN
)
TARGET = X86_64  # of every program
