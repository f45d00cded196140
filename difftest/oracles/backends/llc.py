"""The `llc` oracle: the user's own build of LLVM's back ends."""

import functools
from typing import Any

from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.verdicts import Difference
from difftest.oracles.backends.oracle import BackEndOracle
from difftest.oracles.backends.table import BACK_ENDS, X86_64
from difftest.oracles.oracle import Options
from difftest.process.tools import Tool, chosen


class Llc(BackEndOracle):
    name = package = "llc"
    summary = "the back ends of the llc on PATH"
    oldest_release = "15"
    is_on_path = True

    @functools.cached_property
    def _tool(self) -> Tool:
        """A stored finding names a release, and never a path."""
        major = (self.release or "").partition(".")[0]
        tool = chosen("llc", major)
        if tool is None or tool.release < [int(self.oldest_release)]:
            found = f", and {tool.name} is {tool.version}" if tool else ""
            raise UsageError(
                f"no llc {major or f'{self.oldest_release} or later'} is on PATH{found}. Put your build's"
                f" bin folder first on it; or on Debian or Ubuntu: sudo apt-get install llvm-{major or 19}"
            )
        return tool

    @property
    def llc(self) -> str:
        return self._tool.path

    @property
    def version(self) -> str:
        return self._tool.number

    llvm_version = version

    @property
    def major(self) -> int:
        return self._tool.release[0]

    @functools.cached_property
    def packages(self) -> None:
        return None

    def for_settings(self, settings: Options) -> "Llc":
        target = settings.get("target", X86_64)
        return _llc_for(self.release, target) if target in BACK_ENDS else self

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        """The report has the commands."""
        return None


_llc_for = functools.cache(Llc)
