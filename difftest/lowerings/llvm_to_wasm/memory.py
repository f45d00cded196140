"""Loads and stores. A pointer has 64 bits, of which a valid address needs only the low 32."""

from collections.abc import Iterator

from difftest.ir import llvm
from difftest.ir.llvm.types import leaves
from difftest.ir.target import TARGET
from difftest.ir.wasm import I32, V128, MemArg, NumType
from difftest.lowerings.llvm_to_wasm.backend.graph import Word, constant
from difftest.lowerings.llvm_to_wasm.representation import (
    Held,
    flatten,
    from_bits,
    has_memory_layout,
    take,
    to_bits,
    word_types,
)
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int, concatenate, limb_types


def load(type: llvm.Type, pointer: Int, offset: int = 0) -> Held:
    word_types(type)  # which refuses what is too large
    return Held(type, flatten([_load_leaf(leaf, pointer, offset + at) for at, leaf in leaves(type, TARGET)]))


def store(value: Held, pointer: Int, offset: int = 0) -> None:
    parts = leaves(value.type, TARGET)
    for (at, _), leaf in zip(parts, take([type for _, type in parts], value.words), strict=True):
        _store_leaf(leaf, pointer, offset + at)


def load_bits(width: int, pointer: Int, offset: int = 0) -> Int:
    """Touches only the bytes that the width needs."""
    parts = []
    for at, size in _pieces(-(-width // 8), 8):
        (type,) = limb_types(8 * size)
        name = f"{type}.load{8 * size}_u" if size < 4 else f"{type}.load"
        parts.append(Int(pointer.code, 8 * size, [_read(name, type, pointer, offset + at, size)]))
    return concatenate(parts).resize(width)


def store_bits(value: Int, pointer: Int, offset: int = 0) -> None:
    for at, size in _pieces(-(-value.width // 8), 8):
        limb = value.op("shr_u", value.limbs[at // 8], at % 8 * 8)
        name = f"{limb.type}.store{'' if 8 * size == limb.type.bits else 8 * size}"
        _write(name, limb, pointer, offset + at, size)


def copy(destination: Int, source: Int, size: Int) -> None:
    """The two may overlap."""
    words = (_address(destination, size), _address(source, size), size.resize(32).word)
    size.code.effect("memory.copy", *words, immediates=(0, 0))


def fill(destination: Int, byte: Int, size: Int) -> None:
    words = (_address(destination, size), byte.resize(32).word, size.resize(32).word)
    size.code.effect("memory.fill", *words, immediates=(0,))


def _address(pointer: Int, size: Int) -> Word:
    """LLVM allows any pointer where there are no bytes to touch, and Wasm would trap."""
    is_needed = size.ne(0).word if size.bits is None else constant(I32, bool(size.bits))
    return size.code.select(is_needed, pointer.resize(32).word, constant(I32, 0))


def _pieces(size: int, most: int) -> Iterator[tuple[int, int]]:
    """Offsets and sizes that cover some bytes. Each size is a power of two, and divides its offset."""
    at = 0
    while at < size:
        piece = min(most, 1 << (size - at).bit_length() - 1)
        yield at, piece
        at += piece


def _memarg(offset: int, size: int) -> MemArg:
    return MemArg(offset, size.bit_length() - 1)


def _read(name: str, type: NumType, pointer: Int, offset: int, size: int) -> Word:
    return pointer.code.read(name, type, pointer.resize(32).word, immediates=(_memarg(offset, size),))


def _write(name: str, word: Word, pointer: Int, offset: int, size: int, *lane: int) -> None:
    pointer.code.effect(name, pointer.resize(32).word, word, immediates=(_memarg(offset, size), *lane))


def _load_leaf(type: llvm.Type, pointer: Int, offset: int) -> Held:
    if type in (llvm.FLOAT, llvm.DOUBLE):
        (native,) = word_types(type)
        return Held(type, (_read(f"{native}.load", native, pointer, offset, type.default_layout.size),))
    if not has_memory_layout(type):
        return from_bits(type, load_bits(type.bits, pointer, offset))
    words = [constant(V128, 0)] * len(word_types(type))
    for at, size in _pieces(type.default_layout.size, 16):
        which, place = divmod(at, 16)
        if place == 0 and size >= 4:
            name = "v128.load" if size == 16 else f"v128.load{8 * size}_zero"
            words[which] = _read(name, V128, pointer, offset + at, size)
        else:
            operands, immediates = (
                (pointer.resize(32).word, words[which]),
                (_memarg(offset + at, size), place // size),
            )
            words[which] = pointer.code.read(
                f"v128.load{8 * size}_lane", V128, *operands, immediates=immediates
            )
    return Held(type, tuple(words))


def _store_leaf(value: Held, pointer: Int, offset: int) -> None:
    type = value.type
    if type in (llvm.FLOAT, llvm.DOUBLE):
        _write(f"f{type.bits}.store", value.words[0], pointer, offset, type.default_layout.size)
    elif has_memory_layout(type):
        for at, size in _pieces(type.default_layout.size, 16):
            which, place = divmod(at, 16)
            if size == 16:
                _write("v128.store", value.words[which], pointer, offset + at, size)
            else:
                _write(
                    f"v128.store{8 * size}_lane",
                    value.words[which],
                    pointer,
                    offset + at,
                    size,
                    place // size,
                )
    else:
        store_bits(to_bits(pointer.code, value), pointer, offset)
