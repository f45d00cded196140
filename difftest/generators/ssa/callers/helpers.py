"""Helpers on numbers: to inline, to specialise for their arguments, to pick at run time, or to merge."""

from collections.abc import Sequence
from copy import deepcopy

from difftest.generators.ssa import functions, memory
from difftest.generators.ssa.arithmetic import (
    begin,
    condition,
    converted,
    scalar,
    small_constant,
    worked,
)
from difftest.generators.ssa.branches import Arm, choose
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import few_trips, over_indices
from difftest.generators.ssa.kernels.loop import looping
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.sketch import BOOL, Constant, Exposure, Function, Operation, Value, walk
from difftest.generators.ssa.statements import call_helper, invoke
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import related_value
from difftest.model.values import Kind, Shape

_TWEAKABLE = ("add", "sub", "mul", "and", "or", "xor", "icmp", "select", "fadd", "fmul", "fcmp")


def ranged(writer: Writer, value: Value) -> Value:
    """Of which an optimiser can prove a range, or some bits."""
    choices, shape, kind = writer.choices, value.shape, writer.choices.below(5)
    if shape.is_float or kind == 4:
        arms = [small_constant(writer, shape) for _ in range(2)]
        return writer.hidden("select", [condition(writer, value), *arms])
    if kind == 3:
        return writer.compute("lshr", value, choices.between(1, shape.bits - 1))
    mask = writer.constant(shape, (1 << choices.between(1, min(shape.bits - 1, 9))) - 1)
    bounded = writer.compute("and", value, mask)
    return (
        writer.compute(choices.pick(("add", "or", "sub")), bounded, small_constant(writer, shape))
        if kind
        else bounded
    )


def _decided(writer: Writer, values: Sequence[Value], shape: Shape, depth: int) -> Value:
    """A result that knowing some of the values would settle, or narrow."""
    choices, value, kind = writer.choices, writer.choices.pick(values), writer.choices.below(10)

    def arm() -> list[Value]:
        return [writer.mix(_decided(writer, values, shape, depth - 1), writer.leftovers())]

    if depth and kind < 5:
        if kind == 4 and value.shape.kind is Kind.INT and writer.swarm.can(Ability.SWITCHES):
            keys = tuple(dict.fromkeys(small_constant(writer, value.shape).bits for _ in range(3)))
            return choose(writer, value, [arm] * (len(keys) + 1), keys)[0]
        against = choices.pick((writer.literal(value.shape), Constant(value.shape, 0, value)))
        return choose(writer, writer.test(writer.predicate(value.shape), value, against), [arm, arm])[0]
    if kind == 9:
        return small_constant(writer, shape)
    value = ranged(writer, value) if kind == 8 else worked(writer, value, values, choices.below(3))
    return converted(writer, value, shape)


def _define(
    writer: Writer, exposure: Exposure, params: Sequence[Shape], results: Sequence[Shape]
) -> Function:
    """It may call one of the writer's callees, and may ignore a parameter."""
    helper, choices = writer.helper(exposure), writer.choices
    helper.most_params = 0
    values = [helper.param(shape) for shape in params]
    if writer.callees and choices.chance(0.5):
        callee = choices.pick(writer.callees)
        values += invoke(
            helper, callee, [converted(helper, choices.pick(values), it.shape) for it in callee.params]
        )
    helper.function.results = [_decided(helper, values, shape, choices.below(3)) for shape in results]
    writer.written += helper.written
    return helper.function


def _shapes(writer: Writer, most: int) -> list[Shape]:
    return [
        writer.shape() if writer.choices.chance(0.7) else scalar(writer)
        for _ in range(writer.choices.between(1, most))
    ]


def _results(writer: Writer) -> list[Shape]:
    return _shapes(
        writer, 2 if writer.swarm.can(Ability.SEVERAL_RESULTS) and writer.choices.chance(0.3) else 1
    )


def _use_results(writer: Writer, results: Sequence[Value]) -> None:
    for result in results:
        kind = writer.choices.below(6)
        if kind == 5 and len(results) > 1:
            writer.use([result])
        elif kind >= 3:
            writer.offer(_decided(writer, [result], result.shape, 1))


def _call_sites(writer: Writer, callee: Function) -> None:
    """Each parameter gets one literal everywhere, a literal of each site's own, a bounded value, or any."""
    choices = writer.choices
    ways = [choices.below(5) for _ in callee.params]
    usual = [small_constant(writer, param.shape) for param in callee.params]

    def argument(way: int, literal: Constant) -> Value:
        shape = literal.shape
        if way < 2:
            return (
                literal
                if not choices.chance(0.1)
                else writer.constant(shape, related_value(choices, shape, literal.bits))
            )
        if way == 2:
            return small_constant(writer, shape)
        return ranged(writer, writer.invariant(shape, 0)) if way == 3 else writer.operand(shape)

    def other_literals() -> list[Value]:
        memory.publish(writer, usual[0])  # so that the branch stays one
        return [small_constant(writer, it.shape) for it in usual]

    def site() -> None:
        _use_results(writer, invoke(writer, callee, list(map(argument, ways, usual))))

    for _ in range(choices.pick((1, 2, 2, 3))):
        if choices.chance(0.15):  # which of two literals it gets is known just before the call
            tested = condition(writer, writer.invariant(usual[0].shape, 0))
            arms: list[Arm] = [lambda: list(usual), other_literals]
            _use_results(writer, invoke(writer, callee, choose(writer, tested, arms)))
        elif choices.chance(0.25):
            tested = condition(writer, writer.invariant(usual[0].shape, 0))
            for result in choose(writer, tested, [site, site if choices.chance(0.5) else list]):
                writer.offer(result)
        else:
            site()


def _with_helpers(writer: Writer, exposures: Sequence[Exposure]) -> None:
    begin(writer, 0.3)
    for _ in range(writer.choices.pick((1, 1, 2, 3))):
        writer.callees.append(
            _define(writer, writer.choices.pick(exposures), _shapes(writer, 3), _results(writer))
        )
    for callee in writer.callees[-2:]:
        _call_sites(writer, callee)
    finish(writer)


def constants(writer: Writer) -> None:
    _with_helpers(writer, (Exposure.INTERNAL, Exposure.INTERNAL, Exposure.ANY))


def inlining(writer: Writer) -> None:
    """Half of the time the helper holds anything, such as arrays and loops, and is called in a loop."""
    choices = writer.choices
    if choices.chance(0.5):
        _with_helpers(writer, (Exposure.INLINABLE,))
        return
    helper = writer.helper(Exposure.INLINABLE)
    helper.takes_pointers = writer.swarm.can(Ability.POINTERS)
    functions.body(helper, choices.between(2, 8))
    writer.callees, writer.written = [helper.function], helper.written
    if choices.chance(0.3):
        with looping(writer, over_indices(writer, few_trips(writer))) as loop:
            writer.offer(loop.counter, needs_use=False)
            call_helper(writer, helper.function)
    functions.body(writer, choices.between(2, 6))


def indirect(writer: Writer) -> None:
    choices = writer.choices
    begin(writer, 0.3)
    params, results = _shapes(writer, 3), _results(writer)
    first, second = (_define(writer, Exposure.ANY, params, results) for _ in range(2))
    for _ in range(choices.between(1, 2)):
        selector = (
            writer.invariant(BOOL)
            if choices.chance(0.5)
            else condition(writer, writer.invariant(params[0], 0))
        )
        _use_results(
            writer, invoke(writer, first, [writer.invariant(it) for it in params], (selector, second))
        )
    if choices.chance(0.5):
        _call_sites(writer, choices.pick((first, second)))
    finish(writer)


def _twin(writer: Writer, original: Function) -> Function:
    """The same, or but for one literal, predicate, order of operands or set of flags."""
    choices, sketch = writer.choices, writer.sketch
    shared = {id(it): it for it in (*sketch.globals, *sketch.functions) if it is not original}
    twin = deepcopy(original, shared)
    twin.name = f"helper{len(sketch.functions)}"
    sketch.functions.append(twin)
    operations = [it for it in walk(twin.statements) if isinstance(it, Operation) and it.name in _TWEAKABLE]
    if operations and choices.chance(0.6):
        operation, kind = choices.pick(operations), choices.below(4)
        last = operation.operands[-1]
        if kind == 0 and operation.variant:
            operation.variant = writer.predicate(last.shape)
        elif kind < 3 and isinstance(last, Constant):
            operation.operands[-1] = Constant(last.shape, related_value(choices, last.shape, last.bits))
        elif operation.flags:
            operation.flags = frozenset()
        else:
            operation.operands[-2:] = operation.operands[-2:][::-1]
    return twin


def duplicates(writer: Writer) -> None:
    begin(writer, 0.3)
    original = _define(
        writer,
        writer.choices.pick((Exposure.INTERNAL, Exposure.PUBLIC)),
        _shapes(writer, 2),
        _results(writer),
    )
    for callee in (original, *(_twin(writer, original) for _ in range(writer.choices.between(1, 2)))):
        invoke(writer, callee, [writer.invariant(param.shape, 0.1) for param in callee.params])
    finish(writer)
