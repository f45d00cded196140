"""Operations on packed vectors that Wasm can do on all lanes at once."""

from collections.abc import Sequence

from difftest.ir import llvm
from difftest.ir.wasm import OPERATORS, V128
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Word, Words, constant
from difftest.lowerings.llvm_to_wasm.representation import (
    VECTOR_BITS,
    Held,
    has_memory_layout,
    is_mask,
    lane,
    lane_word,
    literal,
    packed_width,
    shape_name,
    word_types,
)
from difftest.lowerings.llvm_to_wasm.scalars.floats import RELATIONS
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int

_BYTES = VECTOR_BITS // 8
# Wasm's name for each operation. It has each for only some shapes.
# fmt: off
_SAME_SHAPE = {
    "add": "add", "sub": "sub", "mul": "mul", "abs": "abs", "ctpop": "popcnt",
    "smin": "min_s", "smax": "max_s", "umin": "min_u", "umax": "max_u",
    "sadd.sat": "add_sat_s", "uadd.sat": "add_sat_u", "ssub.sat": "sub_sat_s", "usub.sat": "sub_sat_u",
    "fadd": "add", "fsub": "sub", "fmul": "mul", "fdiv": "div", "fneg": "neg", "fabs": "abs", "sqrt": "sqrt",
    "floor": "floor", "ceil": "ceil", "ftrunc": "trunc", "minimum": "min", "maximum": "max",
    "rint": "nearest", "nearbyint": "nearest", "roundeven": "nearest",
}
# fmt: on
_SHIFTS = {"shl": "shl", "lshr": "shr_u", "ashr": "shr_s"}
# By the lane widths of the operand and the result. Where they differ, only half of the narrower side is used.
_CONVERSIONS = {
    ("sitofp", 32, 32): "f32x4.convert_i32x4_s",
    ("uitofp", 32, 32): "f32x4.convert_i32x4_u",
    ("sitofp", 32, 64): "f64x2.convert_low_i32x4_s",
    ("uitofp", 32, 64): "f64x2.convert_low_i32x4_u",
    ("fptosi", 32, 32): "i32x4.trunc_sat_f32x4_s",
    ("fptoui", 32, 32): "i32x4.trunc_sat_f32x4_u",
    ("fptosi", 64, 32): "i32x4.trunc_sat_f64x2_s_zero",
    ("fptoui", 64, 32): "i32x4.trunc_sat_f64x2_u_zero",
    ("fpext", 32, 64): "f64x2.promote_low_f32x4",
    ("fptrunc", 64, 32): "f32x4.demote_f64x2_zero",
}


def apply(code: Code, name: str, operands: Sequence[Held], result: llvm.Type) -> Words | None:
    """None if it has to be done lane by lane."""
    first = operands[0]
    if not all(packed_width(type) for type in (result, *(operand.type for operand in operands))):
        return None
    if name in ("and", "or", "xor"):
        return _each(code, f"v128.{name}", *(operand.words for operand in operands))
    if name == "select":
        mask = _resize_mask(code, first.words, packed_width(first.type), result)
        return _each(code, "v128.bitselect", operands[1].words, operands[2].words, mask)
    if name in ("sext", "zext") and is_mask(first.type):
        mask = _resize_mask(code, first.words, packed_width(first.type), result)
        return mask if name == "sext" else _each(code, "v128.and", mask, _splat_literal(result, 1))
    if is_mask(first.type) or first.type.scalar is llvm.HALF:
        return None
    if name.startswith(("icmp", "fcmp")):
        mask_or_none = _compare(code, name, first, operands[1])
        return mask_or_none and _resize_mask(code, mask_or_none, packed_width(first.type), result)
    if name in _SHIFTS:
        return _shift(code, _SHIFTS[name], first, operands[1])
    if (operator := f"{shape_name(result)}.{_SAME_SHAPE.get(name)}") in OPERATORS:
        return _each(code, operator, *(operand.words for operand in operands))
    return _convert(code, name, first, result) if has_memory_layout(result) else None


def splat(type: llvm.Type, value: Int) -> Words:
    if value.bits is not None:
        return _splat_literal(type, value.bits)
    return (value.code.op(f"{shape_name(type)}.splat", lane_word(type, value)),) * len(word_types(type))


def shuffle(code: Code, left: Held, right: Held, mask: Sequence[int | None], result: llvm.Type) -> Words:
    count = left.type.lanes or 1
    if len({*mask} - {None}) == 1:
        index = next(index for index in mask if index is not None)
        return splat(result, lane(code, left if index < count else right, index % count))
    old, new = packed_width(left.type) // 8, packed_width(result) // 8
    starts = [None if i is None else i // count * len(left.words) * _BYTES + i % count * old for i in mask]
    picks = [None if start is None else start + byte % old for start in starts for byte in range(new)]
    return _gather(code, left.words + right.words, picks)


def _splat_literal(type: llvm.Type, number: int) -> Words:
    width = type.scalar.bits
    return literal(type, sum(number << start for start in range(0, type.bits, width))).words


def _each(code: Code, operator: str, *operands: Words) -> Words:
    return tuple(code.op(operator, *words) for words in zip(*operands, strict=True))


def _gather(code: Code, words: Words, picks: Sequence[int | None]) -> Words:
    """The words that have these bytes of `words`. None stands for any byte."""
    return tuple(_gather_word(code, words, picks[at : at + _BYTES]) for at in range(0, len(picks), _BYTES))


def _gather_word(code: Code, words: Words, picks: Sequence[int | None]) -> Word:
    wanted = {place: divmod(pick, _BYTES) for place, pick in enumerate(picks) if pick is not None}
    if not wanted:
        return constant(V128, 0)
    first, *others = sorted({source for source, _ in wanted.values()})
    gathered, places = words[first], list(range(_BYTES))
    if not others and all(place == byte for place, (_, byte) in wanted.items()):
        return gathered
    for other in others or [first]:
        for place, (source, byte) in wanted.items():
            if source in (first, other):
                places[place] = byte if source == first else _BYTES + byte
        gathered = code.op("i8x16.shuffle", gathered, words[other], immediates=(tuple(places),))
        first, places = -1, list(range(_BYTES))
    return gathered


def _resize_mask(code: Code, words: Words, width: int, type: llvm.Type) -> Words:
    """Gives each lane the width of those of `type`, by dropping or repeating bytes. So it truncates too."""
    old, new = width // 8, packed_width(type) // 8
    return _gather(code, words, [i * old + byte % old for i in range(type.lanes or 1) for byte in range(new)])


def _compare(code: Code, name: str, left: Held, right: Held) -> Words | None:
    opcode, predicate = name.split()
    shape = shape_name(left.type)
    if opcode == "icmp":
        relation = predicate if predicate in ("eq", "ne") else f"{predicate[1:]}_{predicate[0]}"
        operator = f"{shape}.{relation}"
        return _each(code, operator, left.words, right.words) if operator in OPERATORS else None
    relations, is_inverted = RELATIONS[predicate]
    if not relations:
        return None
    holds, *others = (_each(code, f"{shape}.{relation}", left.words, right.words) for relation in relations)
    for other in others:
        holds = _each(code, "v128.or", holds, other)
    return _each(code, "v128.not", holds) if is_inverted else holds


def _shift(code: Code, name: str, value: Held, counts: Held) -> Words | None:
    """Wasm shifts every lane by the same count."""
    shape, first = shape_name(value.type), counts.words[0]
    if first.operator == f"{shape}.splat" and all(word is first for word in counts.words):
        count = Int(code, first.operands[0].type.bits, first.operands)
    else:
        known = {lane(code, counts, index).bits for index in range(counts.type.lanes or 1)}
        if len(known) > 1 or None in known:
            return None
        count = lane(code, counts, 0)
    return tuple(code.op(f"{shape}.{name}", word, count.resize(32).word) for word in value.words)


def _convert(code: Code, name: str, value: Held, result: llvm.Type) -> Words | None:
    old, new, count = value.type.scalar.bits, result.scalar.bits, len(word_types(result))
    if name in ("trunc", "zext", "sext", "ptrtoint", "inttoptr"):
        if new <= old:
            return _resize_mask(code, value.words, old, result)
        return _extend(code, value, new, "s" if name == "sext" else "u")[:count]
    operator = _CONVERSIONS.get((name.removesuffix(".sat"), old, new))
    if operator is None:
        return None
    words, half = value.words, _BYTES // 2
    if new > old:
        words = tuple(_gather_word(code, words, range(i * half, (i + 1) * half)) for i in range(count))
    words = _each(code, operator, words)
    if new < old:
        words = _gather(
            code, words, [byte // half * _BYTES + byte % half for byte in range(result.default_layout.size)]
        )
    return words


def _extend(code: Code, value: Held, width: int, sign: str) -> Words:
    words, old = value.words, value.type.scalar.bits
    while old < width:
        name = f"i{2 * old}x{VECTOR_BITS // old // 2}.extend_{{}}_i{old}x{VECTOR_BITS // old}_{sign}"
        words = tuple(code.op(name.format(half), word) for word in words for half in ("low", "high"))
        old *= 2
    return words
