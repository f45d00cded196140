"""A cheap engine with planted bugs: the reference interpreter, except on programs with certain operators.

Release 1.0 has both bugs, 2.0 has neither, and in 3.0 the crash is back. 4.0 hangs, and 5.0 is flaky.
6.0 and 7.0 have two tiers, and the wrong trap in one of them and in both.
"""

import contextlib
import os
import signal
import time
from dataclasses import replace
from pathlib import Path

from difftest.findings.trigger import shape_of
from difftest.ir.language import language
from difftest.model.outcomes import Outcome, Result, Status, Trap
from difftest.oracles.engine import Engine, outcome_of
from difftest.oracles.oracle import Option

CRASHES_ON, TRAPS_ON = "i.popcnt", "i.rotr"
PANIC = "panicked at src/bits.rs:7: <script>\x1b[0m ``` ]]> & more"
WASM = language("wasm")


class Toy(Engine):
    name, package, ir = "toy", "toy-engine", "wasm"
    summary = "an engine with planted bugs"
    oldest_release = "1.0"
    driver = Path(__file__)
    packages = None

    @property
    def options(self):
        return [Option("tier", "", ("base", "fast"))] if self.is_at_least("6.0") else []

    def features(self, options):
        return frozenset()

    def request(self, case, options, *, readable):
        return {}

    def repro_script(self, case, options, difference):
        return None

    def run(self, case, options, limits, *, compile_only):
        operators = shape_of(case)
        if CRASHES_ON in operators:
            if _take_token("TOY_DIES"):
                os.kill(os.getpid(), signal.SIGKILL)
            if self.version in ("1.0", "3.0") or (self.version == "5.0" and _take_token("TOY_FLAKES")):
                return Outcome((Result(Status.CRASHED, reason="SIGABRT", detail=PANIC),))
            if self.version == "4.0":
                return outcome_of(self.ask({}, replace(limits, engine_seconds=0.005)))
        if compile_only:
            return Outcome((Result(),))
        traps = self.version in ("1.0", "7.0") or options.get("tier") == "base"
        if TRAPS_ON in operators and traps and case.calls:
            results = WASM.interpret(replace(case, calls=()), limits).results
            return Outcome((*results, Result(Status.TRAPPED, traps=(Trap.UNREACHABLE,))))
        return WASM.interpret(case, limits)


def _take_token(variable):
    """True for one caller only, of all processes, if the variable names a file."""
    with contextlib.suppress(KeyError, FileNotFoundError):
        Path(os.environ[variable]).unlink()
        return True
    return False


def run(request):
    """As a driver, it never answers."""
    time.sleep(3600)
