"""A campaign on the screen: while it runs, and when it is over."""

import contextlib
from collections.abc import Callable, Iterator

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from difftest.campaign.runner import Campaign
from difftest.cli.output import ExitStatus, console, print_json, show_gaps
from difftest.findings.finding import Finding
from difftest.findings.folder import CampaignFolder
from difftest.findings.reports import PAGE_FILE, wording
from difftest.findings.reports.wording import counted
from difftest.findings.titles import title_of

_PLAIN_LINE_SECONDS = 10.0
_REASONS_SHOWN = 3
_UNMET_BUGS_SHOWN = 5
_REPRODUCER_LINES_SHOWN = 20


@contextlib.contextmanager
def live_progress(campaign: Campaign) -> Iterator[Callable[[Campaign], None]]:
    """A bar on a terminal, and elsewhere a plain line now and then."""
    screen = console(stderr=True)
    workers = counted(campaign.jobs, "worker")
    screen.print(f"seed {campaign.settings.seed}, {workers}, writing to {campaign.folder.path}")
    columns = (TimeElapsedColumn(), BarColumn(20), TextColumn("{task.description}", markup=False))
    announced, next_line_at = 0, _PLAIN_LINE_SECONDS
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress:
        bar = progress.add_task("starting", total=1.0)

        def show(_: Campaign) -> None:
            nonlocal announced, next_line_at
            for finding in campaign.ledger.news[announced:]:
                screen.print(
                    f"{campaign.schedule.elapsed:.0f}s: {title_of(finding)}: {finding.id}", style="red"
                )
            announced = len(campaign.ledger.news)
            progress.update(bar, description=_status(campaign), completed=_share_done(campaign))
            if not screen.is_terminal and campaign.schedule.elapsed >= next_line_at:
                next_line_at += max(_PLAIN_LINE_SECONDS, min(campaign.schedule.elapsed / 10, 300))
                screen.print(f"{campaign.schedule.elapsed:.0f}s: {_status(campaign)}")

        yield show


def _share_done(campaign: Campaign) -> float:
    seconds, cases = campaign.bounds.seconds, campaign.cases.planned
    return max(
        campaign.schedule.elapsed / seconds if seconds else 0, campaign.tally.cases / cases if cases else 0
    )


def _status(campaign: Campaign) -> str:
    folder = campaign.folder
    rate = campaign.tally.cases / max(campaign.schedule.elapsed, 1.0)
    parts = [
        f"{counted(campaign.tally.cases, 'case')} ({rate:.0f}/s)",
        *(f"{count:,} branches of {name}" for name, count in folder.guidance.branches.items()),
        wording.headline(folder),
    ]
    return ", ".join(parts + [f"{len(folder.suspects)} to examine"] * bool(folder.suspects))


def conclude(folder: CampaignFolder, as_json: bool) -> None:
    """Shows a campaign, and ends the command with its status."""
    status = ExitStatus.of(has_failures=folder.has_failures, has_gaps=bool(folder.gaps))
    if as_json:
        print_json(folder.summary())
        show_gaps(wording.warnings(folder), stderr=True)
    else:
        _show_campaign(folder, "bold red" if status else "bold green")
    raise typer.Exit(status)


def _show_campaign(folder: CampaignFolder, style: str) -> None:
    screen, tally = console(), folder.tally
    findings = wording.most_urgent_first(folder)
    unmet = {name for name, it in findings if not (it.count or it.fails_the_job)}
    hidden = unmet if len(unmet) > _UNMET_BUGS_SHOWN else ()
    if hidden:
        screen.print(f"{len(hidden):,} known bugs still fail, and no case met them. The report lists them.\n")
    for name, finding in reversed(findings):
        if name not in hidden:
            _show_finding(screen, finding, [f"{folder.finding_path(name)}/", *wording.remarks(folder, name)])
    screen.print(wording.totals(folder), style="bold")
    for route, counts in sorted(tally.comparisons.items()):
        screen.print(f"  {route}: {wording.comparisons(counts)}", soft_wrap=True)
    for line in wording.rules(folder):
        screen.print(f"  rule {line}", soft_wrap=True)
    for reason, count in tally.inconclusive.most_common(_REASONS_SHOWN):
        screen.print(f"  inconclusive: {count:,} {reason}")
    for ir, coverage in tally.coverage_by_ir().items():
        screen.print(
            "  {}: {generated} of {known} operators generated, {executed} executed".format(ir, **coverage)
        )
    for line in (*wording.screening(tally), *wording.guidance(folder)):
        screen.print(f"  {line}")
    screen.print(f"  report: {folder.path / PAGE_FILE}", soft_wrap=True)
    show_gaps(wording.warnings(folder))
    screen.print(wording.conclusion(folder), style=style)


def _show_finding(screen: Console, finding: Finding, notes: list[str]) -> None:
    heading = f"{title_of(finding)} ({wording.label_of(finding)}, {wording.sightings(finding)})"
    if not finding.fails_the_job:
        screen.print("\n  ".join([heading, *notes]) + "\n", soft_wrap=True)
        return
    screen.print(heading, style="bold red")
    lines = finding.files.get(finding.reduced_name, "").splitlines()
    details = [
        *notes,
        (finding.transform or finding.route.oracle)
        + f", first caused by {finding.blamed_part}" * bool(finding.blamed_part),
        f"{finding.place}: expected {finding.expected}, observed {finding.observed}",
        *([finding.site] if finding.site else []),
        *([f"  {line}" for line in lines] if len(lines) <= _REPRODUCER_LINES_SHOWN else []),
    ]
    for line in details:
        screen.print(f"  {line}", soft_wrap=True)
    screen.print()
