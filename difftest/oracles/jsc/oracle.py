"""The `jsc` oracle. Its releases are those of WebKitGTK."""

import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from difftest.ir.wasm import Module
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome
from difftest.model.quirks import Quirk
from difftest.model.verdicts import Difference, Failure
from difftest.oracles.javascript.oracle import JavaScriptEngine
from difftest.oracles.oracle import Option, Options
from difftest.oracles.program_engine import ProgramEngine
from difftest.oracles.wasm_requests import WASM_3


def _thresholds(tier: str, count: int) -> list[str]:
    return [f"--thresholdFor{tier}Optimize{when}={count}" for when in ("AfterWarmUp", "Soon")]


_FLAGS = {
    "omg": [*_thresholds("BBQ", 0), *_thresholds("OMG", 0)],
    "bbq": [*_thresholds("BBQ", 0), "--useOMGJIT=0"],
    "ipint": ["--useBBQJIT=0", "--useOMGJIT=0"],
    "mixed": [*_thresholds("BBQ", 20), *_thresholds("OMG", 40)],
}
_MANY_LOCALS = 1000
_FEATURES = WASM_3 - {"memory64", "multi_memory", "relaxed_simd"} | {"threads", "legacy_exceptions"}
_PRINT_RELEASE = """import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
print(*(library[f"jsc_get_{part}_version"]() for part in ("major", "minor", "micro")), sep=".")"""


class JavaScriptCore(JavaScriptEngine, ProgramEngine):
    name = program = package = "jsc"
    summary = "JavaScriptCore, Safari's engine"
    advice = (
        "On Debian 12: sudo apt-get install libjavascriptcoregtk-4.0-bin (later: libjavascriptcoregtk-bin)"
    )
    quirks = frozenset({Quirk.MIXED_EXCEPTIONS})
    oldest_release = "2.50"
    driver = Path(__file__).with_name("driver.py")
    shells = ("jsc",)

    def release_of(self, program: str) -> str:
        """The shell does not say, but WebKitGTK's library does."""
        linked = _output("ldd", program) if sys.platform == "linux" else ""
        library = re.search(r"=> (.*libjavascriptcoregtk\S*)", linked)
        return _output(sys.executable, "-I", "-c", _PRINT_RELEASE, library[1]) if library else ""

    @property
    def options(self) -> Sequence[Option]:
        return (
            Option("tier", "the tier that runs all code; `mixed` moves up within a few calls", tuple(_FLAGS)),
        )

    def features(self, options: Options) -> frozenset[str]:
        return _FEATURES - {"simd"} if options["tier"] == "ipint" else _FEATURES

    def variations(self) -> Sequence[Options]:
        return [{"tier": tier} for tier in _FLAGS]

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        """One tier says more than `mixed`."""
        return option.values[: option.values.index(value)]

    def flags(self, options: Options) -> Sequence[str]:
        return ["--useConcurrentJIT=0", *_FLAGS[options["tier"]]]

    def rehearses(self, options: Options) -> bool:
        return options["tier"] == "omg"

    def excuse(
        self,
        case: Case[Module],
        options: Options,
        limits: Limits,
        difference: Difference,
        is_right: Callable[[Outcome], bool],
    ) -> str:
        """OMG compiles within a call, and has taken half a minute over 4,200 locals and a few handlers."""
        is_crowded = any(len(it.locals) > _MANY_LOCALS for it in case.program.functions)
        if difference.failure is Failure.HANG and options["tier"] in ("omg", "mixed") and is_crowded:
            return f"a function of over {_MANY_LOCALS:,} locals, which OMG is slow to compile"
        return ""


def _output(*command: str) -> str:
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", check=False
    ).stdout.strip()
