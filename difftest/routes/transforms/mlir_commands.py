"""`mlir-opt`, or a tool that is built on it, as a transform."""

from dataclasses import dataclass, replace
from pathlib import Path

from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import Result, Status
from difftest.oracles.mlir.opt import UNVERIFIED, MlirOpt, refusal
from difftest.process.command_lines import program_of
from difftest.process.commands import Finished, split_command
from difftest.process.endings import is_orderly
from difftest.routes.transforms.commands import CommandTransform


def is_built_on_mlir(command: str) -> bool:
    name = program_of(command)
    return "{in.mlir" in command and name.endswith("-opt") and name != "xdsl-opt"


@dataclass(frozen=True)
class MlirCommand(CommandTransform):
    @property
    def _opt(self) -> MlirOpt:
        return MlirOpt(Path(split_command(self.text)[0]))

    @property
    def own_mlir_opt(self) -> MlirOpt | None:
        return self._opt if program_of(self.text) == "mlir-opt" else None

    def _failure(self, data: bytes, finished: Finished, limits: Limits) -> Result:
        """Raises UnsupportedError if a pass declines the program, as any may."""
        if not (
            is_orderly(finished.exit_status, finished.message)
            and self._opt.accepts(data.decode())
            and self._run_on(b"", limits)[0].exit_status == 0
        ):
            return super()._failure(data, finished, limits)
        first, *others = self.text.split(maxsplit=1)
        unverified, _ = replace(self, text=" ".join([first, UNVERIFIED, *others]))._run_on(data, limits)
        result = refusal(finished.message, is_read=True, unverified=unverified)
        if result.status is Status.UNSUPPORTED:
            raise UnsupportedError(result.reason, result.detail)
        return result
