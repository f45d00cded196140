"""Functions on pointer parameters, and what those point to: one place, places that overlap, or two."""

from collections.abc import Callable

from difftest.generators.ssa import memory
from difftest.generators.ssa.arrays import SLACK, filled_global
from difftest.generators.ssa.grammar import Ability
from difftest.generators.ssa.sketch import ADDRESS, I64, Array, Exposure, Global, Value, stride_of
from difftest.generators.ssa.statements import invoke
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind
from difftest.model.world import BLOCK_NAMES, address_of

_MARGIN = 8  # elements before the first array of a pool, so that another can start below it
_DISTANCES = (0, 0, 1, -1, 2, -2, 3, 4, -4, 7, 8, -8, 15, 16, 31, 32)  # around those of a vector
_POOL_ALIGNMENT = 64


def on_pointers(write: Callable[[Writer], None], share: float = 0.5) -> Callable[[Writer], None]:
    """Has the function take its arrays as parameters, so often."""

    def write_export(writer: Writer) -> None:
        choices, can = writer.choices, writer.swarm.can
        if not (can(Ability.POINTERS) and choices.chance(share)):
            write(writer)
        elif (
            can(Ability.WORLDS) and len(writer.sketch.blocks) < len(BLOCK_NAMES) // 2 and choices.chance(0.3)
        ):
            writer.takes_pointers = True
            write(writer)
            _point_into_blocks(writer)
        else:
            kernel = writer.helper(
                choices.pick((Exposure.PUBLIC, Exposure.PUBLIC, Exposure.INTERNAL, Exposure.ANY))
            )
            kernel.takes_pointers = kernel.picks_arguments = True
            first_own = len(writer.sketch.globals)
            write(kernel)
            _drive(writer, kernel, writer.sketch.globals[first_own:])

    return write_export


def _groups(writer: Writer, params: list[Value]) -> list[list[Array]]:
    """The pointers of a group may overlap."""
    groups: list[list[Array]] = []
    mixes_types = writer.swarm.can(Ability.VIEWS) and writer.choices.chance(0.4)
    for param in (param for param in params if isinstance(param, Array)):
        fitting = [
            group
            for group in groups
            if group[0].element == param.element
            or (mixes_types and all(it.is_dense and it.element.kind is Kind.INT for it in (group[0], param)))
        ]
        if fitting and writer.choices.chance(0.7):
            writer.choices.pick(fitting).append(param)
        else:
            groups.append([param])
    return groups


def _placed(group: list[Array]) -> tuple[int, list[list[int]]]:
    """The size of a pool for the group, and the offsets in it that each may have, all in bytes."""
    unit = max(max(array.alignment, array.stride) for array in group)
    longest = -(-max(array.length * array.stride for array in group) // unit) * unit
    if len(group) == 1:
        return longest + 2 * unit, [[0, unit, 2 * unit]]
    start, offsets = _MARGIN * unit, [[_MARGIN * unit]]
    for array in group[1:]:
        step = max(array.alignment, group[0].stride)
        near = [start + count * step for count in _DISTANCES if count * step < longest]
        offsets.append(near + [start + longest] * (len(near) // 2))
    return start + 2 * longest, offsets


def _point_into_blocks(writer: Writer) -> None:
    blocks = writer.sketch.blocks
    for group in _groups(writer, writer.function.params):
        size, offsets = _placed(group)
        for param, among in zip(group, offsets, strict=True):
            writer.candidates[param] = [address_of(len(blocks), offset, ADDRESS.bits) for offset in among]
        blocks.append(size)


def _drive(writer: Writer, kernel: Writer, touched: list[Global]) -> None:
    """Passes the numbers on, and points into globals: new ones, or those that the kernel touches itself."""
    choices, params = writer.choices, kernel.function.params
    writer.function.params += [param for param in params if not isinstance(param, Array)]
    writer.trip_counts, writer.cut_params, writer.candidates = (
        kernel.trip_counts,
        kernel.cut_params,
        kernel.candidates,
    )
    writer.written, writer.has_loops = kernel.written, kernel.has_loops
    pointers: dict[Value, Value] = {}

    def point(param: Array, pool: Global, indices: list[int]) -> None:
        index = writer.param_among(I64, indices) if len(indices) > 1 else indices[0]
        pointers[param] = part = memory.part_at(writer, pool, index, param.length, param.element)
        part.align = max(part.alignment, param.alignment)  # so the repairer checks it after a slip

    for group in _groups(writer, params):
        first = group[0]
        hosts = [
            array
            for array in touched
            if array.observed and array.element == first.element and array.length >= first.length + SLACK
            if array.alignment >= first.alignment
        ]
        if hosts and choices.chance(0.7):
            step = max(first.alignment // first.stride, 1)
            point(group.pop(0), choices.pick(hosts), list(range(0, SLACK + 1, step)))
        if group:
            size, offsets = _placed(group)
            element, stride = group[0].element, stride_of(group[0].element)
            pool = filled_global(writer, element, size // stride, align=_POOL_ALIGNMENT)
            for param, among in zip(group, offsets, strict=True):
                point(param, pool, [offset // stride for offset in among])
    writer.function.results = invoke(writer, kernel.function, [pointers.get(it, it) for it in params])
