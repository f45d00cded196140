"""Work that moves lanes about, and scalar work that a vectoriser could put into lanes."""

from collections.abc import Callable
from functools import partial

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import combined, converted, small_constant, worked
from difftest.generators.ssa.arrays import new_array
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.expressions import operate
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.kernels.counting import upwards
from difftest.generators.ssa.kernels.loop import looping
from difftest.generators.ssa.operators import SHIFTS
from difftest.generators.ssa.sketch import (
    BOOL,
    I32,
    I64,
    Array,
    Constant,
    Operation,
    Structure,
    Value,
    integer,
    with_lanes,
)
from difftest.generators.ssa.slips import IDENTITIES
from difftest.generators.ssa.swarm import Menu
from difftest.generators.ssa.writer import Writer
from difftest.generators.values import related_value
from difftest.ir.numerics.integers import ones
from difftest.model.values import Kind, Shape

_ALTERNATES = {"add": "sub", "sub": "add", "fadd": "fsub", "fsub": "fadd", "and": "or", "or": "xor"}
_ALTERNATES |= {"shl": "mul", "lshr": "ashr", "ashr": "lshr", "zext": "sext", "sext": "zext"}
_ALTERNATES |= {"mul": "add", "xor": "or", "fmul": "fadd"}
_NARROWABLE = ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "urem", "sdiv"]
_NARROWABLE += ["smin", "smax", "umin", "umax", "abs", "compare", "select"]
_FLOAT_REDUCERS = ("fadd", "maximum", "minimum", "maxnum")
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


class Template:
    """Work that is done once as it comes, and then again on other inputs, exactly or nearly."""

    def __init__(self, writer: Writer, inputs: list[Value], work: Callable[[list[Value]], Value]) -> None:
        choices, start = writer.choices, len(writer.operations)
        self._writer, self._inputs = writer, inputs
        with writer.scope():
            self.result = work(inputs)
            self._operations = writer.operations[start:]
        self._lanes = [{it: it for it in (*inputs, *(each.result for each in self._operations))}]
        self._literal_share = choices.pick((0, 0.3, 1, 1))
        self._oddity_share = choices.pick((0, 0, 0.1, 0.25))
        self._alternating = (
            choices.pick(self._operations) if self._operations and choices.chance(0.25) else None
        )

    def repeat(self, inputs: list[Value], lane: int) -> Value:
        values = dict(zip(self._inputs, inputs, strict=True))
        for operation in self._operations:
            operands = [values.get(each) or self._operand(operation, each) for each in operation.operands]
            is_odd = operation.name in _ALTERNATES and self._writer.choices.chance(self._oddity_share)
            name = (
                self._alternate(operation) if operation is self._alternating and lane % 2 else operation.name
            )
            variant = operation.variant
            if operation.name == "icmp" and self._writer.choices.chance(self._oddity_share):
                variant, operands = self._writer.predicate(operands[0].shape), operands[::-1]
            values[operation.result] = (
                self._oddity(operation, operands)
                if is_odd
                else self._writer.hidden(name, operands, operation.result.shape, variant, operation.numbers)
            )
        self._lanes.append(values)
        return values.get(self.result, self.result)

    def some_row(self) -> list[Value]:
        """An input or a step on the way, in each lane so far."""
        first = self._writer.choices.pick(list(self._lanes[0]))
        return [values[first] for values in self._lanes]

    def _alternate(self, operation: Operation) -> str:
        name = _ALTERNATES.get(operation.name, "")
        return name if self._writer.swarm.offers(name) else operation.name

    def _oddity(self, operation: Operation, operands: list[Value]) -> Value:
        """Another operator, the operands the other way round, one that does nothing, or none at all."""
        writer, shape, kind = self._writer, operation.result.shape, self._writer.choices.below(5)
        if kind == 0 or operands[0].shape != shape:
            return writer.hidden(self._alternate(operation), operands, shape)
        if kind == 1 and operation.name not in SHIFTS:
            return writer.hidden(operation.name, operands[::-1])
        if kind == 2 or shape.is_float:
            return operands[0]
        name = writer.one_of(list(IDENTITIES), shape)
        return writer.compute(name, operands[0], IDENTITIES[name])

    def _operand(self, operation: Operation, value: Value) -> Value:
        writer, choices = self._writer, self._writer.choices
        is_fixed = (
            operation.numbers or operation.name == "partner" or operation.name.endswith(("overflow", "high"))
        )
        if is_fixed or not isinstance(value, Constant) or not choices.chance(self._literal_share):
            return value
        if operation.name in SHIFTS or choices.chance(0.5):
            return writer.constant(value.shape, related_value(choices, value.shape, value.bits))
        return small_constant(writer, value.shape)


def side_by_side(writer: Writer, ending: str = "") -> None:
    """Nearly the same work on adjacent elements, which is then stored, reduced or put into a vector."""
    choices, element = writer.choices, memory.element_shape(writer)
    count = choices.pick(
        (4, 4, 4, 4, 8, 8, 2, 2 if element.bits == I64.bits else 4, 6, 16 if element.bits < I32.bits else 3)
    )
    ending = ending or choices.pick(("stores", "stores", "sums"))
    readers = [_reader(writer, element, count) for _ in range(choices.between(1, 2))]
    first = [read(0) for read in readers]
    template = Template(writer, first, partial(_first_lane, writer))
    shape = template.result.shape
    is_stored = ending == "stores" and memory.is_storable(shape) and not shape.lanes
    target = _array(writer, shape, count + 1) if is_stored else None
    places, results = _order(writer, count, 0.1), [template.result]
    is_interleaved = choices.chance(0.15)  # each lane is stored before the next loads
    skipped = choices.below(2)
    for lane in range(1, count):
        if target and is_interleaved:
            memory.store_at(writer, target, places[lane - 1] + skipped, results[-1])
        results.append(template.repeat([read(lane) for read in readers], lane))
    if choices.chance(0.12):
        results = _merged(writer, results, readers[0])
    if ending == "loops":
        results = _iterated(writer, results, readers[0])
    if target:
        for lane in range(count - 1 if is_interleaved else 0, count):
            memory.store_at(writer, target, places[lane] + skipped, results[lane])
    else:
        writer.offer(
            _built(writer, results) if ending == "vectors" and not shape.lanes else _reduced(writer, results)
        )
    if choices.chance(0.2):  # a lane that is also used alone must be taken out of its vector
        writer.offer(choices.pick((*results, *template.some_row())))
    if choices.chance(0.25):  # a second tree, which shares a part of the first
        row = template.some_row()
        row = [row[lane] for lane in _order(writer, count, 0.5)]
        if choices.chance(0.5) and memory.is_storable(row[0].shape) and not row[0].shape.lanes:
            target = _array(writer, row[0].shape, count)
            for lane, value in enumerate(row):
                memory.store_at(writer, target, lane, value)
        elif not row[0].shape.lanes:
            writer.offer(_reduced(writer, row))


def _iterated(writer: Writer, results: list[Value], read: Callable[[int], Value]) -> list[Value]:
    """Each lane is carried round a loop, in its own place or in its neighbour's."""
    count = len(results)
    with looping(writer, upwards(writer, writer.param_among(I32, range(4)), 3)) as loop:
        carried = list(map(loop.carry, results))
        rows = [
            [carried[lane], converted(writer, read(lane), results[0].shape)]
            for lane in _order(writer, count, 0.3)
        ]
        template = Template(writer, rows[0], lambda inputs: combined(writer, *inputs))
        for lane, value in enumerate(carried):
            loop.pass_on(value, template.repeat(rows[lane], lane) if lane else template.result)
    writer.use(loop.results.values())
    return [loop.results[it] for it in carried]


def _array(writer: Writer, element: Shape, length: int) -> Array:
    return (
        new_array(writer, element, length)
        if writer.takes_pointers
        else memory.array_of(writer, element, length, writable=True)
    )


def _order(writer: Writer, count: int, odd_share: float) -> list[int]:
    choices, usual = writer.choices, list(range(count))
    if not choices.chance(odd_share):
        return usual
    return choices.pick(
        (usual[::-1], choices.sample(usual, count), [min(lane ^ 1, count - 1) for lane in usual])
    )


def _reader(writer: Writer, element: Shape, count: int) -> Callable[[int], Value]:
    choices, swarm, order = writer.choices, writer.swarm, _order(writer, count, 0.2)
    if choices.chance(0.15):
        order = choices.pick(
            ([lane // 2 for lane in order], [2 * lane for lane in order], [lane % 2 for lane in order])
        )
    if (
        swarm.can(Ability.VECTORS)
        and swarm.offers("extractelement")
        and writer.has_room
        and choices.chance(0.2)
    ):
        vector = writer.param(with_lanes(element, count))
        return lambda lane: writer.hidden(
            "extractelement", [vector, writer.number(I32, order[lane] % count)], element, numbers=(count,)
        )
    if choices.chance(0.12):  # a few scalars, again and again
        few = [writer.invariant(element, 0.15) for _ in range(choices.between(1, 3))]
        return lambda lane: few[order[lane] % len(few)]
    array = _array(writer, element, max(order) + 2)

    def read(lane: int) -> Value:
        value = memory.load_at(writer, array, order[lane])
        writer.use([value])
        return value

    return read


def _first_lane(writer: Writer, inputs: list[Value]) -> Value:
    """Often in a wider type, as C does it, so that the vectoriser must find out how narrow it can be."""
    choices, element = writer.choices, inputs[0].shape
    if element.kind is Kind.INT and choices.chance(0.4):
        return _through_widths(writer, inputs)
    wide = integer(choices.pick((32, 32, 64)))
    widens = (
        element.kind is Kind.INT
        and element.bits < wide.bits
        and choices.chance(0.6 if element.bits < 32 else 0.2)
    )
    values = [converted(writer, each, wide) for each in inputs] if widens else inputs
    value = combined(writer, values[0], values[1]) if len(values) > 1 else values[0]
    value = worked(writer, value, values[1:], choices.between(len(values) == 1, 2))
    return converted(writer, value, element) if choices.chance(0.75) else value


def _through_widths(writer: Writer, inputs: list[Value]) -> Value:
    """Up and down through types of either sign, with operators that may or may not need the high bits."""
    choices, value = writer.choices, inputs[0]

    def cast(value: Value, shape: Shape) -> Value:
        return writer.resize(value, shape, signed=choices.chance(0.5))

    for _ in range(choices.between(1, 3)):
        value = cast(value, shape := integer(choices.pick((32, 32, 64, 16))))
        name, bits = choices.pick(_NARROWABLE), choices.pick((1, 7, 8, 8, 15, 16))
        numbers = (ones(bits), 1 << bits, -(1 << bits), choices.between(1, 17))
        other = (
            cast(choices.pick(inputs), shape)
            if choices.chance(0.5)
            else writer.number(shape, choices.pick(numbers))
        )
        if name in ("compare", "select"):
            tested = writer.test(writer.predicate(shape), value, other)
            value = (
                cast(tested, shape)
                if name == "compare"
                else writer.hidden(name, [tested, value, small_constant(writer, shape)])
            )
        elif name in SHIFTS:
            value = writer.compute(
                name, value, bits if choices.chance(0.5) else writer.compute("and", other, 15)
            )
        elif writer.swarm.grammar.supports(name, shape, shape):
            value = writer.hidden(name, [value] if name == "abs" else [value, other])
    return cast(value, integer(choices.pick((8, 16, 32, inputs[0].shape.bits))))


def _merged(writer: Writer, results: list[Value], read: Callable[[int], Value]) -> list[Value]:
    """Each lane is one of two, by way of a branch."""
    if Structure.CHOICE not in writer.swarm.grammar.structures:
        return results

    def others() -> list[Value]:
        return [converted(writer, read(lane), result.shape) for lane, result in enumerate(results)]

    return choose(writer, writer.invariant(BOOL, 0), [lambda: results, others])


def _built(writer: Writer, results: list[Value]) -> Value:
    count = len(results)
    vector: Value = writer.invariant(with_lanes(results[0].shape, count), 0.8)
    for lane in _order(writer, count, 0.2):
        operands = [vector, writer.number(I32, lane), results[lane]]
        vector = writer.hidden("insertelement", operands, vector.shape, numbers=(count,))
    return vector


def _reduced(writer: Writer, results: list[Value]) -> Value:
    """In a row or as a tree. A term may come twice, or be no lane at all."""
    choices, shape = writer.choices, results[0].shape
    is_logic = choices.chance(0.2)
    if not is_logic and shape.kind is Kind.INT and not shape.lanes and choices.chance(0.25):
        shape, signed = integer(choices.pick((32, 64, 16, 8))), choices.chance(0.5)
        results = [writer.resize(it, shape, signed=signed) for it in results]
    if is_logic:
        predicate, bound = writer.predicate(shape), writer.invariant(shape, 0.6)
        results = [writer.test(predicate, result, bound) for result in results]
    names = ("and", "or") if is_logic else _FLOAT_REDUCERS if shape.is_float else _INTEGER_REDUCERS
    name, is_tree = writer.one_of(names, results[0].shape), choices.chance(0.3)
    is_lazy = is_logic and not shape.lanes and choices.chance(0.5)
    terms = results + choices.sample(
        [*results, *results, writer.invariant(results[0].shape)], choices.pick((0, 0, 1, 3))
    )
    terms += results * choices.pick((0, 0, 0, 0, 0, 1, 2)) * (len(results) <= 4)
    while len(terms) > 1:
        left, right = terms.pop(0), terms.pop(0)
        settled = writer.number(BOOL, name == "or")
        lazy = [left, settled, right] if name == "or" else [left, right, settled]
        terms.insert(
            len(terms) * is_tree,
            writer.hidden("select", lazy) if is_lazy else writer.compute(name, left, right),
        )
    return terms[0]
