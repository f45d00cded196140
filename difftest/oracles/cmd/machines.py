"""The machine that a command compiles LLVM IR for, as far as its words say."""

import contextlib
from dataclasses import dataclass

from difftest.ir.llvm.features import FEATURES
from difftest.ir.target import target_for
from difftest.model.errors import UnsupportedError
from difftest.model.quirks import Quirk
from difftest.oracles.backends.settings import features_of, quirks_of
from difftest.oracles.backends.table import BACK_ENDS, X86_64, BackEnd, back_end_of, triple_in


@dataclass(frozen=True)
class Machine:
    back_end: BackEnd | None = None  # none for another IR
    triple: str = ""  # if it is not x86-64's, and its layout is known

    @classmethod
    def named_in(cls, command: str, ir: str) -> "Machine":
        if ir != "llvm":
            return cls()
        triple = triple_in(command)
        back_end = back_end_of(triple or X86_64) or BackEnd(triple, {})
        if back_end is not BACK_ENDS[X86_64]:
            with contextlib.suppress(UnsupportedError):
                return cls(back_end, target_for(triple).triple)
        return cls(back_end)

    @property
    def has_unknown_layout(self) -> bool:
        return self.back_end not in (None, BACK_ENDS[X86_64]) and not self.triple

    def lacking_features(self, *, runs: bool) -> frozenset[str]:
        return frozenset(FEATURES) - features_of(self.back_end, runs=runs) if self.back_end else frozenset()

    @property
    def lacking_operators(self) -> frozenset[str]:
        return frozenset(self.back_end.avoids.split() if self.back_end else ())

    def quirks(self, *, runs: bool) -> frozenset[Quirk]:
        """A command that takes LLVM IR nearly always has LLVM's back end inside."""
        return quirks_of(self.back_end) if self.back_end and runs else frozenset()
