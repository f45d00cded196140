"""What each operation of a sketch computes, mostly by way of the abstract machine.

A vector is a tuple of lanes, and an array is a `Place`.
"""

from collections.abc import Callable

from difftest.generators.ssa.operators import INDEXED, MACHINE_MNEMONICS, OPERATORS
from difftest.generators.ssa.sketch import Operation
from difftest.generators.ssa.storage import ON_MEMORY, Concrete, Meaning
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.sites import Site
from difftest.ir.machine.stops import Undefined


def meaning_of(operation: Operation, flags: frozenset[str]) -> Meaning:
    """It gives an open value, or raises Undefined before it changes anything, where a guard may help.

    It raises Undetermined where none can.
    """
    name = operation.name
    meaning = _OWN[name](operation) if name in _OWN else _from_machine(operation, flags)
    return _with_index_check(meaning, operation.numbers[0]) if name in INDEXED else meaning


def _from_machine(operation: Operation, flags: frozenset[str]) -> Meaning:
    name, signature = operation.name, OPERATORS[operation.name].signature
    literals = [operation.variant] if signature == "compare" else operation.numbers or ["poison" in flags]
    shapes = [operand.shape for operand in operation.operands]
    compute = prepare(Site(MACHINE_MNEMONICS[name], shapes, operation.result.shape, flags, literals))
    if signature in ("overflow", "product") or name == "frexp":  # it is one half of a pair
        half = int(name != "frexp")
        return lambda *operands: compute(*operands)[half]
    return (lambda vector, *start: compute(*start, vector)) if signature == "reduce" else compute


def _partner(operation: Operation) -> Meaning:
    """The other half of the result of its first operand's operation, whose operands follow."""
    name, shape = operation.variant, operation.operands[1].shape
    compute = prepare(Site("icmp" if name == "eq" else name, [shape], shape, literals=[name]))
    return lambda _, left, right: compute(left, right)


def _assume(condition: int) -> int:
    if not condition:
        raise Undefined("a false assumption")
    return 0


def _with_index_check(meaning: Meaning, bound: int) -> Meaning:
    def checked(whole: Concrete, index: Concrete, *rest: Concrete) -> Concrete:
        if (index if type(index) is int else max(index)) >= bound:
            raise Undefined("an index out of range")
        return meaning(whole, index, *rest)

    return checked


# The operations that are the sketch's own.
_OWN: dict[str, Callable[[Operation], Meaning]] = {
    "partner": _partner,
    "splat": lambda operation: lambda lane: (lane,) * (operation.result.shape.lanes or 1),
    "insertelement": lambda _: lambda vector, index, lane: (*vector[:index], lane, *vector[index + 1 :]),
    "assume": lambda _: _assume,
    **ON_MEMORY,
}
