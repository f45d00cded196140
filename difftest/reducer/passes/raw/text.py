"""Passes that know only lines, brackets, words and bytes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from difftest.reducer.driver import Edits, Stride

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_WORD = re.compile(rb"[ \t]*(?:\"[^\"\n]*\"|[\w.$%@#!^-]+),?")
_BRACKET = re.compile(rb"\"(?:[^\"\\\n]|\\.)*\"|[(\[{]|[)\]}]")  # strings are matched in order to skip them
_OPENERS, _CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
# Each word or byte that must stay costs a test, so a file that is still large is left as it is.
_MOST_WORDS, _MOST_SINGLE_BYTES = 3000, 2000


class Patch(NamedTuple):
    start: int
    stop: int
    new: bytes = b""


def patched(content: bytes, patches: Iterable[Patch]) -> bytes:
    """Of patches that overlap, the one that starts first wins."""
    parts, done = [], 0
    for start, stop, new in sorted(patches, key=lambda patch: (patch.start, -patch.stop)):
        if start >= done:
            parts += [content[done:start], new]
            done = stop
    return b"".join([*parts, content[done:]])


def patching(content: bytes, patches: Iterable[Patch], stride: Stride = Stride.BOLD) -> Edits[bytes, Patch]:
    return Edits(list(patches), lambda chosen: patched(content, chosen), stride)


def matches(pattern: bytes, content: bytes, new: bytes = b"") -> list[Patch]:
    return [Patch(*found.span(), found.expand(new)) for found in re.finditer(pattern, content, re.MULTILINE)]


def bracket_pairs(content: bytes) -> Iterator[tuple[int, int, int]]:
    """The depth, start and stop of each balanced pair."""
    opened: list[int] = []
    for found in _BRACKET.finditer(content):
        if found[0] in _OPENERS:
            opened.append(found.start())
        elif found[0] in _CLOSERS and opened:
            yield len(opened), opened.pop(), found.end()


def line_groups(content: bytes) -> list[Patch]:
    """Each line with those that its brackets span: outermost first, and users before what they use."""
    closes = {start: stop for _, start, stop in bracket_pairs(content)}
    starts = iter(sorted(closes))
    groups: list[tuple[int, Patch]] = []
    enclosing: list[tuple[int, int]] = []  # the start of a group, and where its last bracket closes
    bracket = next(starts, len(content))
    for line in _LINE.finditer(content):
        reach = line.end()
        while bracket < line.end():
            reach, bracket = max(reach, closes[bracket]), next(starts, len(content))
        first = line.start()
        while enclosing and enclosing[-1][1] <= line.end():  # this line closes it, and may go on: `} else {`
            first = enclosing.pop()[0]
        if reach > line.end():
            enclosing.append((first, reach))
        else:
            groups.append((len(enclosing), Patch(first, line.end())))
    return [patch for _, patch in sorted(groups, key=lambda group: (group[0], -group[1].start))]


def drop_line_groups(content: bytes) -> Edits[bytes, Patch]:
    return patching(content, line_groups(content))


def drop_lines(content: bytes) -> Edits[bytes, Patch]:
    return patching(content, (Patch(*line.span()) for line in _LINE.finditer(content)))


def drop_bracketed(content: bytes) -> Edits[bytes, Patch]:
    pairs = sorted(bracket_pairs(content))[:_MOST_WORDS]
    whole = [Patch(start, stop) for _, start, stop in pairs]
    inside = [Patch(start + 1, stop - 1) for _, start, stop in pairs if stop - start > 2]
    return patching(content, whole + inside, Stride.GROWING)


def drop_words(content: bytes) -> Edits[bytes, Patch]:
    words = [Patch(*word.span()) for word in _WORD.finditer(content)]
    return patching(content, words if len(words) <= _MOST_WORDS else [], Stride.GROWING)


def byte_runs(start: int, stop: int, total: int) -> Sequence[Patch]:
    """Single bytes of a small file, and longer runs of a large one."""
    length = 1 + total // _MOST_SINGLE_BYTES
    return [Patch(at, min(at + length, stop)) for at in range(start, stop, length)]


def drop_bytes(content: bytes) -> Edits[bytes, Patch]:
    return patching(content, byte_runs(0, len(content), len(content)))
