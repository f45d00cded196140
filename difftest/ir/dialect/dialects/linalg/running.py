"""Runs a structured operation's loops in order, and leaves open what another order could change."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.dialects.linalg.reductions import Combiner, combiner_of
from difftest.ir.dialect.dialects.linalg.structure import (
    REDUCTION,
    index_operations,
    loop_sources,
    structure_of,
)
from difftest.ir.dialect.dialects.unordered import Fold
from difftest.ir.dialect.editing import count_uses
from difftest.ir.dialect.interpreter.bodies import Runs, body_may_write, left_open, running_body
from difftest.ir.dialect.interpreter.control import Planner
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.interpreter.views import View, spend, unspecified, viewing
from difftest.ir.dialect.shaped import AnyMemRefType, Buffer, MemRefType, RankedType, TensorType
from difftest.ir.dialect.types import element_of
from difftest.ir.machine.stops import Undefined

Positions = Callable[[int], Iterator[int]]  # in the operand of that number, one for each turn

_OVERLAP = "a linalg operation that writes memory which it also uses in another turn"


def running(operation: Operation, planner: Planner) -> Step:
    return running_body(operation, planner, _Nest(operation, planner.instance).run)


def _scalar_view(value: Any) -> View:
    return View(0, (), (), lambda _: value, lambda *_: None)


def _points(sizes: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return product(*map(range, sizes)) if all(sizes) else iter(())


def _positions(view: View, map_: AffineMap, sizes: Sequence[int], index_bits: int) -> Iterator[int]:
    """Of the element that each turn uses."""
    if None in map_.positions or not all(sizes):
        evaluate = map_.evaluator(index_bits)
        return (view.position(evaluate(point)) for point in _points(sizes))
    steps = [0] * len(sizes)
    for loop, stride in zip(map_.positions, view.strides, strict=True):
        steps[loop or 0] += stride
    distances = ([turn * step for turn in range(size)] for size, step in zip(sizes, steps, strict=True))
    return map(sum, product([view.offset], *distances))


class _Nest:
    def __init__(self, operation: Operation, instance: Instance) -> None:
        self._operation, self._instance = operation, instance
        self._inputs, self._maps, self._iterators = structure = structure_of(operation)
        self._outputs = range(self._inputs, len(operation.operands))
        self._sources = loop_sources(structure)
        self._openers = [
            viewing(each.type, instance, to_write=at in self._outputs)
            if isinstance(each.type, RankedType)
            else _scalar_view
            for at, each in enumerate(operation.operands)
        ]
        self._uses, block = count_uses(operation), operation.regions[0].entry
        self._read = [at for at, argument in enumerate(block.arguments) if self._uses[argument]]
        self._arguments = [block.arguments[at] for at in self._read]
        self._counters = [(each, each["dim"]) for each in index_operations(operation)]
        self._combiners = {
            at: combiner_of(block, at, self._inputs, self._uses, instance) for at in self._outputs
        }

    def run(self, registers: Registers) -> Runs:
        values = [registers[each] for each in self._operation.operands]
        views = [open_(value) for open_, value in zip(self._openers, values, strict=True)]
        sizes, instance = self._loop_sizes(views), self._instance
        spend(instance, math.prod(sizes))

        def positions(operand: int) -> Iterator[int]:
            return _positions(views[operand], self._maps[operand], sizes, instance.memory.target.index_bits)

        regrouped: dict[int, tuple[Combiner, Fold]] = {}
        if not instance.memory.concrete:
            self._check_overlaps(registers, positions, math.prod(sizes))
            regrouped = self._check_order(views, sizes, positions)
        terms: dict[int, dict[int, list[Any]]] = {at: defaultdict(list) for at in regrouped}
        for point, *places in zip(_points(sizes), *map(positions, range(len(views))), strict=True):
            for at, argument in zip(self._read, self._arguments, strict=True):
                registers[argument] = views[at].read(places[at])
            for counter, loop in self._counters:
                registers[counter] = point[loop]
            yielded = yield ()
            for at, (combiner, _) in regrouped.items():
                combiner.collect(terms[at][places[at]], registers)
            for at, element in zip(self._outputs, yielded, strict=True):
                views[at].write(places[at], element)
        for at, (_, fold) in regrouped.items():
            for place, listed in terms[at].items():
                views[at].write(place, fold(listed))
        return [views[at].tensor() for at in self._outputs if self._is(at, TensorType)]

    def _is(self, operand: int, kind: type) -> bool:
        return isinstance(self._operation.operands[operand].type, kind)

    def _loop_sizes(self, views: Sequence[View]) -> list[int]:
        found = [{views[at].sizes[dimension] for at, dimension in sources} for sources in self._sources]
        if any(len(sizes) > 1 for sizes in found):
            raise Undefined("operands of different shapes")
        return [sizes.pop() for sizes in found]

    def _check_order(
        self, views: Sequence[View], sizes: Sequence[int], positions: Positions
    ) -> dict[int, tuple[Combiner, Fold]]:
        """Gives the outputs that are float reductions. One loop alone keeps the order of any other body."""
        turns, regrouped, ordered = math.prod(sizes), {}, set[int]()
        if turns > 1 and body_may_write(self._operation):
            left_open(self._instance, "the order of a body's effects")
        for at, combiner in self._combiners.items():
            written = set(positions(at))
            repeating = {loop for loop, size in enumerate(sizes) if size > 1} - set(self._maps[at].positions)
            if len(written) < turns:
                is_race = len(written) < turns // math.prod(sizes[loop] for loop in repeating)
                if is_race or any(self._iterators[loop] != REDUCTION for loop in repeating):
                    left_open(self._instance, "parallel turns that write one element")
                ordered |= set() if combiner else repeating
            if combiner and combiner.fold and REDUCTION in self._iterators:
                regrouped[at] = combiner, combiner.fold
            if at not in self._read and self._is(at, TensorType):
                # MLIR takes such an output to give only the shape.
                unknown = unspecified(element_of(self._operation.operands[at].type))
                for place in set(range(len(views[at].cells))) - written:
                    views[at].write(place, unknown)
        if len(ordered) > 1:
            left_open(self._instance, "the order of a reduction over several loops")
        return regrouped

    def _check_overlaps(self, registers: Registers, positions: Positions, turns: int) -> None:
        """An input may be the output, if each turn reads just what it alone writes."""
        operands = self._operation.operands
        buffers = {
            at: registers[operands[at]] for at in (*self._read, *self._outputs) if self._is(at, MemRefType)
        }

        def spans(operand: int) -> list[range]:
            start, unit = buffers[operand].base.offset, element_of(operands[operand].type).layout.stride
            return [range(start + place * unit, start + (place + 1) * unit) for place in positions(operand)]

        for output in buffers.keys() & set(self._outputs) if turns else ():
            allocation = buffers[output].base.allocation
            for other in (at for at in buffers if at != output and buffers[at].base.allocation is allocation):
                written, used = spans(output), spans(other)
                is_in_place = other < self._inputs and written == used and len(set(written)) == turns
                if not is_in_place and not set().union(*written).isdisjoint(set().union(*used)):
                    left_open(self._instance, _OVERLAP)
            for memref in self._used_in_body():
                buffer = registers.get(memref)
                if turns > 1 and (type(buffer) is not Buffer or buffer.base.allocation is allocation):
                    left_open(self._instance, _OVERLAP)

    def _used_in_body(self) -> Iterator[Value]:
        operands = self._operation.operands
        for value, count in self._uses.items():
            if isinstance(value.type, AnyMemRefType) and count > operands.count(value):
                yield value
