"""Cuts LLVM text into functions with what each needs. It reads only names, so it takes any release's text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from difftest.ir.graphs import reachable
from difftest.ir.llvm.module import CONSTRUCTORS

_NAME = r'(?:[-\w$.\\]+|"[^"]*")'
_STRING_OR_COMMENT = re.compile(r'("[^"]*")|;.*')
_STRING = re.compile(r'"[^"]*"')
_START = re.compile(
    rf"\s*(?:(?:define|declare)\b|attributes\s*(#\d+)|target\s+(\w+)|module\b|source_filename\b|uselistorder"
    rf"|([@%$!]{_NAME})\s*=)"
)
_REFERENCE = re.compile(rf'[@%$!#]{_NAME}|"[^"]*"')
_SYMBOL = re.compile(rf"@{_NAME}")
_ALWAYS = ("triple", "datalayout", "!llvm.module.flags")
_MOST_FUNCTIONS, _MOST_LINES = 6, 40  # of a piece that has several: a tool's start costs more than they do


@dataclass(frozen=True, eq=False)
class _Item:
    """A definition or a declaration."""

    position: int
    text: str

    @cached_property
    def references(self) -> set[str]:
        names = set(map(_plain, _REFERENCE.findall(self.text)))
        return (
            names | {f"${name[1:]}" for name in names if name[0] == "@"} if "comdat" in self.text else names
        )


def _plain(name: str) -> str:
    return name.replace('"', "")


class Pieces:
    def __init__(self, text: str) -> None:
        self._items = {name: _Item(at, text) for at, (name, text) in enumerate(_items_in(text))}
        self.groups: list[list[str]] = []  # of the names of defined functions, with their @
        lines = 0
        for name, item in self._items.items():
            if item.text.lstrip().startswith("define"):
                lines += (own := item.text.count("\n") + 1)
                if not self.groups or lines > _MOST_LINES or len(self.groups[-1]) == _MOST_FUNCTIONS:
                    self.groups.append([])
                    lines = own
                self.groups[-1].append(name)

    def text(self, functions: Sequence[str], *, has_constructors: bool, has_target: bool = True) -> str:
        items = self._items
        roots = [*functions, *_ALWAYS[0 if has_target else 2 :], *[f"@{CONSTRUCTORS}"] * has_constructors]
        needed = reachable(
            (items[name] for name in roots if name in items),
            lambda item: [items[name] for name in item.references if name[:1] in "@%$!#" and name in items],
        )
        return "".join(f"{item.text}\n" for item in sorted(needed, key=lambda item: item.position))


def _items_in(text: str) -> Iterator[tuple[str, str]]:
    """Each with its name. Those with none, such as module-level assembly, are left out."""
    starts: list[tuple[str, list[str]]] = []
    depth = 0
    for line in text.split("\n"):
        if ";" in line:
            line = _STRING_OR_COMMENT.sub(r"\1", line)
        if not line.strip():
            continue
        if not depth and (start := _START.match(line)):
            starts.append((start[start.lastindex] if start.lastindex else "", []))
        if starts:
            starts[-1][1].append(line)
        if "{" in line or "}" in line:
            bare = _STRING.sub("", line)
            depth = max(0, depth + bare.count("{") - bare.count("}"))
    for name, lines in starts:
        item = "\n".join(lines)
        symbol = _SYMBOL.search(item) if item.lstrip().startswith(("define", "declare")) else None
        if name or symbol:
            yield _plain(symbol[0] if symbol else name), item
