"""The built-in interpreters, as oracles for lowered and transformed programs."""

import importlib.metadata
from dataclasses import replace
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome, Result
from difftest.oracles.oracle import Options, Oracle


class Interpreter(Oracle):
    summary = "difftest's own interpreter"

    @property
    def version(self) -> str:
        return importlib.metadata.version("difftest")

    def features(self, options: Options) -> frozenset[str]:
        return language(self.ir).features

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        if compile_only:
            return Outcome((Result(),))
        # A lowered call takes more frames than its source, as it takes more steps.
        return language(self.ir).interpret(case, replace(limits, call_depth=2 * limits.call_depth))


class WasmInterpreter(Interpreter):
    name, ir = "interp-wasm", "wasm"


class LlvmInterpreter(Interpreter):
    name, ir = "interp-llvm", "llvm"
    takes_worlds = True


class DialectInterpreter(Interpreter):
    name, ir = "interp-dialect", "dialect"
