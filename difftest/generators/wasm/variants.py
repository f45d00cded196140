"""Copies of a peephole with other operators and literals. They cost less than a new one, and stay near it."""

from collections import defaultdict
from collections.abc import Iterator

from difftest.generators.values import boundary_value, shift_count
from difftest.generators.wasm.catalog import CONSTANTS, STRICT_OPCODES
from difftest.generators.wasm.expressions import Code
from difftest.generators.wasm.scope import Scope
from difftest.ir.numerics.integers import ones, wrap
from difftest.ir.wasm import OPERATORS, V128, Instr, Operator, shape_of
from difftest.model.values import Kind

_FURTHER_CHANGE = 0.1  # of each place, besides the one that surely changes
_SUMS = frozenset((0, 8, 16, 32, 64, ones(32), ones(64)))  # of literals such as k and w - k, or c and ~c


def _kin() -> dict[Operator, list[Operator]]:
    """What may replace each operator, with no need for another guard."""
    groups: dict[object, list[Operator]] = defaultdict(list)
    for opcode in STRICT_OPCODES:
        row = opcode.row
        if not row.can_trap and not row.immediates:
            nans = opcode.nan_tolerances, opcode.nan_width, row.can_be_open
            kind = opcode.views, row.results, opcode.result_lanes, opcode.is_comparison, opcode.is_shift
            groups[kind, nans].append(row)
    return {
        row: [other for other in rows if other is not row]
        for rows in groups.values()
        for row in rows
        if len(rows) > 1 and not (row.name[0] == "f" and row.name.endswith(".eq"))  # which finds NaNs
    }


_KIN = _kin()
_LITERALS = {row: shape_of(type_) for type_, row in CONSTANTS.items() if type_ is not V128}
_CHANGEABLE = _KIN.keys() | _LITERALS.keys()
# With only these, no change can make a peephole trap.
_HARMLESS = {
    *(opcode.row for opcode in STRICT_OPCODES if not opcode.row.can_trap),
    *CONSTANTS.values(),
    *(OPERATORS[name] for name in ("local.get", "local.tee", "global.get", "select")),
}


def variants(scope: Scope, peephole: Code, count: int) -> Iterator[Code]:
    """Each differs from the peephole. There are none if it has nothing that may safely change."""
    if not _HARMLESS.issuperset([node.op for node in peephole]):
        return
    choices = scope.choices
    places = [position for position, node in enumerate(peephole) if node.op in _CHANGEABLE]
    literals = [position for position in places if peephole[position].args]
    for surely in choices.sample(places + literals * 2, count):
        copy = scope.copy(peephole)
        for position in places:
            if position == surely or choices.chance(_FURTHER_CHANGE):
                old, new = peephole[position], _changed(scope, peephole[position])
                # What made the peephole an idiom is often that two places agree, so mostly keep it so.
                for other in places if choices.chance(0.8) else ():
                    if peephole[other].op is old.op:
                        copy[other] = _following(peephole[other], old, new)
                copy[position] = new
        if any(copy[at].op is not peephole[at].op or copy[at].args != peephole[at].args for at in places):
            yield copy


def _following(node: Instr, old: Instr, new: Instr) -> Instr:
    """Stands to `new` as the node, which has the same operator, stands to `old`."""
    if not node.args:
        return Instr(new.op)
    (bits,), (before,), (after,), width = node.args, old.args, new.args, _LITERALS[node.op].lane_bits
    if abs(bits - before) <= 1:
        bits += after - before
    elif wrap(bits + before, width) in _SUMS:
        bits -= after - before
    return Instr(node.op, (wrap(bits, width),))


def _changed(scope: Scope, node: Instr) -> Instr:
    choices, shape = scope.choices, _LITERALS.get(node.op)
    if shape is None:
        other = choices.pick(_KIN[node.op])
        return Instr(other if scope.swarm.has(other.name) else node.op)
    (bits,), width = node.args, shape.lane_bits
    if shape.kind is Kind.INT and bits <= width and choices.chance(0.6):  # it may be a shift's count
        bits = choices.pick((0, 0, width, 1, width - 1, shift_count(choices, width), choices.below(64)))
    elif choices.chance(0.25):
        bits += choices.pick((1, -1))
    elif choices.chance(0.6):
        bits = choices.pick(scope.grammar.inputs(shape))
    else:
        bits = boundary_value(choices, shape)
    return Instr(node.op, (wrap(bits, width),))
