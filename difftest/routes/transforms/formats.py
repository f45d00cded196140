"""The form in which a program goes to a transform, as a placeholder such as `{in.ll:mini}` names it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from difftest.ir.language import IR_OF_SUFFIX, flavor_named, language
from difftest.ir.run_lines import format_run_lines
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.routes.case_files import dump_case

SUFFIXES = (".wasm", ".wat", ".ll", ".bc", ".mlir")
TEXT_SUFFIX = {"wasm": ".wat", "llvm": ".ll", "dialect": ".mlir"}


@dataclass(frozen=True)
class ProgramFormat:
    suffix: str
    flavor: str = ""

    def __post_init__(self) -> None:
        if self.suffix not in SUFFIXES:
            raise UsageError(
                f"a transform cannot read or write {self.suffix}; choose from {', '.join(SUFFIXES)}"
            )
        if self.flavor and (wanted := TEXT_SUFFIX[flavor_named(self.flavor, self.ir).ir]) != self.suffix:
            raise UsageError(f"the {self.flavor} flavor is one of {wanted} files, and not of {self.suffix}")

    @classmethod
    def of(cls, placeholder: re.Match[str]) -> "ProgramFormat":
        return cls(placeholder["suffix"], placeholder["flavor"] or "")

    def __str__(self) -> str:
        return f"{{in{self.suffix}{f':{self.flavor}' * bool(self.flavor)}}}"

    @property
    def ir(self) -> str:
        return IR_OF_SUFFIX[self.suffix]

    @property
    def features(self) -> frozenset[str]:
        return flavor_named(self.flavor, self.ir).features if self.flavor else language(self.ir).features

    def flavored(self, flavor: str) -> "ProgramFormat":
        """A flavor that the placeholder names itself wins."""
        return replace(self, flavor=self.flavor or flavor)

    def dump(self, program: object) -> bytes:
        if self.flavor:
            return flavor_named(self.flavor, self.ir).format(program).encode()
        return dump_case(Case(self.ir, program), self.suffix)

    def dump_case(self, case: Case[Any]) -> bytes:
        """Flavored text, with the calls as comments."""
        ir = language(self.ir)
        return (
            self.dump(case.program)
            + format_run_lines(case.calls, ir.comment, ir.exports(case.program)).encode()
        )
