"""Which basic blocks of an engine a guided campaign has reached, and when."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from difftest.findings.records import as_document, read_record, write_document
from difftest.model.errors import MalformedError

REACH_FILE = "reach.json"
_STEP = 1.1  # by which the time grows from one point of a timeline to the next
_MOST_BLOCKS = 1 << 26


class Part(NamedTuple):
    name: str
    reached: int
    blocks: int


@dataclass
class Reach:
    runs: list[tuple[str, int]]  # a part of the engine, and how many blocks in a row are of it
    marks: bytearray  # 1 for each block that was reached
    timeline: list[tuple[float, int]] = field(default_factory=list)  # seconds, and the count by then

    def __post_init__(self) -> None:
        self.count = self.marks.count(1)

    @classmethod
    def of_nothing(cls, runs: list[tuple[str, int]]) -> Self:
        return cls(runs, bytearray(sum(count for _, count in runs)))

    def mark(self, blocks: Iterable[int], seconds: float) -> int:
        """Gives how many were new."""
        new = [block for block in blocks if not self.marks[block]]
        for block in new:
            self.marks[block] = 1
        self.count += len(new)
        if len(self.timeline) > 2 and self.timeline[-1][0] < _STEP * self.timeline[-2][0] + 1:
            self.timeline.pop()
        self.timeline.append((round(seconds, 1), self.count))
        return len(new)

    def add(self, other: "Reach", *, is_resumed: bool = False) -> None:
        """Of the same build. A timeline is that of one campaign."""
        both = int.from_bytes(self.marks) | int.from_bytes(other.marks)
        self.marks[:] = both.to_bytes(len(self.marks))
        self.count = self.marks.count(1)
        self.timeline = other.timeline.copy() if is_resumed else self.timeline

    def parts(self) -> list[Part]:
        reached, blocks, at = Counter[str](), Counter[str](), 0
        for name, count in self.runs:
            reached[name] += self.marks.count(1, at, at + count)
            blocks[name] += count
            at += count
        return [Part(name, reached[name], count) for name, count in sorted(blocks.items())]


def merged_reach(campaigns: Iterable[Mapping[str, Reach]]) -> dict[str, Reach]:
    """With the timeline of the first that has each engine."""
    merged: dict[str, Reach] = {}
    for name, reach in (item for it in campaigns for item in it.items()):
        is_first = name not in merged
        if merged.setdefault(name, Reach.of_nothing(reach.runs)).runs == reach.runs:
            merged[name].add(reach, is_resumed=is_first)
    return merged


@dataclass(frozen=True)
class _Stored:
    parts: list[str]
    runs: str  # for each, the number of its part, a colon and its count
    marks: bytes  # compressed by zlib
    timeline: list[tuple[float, int]]


@dataclass(frozen=True)
class _StoredFile:
    engines: dict[str, _Stored]


def write_reach(folder: Path, engines: Mapping[str, Reach]) -> None:
    def stored(reach: Reach) -> _Stored:
        numbers = {name: at for at, name in enumerate(dict(reach.runs))}
        runs = " ".join(f"{numbers[name]}:{count}" for name, count in reach.runs)
        return _Stored(list(numbers), runs, zlib.compress(reach.marks, 1), reach.timeline)

    if engines:
        write_document(
            folder / REACH_FILE, as_document(_StoredFile({name: stored(it) for name, it in engines.items()}))
        )
    else:
        (folder / REACH_FILE).unlink(missing_ok=True)


def read_reach(folder: Path) -> dict[str, Reach]:
    def loaded(stored: _Stored) -> Reach:
        pairs = (run.split(":") for run in stored.runs.split())
        runs = [(stored.parts[int(number)], int(count)) for number, count in pairs]
        marks = bytearray(zlib.decompressobj().decompress(stored.marks, _MOST_BLOCKS))
        if len(marks) != sum(count for _, count in runs):
            raise ValueError
        return Reach(runs, marks, stored.timeline)

    if not (path := folder / REACH_FILE).exists():
        return {}
    try:
        return {name: loaded(it) for name, it in read_record(path, _StoredFile).engines.items()}
    except (ValueError, IndexError, zlib.error):
        raise MalformedError(
            "its `runs` and `marks` are not as difftest wrote them", file=str(path)
        ) from None
