"""Copies of a probe with other operators and literals. They cost a tenth of a new probe, and stay near it."""

from collections import defaultdict
from collections.abc import Iterator

from difftest.generators.values import boundary_value, shift_count
from difftest.generators.wasm.catalog import CONSTANTS, STRICT_FORMS
from difftest.generators.wasm.expressions import Code
from difftest.generators.wasm.scope import Scope
from difftest.ir.numerics.integers import wrap
from difftest.ir.wasm import OPERATORS, V128, Instr, Operator, shape_of

_FURTHER_CHANGE = 0.25  # of each place, besides the one that surely changes


def _kin() -> dict[Operator, list[Operator]]:
    """What may replace each operator, with no need for another guard."""
    groups: dict[object, list[Operator]] = defaultdict(list)
    for form in STRICT_FORMS:
        row = form.row
        if not row.can_trap and not row.immediates:
            nans = form.nan_tolerances, form.nan_width, row.can_be_open
            groups[
                form.views, row.results, form.result_lanes, nans, form.is_comparison, form.is_shift
            ].append(row)
    return {
        row: [other for other in rows if other is not row]
        for rows in groups.values()
        for row in rows
        if len(rows) > 1 and not (row.name[0] == "f" and row.name.endswith(".eq"))  # which finds NaNs
    }


_KIN = _kin()
_LITERALS = {row: shape_of(type_) for type_, row in CONSTANTS.items() if type_ is not V128}
_CHANGEABLE = _KIN.keys() | _LITERALS.keys()
# With only these, no change can make a probe trap.
_HARMLESS = {
    *(form.row for form in STRICT_FORMS if not form.row.can_trap),
    *CONSTANTS.values(),
    *(OPERATORS[name] for name in ("local.get", "local.tee", "global.get", "select")),
}


def variants(scope: Scope, probe: Code, count: int) -> Iterator[Code]:
    """Each differs from the probe. There are none if it has nothing that may safely change."""
    if not _HARMLESS.issuperset([node.op for node in probe]):
        return
    choices = scope.choices
    places = [position for position, node in enumerate(probe) if node.op in _CHANGEABLE]
    for surely in choices.sample(places, count):
        copy = scope.copy(probe)
        for position in places:
            if position == surely or choices.chance(_FURTHER_CHANGE):
                copy[position] = _changed(scope, copy[position])
        if copy[surely].op is not probe[surely].op or copy[surely].args != probe[surely].args:
            yield copy


def _changed(scope: Scope, node: Instr) -> Instr:
    choices, shape = scope.choices, _LITERALS.get(node.op)
    if shape is None:
        other = choices.pick(_KIN[node.op])
        return Instr(other) if scope.swarm.has(other.name) else node
    (bits,), kind, width = node.args, choices.below(4), shape.lane_bits
    if kind == 0:
        bits += choices.pick((1, -1))
    elif kind == 1:
        bits = boundary_value(choices, shape)
    elif 0 < bits <= width:
        bits = shift_count(choices, width)
    else:
        bits = choices.pick(scope.grammar.inputs(shape))
    return Instr(node.op, (wrap(bits, width),))
