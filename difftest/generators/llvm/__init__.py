"""Random LLVM modules that are defined on their calls."""

from collections.abc import Mapping
from functools import lru_cache

from difftest.generators.llvm.grammar import grammar_for
from difftest.generators.llvm.modules import render
from difftest.generators.profile import Profile
from difftest.generators.ssa.cases import draw_case, draw_kind
from difftest.generators.ssa.kinds import possible_kinds
from difftest.ir.llvm import Module
from difftest.model.cases import Case
from difftest.model.choices import Choices

__all__ = ["generate", "kinds"]


@lru_cache(maxsize=64)
def kinds(profile: Profile) -> Mapping[str, int]:
    return possible_kinds(grammar_for(profile))


def generate(choices: Choices, profile: Profile) -> Case[Module]:
    kind = draw_kind(choices, kinds(profile), profile.kind)
    sketch, calls = draw_case(choices, grammar_for(profile), kind, profile.size)
    return Case("llvm", render(sketch, calls, choices, profile), calls)
