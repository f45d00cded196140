"""What to generate. Each IR's generator package has `generate(choices, profile)` and `kinds(profile)`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from difftest.ir.language import ir_name
from difftest.model.cases import Case
from difftest.model.choices import Choices
from difftest.model.quirks import Quirk

DEFAULT_SIZE = 200


@dataclass(frozen=True, slots=True)
class Profile:
    features: frozenset[str]  # the most that a case may use; each case takes a random part of them
    size: int = DEFAULT_SIZE  # instructions in a typical case; many are smaller, and a few are larger
    avoid: frozenset[str] = frozenset()  # operators to leave out where possible: those of a known bug
    favour: frozenset[str] = frozenset()  # operators to make more of: those that the route works on
    # How many times `size` a case of peepholes may be. It spreads a fast engine's cost per module.
    packing: int = 1
    quirks: frozenset[Quirk] = frozenset()  # those to work around
    kind: str = ""  # one of `kinds_of`, or none for a draw by their weights
    worlds: bool = False  # whether a call may bring a world: memory behind an export's pointer parameters
    cpus: bool = False  # whether functions may ask for a CPU, which the machine that runs them may not be
    triple: str = ""  # the machine in whose layout an LLVM case is written, if it is not x86-64 Linux


def kinds_of(ir: str, profile: Profile) -> Mapping[str, int]:
    """The kinds of case that are possible under the profile, whichever it names, with their weights."""
    match ir_name(ir):
        case "wasm":
            from difftest.generators import wasm

            return wasm.kinds(profile)
        case "llvm":
            from difftest.generators import llvm

            return llvm.kinds(profile)
        case "dialect":
            from difftest.generators import dialect

            return dialect.kinds(profile)


def generate(ir: str, choices: Choices, profile: Profile) -> Case[Any]:
    """A valid, terminating and deterministic case: a pure function of the choices and the profile."""
    match ir_name(ir):
        case "wasm":
            from difftest.generators import wasm

            return wasm.generate(choices, profile)
        case "llvm":
            from difftest.generators import llvm

            return llvm.generate(choices, profile)
        case "dialect":
            from difftest.generators import dialect

            return dialect.generate(choices, profile)
