"""How many cases a pass changes, once a campaign has learnt its kinds: python benchmarks/aim.py

Each pass gets a campaign of its own on one worker, and the figures are those of its later half of cases.
With `--opt mlir-opt` the passes are MLIR's.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from difftest.campaign.runner import Campaign
from difftest.campaign.settings import Bounds, Settings, Shard
from difftest.findings.folder import CampaignFolder
from difftest.ir.language import Change
from difftest.model.verdicts import Agreement
from difftest.process.command_lines import program_of
from difftest.process.pool import WorkerPool
from difftest.routes.transforms import parse_transform

LLVM_PASSES = """memcpyopt inline loop-vectorize dse sroa slp-vectorizer licm indvars gvn ipsccp
vector-combine loop-idiom loop-load-elim""".split()  # noqa: SIM905
MLIR_PASSES = """affine-loop-fusion affine-loop-tile affine-scalrep linalg-fuse-elementwise-ops
one-shot-bufferize canonicalize""".split()  # noqa: SIM905
A_DAY = 24 * 3600  # a campaign aims only under a time limit


def is_mlir(args):
    return program_of(args.opt) == "mlir-opt"


def measure(name, args):
    rest = f"--{name} {{in.mlir}}" if is_mlir(args) else f"-passes={name} -S {{in.ll}} -o {{out.ll}}"
    transform = parse_transform(f"{args.opt} {rest}").surveyed()
    settings, history = Settings(args.seed, (transform.source,), transforms=(transform,)), {}

    def watch(campaign):
        seconds = campaign.tally.cpu_seconds if args.cpu_time else campaign.schedule.elapsed
        done = campaign.tally.cases / args.cases if args.cases else seconds / args.seconds
        history[campaign.tally.cases] = campaign.schedule.aim.seen.copy(), campaign.tally.verdicts.copy()
        if done >= 1:
            campaign.stopped_by = "the benchmark"

    with CampaignFolder(args.out / name) as folder:
        campaign = Campaign(settings, Bounds(A_DAY), Shard(), folder, jobs=1)
        campaign.run(WorkerPool(1), watch)
    halfway = history[min(history, key=lambda cases: abs(2 * cases - campaign.tally.cases))]
    seen, verdicts = campaign.schedule.aim.seen - halfway[0], campaign.tally.verdicts - halfway[1]
    changed = Counter(
        {kind: count for (_, kind, change), count in seen.items() if change is Change.SUBSTANCE}
    )
    cases, conclusive = verdicts.total(), verdicts.total() - verdicts[Agreement.INCONCLUSIVE]
    return (
        f"{name:28}{cases:6}{changed.total() / cases:9.0%}{conclusive / cases:12.0%}"
        f"{len(folder.findings):10}  {', '.join(kind for kind, _ in changed.most_common(3))}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passes", nargs="*")
    parser.add_argument("--opt", default="opt", help="an opt or an mlir-opt")
    parser.add_argument("--seconds", type=float, default=120, help="of each campaign")
    parser.add_argument("--cpu-time", action="store_true", help="count that instead, as on a busy machine")
    parser.add_argument("--cases", type=int, help="stop after so many instead")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="keep the campaigns here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        args.out = args.out or Path(scratch)
        print(f"{'pass':28}{'cases':>6}{'changed':>9}{'conclusive':>12}{'findings':>10}  chief kinds")
        for name in args.passes or (MLIR_PASSES if is_mlir(args) else LLVM_PASSES):
            print(measure(name, args), flush=True)


if __name__ == "__main__":
    main()
