"""Guided against blind fuzzing of xDSL's passes, in equal CPU time: python benchmarks/guided.py

It needs psutil too. Each side is a whole campaign on one worker, which is stopped once its
processes have used the time, start-up and reductions included. The programs and passes that it tried are then
replayed under coverage.py, which counts the branches of `xdsl.transforms` (canonicalisation patterns too).
"""

import argparse
import contextlib
import inspect
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from difftest.campaign.tasks import try_case
from difftest.oracles.xdsl.oracle import Xdsl

SIDES = {
    "blind": [],
    "guided": ["--guided", "--instrument", "xdsl"],
    "focused": ["--guided", "--instrument", "xdsl.transforms"],
}
LOG_VARIABLE = "BENCHMARK_LOG"


class LoggedXdsl(Xdsl):
    """Writes down the passes that the campaign's cases ask for, though not what reductions do."""

    def ask(self, request, limits):
        answer = super().ask(request, limits)
        if "passes" in request and not answer.death and _is_within(try_case):
            with Path(os.environ[LOG_VARIABLE]).open("a") as log:
                log.write(json.dumps(request) + "\n")
        return answer


def _is_within(function):
    frame = inspect.currentframe()
    while frame and frame.f_code is not function.__code__:
        frame = frame.f_back
    return frame is not None


def cpu_seconds_of(pid):
    import psutil

    total, first = 0.0, psutil.Process(pid)
    for process in (first, *first.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def run_campaign(words, seed, seconds, folder):
    plugin = folder / "logged_xdsl-1.dist-info"
    plugin.mkdir(parents=True)
    (plugin / "METADATA").write_text("Name: logged-xdsl\nVersion: 1\n")
    (plugin / "entry_points.txt").write_text("[difftest._engines]\nlogged-xdsl = guided:LoggedXdsl\n")
    paths = [folder, Path(__file__).absolute().parent, *filter(None, [os.environ.get("PYTHONPATH")])]
    variables = {"PYTHONPATH": os.pathsep.join(map(str, paths)), LOG_VARIABLE: str(folder / "log")}
    command = f"-m difftest fuzz --ir dialect --oracle logged-xdsl --time 24h -j 1 --seed {seed} --out out"
    with subprocess.Popen(
        [sys.executable, *command.split(), *words],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.DEVNULL,
    ) as campaign:
        try:
            while campaign.poll() is None and cpu_seconds_of(campaign.pid) < seconds:
                time.sleep(1)
        finally:
            campaign.terminate()
    if campaign.returncode not in (0, 1):
        sys.exit(f"the campaign in {folder} ended with status {campaign.returncode}")


def replay(log):
    """Prints how many branches were covered. Each side gets a process of its own for this."""
    import coverage
    import xdsl.transforms

    from difftest.oracles.xdsl import driver

    meter = coverage.Coverage(
        None, branch=True, include=f"{xdsl.transforms.__path__[0]}/*", config_file=False
    )
    for line in dict.fromkeys(log.read_text().splitlines()):
        request = json.loads(line)
        try:
            module = driver.parse(request["program"]).clone()
        except Exception:  # as in the campaign, xDSL cannot read it
            continue
        with meter.collect(), contextlib.suppress(Exception):
            for name in request["passes"]:
                driver.get_all_passes()[name]()().apply(driver.context(), module)
    report = log.with_name("coverage.json")
    meter.json_report(outfile=str(report))
    print(json.loads(report.read_text())["totals"]["covered_branches"])


def measure(side, seed, seconds, folder):
    run_campaign(SIDES[side], seed, seconds, folder)
    branches = subprocess.check_output([sys.executable, __file__, "--replay", folder / "log"], text=True)
    summary = json.loads((folder / "out/summary.json").read_text())
    findings = [json.loads((folder / f"out/findings/{it}/finding.json").read_text()) for it in summary["new"]]
    reducing = summary["milliseconds"].get("reducing", 0) / sum(summary["milliseconds"].values())
    print(
        f"seed {seed}, {side}: {summary['cases']:,} cases, {branches.strip()} branches,"
        f" {len(findings)} findings, {len(summary['suspects'])} suspects left, {reducing:.0%} spent reducing"
    )
    for it in sorted(findings, key=lambda it: it["blamed_part"]):
        print(f"  {it['blamed_part']}: {it['kind']}: {it['site'] or ' '.join(it['shape'])}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=180, help="CPU time for each side and seed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--sides", choices=SIDES, nargs="+", default=list(SIDES))
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the campaigns")
    parser.add_argument("--replay", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.replay:
        replay(options.replay)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for seed in options.seeds:
            for side in options.sides:
                measure(
                    side, seed, options.seconds, Path(options.out or scratch, f"{side}-{seed}").absolute()
                )


if __name__ == "__main__":
    main()
