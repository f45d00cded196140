"""Random LLVM modules that are defined on their calls."""

from collections.abc import Mapping
from functools import lru_cache

from difftest.generators.llvm.grammar import grammar_for
from difftest.generators.llvm.modules import render
from difftest.generators.llvm.spaces import calls_for
from difftest.generators.profile import Profile
from difftest.generators.promises import add_promises
from difftest.generators.ssa.cases import draw_case, draw_kind
from difftest.generators.ssa.kinds import KINDS, possible_kinds
from difftest.ir.llvm import Module
from difftest.model.cases import Case
from difftest.model.choices import Choices

__all__ = ["generate", "kinds"]

# The shares of cases that get true promises, which cost several runs. Peepholes have their flags already.
_PROMISES_IN_PEEPHOLES, _PROMISES_ELSEWHERE = 0.05, 0.3


@lru_cache(maxsize=64)
def kinds(profile: Profile) -> Mapping[str, int]:
    return possible_kinds(grammar_for(profile))


def generate(choices: Choices, profile: Profile) -> Case[Module]:
    kind = draw_kind(choices, kinds(profile), profile.kind)
    sketch, calls = draw_case(choices, grammar_for(profile), kind, profile.size)
    module = render(sketch, calls, choices, profile)
    case = Case("llvm", module, calls_for(module, calls))
    share = _PROMISES_IN_PEEPHOLES if KINDS[kind].is_bundled else _PROMISES_ELSEWHERE
    return add_promises(case, choices, profile) if choices.chance(share) else case
