"""Programs in the dialects that LLVM has no counterpart of, which are written without a sketch.

Each is defined on its calls by construction: the writer knows the range of every index.
"""

from difftest.generators.dialect.structured.kinds import KINDS, possible_kinds
from difftest.generators.dialect.structured.writer import Writer
from difftest.generators.profile import Profile
from difftest.ir import dialect
from difftest.ir.dialect.features import features_of
from difftest.model.cases import Call, Case
from difftest.model.choices import Choices

__all__ = ["KINDS", "draw_case", "possible_kinds"]

_TRIES = 12  # for functions that the profile turns down


def draw_case(choices: Choices, profile: Profile, kind: str) -> Case[dialect.Module] | None:
    """None if what the profile avoids leaves no such case."""
    recipe, module, calls = KINDS[kind], dialect.new_module(), list[Call]()
    left, tries, count = max(profile.size * recipe.share, 1), _TRIES, 0
    while left > 0 and tries:
        writer = Writer(choices, profile, f"f{count}")
        recipe.write(writer)
        its_calls, names = writer.finish(), [each.name for each in dialect.walk(writer.module)]
        if profile.avoid.isdisjoint(names) and features_of(writer.module) <= profile.features:
            module.body.set_operations(module.body.operations + writer.module.body.operations)
            calls += its_calls
            left, count = left - len(names), count + 1
        else:
            tries -= 1
    return Case("dialect", module, tuple(calls)) if count else None
