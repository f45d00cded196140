"""Idioms that optimisers look for, whole or slightly off, for any IR's generator."""

from difftest.generators.idioms.algebra import draw_alphabet, invent_idiom
from difftest.generators.idioms.identities import draw_identities
from difftest.generators.idioms.instances import draw_idiom, instantiate
from difftest.generators.idioms.rows import Idiom, all_idioms, read_rows
from difftest.generators.idioms.terms import COMPARISONS, CONVERSIONS, ISA, Emitter, Term, emit

__all__ = [
    "COMPARISONS",
    "CONVERSIONS",
    "ISA",
    "Emitter",
    "Idiom",
    "Term",
    "all_idioms",
    "draw_alphabet",
    "draw_identities",
    "draw_idiom",
    "emit",
    "instantiate",
    "invent_idiom",
    "read_rows",
]
