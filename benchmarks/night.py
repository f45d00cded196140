"""A long campaign: whether its memory stays flat, and whether it leaves anything unreduced."""

import argparse
import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import psutil

from difftest.findings.store import read_findings

SAMPLE_SECONDS, PERIODS = 5, 6


def mebibytes(root: psutil.Process) -> float:
    """Of the whole tree. A page that several processes share is counted once."""
    total = 0
    for process in [root, *root.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / (1 << 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to `difftest fuzz`.")
    parser.add_argument("out", type=Path, help="a new folder for the campaign")
    parser.add_argument("--time", default="1h")
    options, further = parser.parse_known_args()
    fuzz = [sys.executable, "-m", "difftest", "fuzz", "--time", options.time, "--out", options.out, *further]
    samples = []
    with subprocess.Popen(fuzz, stdout=subprocess.DEVNULL) as campaign:
        while campaign.poll() is None:
            samples.append(mebibytes(psutil.Process(campaign.pid)))
            time.sleep(SAMPLE_SECONDS)
    if campaign.returncode not in (0, 1):
        sys.exit(f"the campaign ended with status {campaign.returncode}")
    periods = [
        samples[len(samples) * at // PERIODS : len(samples) * (at + 1) // PERIODS] for at in range(PERIODS)
    ]
    print("MiB in each sixth of the time, the median and the most:")
    print(*(f"  {median(it):.0f}, {max(it):.0f}" for it in periods if it), sep="\n")
    summary = json.loads((options.out / "summary.json").read_text())
    new = [it for it in read_findings(options.out / "findings").values() if it.fails_the_job]
    print(f"{summary['cases']:,} cases in {summary['cpu_seconds']:.0f} CPU-seconds; {summary['verdicts']}")
    print(
        f"{len(new)} new findings, {sum(not it.is_reduced for it in new)} of them unreduced;"
        f" {len(list(options.out.glob('suspects/*/')))} suspects left"
    )


if __name__ == "__main__":
    main()
