"""Looks among thousands of calls for the few on which two builds of a case differ.

A build is a program as one engine compiles it under some options. Nothing here is a verdict: the calls that
it finds are run as any others are, and the reference judges them.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from difftest.generators.screens import screens_for
from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices
from difftest.model.errors import UnsupportedError
from difftest.model.screens import DIGEST_BYTES, NOT_RUN, Screen
from difftest.model.verdicts import Agreement
from difftest.oracles.oracle import Build, Oracle
from difftest.routes.route import default_routes
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import Transform
from difftest.routes.transforms.engines import as_judged
from difftest.routes.trial import ReferenceRun, Trial

_MOST_CALLS = 6  # for the reference to look at
_OPEN_SHARE = 0.005  # of the rows. A function that gives open values may well differ in more
_NONZERO = re.compile(rb"[^\0]")


class Screened(NamedTuple):
    calls: int = 0  # that two builds both ran
    reference: ReferenceRun | None = None  # on those on which they differ, and which are defined


def screened(reference: ReferenceRun, trials: Sequence[Trial], calls: int, choices: Choices) -> Screened:
    """`trials` are the latest, so the engines still have their code. A transform has changed the program."""
    case = reference.case
    if case.world or len(reference.episodes) > 1:
        return Screened()
    builds = _builds(reference, [it for it in trials if it.verdict.agreement is Agreement.AGREE])
    screens = screens_for(case, reference.outcome, calls, choices) if len(builds) > 1 else []
    digests = _digests(builds, screens, reference) if screens else []
    if len(digests) < 2:
        return Screened()
    ran, differences = 0, list[tuple[int, int, Screen]]()
    for screen, first, *others in zip(screens, *digests, strict=True):
        ran += min(_rows_run(first), max(map(_rows_run, others)))
        found = (it for other in others for it in _differences(first, other))
        most = _OPEN_SHARE * screen.rows if screen.is_open else screen.rows
        differences += [(count, row, screen) for count, row in found if count <= most]
    differences.sort(key=lambda it: it[:2])  # what differs often is mostly open or undefined
    suspects = list(dict.fromkeys(screen.call_at(row) for _, row, screen in differences[: 4 * _MOST_CALLS]))
    return Screened(ran, _on_defined(reference, suspects[:_MOST_CALLS]))


def _builds(reference: ReferenceRun, trials: Sequence[Trial]) -> list[tuple[Case[Any], OracleSpec]]:
    """Those that are compiled already; and if that is not two, what transforms made, and the case plainly."""
    ir, routes = reference.case.ir, [as_judged(trial.route) for trial in trials]
    staying = [it for it in routes if all(isinstance(step, Transform) for step in it.steps) and not it.triple]
    programs = [(reference.stage(it.steps).case, it.spec) for it in staying]
    builds = [(case, spec) for case, spec in programs if spec.oracle.can_screen(spec.options)]
    nearest = default_routes(ir, everywhere=False)[0].spec
    if len(builds) > 1 or nearest.oracle.ir != ir:
        return builds
    own = reference.stage(()).case
    changed = [case for case, spec in programs if case is not own and not spec.oracle.is_engine]
    for case in [own, *changed] if builds or changed else ():
        needs = reference.features if case is own else language(ir).features_of(case.program)
        specs = map(nearest.with_settings, nearest.oracle.quickest_settings())
        builds += [(case, spec) for spec in specs if spec.suits(needs) and (case, spec) not in builds][:1]
    return builds


def _digests(
    builds: Sequence[tuple[Case[Any], OracleSpec]], screens: Sequence[Screen], reference: ReferenceRun
) -> list[Sequence[bytes]]:
    by_oracle: dict[Oracle, list[Build]] = {}
    for case, spec in builds:
        by_oracle.setdefault(spec.oracle, []).append(Build(case, spec.options))
    digests: list[Sequence[bytes]] = []
    for oracle, own in by_oracle.items():
        with suppress(UnsupportedError):
            digests += oracle.screen(own, screens, reference.limits)
    return digests


def _rows_run(digests: bytes) -> int:
    return len(digests.rstrip(bytes([NOT_RUN]))) // DIGEST_BYTES


def _differences(first: bytes, second: bytes) -> Iterator[tuple[int, int]]:
    """For each share of the output: in how many rows it differs, and the first of them."""
    fewer, more = sorted(map(_rows_run, (first, second)))
    if 0 < fewer < more:
        yield 1, fewer  # one build may have crashed or hung there
    for share in range(DIGEST_BYTES) if first != second else ():
        ours, theirs = (
            int.from_bytes(it[share : fewer * DIGEST_BYTES : DIGEST_BYTES]) for it in (first, second)
        )
        unlike = (ours ^ theirs).to_bytes(fewer)
        if found := _NONZERO.search(unlike):
            yield fewer - unlike.count(0), found.start()


def _on_defined(reference: ReferenceRun, calls: list[Call]) -> ReferenceRun | None:
    while calls:
        run = reference.on_calls(calls)
        if run.outcome.results[-1].status.is_defined:
            return run
        del calls[len(run.outcome.calls) - 1]
    return None
