"""Loops and accesses, in the affine dialect or in `scf` and `memref`."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from difftest.generators.dialect.structured.subscripts import Subscripts
from difftest.generators.dialect.structured.writer import Writer
from difftest.ir import dialect
from difftest.ir.dialect import INDEX, Block, Operation, Value
from difftest.ir.dialect.affine_maps import AffineExpr, Constant
from difftest.ir.dialect.dialects.scf_forall import BOUNDS
from difftest.ir.dialect.dialects.slices import DYNAMIC


class Bounds(NamedTuple):
    lower: Sequence[AffineExpr]  # the greatest counts
    upper: Sequence[AffineExpr]  # the least counts
    step: int = 1

    @classmethod
    def fixed(cls, lower: int, upper: int, step: int = 1) -> "Bounds":
        return cls([Constant(lower)], [Constant(upper)], step)


class Buffer(NamedTuple):
    value: Value
    sizes: tuple[int, ...]


class Place(NamedTuple):
    buffer: Buffer
    subscripts: Sequence[AffineExpr]


class Loops(Subscripts):
    def __init__(self, writer: Writer, *, is_affine: bool = True) -> None:
        super().__init__(writer)
        self.is_affine = is_affine
        self.turns = 1  # at most, of the block that is being written
        self._in_arith = self.choices.chance(0.5)
        self._plain_share = self.choices.pick((0, 0, 0, 0, 0.2))  # of accesses that no analysis can read

    def bounds(self, size: int, oddness: float | None = None) -> Bounds:
        """Mostly from zero to the size."""
        choices = self.choices
        if not choices.chance(self.writer.oddness if oddness is None else oddness):
            return Bounds.fixed(0, size)
        start, step = choices.below(size), choices.weighted([(1, 8), (2, 3), (3, 2), (size + 1, 1)])
        forms = [("part", 6), ("empty", 3), ("once", 3), ("symbolic", 4), ("negative", 1)]
        match choices.weighted(forms + [("triangle", 4), ("window", 3)] * bool(self.counters)):
            case "part":
                lower = min(choices.pick((0, 1, 1, start)), size - 1)
                return Bounds.fixed(lower, max(size - choices.below(2), lower + 1), step)
            case "empty":
                return Bounds.fixed(start, start - choices.pick((0, 0, 1, 3)), step)
            case "once":
                return Bounds.fixed(start, start + choices.between(1, step), step)
            case "negative":
                return Bounds.fixed(-start - 1, size - start - 1, step)
            case "symbolic":
                lower_bound = self.symbol(0, 2) if choices.chance(0.3) else Constant(0)
                return Bounds(
                    [lower_bound], [self.symbol(0, size), *[Constant(size - 1)] * choices.chance(0.2)], step
                )
            case "triangle":
                outer = choices.pick(self.counters) + choices.below(2)
                return (
                    Bounds([outer], [Constant(size)], step)
                    if choices.chance(0.5)
                    else Bounds([Constant(0)], [outer], step)
                )
        outer = choices.pick(self.counters) * choices.pick((1, 1, 2))
        return Bounds(
            [outer - choices.below(2), Constant(0)][: 1 + choices.below(2)],
            [outer + choices.between(1, 3), Constant(size)],
            step,
        )

    @contextmanager
    def _counting(self, body: Block, ranges: Sequence[Bounds]) -> Iterator[list[AffineExpr]]:
        turns, depth = self.turns, len(self.counters)
        for counter, (lower, upper, step) in zip(body.arguments, ranges, strict=False):
            low, high = max(self.span(it)[0] for it in lower), min(self.span(it)[1] for it in upper) - 1
            if all(isinstance(it, Constant) for it in lower):
                high -= (high - low) % step
            self.counters.append(self.named(counter, (low, max(low, high))))
            self.turns *= max((high - low) // step + 1, 1)
        with self.writer.inside(body):
            yield self.counters[depth:]
        self.turns = turns
        del self.counters[depth:]

    def _bound(self, results: Sequence[AffineExpr], extreme: str) -> Value:
        return (
            self.value(results[0], in_arith=self._in_arith)
            if len(results) == 1
            else self.applied(extreme, *results)
        )

    def _bound_values(self, bounds: Bounds) -> tuple[Value, Value, Value]:
        return (
            self._bound(bounds.lower, "max"),
            self._bound(bounds.upper, "min"),
            self.writer.index(bounds.step),
        )

    def _for(self, bounds: Bounds, initial: Sequence[Value]) -> Operation:
        if not self.is_affine:
            return self.writer.builder.for_(*self._bound_values(bounds), *initial)
        (lower, lows), (upper, highs), types = (
            self.mapped(bounds.lower),
            self.mapped(bounds.upper),
            dialect.types_of(initial),
        )
        loop = self.writer.builder.op(
            "affine.for",
            *lows,
            *highs,
            *initial,
            results=types,
            lowerBoundMap=lower,
            upperBoundMap=upper,
            step=bounds.step,
        )
        loop.regions[0].add_block((INDEX, *types))
        return loop

    def carrying(
        self, bounds: Bounds, initial: Sequence[Value], write: Callable[[list[Value]], Sequence[Value]]
    ) -> list[Value]:
        """A loop whose body takes the carried values, and gives the next."""
        loop = self._for(bounds, initial)
        body = loop.regions[0].entry
        with self._counting(body, [bounds]):
            self.writer.builder.op(f"{loop.definition.dialect}.yield", *write(body.arguments[1:]))
        return loop.results

    @contextmanager
    def loop(self, bounds: Bounds) -> Iterator[AffineExpr]:
        loop = self._for(bounds, ())
        with self._counting(loop.regions[0].entry, [bounds]) as (counter,):
            yield counter
            self.writer.builder.op(f"{loop.definition.dialect}.yield")

    @contextmanager
    def nest(self, sizes: Sequence[int], oddness: float | None = None) -> Iterator[list[AffineExpr]]:
        """A perfect one."""
        with ExitStack() as stack:
            yield [stack.enter_context(self.loop(self.bounds(size, oddness))) for size in sizes]

    @contextmanager
    def parallel(
        self, name: str, ranges: Sequence[Bounds], initial: Sequence[Value] = (), kinds: Sequence[str] = ()
    ) -> Iterator[Operation]:
        """The caller ends its body. `affine.parallel` takes only the types of the initial values."""
        builder, types = self.writer.builder, dialect.types_of(initial)
        if name == "affine.parallel":
            properties, operands = dict[str, object](), list[Value]()
            for at, side in enumerate(("lower", "upper")):
                groups = [(bounds.lower, bounds.upper)[at] for bounds in ranges]
                properties[f"{side}BoundsMap"], inputs = self.mapped([it for group in groups for it in group])
                properties[f"{side}BoundsGroups"] = tuple(map(len, groups))
                operands += inputs
            properties |= {"steps": tuple(it.step for it in ranges), "reductions": tuple(kinds)}
            loop = builder.op(name, *operands, results=types)
            loop.properties |= properties
        else:
            columns = zip(*map(self._bound_values, ranges), strict=True)
            loop = (
                self._forall(list(columns), initial)
                if name == "scf.forall"
                else builder.op(name, *(it for column in columns for it in column), *initial, results=types)
            )
        body = loop.regions[0].add_block([*[INDEX] * len(ranges), *types * (name == "scf.forall")])
        with self._counting(body, ranges):
            yield loop

    def _forall(self, columns: Sequence[Sequence[Value]], shared: Sequence[Value]) -> Operation:
        spans, is_static = self.writer.spans, self.choices.chance(0.75)
        dynamic = [
            [it for it in column if not (is_static and dialect.constant_value(it) is not None)]
            for column in columns
        ]
        loop = self.writer.builder.op(
            "scf.forall",
            *(it for column in dynamic for it in column),
            *shared,
            results=dialect.types_of(shared),
        )
        for name, column, given in zip(BOUNDS, columns, dynamic, strict=True):
            loop.properties[name] = tuple(DYNAMIC if it in given else spans[it][0] for it in column)
        return loop

    def place(self, buffer: Buffer, counters: Sequence[AffineExpr], oddness: float | None = None) -> Place:
        """Mostly the last counters run along the last dimensions."""
        choices, rank = self.choices, len(buffer.sizes)
        oddness = self.writer.oddness if oddness is None else oddness
        along = list(
            choices.sample(counters, rank)
            if choices.chance(oddness)
            else counters[max(len(counters) - rank, 0) :]
        )
        along = [Constant(choices.below(size)) for size in buffer.sizes[: rank - len(along)]] + along
        bent = (
            self.bent(it, size) if choices.chance(oddness) else it
            for it, size in zip(along, buffer.sizes, strict=True)
        )
        return Place(buffer, list(map(self.fitted, bent, buffer.sizes)))

    def indices(self, place: Place) -> list[Value]:
        return [self.value(it, in_arith=self._in_arith and not self.is_affine) for it in place.subscripts]

    def access(self, name: str, place: Place, *stored: Value, to: dialect.Type | None = None) -> Operation:
        """`name` is that of the affine operation."""
        builder, memref, results = self.writer.builder, place.buffer.value, [to] if to else None
        if not self.is_affine or self.choices.chance(self._plain_share):
            plain = name.replace("vector_", "vector.") if "vector" in name else f"memref.{name}"
            return builder.op(plain, *stored, memref, *self.indices(place), results=results)
        subscripts = place.subscripts
        if self.choices.chance(self.writer.oddness / 4):
            subscripts = [it if it.is_symbolic else self.named(self.value(it)) for it in subscripts]
        map_, operands = self.mapped(subscripts)
        return builder.op(f"affine.{name}", *stored, memref, *operands, results=results, map=map_)

    def load(self, place: Place) -> Value:
        return self.access("load", place).result

    def store(self, place: Place, value: Value) -> None:
        self.access("store", place, value)

    def new_global(self, sizes: Sequence[int]) -> Buffer:
        return Buffer(self.writer.global_buffer(sizes), tuple(sizes))

    def new_local(self, sizes: Sequence[int]) -> Buffer:
        """Nothing is in it yet."""
        writer = self.writer
        dynamic = [size for size in sizes if self.choices.chance(writer.oddness / 6)]
        type_ = dialect.MemRefType(tuple(None if size in dynamic else size for size in sizes), writer.element)
        name = self.choices.pick(("memref.alloc", "memref.alloc", "memref.alloca"))
        return Buffer(
            writer.builder.value(name, *(writer.index(it) for it in sizes if it in dynamic), to=type_),
            tuple(sizes),
        )

    def checksum(self, buffer: Buffer) -> Value:
        """Of all its elements."""

        def through(sizes: Sequence[int], so_far: Value) -> Value:
            if not sizes:
                return self.writer.mix(
                    so_far, self.load(Place(buffer, self.counters[len(self.counters) - len(buffer.sizes) :]))
                )
            return self.carrying(Bounds.fixed(0, sizes[0]), [so_far], lambda it: [through(sizes[1:], it[0])])[
                0
            ]

        return through(buffer.sizes, self.writer.constant(self.writer.element, 1))

    def draw_sizes(self, rank: int, most: int = 48) -> list[int]:
        """Often equal, so that transposed accesses fit."""
        choices = self.choices
        if rank == 1 and choices.chance(0.15):
            return [choices.pick((16, 33, 17, 40))]
        common = choices.pick((4, 3, 2, 5, 6, 8))
        sizes = [choices.pick((common, common, common, 2, 3, 4, 1)) for _ in range(rank)]
        while math.prod(sizes) > most:
            sizes[sizes.index(max(sizes))] -= 1
        return sizes
