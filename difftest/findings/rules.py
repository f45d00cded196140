"""A user's rules, each of which lets a whole family of findings through. docs/nightly.md describes them."""

import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from difftest.findings.finding import Finding
from difftest.findings.records import as_record
from difftest.findings.trigger import are_present
from difftest.model.errors import MalformedError
from difftest.model.verdicts import Failure
from difftest.routes.case_files import read_bytes, reading, text_of

RULES_FILE = "rules.toml"


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A finding must meet every condition that is given. The texts are globs."""

    name: str
    reason: str
    blame: str = "*"
    blamed_part: str = "*"
    site: str = "*"
    kind: Failure | None = None
    needs: tuple[str, ...] = ()
    flaky: bool = False

    def __post_init__(self) -> None:
        if self.blamed_part == self.site == "*" and not (self.kind or self.needs or self.flaky):
            raise ValueError("a rule needs one of blamed_part, site, kind, needs and flaky")

    def covers(self, finding: Finding) -> bool:
        texts = (
            (finding.blame, self.blame),
            (finding.blamed_part, self.blamed_part),
            (finding.site, self.site),
        )
        needs = finding.trigger.needs if finding.trigger else []
        return (
            all(text == glob or fnmatchcase(text, glob) for text, glob in texts)
            and self.kind in (None, finding.kind)
            and self.flaky == finding.is_flaky
            and are_present(self.needs, needs)
        )


class _RulesFile(msgspec.Struct, forbid_unknown_fields=True):
    rule: list[Rule] = []


def read_rules(corpus: Path) -> list[Rule]:
    path = corpus / RULES_FILE
    if not path.is_file():
        return []
    with reading(path):
        try:
            return as_record(tomllib.loads(text_of(read_bytes(path))), _RulesFile).rule
        except tomllib.TOMLDecodeError as error:
            raise MalformedError(str(error)) from None
