"""Variadic calls. The caller lays out the extra arguments in its frame, and passes their address last.

A va_list is x86-64's, since clang reads its fields directly. It starts with every register used up, so that
each argument is taken from that area.
"""

from collections.abc import Sequence

from difftest.ir import llvm
from difftest.ir.machine.pointers import POINTER_BITS
from difftest.ir.target import align_up
from difftest.ir.wasm.libc import FUNCTIONS, NO_REGISTERS_LEFT
from difftest.lowerings.llvm_to_wasm import memory
from difftest.lowerings.llvm_to_wasm.representation import Held, scalar
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int

_SLOT_BYTES = 8
_NEXT_ARGUMENT = 8  # where overflow_arg_area is


def _slot_align(type: llvm.Type) -> int:
    return max(type.default_layout.align, _SLOT_BYTES)


def named_count(call: llvm.Call) -> int | None:
    """How many arguments come before the extra ones, or None if the callee is not variadic."""
    callee, signature = call.callee, call.signature
    if isinstance(callee, llvm.Function):  # old C calls a function however it was declared
        if callee.is_declaration:
            row = FUNCTIONS.get(callee.name)
            return len(row.params) if row and row.variadic else None
        signature = callee.signature
    return len(signature.params) if signature.variadic else None


def extra_types(call: llvm.Call) -> list[llvm.Type]:
    """What is passed for each extra argument."""
    types = [arg.type for arg in call.args]
    for position, attributes in call.arg_attributes.items():
        types[position] = attributes.byval or types[position]
    return types[named_count(call) :]


def lay_out(types: Sequence[llvm.Type]) -> tuple[list[int], int, int]:
    """The offset of each argument, then the size and the alignment of the area."""
    offsets, end = [], 0
    for type in types:
        offsets.append(align_up(end, _slot_align(type)))
        end = offsets[-1] + align_up(type.default_layout.size, _SLOT_BYTES)
    return offsets, end, max(map(_slot_align, types), default=1)


def pass_extras(call: llvm.Call, extras: Sequence[Held], area: Int) -> None:
    types = extra_types(call)
    for offset, type, value in zip(lay_out(types)[0], types, extras, strict=True):
        if type is value.type:
            memory.store(value, area, offset)
        else:
            memory.copy(area + offset, scalar(area.code, value), area.like(type.default_layout.size))


def start(va_list: Int, area: Int) -> None:
    for offset, field in zip((0, 8, 16), (area.like(NO_REGISTERS_LEFT), area, area.like(0)), strict=True):
        memory.store_bits(field, va_list, offset)


def next_argument(va_list: Int, type: llvm.Type) -> Held:
    align = _slot_align(type)
    place = (memory.load_bits(POINTER_BITS, va_list, _NEXT_ARGUMENT) + (align - 1)) & -align
    memory.store_bits(place + align_up(type.default_layout.size, _SLOT_BYTES), va_list, _NEXT_ARGUMENT)
    return memory.load(type, place)
