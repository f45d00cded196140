"""Tensors through choices, loops and calls, where bufferization must find out what may be one buffer."""

from collections.abc import Sequence

from difftest.generators.dialect.structured.arrays.tensors import Tensors
from difftest.ir import dialect
from difftest.ir.dialect import I1, INDEX, Block, Value, types_of
from difftest.ir.dialect.dialects.slices import ranked

_DEEPEST = 2


class Control(Tensors):
    depth = 0

    def _condition(self) -> Value:
        writer, choices = self.writer, self.choices
        if self.counters and choices.chance(0.5):
            return writer.compare(choices.pick(list(self.counters)), writer.index(1))
        return (
            writer.constant(I1, choices.below(2))
            if choices.chance(0.1)
            else writer.parameter(I1, choices.sample([0, 1, 1], 3))
        )

    def _like(self, tensor: Value) -> Value:
        return self.of_shape(self.shapes[tensor], ranked(tensor).shape)

    def select(self) -> None:
        first = self.some()
        pair = self._in_any_order([first, self._like(first)])
        self.keep(self.builder.value("arith.select", self._condition(), *pair), self.shapes[first])

    def materialize(self) -> None:
        source = self.some()
        if not self.writer.allows(feature="bufferization"):
            return
        if self.choices.chance(0.4):
            copy = self.builder.grouped("bufferization.alloc_tensor", copy=[source], results=[source.type])
        else:  # nothing else may use the destination, or it would not bufferize
            dest = self._empty(self.shapes[source], ranked(source).shape)
            copy = self.builder.op(
                "bufferization.materialize_in_destination", source, dest, results=[dest.type]
            )
        self.keep(copy.result, self.shapes[source])

    def _successors(self, tensors: Sequence[Value], strangeness: float) -> list[Value]:
        """Writes a region's body. For each tensor it gives one of its type: mostly that one, updated."""
        self.depth += 1
        self.steps(self.choices.pick((0, 0, 1, 2)))
        successors = []
        for tensor in tensors:
            successors.append(self._like(tensor) if self.choices.chance(strangeness) else tensor)
            for _ in range(self.choices.pick((0, 1, 1, 1, 2))):
                successors[-1] = self.update(successors[-1])
        self.depth -= 1
        return successors

    def _passed(self) -> list[Value]:
        first = self.some()
        return [first, self.choices.pick((first, self._like(first), self.some()))][
            : self.choices.pick((1, 1, 2))
        ]

    def _keep_all(self, values: Sequence[Value], like: Sequence[Value]) -> None:
        for value, model in zip(values, like, strict=True):
            self.keep(value, self.shapes[model])

    def branch(self) -> None:
        if self.depth >= _DEEPEST:
            return
        tensors, way = self._passed(), self.choices.below(10)
        if way == 0:
            choice = self.builder.op("scf.execute_region", results=types_of(tensors))
            choice.regions[0].add_block()
        elif way == 1:
            choice = self.builder.index_switch(self.writer.index_parameter(0, 2), (0, 2), types_of(tensors))
        else:
            choice = self.builder.if_(self._condition(), types_of(tensors))
        for region in choice.regions:
            with self.writer.inside(region.entry):
                self.builder.op("scf.yield", *self._successors(tensors, 0.35))
        self._keep_all(choice.results, tensors)

    def _turn(self, body: Block, tensors: Sequence[Value], bound: int) -> list[Value]:
        """The body takes the counter, the tensors and a scalar, which sums up what it reads."""
        writer, (counter, *carried, total) = self.writer, body.arguments
        self._keep_all(carried, tensors)
        self.counters[counter], seen = bound, len(writer.values)
        writer.keep(writer.from_index(counter, writer.element))
        self.extract()
        successors = self._successors(carried, writer.oddness / 4)
        if writer.is_odd():  # to read an older tensor now takes a new buffer, which only some options allow
            self.extract()
        del self.counters[counter]
        return [
            *successors,
            writer.mix(total, *(it for it in writer.values[seen + 1 :] if it.type is total.type)),
        ]

    def loop(self) -> None:
        if self.depth >= _DEEPEST:
            return
        writer, tensors, bound = self.writer, self._passed(), self.choices.pick((1, 2, 2, 3))
        zero, one, count = (
            writer.index(0),
            writer.index(1),
            writer.index_within(0 if writer.is_odd() else bound, bound),
        )
        initial = [*tensors, writer.constant(writer.element, 0)]
        if self.choices.chance(0.75):
            loop = self.builder.for_(zero, count, one, *initial)
        else:
            loop = self.builder.while_([zero, *initial], [INDEX, *types_of(initial)])
            test = self.builder.at(loop.regions[0].entry)
            goes_on = test.value("arith.cmpi", test.block.arguments[0], count, predicate="slt")
            test.op("scf.condition", goes_on, *test.block.arguments)
        with writer.inside(body := loop.regions[-1].entry):
            yielded = self._turn(body, tensors, bound)
            counted = (
                [self.builder.value("arith.addi", body.arguments[0], one)] if loop.name == "scf.while" else []
            )
            self.builder.op("scf.yield", *counted, *yielded)
        writer.keep(loop.results[-1])
        self._keep_all(loop.results[-len(initial) : -1], tensors)

    def call(self) -> None:
        """Writes some steps, and moves them to a function that takes whatever they use."""
        if self.depth >= _DEEPEST:
            return
        writer, tensors, body = self.writer, self._passed(), Block()
        with writer.inside(body):
            results = self._successors(tensors, 0.2)
            self.builder.op("func.return", *results)
        inner = [each for top in body.operations for each in dialect.walk(top)]
        blocks = {block for each in inner for region in each.regions for block in region.blocks}
        owners = {*inner, *blocks}
        outer = list(
            dict.fromkeys(value for each in inner for value in each.operands if value.owner not in owners)
        )
        top, name = (
            self.builder.at(writer.module.body, 0),
            f"{writer.name}_{len(writer.module.body.operations)}",
        )
        helper = top.function(name, types_of(outer), types_of(results), public=False)
        helper.regions[0].entry.set_operations(body.operations)
        dialect.replace_uses(helper, dict(zip(outer, helper.regions[0].entry.arguments, strict=True)))
        self._keep_all(self.builder.call(helper, *outer), tensors)
        if self.choices.chance(0.3):  # once more, on other tensors or on the same one twice
            others = [self._like(it) if it in tensors else it for it in outer]
            self._keep_all(self.builder.call(helper, *others), tensors)
