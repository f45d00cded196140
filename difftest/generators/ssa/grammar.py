"""What an IR lets a sketch use under one profile."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from difftest.generators.ssa.sketch import Structure
from difftest.model.values import Shape


class Ability(Enum):
    ODD_WIDTHS = auto()
    WIDE_INTEGERS = auto()
    VECTORS = auto()
    C_FLOATS = auto()  # of 32 and 64 bits
    UNORDERED_COMPARES = auto()
    SWITCHES = auto()
    UNSIGNED_FOR = auto()
    SEVERAL_RESULTS = auto()
    CALLS = auto()
    HOST_CALLS = auto()
    POINTERS = auto()  # an array can be chosen at run time, carried by a loop, and passed on
    VIEWS = auto()  # bytes can be accessed as any type, at any offset
    COPIED_ARGUMENTS = auto()
    CONSTRUCTORS = auto()
    LIBRARY = auto()  # C's
    WORLDS = auto()  # an export can take pointers


Need: TypeAlias = str | Structure | Ability  # a string is an operator


@dataclass(frozen=True, slots=True)
class Grammar:
    """Loop counters and guards use the most basic operators even if `operators` leaves them out."""

    operators: frozenset[str]  # those of the table, and the memory operations
    favoured: frozenset[str]  # of those, the ones to draw more often
    abilities: frozenset[Ability]
    structures: frozenset[Structure]
    float_widths: tuple[int, ...]
    flags: Mapping[str, tuple[str, ...]]  # by operator
    accepts: Callable[[str, Shape, Shape], bool]  # an operator, from one shape to another
    stray_poison: float  # the share of cases that may compute poison where it changes nothing
    special_floats: float  # the share of cases with signalling NaNs, and with infinities or NaNs in tables
    themes: Mapping[str, int]  # the weights of themes, and of kinds that have their own
    block_share: float  # of the cases of peepholes, those in which each has a block of its own
    movable_share: float  # how often a loop holds each thing that an optimiser would like to move out
    for_weight: int  # of plain counted loops, where all other loops together have 8
    spares_x87: bool = False  # whether results must keep out of x87 registers

    def supports(self, name: str, source: Shape, result: Shape) -> bool:
        return name in self.operators and self.accepts(name, source, result)

    def meets(self, need: Need) -> bool:
        return need in self.operators or need in self.structures or need in self.abilities
