"""The user's command, as one that runs a script and says whether its checks hold."""

from dataclasses import dataclass

from difftest.ir.language import IR_OF_SUFFIX, Flavor, flavor_named
from difftest.model.errors import UsageError
from difftest.process.command_lines import PLACEHOLDER, CommandLine
from difftest.process.endings import is_orderly
from difftest.process.janitor import scratch_folder

SUFFIXES = (".wast", ".ll")
_OUTPUT_LINES, _OUTPUT_LENGTH = 4, 2000  # of the end of standard output, where a runner says what failed


@dataclass(frozen=True)
class Ending:
    """How the first program to fail ended, or else the last."""

    exit_status: int | None  # as `Finished` has it
    errors: str
    output: bytes
    is_last: bool

    @property
    def passed(self) -> bool:
        return self.exit_status == 0

    @property
    def is_orderly(self) -> bool:
        return is_orderly(self.exit_status, self.errors)

    @property
    def message(self) -> str:
        lines = self.output[-_OUTPUT_LENGTH:].decode(errors="replace").splitlines()[-_OUTPUT_LINES:]
        return "\n".join([self.errors.strip(), *lines]).strip()


@dataclass(frozen=True)
class Pipeline:
    line: CommandLine
    suffix: str
    flavor_name: str

    @classmethod
    def parse(cls, text: str) -> "Pipeline":
        inputs = {
            (it["suffix"], it["flavor"] or "") for it in PLACEHOLDER.finditer(text) if it["role"] == "in"
        }
        if len(inputs) != 1 or min(inputs)[0] not in SUFFIXES:
            raise UsageError(
                f"the command {text!r} needs {{in.wast}} or {{in.ll}}, for the case that it runs"
            )
        pipeline = cls(CommandLine.parse(text), *min(inputs))
        _ = pipeline.flavor  # an unknown one is the user's to know at once
        return pipeline

    @property
    def ir(self) -> str:
        return IR_OF_SUFFIX[self.suffix]

    @property
    def flavor(self) -> Flavor | None:
        return flavor_named(self.flavor_name, self.ir) if self.flavor_name else None

    def run(self, script: str, seconds: float) -> Ending:
        """Each program has `seconds` of CPU time."""
        with scratch_folder() as scratch:
            (scratch / f"in{self.suffix}").write_text(script, encoding="utf-8")
            finished, is_last = self.line.run_in(scratch, seconds)
        output = finished.output.replace(f"{scratch}/".encode(), b"")
        return Ending(finished.exit_status, finished.message, output, is_last)
