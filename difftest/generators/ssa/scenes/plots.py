"""The pairs and chains of accesses that each pass on memory looks for, with something in between or not."""

from collections.abc import Callable
from functools import partial

from difftest.generators.ssa.arithmetic import begin
from difftest.generators.ssa.results import finish
from difftest.generators.ssa.scenes.actions import Scene
from difftest.generators.ssa.scenes.spots import Spot, Stage
from difftest.generators.ssa.writer import Writer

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
        for _ in range(choices.between(2, 3)):
            choices.pick(plots)(scene)
        scene.show_locals()
        finish(writer)

    return write
