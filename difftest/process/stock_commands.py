"""A command as a report gives it: under the names that its tools have here, and on one file."""

import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace

from difftest.process.command_lines import PLACEHOLDER, CommandLine, program_of
from difftest.process.commands import Finished
from difftest.process.janitor import scratch_folder
from difftest.process.tools import Tool, newest, tool_named

# Any other program of a user's is not asked for its version, since there is no telling what it would do.
STOCK_TOOLS = ("opt", "llc", "lli", "clang", "mlir-opt", "xdsl-opt", "wasm-opt", "wasmtime", "wasmer")
_THEN = "&&"


@dataclass(frozen=True)
class StockRun(Finished):
    is_last: bool  # whether it got to the last program
    outputs: dict[str, bytes]  # by suffix, the files that {out...} names


@dataclass(frozen=True)
class StockCommand:
    words: tuple[str, ...]
    is_installed: bool
    tool: Tool | None = None  # the first that has a version
    is_users: bool = False  # any other has flags from a stored file, so it runs away from the user's files

    @classmethod
    def here(cls, text: str, *, is_users: bool) -> "StockCommand":
        """A user's own command keeps the programs that it names."""
        words, tools = shlex.split(text), []
        starts = (at for at, before in enumerate([_THEN, *words[:-1]]) if before == _THEN)
        for at in (at for at in starts if not PLACEHOLDER.search(words[at])):
            tool = None if is_users else newest(words[at])
            words[at] = tool.name if tool else words[at]
            if not shutil.which(words[at]):
                return cls(tuple(shlex.split(text)), is_installed=False)
            if tool or program_of(words[at]) in STOCK_TOOLS:
                tools.append(tool or tool_named(words[at]))
        return cls(tuple(words), is_installed=True, tool=next(iter(tools), None), is_users=is_users)

    def for_a_shell(self, file: str) -> str:
        names = {self._input: file}
        return _joined(
            PLACEHOLDER.sub(lambda it: names.get(name := it["role"] + it["suffix"], name), word)
            for word in self.words
        )

    def run(self, file: str, text: str, seconds: float) -> StockRun:
        """Each program has `seconds` of CPU time."""
        line = _joined(self.words)
        with scratch_folder() as scratch:
            (scratch / self._input).write_text(text, encoding="utf-8")
            finished, is_last = CommandLine.parse(line).run_in(
                scratch, seconds, None if self.is_users else scratch
            )
            paths = (scratch / f"out{suffix}" for suffix in suffixes_in(line, "out"))
            outputs = {path.suffix: path.read_bytes() for path in paths if path.is_file()}
        finished = replace(
            finished,
            output=finished.output.replace(f"{scratch}/".encode(), b""),
            message=finished.message.replace(f" {self._input}", f" {file}"),
        )
        return StockRun(**vars(finished), is_last=is_last, outputs=outputs)

    @property
    def _input(self) -> str:
        return f"in{suffixes_in(' '.join(self.words), 'in')[0]}"


def suffixes_in(command: str, role: str) -> list[str]:
    return [it["suffix"] for it in PLACEHOLDER.finditer(command) if it["role"] == role]


def _joined(words: Iterable[str]) -> str:
    return " ".join(word if word == _THEN else _quoted(word) for word in words)


def _quoted(word: str) -> str:
    """`-passes='a<b>'` reads better than `'-passes=a<b>'`."""
    flag, equals, value = word.partition("=")
    return f"{flag}={shlex.quote(value)}" if equals and shlex.quote(flag) == flag else shlex.quote(word)
