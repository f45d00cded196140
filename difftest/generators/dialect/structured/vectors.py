"""Chains of operations on vectors of any rank. Sizes are small and often equal or 1, so that folds apply."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from difftest.generators.dialect.structured.writer import Writer
from difftest.ir import dialect
from difftest.ir.dialect import DYNAMIC_LANE, I1, I8, I16, I32, I64, Type, Value, VectorType
from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.dialects.vector.shared import shape_of
from difftest.ir.dialect.types import element_of, width_of

Shape = tuple[int, ...]
MOST_LANES = 36
_HIGHEST_RANK = 4


class Vectors:
    """Each step takes the vector that the chain has reached, and gives the next value if it can."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.choices = writer, writer.choices
        self._sizes = (1, *self.choices.sample((2, 2, 2, 3, 4, 1), 3))

    def value(self, name: str, *operands: Value, **options: Any) -> Value:
        return self.writer.builder.value(f"vector.{name}", *operands, **options)

    def size(self) -> int:
        return self.choices.pick(self._sizes)

    def shape(self, rank: int | None = None) -> Shape:
        sizes = [self.size() for _ in range(self.choices.pick((2, 1, 2, 3, 3)) if rank is None else rank)]
        while math.prod(sizes) > MOST_LANES:
            sizes[sizes.index(max(sizes))] -= 1
        return tuple(sizes)

    def of_shape(self, shape: Sequence[int], element: Type) -> Value:
        """An earlier vector, or one from any of the sources that folders look for."""
        writer, choices, type_ = self.writer, self.choices, VectorType(shape, element)
        if element is I1 and shape:
            return self.mask(shape)
        if not choices.chance(0.35) and (earlier := writer.recent(lambda value: value.type is type_)):
            return earlier
        match choices.weighted(
            [("fresh", 8), ("scalar", 2), ("row", 2 * bool(shape)), ("lanes", 2 * (len(shape) == 1))]
        ):
            case "scalar":
                return self.value("broadcast", writer.operand(element, 0.5), to=type_)
            case "row":
                row = [size if choices.chance(0.7) else 1 for size in shape[choices.below(len(shape)) :]]
                return self.value("broadcast", writer.fresh(VectorType(row, element)), to=type_)
            case "lanes":
                return self.value(
                    "from_elements", *(writer.operand(element, 0.4) for _ in range(type_.count)), to=type_
                )
        return writer.fresh(type_)

    def like(self, value: Value) -> Value:
        if not isinstance(value.type, VectorType):
            return self.writer.operand(value.type, 0.5)
        return self.of_shape(value.type.shape, value.type.element)

    def mask(self, shape: Sequence[int]) -> Value:
        writer, choices, type_ = self.writer, self.choices, VectorType(shape, I1)
        if choices.chance(0.4) and (earlier := writer.recent(lambda value: value.type is type_)):
            return earlier
        match choices.weighted([("create", 5), ("constant", 3), ("any", 3)]):
            case "create":
                bounds = [
                    writer.index(size) if choices.chance(0.3) else writer.index_within(-1, size + 1, 0.5)
                    for size in shape
                ]
                return writer.keep(self.value("create_mask", *bounds, to=type_))
            case "constant":
                sizes = (
                    (0,) * len(shape)
                    if choices.chance(0.1)
                    else tuple(choices.between(1, size) for size in shape)
                )
                return writer.keep(self.value("constant_mask", to=type_, mask_dim_sizes=sizes))
        return writer.keep(writer.fresh(type_))

    def masked(
        self, shape: Sequence[int], share: float, write: Callable[[], dialect.Operation]
    ) -> list[Value]:
        """The results of the one operation that `write` adds, which may be put under `vector.mask`."""
        if not shape or not self.choices.chance(share):
            return write().results
        outer = self.writer.builder.op("vector.mask", self.mask(shape), results=())
        with self.writer.inside(outer.regions[0].add_block()):
            results = write().results
            self.writer.builder.op("vector.yield", *results)
        outer.set_results(dialect.types_of(results))
        return outer.results

    def broadcast(self, source: Value) -> Value | None:
        stretched = [self.size() if size == 1 else size for size in shape_of(source)]
        shape = (*self.shape(self.choices.between(not stretched, 2)), *stretched)
        if math.prod(shape) > MOST_LANES or len(shape) > _HIGHEST_RANK:
            return None
        return self.value("broadcast", source, to=VectorType(shape, element_of(source.type)))

    def transpose(self, source: Value) -> Value | None:
        shape = shape_of(source)
        order = tuple(self.choices.sample(range(len(shape)), len(shape)))
        if list(order) == sorted(order) and not self.writer.is_odd():
            order = order[::-1]
        to = VectorType([shape[at] for at in order], element_of(source.type))
        return self.value("transpose", source, to=to, permutation=order) if len(shape) > 1 else None

    def _merged(self, shape: Shape) -> Shape:
        if len(shape) < 2:
            return shape
        at = self.choices.below(len(shape) - 1)
        return (*shape[:at], shape[at] * shape[at + 1], *shape[at + 2 :])

    def _split(self, shape: Shape) -> Shape:
        at = self.choices.below(len(shape))
        factor = self.choices.pick([it for it in range(1, shape[at] + 1) if shape[at] % it == 0])
        return (*shape[:at], factor, shape[at] // factor, *shape[at + 1 :])

    def shape_cast(self, source: Value) -> Value | None:
        """Older releases only merge dimensions or only split them, so another shape takes two casts."""
        shape, choices, element = shape_of(source), self.choices, element_of(source.type)
        if not shape:
            return self.value("shape_cast", source, to=VectorType(1, element))
        match choices.weighted([("merge", 3), ("split", 3), ("squeeze", 2), ("both", 2), ("moved", 3)]):
            case "merge":
                shape = self._merged(shape)
            case "split":
                shape = self._split(shape)
            case "squeeze":
                shape = tuple(size for size in shape if size > 1) or (1,)
            case "moved":
                source = self.value("shape_cast", source, to=VectorType(math.prod(shape), element))
                sizes = [size for size in shape if size > 1] + [1] * choices.below(3) or [1]
                shape = tuple(choices.sample(sizes, len(sizes)))
            case _:
                source = self.value("shape_cast", source, to=VectorType(math.prod(shape), element))
                shape = self._split(
                    self._split((math.prod(shape),)) if choices.chance(0.4) else (math.prod(shape),)
                )
        return (
            self.value("shape_cast", source, to=VectorType(shape, element))
            if len(shape) <= _HIGHEST_RANK
            else None
        )

    def _position(self, shape: Shape) -> tuple[tuple[int, ...], list[Value]]:
        """Only the last dimension's is ever given at run time, since MLIR lowers no other."""
        position = [self.choices.below(size) for size in shape[: self.choices.between(1, len(shape))]]
        if len(position) < len(shape) or not self.choices.chance(0.2):
            return tuple(position), []
        return (*position[:-1], DYNAMIC_LANE), [self.writer.index_within(0, shape[-1] - 1, 0.6)]

    def _part_type(self, source: Value, position: Sequence[int]) -> Type:
        rest, element = shape_of(source)[len(position) :], element_of(source.type)
        return VectorType(rest, element) if rest else element

    def extract(self, source: Value) -> Value | None:
        if not shape_of(source):
            return None
        position, dynamic = self._position(shape_of(source))
        return self.value(
            "extract", source, *dynamic, to=self._part_type(source, position), static_position=position
        )

    def insert(self, source: Value) -> Value | None:
        """Into it, often several times."""
        for _ in range(self.choices.pick((1, 1, 2, 3, 4)) if shape_of(source) else 0):
            position, dynamic = self._position(shape_of(source))
            type_ = self._part_type(source, position)
            part = (
                self.of_shape(type_.shape, type_.element)
                if isinstance(type_, VectorType)
                else self.writer.operand(type_, 0.5)
            )
            source = self.value("insert", part, source, *dynamic, static_position=position)
        return source

    def embed(self, source: Value) -> Value | None:
        """It goes into a larger vector."""
        outer, shape, element = (
            self.shape(self.choices.between(1, 2)),
            shape_of(source),
            element_of(source.type),
        )
        if (
            math.prod(outer + shape) > MOST_LANES
            or len(outer + shape) > _HIGHEST_RANK
            or (not shape and source.type.parts)
        ):
            return None
        position = tuple(map(self.choices.below, outer))
        return self.value("insert", source, self.of_shape(outer + shape, element), static_position=position)

    def extract_slice(self, source: Value) -> Value | None:
        if not (shape := shape_of(source)):
            return None
        sizes = tuple(
            self.choices.pick((size, self.choices.between(1, size)))
            for size in shape[: self.choices.between(1, len(shape))]
        )
        offsets = tuple(
            self.choices.below(whole - size + 1) for whole, size in zip(shape, sizes, strict=False)
        )
        to = VectorType(sizes + shape[len(sizes) :], element_of(source.type))
        return self.value(
            "extract_strided_slice", source, to=to, offsets=offsets, sizes=sizes, strides=(1,) * len(sizes)
        )

    def insert_slice(self, source: Value) -> Value | None:
        """It is the slice or the whole."""
        choices, shape, element = self.choices, shape_of(source), element_of(source.type)
        if not shape:
            return None
        if choices.chance(0.5):
            part, whole = (
                self.of_shape(
                    [choices.between(1, size) for size in shape[choices.below(len(shape)) :]], element
                ),
                source,
            )
        else:
            larger = (*self.shape(choices.below(2)), *(size + choices.below(3) for size in shape))
            if math.prod(larger) > MOST_LANES:
                return None
            part, whole = source, self.of_shape(larger, element)
        sizes = (1,) * (len(shape_of(whole)) - len(shape_of(part))) + shape_of(part)
        offsets = tuple(
            choices.below(bound - size + 1) for bound, size in zip(shape_of(whole), sizes, strict=True)
        )
        return self.value(
            "insert_strided_slice", part, whole, offsets=offsets, strides=(1,) * len(shape_of(part))
        )

    def shuffle(self, source: Value) -> Value | None:
        choices, shape, element = self.choices, shape_of(source), element_of(source.type)
        if not shape:
            return None
        other = self.of_shape((choices.pick((shape[0], self.size())), *shape[1:]), element)
        rows, start = shape[0] + shape_of(other)[0], choices.pick((0, shape[0]))
        woven = [row // 2 + row % 2 * shape[0] for row in range(2 * shape[0])]
        drawn = [choices.below(rows) for _ in range(choices.between(1, 4))]
        mask = tuple(
            row % rows for row in choices.pick((drawn, drawn, range(start, start + shape[0]), woven))
        )
        to = VectorType((len(mask), *shape[1:]), element)
        return self.value("shuffle", source, other, to=to, mask=mask) if to.count <= MOST_LANES else None

    def weave(self, source: Value) -> Value | None:
        shape = shape_of(source)
        if shape and shape[-1] % 2 == 0 and self.choices.chance(0.5):
            halves = self.writer.builder.op("vector.deinterleave", source).results
            self.writer.values += halves
            return self.choices.pick(halves)
        return (
            self.value("interleave", source, self.like(source))
            if 2 * math.prod(shape) <= MOST_LANES
            else None
        )

    def bitcast(self, source: Value) -> Value | None:
        shape, element = shape_of(source), element_of(source.type)
        if not shape or element not in (I8, I16, I32, I64):
            return None
        bits, other = shape[-1] * width_of(element), self.choices.pick((I8, I16, I32, I64))
        if bits % other.width or math.prod(shape[:-1]) * bits // other.width > MOST_LANES:
            return None
        return self.value("bitcast", source, to=VectorType((*shape[:-1], bits // other.width), other))

    def by_lane(self, source: Value) -> Value | None:
        writer, choices, element = self.writer, self.choices, element_of(source.type)
        if element is I1 or choices.chance(0.2):
            chosen = self.of_shape(shape_of(source), writer.element) if element is I1 else source
            condition = (
                source
                if element is I1
                else writer.compare(source, self.like(source))
                if choices.chance(0.5)
                else self.of_shape(shape_of(source), I1)
            )
            return writer.builder.value("arith.select", condition, chosen, self.like(chosen))
        if not is_float(element) and choices.chance(0.25):
            other = choices.pick([it for it in (I8, I16, I32, I64) if it is not element])
            name = choices.pick(("extsi", "extui")) if other.width > width_of(element) else "trunci"
            return writer.builder.value(f"arith.{name}", source, to=dialect.with_element(source.type, other))
        return writer.combine(*choices.sample([source, self.like(source)], 2))

    def _kind(self, element: Type) -> str:
        if is_float(element):
            return self.choices.pick(("add", "add", "maximumf", "minimumf", "maxnumf", "minnumf"))
        return self.choices.pick(
            ("add", "add", "add", "mul", "maxsi", "minsi", "maxui", "minui", "and", "or", "xor")
        )

    def _start(self, shape: Sequence[int], element: Type) -> Value:
        if self.choices.chance(0.25):
            return self.writer.constant(VectorType(shape, element) if shape else element, 0)
        return self.of_shape(shape, element) if shape else self.writer.operand(element, 0.6)

    def reduce(self, source: Value) -> Value | None:
        choices, builder, shape, element = (
            self.choices,
            self.writer.builder,
            shape_of(source),
            element_of(source.type),
        )
        if not shape:
            return None
        kind = self._kind(element)
        if len(shape) == 1 and choices.chance(0.6):
            start = [self._start((), element)] if choices.chance(0.6) or is_float(element) else []
            # With no start and no lane left on, the result would be open.
            return self.masked(
                shape,
                0.4 * len(start),
                lambda: self.writer.builder.op("vector.reduction", source, *start, kind=kind),
            )[0]
        along = tuple(sorted(choices.sample(range(len(shape)), choices.between(1, len(shape)))))
        kept = [size for at, size in enumerate(shape) if at not in along]
        if choices.chance(0.15) and len(along) == 1:
            initial = self.of_shape(kept, element)
            scan = builder.op(
                "vector.scan", source, initial, kind=kind, reduction_dim=along[0], inclusive=choices.below(2)
            )
            self.writer.values += scan.results
            return scan.results[0]
        total = self._start(kept, element)
        return self.masked(
            shape,
            0.3,
            lambda: self.writer.builder.op(
                "vector.multi_reduction", source, total, kind=kind, reduction_dims=along
            ),
        )[0]

    def contract(self, source: Value) -> Value | None:
        """Each of its dimensions is contracted, is shared with the other vector and kept, or is its own."""
        choices, shape, element = self.choices, list(shape_of(source)), element_of(source.type)
        if not shape or element is I1:
            return None
        roles = [choices.pick(("own", "own", "batch", "contracted")) for _ in shape]
        roles[choices.below(len(roles))] = "contracted"
        left, sizes = list(range(len(shape))), shape + list(self.shape(choices.below(2)))
        roles += ["other"] * (len(sizes) - len(shape))
        right, kept = (
            [at for at, role in enumerate(roles) if role != without] for without in ("own", "contracted")
        )
        right, kept = (choices.sample(it, len(it)) if choices.chance(0.5) else it for it in (right, kept))
        if max(math.prod(sizes[at] for at in it) for it in (right, kept)) > MOST_LANES:
            return None
        operands = [
            source,
            self.of_shape([sizes[at] for at in right], element),
            self._start([sizes[at] for at in kept], element),
        ]
        order = choices.sample(range(len(sizes)), len(sizes))
        maps = [AffineMap.projection(len(sizes), map(order.index, it)) for it in (left, right, kept)]
        if choices.chance(0.5):
            operands[:2], maps[:2] = operands[1::-1], maps[1::-1]
        properties = {
            "indexing_maps": tuple(maps),
            "iterator_types": tuple("reduction" if roles[at] == "contracted" else "parallel" for at in order),
            "kind": self._kind(element) if self.writer.is_odd() else "add",
        }

        def write() -> dialect.Operation:
            contraction = self.writer.builder.op("vector.contract", *operands)
            contraction.properties |= properties
            return contraction

        result = self.masked([sizes[at] for at in order], 0.2, write)[0]
        return self.writer.combine(result, self.like(result)) if choices.chance(0.3) else result

    def outer_product(self, source: Value) -> Value | None:
        choices, shape, element = self.choices, shape_of(source), element_of(source.type)
        if len(shape) != 1 or element is I1 or shape[0] * 4 > MOST_LANES:
            return None
        other = (
            self.of_shape(self.shape(1), element)
            if choices.chance(0.7)
            else self.writer.operand(element, 0.6)
        )
        shape += shape_of(other)
        start = [self._start(shape, element)] if choices.chance(0.7) else []
        kind = self._kind(element) if start else "add"
        return self.masked(
            shape,
            0.25 * len(start),
            lambda: self.writer.builder.op("vector.outerproduct", source, other, *start, kind=kind),
        )[0]

    def rearranging(self) -> list[tuple[Callable[[Value], Value | None], int]]:
        return [
            *(
                (self.broadcast, 8),
                (self.transpose, 8),
                (self.shape_cast, 8),
                (self.extract, 8),
                (self.insert, 4),
            ),
            *(
                (self.embed, 3),
                (self.extract_slice, 5),
                (self.insert_slice, 4),
                (self.shuffle, 2),
                (self.weave, 1),
            ),
            *((self.bitcast, 1), (self.by_lane, 4)),
        ]

    def chain(
        self, value: Value, steps: Sequence[tuple[Callable[[Value], Value | None], int]], length: int
    ) -> Value:
        for _ in range(length):
            step = (
                self.choices.weighted(steps)
                if isinstance(value.type, VectorType)
                else self.choices.pick((self.broadcast, self.embed))
            )
            value = self.writer.keep(step(value) or value)
        return value


def _chains(writer: Writer, reducing: int) -> None:
    """A function keeps to a few kinds of step, so that each meets each often."""
    vectors, choices = Vectors(writer), writer.choices
    steps = [step for step in vectors.rearranging() if choices.chance(0.55)] or vectors.rearranging()
    steps += [
        (vectors.reduce, 3 * reducing),
        (vectors.contract, 2 * reducing),
        (vectors.outer_product, reducing),
    ]
    for _ in range(choices.between(1, 2)):
        start = vectors.of_shape(vectors.shape(), I1 if choices.chance(0.12) else writer.element)
        vectors.chain(start, steps, choices.between(2, 6))
    writer.return_unused()


def shapes(writer: Writer) -> None:
    _chains(writer, 0)


def reductions(writer: Writer) -> None:
    _chains(writer, 6)
