"""What a lowering is. Each lowering's package has one, as `LOWERING`."""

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
    """Loaded on demand, so that a command pays only for the IRs that it uses."""
    match source, target:
        case "wasm", "llvm":
            from difftest.lowerings import wasm_to_llvm

            return wasm_to_llvm.LOWERING
        case "llvm", "wasm":
            from difftest.lowerings import llvm_to_wasm

            return llvm_to_wasm.LOWERING
        case "llvm", "dialect":
            from difftest.lowerings import llvm_to_dialect

            return llvm_to_dialect.LOWERING
        case "dialect", "llvm":
            from difftest.lowerings import dialect_to_llvm

            return dialect_to_llvm.LOWERING
    raise ValueError(f"no lowering leads straight from {source} to {target}")
