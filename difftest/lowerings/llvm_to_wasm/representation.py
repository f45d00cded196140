"""How a value of each LLVM type is held in Wasm values.

A vector whose lanes Wasm has is packed into v128s, and the lanes past its end hold anything. A vector of i1
is packed as Wasm's comparisons give it: each lane is all ones or all zeros. Any other vector, and an
aggregate, is its parts one after another.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from difftest.ir import llvm
from difftest.ir.llvm.types import leaf_types
from difftest.ir.numerics import lanes as packing
from difftest.ir.wasm import F32, F64, I32, V128, NumType
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Word, Words, constant
from difftest.lowerings.llvm_to_wasm.scalars.floats import as_float
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS, Int, concatenate, limb_types
from difftest.model.errors import UnsupportedError

MOST_INTEGER_BITS = 2048
MOST_VALUE_BYTES = 16_384
VECTOR_BITS = 128
_NATIVE_FLOATS: dict[llvm.Type, NumType] = {llvm.FLOAT: F32, llvm.DOUBLE: F64}


class Held(NamedTuple):
    type: llvm.Type
    words: Words


def packed_width(type: llvm.Type) -> int:
    """How many bits of a v128 each lane takes, or 0 if the type is not packed."""
    if (type.lanes or 1) == 1:
        return 0
    assert type.lanes
    if type.scalar is llvm.I1:
        return max(VECTOR_BITS >> (type.lanes - 1).bit_length(), 8)
    return type.scalar.bits if type.scalar.bits in (8, 16, 32, 64) else 0


def is_mask(type: llvm.Type) -> bool:
    return type.scalar is llvm.I1 and packed_width(type) > 0


def shape_name(type: llvm.Type) -> str:
    """The prefix of the operators on a packed type, such as "i32x4". Halves are only moved, as integers."""
    width = packed_width(type)
    return f"{'f' if type.scalar in _NATIVE_FLOATS else 'i'}{width}x{VECTOR_BITS // width}"


@lru_cache(maxsize=1024)
def word_types(type: llvm.Type) -> tuple[NumType, ...]:
    if type.default_layout.size > MOST_VALUE_BYTES:
        raise UnsupportedError(f"a value of over {MOST_VALUE_BYTES} bytes", str(type))
    if not type.bits:
        return tuple(word for leaf in leaf_types(type) for word in word_types(leaf))
    if type.lanes:
        width = packed_width(type)
        return (V128,) * -(-width * type.lanes // VECTOR_BITS) or word_types(type.scalar) * type.lanes
    if type.bits > MOST_INTEGER_BITS:
        raise UnsupportedError(f"an integer of over {MOST_INTEGER_BITS} bits", str(type))
    return (_NATIVE_FLOATS[type],) if type in _NATIVE_FLOATS else limb_types(type.bits)


def word_bits(type: llvm.Type, bits: int) -> list[int]:
    """What the words of a scalar or a vector hold when it has these bits."""
    count = len(word_types(type))
    if type.lanes is None:
        return packing.split(bits, LIMB_BITS, count)
    lanes = packing.split(bits, type.scalar.bits, type.lanes)
    if is_mask(type):
        bits = packing.join((-lane for lane in lanes), packed_width(type))
    if packed_width(type):
        return packing.split(bits, VECTOR_BITS, count)
    return [word for lane in lanes for word in word_bits(type.scalar, lane)]


def literal(type: llvm.Type, bits: int) -> Held:
    """An aggregate can only be zero."""
    types = word_types(type)
    return Held(type, tuple(map(constant, types, word_bits(type, bits) if bits else [0] * len(types))))


def take(types: Sequence[llvm.Type], words: Sequence[Word]) -> Iterator[Held]:
    """Shares out words among values of these types."""
    remaining = iter(words)
    return (Held(type, tuple(islice(remaining, len(word_types(type))))) for type in types)


def flatten(values: Sequence[Held]) -> Words:
    return tuple(word for value in values for word in value.words)


def member_span(aggregate: llvm.Type, indices: Sequence[int]) -> slice:
    """Where among an aggregate's words a member is."""
    start = 0
    for index in indices:
        if isinstance(aggregate, llvm.ArrayType):
            start += index * len(word_types(aggregate.element))
        else:
            assert isinstance(aggregate, llvm.StructType)
            start += sum(len(word_types(field)) for field in aggregate.fields[:index])
        aggregate = aggregate.member(index)
    return slice(start, start + len(word_types(aggregate)))


def scalar(code: Code, value: Held) -> Int:
    width, words = value.type.bits, value.words
    if value.type in _NATIVE_FLOATS:
        words = (code.op(f"i{width}.reinterpret_f{width}", *words),)
    return Int(code, width, words)


def from_scalar(type: llvm.Type, bits: Int) -> Held:
    word_types(type)  # which refuses what is too wide
    return Held(type, (as_float(bits),) if type in _NATIVE_FLOATS else bits.limbs)


def lane(code: Code, vector: Held, index: int) -> Int:
    """A scalar stands for a vector that has it in every lane."""
    type, width = vector.type, packed_width(vector.type)
    if type.lanes is None:
        return scalar(code, vector)
    if not width:
        count = len(word_types(type.scalar))
        return scalar(code, Held(type.scalar, vector.words[index * count : (index + 1) * count]))
    which, place = divmod(index, VECTOR_BITS // width)
    name = f"{shape_name(type)}.extract_lane{'_u' if width < 32 else ''}"
    word = code.op(name, vector.words[which], immediates=(place,))
    if is_mask(type):
        return Int(code, width, [word]).resize(1)
    return scalar(code, Held(type.scalar, (word,)))


def lanes_of(code: Code, value: Held) -> list[Int]:
    return [lane(code, value, index) for index in range(value.type.lanes or 1)]


def lane_word(type: llvm.Type, value: Int) -> Word:
    """What a packed type's `splat` and `replace_lane` take."""
    if is_mask(type):
        return (-value.resize(max(packed_width(type), 32))).word
    return from_scalar(type.scalar, value).words[0]


def with_lane(vector: Held, index: int, value: Int) -> Held:
    type, words, width = vector.type, list(vector.words), packed_width(vector.type)
    if width:
        which, place = divmod(index, VECTOR_BITS // width)
        name = f"{shape_name(type)}.replace_lane"
        words[which] = value.code.op(name, words[which], lane_word(type, value), immediates=(place,))
    else:
        part = from_scalar(type.scalar, value).words
        words[index * len(part) : (index + 1) * len(part)] = part
    return Held(type, tuple(words))


def from_lanes(type: llvm.Type, lanes: Sequence[Int]) -> Held:
    if not packed_width(type):
        return Held(type, flatten([from_scalar(type.scalar, each) for each in lanes]))
    vector = literal(type, packing.join((each.bits or 0 for each in lanes), type.scalar.bits))
    for index, each in enumerate(lanes):
        if each.bits is None:
            vector = with_lane(vector, index, each)
    return vector


def has_memory_layout(type: llvm.Type) -> bool:
    """Whether its v128s hold the same bytes as memory does."""
    return packed_width(type) == type.scalar.bits


def to_bits(code: Code, value: Held) -> Int:
    """A scalar or a whole vector as one integer."""
    type = value.type
    if has_memory_layout(type):
        limbs = [code.op("i64x2.extract_lane", word, immediates=(i,)) for word in value.words for i in (0, 1)]
        return Int(code, LIMB_BITS * len(limbs), limbs).resize(type.bits)
    if is_mask(type):
        count, name = VECTOR_BITS // packed_width(type), f"{shape_name(type)}.bitmask"
        return concatenate([Int(code, count, [code.op(name, word)]) for word in value.words]).resize(
            type.bits
        )
    return concatenate(lanes_of(code, value))


def from_bits(type: llvm.Type, bits: Int) -> Held:
    width = type.scalar.bits
    if has_memory_layout(type) and type.bits > LIMB_BITS:
        limbs = [Int(bits.code, LIMB_BITS, [limb]) for limb in bits.limbs]
        return Held(type, from_lanes(llvm.VectorType(llvm.I64, len(limbs)), limbs).words)
    if has_memory_layout(type):
        name = "i32x4.splat" if bits.word.type is I32 else "i64x2.splat"
        return Held(type, (bits.code.op(name, bits.word),))
    return from_lanes(type, [bits.field(start, width) for start in range(0, type.bits, width)])
