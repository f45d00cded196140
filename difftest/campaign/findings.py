"""A finding, and the folder that stores it. docs/formats.md describes the files."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, get_args, get_origin

from difftest.ir.language import language
from difftest.model.errors import MalformedError, UsageError
from difftest.process.files import write_atomically
from difftest.routes.case_files import read_bytes, reading, text_of

FORMAT = 1
RECORD_FILE = "finding.json"
_SHAPE_WORDS_IN_ID = 2


class Standing(StrEnum):
    """Against the bugs of `--known`. Where two findings are one bug, the later member holds."""

    NEW = "new"
    REGRESSED = "regressed"  # it had been fixed
    KNOWN = "known"


@dataclass(frozen=True)
class StoredRoute:
    """A route as data. A step is {"lower": IR}, {"transform": COMMAND} or {"reprint": IR}."""

    steps: list[dict[str, str]]
    oracle: str  # its spec, with the release and the options


@dataclass(frozen=True)
class Finding:
    kind: str  # a Failure
    ir: str
    route: StoredRoute
    blame: str  # the engine, lowering or transform at fault
    site: str  # where it crashed; "" if `shape` is its identity
    shape: list[str]
    place: str
    expected: str
    observed: str
    message: str  # the engine's own words
    instructions: int
    releases: dict[str, str]
    seed: int
    index: int
    found_on: str  # the route that first showed it
    mutated_from: str = ""  # under `--from`, the file that its case was made from
    blamed_part: str = ""  # within the engine, such as a pass
    transform_run: dict[str, float] = field(default_factory=dict)  # its "seconds" and any "exit_status"
    working_folder: str = ""  # where the transform was run from, since its name may be relative to that
    is_reduced: bool = False
    is_flaky: bool = False  # it did not repeat in a fresh worker
    status: Standing = Standing.NEW
    count: int = 1  # 0 for a known bug that only its stored case showed
    found_at: str = ""  # ISO 8601
    campaign_seconds: float = 0.0  # how far into the campaign it was first seen
    files: dict[str, str] = field(default_factory=dict, repr=False)  # by name, the others in its folder

    @property
    def group(self) -> tuple[str, str, str, bool]:
        """Findings of different groups are never one bug."""
        kind = "wrong-result" if self.kind == "wrong-trap" else self.kind
        return self.blame, kind, self.site, self.is_flaky

    @cached_property
    def id(self) -> str:
        blame, kind, site, is_flaky = self.group
        shape = [] if site or is_flaky else self.shape
        part = self.blamed_part if shape else ""
        digest = hashlib.sha256(json.dumps([self.group, shape, part]).encode()).hexdigest()[:8]
        hints = [word.rpartition(".")[2] for word in shape] if len(shape) <= _SHAPE_WORDS_IN_ID else []
        words = ["transform" if self.transform else blame.partition(":")[0], "flaky" * is_flaky, kind, *hints]
        return re.sub(r"[^a-z0-9_]+", "-", " ".join(words).lower())[:60].strip("-") + f"-{digest}"

    @property
    def fails_the_job(self) -> bool:
        return not self.is_flaky and self.status is not Standing.KNOWN

    @property
    def transform(self) -> str:
        return next((step["transform"] for step in self.route.steps if "transform" in step), "")

    @property
    def reduced_name(self) -> str:
        return f"reduced{language(self.ir).case_suffix}"

    def explains(self, other: "Finding") -> bool:
        """Whether `other` is this bug again: the same crash, or the same operations and perhaps more."""
        if self.group != other.group:
            return False
        if self.id == other.id:
            return True
        same_part = not other.is_reduced or self.blamed_part == other.blamed_part
        return bool(self.shape) and self.ir == other.ir and same_part and set(self.shape) <= set(other.shape)

    def record(self) -> dict[str, Any]:
        return {"format": FORMAT, "id": self.id} | {k: v for k, v in asdict(self).items() if k != "files"}


def write_finding(finding: Finding, folder: Path) -> None:
    """A new folder appears whole or not at all. In one that is there, each file is replaced whole."""
    target = folder if folder.exists() else folder.with_name(f".{folder.name}.partial")
    target.mkdir(parents=True, exist_ok=True)
    try:
        for name, text in finding.files.items():
            write_atomically(target / name, text)
        write_record(finding, target)
        target.replace(folder)
    finally:
        if target != folder:
            shutil.rmtree(target, ignore_errors=True)


def write_record(finding: Finding, folder: Path) -> None:
    write_atomically(folder / RECORD_FILE, json.dumps(finding.record(), indent=2) + "\n")


def read_finding(folder: Path) -> Finding:
    path = folder / RECORD_FILE
    record = read_document(path)
    with reading(path):
        try:
            values = {
                it.name: record[it.name] for it in fields(Finding) if it.name in record and it.name != "files"
            }
            values["route"] = StoredRoute(**record["route"])
            values["status"] = Standing(record.get("status", Standing.NEW))
            finding = Finding(**values)
            check_fields(finding)
            language(finding.ir)
        except (TypeError, KeyError, ValueError, UsageError) as error:
            raise MalformedError(f"this is not a finding's record ({error})") from None
        names = (
            finding.reduced_name,
            finding.reduced_name.replace("reduced", "original"),
            "repro.py",
            "README.md",
            *(path.name for path in folder.glob("output.*")),
        )
        finding.files.update(
            {name: text_of(read_bytes(folder / name)) for name in names if (folder / name).exists()}
        )
        return finding


def check_fields(record: Any) -> None:
    """Raises TypeError unless each field of a dataclass that was read from JSON has its declared type."""
    for it in fields(record):
        if not _is_of_type(getattr(record, it.name), it.type):
            raise TypeError(f"{it.name} has the wrong type")


def _is_of_type(value: Any, declared: Any) -> bool:
    if is_dataclass(value):
        check_fields(value)
    container, inner = get_origin(declared), get_args(declared)
    if container is None:
        return isinstance(value, (int, float) if declared is float else declared)
    if container is list:
        return isinstance(value, list) and all(_is_of_type(item, inner[0]) for item in value)
    item_type = inner[1] if container is dict else int  # or else it is a Counter
    return isinstance(value, dict) and all(_is_of_type(item, item_type) for item in value.values())


def read_document(path: Path) -> dict[str, Any]:
    """One of our JSON files, of a format that this release knows."""
    with reading(path):
        try:
            document = json.loads(text_of(read_bytes(path)))
        except json.JSONDecodeError as error:
            raise MalformedError(error.msg, f"{error.lineno}:{error.colno}") from None
        if not isinstance(document, dict) or not isinstance(document.get("format"), int):
            raise MalformedError("this is not one of difftest's files: it has no format number")
        if document["format"] > FORMAT:
            raise MalformedError(
                f"format {document['format']} needs a newer difftest; this one reads {FORMAT}"
            )
        return document
