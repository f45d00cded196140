"""A program that the user gives as the result of a transform that is not run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from difftest.ir.language import language
from difftest.lowerings.lowering import Lowered
from difftest.model.cases import Case
from difftest.model.errors import InvalidError, UnsupportedError, UsageError
from difftest.model.limits import Limits
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import OTHER_CONVENTION, ToolRun, same_meaning
from difftest.routes.transforms import Transform
from difftest.routes.transforms.calling import verified
from difftest.routes.transforms.formats import TEXT_SUFFIX, ProgramFormat


@dataclass(frozen=True, eq=False)
class Given(Transform):
    """Stands for the tool that made a program, so that the program is judged as any transform's output is."""

    output: ToolRun
    twins: Mapping[str, str] = field(default_factory=dict)  # the function that stands for another in it

    def run(self, program: object, limits: Limits) -> ToolRun:
        if self.output.program is not None:
            verified(self.output.program, ProgramFormat(TEXT_SUFFIX[self.source]))
        return self.output

    def apply(self, case: Case[Any], limits: Limits) -> Lowered[Any]:
        try:
            return super().apply(case, limits)
        except UnsupportedError as error:
            if error.construct != OTHER_CONVENTION:
                raise
            # There is no tool that could be given the callers too.
            raise UnsupportedError(f"a comparison with {OTHER_CONVENTION}") from None

    def on_output(self, case: Case[Any], program: object, run: ToolRun | None) -> Lowered[Any]:
        calls = (replace(call, function=self.twins.get(call.function, call.function)) for call in case.calls)
        return same_meaning(replace(case, calls=tuple(calls)), program, run)

    @property
    def route(self) -> Route:
        return Route((self,), interpreter_of(self.source))


def twins_in(case: Case[Any]) -> dict[str, str]:
    """Of a file that has both sides: `tgt` stands for `src`, `tgt_2` for `src_2`, and so on."""
    exports = language(case.ir).exports(case.program)
    twins = {name: re.sub("^src", "tgt", name) for name in exports if name.startswith("src")}
    twins = {source: target for source, target in twins.items() if target in exports}
    if not twins:
        raise UsageError("give a second file, or one that exports both `src` and `tgt`")
    for source, target in twins.items():
        if exports[source] != exports[target]:
            raise InvalidError(f"`{source}` and `{target}` have different types")
    return twins
