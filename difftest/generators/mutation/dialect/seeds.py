"""Cuts an MLIR file into functions with what each needs. It reads only names, so it takes any dialect."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from difftest.generators.mutation.lit import arguments_of
from difftest.generators.values import boundary_calls
from difftest.ir.graphs import reachable
from difftest.model.cases import Call
from difftest.model.choices import SeededChoices
from difftest.model.values import Kind, Shape, Signature

_MOST_COUNT = 9
_SEPARATOR = re.compile(r"^[ \t]*// -----.*$", re.MULTILINE)
_STRING = r'"(?:\\.|[^"\\])*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//.*")
_NAME = re.compile(rf"[@#!](?:[\w$.]+|{_STRING})")
_START = re.compile(r"\s*(?:[#!][\w$.]+\s*=|(?:func\.func|llvm\.func|memref\.global|llvm\.mlir\.global)\b)")
_GOES_ON = re.compile(r"\s*(?:->|[{(:=]|attributes\b|@)")
_UNFINISHED = ("->", "=", ",", ":", "attributes")
_PRIVATE = re.compile(r"^(\s*func\.func)\s+private\b")
_PASS = re.compile(r"(?<![\w.-])([a-z][\w-]*(?:\{[\w =,.-]*\})?)(?=\s*(?:[,)]|$))", re.ASCII)
_SETTING = re.compile(r"o|split-input-file|(?:verify|allow|mlir|debug|emit|no|load)\b.*")


class _Item(NamedTuple):
    position: int
    text: str


class Function(NamedTuple):
    name: str  # with its @
    neighbours: dict[str, _Item]  # all that is named between the same two separators

    def text(self) -> str:
        """With the function public."""
        items, own = self.neighbours, self.neighbours[self.name]
        needed = reachable(
            [own], lambda it: [items[name] for name in _NAME.findall(it.text) if name in items]
        )
        ordered = sorted(needed, key=lambda it: (it.text.lstrip()[0] not in "#!", it.position))
        return "".join(_PRIVATE.sub(r"\1", it.text) if it is own else it.text for it in ordered)


def functions_in(text: str) -> Iterator[Function]:
    """Those with a body, in modules too. A piece that tests a diagnostic may be invalid, and is left out."""
    for piece in (it for it in _SEPARATOR.split(text) if "expected-error" not in it):
        texts = _items_in(_STRING_OR_COMMENT.sub(r"\1", piece))
        items = {own[0]: _Item(at, it) for at, it in enumerate(texts) if (own := _NAME.search(it))}
        for name, item in items.items():
            if name[0] == "@" and ".func" in item.text.split()[0] and re.search(r"return\b", item.text):
                yield Function(name, items)


def _items_in(text: str) -> Iterator[str]:
    item: list[str] = []
    depth = 0
    for line in filter(str.strip, text.split("\n")):
        if item and depth <= 0 and not _GOES_ON.match(line) and not item[-1].rstrip().endswith(_UNFINISHED):
            yield "".join(item)
            item, depth = [], 0
        if item or _START.match(line):
            item.append(f"{line}\n")
            bare = re.sub(_STRING, "", line)
            depth += sum(map(bare.count, "{([")) - sum(map(bare.count, "})]"))
    if item:
        yield "".join(item)


def small_calls(signatures: Mapping[str, Signature], count: int) -> tuple[Call, ...]:
    """A test's integers are mostly bounds and steps of loops. Its mutants get other arguments too."""
    choices = SeededChoices("calls")

    def argument(shape: Shape, boundary: int) -> int:
        is_count = shape.kind is Kind.INT and not shape.lanes and shape.bits >= 8
        return choices.between(1, _MOST_COUNT) if is_count else boundary

    return tuple(
        replace(call, args=tuple(map(argument, signatures[call.function].params, call.args)))
        for call in boundary_calls(choices, signatures, (), count)
    )


def pipelines_in(text: str) -> tuple[str, ...]:
    """What its `RUN:` lines ask of `mlir-opt`, each as `inline+affine-loop-tile{tile-size=4}`."""
    found = map(pipeline_of, arguments_of("mlir-opt", text))
    return tuple(dict.fromkeys(filter(None, found)))


def pipeline_of(arguments: list[str]) -> str:
    return "+".join(_passes(arguments))


def _passes(words: list[str]) -> Iterator[str]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, _, value = word.lstrip("-").partition("=")
        if name == "pass-pipeline":
            yield from _PASS.findall(value or following)
        elif word.startswith("-") and not _SETTING.fullmatch(name):
            written = f"{name}{{{value}}}" if value else name
            yield from [written] if _PASS.fullmatch(written) else []
