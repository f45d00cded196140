"""How a function's values are observed."""

from difftest.generators.ssa import memory
from difftest.generators.ssa.grammar import Ability, Grammar
from difftest.generators.ssa.sketch import I32, I64, Value, with_lanes
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind

_MOST_RESULTS = 8
# For `Quirk.X87_RESULTS`. A struct too large for registers goes through memory.
_FLOAT_REGISTERS, _X87_REGISTERS, _INTEGER_REGISTERS = 2, 2, 3


def _is_lone_float(value: Value) -> bool:
    return value.shape.kind is Kind.FLOAT and (value.shape.lanes or 1) == 1


def floats_first(results: list[Value]) -> list[Value]:
    """Before any vector takes their registers."""
    return sorted(results, key=lambda result: not _is_lone_float(result))


def can_return(grammar: Grammar, results: list[Value]) -> bool:
    floats = [result for result in results if _is_lone_float(result)]
    return (
        not grammar.spares_x87
        or len(floats) <= _FLOAT_REGISTERS
        or sum(result.shape.bits in (32, 64) for result in floats) > _FLOAT_REGISTERS + _X87_REGISTERS
        or sum(result.shape.kind is Kind.INT and not result.shape.lanes for result in results)
        > _INTEGER_REGISTERS
    )


def finish(writer: Writer) -> None:
    """Returns or stores every value that still lacks a use."""
    choices, swarm = writer.choices, writer.swarm
    values = writer.leftovers() or [writer.operand(writer.shape())]
    most = _MOST_RESULTS if swarm.can(Ability.SEVERAL_RESULTS) and not choices.chance(0.15) else 1
    returned = values[-most:]
    surplus = (
        []
        if can_return(swarm.grammar, returned)
        else list(filter(_is_lone_float, returned))[_FLOAT_REGISTERS:]
    )
    returned = floats_first([value for value in returned if value not in surplus])
    rest = [value for value in values if value not in returned]
    rest = [value for value in rest if not memory.publish(writer, value)]
    if swarm.can(Ability.SEVERAL_RESULTS):
        returned += [value for value in rest if not _is_lone_float(value)]
        rest = list(filter(_is_lone_float, rest))
    if rest:
        first = returned[0]
        if first.shape.lane_bits < I32.bits and writer.can_convert(
            first.shape, wide := with_lanes(I64, first.shape.lanes)
        ):
            first = writer.convert(first, wide)
        returned[0] = writer.mix(first, rest)
    writer.function.results = returned
