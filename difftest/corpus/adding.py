"""Makes a corpus file of a finding, or of a program."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from difftest.corpus.checking import Check, reference_run_of, unmet_expectation
from difftest.corpus.entries import Entry, Header, read_entry, split_header, stored_spec
from difftest.findings.finding import Decision
from difftest.findings.replay import case_of, is_engine, store_route
from difftest.findings.store import read_finding
from difftest.findings.titles import title_of
from difftest.ir.language import BINARY_SUFFIXES, language
from difftest.model.errors import InputError, UsageError
from difftest.oracles.registry import names_a_command
from difftest.process.files import write_atomically
from difftest.routes.blame import first_divergence, isolate
from difftest.routes.case_files import ir_of, read_bytes, reading, text_of
from difftest.routes.expectations import with_expectations
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun


@dataclass(frozen=True)
class Draft:
    name: str  # without a suffix
    ir: str
    header: Header
    body: str


def draft_of_finding(folder: Path) -> Draft:
    finding = read_finding(folder)
    with reading(folder / finding.reduced_name):
        case_of(finding)
    steps = finding.route.steps
    spec = stored_spec(finding.route.oracle)
    header = Header(
        origin=f"difftest {finding.releases.get('difftest')}, seed {finding.seed}, case {finding.index}",
        fails=(spec,) if not steps and _can_fail(spec) else (),
        via=tuple(step["lower"] for step in steps if "lower" in step),
        transform=finding.transform,
        decision=finding.decision,
        evidence=finding.evidence,
        description=f"{title_of(finding)}.",
    )
    return Draft(finding.id, finding.ir, header, finding.files[finding.reduced_name])


def draft_of_file(path: Path, oracles: Sequence[OracleSpec]) -> Draft:
    """It is replayed, so `fails` gains only what was seen to fail."""
    entry = read_entry(path)
    reference = reference_run_of(entry)
    if complaint := unmet_expectation(reference):
        raise InputError(complaint, file=str(path))
    fails = dict.fromkeys([*entry.header.fails, *_failures(reference, entry, oracles)])
    header = replace(entry.header, origin=entry.header.origin or path.name, fails=tuple(fails))
    return Draft(path.stem, entry.ir, header, _body(reference, path))


def _can_fail(spec: OracleSpec) -> bool:
    """Whether `fails` may name it. The user's own function is held to every file, as a transform is."""
    return is_engine(spec.name) or names_a_command(spec.name)


def _failures(reference: ReferenceRun, entry: Entry, oracles: Sequence[OracleSpec]) -> list[OracleSpec]:
    failures = []
    for column in Check(tuple(oracles)).columns(entry):
        found = first_divergence(reference, column.routes(reference, entry.header))
        if found and _can_fail(column.spec) and isolate(found).guilty == column.spec.name:
            failures.append(stored_spec(store_route(found.trial.route).oracle))
    return failures


def _body(reference: ReferenceRun, path: Path) -> str:
    """A file that states every result is kept as it is written."""
    ir, calls = language(reference.case.ir), reference.case.calls
    if calls and all(call.expected for call in calls) and path.suffix.lower() not in BINARY_SUFFIXES:
        return _split_file(path)[1]
    parts = (with_expectations(it.stage(()).case, it.outcome) for it in reference.episodes)
    case = replace(reference.case, calls=tuple(call for part in parts for call in part.calls))
    if calls and not case.calls:
        result = reference.outcome.results[-1]
        raise InputError(f"no call has a result to expect ({result.status}: {result.reason})", file=str(path))
    return ir.format_case(case)


def store(draft: Draft, corpus: Path, *, may_rename: bool = False) -> Entry:
    """A file of the same name and program keeps what it says, and gains what is new."""
    ir = language(draft.ir)
    if not re.fullmatch(r"\w[^/\\]*", draft.name):
        raise UsageError(f"{draft.name!r} cannot name a file in a corpus; choose another with --name")
    path, header = corpus / f"{draft.name.removesuffix(ir.case_suffix)}{ir.case_suffix}", draft.header
    if path.exists():
        stored, body = _split_file(path)
        if body.strip() != draft.body.strip() and may_rename:
            return store(replace(draft, name=f"{draft.name}-2"), corpus, may_rename=True)
        if body.strip() != draft.body.strip():
            raise UsageError(f"{path} holds another program; choose another name with --name")
        header = _joined(stored, header)
    corpus.mkdir(parents=True, exist_ok=True)
    write_atomically(path, header.comments(ir.comment) + draft.body)
    return read_entry(path)


def annotate(path: Path, decision: Decision) -> Entry:
    header, body = _split_file(path)
    write_atomically(path, replace(header, decision=decision).comments(language(ir_of(path)).comment) + body)
    return read_entry(path)


def _split_file(path: Path) -> tuple[Header, str]:
    with reading(path):
        return split_header(text_of(read_bytes(path)), language(ir_of(path)).comment)


def _joined(stored: Header, new: Header) -> Header:
    fixed = {spec.name: spec for spec in (*stored.fixed, *new.fixed)}
    return replace(
        stored,
        origin=stored.origin or new.origin,
        transform=stored.transform or new.transform,
        decision=new.decision or stored.decision,
        evidence=new.evidence or stored.evidence,
        fails=tuple(dict.fromkeys(stored.fails + new.fails)),
        fixed=tuple(fixed.values()),
        is_open=new.is_open or (stored.is_open and not new.fixed),
    )
