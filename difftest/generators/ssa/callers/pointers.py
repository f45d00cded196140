"""Helpers that get pointers to small objects, and may call themselves with their arguments permuted."""

from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin, combined, condition, small_constant, worked
from difftest.generators.ssa.arrays import filled_global, new_array
from difftest.generators.ssa.branches import Arm, choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import trip_count, upwards
from difftest.generators.ssa.kernels.loop import looping, until
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import (
    ADDRESS,
    BOOL,
    I32,
    I64,
    NULL,
    Array,
    Exposure,
    Function,
    Global,
    Operation,
    Value,
)
from difftest.generators.ssa.statements import invoke
from difftest.generators.ssa.storage import APART
from difftest.generators.ssa.writer import Writer

_DEEPEST = 4
_NUMBER_COUNTS = (1, 1, 1, 2, 2, 2, 3, 3, 7, 9)  # the last do not fit in registers
_EXPOSURES = (Exposure.INTERNAL, Exposure.INTERNAL, Exposure.INLINABLE, Exposure.PUBLIC)


class _Family:
    """Functions that all take a depth, some numbers and some pointers, and the globals that they share."""

    def __init__(self, writer: Writer, pointer_count: int) -> None:
        self._writer, self._choices = writer, writer.choices
        self._shape, self._length = begin(writer, 0.2), writer.choices.pick((1, 1, 2, 3, 4))
        self._number_count, self._pointer_count = writer.choices.pick(_NUMBER_COUNTS), pointer_count
        count = (
            writer.choices.between(1, 2)
            if pointer_count
            else writer.choices.below(2) * writer.swarm.offers("store")
        )
        self._globals = [filled_global(writer, self._shape, self._length) for _ in range(count)]
        for array in self._globals:
            array.observed = writer.choices.chance(0.6)
        self._touches_globals = not pointer_count or writer.choices.chance(0.35)
        self._only_loads = writer.choices.chance(0.25)  # so that values can be passed instead of pointers
        self._copy_share = writer.choices.pick((0, 0, 0, 0.3, 1)) * writer.swarm.can(Ability.COPIED_ARGUMENTS)

    def declare(self) -> Writer:
        choices, helper = self._choices, self._writer.helper(self._choices.pick(_EXPOSURES))
        helper.most_params = 0
        for shape in (I32, *[self._shape] * self._number_count):
            helper.param(shape)
        for _ in range(self._pointer_count):
            is_copy = choices.chance(self._copy_share)
            helper.function.params.append(Array(ADDRESS, self._shape, self._length, is_copy=is_copy))
        helper.function.results = [Value(self._shape)]
        return helper

    def _index(self) -> int:
        """Mostly the last, so that accesses meet."""
        return self._length - 1 if self._choices.chance(0.6) else self._choices.below(self._length)

    def _access(self, writer: Writer, arrays: Sequence[Array], value: Value) -> Value:
        """Gives the value, with what was loaded mixed in."""
        choices = self._choices
        array, index, kind = choices.pick(arrays), self._index(), choices.below(8)
        if self._only_loads and 2 <= kind < 7 and array in writer.function.params:
            kind = 0
        if kind == 7:  # the access must not be made any earlier
            arms = [lambda: [self._access(writer, arrays, value)], lambda: [value]]
            return choose(writer, condition(writer, value), arms)[0]
        if kind == 6 and writer.swarm.offers("copy"):
            size = writer.number(I64, self._length * array.stride)
            writer.effect("copy", [array, choices.pick(arrays), size], APART)
        elif kind == 5:
            memory.store_at(writer, array, index, choices.pick((value, small_constant(writer, value.shape))))
        else:
            mixed = combined(writer, memory.load_at(writer, array, index), value)
            if kind < 2:
                return mixed
            memory.store_at(writer, array, index, mixed)
        return value

    def _accesses(self, writer: Writer, arrays: Sequence[Array], value: Value) -> Value:
        for _ in range(self._choices.pick((0, 1, 1, 2)) if arrays else 0):
            value = self._access(writer, arrays, value)
        return value

    def _passed_on(
        self, writer: Writer, numbers: list[Value], pointers: list[Array], own: list[Array]
    ) -> list[Value]:
        """Each argument is the parameter in its place, another parameter, or something new."""
        choices = self._choices
        if choices.chance(0.5):
            numbers, pointers = choices.sample(numbers, len(numbers)), choices.sample(pointers, len(pointers))
        return [
            *(worked(writer, it, numbers, 1) if choices.chance(0.4) else it for it in numbers),
            *(choices.pick([*self._globals, *own]) if choices.chance(0.45) else it for it in pointers),
        ]

    def define(self, writer: Writer, callees: Sequence[Function]) -> None:
        """While there is depth left it calls one or two of the callees, as its last act or not."""
        choices, (depth, *params) = self._choices, writer.function.params
        numbers, pointers = params[: self._number_count], [it for it in params if isinstance(it, Array)]
        has_own = pointers and "allocate" in writer.swarm.grammar.operators and choices.chance(0.25)
        own = [memory.new_local(writer, self._shape, self._length)] if has_own else []
        arrays = [
            *choices.sample(pointers, choices.between(1, 3)),
            *own,
            *self._globals * self._touches_globals,
        ]
        value, ending = self._accesses(writer, arrays, numbers[0]), choices.below(4)
        name = writer.one_of(
            ("fadd", "fmul") if self._shape.is_float else ("add", "mul", "xor", "sub", "and"), self._shape
        )

        def call() -> Value:
            less = writer.compute("add", depth, choices.pick((-1, -1, -1, -2)))
            arguments = self._passed_on(writer, [value, *numbers[1:]], pointers, own)
            return invoke(writer, choices.pick(callees), [less, *arguments])[0]

        def deeper() -> list[Value]:
            result = call()
            if ending == 1:
                result = writer.hidden(name, [result, choices.pick(numbers)][:: choices.pick((1, -1))])
            elif ending == 2:
                result = writer.compute(name, result, call())
            elif ending == 3 and choices.chance(0.3):
                result = choices.pick((*numbers, small_constant(writer, self._shape)))
            return [result]

        def bottom() -> list[Value]:
            if len(numbers) > 2:  # so that every place in the list of arguments matters
                return [self._accesses(writer, arrays, writer.mix(value, numbers[1:]))]
            return [
                self._accesses(
                    writer, arrays, choices.pick((value, *numbers, small_constant(writer, self._shape)))
                )
            ]

        def either_way() -> list[Value]:
            other = choices.pick((deeper, bottom, lambda: [call()]))
            return choose(writer, condition(writer, choices.pick((depth, value))), [deeper, other])

        arms = [either_way if choices.chance(0.25) else deeper, bottom]
        (result,) = choose(writer, writer.test("sgt", depth, 0), arms) if callees else bottom()
        writer.function.results = [self._accesses(writer, arrays, result) if ending == 3 else result]
        self._writer.written += writer.written

    def call(self, callee: Function) -> None:
        """Sets its objects before, and reads them after: an optimiser may think them unchanged."""
        writer, choices, shape = self._writer, self._choices, self._shape
        has_own = self._pointer_count and "allocate" in writer.swarm.grammar.operators
        count = choices.pick((1, 2, 2, 0)) * has_own
        own = [memory.new_local(writer, shape, self._length) for _ in range(count)]
        passed = own if own and choices.chance(0.6) else [*own, *self._globals]
        for _ in range(choices.pick((1, 1, 2))):
            index = self._index()
            for array in self._globals * choices.chance(0.85):
                memory.store_at(writer, array, index, writer.invariant(shape, 0.6))
            depth = (
                writer.param_among(I32, range(_DEEPEST + 1))
                if choices.chance(0.7)
                else writer.number(I32, choices.below(_DEEPEST))
            )
            numbers = [writer.invariant(shape) for _ in range(self._number_count)]
            pointers = [choices.pick(passed) for _ in range(self._pointer_count)]
            invoke(writer, callee, [depth, *numbers, *pointers])
            for each in (*own, *self._globals):
                memory.load_at(writer, each, index)
        finish(writer)

    def call_along(self, callee: Function) -> None:
        """In a loop, on parts of one array. Those of one call may be apart, and meet those of the next."""
        writer, choices, length = self._writer, self._choices, self._length
        row, trips = new_array(writer, self._shape, (_DEEPEST + 3) * length), choices.between(2, _DEEPEST)
        with looping(writer, upwards(writer, trip_count(writer, I64, trips, known_share=0.6), trips)) as loop:
            places = choices.sample(range(0, 3 * length, length), self._pointer_count)
            pointers = [memory.part_at(writer, row, loop.index(at, length), length) for at in places]
            numbers = [writer.invariant(self._shape) for _ in range(self._number_count)]
            invoke(writer, callee, [writer.number(I32, choices.below(3)), *numbers, *pointers])
        finish(writer)


def recursion(writer: Writer) -> None:
    """One function, or two that call each other."""
    choices = writer.choices
    family = _Family(writer, choices.pick((0, 1, 1, 2, 3)) * writer.swarm.can(Ability.POINTERS))
    members = [family.declare() for _ in range(choices.pick((1, 1, 2)))]
    for position, member in enumerate(members):
        family.define(member, [members[position - 1].function, *[member.function] * choices.chance(0.3)])
    family.call(members[0].function)


def by_reference(writer: Writer) -> None:
    """Each helper may call the one before."""
    family, callees = _Family(writer, writer.choices.between(1, 3)), list[Function]()
    for _ in range(writer.choices.pick((1, 1, 2))):
        family.define(member := family.declare(), callees)
        callees = [member.function]
    (family.call_along if writer.choices.chance(0.3) else family.call)(callees[0])


def _linked_nodes(writer: Writer, count: int) -> list[Array]:
    """Each is a pointer to the next, or null, and a number. Initialisers or stores link them."""
    choices, is_static = writer.choices, writer.choices.chance(0.5)
    nodes: list[Array] = []
    for _ in range(count):
        if is_static or choices.chance(0.4):
            writer.sketch.globals.append(node := Global(ADDRESS, ADDRESS, 2, contents=(0, 0)))
            nodes.append(node)
        else:
            writer.append(Operation("allocate", [], local := Array(ADDRESS, ADDRESS, 2)))
            nodes.append(local)
    for at, following in zip_longest(nodes, nodes[1:]):
        if is_static and isinstance(at, Global) and isinstance(following, Global):
            at.links[0] = following, 0
        elif not is_static:
            memory.store_at(writer, at, 0, following or NULL)
        memory.store_at(writer, at, 1, writer.invariant(I64, 0.5))
    return nodes


def _visit(writer: Writer, node: Array, total: Value) -> Value:
    total = combined(writer, memory.load_at(writer, node, 1, I64), total)
    if writer.choices.chance(0.4):
        memory.store_at(writer, node, 1, total)
    return total


def chasing(writer: Writer) -> None:
    """Follows a list: for a few links, in a loop, or by recursion."""
    choices, kind = writer.choices, writer.choices.below(3)
    writer.shapes, nodes = [I64], _linked_nodes(writer, choices.between(3, 4))
    helper = writer.helper(choices.pick(_EXPOSURES))
    helper.most_params, node, total = 0, Array(ADDRESS, ADDRESS, 2), Value(I64)
    helper.function.params, helper.function.results = [node, total], [Value(I64)]

    def onward(at: Array, total: Value) -> tuple[Array, Value]:
        total = _visit(helper, at, total) if choices.chance(0.7) else total
        return memory.load_pointer(helper, at, 0, at), total

    def trip(values: list[Value]) -> tuple[Value, list[Value]]:
        assert isinstance(values[0], Array)
        following, total = onward(values[0], values[1])
        return helper.test("ne", following, NULL), [following, total]

    if kind == 0:
        node, total = onward(node, total)
        total = _visit(helper, node, total)
    elif kind == 1:
        total = until(helper, [node, total], trip)[1]
    else:
        following, sum_ = onward(node, total)
        arms: list[Arm] = [
            partial(invoke, helper, helper.function, [following, sum_]),
            lambda: [_visit(helper, node, sum_)],
        ]
        total = choose(helper, helper.test("ne", following, NULL), arms)[0]
    helper.function.results = [total]
    first = (
        memory.either(writer, writer.invariant(BOOL, 0), nodes[0], nodes[1])
        if choices.chance(0.3)
        else nodes[0]
    )
    invoke(writer, helper.function, [first, writer.invariant(I64)])
    for each in nodes:
        memory.load_at(writer, each, 1, I64)
    writer.written += helper.written
    finish(writer)
