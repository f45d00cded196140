"""The pairs and chains of accesses that each pass on memory looks for, with something in between or not."""

from collections.abc import Callable
from functools import partial

from difftest.generators.ssa import memory
from difftest.generators.ssa.arithmetic import begin
from difftest.generators.ssa.branches import choose
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.scenes.actions import Act, Scene
from difftest.generators.ssa.scenes.spots import Spot, Stage
from difftest.generators.ssa.sketch import BOOL, Array, Value, integer
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Shape

Plot = Callable[[Scene], None]
_MOST_PARAMS = 8


def overwrite(scene: Scene) -> None:
    """Wholly or in part, at once, piece by piece, or on each way through a branch."""
    choices, stage = scene.choices, scene.stage
    spot, kind = stage.spot(is_long=choices.chance(0.35)), choices.below(8)
    scene.write(spot)
    scene.maybe_intrude(spot, 0.3)
    if kind < 4:
        scene.write(stage.around(spot))
    elif kind == 4:
        scene.branch(partial(scene.write, stage.around(spot)), partial(scene.write, stage.around(spot)))
    elif kind == 5:
        for _ in range(choices.between(1, 3)):
            scene.write(stage.within(spot))
    elif kind == 6:
        scene.write(stage.near(spot, is_long=True))
    else:
        scene.update(stage.near(spot))


def reload(scene: Scene) -> None:
    """What was written or read before, on all ways here or on some."""
    choices, stage = scene.choices, scene.stage
    spot, kind = stage.spot(is_long=choices.chance(0.25)), choices.below(8)
    first, second = (partial(choices.pick((scene.write, scene.write, scene.load)), spot) for _ in range(2))
    if kind < 5:
        first()
    else:
        scene.branch(first, second if kind < 7 else list)
    scene.maybe_intrude(spot)
    later = stage.within(spot) if choices.chance(0.7) else stage.near(spot)
    if choices.chance(0.1):
        scene.repeat(later, scene.update)
    scene.load(later)


def forward(scene: Scene) -> None:
    """A copy of what was just filled, copied or written by a call."""
    choices, stage = scene.choices, scene.stage
    spot = stage.spot(
        choices.pick(stage.locals) if stage.locals and choices.chance(0.6) else None, is_long=True
    )
    choices.pick((scene.fill, scene.fill, scene.copy_to, scene.copy_to, scene.write_by_call))(spot)
    scene.maybe_intrude(spot, 0.3)
    later = choices.pick((spot, spot, stage.within(spot), stage.around(spot), stage.near(spot, is_long=True)))
    ways = (
        scene.copy_from,
        scene.copy_from,
        scene.copy_from,
        scene.copy_to,
        scene.shift,
        scene.read_by_call,
    )
    choices.pick(ways)(later)
    scene.maybe_intrude(spot, 0.3)


def merge(scene: Scene) -> None:
    """Stores and fills that could be one, and copies by a little within what they filled."""
    choices, stage = scene.choices, scene.stage
    spot = stage.spot(is_long=True)
    choices.pick((scene.fill, scene.fill_by_stores))(spot)
    scene.maybe_intrude(spot, 0.2)
    ways = (scene.fill_by_stores, scene.fill, scene.shift, scene.shift, scene.copy_to)
    choices.pick(ways)(
        choices.pick((spot, stage.near(spot, is_long=True, stray_share=0), stage.within(spot)))
    )


def interleave(scene: Scene) -> None:
    """Two accesses by one pointer, and between them one by another."""
    choices, stage = scene.choices, scene.stage
    spot = stage.spot()
    choices.pick((scene.store, scene.store, scene.load))(spot)
    other = stage.bases[-1] if choices.chance(0.5) else choices.pick(stage.bases)
    for _ in range(choices.between(1, 2)):
        near = stage.near(Spot(other, spot.start, spot.size), stray_share=0)
        choices.pick((scene.store, scene.store, scene.write, scene.load))(near)
    choices.pick((scene.load, scene.load, scene.store))(spot)


def collide(scene: Scene) -> None:
    """Accesses that meet though their offsets, taken as whole numbers, say that they cannot."""
    choices, stage = scene.choices, scene.stage
    spot = stage.spot()

    def reached(spot: Spot) -> Spot:
        return Spot(stage.offsets.pointer(*spot), 0, spot.size)

    first = reached(spot) if choices.chance(0.6) else spot
    choices.pick((scene.store, scene.store, scene.load))(first)
    scene.store(reached(spot if choices.chance(0.6) else stage.near(spot, stray_share=0)))
    choices.pick((scene.load, scene.load, scene.update))(first)


def walk(scene: Scene) -> None:
    """One of the other plots in a loop, where a pointer of this trip is another one of the last."""
    choices, stage = scene.choices, scene.stage
    spot = stage.spot()
    if choices.chance(0.4):
        scene.write(spot)
    with scene.loop() as loop, stage.inside(loop):
        if choices.chance(0.5):
            stage.add_pointer()
        choices.pick((interleave, interleave, overwrite, reload))(scene)
    stage.bases += (it for it in loop.results.values() if isinstance(it, Array))
    choices.pick((scene.load, scene.store, scene.write))(stage.near(spot, stray_share=0.5))


def relay(scene: Scene) -> None:
    """Bytes go by way of a temporary or two, which could be left out or merged."""
    choices, stage = scene.choices, scene.stage
    origin = source = stage.spot(is_long=True)
    if choices.chance(0.2):
        source = Spot(stage.add_constant(), 0, origin.size)
    spot = stage.temporary(origin.size)
    sources: list[Act] = [scene.write_by_call, partial(scene.copy, source=source)] * 2
    sinks: list[Act] = [scene.copy_from, scene.copy_from, partial(scene.copy, origin), scene.read_by_call]
    choices.pick([*sources, scene.fill, scene.copy_to])(spot)
    scene.maybe_intrude(choices.pick((origin, spot)), 0.3)
    for _ in range(choices.below(2)):
        earlier, spot = spot, stage.temporary(spot.size)
        scene.copy(spot, earlier if choices.chance(0.8) else stage.within(earlier))
        for each in choices.sample((earlier, spot), choices.below(3)):
            choices.pick((scene.read_by_call, scene.write_by_call, scene.intrude))(each)
    choices.pick(sinks)(spot)
    scene.maybe_intrude(choices.pick((origin, spot)), 0.2)


def mask(scene: Scene) -> None:
    """Masked accesses of one place, often under one mask, with lanes of one size or of several."""
    choices, count = scene.choices, scene.choices.pick((2, 4, 4, 8))
    spot = scene.stage.spot()
    for _ in range(choices.between(2, 3)):
        size = min(count * choices.pick((1, 2, 4, 4)), spot.base.length)
        spot = Spot(spot.base, min(spot.start, spot.base.length - size), size)
        scene.masked(spot, count)
        scene.maybe_intrude(spot, 0.15)
        if choices.chance(0.2):
            scene.load(scene.stage.within(spot))


def _pieces(scene: Scene, spot: Spot, size: int) -> list[tuple[int, Shape]]:
    """Neighbours, in order or not. One may be missing."""
    choices, shape = scene.choices, integer(8 * size * spot.base.stride)
    starts = list(range(spot.start, spot.start + spot.size - size + 1, size))[:8]
    starts = choices.pick((starts, starts, starts[::-1], choices.sample(starts, max(len(starts) - 1, 1))))
    return [(start, shape) for start in starts]


def assemble(scene: Scene) -> None:
    """An integer is loaded or stored piece by piece, with something in between or not."""
    writer, choices, spot = scene.writer, scene.choices, scene.stage.spot(is_long=True)
    piece = choices.pick((1, 1, 2)) if spot.base.stride == 1 < spot.size else 1
    spot = spot._replace(
        size=max(min(spot.size, choices.pick((2, 4, 4, 8, 3)) * piece, 8 // spot.base.stride), 1)
    )
    whole = integer(64 if spot.bytes > 4 else choices.pick((32, 32, 64)))
    is_stored, is_reversed, total = choices.chance(0.4), choices.chance(0.25), writer.invariant(whole, 0.1)
    skipped = choices.pick((0, 0, choices.below(whole.bits - 8 * spot.bytes + 1)))
    for turn, (start, shape) in enumerate(_pieces(scene, spot, piece)):
        rank = spot.start + spot.size - piece - start if is_reversed else start - spot.start
        shift = 8 * rank * spot.base.stride + skipped
        if is_stored:
            memory.store_at(
                writer, spot.base, start, writer.resize(writer.compute("lshr", total, shift), shape)
            )
        else:
            part = writer.resize(
                memory.load_at(writer, spot.base, start, shape), whole, signed=choices.chance(0.05)
            )
            part = writer.compute("shl", part, shift) if shift else part
            total = writer.compute("or", total, part) if turn else part
        scene.maybe_intrude(spot, 0.12)
    writer.offer(total)


def compare(scene: Scene) -> None:
    """Two records field by field, until one differs. They are alike but for a little."""
    writer, choices, stage = scene.writer, scene.choices, scene.stage
    spot = stage.spot(is_long=True)
    other = scene.elsewhere(spot)
    scene.copy(other, spot)
    scene.branch(partial(scene.store, stage.within(other)))
    fields = _pieces(
        scene,
        spot,
        min(choices.pick((1, 2, 4, 4)), 1 << spot.size.bit_length() - 1) if spot.base.stride == 1 else 1,
    )

    def equal(fields: list[tuple[int, Shape]]) -> list[Value]:
        (start, shape), *rest = fields
        if choices.chance(0.08):
            memory.store_at(writer, spot.base, choices.pick(fields)[0], writer.invariant(shape))
        left = memory.load_at(writer, spot.base, start, shape)
        right = memory.load_at(writer, other.base, other.start + start - spot.start, shape)
        is_same = writer.test("eq", left, right)
        return (
            choose(writer, is_same, [partial(equal, rest), lambda: [writer.number(BOOL, 0)]])
            if rest
            else [is_same]
        )

    writer.offer(equal(fields[:4])[0])


def _set_up(stage: Stage, writer: Writer, place: str) -> None:
    choices = writer.choices
    if place == "heap":
        stage.add_local(choices.pick(("malloc", "malloc", "calloc")))
    elif place == "stack" or ("allocate" in writer.swarm.grammar.operators and choices.chance(0.4)):
        for _ in range(choices.pick((1, 1, 2))):
            stage.add_local()
    for _ in range(choices.below(2) if place else choices.between(not stage.bases, 2)):
        stage.add_outside()


def scene_of(
    *plots: Plot, place: str = "", pointers: tuple[int, ...] = (0, 0, 1)
) -> Callable[[Writer], None]:
    """With some of these plots, and so many derived pointers. The place is that of its chief objects."""

    def write(writer: Writer) -> None:
        choices, writer.most_params = writer.choices, _MOST_PARAMS
        begin(writer, 0)
        scene = Scene(writer, stage := Stage(writer))
        _set_up(stage, writer, place)
        for _ in range(choices.pick(pointers)):
            stage.add_pointer(is_plain=place == "stack")
        for _ in range(choices.between(1, 3)):
            choices.pick(plots)(scene)
        scene.show_locals()
        finish(writer)

    return write
