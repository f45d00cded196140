"""How fast difftest checks instructions, beside a scripted Binaryen loop. README.md explains each part."""

import argparse
import itertools
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from binaryen_loop import Host

from difftest.campaign.plan import plan_of
from difftest.campaign.settings import Settings
from difftest.campaign.tasks import try_cases
from difftest.findings.tally import Tally
from difftest.ir import wasm
from difftest.ir.language import IR_NAMES, language
from difftest.ir.wasm.interpreter.linking import instantiate, invoke
from difftest.ir.wasm.interpreter.store import FunctionInstance, Instance, Store, host_function
from difftest.ir.wasm.meanings.signals import Stop
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.routes.specs import OracleSpec

NATIVE_ENGINES = {"wasm": "wasmtime", "llvm": "llvmlite", "dialect": "xdsl"}
LOWERED_ROUTES = [
    ("wasm", "llvmlite"),
    ("llvm", "wasmtime"),
    ("dialect", "llvmlite"),
    ("dialect", "wasmtime"),
]


def measured(*command: object, statuses: Sequence[int] = (0,)) -> tuple[str, float]:
    """A command's output, and the CPU time of its whole tree of processes."""
    before = sum(os.times()[2:4])
    # Binaryen starts a thread for each core, which only adds CPU time on such small modules.
    environment = os.environ | {"BINARYEN_CORES": "1"}
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    if ran.returncode not in statuses:
        sys.exit(f"{command} failed:\n{ran.stderr}")
    return ran.stdout, sum(os.times()[2:4]) - before


def campaign(seed: int, *options: object, oracle: str = "wasmtime") -> tuple[dict[str, Any], float]:
    with tempfile.TemporaryDirectory() as out:
        fuzz = [sys.executable, "-m", "difftest", "fuzz", "--ir", "wasm", "--oracle", oracle]
        _, seconds = measured(*fuzz, "--seed", seed, "--out", out, *options, statuses=(0, 1))
        summary = json.loads(Path(out, "summary.json").read_text())
    if seconds < summary["cpu_seconds"] - 0.1:
        sys.exit("a worker was not waited for, so its CPU time is missing")
    return summary, seconds


def checked_instructions(summary: dict[str, Any]) -> float:
    """Those of inconclusive cases are taken off, in proportion."""
    verdicts = summary["verdicts"]
    conclusive = 1 - verdicts["inconclusive"] / sum(verdicts.values())
    return float(summary["instructions"]["wasm"]["executed"] * conclusive)


def executed_in_binaryen_module(module: wasm.Module) -> int:
    store, host = Store(RUN_LIMITS), Host()
    store.ran = []

    def resolve(instance: Instance, name: wasm.Import, item: Any) -> FunctionInstance:
        type_, function = module.func_type(item.type), host.imported(name.name)
        type_id = instance.context.type_ids[item.type]
        return host_function(store, type_id, type_, lambda args: [function(*args)][: len(type_.results)])

    for name, item in instantiate(store, module, resolve).exports.items():
        is_function = isinstance(item, FunctionInstance)
        host.exports[name] = (
            partial(invoke, store, item, [0] * len(item.type.params)) if is_function else None
        )
    host.run(Stop, RecursionError)
    return len(store.ran)


def rate(options: argparse.Namespace) -> None:
    if not shutil.which(options.wasm_opt):
        sys.exit(f"{options.wasm_opt} is not installed: name Binaryen's with --wasm-opt")
    print("Distinct executed instructions checked per CPU-second, on wasmtime")
    theirs, drawn = binaryen_rate(options), OracleSpec("wasmtime")
    for name, spec in {"one configuration": drawn.with_settings(drawn.options), "as it comes": drawn}.items():
        summary, seconds = campaign(options.seed, "-j", 1, "--time", options.seconds, oracle=str(spec))
        ours, cases, counts = (
            checked_instructions(summary) / seconds,
            summary["cases"],
            summary["instructions"],
        )
        report_rate(f"difftest, {name}", ours, cases, seconds, **counts["wasm"])
        runs, findings = sum(summary["verdicts"].values()) / cases, len(summary["findings"])
        print(
            f"{'':40}{ours / theirs:.2f} times the loop; {runs:.1f} runs a case, {findings} findings reduced"
        )
    _, seconds = campaign(options.seed, "-j", 1, "--cases", 1)
    print(f"  Starting is included. A whole campaign of one case takes {seconds:.1f} CPU-seconds.")


def binaryen_rate(options: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as folder:
        loop = [sys.executable, Path(__file__).with_name("binaryen_loop.py"), options.wasm_opt]
        output, seconds = measured(*loop, folder, options.seconds, options.seed)
        agreed, generated, executed = json.loads(output), 0, 0
        for name in agreed:
            module = wasm.decode(Path(folder, name).read_bytes())
            generated += wasm.count_operators(module).total()
            executed += executed_in_binaryen_module(module)
    version = " ".join(measured(options.wasm_opt, "--version")[0].split()[:3])
    report_rate(version, executed / seconds, len(agreed), seconds, generated, executed)
    print(f"{'':40}{list(agreed.values()).count(False)} disagreements, which count as checked")
    return executed / seconds


def report_rate(name: str, rate: float, cases: int, seconds: float, generated: int, executed: int) -> None:
    print(
        f"  {name:28}{rate:7,.0f}   {cases:,} cases of {generated / cases:,.0f} instructions,"
        f" {executed / generated:.0%} executed, in {seconds:.1f} CPU-seconds",
        flush=True,
    )


def executed(options: argparse.Namespace) -> None:
    print("Generated instructions that execute")
    for ir in IR_NAMES:
        plan = plan_of(
            Settings(options.seed, (ir,), (OracleSpec("wasmtime" if ir == "wasm" else "llvmlite"),))
        )
        made = ran = 0
        for index in range(options.cases):
            case = plan.case_at(index).case
            coverage = language(ir).interpret(case, FUZZ_LIMITS, coverage=True).coverage
            made += language(ir).count_operators(case.program).total()
            ran += coverage.instructions if coverage else 0
        print(f"  {ir:24}{ran / made:8.1%}   of {made:,} in {options.cases} cases", flush=True)


def engines(options: argparse.Namespace) -> None:
    print("The share of the CPU that the engine's process takes, with its driver")
    for ir, engine in [*NATIVE_ENGINES.items(), *LOWERED_ROUTES]:
        label = f"{ir} on {engine}"
        try:
            OracleSpec(engine).oracle.prepare()
        except UsageError as error:
            print(f"  {label:24}{error}")
            continue
        run = partial(try_cases, Settings(options.seed, (ir,), (OracleSpec(engine),)))
        run([-1], (), math.inf)  # loads everything
        tally, started = Tally(), time.process_time()
        for first in itertools.count(0, 4):
            tally.add(run(range(first, first + 4), (), math.inf).tally)
            if tally.cpu_seconds >= options.seconds / 4:
                break
        share = 1 - (time.process_time() - started) / tally.cpu_seconds
        speed = tally.instructions[ir]["executed"] / tally.cpu_seconds
        print(
            f"  {label:24}{share:8.0%}   {tally.cases} cases, {speed:,.0f} instructions a second", flush=True
        )


def cores(options: argparse.Namespace) -> None:
    print("Instructions checked in the same wall-clock time; this needs two idle cores")
    one, two = (
        checked_instructions(campaign(options.seed, "-j", jobs, "--time", options.seconds)[0])
        for jobs in (1, 2)
    )
    print(f"  one worker {one:,.0f}, two workers {two:,.0f}, ratio {two / one:.2f}")


PARTS = {part.__name__: part for part in (rate, executed, engines, cores)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="run this part; it can be repeated")
    parser.add_argument("--seconds", type=int, default=60, help="for each timed run; a route gets a quarter")
    parser.add_argument("--cases", type=int, default=300, help="for each IR's share of executed instructions")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wasm-opt", default="wasm-opt")
    options = parser.parse_args()
    for name in options.only or PARTS:
        PARTS[name](options)


if __name__ == "__main__":
    main()
