"""Faults of single tools that so many cases would meet that they would drown every other finding.

An oracle lists its own, and the generators work around those of the oracles that a case is for.
"""

from enum import Enum, auto


class Quirk(Enum):
    X87_RESULTS = auto()  # a struct's third and fourth float are returned by the x87, which quiets a NaN
    RARE_FLOAT_CALLS = auto()  # `lround` of a half, and most intrinsics on fp128, call the wrong routine
    WIDE_FLOAT_CALLS = auto()  # its library cannot convert between a float and an integer of over 64 bits
    HEX_FLOATS = auto()  # it misreads the floats that MLIR writes in hex: signalling NaNs, and some in tables
    MIXED_EXCEPTIONS = auto()  # it refuses a module that has both `try` and `try_table`


LLVM_ON_X86 = frozenset({Quirk.X87_RESULTS, Quirk.RARE_FLOAT_CALLS})
