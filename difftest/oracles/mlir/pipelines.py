"""Pipelines as the option `passes` spells them: `inline+affine-loop-tile{tile-size=4 separate}`."""

import re
from collections.abc import Iterable

NO_PASSES = "none"
_PASS = re.compile(r"[a-z][\w-]*(\{[\w =,.-]*\})?", re.ASCII)


def split(pipeline: str) -> list[str]:
    return [] if pipeline == NO_PASSES else [name.strip() for name in pipeline.split("+")]


def joined(passes: Iterable[str]) -> str:
    return "+".join(passes) or NO_PASSES


def name_of(written: str) -> str:
    return written.partition("{")[0]


def is_well_formed(written: str) -> bool:
    """An option cannot hold a path, so a stored pipeline reads and writes no file."""
    return bool(_PASS.fullmatch(written))


def flag_of(written: str) -> str:
    name, _, options = written.removesuffix("}").partition("{")
    return f"--{name}={options}" if options else f"--{name}"
