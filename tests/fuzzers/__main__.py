"""Fuzzes one reader with atheris. It goes on past a failure, and keeps the smallest input for each site."""

import argparse
import hashlib
import os
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

import atheris

from difftest.ir.language import IR_OF_SUFFIX, language

MOST_INPUT_BYTES = 4096
MOST_SECONDS_AN_INPUT = 5  # of CPU time; instrumented code is some five times slower
MOST_MEMORY_BYTES = 1 << 30


class Run:
    def __init__(self, check, suffix, seconds, failures):
        self.check, self.suffix, self.failures = check, suffix, failures
        self.start = time.process_time()
        self.seconds = seconds
        self.executions = self.accepted = 0
        self.smallest = {}  # the size of the input kept for each site

    def __call__(self, data):
        if time.process_time() - self.start > self.seconds:
            self.finish()
        self.executions += 1
        signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS_AN_INPUT)
        try:
            self.accepted += self.check(data, self.suffix)
        except Exception as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.keep(data, error)
        signal.setitimer(signal.ITIMER_PROF, 0)

    def stop(self, *_):
        self.seconds = 0

    def keep(self, data, error):
        site = _site_of(error)
        if len(data) < self.smallest.get(site, sys.maxsize):
            self.smallest[site] = len(data)
            path = self.path_of(site)
            path.write_bytes(data)
            path.with_suffix(".txt").write_text(
                f"{site}\n\n{''.join(traceback.format_exception(error, limit=-12))}",
                errors="backslashreplace",
            )

    def path_of(self, site):
        return self.failures / f"{hashlib.sha256(ascii(site).encode()).hexdigest()[:8]}{self.suffix}"

    def finish(self):
        for site in sorted(self.smallest):
            print(f"{self.path_of(site)}: {site!a}")
        print(
            f"{self.executions} executions in {time.process_time() - self.start:.0f} CPU seconds, "
            f"{self.accepted} accepted, {len(self.smallest)} kinds of failure",
            flush=True,
        )
        os._exit(bool(self.smallest))  # libFuzzer would take an exception for a crash


def _site_of(error):
    frames = [it for it in traceback.extract_tb(error.__traceback__) if "difftest" in Path(it.filename).parts]
    if not frames:
        return str(error.args[0])
    line = "" if isinstance(error, RecursionError | TimeoutError) else f":{frames[-1].lineno}"
    return f"{type(error).__name__} at {'/'.join(Path(frames[-1].filename).parts[-2:])}{line}"


def _time_out(*_):
    raise TimeoutError(f"an input took over {MOST_SECONDS_AN_INPUT} CPU seconds")


def main():
    parser = argparse.ArgumentParser("python -m tests.fuzzers", description=__doc__)
    parser.add_argument("reader", choices=["wasm", "wast", "ll", "mlir"])
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("difftest-out/readers"),
        help="keeps inputs between runs, and failures",
    )
    arguments = parser.parse_args()
    suffix = f".{arguments.reader}"

    with atheris.instrument_imports(include=["difftest"]):
        ir = language(IR_OF_SUFFIX[suffix])
    # Only now, so that the IR is instrumented and the generators are not.
    from tests.fuzzers import mutators, properties, seeds

    folders = [arguments.out / arguments.reader / name for name in ("inputs", "seeds", "failures")]
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    _, seed_folder, failures = folders
    if not any(seed_folder.iterdir()):
        for index, seed in enumerate(seeds.seeds(suffix)):
            (seed_folder / f"{index}{suffix}").write_bytes(seed)
    samples = [path.read_bytes() for path in sorted(seed_folder.iterdir())]
    mutator = mutators.BinaryMutator(samples) if suffix == ".wasm" else mutators.TextMutator(ir, samples)

    signal.signal(signal.SIGPROF, _time_out)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
    flags = [
        f"-max_len={MOST_INPUT_BYTES}",
        f"-artifact_prefix={failures}/",
        "-timeout=300",
        "-mutate_depth=2",
        "-entropic_scale_per_exec_time=1",
    ]
    run = Run(properties.check, suffix, arguments.seconds, failures)
    signal.signal(signal.SIGINT, run.stop)
    signal.signal(signal.SIGTERM, run.stop)
    flags += ["-handle_int=0", "-handle_term=0"]
    # The failures of earlier runs are inputs too, so a run is clean only once they are fixed.
    atheris.Setup([sys.argv[0], *flags, *map(str, folders)], run, custom_mutator=mutator)
    atheris.Fuzz()


main()
