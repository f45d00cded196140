"""Guided against blind fuzzing, side by side on one worker each. README.md explains the method."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from difftest.campaign.guided import search
from difftest.cli.main import main as difftest

ENGINES = {"wasmtime": "wasm", "llvmlite": "llvm"}
BLIND = "--as-blind-campaign"


def start(side: str, engine: str, seed: int, options: argparse.Namespace, out: Path) -> subprocess.Popen:
    program = [__file__, BLIND] if side == "blind" else ["-m", "difftest"]
    words = (
        f"fuzz --guided --ir {ENGINES[engine]} --oracle {engine} -j 1 --time {options.seconds} --seed {seed}"
    )
    return subprocess.Popen(
        [sys.executable, *program, *words.split(), "--out", out],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def describe(out: Path) -> str:
    summary = json.loads((out / "summary.json").read_text())
    (blocks,) = summary["guided"]["branches"].values()
    reducing = summary["milliseconds"].get("reducing", 0) / sum(summary["milliseconds"].values())
    return (
        f"{blocks:,} blocks, {len(summary['new'])} findings, {summary['cases']:,} cases"
        f" in {summary['cpu_seconds']:.0f} CPU-seconds, {reducing:.0%} of them reducing"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="for each engine and seed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--engines", choices=ENGINES, nargs="+", default=list(ENGINES))
    parser.add_argument("--out", type=Path, help="a new folder in which to keep the campaigns")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for engine in options.engines:
            for seed in options.seeds:
                sides = {
                    it: Path(options.out or scratch, f"{engine}-{seed}-{it}") for it in ("blind", "guided")
                }
                for running in [start(side, engine, seed, options, out) for side, out in sides.items()]:
                    running.wait()
                for side, out in sides.items():
                    print(f"{engine}, seed {seed}, {side}: {describe(out)}", flush=True)


if __name__ == "__main__" and BLIND in sys.argv:
    sys.argv.remove(BLIND)
    search.FRESH_SHARE = math.inf  # it notes what it reaches, and takes no notice
    difftest()
elif __name__ == "__main__":
    main()
