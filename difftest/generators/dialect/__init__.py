"""Random modules of the dialect IR that are defined on their calls."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from difftest.generators.dialect import structured
from difftest.generators.dialect.functions import render
from difftest.generators.dialect.grammar import grammar_for
from difftest.generators.profile import Profile
from difftest.generators.ssa.cases import draw_case, draw_kind
from difftest.generators.ssa.kinds import possible_kinds, theme_of
from difftest.ir.dialect import Module
from difftest.model.cases import Case
from difftest.model.choices import Choices

__all__ = ["generate", "kinds"]


@lru_cache(maxsize=64)
def kinds(profile: Profile) -> Mapping[str, int]:
    """A theme of sketches counts as one. LLVM's passes tell its kinds apart, and an aim must try each."""
    themes = {theme: sum(weights.values()) for theme, weights in _sketched(profile).items()}
    return themes | structured.possible_kinds(profile)


@lru_cache(maxsize=64)
def _sketched(profile: Profile) -> Mapping[str, Mapping[str, int]]:
    grammar, themes = grammar_for(profile), defaultdict[str, dict[str, int]](dict)
    for kind, weight in possible_kinds(grammar).items():
        themes[theme_of(kind, grammar)][kind] = weight
    return dict(themes)


def generate(choices: Choices, profile: Profile) -> Case[Module]:
    kind = draw_kind(choices, kinds(profile), profile.kind)
    if kind in structured.KINDS and (case := structured.draw_case(choices, profile, kind)):
        return case
    kind = draw_kind(choices, _sketched(profile).get(kind) or possible_kinds(grammar_for(profile)), "")
    # Every literal becomes an operation of its own.
    sketch, calls = draw_case(choices, grammar_for(profile), kind, profile.size * 3 // 4)
    return Case("dialect", render(sketch, choices, profile), calls)
