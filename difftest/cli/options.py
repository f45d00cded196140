"""The options that several commands share, and how their text is read."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from difftest.cli.output import console
from difftest.generators.features import features_named
from difftest.ir.language import language
from difftest.model.errors import UsageError
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import Transform, parse_transform

OraclesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--oracle",
        metavar="SPEC",
        help="NAME[@RELEASE][:KEY=VALUE,...], as `difftest oracles` lists; or package.module:function.",
    ),
]
ViaOption = Annotated[
    str, typer.Option(metavar="IR,IR", help="Lower through these IRs first.", show_default=False)
]
TransformsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--transform",
        metavar="CMD",
        help="Under test: a command, 'opt -O2 -S {in.ll} -o {out.ll}', or a function, package.module:name.",
    ),
]
FlavorOption = Annotated[
    str,
    typer.Option(
        metavar="mini|generic",
        help="Print .ll as mini-llvm reads it, or .mlir in the generic form.",
        show_default=False,
    ),
]
FeaturesOption = Annotated[
    str | None,
    typer.Option(metavar="A,B|none|all,-A", help="The optional features to use; see `difftest oracles`."),
]
TakenFeaturesOption = Annotated[
    str | None,
    typer.Option(metavar="A,B|all,-A", help="Features that a transform fails by refusing."),
]
JobsOption = Annotated[
    int | None,
    typer.Option("-j", "--jobs", min=1, metavar="N", help="How many at once. [default: every core]"),
]
OWN_CORPUS = Path("corpus")
CorpusOption = Annotated[Path, typer.Option("--corpus", metavar="DIR", help="The project's corpus.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*([smh]?)")
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def split_list(*texts: str) -> tuple[str, ...]:
    return tuple(item.strip() for text in texts for item in text.split(",") if item.strip())


def parse_irs(*texts: str) -> tuple[str, ...]:
    return tuple(language(name).name for name in split_list(*texts))


def parse_oracles(texts: Sequence[str] | None) -> tuple[OracleSpec, ...]:
    specs = tuple(dict.fromkeys(map(OracleSpec.named, texts or ())))
    for spec in specs:
        spec.oracle.prepare()
    return specs


def parse_features(text: str | None, irs: Sequence[str]) -> frozenset[str] | None:
    return None if text is None else features_named(text, irs)


def parse_transforms(
    texts: Sequence[str] | None, flavor: str = "", features: str | None = None
) -> tuple[Transform, ...]:
    if not texts and (flavor or features is not None):
        raise UsageError(f"{'--flavor' if flavor else '--features'} needs a --transform")
    transforms = tuple(dict.fromkeys(parse_transform(text, flavor) for text in texts or ()))
    return transforms if features is None else _held_to(transforms, features)


def _held_to(transforms: Sequence[Transform], features: str) -> tuple[Transform, ...]:
    taken = parse_features(features, ()) or frozenset()
    return tuple(transform.taking(taken) for transform in transforms)


def surveyed(
    transforms: Sequence[Transform], features: str | None = None, seconds: float | None = None
) -> tuple[Transform, ...]:
    """Unless the user named the features to generate, finds those that each tool refuses, and says so.

    Tools that hang take no more than `seconds` together.
    """
    if features is not None:
        return _held_to(transforms, features)
    return tuple(_surveyed(it, (seconds or math.inf) / len(transforms)) for it in transforms)


def _surveyed(transform: Transform, patience: float) -> Transform:
    hurried, say = replace(transform, patience=patience), console(stderr=True).print
    try:
        found = hurried.surveyed()
        if not hurried.takes_plain_programs:
            hurried.check_usage()
            say(f"{transform.name} fails even on a trivial program.")
    except TimeoutError:
        say(f"{transform.name} does not finish a tiny program in time, so what it refuses is not known yet.")
        return transform
    if found.refused:
        say(
            f"{transform.name} refuses these features, so they are left out:"
            f" {', '.join(sorted(found.refused))}\n"
            "  If the tool has a flag for one, add it. To refuse one that --features names is a finding."
        )
    return found


def parse_duration(text: str) -> float:
    parts = _DURATION.findall(text)
    seconds = sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts)
    if _DURATION.sub("", text).strip() or not seconds:
        raise UsageError(f"{text!r} is not a length of time, such as 90s, 10m or 8h")
    return seconds
