"""A corpus is a folder of case files with `key: value` comments on top. docs/corpus.md describes them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from packaging.version import InvalidVersion, Version

from difftest.findings.finding import Decision, Evidence, Ruling
from difftest.findings.records import as_document, as_record, parse_json
from difftest.ir.language import BINARY_SUFFIXES, IR_OF_SUFFIX, language
from difftest.model.errors import MalformedError, UsageError
from difftest.oracles.registry import names_a_command
from difftest.routes.case_files import ir_of, read_bytes, reading, text_of
from difftest.routes.specs import OracleSpec

FORMAT = 1
_HEAD_BYTES = 4096
NOT_YET = "not yet"
_FIELD = re.compile(r"(format|origin|fails|fixed|via|transform|cause):\s*(.*)")
_DECISION = re.compile(rf"decision:\s*({'|'.join(Ruling)}):?\s*(.*)")
_EVIDENCE = re.compile(r"evidence:\s*(\{.*)")
_BETWEEN_SPECS = re.compile(r"[,;]?\s+(?![\w-]+=)|,(?=[\w-]+@)")


@dataclass(frozen=True)
class Header:
    origin: str = ""
    fails: tuple[OracleSpec, ...] = ()
    fixed: tuple[OracleSpec, ...] = ()  # the first release of each engine that is right
    is_open: bool = False  # `fixed: not yet`, so releases after those of `fails` may fail too
    via: tuple[str, ...] = ()
    transform: str = ""  # the command that it was found with; it is never run
    cause: str = ""  # in the same words in each file that shows the same bug
    decision: Decision | None = None
    evidence: Evidence | None = None
    description: str = ""  # the other leading comments

    def failures_of(self, name: str) -> list[OracleSpec]:
        return [spec for spec in self.fails if spec.name == name]

    def is_fixed_in(self, spec: OracleSpec) -> bool:
        return any(_order(spec, fix) >= 0 for fix in self.fixed if fix.name == spec.name)

    def may_fail_on(self, spec: OracleSpec) -> bool:
        """A bug is usually older than the release that it was found in, and lasts until its fix."""
        failures = self.failures_of(spec.name)
        if not failures or self.is_fixed_in(spec):
            return False
        return self.is_open or self._has_fix(spec) or any(_order(spec, it) <= 0 for it in failures)

    def awaits_fix_on(self, spec: OracleSpec) -> bool:
        """Whether it would be news that this release is right."""
        return not self._has_fix(spec) and any(_order(spec, it) >= 0 for it in self.failures_of(spec.name))

    def _has_fix(self, spec: OracleSpec) -> bool:
        return any(fix.name == spec.name for fix in self.fixed)

    def comments(self, comment: str) -> str:
        fields = [
            ("format", str(FORMAT)),
            ("origin", self.origin),
            *(("fails", str(spec)) for spec in self.fails),
            *(("fixed", str(spec)) for spec in self.fixed),
            ("fixed", NOT_YET * self.is_open),
            ("via", ",".join(self.via)),
            ("transform", self.transform),
            ("cause", self.cause),
            ("decision", str(self.decision or "")),
        ]
        evidence = [f"evidence: {json.dumps(as_document(self.evidence))}"] if self.evidence else []
        lines = [f"{key}: {' '.join(value.splitlines())}" for key, value in fields if value]
        return "".join(f"{comment} {line}\n" for line in [*lines, *self.description.splitlines(), *evidence])


def _order(spec: OracleSpec, stored: OracleSpec) -> int:
    """Negative if the release that runs is the older one. A stored spec with none stands for them all."""
    if stored.release is None:
        return 0
    ours, theirs = Version(spec.oracle.version), Version(stored.release)
    return (ours > theirs) - (ours < theirs)


@dataclass(frozen=True)
class Entry:
    path: Path
    name: str  # its path within the corpus
    header: Header

    @property
    def ir(self) -> str:
        return ir_of(self.path)


def shipped_corpus() -> Path:
    """A wheel has it inside the package, and a checkout beside it."""
    inside = Path(__file__).with_name("shipped")
    return inside if inside.is_dir() else Path(__file__).parents[2] / "corpus"


def known_folder(written: str, base: Path = Path()) -> Path:
    """What `--known` means by it. A folder that is named `shipped` goes before the shipped corpus."""
    path = base / written
    return shipped_corpus() if written == "shipped" and not path.exists() else path


def is_case_file(path: Path) -> bool:
    return path.suffix.lower() in IR_OF_SUFFIX and not path.name.startswith(".")


def is_corpus_file(path: Path) -> bool:
    """Whether it is a case file that begins with any of a corpus's comments."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode(errors="replace")
    comments = takewhile(
        lambda line: line.startswith((";", "//")), filter(None, head.lstrip("\ufeff").splitlines())
    )
    return is_case_file(path) and any(
        pattern.fullmatch(line.lstrip(";/").strip()) for line in comments for pattern in (_FIELD, _DECISION)
    )


def read_corpus(paths: Iterable[Path]) -> list[Entry]:
    """Each path is a corpus, or one file."""
    entries = {entry.path.resolve(): entry for path in paths for entry in _entries_in(path)}
    return list(entries.values())


def _entries_in(path: Path) -> Iterator[Entry]:
    if not path.is_dir():
        yield read_entry(path)
        return
    for file in sorted(filter(is_case_file, path.rglob("*"))):
        yield read_entry(file, file.relative_to(path).as_posix())


def read_entry(path: Path, name: str = "") -> Entry:
    with reading(path):
        data = read_bytes(path)
        text = "" if path.suffix.lower() in BINARY_SUFFIXES else text_of(data)
        return Entry(path, name or path.name, split_header(text, language(ir_of(path)).comment)[0])


def split_header(text: str, comment: str) -> tuple[Header, str]:
    """The leading comments, and the text after them."""
    lines = text.split("\n")
    fields: list[tuple[int, str, str]] = []
    description: list[str] = []
    decision, evidence, length = None, None, 0
    for number, line in enumerate(map(str.strip, lines), 1):
        content = line.lstrip(comment).strip()
        if (line and not line.startswith(comment)) or content.startswith("run:"):
            break
        length = number
        if found := _FIELD.fullmatch(content):
            fields.append((number, found[1], found[2]))
        elif found := _DECISION.fullmatch(content):
            decision = Decision(Ruling(found[1]), found[2])
        elif found := _EVIDENCE.fullmatch(content):
            evidence = _evidence_in(found[1], number)
        elif content:
            description.append(content)
    header = replace(
        _header_of(fields), decision=decision, evidence=evidence, description="\n".join(description)
    )
    return header, "\n".join(lines[length:])


def _evidence_in(text: str, line: int) -> Evidence:
    try:
        return as_record(parse_json(text), Evidence)
    except MalformedError as error:
        raise MalformedError(f"in `evidence`: {error.cause}", str(line)) from None


def _header_of(fields: Sequence[tuple[int, str, str]]) -> Header:
    texts = {"origin": "", "transform": "", "cause": ""}
    specs: dict[str, list[OracleSpec]] = {"fails": [], "fixed": []}
    via: list[str] = []
    is_open = False
    for number, key, value in fields:
        try:
            if key == "format":
                _check_format(value)
            elif key == "via":
                via += [language(name.strip()).name for name in value.split(",")]
            elif (key, value) == ("fixed", NOT_YET):
                is_open = True
            elif key in specs:
                items = [value] if names_a_command(value) else _BETWEEN_SPECS.split(value)
                specs[key] += [stored_spec(it, key == "fixed") for it in items if it]
            else:
                texts[key] = f"{texts[key]} {value}".strip()
        except UsageError as error:
            raise MalformedError(f"in `{key}`: {error}", str(number)) from None
    fails, fixed = tuple(specs["fails"]), tuple(specs["fixed"])
    return Header(texts["origin"], fails, fixed, is_open, tuple(via), texts["transform"], texts["cause"])


def _check_format(value: str) -> None:
    if value != str(FORMAT):
        raise UsageError(f"this difftest reads format {FORMAT}, not {value!r}")


def stored_spec(text: str, needs_release: bool = False) -> OracleSpec:
    """Checks only its form, since the engine may not be installed."""
    spec = OracleSpec.parse(text, check=False)
    if spec.release is not None or needs_release:
        try:
            Version(spec.release or "")
        except InvalidVersion:
            raise UsageError(f"{text!r} is not of the form NAME@RELEASE") from None
    return spec
