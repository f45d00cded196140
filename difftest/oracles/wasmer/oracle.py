"""The `wasmer` oracle."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Module
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.verdicts import Difference
from difftest.oracles.cmd.wast_hosts import importing_by_position
from difftest.oracles.oracle import Option, Options
from difftest.oracles.program_engine import ProgramEngine
from difftest.oracles.stock import Stock
from difftest.oracles.wasm_requests import REFERENCE, WASM_2, wasm_request
from difftest.oracles.wasmer.callers import with_callers
from difftest.oracles.wasmer.reporters import host_module, viewer_module

_FEATURES = {
    "cranelift": WASM_2 | {"threads", "exceptions"},
    "llvm": WASM_2 | {"threads", "exceptions"},
    "singlepass": WASM_2 - {"simd"} | {"threads"},
}


class Wasmer(ProgramEngine):
    name = program = package = "wasmer"
    ir = "wasm"
    summary = "Wasmer's runtime"
    advice = "From conda-forge: micromamba install -c conda-forge wasmer"
    oldest_release = "7.0.1"
    driver = Path(__file__).with_name("driver.py")

    @property
    def options(self) -> Sequence[Option]:
        return (
            Option("backend", "the compiler", tuple(_FEATURES)),
            Option("verify", "the compiler's own verifier", ("off", "on")),
        )

    def features(self, options: Options) -> frozenset[str]:
        return _FEATURES[options["backend"]]

    def variations(self) -> Sequence[Options]:
        return [{"backend": backend, "verify": "on"} for backend in _FEATURES]

    def request(self, case: Case[Module], options: Options, *, readable: bool) -> dict[str, Any]:
        module = case.program
        request = wasm_request(case, readable=readable)
        for name, args in request["calls"]:
            if any(
                arg and it == REFERENCE for arg, it in zip(args, request["functions"][name][0], strict=True)
            ):
                raise UnsupportedError("a host reference as an argument")
        adapted = with_callers(importing_by_position(module), request["functions"])
        dump = wasm.format_module if readable else wasm.encode
        request["program"] = dump(adapted)
        if module.start is not None:
            request["inert"] = dump(replace(adapted, start=None))
        if any(function.imported for function in module.functions):
            request["hosts"] = host_module(module)
        request["viewer"] = viewer_module(module, request["functions"])
        return request | {"flags": [*_flags(options), "--compiler-threads=1"]}

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        return [Stock(run=" ".join(["wasmer wast", *_flags(options), "{in.wast}"]))]


def _flags(options: Options) -> list[str]:
    return [f"--{options['backend']}", *["--enable-verifier"] * (options["verify"] == "on")]
