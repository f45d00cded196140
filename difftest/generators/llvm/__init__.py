"""Random LLVM modules that are defined on their calls."""

from difftest.generators.llvm.functions import render
from difftest.generators.llvm.grammar import grammar_for
from difftest.generators.profile import Profile
from difftest.generators.ssa.cases import draw_case
from difftest.ir.llvm import Module
from difftest.model.cases import Case
from difftest.model.choices import Choices

__all__ = ["generate"]


def generate(choices: Choices, profile: Profile) -> Case[Module]:
    sketch, calls = draw_case(choices, grammar_for(profile), profile.size)
    return Case("llvm", render(sketch, calls, choices, profile), calls)
