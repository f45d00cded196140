"""`difftest fuzz`"""

import contextlib
import secrets
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from difftest.campaign.folder import CampaignFolder
from difftest.campaign.plan import plan_of
from difftest.campaign.runner import Campaign
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.cli import options
from difftest.cli.campaign_view import live_progress, show_campaign
from difftest.cli.output import ExitStatus, print_json
from difftest.model.verdicts import Agreement
from difftest.process.pool import WorkerPool, usable_cores

_DEFAULT_SECONDS = 60.0


def fuzz(
    ir: Annotated[list[str] | None, typer.Option(metavar="IR", help="wasm, llvm or dialect.")] = None,
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    transforms: options.TransformsOption = None,
    features: options.FeaturesOption = None,
    time: Annotated[
        str | None, typer.Option(metavar="90s|10m|8h", help="Stop by then. [default: 60s, without --cases]")
    ] = None,
    cases: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after so many cases.")] = None,
    max_findings: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop at so many.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="[default: a new one]")] = None,
    jobs: options.JobsOption = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The campaign's folder.")] = Path("difftest-out"),
    as_json: options.JsonOption = False,
) -> None:
    """Generate programs, compare engines on them, and shrink every divergence."""
    irs = tuple(dict.fromkeys(options.parse_irs(*ir or ())))
    seconds = options.parse_duration(time) if time is not None else None if cases else _DEFAULT_SECONDS
    settings = Settings(
        seed=secrets.randbelow(1 << 31) if seed is None else seed,
        irs=irs,
        oracles=options.parse_oracles(oracles),
        via=options.parse_irs(via),
        transforms=tuple(transforms or ()),
        features=options.parse_features(features, irs),
    )
    plan_of(settings).prepare()
    jobs = jobs or usable_cores()
    with CampaignFolder(out) as folder:
        campaign = Campaign(settings, Bounds(seconds, cases, max_findings), Shard(), folder)
        with _stopping_on_signals(campaign), live_progress(campaign, jobs) as on_progress:
            campaign.run(WorkerPool(jobs), jobs, on_progress)
    if as_json:
        print_json(folder.summary())
    else:
        show_campaign(folder)
    raise typer.Exit(_exit_status(folder))


@contextlib.contextmanager
def _stopping_on_signals(campaign: Campaign) -> Iterator[None]:
    def stop(*_: object) -> None:
        campaign.is_stopping = True

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _exit_status(folder: CampaignFolder) -> ExitStatus:
    if folder.confirmed or folder.suspects:
        return ExitStatus.FAILED
    if folder.tally.fault_count or not folder.tally.verdicts[Agreement.AGREE]:
        return ExitStatus.NO_ANSWER
    return ExitStatus.OK
