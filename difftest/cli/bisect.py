"""`difftest bisect`"""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer
from packaging.version import Version

from difftest.cli import options
from difftest.cli.inputs import expand
from difftest.cli.output import ExitStatus, console, print_json
from difftest.corpus.bisection import bisect_releases, releases_between
from difftest.corpus.checking import Column, Grade, mark_of, reference_run_of
from difftest.corpus.entries import Entry, Header, read_entry, stored_spec
from difftest.findings.store import read_finding
from difftest.model.errors import UsageError
from difftest.oracles.engine import Engine
from difftest.routes.specs import OracleSpec

_FAILS = {Grade.FAIL: True, Grade.KNOWN: True, Grade.FIXED: False, Grade.PASS: False, Grade.SKIPPED: None}
_WORDS = {True: "bad", False: "good", None: "cannot tell"}


def bisect(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A program or a finding.")],
    oracle: Annotated[str, typer.Option(metavar="NAME[:KEY=VALUE,...]", help="The engine.")],
    good: Annotated[str, typer.Option(metavar="V", help="A release that is right, older or newer.")],
    bad: Annotated[str, typer.Option(metavar="V", help="A release that is wrong.")],
    as_json: options.JsonOption = False,
) -> None:
    """Name the release of an engine that broke a case, or fixed it."""
    spec = OracleSpec.parse(oracle, check=False)
    engine = replace(spec, release=bad).oracle
    if not isinstance(engine, Engine) or engine.is_on_path:
        raise UsageError(f"{spec.name} has no releases that difftest can install")
    bad, good = engine.version, replace(spec, release=good).oracle.version
    entry = _entry_at(path)
    reference = reference_run_of(entry)

    def fails(release: str) -> bool | None:
        pinned = replace(spec, release=release)
        pinned.oracle.prepare()
        mark = mark_of(reference, entry.header, Column(pinned))
        words = [f"{spec.name} {release}", _WORDS[_FAILS[mark.grade]], mark.detail]
        console(stderr=True).print(": ".join(filter(None, words)), soft_wrap=True)
        return _FAILS[mark.grade]

    for release, claim in ((bad, True), (good, False)):
        if (answer := fails(release)) is None:
            raise typer.Exit(ExitStatus.NO_ANSWER)
        if answer != claim:
            raise UsageError(f"--{_WORDS[claim]} {release}: that release is {_WORDS[answer]} on this case")
    is_fix = Version(good) > Version(bad)
    change = bisect_releases(
        releases_between(engine.package, *sorted([good, bad], key=Version)),
        lambda release: None if (answer := fails(release)) is None else answer != is_fix,
    )
    verb = "fixed" if is_fix else "broke"
    if as_json:
        print_json({"oracle": spec.name, "change": verb, "release": change.after} | asdict(change))
    else:
        candidates = " or ".join([*change.untestable, change.after])
        print(f"{spec.name} {candidates} {verb} it; {change.before} is the last {_WORDS[is_fix]} release")


def _entry_at(path: Path) -> Entry:
    sources = expand(path)
    if len(sources) != 1:
        raise UsageError(f"{path}: name one of this campaign's findings")
    if not sources[0].is_dir():
        return read_entry(sources[0])
    finding = read_finding(sources[0])
    header = Header(fails=(stored_spec(finding.route.oracle),))
    return Entry(sources[0] / finding.reduced_name, finding.id, header)
