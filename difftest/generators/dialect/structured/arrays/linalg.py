"""Structured operations, on tensors and on buffers alike."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from difftest.generators.dialect.structured.arrays.shapes import (
    ONE,
    Arrays,
    Extent,
    Shape,
    Sizes,
    always,
    is_small,
    times,
)
from difftest.generators.dialect.structured.writer import CALLS
from difftest.ir.dialect import I1, I8, I16, I64, DenseAttr, Operation, TensorType, Value, types_of
from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Constant, Dim
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.dialects.linalg import named
from difftest.ir.dialect.dialects.linalg.structure import PARALLEL, REDUCTION, StructuredDefinition, scalar_of
from difftest.ir.dialect.dialects.slices import RECENT, ranked

Body = Callable[[Sequence[Value]], Sequence[Value]]  # from the block's arguments to what it yields


class Use(NamedTuple):
    value: Value
    map: AffineMap
    is_output: bool = False


def _spanned(loops: Shape, map_: AffineMap) -> Shape:
    """The least shape that holds what the map reaches, for one that grows with each loop."""
    lasts = [map_.evaluator()([extent[call] - 1 for extent in loops]) for call in range(CALLS)]
    return tuple(tuple(last[at] + 1 for last in lasts) for at in range(len(map_.results)))


class Linalg(Arrays):
    @abstractmethod
    def destination(
        self, shape: Shape, sizes: Sizes | None, map_: AffineMap, others: Sequence[Use], *, is_read: bool
    ) -> Value:
        """An output that the map may write while the others are in use."""

    def _emit(
        self,
        name: str,
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        body: Body | None = None,
        **properties: Any,
    ) -> Operation:
        results = [type_ for type_ in types_of(outputs) if isinstance(type_, TensorType)]
        groups = (
            {"operands": [*inputs, *outputs]} if name == "reduce" else {"inputs": inputs, "outputs": outputs}
        )
        operation = self.builder.grouped(f"linalg.{name}", results=results, **groups, **properties)
        definition = operation.definition
        assert isinstance(definition, StructuredDefinition)
        if body:
            block = operation.regions[0].add_block(map(scalar_of, operation.operands))
            with self.writer.inside(block):
                self.builder.op("linalg.yield", *body(block.arguments))
        elif definition.body:
            definition.body(operation)
        for result, output in zip(operation.results, outputs, strict=False):
            self.keep(result, self.shapes[output])
        return operation

    def _generic(
        self, inputs: Sequence[Use], outputs: Sequence[Use], reduced: Sequence[int], body: Body
    ) -> Operation:
        maps = tuple(use.map for use in (*inputs, *outputs))
        kinds = tuple(REDUCTION if loop in reduced else PARALLEL for loop in range(maps[0].dims))
        values = ([use.value for use in uses] for uses in (inputs, outputs))
        return self._emit(
            "generic", next(values), next(values), body, indexing_maps=maps, iterator_types=kinds
        )

    def _shuffled(self, loops: Sequence[int], chance: float = 0.35) -> list[int]:
        return self.choices.sample(loops, len(loops)) if self.choices.chance(chance) else list(loops)

    def _nest_over(self, array: Value, *, may_grow: bool) -> tuple[Shape, Use]:
        """Loops for its dimensions, in some order, and perhaps one that it is broadcast along."""
        shape = self.shapes[array]
        fixed = [at for at, extent in enumerate(shape) if extent == ONE and self.writer.is_odd()]
        order = self._shuffled([at for at in range(len(shape)) if at not in fixed], 0.25)
        extent = self.extent()
        if may_grow and self.choices.chance(0.25) and is_small((*shape, extent)):
            order.insert(self.choices.between(0, len(order)), len(shape))
        results = (Dim(order.index(at)) if at in order else Constant(0) for at in range(len(shape)))
        return tuple((*shape, extent)[at] for at in order), Use(
            array, AffineMap(len(order), 0, tuple(results))
        )

    def _further_input(self, loops: Shape, earlier: Sequence[Use]) -> Use:
        choices, rank = self.choices, len(loops)
        if choices.chance(0.1):
            return Use(self.writer.operand(self.writer.element), AffineMap(rank, 0, ()))
        if earlier and choices.chance(0.1):
            return choices.pick(earlier)
        used = self._shuffled([loop for loop in range(rank) if choices.chance(0.8)])
        results: list[AffineExpr] = list(map(Dim, used))
        shape = [loops[loop] for loop in used]
        if used and self.writer.is_odd():
            at = choices.below(len(used))
            if len(set(shape[at])) == 1 and min(times(loops)) and choices.chance(0.4):
                results[at] = -results[at] + (shape[at][0] - 1)
            elif is_small((*shape, shape[at])):
                results.insert(at, choices.pick((results[at], Constant(0))))
                shape.insert(at, ONE if results[at] == Constant(0) else shape[at])
        return Use(self.of_shape(tuple(shape)), AffineMap(rank, 0, tuple(results)))

    def _output(
        self,
        loops: Shape,
        used: Sequence[int],
        others: Sequence[Use],
        *,
        is_read: bool,
        sizes: Sizes | None = None,
    ) -> Use:
        map_, shape = AffineMap.projection(len(loops), used), tuple(loops[loop] for loop in used)
        return Use(self.destination(shape, sizes, map_, others, is_read=is_read), map_, is_output=True)

    def _term(self, elements: Sequence[Value], rank: int) -> Value:
        """Mostly of all the elements; or of some, of counters and of values from outside."""
        writer, choices = self.writer, self.choices
        parts = [each for each in elements if not choices.chance(0.15)]
        for loop in choices.sample(range(rank), min(rank, choices.pick((0, 0, 0, 1, 2)))):
            parts.append(writer.from_index(self.builder.value("linalg.index", dim=loop), writer.element))
        if not parts or choices.chance(0.15):
            parts.append(writer.operand(writer.element))
        if choices.chance(0.15):
            return choices.pick([*parts, writer.operand(writer.element)])
        first, *others = self._in_any_order(parts)
        if len(others) < 2:
            return writer.combine(first, others[0] if others else writer.operand(writer.element))
        return writer.mix(first, *others)

    def _in_any_order(self, values: Sequence[Value]) -> list[Value]:
        return self.choices.sample(values, len(values))

    def _inputs(self, loops: Shape, first: Sequence[Use]) -> list[Use]:
        inputs = list(first)
        for _ in range(self.choices.pick((0, 0, 1, 1, 1, 2))):
            inputs.insert(self.choices.between(0, len(inputs)), self._further_input(loops, inputs))
        return inputs

    def elementwise(self, output: Value | None = None) -> Operation:
        loops, first = self._nest_over(output or self.some(), may_grow=not output)
        if output and None in first.map.positions:
            loops, first = self.shapes[output], Use(output, AffineMap.identity(len(first.map.results)))
        inputs = self._inputs(loops, [first] * self.choices.chance(0.4 if output else 0.95))
        outputs, are_read = [first] if output else [], [self.choices.chance(0.5)] if output else []
        for _ in range(0 if output else self.choices.pick((1, 1, 1, 1, 2))):
            are_read.append(self.choices.chance(0.2))
            outputs.append(
                self._output(
                    loops, self._shuffled(range(len(loops)), 0.25), inputs + outputs, is_read=are_read[-1]
                )
            )

        def body(arguments: Sequence[Value]) -> list[Value]:
            old = (each for each, is_read in zip(arguments[len(inputs) :], are_read, strict=True) if is_read)
            elements = [*arguments[: len(inputs)], *old]
            return [self._term(elements, len(loops)) for _ in outputs]

        return self._generic(inputs, outputs, (), body)

    def _accumulate(self, total: Value, term: Value, *, is_ordered: bool) -> Value:
        names = (
            ("addf", "addf", "maximumf")
            if is_float(total.type)
            else ("addi", "addi", "muli", "maxsi", "xori")
        )
        name = self.choices.pick([*names, names[0].replace("add", "sub")] if is_ordered else names)
        return self.builder.value(f"arith.{name}", *self._in_any_order([total, term]))

    def reduction(self) -> None:
        loops, first = self._nest_over(self.some(), may_grow=True)
        spanned = [loop for loop in first.map.positions if loop is not None]
        reduced = self.choices.sample(spanned, min(len(spanned), self.choices.pick((1, 1, 2, 3))))
        inputs, outputs = self._inputs(loops, [first]), list[Use]()
        for _ in range(self.choices.pick((1, 1, 1, 1, 2))):
            kept = self._shuffled([loop for loop in range(len(loops)) if loop not in reduced])
            outputs.append(self._output(loops, kept, inputs + outputs, is_read=True))

        def body(arguments: Sequence[Value]) -> list[Value]:
            elements, totals = arguments[: len(inputs)], arguments[len(inputs) :]
            return [
                self._accumulate(it, self._term(elements, len(loops)), is_ordered=len(reduced) == 1)
                for it in totals
            ]

        self._generic(inputs, outputs, reduced, body)

    def _alike(self, count: int, *, is_exact: bool = False) -> tuple[list[Value], list[Value]]:
        """Inputs and an output of one shape."""
        first = self.some()
        shape, sizes = self.shapes[first], ranked(first).shape if is_exact else None
        inputs = self._in_any_order([first, *(self.of_shape(shape, sizes) for _ in range(count - 1))])
        uses = [Use(each, AffineMap.identity(len(shape))) for each in inputs]
        return inputs, [self._output(shape, range(len(shape)), uses, is_read=False, sizes=sizes).value]

    def pointwise(self) -> None:
        unary = ("negf", "abs", "square") if is_float(self.writer.element) else ()
        function = self.choices.pick(("add", "sub", "sub", "mul", "max_signed", "min_signed", *unary))
        if not self.writer.allows(feature=RECENT) or self.choices.chance(0.6):
            self._emit(function.removesuffix("_signed"), *self._alike(named.arity_of(function)))
            return
        loops, first = self._nest_over(self.some(), may_grow=True)
        orders = (self._shuffled(range(len(loops))) for _ in range(named.arity_of(function) - 1))
        inputs = [
            first,
            *(
                Use(self.of_shape(tuple(loops[at] for at in order)), AffineMap.projection(len(loops), order))
                for order in orders
            ),
        ]
        output = self._output(loops, range(len(loops)), inputs, is_read=False)
        maps = tuple(use.map for use in (*inputs, output))
        self._emit(
            "elementwise", [use.value for use in inputs], [output.value], kind=function, indexing_maps=maps
        )

    def copy(self) -> None:
        self._emit("copy", *self._alike(1))

    def map(self) -> None:
        if self.writer.allows(feature=RECENT):
            inputs, outputs = self._alike(self.choices.between(1, 2), is_exact=True)
            self._emit("map", inputs, outputs, lambda elements: [self._term(elements[:-1], 0)])

    def fill(self, output: Value | None = None) -> Operation:
        shape = self.shapes[output or self.some()]
        output = output or self._output(shape, range(len(shape)), (), is_read=False).value
        return self._emit("fill", [self.writer.operand(self.writer.element, 0.5)], [output])

    def _rearranged(self, array: Value, used: Sequence[int], *, is_read: bool = False) -> Value:
        """An output with these of the array's dimensions."""
        shape, sizes = self.shapes[array], ranked(array).shape
        use = Use(array, AffineMap.identity(len(shape)))
        return self._output(shape, used, [use], is_read=is_read, sizes=tuple(sizes[at] for at in used)).value

    def transpose(self) -> None:
        array = self.recent(lambda shape: len(shape) > 1) or self.some()
        order = self._shuffled(range(len(self.shapes[array])), 1)
        if order:
            self._emit("transpose", [array], [self._rearranged(array, order)], permutation=tuple(order))

    def reduce(self) -> None:
        rank = len(self.shapes[array := self.some()])
        reduced = sorted(self.choices.sample(range(rank), min(rank, self.choices.pick((1, 1, 2)))))
        output = self._rearranged(array, [at for at in range(rank) if at not in reduced], is_read=True)

        def body(elements: Sequence[Value]) -> list[Value]:
            return [self._accumulate(elements[1], elements[0], is_ordered=len(reduced) == 1)]

        if reduced:
            self._emit("reduce", [array], [output], body, dimensions=tuple(reduced))

    def broadcast(self) -> None:
        array = self.some()
        dimensions = list(zip(self.shapes[array], ranked(array).shape, strict=True))
        rank = len(dimensions) + self.choices.pick((1, 1, 1, 2))
        added = sorted(self.choices.sample(range(rank), rank - len(dimensions)))
        for at in added:
            dimensions.insert(at, (extent := self.extent(), self.size(extent)))
        shape, sizes = tuple(it[0] for it in dimensions), tuple(it[1] for it in dimensions)
        use = Use(array, AffineMap.projection(rank, (at for at in range(rank) if at not in added)))
        if is_small(shape):
            output = self._output(shape, range(rank), [use], is_read=False, sizes=sizes)
            self._emit("broadcast", [array], [output.value], dimensions=tuple(added))

    def _operands_for(
        self, loops: Shape, maps: Sequence[AffineMap], *, is_narrow: bool = False
    ) -> tuple[list[Use], Use]:
        """Those inputs that have no dimensions are scalars."""
        inputs, element = list[Use](), self.writer.element
        for map_ in maps[:-1]:
            shape = _spanned(loops, map_)
            array = (
                self.new(shape, None, I8) if shape and is_narrow else self.of_shape(shape) if shape else None
            )
            inputs.append(Use(array or self.writer.operand(element), map_))
        return inputs, self._output(loops, [it or 0 for it in maps[-1].positions], inputs, is_read=True)

    def _loops_for(self, maps: Sequence[AffineMap]) -> Shape:
        """If it can, the first input has the shape of a recent array."""
        positions = maps[0].positions
        array = self.recent(lambda shape: len(shape) == len(positions))
        fixed = dict(zip(positions, self.shapes[array], strict=True)) if array else {}
        loops = [fixed.get(loop) or self.extent() for loop in range(maps[0].dims)]
        for loop in self._shuffled(range(len(loops)), 1):
            loops[loop] = loops[loop] if max(times(loops)) <= 200 else ONE
        return tuple(loops)

    def _transposed(self, map_: AffineMap) -> AffineMap:
        return AffineMap.projection(map_.dims, self._shuffled([it or 0 for it in map_.positions], 0.4))

    def contraction(self) -> None:
        rows = [row for row in named.CONTRACTIONS if not row.window]
        row = self.choices.pick([named.MATMULS[0]] * 6 + named.MATMULS + rows)
        name, maps, properties = row.name, row.maps(), dict[str, Any]()
        if row is named.MATMULS[0] and self.writer.allows(feature=RECENT) and self.choices.chance(0.5):
            name = self.choices.pick((name, "contract"))
            maps = [
                *map(self._transposed, maps[:2]),
                self._transposed(maps[2]) if name == "contract" else maps[2],
            ]
            properties["indexing_maps"] = tuple(maps)
        is_narrow = self.writer.element not in (I8, I16) and self.writer.is_odd()
        if is_narrow and row is named.MATMULS[0] and self.choices.chance(0.5):
            properties["cast"] = "cast_unsigned"
        inputs, output = self._operands_for(self._loops_for(maps), maps, is_narrow=is_narrow)
        self._emit(name, [use.value for use in inputs], [output.value], **properties)

    def _sliding(self) -> tuple[named.Indexed, list[AffineMap], Shape, dict[str, Any]]:
        rows = [
            row
            for row in named.CONVOLUTIONS
            if "unsigned" not in row.name or not is_float(self.writer.element)
        ]
        row = self.choices.pick([it for it in rows if len(it.window) < self.choices.pick((2, 3, 3, 4))])
        steps = {
            name: tuple(self.choices.pick((1, 1, 2)) for _ in row.window) for name in ("strides", "dilations")
        }
        loops: list[Extent] = [ONE] * len(row.loops)
        for loop in self.choices.sample(range(len(loops)), min(len(loops), 4)):
            loops[loop] = always(2 + self.choices.chance(0.2))
        type_ = TensorType((len(row.window),), I64)
        return (
            row,
            row.maps(*steps.values()),
            tuple(loops),
            {name: DenseAttr(it, type_) for name, it in steps.items()},
        )

    def convolution(self) -> None:
        row, maps, loops, properties = self._sliding()
        inputs, output = self._operands_for(loops, maps)
        self._emit(row.name, [use.value for use in inputs], [output.value], **properties)

    def lookalike(self) -> None:
        """A generic operation that is a named one, or nearly."""
        self.choices.pick((self._like_pointwise, self._like_contraction, self._like_copy))()

    def _twisted(self, value: Value) -> Value:
        """Now and then with a further operation on it, which a matcher may look through."""
        if not self.choices.chance(self.writer.oddness / 2):
            return value
        if is_float(value.type):
            return self.builder.value("arith.negf", value)
        return self._widened(self.builder.value("arith.trunci", value, to=I1 if value.type is I8 else I8))

    def _widened(self, value: Value) -> Value:
        element = self.writer.element
        names = ("sitofp", "uitofp") if is_float(element) else ("extsi", "extui")
        if value.type is element:
            return value
        return self.builder.value(f"arith.{self.choices.pick(names)}", value, to=element)

    def _like_copy(self) -> None:
        """Or a fill, a transpose or a broadcast. Its body only yields, and not always its input."""
        loops, first = self._nest_over(self.some(), may_grow=True)
        inputs = [first] * self.choices.chance(0.85)
        order = self._shuffled(range(len(loops)), 0.25)
        is_read = self.choices.chance(0.2)
        output = self._output(loops, order, inputs, is_read=is_read)

        def body(elements: Sequence[Value]) -> list[Value]:
            fit = elements if is_read else elements[:-1]
            is_inner = fit and self.choices.chance(0.6)
            return [
                self._twisted(self.choices.pick(fit)) if is_inner else self.writer.fresh(elements[-1].type)
            ]

        self._generic(inputs, [output], (), body)

    def _like_pointwise(self) -> None:
        values, outputs = self._alike(self.choices.between(1, 2))
        same = AffineMap.identity(len(self.shapes[outputs[0]]))

        def body(elements: Sequence[Value]) -> list[Value]:
            operands = (self._twisted(self.choices.pick(elements[:-1])) for _ in range(2))
            return [self.writer.combine(*operands)]

        self._generic([Use(it, same) for it in values], [Use(outputs[0], same)], (), body)

    def _like_contraction(self) -> None:
        choices, writer = self.choices, self.writer
        maps = choices.pick(named.MATMULS).maps()
        maps = list(map(self._transposed, maps)) if choices.chance(0.5) else maps
        loops = self._loops_for(maps)
        if choices.chance(0.3):
            _, maps, loops, _ = self._sliding()
        is_narrow = writer.element is not I8 and choices.chance(0.25)
        inputs, output = self._operands_for(loops, maps, is_narrow=is_narrow)
        reduced = [loop for loop in range(len(loops)) if loop not in output.map.positions]
        suffix = "f" if is_float(writer.element) else "i"

        def body(elements: Sequence[Value]) -> list[Value]:
            factors = self._in_any_order([self._twisted(self._widened(it)) for it in elements[:2]])
            if writer.is_odd():
                return [
                    self._accumulate(elements[-1], writer.combine(*factors), is_ordered=len(reduced) == 1)
                ]
            product = self._twisted(self.builder.value(f"arith.mul{suffix}", *factors))
            return [self.builder.value(f"arith.add{suffix}", *self._in_any_order([elements[-1], product]))]

        self._generic(inputs, [output], reduced, body)
