"""The `spidermonkey` oracle. Its releases are those of PythonMonkey."""

from collections.abc import Sequence
from pathlib import Path

from difftest.oracles.javascript.oracle import JavaScriptEngine
from difftest.oracles.oracle import Option, Options
from difftest.oracles.wasm_requests import WASM_3

_FEATURES = WASM_3 | {"threads", "legacy_exceptions", "wide_arithmetic"}


class SpiderMonkey(JavaScriptEngine):
    name = extra = "spidermonkey"
    package = "pythonmonkey"
    needs_dependencies = False  # one of which has no wheel
    summary = "Firefox's engine"
    oldest_release = "1.5.1"
    driver = Path(__file__).with_name("driver.py")
    shells = ("js",)

    @property
    def options(self) -> Sequence[Option]:
        return (
            Option("compiler", "the optimising compiler or the quick one, for all code", ("ion", "baseline")),
        )

    def features(self, options: Options) -> frozenset[str]:
        return _FEATURES

    def variations(self) -> Sequence[Options]:
        return ({"compiler": "baseline"},)

    def flags(self, options: Options) -> Sequence[str]:
        return (f"--wasm-compiler={options['compiler']}",)
