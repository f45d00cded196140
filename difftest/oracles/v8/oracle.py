"""The `v8` oracle. Its releases are those of mini-racer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Module
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.quirks import Quirk
from difftest.oracles.engine import Engine
from difftest.oracles.oracle import Option, Options
from difftest.oracles.v8.wrappers import call_wrapper, host_wrapper
from difftest.oracles.wasm_requests import wasm_request
from difftest.process.worker import Answer, shared_worker

_DRIVERS = {"optimising": "optimising_driver.py", "baseline": "driver.py"}
_FEATURES = wasm.FEATURES - {
    "memory_control",
    "shared_everything_threads",
    "wide_arithmetic",
    "libc",
    "embedder",
}
_BYTES_PER_LINE = 48


class V8(Engine):
    name = extra = "v8"
    package = "mini-racer"
    ir = "wasm"
    summary = "Chrome's engine"
    quirks = frozenset({Quirk.MIXED_EXCEPTIONS})
    oldest_release = "0.14.1"
    driver = Path(__file__).with_name("driver.py")

    @property
    def options(self) -> Sequence[Option]:
        return (Option("compiler", "TurboFan or Liftoff, for all code", tuple(_DRIVERS)),)

    def features(self, options: Options) -> frozenset[str]:
        return _FEATURES

    def variations(self) -> Sequence[Options]:
        return ({"compiler": "baseline"},)

    def ask(self, request: Mapping[str, Any], limits: Limits) -> Answer:
        driver = self.driver.with_name(_DRIVERS[request["compiler"]])
        return shared_worker(driver, self._packages).ask(request, limits.engine_seconds)

    def request(self, case: Case[Module], options: Options, *, readable: bool) -> dict[str, Any]:
        """V8 has no text format, so modules are always in hexadecimal."""
        request = wasm_request(case, readable=False)
        request["compiler"] = options["compiler"]
        request["program"] = request["program"].hex("\n", -_BYTES_PER_LINE) + "\n"
        request["caller"] = wasm.encode(call_wrapper(case.program, request["functions"])).hex()
        if any(function.imported for function in case.program.functions):
            request["hosts"] = wasm.encode(host_wrapper(case.program)).hex()
        if "provider" in request:
            request["provider"] = request["provider"].hex()
        return request
