"""Work that moves lanes about, and scalar work that a vectoriser could put into lanes."""

from collections.abc import Callable

from difftest.generators.ssa import memory
from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.idioms import expression
from difftest.generators.ssa.sketch import I32, I64, Constant, Operation, Value, integer, with_lanes
from difftest.generators.ssa.swarm import Menu
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import related_value
from difftest.model.values import Kind, Shape

_ALTERNATES = {"add": "sub", "sub": "add", "fadd": "fsub", "fsub": "fadd", "and": "or", "or": "xor"}
_ALTERNATES |= {"shl": "mul", "lshr": "ashr", "ashr": "lshr", "zext": "sext", "sext": "zext"}
_INTEGER_REDUCERS = ("add", "add", "xor", "and", "or", "mul", "smin", "umax")


def plumbing(writer: Writer) -> Value:
    """Shuffles, masks and changes of lane width, which back ends merge into one another."""
    choices = writer.choices

    def chain(length: int) -> Value:
        shape = writer.shape()
        value = writer.operand(shape if shape.lanes else with_lanes(shape, writer.swarm.lanes(shape)))
        for _ in range(length):
            value = operate(writer, value, Menu.LANES)
            mask = integer(shape.lane_bits, value.shape.lanes)
            if value.shape.lane_bits == 1 and choices.chance(0.5) and writer.can_convert(value.shape, mask):
                value = writer.convert(value, mask)
        return value

    if choices.chance(0.5):
        return chain(choices.between(2, 4))
    first = chain(choices.between(1, 2))
    writer.use([first])
    second = chain(choices.between(1, 2))
    is_alike = second.shape != first.shape and second.shape.bits == first.shape.bits
    if is_alike and writer.swarm.supports("bitcast", second.shape, first.shape):
        writer.apply("bitcast", [second], first.shape)
    return operate(writer, first, Menu.LANES)


def side_by_side(writer: Writer) -> None:
    """Nearly the same work on adjacent elements, which is then stored or reduced."""
    choices, element = writer.choices, memory.element_shape(writer)
    count = choices.pick((2, 4, 4, 4, 8, 3))
    readers = [_reader(writer, element, count) for _ in range(choices.between(1, 2))]
    with writer.scope():
        inputs = [[read(lane) for read in readers] for lane in range(count)]
    with writer.scope():
        start = len(writer.operations)
        result = _first_lane(writer, inputs[0])
        template = writer.operations[start:]
    variation = _Variation(writer, template)
    results = [result]
    for lane in range(1, count):
        results.append(
            variation.repeat(dict(zip(inputs[0], inputs[lane], strict=True)), lane).get(result, result)
        )
    _combine(writer, results)


def _reader(writer: Writer, element: Shape, count: int) -> Callable[[int], Value]:
    choices, swarm = writer.choices, writer.swarm
    order = choices.sample(range(count), count) if choices.chance(0.25) else list(range(count))
    if (
        swarm.can(Ability.VECTORS)
        and swarm.offers("extractelement")
        and writer.has_room
        and choices.chance(0.5)
    ):
        vector = writer.param(with_lanes(element, count))
        return lambda lane: writer.hidden(
            "extractelement", [vector, writer.number(I32, order[lane])], element, numbers=(count,)
        )
    array = memory.array_of(writer, element, count + 1, writable=False)
    return lambda lane: memory.load_at(writer, array, writer.number(I64, order[lane]), element)


def _first_lane(writer: Writer, inputs: list[Value]) -> Value:
    """Often in a wider type, as C does it, so that the vectoriser must find out how narrow it can be."""
    choices, element = writer.choices, inputs[0].shape
    wide = integer(choices.pick((32, 32, 64)))
    widens = element.kind is Kind.INT and element.bits < wide.bits and writer.can_convert(element, wide)
    outer, writer.shapes = writer.shapes, [wide if widens and choices.chance(0.7) else element]
    *_, value = (writer.convert(writer.offer(each), writer.shapes[0]) for each in inputs)
    for _ in range(choices.between(1, 3)):
        value = expression(writer, value)
    value = writer.mix(value, [each for each in writer.leftovers() if each is not value])
    writer.shapes = outer
    narrows = not memory.is_storable(value.shape) or value.shape.lanes or choices.chance(0.6)
    return writer.convert(value, element) if narrows and writer.can_convert(value.shape, element) else value


class _Variation:
    """How the other lanes differ from the first."""

    def __init__(self, writer: Writer, template: list[Operation]) -> None:
        self._writer = writer
        self._template = template
        self._literal_share = writer.choices.pick((0, 0.3, 1))
        self._oddity_share = writer.choices.pick((0, 0, 0.15))
        self._alternating = writer.choices.pick(template) if template and writer.choices.chance(0.3) else None

    def repeat(self, values: dict[Value, Value], lane: int) -> dict[Value, Value]:
        """Adds the new results to `values`, which says what stands for each value of the first lane."""
        writer, choices = self._writer, self._writer.choices
        for operation in self._template:
            name, shape = operation.name, operation.result.shape
            operands = [values.get(each) or self._operand(operation, each) for each in operation.operands]
            is_odd = choices.chance(self._oddity_share)
            if (is_odd or (operation is self._alternating and lane % 2)) and writer.swarm.offers(
                _ALTERNATES.get(name, "")
            ):
                name = _ALTERNATES[name]
            if is_odd and name in _ALTERNATES and operands[0].shape == shape and choices.chance(0.5):
                values[operation.result] = operands[0]  # as if it had been folded away
            else:
                values[operation.result] = writer.hidden(
                    name, operands, shape, operation.variant, operation.numbers
                )
        return values

    def _operand(self, operation: Operation, value: Value) -> Value:
        writer = self._writer
        is_fixed = (
            operation.numbers or operation.name == "partner" or operation.name.endswith(("overflow", "high"))
        )
        if is_fixed or not isinstance(value, Constant) or not writer.choices.chance(self._literal_share):
            return value
        return writer.constant(value.shape, related_value(writer.choices, value.shape, value.bits))


def _combine(writer: Writer, results: list[Value]) -> None:
    choices, shape = writer.choices, results[0].shape
    if memory.is_storable(shape) and not shape.lanes and choices.chance(0.6):
        array = memory.array_of(writer, shape, len(results) + 1, writable=True)
        for position, result in enumerate(results, choices.below(2)):
            memory.store_at(writer, array, writer.number(I64, position), result)
        return
    name = choices.pick(_INTEGER_REDUCERS) if shape.kind is Kind.INT else "fadd"
    name = name if writer.swarm.offers(name) or shape.kind is Kind.FLOAT else "add"
    total = results[0]
    for result in results[1:]:
        total = writer.hidden(name, [total, result])
    writer.offer(total)
    if choices.chance(0.2):  # a lane that is also used alone must be taken out of its vector
        writer.offer(choices.pick(results))
