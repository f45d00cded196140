"""Engines that are programs on PATH, and not packages of Python."""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.version import Version

from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.verdicts import Difference
from difftest.oracles.engine import Engine
from difftest.oracles.oracle import Options
from difftest.oracles.repro import standalone_script
from difftest.process.tools import tool_named

_UNNUMBERED = "0"  # the release of a build that names none, which is taken to be new


class ProgramEngine(Engine):
    """Its driver starts the program through `oracles.children`. Only the installed release can run."""

    program: str
    is_on_path = True
    advice: str  # on how to install it

    def release_of(self, program: str) -> str:
        """Given its path; "" if it names none."""
        return tool_named(program).number

    @cached_property
    def _installed_version(self) -> str | None:
        found = shutil.which(self.program)
        return found and str(Version(self.release_of(found) or _UNNUMBERED))

    @property
    def version(self) -> str:
        if version := self.release or self._installed_version:
            return version
        raise UsageError(f"{self.program} is not on PATH. {self.advice}")

    def is_at_least(self, release: str) -> bool:
        return self.version == _UNNUMBERED or super().is_at_least(release)

    @cached_property
    def packages(self) -> Path | None:
        if self.version != self._installed_version:
            found = f"is release {self._installed_version}" if self._installed_version else "is missing"
            raise UsageError(
                f"difftest cannot install {self.name} {self.version}, and the one on PATH {found}"
            )
        if not self.is_at_least(self.oldest_release):
            raise UsageError(
                f"{self.name} is supported from release {self.oldest_release}, and the one on PATH is"
                f" {self.version}. {self.advice}"
            )
        return None

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        request = self.request(case, options, readable=True)
        needs = f"only `{self.program}` on PATH."
        return standalone_script(f"{self.name} {self.version}", self.driver, request, difference, needs)
