"""A finding: the record of one bug."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from difftest.findings.trigger import Trigger
from difftest.ir.language import language
from difftest.model.verdicts import Failure
from difftest.routes.specs import OracleSpec
from difftest.routes.stock import Showing

_SHAPE_WORDS_IN_ID = 2
_PEEPHOLE_SIZES = {2, 3}  # in kinds of operation


class Standing(StrEnum):
    """Against the bugs of `--known`, most urgent first."""

    REGRESSED = "regressed"  # it had been fixed
    NEW = "new"
    KNOWN = "known"


class Ruling(StrEnum):
    REPORTED = "reported"
    ACCEPTED = "accepted"
    FALSE_ALARM = "false alarm"


@dataclass(frozen=True)
class Decision:
    """What the user made of a finding."""

    ruling: Ruling
    note: str = ""  # it begins with the link, if the finding was reported

    def __str__(self) -> str:
        return f"{self.ruling}: {self.note}".removesuffix(": ")


@dataclass(frozen=True)
class StoredRoute:
    """A route as data. A step is {"lower": IR}, {"transform": COMMAND} or {"reprint": IR}."""

    steps: list[dict[str, str]]
    oracle: str  # its spec, with the release and the options

    @property
    def transform(self) -> str:
        return next((step["transform"] for step in self.steps if "transform" in step), "")


@dataclass(frozen=True)
class Evidence:
    """How a bug's stored case failed, and what was measured of it. A corpus file keeps this much."""

    route: StoredRoute
    kind: str
    site: str
    observed: str
    blamed_part: str
    trigger: Trigger | None

    def is_like(self, finding: "Finding") -> bool:
        """Whether that is the same kind of failure, at the same place. Lines move as a tool is edited."""
        places = {re.sub(r"\d+|<[^<>]*>", "", it.site) for it in (self, finding)}
        return failure_class(self.kind) == failure_class(finding.kind) and len(places) == 1


@dataclass(frozen=True)
class Demonstration:
    """The bug as its tool's maintainers are shown it. The commands are for them: difftest never runs one."""

    file: str  # that of the case
    kind: str
    place: str
    expected: str
    observed: str
    operations: list[str]  # the few that say most of it
    commands: list[str] = field(default_factory=list)  # of stock tools, as lines for a shell
    showing: Showing | None = None  # what came of them, where it was found
    version: str = ""  # of what the oracle has inside, such as LLVM
    tool: str = ""  # the version of the stock tool that was tried
    message: str = ""  # what that said


def failure_class(kind: str) -> str:
    """One wrong value shows as a wrong trap in one program, and as a wrong result in the next."""
    return Failure.WRONG_RESULT.value if kind == Failure.WRONG_TRAP else kind


@dataclass(frozen=True)
class Finding:
    kind: str  # a Failure
    ir: str
    route: StoredRoute
    blame: str  # the engine, lowering or transform at fault
    site: str  # where it crashed or why it refused, if it says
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
    id: str = ""  # the name of its folder
    mutated_from: str = ""  # under `--from`, the file that its case was made from
    blamed_part: str = ""  # within the engine, such as a pass
    trigger: Trigger | None = None  # without one, it explains no divergence
    demonstration: Demonstration | None = None
    transform_run: dict[str, int | float] = field(default_factory=dict)  # "seconds" and any "exit_status"
    working_folder: str = ""  # where the transform was run from, since its name may be relative to that
    is_reduced: bool = False
    is_flaky: bool = False  # it did not repeat in a fresh worker
    status: Standing = Standing.NEW
    decision: Decision | None = None
    rule: str = ""  # the user's rule that covers it
    count: int = 1  # 0 for a known bug that only its stored case showed
    found_at: str = ""  # ISO 8601
    campaign_seconds: float = 0.0  # how far into the campaign it was first seen
    digests: dict[str, str] = field(default_factory=dict, repr=False)  # of its files, as they were written
    files: dict[str, str] = field(default_factory=dict, repr=False)  # by name, the others in its folder

    @property
    def group(self) -> tuple[str, str, str, bool]:
        """Findings of different groups are never one bug."""
        return self.blame, failure_class(self.kind), self.site, self.is_flaky

    @property
    def evidence(self) -> Evidence:
        return Evidence(self.route, self.kind, self.site, self.observed, self.blamed_part, self.trigger)

    @property
    def fails_the_job(self) -> bool:
        return self.status is not Standing.KNOWN

    @property
    def transform(self) -> str:
        return self.route.transform

    @property
    def settings(self) -> dict[str, str]:
        return dict(OracleSpec.parse(self.route.oracle, check=False).settings)

    @property
    def reduced_name(self) -> str:
        return f"reduced{language(self.ir).case_suffix}"

    @property
    def plainness(self) -> tuple[bool, int, int, int, int]:
        """Of one bug's examples, the least is kept."""
        return not self.is_reduced, self.instructions, len(self.route.oracle), self.seed, self.index

    def named(self, *distinction: str) -> Self:
        """With an id that follows from what identifies it."""
        blame, kind, site, is_flaky = self.group
        shape = [] if is_flaky or (site and not self.trigger) else self.shape
        identity = [self.group, self.trigger.needs if self.trigger else shape, self.blamed_part, *distinction]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:8]
        hints = [word.rpartition(".")[2] for word in shape] if len(shape) <= _SHAPE_WORDS_IN_ID else []
        words = ["transform" if self.transform else blame.partition(":")[0], "flaky" * is_flaky, kind, *hints]
        name = re.sub(r"[^a-z0-9_]+", "-", " ".join(words).lower())[:60].strip("-")
        return replace(self, id=f"{name}-{digest}")

    def reaches_target_of(self, other: "Finding") -> bool:
        """A bug of one back end may be another's only if it has a place in the compiler's source."""
        ours, theirs = (it.settings.get("target", "x86_64") for it in (self, other))
        return ours == theirs or bool(re.fullmatch(r"\w+\.cpp:\d+", self.site))

    def explains(self, other: "Finding") -> bool:
        """Whether the evidence says that `other` is this bug again. docs/identity.md gives the rule."""
        if self.trigger is None or other.trigger is None:
            return False
        if (self.group, self.ir, self.blamed_part) != (other.group, other.ir, other.blamed_part):
            return False
        if not self.reaches_target_of(other):
            return False
        trigger, needs = self.trigger, other.trigger.needs
        if trigger.covers(needs):
            return trigger.allows(other.settings)
        # The place where a tool gives up is evidence too, but many bugs may end at one general assertion.
        is_placed = bool(self.site) and self.kind in (Failure.CRASH, Failure.REJECTED)
        ours, theirs = set(self.shape), set(other.shape)
        is_related = trigger.shares_any(needs) or not ours.isdisjoint(theirs)
        if {len(ours), len(theirs)} <= _PEEPHOLE_SIZES and ours - theirs and theirs - ours:
            return False  # the patterns of two rewrite rules
        return is_placed and is_related and trigger.is_complete and not trigger.rules_out(needs)

    def resembles(self, other: "Finding") -> bool:
        """Whether the two may well be one bug. This only groups findings in reports."""
        ours, theirs = set(self.shape), set(other.shape)
        is_nested = bool(ours and theirs) and (ours <= theirs or theirs <= ours)
        is_same_part = (self.ir, self.blamed_part) == (other.ir, other.blamed_part)
        return self.group == other.group and (bool(self.site) or (is_nested and is_same_part))
