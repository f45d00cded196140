"""Checks where a command is about to write, so that it destroys nothing that it did not write itself."""

import hashlib
from pathlib import Path

from difftest.corpus.entries import is_corpus_file
from difftest.findings.folder import SUMMARY_FILE
from difftest.findings.guidance import INPUTS_FILE
from difftest.findings.reach import REACH_FILE
from difftest.findings.reports import REPORTS, foreign_reports
from difftest.findings.store import is_stored_file
from difftest.model.errors import UsageError


def check_output_file(out: Path, source: Path) -> None:
    """The user may name any other file, as with a compiler's -o."""
    if not out.is_file():
        return
    if source.exists() and out.samefile(source):
        raise UsageError(f"{out}: the input is never changed; name another file")
    real = out.resolve()
    is_campaigns = (
        real.name in (SUMMARY_FILE, INPUTS_FILE, REACH_FILE, *REPORTS) and real.with_name("findings").is_dir()
    )
    if is_campaigns or is_stored_file(real) or is_corpus_file(real):
        raise UsageError(f"{out}: this file belongs to a finding, a campaign or a corpus; name another")


def check_campaign_folder(folder: Path) -> None:
    for path in foreign_reports(folder):
        raise UsageError(
            f"{path}: difftest did not write this file, and would replace it; choose another --out"
        )


def sealed(text: bytes, comment: str) -> bytes:
    """With a last line by which difftest knows the file for its own, for as long as nobody edits it."""
    return text + f"{comment} difftest gen {hashlib.sha256(text).hexdigest()[:12]}\n".encode()


def check_generated_file(path: Path, text: bytes, comment: str) -> None:
    old = path.read_bytes() if path.exists() else text
    if old not in (text, sealed(old[: old.rfind(b"\n", 0, -1) + 1], comment)):
        raise UsageError(f"{path}: this file is not as `gen` wrote it; move it, or choose another --out")
