"""`mlir-opt`, or a tool that is built on it, as a transform."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import Result, Status
from difftest.oracles.mlir.opt import CASES_AT_ONCE, SEPARATOR, UNVERIFIED, MlirOpt, refusal
from difftest.process.command_lines import program_of
from difftest.process.commands import Finished, split_command
from difftest.process.endings import is_orderly
from difftest.routes.transforms.commands import CommandTransform


def is_built_on_mlir(command: str) -> bool:
    name = program_of(command)
    return "{in.mlir" in command and name.endswith("-opt") and name != "xdsl-opt"


@dataclass(frozen=True)
class MlirCommand(CommandTransform):
    # By command and input. Each output is kept until it is asked for.
    _foreseen: dict[tuple[str, bytes], bytes] = field(
        default_factory=dict, kw_only=True, compare=False, repr=False
    )

    @property
    def _opt(self) -> MlirOpt:
        return MlirOpt(Path(split_command(self.text)[0]))

    @property
    def own_mlir_opt(self) -> MlirOpt | None:
        return self._opt if program_of(self.text) == "mlir-opt" else None

    @property
    def cases_at_once(self) -> int:
        return CASES_AT_ONCE if program_of(self.text) == "mlir-opt" and "&&" not in self.text else 1

    def foresee(self, programs: Sequence[object], limits: Limits) -> None:
        """Any that fail are left to be run alone."""
        inputs, separator = [*map(self.form.dump, programs)], f"{SEPARATOR}\n".encode()
        finished, output = self._with_flag("--split-input-file")._run_on(separator.join(inputs), limits)
        outputs = (output or b"").split(separator)
        self._foreseen.clear()
        if finished.exit_status in (0, 1) and len(outputs) == len(inputs):
            self._foreseen.update({(self.text, old): new for old, new in zip(inputs, outputs, strict=True)})

    def _run_on(self, data: bytes, limits: Limits) -> tuple[Finished, bytes | None]:
        output = self._foreseen.pop((self.text, data), b"")
        return (Finished(0, output, "", 0.0), output) if output else super()._run_on(data, limits)

    def _with_flag(self, flag: str) -> Self:
        first, *others = self.text.split(maxsplit=1)
        return replace(self, text=" ".join([first, flag, *others]))

    def _failure(self, data: bytes, finished: Finished, limits: Limits) -> Result:
        """Raises UnsupportedError if a pass declines the program, as any may."""
        if not is_orderly(finished.exit_status, finished.message):
            return super()._failure(data, finished, limits)
        unverified, _ = self._with_flag(UNVERIFIED)._run_on(data, limits)
        is_read = unverified.exit_status == 0 or self._opt.accepts(data.decode())
        has_sound_flags = unverified.exit_status == 0 or self._run_on(b"", limits)[0].exit_status == 0
        # Releases differ in what they read. Another tool's refusal may be its own reader's bug.
        if not has_sound_flags or not (is_read or self.own_mlir_opt):
            return super()._failure(data, finished, limits)
        result = refusal(finished.message, is_read=is_read, unverified=unverified)
        if result.status is Status.UNSUPPORTED:
            raise UnsupportedError(result.reason, result.detail)
        return result
