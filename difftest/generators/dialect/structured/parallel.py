"""Parallel loops, each of whose turns writes its own elements."""

from collections.abc import Sequence

from difftest.generators.dialect.structured.loops import Bounds, Buffer, Loops, Place
from difftest.generators.dialect.structured.writer import Writer
from difftest.ir.dialect import Operation, Value
from difftest.ir.dialect.affine_maps import AffineExpr, Constant
from difftest.ir.dialect.constraints import is_float
from difftest.ir.dialect.dialects.slices import mixed_options
from difftest.ir.dialect.shaped import TensorType


def _own_place(loops: Loops, counters: Sequence[AffineExpr], target: Buffer | None) -> Place:
    """No two turns have the same. It is in a new buffer unless the target has room."""
    subscripts = [-it if loops.choices.chance(loops.writer.oddness / 3) else it for it in counters]
    if loops.writer.is_odd():
        subscripts = loops.choices.sample(subscripts, len(subscripts))
    spans = list(map(loops.span, subscripts))
    needed = [high - min(low, 0) + 1 for low, high in spans]
    if not target or len(target.sizes) != len(needed) or any(map(int.__lt__, target.sizes, needed)):
        target = loops.new_global(needed)
    return Place(target, [it - min(low, 0) for it, (low, _) in zip(subscripts, spans, strict=True)])


def _term(loops: Loops, counters: Sequence[AffineExpr], sources: Sequence[Buffer]) -> Value:
    writer = loops.writer
    terms = [loops.load(loops.place(it, counters)) for it in sources[-loops.choices.between(1, 2) :]]
    if not terms or loops.choices.chance(0.4):
        terms.append(writer.from_index(loops.value(loops.choices.pick(counters)), writer.element))
    return writer.mix(*terms)


def _end(loops: Loops, loop: Operation, terms: Sequence[Value], kinds: Sequence[str]) -> None:
    builder = loops.writer.builder
    if loop.name == "affine.parallel":
        builder.op("affine.yield", *terms)
    elif loop.name == "scf.forall":
        builder.op("scf.forall.in_parallel").regions[0].add_block()
    else:
        end = builder.op("scf.reduce", *terms)
        for term, kind in zip(terms, kinds, strict=True):
            body = builder.at(end.add_region().add_block([term.type] * 2))
            body.op(
                "scf.reduce.return",
                body.value(f"arith.{kind}", *loops.choices.sample(body.block.arguments, 2)),
            )


def _reduction_kinds(writer: Writer, name: str) -> list[str]:
    """MLIR 22 takes only these few in `affine.parallel`."""
    kinds = ["addf", "maximumf"] if is_float(writer.element) else ["addi", "muli", "ori", "andi"]
    kinds += ["xori", "maxsi", "minui"] * (name == "scf.parallel" and not is_float(writer.element))
    count = 0 if name == "scf.forall" else writer.choices.pick((0, 0, 0, 1, 1, 2))
    return [writer.choices.pick(kinds) for _ in range(count)]


def sequence(writer: Writer, name: str) -> None:
    """Loops with mostly the same bounds, each of which may read what the one before it wrote."""
    loops, choices = Loops(writer, is_affine=name == "affine.parallel"), writer.choices
    sizes = loops.draw_sizes(choices.pick((1, 2, 2, 3)), 24)
    ranges, buffers = [loops.bounds(size) for size in sizes], [loops.new_global(sizes)]
    for _ in range(choices.pick((2, 1, 2, 3))):
        if choices.chance(writer.oddness / 2):
            ranges = [loops.bounds(size) for size in sizes]
        kinds = _reduction_kinds(writer, name)
        with loops.parallel(name, ranges, [writer.fresh(writer.element) for _ in kinds], kinds) as loop:
            is_nested = not kinds and len(ranges) < 3 and choices.chance(0.15)
            if is_nested:
                with loops.parallel(name, [loops.bounds(2)]) as inner:
                    _turn(loops, buffers)
                    _end(loops, inner, (), ())
            terms = [_term(loops, loops.counters, buffers) for _ in kinds]
            if not is_nested and not kinds:
                _turn(loops, buffers)
            _end(loops, loop, terms, kinds)
        writer.results += loop.results


def _turn(loops: Loops, buffers: list[Buffer]) -> None:
    counters = list(loops.counters)
    place = _own_place(loops, counters, loops.choices.pick(buffers) if loops.choices.chance(0.4) else None)
    others = [it for it in buffers if it != place.buffer]
    term = _term(loops, counters, others)
    loops.store(place, loops.writer.mix(loops.load(place), term) if loops.choices.chance(0.3) else term)
    buffers[:] = [*others, place.buffer]


def _changed(writer: Writer, parts: Sequence[Value], sizes: Sequence[int]) -> Value:
    """The first part with one new element. Bufferization would refuse arithmetic on whole tensors."""

    def somewhere() -> list[Value]:
        return [writer.index(writer.choices.below(size)) for size in sizes]

    elements = [writer.builder.value("tensor.extract", part, *somewhere()) for part in parts]
    new = writer.mix(*elements, writer.constant(writer.element, 1))
    return writer.builder.value("tensor.insert", new, parts[0], *somewhere())


def tiles(writer: Writer) -> None:
    """`scf.forall` on tensors: each turn computes a slice, from its own part and from an input."""
    loops, choices, element = Loops(writer, is_affine=False), writer.choices, writer.element
    widths = [choices.between(1, 3) for _ in range(choices.between(1, 2))]
    counts = [choices.pick((2, 3, 1)) for _ in widths]
    whole = TensorType(
        tuple(width * count + writer.is_odd() for width, count in zip(widths, counts, strict=True)), element
    )
    part, is_normal = TensorType(tuple(widths), element), choices.chance(0.6)
    tensors = [writer.constant(whole, writer.distinct_numbers(whole)) for _ in range(2)]
    origin = [writer.index(0)] * len(widths)
    tensors[0] = writer.builder.value("tensor.insert", writer.parameter(element), tensors[0], *origin)
    for _ in range(choices.between(1, 2)):
        ranges = [
            Bounds([Constant(0)], [loops.symbol(0, count) if writer.is_odd() else Constant(count)])
            if is_normal
            else Bounds.fixed(width * choices.below(2), width * count, width)
            for width, count in zip(widths, counts, strict=True)
        ]
        initial = [choices.pick(tensors) for _ in range(choices.pick((1, 1, 2)))]
        with loops.parallel("scf.forall", ranges, initial) as loop:
            offsets = [
                loops.value(it * width if is_normal else it)
                for it, width in zip(loops.counters, widths, strict=True)
            ]
            options, builder = (
                mixed_options(offsets=offsets, sizes=widths, strides=[1] * len(widths)),
                writer.builder,
            )
            written = {}
            for shared in builder.block.arguments[len(widths) :][choices.chance(writer.oddness / 2) :]:
                sources = choices.sample([shared, *tensors], choices.between(1, 2))
                parts = [
                    builder.grouped("tensor.extract_slice", source=[it], results=[part], **options).result
                    for it in sources
                ]
                written[shared] = _changed(writer, parts, widths)
            end = builder.at(builder.op("scf.forall.in_parallel").regions[0].add_block())
            for shared, value in written.items():
                end.grouped("tensor.parallel_insert_slice", source=[value], dest=[shared], **options)
        tensors += loop.results
    for tensor in choices.sample(tensors[2:], 2):
        sizes = [size or 0 for size in whole.shape]
        output = loops.new_global(sizes)
        with loops.nest(sizes, 0) as counters:
            place = Place(output, counters)
            loops.store(place, writer.builder.value("tensor.extract", tensor, *loops.indices(place)))
