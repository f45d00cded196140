"""`difftest fuzz`"""

import contextlib
import itertools
import secrets
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from difftest.campaign.cluster import Cluster
from difftest.campaign.guided.guide import Guide
from difftest.campaign.guided.sensors import Sensors, sensors_for
from difftest.campaign.known import read_known
from difftest.campaign.originals import deliver, find_originals
from difftest.campaign.plan import plan_of
from difftest.campaign.runner import Campaign
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.cli import options
from difftest.cli.campaign_view import conclude, live_progress
from difftest.cli.destinations import check_campaign_folder
from difftest.cli.output import console
from difftest.corpus.entries import known_folder
from difftest.findings.folder import CampaignFolder
from difftest.findings.reports import write_reports
from difftest.findings.rules import read_rules
from difftest.model.errors import UsageError
from difftest.process.pool import WorkerPool, usable_cores

_DEFAULT_SECONDS = 60.0
_DEFAULT_PARENT = Path("difftest-out")


def fuzz(
    ir: Annotated[list[str] | None, typer.Option(metavar="IR", help="wasm, llvm or dialect.")] = None,
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    transforms: options.TransformsOption = None,
    flavor: options.FlavorOption = "",
    features: options.FeaturesOption = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from", metavar="DIR", help="Mutate the programs in this folder or file, and generate none."
        ),
    ] = None,
    time: Annotated[
        str | None, typer.Option(metavar="90s|10m|8h", help="Stop by then. [default: 60s, without --cases]")
    ] = None,
    cases: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after so many cases.")] = None,
    max_findings: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop at so many.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="[default: a new one]")] = None,
    jobs: options.JobsOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The campaign's folder. [default: a new one in difftest-out]"),
    ] = None,
    known: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="A campaign, a corpus or `shipped`, whose bugs do not fail this one."
        ),
    ] = None,
    shard: Annotated[
        str, typer.Option(metavar="I/N", help="Take every Nth case.", show_default=False)
    ] = "1/1",
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    ] = None,
    guided: Annotated[
        bool | None,
        typer.Option(help="Vary the cases that reach new code of the engine.", show_default=False),
    ] = None,
    instrument: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PACKAGE", help="A Python package whose branches guide instead. Implies --guided."
        ),
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Compare engines on random programs, and shrink what diverges."""
    packages = tuple(dict.fromkeys(instrument or ()))
    guided = bool(packages) if guided is None else guided
    if guided and cluster:
        raise UsageError("--guided cannot run on a --cluster; use --shard to spread it over machines")
    irs = tuple(dict.fromkeys(options.parse_irs(*ir or ())))
    seconds = options.parse_duration(time) if time is not None else None if cases else _DEFAULT_SECONDS
    tools = options.parse_transforms(transforms, flavor)
    originals = find_originals(sources, irs, _note_skipped) if sources else None
    irs = originals.irs if originals else irs
    if len(ending_in := options.parse_irs(via)[-1:] or irs) == 1:  # a function needs its IR for the survey
        tools = tuple(tool.on(ending_in[0]) for tool in tools)
    settings = Settings(
        seed=secrets.randbelow(1 << 31) if seed is None else seed,
        irs=irs,
        oracles=options.parse_oracles(oracles),
        via=options.parse_irs(via),
        transforms=tools,
        features=options.parse_features(features, irs or [it.source for it in tools if it.source]),
    )
    known = [known_folder(str(it)) for it in known or ()]
    bounds, part, bugs = Bounds(seconds, cases, max_findings), Shard.parse(shard), read_known(known)
    rules = [rule for path in known for rule in read_rules(path)]
    plan_of(settings).prepare()
    sensors = _sensors(packages, settings) if guided else None
    started, half = monotonic(), seconds and seconds / 2
    settings = replace(settings, transforms=options.surveyed(tools, features, half))
    if seconds and half:  # the survey counts, but always leaves time for some cases
        bounds = replace(bounds, seconds=seconds - min(monotonic() - started, half))
    if originals:
        originals = originals.surveyed(plan_of(settings).seeds.obstacle_to, _note_skipped)
        settings = replace(settings, irs=originals.irs, originals=originals)
    out = out or _unused_folder()
    check_campaign_folder(out)
    with CampaignFolder(out) as folder:
        guide = Guide(sensors, folder, known, (settings.seed, part, folder.tally.cases)) if sensors else None
        executor, jobs = _workers(cluster, jobs, settings)
        campaign = Campaign(settings, bounds, part, folder, jobs, bugs, rules, guide)
        with _stopping_on_signals(campaign):
            with live_progress(campaign) as on_progress:
                campaign.run(executor, on_progress)
            write_reports(folder)
    conclude(folder, as_json)


def _sensors(packages: Sequence[str], settings: Settings) -> Sensors | None:
    oracles = (route.spec.oracle for routes in plan_of(settings).routes.values() for route in routes)
    sensors = sensors_for(packages, oracles)
    if sensors.packages or sensors.libraries:
        return sensors
    console(stderr=True).print(
        "This run is blind: --guided watches only wasmtime and llvmlite, on x86-64 Linux."
    )
    return None


def _note_skipped(why: str) -> None:
    console(stderr=True).print(f"Skipped {why}")


def _unused_folder() -> Path:
    """An unrelated campaign's findings must not fail this one."""
    return next(path for number in itertools.count(1) if not (path := _DEFAULT_PARENT / str(number)).exists())


def _workers(address: str | None, jobs: int | None, settings: Settings) -> tuple[Executor, int]:
    if address:
        cluster = Cluster(address)
        if settings.originals:
            cluster.run_everywhere(partial(deliver, settings.originals.parcel()))
        return cluster, jobs or cluster.threads
    jobs = jobs or usable_cores()
    return WorkerPool(jobs), jobs


@contextlib.contextmanager
def _stopping_on_signals(campaign: Campaign) -> Iterator[None]:
    def stop(number: int, _: object) -> None:
        campaign.stopped_by = signal.Signals(number).name

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
