"""A command that only compiles, as an oracle. It passes a program if it exits with 0."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from difftest.ir.language import BINARY_SUFFIXES, IR_OF_SUFFIX, flavor_named, language
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS, Limits
from difftest.model.outcomes import Outcome, Result, Status
from difftest.model.verdicts import Difference
from difftest.oracles.backends.refusals import stated_limit
from difftest.oracles.capabilities.survey import TABLES, Reception, Survey, case_of_samples
from difftest.oracles.cmd.machines import Machine
from difftest.oracles.oracle import Options, Oracle
from difftest.oracles.registry import COMPILER_PREFIX
from difftest.oracles.stock import Stock
from difftest.process.command_lines import PLACEHOLDER, CommandLine
from difftest.process.endings import abnormal_end, is_orderly, stated_lack
from difftest.process.janitor import scratch_folder

_SUFFIXES = (".ll", ".bc", ".wat", ".wasm", ".mlir")
_NO_PROGRAM = b"\0(this is no program\n"


class CompilerOracle(Oracle):
    summary = "any command that compiles a program"
    takes_worlds = True

    def __init__(self, command: str) -> None:
        super().__init__()
        found = (it for it in PLACEHOLDER.finditer(command) if it["role"] == "in")
        inputs = {(it["suffix"], it["flavor"] or "") for it in found}
        if len(inputs) != 1 or min(inputs)[0] not in _SUFFIXES:
            names = ", ".join(f"{{in{it}}}" for it in _SUFFIXES)
            raise UsageError(
                f"the command {command!r} needs one of {names}, for the program that it compiles"
            )
        self._suffix, flavor = min(inputs)
        self.name, self.ir = f"{COMPILER_PREFIX}{command}", IR_OF_SUFFIX[self._suffix]
        self._command, self._line, self._flavor_name = command, CommandLine.parse(command), flavor
        self._offered = flavor_named(flavor, self.ir).features if flavor else language(self.ir).features
        self._machine = Machine.named_in(command, self.ir)
        self.quirks = self._machine.quirks(runs=False)

    def prepare(self) -> None:
        _ = self._features

    def features(self, options: Options) -> frozenset[str]:
        return self._features

    def lacking_operators(self, options: Options) -> frozenset[str]:
        return self._machine.lacking_operators

    def triple(self, options: Options) -> str:
        return self._machine.triple

    def only_compiles(self, options: Options) -> bool:
        return True

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        return Outcome((self._compile(self._dumped(case.program), limits),))

    def stock(self, case: Case[Any], options: Options, difference: Difference) -> Sequence[Stock]:
        return [] if self._suffix in BINARY_SUFFIXES else [Stock(compile=self._command)]

    def _dumped(self, program: object) -> bytes:
        ir = language(self.ir)
        if self._flavor_name:
            return flavor_named(self._flavor_name, self.ir).format(program).encode()
        return ir.encode(program) if self._suffix in BINARY_SUFFIXES else ir.format_program(program).encode()

    def _compile(self, program: bytes, limits: Limits = FUZZ_LIMITS) -> Result:
        with scratch_folder() as scratch:
            (scratch / f"in{self._suffix}").write_bytes(program)
            finished, _ = self._line.run_in(scratch, limits.engine_seconds)
        if finished.exit_status == 0:
            return Result()
        ending = abnormal_end(finished.exit_status, finished.message)
        if ending.status is not Status.CRASHED:
            return ending
        is_refusal = is_orderly(finished.exit_status, finished.message)
        if limit := stated_limit(ending) or (is_refusal and stated_lack(ending.detail)):
            return Result(Status.UNSUPPORTED, reason=f"the command says: {limit}", detail=ending.detail)
        return Result(Status.REJECTED, detail=ending.detail) if is_refusal else ending

    def _receive(self, sample: Case[Any]) -> Reception:
        """To refuse the simplest use of a feature is to lack it. To crash on it is a bug."""
        status = self._compile(self._dumped(sample.program)).status
        if status is Status.RETURNED:
            return Reception.TAKEN
        return Reception.REFUSED if status in (Status.REJECTED, Status.UNSUPPORTED) else Reception.BROKE

    @cached_property
    def _features(self) -> frozenset[str]:
        """A command that cannot fail, or cannot pass, would make every verdict worthless."""
        plain = self._compile(self._dumped(case_of_samples(self.ir, [TABLES[self.ir].PLAIN]).program))
        if plain.status is not Status.RETURNED:
            said = " ".join(plain.detail.split())[:300] or plain.reason
            raise UsageError(f"{self.name} fails even on a function that only returns its argument: {said}")
        if self._compile(_NO_PROGRAM).status is Status.RETURNED:
            raise UsageError(f"{self.name} compiles nothing: it exits with 0 on a file that is no program")
        offered = self._offered - self._machine.lacking_features(runs=False)
        return offered - Survey(self.ir, self._receive, in_part=True).refused(offered)
