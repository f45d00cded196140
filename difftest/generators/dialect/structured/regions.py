"""Choices and loops of `scf` that pass few values around in many ways, as its canonical forms look for.

Conditions come back, negated or not. Terminators repeat, swap and forward values. Regions are often empty,
results unused, and loops short.
"""

from collections.abc import Sequence

from difftest.generators.dialect.structured.writer import CALLS, Writer
from difftest.ir import dialect
from difftest.ir.dialect import I1, I32, INDEX, Block, MemRefType, Type, Value
from difftest.ir.dialect.constraints import is_float

_DEEPEST = 3


class _Regions:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.choices = writer, writer.choices
        self.number: Type = I32 if is_float(writer.element) else writer.element
        self._has_effects = (
            writer.allows(feature="memref") and writer.allows(feature="index") and self.choices.chance(0.35)
        )
        self._log: Value | None = None
        self._loops = 0

    def _types(self, most: int = 3) -> list[Type]:
        return [
            I1 if self.choices.chance(0.15) else self.number for _ in range(self.choices.between(1, most))
        ]

    def value(self, type_: Type) -> Value:
        return self.condition() if type_ is I1 else self.writer.operand(type_, 0.15)

    def _earlier(self, type_: Type) -> Value:
        """One that takes no new operation."""
        return self.writer.recent(lambda value: value.type is type_, 0.45) or self.writer.constant(type_, 1)

    def condition(self) -> Value:
        writer, choices = self.writer, self.choices
        earlier = writer.recent(lambda value: value.type is I1, 0.75)
        match choices.weighted(
            [("new", 3), ("constant", 1), ("same", 10 * bool(earlier)), ("not", 2 * bool(earlier))]
        ):
            case "same" if earlier:
                return earlier
            case "not" if earlier:
                return writer.keep(writer.builder.value("arith.xori", earlier, writer.constant(I1, 1)))
            case "constant":
                return writer.constant(I1, choices.below(2))
        return writer.keep(writer.compare(writer.operand(self.number, 0), writer.operand(self.number, 0.5)))

    def _body(self, block: Block, types: Sequence[Type], depth: int) -> None:
        """The terminator takes values of these types."""
        with self.writer.inside(block):
            self.writer.values += block.arguments
            self.statements(self.choices.pick((0, 0, 1, 1, 2)), depth)
            self.writer.builder.op("scf.yield", *map(self.value, types))

    def choice(self, depth: int) -> None:
        types = [] if self._has_effects and self.choices.chance(0.4) else self._types()
        has_else = bool(types) or self.choices.chance(0.5)
        choice = self.writer.builder.if_(self.condition(), types, has_else=has_else)
        for region in choice.regions[: 1 + has_else]:
            self._body(region.entry, types, depth)
        self.writer.values += choice.results

    def _switch(self, depth: int) -> None:
        writer, types = self.writer, self._types(2)
        selector = writer.index_within(-1, 3, 0.6)
        switch = writer.builder.index_switch(
            selector, self.choices.sample(range(-1, 4), self.choices.below(4)), types
        )
        for region in switch.regions:
            self._body(region.entry, types, depth)
        writer.values += switch.results

    def _region(self, depth: int) -> None:
        operation = self.writer.builder.op("scf.execute_region", results=(types := self._types()))
        self._body(operation.regions[0].add_block(), types, depth)
        self.writer.values += operation.results

    def _small(self, type_: Type, low: int, high: int) -> Value:
        writer, choices = self.writer, self.choices
        if choices.chance(0.35):
            return writer.parameter(
                type_, [writer.bits(type_, choices.between(low, high)) for _ in range(CALLS)]
            )
        return writer.constant(type_, choices.between(low, high))

    def _for(self, depth: int) -> None:
        writer, choices = self.writer, self.choices
        type_ = INDEX if writer.allows(feature="index") and choices.chance(0.5) else self.number
        lower, step = self._small(type_, -2, 2), self._small(type_, 1, choices.pick((1, 3, 5)))
        upper = self._small(type_, -1, 4)
        if writer.is_odd():
            upper = choices.pick(
                (lower, writer.builder.value("arith.addi", lower, choices.pick((step, upper))))
            )
        types = self._types()
        loop = writer.builder.for_(lower, upper, step, *map(self.value, types))
        counter, *carried = loop.regions[0].entry.arguments
        with writer.inside(loop.regions[0].entry):
            if choices.chance(0.3):
                counter = writer.combine(counter, self._small(type_, -2, 3))
            writer.values += [
                writer.from_index(counter, self.number) if type_ is INDEX else counter,
                *carried,
            ]
            self.statements(choices.between(0, 2), depth)
            writer.builder.op(
                "scf.yield", *(it if choices.chance(0.2) else self._renewed(it) for it in carried)
            )
        writer.values += loop.results

    def _renewed(self, old: Value) -> Value:
        new = self.value(old.type)
        return self.writer.mix(old, new) if old.type is self.number and self.choices.chance(0.5) else new

    def _while(self, depth: int) -> None:
        """One of the values that go round is a counter, which either region may advance."""
        writer, choices, number = self.writer, self.choices, self.number
        limit, one = self._small(number, 0, 4), writer.constant(number, 1)
        initial = list(map(self.value, self._types(2)))
        initial.insert(slot := choices.below(len(initial) + 1), self._small(number, -1, 1))
        loop, is_early = writer.builder.op("scf.while", *initial, results=()), choices.chance(0.3)
        with writer.inside(before := loop.regions[0].add_block(dialect.types_of(initial))):
            writer.values += before.arguments
            counter = before.arguments[slot]
            counter = writer.keep(writer.builder.value("arith.addi", counter, one)) if is_early else counter
            self.statements(choices.chance(0.25), depth)
            predicate = choices.pick(("slt", "sle"))
            goes_on = writer.keep(writer.builder.value("arith.cmpi", counter, limit, predicate=predicate))
            for _ in range(choices.pick((0, 1, 1, 2))):
                self.choice(depth - 1) if choices.chance(0.6) else self.statements(1, depth)
            passed = list(map(self._earlier, self._types(4)))
            if choices.chance(0.4):
                passed.insert(choices.below(len(passed) + 1), choices.pick(passed))
            passed.insert(passed_slot := choices.below(len(passed) + 1), counter)
            writer.builder.op("scf.condition", goes_on, *passed)
        loop.set_results(dialect.types_of(passed))
        with writer.inside(after := loop.regions[1].add_block(dialect.types_of(passed))):
            writer.values += choices.sample(after.arguments, len(passed))
            counter = after.arguments[passed_slot]
            if writer.is_odd():
                writer.keep(
                    writer.builder.value(
                        "arith.cmpi", counter, limit, predicate=choices.pick((predicate, "sge", "sgt"))
                    )
                )
            self.statements(choices.below(2), depth)
            if choices.chance(0.6):
                writer.keep(writer.mix(*(it for it in after.arguments if it.type is number)))
            yielded = [self.value(it.type) for it in initial]
            yielded[slot] = counter if is_early else writer.builder.value("arith.addi", counter, one)
            writer.builder.op("scf.yield", *yielded)
        writer.values += loop.results

    def _effect(self) -> None:
        """Its order among the others shows."""
        writer = self.writer
        self._log = self._log or writer.global_buffer((), self.number)
        old = writer.builder.value("memref.load", self._log)
        writer.builder.op("memref.store", writer.mix(old, self.value(self.number)), self._log)

    def nested(self, depth: int) -> None:
        may_loop, may_switch = self._loops < 2, self.writer.allows("scf.index_switch", feature="index")
        options = [
            (self.choice, 10),
            (self._for, 5 * may_loop),
            (self._while, 7 * may_loop),
            (self._switch, may_switch),
            (self._region, 1),
        ]
        write = self.choices.weighted(options)
        is_loop = write in (self._for, self._while)
        self._loops += is_loop
        write(depth - 1)
        self._loops -= is_loop

    def statements(self, count: int, depth: int) -> None:
        writer, choices = self.writer, self.choices
        for _ in range(count):
            if depth > 0 and choices.chance(0.45):
                self.nested(depth)
            elif self._has_effects and choices.chance(0.4):
                self._effect()
            elif choices.chance(0.2):
                writer.keep(
                    writer.builder.value(
                        "arith.select", self.condition(), self.value(self.number), self.value(self.number)
                    )
                )
            else:
                writer.keep(writer.combine(self.value(self.number), writer.operand(self.number, 0.5)))


class _BufferRegions(_Regions):
    """Small buffers are among the values, so a name may stand for a buffer of any branch or any turn."""

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._has_effects, self._size = True, self.choices.between(1, 2)
        self.buffer = MemRefType((self._size,), self.number)
        self._passed_share = self.choices.pick((0, 0.5, 0.8))

    def _types(self, most: int = 3) -> list[Type]:
        return [self.buffer if self.choices.chance(self._passed_share) else it for it in super()._types(most)]

    def value(self, type_: Type) -> Value:
        if type_ is not self.buffer:
            return super().value(type_)
        return self._allocate() if self.choices.chance(0.3) else self._earlier(type_)

    def _earlier(self, type_: Type) -> Value:
        if type_ is not self.buffer:
            return super()._earlier(type_)
        return self.writer.recent(lambda value: value.type is type_, 0.45) or self._allocate()

    def _allocate(self) -> Value:
        """One on the stack would end with its region."""
        writer = self.writer
        is_on_stack = writer.builder.block is writer.entry and self.choices.chance(0.5)
        buffer = writer.builder.value("memref.alloca" if is_on_stack else "memref.alloc", to=self.buffer)
        for at in range(self._size):
            writer.builder.op("memref.store", writer.operand(self.number, 0.5), buffer, writer.index(at))
        return writer.keep(buffer)

    def load(self, buffer: Value) -> Value:
        return self.writer.builder.value("memref.load", buffer, self._index())

    def _index(self) -> Value:
        return self.writer.index(self.choices.below(self._size))

    def _effect(self) -> None:
        writer, buffer = self.writer, self.value(self.buffer)
        match self.choices.weighted([("load", 4), ("update", 5), ("select", 1), ("copy", 1)]):
            case "load":
                writer.keep(self.load(buffer))
            case "update":
                new = writer.mix(self.load(self._earlier(self.buffer)), self.value(self.number))
                writer.builder.op("memref.store", writer.keep(new), buffer, self._index())
            case "select":
                other = self.value(self.buffer)
                writer.keep(writer.builder.value("arith.select", self.condition(), buffer, other))
            case _:
                writer.builder.op("memref.copy", buffer, self._allocate())

    def statements(self, count: int, depth: int) -> None:
        super().statements(count, depth)
        if self.choices.chance(0.5):
            self._effect()


def _write(written: _Regions) -> None:
    writer = written.writer
    writer.values += [writer.parameter(written.number) for _ in range(2)]
    for _ in range(writer.choices.pick((1, 1, 2, 3))):
        written.nested(writer.choices.between(1, _DEEPEST))


def regions(writer: Writer) -> None:
    _write(_Regions(writer))
    writer.return_unused()
    if len(writer.results) > 1 and writer.is_odd():
        writer.results.pop(writer.choices.below(len(writer.results)))


def with_buffers(writer: Writer) -> None:
    """For hoisting allocations, moving them to the stack or to registers, and freeing them."""
    written = _BufferRegions(writer)
    written.value(written.buffer)
    _write(written)
    writer.values += [written.load(it) for it in writer.values if it.type is written.buffer]
    writer.return_unused()
