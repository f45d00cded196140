"""A campaign on the screen: while it runs, and when it is over."""

import contextlib
from collections.abc import Callable, Iterator

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from difftest.campaign.bug_report import title_of
from difftest.campaign.findings import Finding
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.reports import PAGE_FILE, wording
from difftest.campaign.runner import Campaign
from difftest.cli.output import ExitStatus, console, counted, print_json

_PLAIN_LINE_SECONDS = 10.0
_REASONS_SHOWN = 3
_REPRODUCER_LINES_SHOWN = 20


@contextlib.contextmanager
def live_progress(campaign: Campaign, jobs: int) -> Iterator[Callable[[Campaign], None]]:
    """A bar on a terminal, and elsewhere a plain line now and then."""
    screen = console(stderr=True)
    screen.print(
        f"seed {campaign.settings.seed}, {counted(jobs, 'worker')}, writing to {campaign.folder.path}"
    )
    columns = (TimeElapsedColumn(), BarColumn(20), TextColumn("{task.description}", markup=False))
    announced, next_line_at = 0, _PLAIN_LINE_SECONDS
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress:
        bar = progress.add_task("starting", total=1.0)

        def show(_: Campaign) -> None:
            nonlocal announced, next_line_at
            for finding in campaign.new_findings[announced:]:
                screen.print(f"{campaign.elapsed:.0f}s: {title_of(finding)}: {finding.id}", style="red")
            announced = len(campaign.new_findings)
            progress.update(bar, description=_status(campaign), completed=_share_done(campaign))
            if not screen.is_terminal and campaign.elapsed >= next_line_at:
                next_line_at += max(_PLAIN_LINE_SECONDS, min(campaign.elapsed / 10, 300))
                screen.print(f"{campaign.elapsed:.0f}s: {_status(campaign)}")

        yield show


def _share_done(campaign: Campaign) -> float:
    seconds, cases = campaign.bounds.seconds, campaign.cases_planned
    return max(campaign.elapsed / seconds if seconds else 0, campaign.cases_done / cases if cases else 0)


def _status(campaign: Campaign) -> str:
    folder = campaign.folder
    rate = campaign.cases_done / max(campaign.elapsed, 1.0)
    parts = [
        f"{counted(campaign.cases_done, 'case')} ({rate:.0f}/s)",
        *(f"{count:,} branches of {name}" for name, count in folder.guidance.branches.items()),
        wording.headline(folder),
    ]
    return ", ".join(parts + [f"{len(folder.suspects)} to reduce"] * bool(folder.suspects))


def conclude(folder: CampaignFolder, as_json: bool) -> None:
    """Shows a campaign, and ends the command with its status."""
    status = _exit_status(folder)
    if as_json:
        print_json(folder.summary())
    else:
        _show_campaign(folder, "bold red" if status else "bold green")
    raise typer.Exit(status)


def _exit_status(folder: CampaignFolder) -> ExitStatus:
    if folder.open_suspects or any(finding.fails_the_job for finding in folder.findings.values()):
        return ExitStatus.FAILED
    return ExitStatus.NO_ANSWER if folder.tally.fault_count or folder.compared_nothing else ExitStatus.OK


def _show_campaign(folder: CampaignFolder, style: str) -> None:
    screen, tally = console(), folder.tally
    for name, finding in reversed(wording.most_urgent_first(folder)):
        _show_finding(screen, finding, f"{folder.finding_path(name)}/")
    screen.print(wording.totals(folder), style="bold")
    for reason, count in tally.inconclusive.most_common(_REASONS_SHOWN):
        screen.print(f"  inconclusive: {count:,} {reason}")
    for ir, coverage in tally.coverage_by_ir().items():
        screen.print(
            "  {}: {generated} of {known} operators generated, {executed} executed".format(ir, **coverage)
        )
    for line in wording.guidance(folder):
        screen.print(f"  {line}")
    screen.print(f"  report: {folder.path / PAGE_FILE}", soft_wrap=True)
    for warning in wording.warnings(folder):
        screen.print(warning, style="red")
    screen.print(wording.headline(folder), style=style)


def _show_finding(screen: Console, finding: Finding, where: str) -> None:
    heading = f"{title_of(finding)} ({wording.label_of(finding)}, {wording.sightings(finding)})"
    if not finding.fails_the_job:
        screen.print(f"{heading}\n  {where}\n", soft_wrap=True)
        return
    screen.print(heading, style="bold red")
    lines = finding.files.get(finding.reduced_name, "").splitlines()
    details = [
        where,
        (finding.transform or finding.route.oracle)
        + f", first caused by {finding.blamed_part}" * bool(finding.blamed_part),
        f"{finding.place}: expected {finding.expected}, observed {finding.observed}",
        *([finding.site] if finding.site else []),
        *([f"  {line}" for line in lines] if len(lines) <= _REPRODUCER_LINES_SHOWN else []),
    ]
    for line in details:
        screen.print(f"  {line}", soft_wrap=True)
    screen.print()
