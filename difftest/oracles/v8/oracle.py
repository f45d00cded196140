"""The `v8` oracle. Its releases are those of mini-racer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from difftest.model.limits import Limits
from difftest.model.quirks import Quirk
from difftest.oracles.javascript.oracle import JavaScriptEngine
from difftest.oracles.oracle import Option, Options
from difftest.oracles.wasm_requests import WASM_3
from difftest.process.worker import Answer, shared_worker

_ONE_TIER = "--no-wasm-lazy-compilation", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering"
_FLAGS = {"optimising": ("--no-liftoff", *_ONE_TIER), "baseline": ("--liftoff", *_ONE_TIER)}
_FEATURES = WASM_3 | {"threads", "legacy_exceptions"}


class V8(JavaScriptEngine):
    name = extra = "v8"
    package = "mini-racer"
    summary = "Chrome's engine"
    quirks = frozenset({Quirk.MIXED_EXCEPTIONS})
    oldest_release = "0.14.1"
    driver = Path(__file__).with_name("driver.py")
    shells = ("d8", "node")

    @property
    def options(self) -> Sequence[Option]:
        return (Option("compiler", "TurboFan or Liftoff, for all code", tuple(_FLAGS)),)

    def features(self, options: Options) -> frozenset[str]:
        return _FEATURES

    def variations(self) -> Sequence[Options]:
        return ({"compiler": "baseline"},)

    def flags(self, options: Options) -> Sequence[str]:
        return _FLAGS[options["compiler"]]

    def ask(self, request: Mapping[str, Any], limits: Limits) -> Answer:
        """V8's flags hold for a whole process."""
        worker = shared_worker(self.driver, self.packages, purpose=request["compiler"])
        return worker.ask(request, limits.engine_seconds)
