"""A campaign on the screen: while it runs, and when it is over."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from difftest.campaign.bug_report import title_of
from difftest.campaign.findings import Finding
from difftest.campaign.folder import SUMMARY_FILE, CampaignFolder
from difftest.campaign.runner import Campaign
from difftest.cli.output import console, counted
from difftest.model.verdicts import Agreement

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
        counted(len(folder.confirmed), "finding"),
    ]
    return ", ".join(parts + [f"{len(folder.suspects)} to reduce"] * bool(folder.suspects))


def show_campaign(folder: CampaignFolder) -> None:
    screen, tally = console(), folder.tally
    for name, finding in sorted(folder.findings.items()):
        _show_finding(screen, finding, f"{folder.finding_path(name)}/")
    verdicts = ", ".join(f"{tally.verdicts[agreement]:,} {agreement}" for agreement in Agreement)
    screen.print(
        f"{counted(tally.cases, 'case')} in {folder.seconds:.0f}s; verdicts: {verdicts}", style="bold"
    )
    for reason, count in tally.inconclusive.most_common(_REASONS_SHOWN):
        screen.print(f"  inconclusive: {count:,} {reason}")
    for ir in sorted(tally.operators_generated):
        coverage = tally.operator_coverage(ir)
        screen.print(
            "  {ir}: {generated} of {known} operators generated, {executed} executed".format(
                ir=ir, **coverage
            )
        )
    if folder.suspects:
        waiting = counted(len(folder.suspects), "more divergence")
        screen.print(
            f"{waiting} in {folder.path / 'suspects'}; the next run with this --out reduces them first"
        )
    if tally.fault_count:
        where = folder.path / SUMMARY_FILE
        screen.print(
            f"difftest itself failed on {counted(tally.fault_count, 'case')}; see {where}", style="red"
        )
    screen.print(
        counted(len(folder.confirmed), "finding"), style="bold red" if folder.confirmed else "bold green"
    )


def _show_finding(screen: Console, finding: Finding, where: str) -> None:
    notes = [f"seen {counted(finding.count, 'time')}", *["flaky"] * finding.is_flaky]
    screen.print(f"{title_of(finding)} ({', '.join(notes)})", style="bold red")
    lines = finding.files.get(finding.reduced_name, "").splitlines()
    details = [
        where,
        f"{finding.route.oracle}{f', first caused by {finding.blamed_part}' * bool(finding.blamed_part)}",
        f"{finding.place}: expected {finding.expected}, observed {finding.observed}",
        *([f"  {line}" for line in lines] if len(lines) <= _REPRODUCER_LINES_SHOWN else []),
    ]
    for line in details:
        screen.print(f"  {line}", soft_wrap=True)
    screen.print()
