"""What a lowering is. Each lowering's package has one, as `LOWERING`."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from difftest.model.cases import Case
from difftest.model.outcomes import Outcome

Source = TypeVar("Source")
Output = TypeVar("Output")

# LLVM is the hub: Wasm and the dialect IR reach each other through it.
DIRECTIONS = (("wasm", "llvm"), ("llvm", "wasm"), ("llvm", "dialect"), ("dialect", "llvm"))


@dataclass(frozen=True)
class Lowered(Generic[Output]):
    case: Case[Output]  # stands alone: it can be printed, read back and run as any other case
    # Restates an outcome of `case` in the source's terms: its steps, values, traps, state and host calls.
    # It takes any outcome, also one that stops early, has no state, or is wrong.
    read_back: Callable[[Outcome], Outcome]


@dataclass(frozen=True)
class Lowering(Generic[Source, Output]):
    source: str
    target: str
    features: frozenset[str]  # those of the source IR that it translates
    # Takes a valid case and leaves it as it is. The result refines it: it may close what was open, and
    # never opens what was fixed. Raises UnsupportedError, by name, for what it cannot express.
    lower: Callable[[Case[Source]], Lowered[Output]]

    @property
    def name(self) -> str:
        return f"{self.source}-to-{self.target}"


def lowering(source: str, target: str) -> Lowering[Any, Any]:
    found: Lowering[Any, Any] = importlib.import_module(f"difftest.lowerings.{source}_to_{target}").LOWERING
    return found
