"""Data segments as optimisers and loaders meet them: sparse, overlapping, empty, shared, and at the edges."""

from difftest.generators.wasm.draft import MemoryPlan
from difftest.generators.wasm.expressions import Code, constant, node, op
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import observe
from difftest.generators.wasm.operands import known, rarely, spans
from difftest.generators.wasm.rules.control import when
from difftest.generators.wasm.rules.rule import StatementRule, Use
from difftest.generators.wasm.scope import Scope
from difftest.ir.wasm import I32, PAGE_BYTES, Data, MemArg, Memory, instr

_REGION_BYTES = 160
_HOST_PAGE_BYTES = 4096
_MOST_SEGMENTS = 12


def _region(scope: Scope, memory: MemoryPlan) -> int:
    """At the start, at the end, or across a border between the pages of Wasm or of the host."""
    half = _REGION_BYTES // 2
    borders = (PAGE_BYTES - half,) * (memory.size > PAGE_BYTES)
    return scope.choices.pick((0, 0, memory.size - _REGION_BYTES, _HOST_PAGE_BYTES - half, *borders))


def _word(scope: Scope, memory: MemoryPlan, at: int) -> Code:
    address = known(scope, memory.address, min(at, memory.size - 8))
    return observe(scope, op("i64.load", address, args=(MemArg(0, 0, memory.index),)))


def _lay_out(scope: Scope) -> Code | None:
    choices, draft = scope.choices, scope.draft
    if len(draft.datas) >= _MOST_SEGMENTS:
        return None
    memory = draft.memory()
    region = start = _region(scope, memory)
    for _ in range(choices.between(1, 3)):
        length = choices.pick((choices.between(1, 100), choices.between(1, 20), 0))
        room = _REGION_BYTES - length
        start = region + choices.pick((0, room, choices.between(0, room), min(start - region, room)))
        content = bytes(length) if choices.chance(0.25) else draft.data_bytes(length)
        offset = start
        if choices.chance(0.006):  # the module cannot start, even if the bytes that do not fit are zeros
            offset = choices.pick((memory.size - length + 1, memory.size + 1, -1, 1 << 31))
        draft.datas.append(Data(content, draft.number(memory.address, offset), memory.index))
        start += length * choices.below(2)  # the next may begin where this one does, or where it ends
    return _word(scope, memory, region + choices.below(_REGION_BYTES))


def _initialise(scope: Scope) -> Code:
    """From parts of one passive segment, over bytes that are not zero. Then it may be dropped."""
    choices, draft, memory = scope.choices, scope.draft, scope.draft.memory()
    length, region = (
        choices.between(1, 120),
        memory.size - _REGION_BYTES if scope.reckless else _region(scope, memory),
    )
    segment, code = draft.passive_data(length), []
    if choices.chance(0.7):
        operands = (
            constant(memory.address, region),
            constant(I32, 0xA5),
            constant(memory.address, _REGION_BYTES),
        )
        code += scope.perform(instr("memory.fill", memory.index), *operands)
    is_dropped = scope.is_export and choices.chance(0.1 if not scope.reckless else 0.4)
    for _ in range(choices.pick((1, 1, 2))):
        (to, from_), count = spans(scope, _REGION_BYTES, length)
        operands = (
            known(scope, memory.address, region + to),
            known(scope, I32, from_),
            known(scope, I32, count),
        )
        scope.spend(4)
        code += scope.perform(instr("memory.init", segment, memory.index), *operands)
    code += _word(scope, memory, region + choices.below(_REGION_BYTES))
    if is_dropped and scope.reckless:
        return [instr("data.drop", segment), *code]
    return code + (when(scope, rarely(scope), [instr("data.drop", segment)]) if is_dropped else [])


def _empty_memory(scope: Scope) -> Code | None:
    """One that starts with no page."""
    choices, draft = scope.choices, scope.draft
    draft.memory()  # which comes first, since it may be imported
    if "multi_memory" not in scope.swarm.features or len(draft.memories) > 3:
        return None
    index, type_, maximum = len(draft.memories), draft.address_type(), choices.below(3)
    draft.memories.append(Memory(0, maximum, type_))
    draft.datas += [Data(b"", draft.number(type_, 0), index)] * choices.below(2)

    nothing = known(scope, type_, 0), constant(I32, 1), known(scope, type_, 0)
    code = scope.perform(instr("memory.fill", index), *nothing)
    word = observe(
        scope,
        op(
            "i32.load8_u", known(scope, type_, choices.pick((0, PAGE_BYTES - 1))), args=(MemArg(0, 0, index),)
        ),
    )
    if scope.dare():
        return code + word
    code += observe(scope, node(type_, instr("memory.grow", index), known(scope, type_, 1)))
    return code + when(
        scope, op(f"{type_}.ne", node(type_, instr("memory.size", index)), constant(type_, 0)), word
    )


STATEMENTS = (
    StatementRule(Topic.SEGMENTS, _lay_out, 4),
    StatementRule(Topic.SEGMENTS, _initialise, 3, "memory.init memory.fill data.drop", use=Use.EITHER),
    StatementRule(Topic.SEGMENTS, _empty_memory, 1, "memory.fill memory.grow", use=Use.EITHER),
)
