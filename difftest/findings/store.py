"""A finding's folder. Whatever a user adds to it or changes in it is never deleted."""

import hashlib
import itertools
import re
import shutil
from dataclasses import replace
from pathlib import Path

from difftest.findings.finding import Finding
from difftest.findings.records import as_document, read_record, write_document
from difftest.ir.language import IR_NAMES
from difftest.model.errors import MalformedError
from difftest.process.files import write_atomically
from difftest.routes.case_files import read_bytes, reading, text_of

RECORD_FILE = "finding.json"
_CASE_FILE = re.compile(r"(original|reduced|before)\.(wast|ll|mlir)")  # the others are only ever shown
_OUR_FILE = re.compile(
    rf"{_CASE_FILE.pattern}|(input|output|after)\.(wat|ll|mlir|hex|s)"
    r"|check\.(wast|wat|ll|mlir|m?js)|repro\.py|README\.md"
)


def read_finding(folder: Path) -> Finding:
    finding = read_record(folder / RECORD_FILE, Finding)
    if finding.ir not in IR_NAMES:
        raise MalformedError(f"unknown IR {finding.ir!r}", file=str(folder / RECORD_FILE))
    files = {}
    for path in sorted(path for path in folder.iterdir() if _OUR_FILE.fullmatch(path.name)):
        with reading(path):
            data = read_bytes(path)
            files[path.name] = (
                text_of(data) if _CASE_FILE.fullmatch(path.name) else data.decode(errors="replace")
            )
    is_named = re.fullmatch(r"[\w-]+", finding.id)  # it becomes a folder's name
    return replace(finding if is_named else finding.named(), files=files)


def read_findings(folder: Path) -> dict[str, Finding]:
    """Those in a folder of finding folders, by folder name."""
    return {path.name: read_finding(path) for path in sorted(folder.glob("[!.]*/"))}


def write_finding(finding: Finding, folder: Path) -> Finding:
    """The folder is new, and appears whole or not at all."""
    finding = replace(finding, digests={name: _digest(text.encode()) for name, text in finding.files.items()})
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        for name, text in finding.files.items():
            write_atomically(partial / name, text)
        write_record(finding, partial)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return finding


def write_record(finding: Finding, folder: Path) -> None:
    document = {key: value for key, value in as_document(finding).items() if key != "files"}
    write_document(folder / RECORD_FILE, {"id": finding.id} | document)


def remove_finding(finding: Finding, folder: Path, keep_in: Path) -> None:
    """If the user has worked in the folder, it moves to `keep_in`. A kill leaves no half of it."""
    if all(_is_as_written(path, finding) for path in folder.iterdir()):
        hidden = folder.with_name(f".{folder.name}.removed")
        shutil.rmtree(hidden, ignore_errors=True)
        shutil.rmtree(folder.rename(hidden))
        return
    keep_in.mkdir(exist_ok=True)
    places = (keep_in / f"{folder.name}-{number}" for number in itertools.count(1))
    folder.rename(next(path for path in places if not path.exists()))


def is_stored_file(path: Path) -> bool:
    """Whether it is one of a finding's own files."""
    is_ours = path.name == RECORD_FILE or _OUR_FILE.fullmatch(path.name)
    return bool(is_ours) and path.with_name(RECORD_FILE).is_file()


def _is_as_written(path: Path, finding: Finding) -> bool:
    """A record without digests cannot tell, so its files count as changed."""
    return path.name == RECORD_FILE or (
        path.is_file() and finding.digests.get(path.name) == _digest(path.read_bytes())
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
