"""What the oracles of the JavaScript engines have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import Module
from difftest.model.cases import Case
from difftest.model.verdicts import Difference
from difftest.oracles.engine import Engine
from difftest.oracles.javascript.scripts import scripts_of
from difftest.oracles.javascript.wrappers import call_wrapper, host_wrapper
from difftest.oracles.oracle import Options
from difftest.oracles.stock import Stock
from difftest.oracles.wasm_requests import wasm_request

_BYTES_PER_LINE = 48


class JavaScriptEngine(Engine):
    ir = "wasm"
    shells: Sequence[str]  # the programs in which the engine's maintainers run a script

    @abstractmethod
    def flags(self, options: Options) -> Sequence[str]:
        """What selects the tier in those shells."""

    def rehearses(self, options: Options) -> bool:
        """Whether code reaches the chosen tier only once it has run."""
        return False

    def request(self, case: Case[Module], options: Options, *, readable: bool) -> dict[str, Any]:
        """These engines have no text format, so modules are always in hexadecimal."""
        request = wasm_request(case, readable=False)
        request |= {**options, "flags": list(self.flags(options)), "rehearses": self.rehearses(options)}
        request["program"] = request["program"].hex("\n", -_BYTES_PER_LINE) + "\n"
        request["caller"] = wasm.encode(call_wrapper(case.program, request["functions"])).hex()
        if any(function.imported for function in case.program.functions):
            request["hosts"] = wasm.encode(host_wrapper(case.program)).hex()
        if "provider" in request:
            request["provider"] = request["provider"].hex()
        return request

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        return [
            Stock(run=" ".join([shell, *self.flags(options), "{in.js}"]), script=text, control=control)
            for text, control in scripts_of(self.request(case, options, readable=True), difference)
            for shell in self.shells
        ]
