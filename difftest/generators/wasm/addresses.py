"""Addresses at the edges of memory, split in many ways between a computed part and a static offset."""

from difftest.generators.wasm.draft import AREA_BYTES, MemoryPlan
from difftest.generators.wasm.expressions import Expr, constant, op, read
from difftest.generators.wasm.operands import changing, known, masked, opaque
from difftest.generators.wasm.scope import Scope
from difftest.generators.wasm.swarm import AddressForm
from difftest.ir.numerics.integers import ones, wrap
from difftest.ir.wasm import I32, I64, MemArg, NumType, Operator


def address(scope: Scope, row: Operator, memory: MemoryPlan | None = None) -> tuple[Expr, MemArg]:
    """Where an access goes: in bounds and, if it is atomic, aligned. Unless the scope dares otherwise."""
    choices, size = scope.choices, row.access
    align = (
        row.natural_align if row.is_atomic or choices.chance(0.7) else choices.between(0, row.natural_align)
    )
    step = size if row.is_atomic or choices.chance(0.7) else 1
    if scope.pointer and memory is None and not scope.reckless and choices.chance(0.8):
        memory, variable, offset = scope.pointer
        offset += choices.pick((0, 0, 0, step, choices.below(16 // step) * step))
        return read(variable), MemArg(offset, align, memory.index)
    memory = memory or scope.draft.memory()
    base, offset = _outside(scope, memory, row) if scope.dare() else _inside(scope, memory, size, step)
    return base, MemArg(offset, align, memory.index)


def immediates(scope: Scope, row: Operator, memarg: MemArg) -> tuple[object, ...]:
    return (memarg, scope.choices.below(row.lanes)) if row.lanes else (memarg,)


def last_bytes(scope: Scope, row: Operator) -> tuple[Expr, MemArg]:
    memory = scope.draft.memory()
    target = scope.draft.area(memory, memory.last_area) + AREA_BYTES - row.access
    offset = scope.choices.pick((0, 0, 8, target))
    return known(scope, memory.address, target - offset), MemArg(offset, row.natural_align, memory.index)


def _inside(scope: Scope, memory: MemoryPlan, size: int, step: int) -> tuple[Expr, int]:
    choices, area = scope.choices, scope.draft.area(memory)
    last = AREA_BYTES - size
    if choices.chance(0.4):
        # The highest address that the mask lets through is the last that fits.
        mask = choices.pick((31, 31, 15, 16)) & -step
        start = area + last - mask
        index = masked(scope, memory.address, mask)
        if choices.chance(0.7):
            return index, start
        return op(f"{memory.address}.add", index, known(scope, memory.address, start)), 0
    target = area + (last if choices.chance(0.5) else choices.below(last // step + 1) * step)
    offset = choices.pick(
        (0, 0, target, area, choices.between(0, min(target, 20)), choices.between(0, target))
    )
    return computed(scope, memory.address, target - offset), offset


def _outside(scope: Scope, memory: MemoryPlan, row: Operator) -> tuple[Expr, int]:
    choices, type_, size = scope.choices, memory.address, row.access
    last, top = memory.size - size, 1 << type_.bits
    kind = choices.below(6)
    if kind == 0:
        return changing(scope, type_), choices.pick((0, last, 1 << 31))
    if kind == 1:  # in bounds only if the sum is wrongly wrapped
        offset = choices.pick((top - size, top - 1, top // 2, (1 << 32) - size, size, memory.size))
        return computed(scope, type_, choices.pick((top, 1 << 32)) - offset), offset
    if kind == 2:
        return computed(scope, type_, choices.below(2) * size), choices.pick(
            (1 << 31, ones(31), ones(32), top - size)
        )
    target = last + choices.pick((1, size, size, max(size // 2, 1)))
    if row.is_atomic and size > 1 and choices.chance(0.5):
        target = last - choices.between(1, size - 1)
    offset = choices.pick((0, target, choices.between(0, 20), choices.between(0, target)))
    return computed(scope, type_, target - offset), offset


def computed(scope: Scope, type_: NumType, number: int) -> Expr:
    """The number, often through arithmetic that an engine folds into an addressing mode, and that wraps."""
    choices, width = scope.choices, type_.bits
    number = wrap(number, width)
    forms = scope.swarm.address_forms
    if not forms or choices.chance(0.4):
        return (
            known(scope, type_, number)
            if choices.chance(0.6) or scope.swarm.is_terse
            else opaque(scope, type_, number)
        )
    scope.spend(3)
    form = choices.pick(forms)
    if form is AddressForm.SUM:
        part = choices.pick((8, -8, 1 << width - 1, choices.bits(16), choices.bits(width)))
        return op(f"{type_}.add", opaque(scope, type_, number - part), known(scope, type_, part))
    if form is AddressForm.RESIZED:
        if type_ is I32:
            return op("i32.wrap_i64", opaque(scope, I64, number | choices.bits(32) << 32))
        return (
            known(scope, I64, number)
            if number >> 32
            else op("i64.extend_i32_u", computed(scope, I32, number))
        )
    shift = choices.pick((1, 2, 3, 3, 4))
    index = opaque(scope, type_, number >> shift | choices.bits(shift) << width - shift)
    if choices.chance(0.25) or not scope.swarm.has(f"{type_}.shl"):
        scaled = op(f"{type_}.mul", index, constant(type_, 1 << shift))
    else:
        scaled = op(f"{type_}.shl", index, constant(type_, shift))
    rest = number & ones(shift)
    return op(f"{type_}.add", scaled, known(scope, type_, rest)) if rest or choices.chance(0.3) else scaled
