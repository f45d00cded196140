"""A command with `{passes}` in it, which stands for the passes that a case's file asks for."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from difftest.model.errors import UsageError
from difftest.oracles.llvmlite import passes
from difftest.routes.transforms.commands import CommandTransform

PASSES = "{passes}"
_OTHERWISE = "default<O2>"


@dataclass(frozen=True)
class CommandTemplate(CommandTransform):
    """Its text is always a whole command."""

    template: str = field(default="", kw_only=True)

    @classmethod
    def parse(cls, command: str, flavor: str = "") -> "CommandTemplate":
        plain = CommandTransform.parse(command, flavor)
        if plain.source != "llvm":
            raise UsageError(f"{PASSES} stands for LLVM's passes, so {command!r} must read LLVM IR")
        text = plain.text.replace(PASSES, _OTHERWISE)
        return cls(text, plain.source, plain.target, plain.form, plain.out_suffix, template=plain.text)

    @property
    def label(self) -> str:
        return self.template

    def running(self, pipeline: str) -> Self | None:
        """None if that names a pass which may change a program's meaning, or which the tool does not have."""
        if not (value := passes.passes_in(pipeline)):
            return None
        filled = replace(self, text=self.template.replace(PASSES, passes.pipeline_of(passes.split(value))))
        return filled if _works(filled) else None

    def named(self, name: str) -> Self | None:
        found = re.fullmatch(re.escape(self.template).replace(re.escape(PASSES), r"(\S+)"), name)
        filled = self.running(found[1]) if found else None
        return filled if filled and filled.name == name else None


@cache
def _works(command: CommandTemplate) -> bool:
    return command.takes_plain_programs
