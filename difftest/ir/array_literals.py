"""Arrays in `run:` lines: `[[1, 2], [3, 4]]`, `[0]:4x4`, and for a buffer `[1, 2] at &a+3 by [2]`."""

import math
import re
from collections.abc import Iterator, Sequence

from difftest.ir.literals import format_value, parse_value
from difftest.model.arrays import MOST_ELEMENTS, Array, ArrayForm, Placement, take_array
from difftest.model.values import Value
from difftest.model.world import BLOCK_NAMES

_TOKEN = re.compile(r"[\[\],]|<[^<>]*>|[^\[\],<\s]+")
_ARRAY = re.compile(
    r"""(?P<elements> .*? ) (?: \s*:\s* (?P<sizes> \d{1,9} (?: x\d{1,9} )* ) )?
    (?: \s+ at \s* &(?P<block> [a-z] ) (?: \+ (?P<start> \d{1,9} ) )?
        (?: \s+ by \s* \[ (?P<strides> [-\d,\s]* ) \] )? )?""",
    re.VERBOSE,
)
_FEWEST_ABBREVIATED = 5


def nested_items(text: str) -> list[str]:
    """Splits at the commas that no brackets enclose."""
    items, depth, start = [], 0, 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] == "[") - (token[0] == "]")
        if token[0] == "," and not depth:
            items.append(text[start : token.start()].strip())
            start = token.end()
    return [item for item in (*items, text[start:].strip()) if item]


def _rows(text: str) -> tuple[tuple[int, ...], list[str]]:
    """The sizes that the brackets show, and the elements' texts."""
    sizes: dict[int, int] = {}  # by depth
    counts, leaves, depths = [0], [], set()
    for token in _TOKEN.findall(text):
        if token == "]":
            if len(counts) < 2 or sizes.setdefault(len(counts), counts[-1]) != counts.pop():
                raise ValueError("the rows of an array must be in brackets, and have one length")
        elif token != ",":
            counts[-1] += 1
            if token == "[":
                counts.append(0)
            else:
                leaves.append(token)
                depths.add(len(counts))
    if counts != [1] or depths - {len(sizes) + 1}:
        raise ValueError(f"expected an array such as [[1, 2], [3, 4]], but found {text[:40]!r}")
    return tuple(sizes[depth] for depth in sorted(sizes)), leaves


def _parse(text: str, form: ArrayForm) -> tuple[tuple[int, ...], list[Value], re.Match[str]]:
    found = _ARRAY.fullmatch(text)
    assert found
    sizes, leaves = _rows(found["elements"])
    elements = [parse_value(leaf, form.element) for leaf in leaves]
    if found["sizes"]:
        sizes = tuple(map(int, found["sizes"].split("x")))
        if math.prod(size or 1 for size in sizes) > MOST_ELEMENTS:
            raise ValueError(f"an array has at most {MOST_ELEMENTS} elements")
        elements *= math.prod(sizes) if len(elements) == 1 else 1
    if len(elements) != math.prod(sizes) or not form.takes(sizes):
        wanted = "x".join("?" if size is None else str(size) for size in form.sizes or ())
        raise ValueError(f"{text[:40]!r} is not an array of the shape {wanted or 'that it should have'}")
    return sizes, elements, found


def parse_array_argument(text: str, form: ArrayForm) -> int:
    """Raises ValueError."""
    sizes, elements, found = _parse(text, form)
    numbers = [element for element in elements if isinstance(element, int)]
    if len(numbers) < len(elements):
        raise ValueError("an argument cannot be open")
    if not found["block"]:
        return Array(sizes, numbers, form.is_buffer).packed(form.element)
    strides = tuple(map(int, nested_items(found["strides"]))) if found["strides"] else _row_major(sizes)
    start = int(found["start"] or 0)
    if not form.is_buffer or len(strides) != len(sizes):
        raise ValueError("only a memref has a place, and then one stride for each dimension")
    if (
        start + sum(abs(stride) * (size or 1) for stride, size in zip(strides, sizes, strict=True))
        > 4 * MOST_ELEMENTS
    ):
        raise ValueError("the buffer spans too much memory")
    return Array(sizes, numbers, True, Placement(BLOCK_NAMES.index(found["block"]), start, strides)).packed(
        form.element
    )


def parse_array_result(text: str, form: ArrayForm) -> list[Value]:
    sizes, elements, _ = _parse(text, form)
    return [len(sizes), *sizes, *elements]


def _row_major(sizes: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(sizes[at + 1 :]) for at in range(len(sizes)))


def _format(sizes: Sequence[int], elements: Sequence[Value], form: ArrayForm) -> str:
    items = [format_value(element, form.element) for element in elements]
    if list(sizes) == [0]:
        return "[]"
    if (
        len(items) != math.prod(sizes)
        or not items
        or (len(items) >= _FEWEST_ABBREVIATED and len(set(items)) == 1)
    ):
        return f"[{', '.join(dict.fromkeys(items))}]:{'x'.join(map(str, sizes))}"
    for size in reversed(sizes):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return items[0]


def format_array_argument(number: int, form: ArrayForm) -> str:
    sizes, elements, _, place = Array.unpacked(number, form.element)
    text = _format(sizes, elements, form)
    if place:
        text += f" at &{BLOCK_NAMES[place.block]}" + f"+{place.start}" * bool(place.start)
        text += f" by {list(place.strides)}" * (place.strides != _row_major(sizes))
    return text


def format_array_result(values: Iterator[Value], form: ArrayForm) -> str:
    """Takes as many of the values as it needs."""
    return _format(*take_array(values), form)
