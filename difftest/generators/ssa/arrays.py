"""New arrays whose elements differ, as globals or as pointer parameters."""

from functools import cache

from difftest.generators.ssa.sketch import ADDRESS, Array, Global, Role
from difftest.generators.ssa.writer import Writer
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.values import Shape

SLACK = 4  # elements by which a global is longer than need be, so that a parameter can point into it


@cache
def _eighths(width: int, count: int) -> int:
    return FORMAT_OF_WIDTH[width].from_ratio(count, 8)


def _contents(writer: Writer, element: Shape, length: int) -> tuple[int, ...]:
    """Mostly different from one another, so that an element that is skipped or taken twice shows."""
    choices, every = writer.choices, 1 << element.bits
    span = 2000 if element.is_float else choices.pick((every, every, 200, 16))
    least = choices.pick((0, -span // 2, -span // 2, -span))
    numbers = [least + choices.below(span) for _ in range(length)]
    if choices.chance(0.35):  # so that the last of any part is an extreme
        numbers.sort(reverse=choices.chance(0.5))
    elif choices.chance(0.15):  # zeros up to some place, and here and there
        first = choices.below(length)
        numbers = [it * (at >= first and choices.chance(0.6)) for at, it in enumerate(numbers)]
    contents = [_eighths(element.bits, it) if element.is_float else it % every for it in numbers]
    for _ in range(choices.pick((0, 0, 1, 4))):
        contents[choices.below(length)] = writer.swarm.tamed(
            element, writer.pool.draw(element), in_table=True
        )
    return tuple(contents)


def filled_global(
    writer: Writer, element: Shape, length: int, *, writable: bool = True, align: int = 0
) -> Global:
    array = Global(
        ADDRESS, element, length, writable, _contents(writer, element, length), writable, align=align
    )
    writer.sketch.globals.append(array)
    return array


def new_array(writer: Writer, element: Shape, length: int, *, align: int = 0) -> Array:
    """It is in scope everywhere in the function, and what is written to it is observed."""
    is_raw = writer.function.role is Role.EXPORT  # what a call brings is noise, even in padding bits
    if writer.takes_pointers and not (is_raw and element.bits % 8) and writer.choices.chance(0.85):
        writer.function.params.append(param := Array(ADDRESS, element, length, align=align))
        return param
    return filled_global(writer, element, length + SLACK * writer.takes_pointers, align=align)
