"""The options that several commands share, and how their text is read."""

import re
from collections.abc import Sequence
from typing import Annotated

import typer

from difftest.generators.wasm import with_prerequisites
from difftest.ir.language import IR_NAMES, language
from difftest.model.errors import UsageError
from difftest.routes.specs import OracleSpec

OraclesOption = Annotated[
    list[str] | None,
    typer.Option("--oracle", metavar="SPEC", help="NAME[@RELEASE][:KEY=VALUE,...]; see `difftest oracles`."),
]
ViaOption = Annotated[
    str, typer.Option(metavar="IR,IR", help="Lower through these IRs first.", show_default=False)
]
TransformsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--transform", metavar="CMD", help="A command under test: 'opt -O2 -S {in.ll} -o {out.ll}'."
    ),
]
FeaturesOption = Annotated[
    str | None,
    typer.Option(metavar="A,B|all|none", help="The optional features to use; see `difftest oracles`."),
]
JobsOption = Annotated[
    int | None,
    typer.Option("-j", "--jobs", min=1, metavar="N", help="How many at once. [default: every core]"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*([smh]?)")
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def split_list(*texts: str) -> tuple[str, ...]:
    return tuple(item.strip() for text in texts for item in text.split(",") if item.strip())


def parse_irs(*texts: str) -> tuple[str, ...]:
    return tuple(language(name).name for name in split_list(*texts))


def parse_oracles(texts: Sequence[str] | None) -> tuple[OracleSpec, ...]:
    specs = tuple(dict.fromkeys(map(OracleSpec.parse, texts or ())))
    for spec in specs:
        spec.oracle.prepare()
    return specs


def parse_features(text: str | None, irs: Sequence[str]) -> frozenset[str] | None:
    if text is None:
        return None
    known = frozenset().union(*(language(ir).features for ir in irs or IR_NAMES))
    names = {name.replace("-", "_") if name not in known else name for name in split_list(text)}
    if unknown := names - known - {"all", "none"}:
        raise UsageError(f"unknown feature {min(unknown)!r}; choose from {', '.join(sorted(known))}")
    return known if "all" in names else known & with_prerequisites(names)


def parse_duration(text: str) -> float:
    parts = _DURATION.findall(text)
    seconds = sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts)
    if _DURATION.sub("", text).strip() or not seconds:
        raise UsageError(f"{text!r} is not a length of time, such as 90s, 10m or 8h")
    return seconds
