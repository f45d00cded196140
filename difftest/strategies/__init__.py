"""Hypothesis strategies for whole cases. A failing example is shrunk by difftest's own reducer."""

import functools
from collections.abc import Iterable

from hypothesis.strategies import SearchStrategy

from difftest.api import Case, run
from difftest.api.cases import profile_for
from difftest.strategies.recipes import Recipe, Source
from difftest.strategies.tickets import CaseStrategy

__all__ = ["dialect_modules", "llvm_functions", "wasm_modules"]


def wasm_modules(*, features: Iterable[str] | None = None, size: int | None = None) -> SearchStrategy[Case]:
    """Wasm modules, each with calls to its exports. The options are those of `difftest.generate`."""
    return _strategy("wasm_modules", Source("wasm", profile_for("wasm", features, size)))


def llvm_functions(*, features: Iterable[str] | None = None, size: int | None = None) -> SearchStrategy[Case]:
    """LLVM modules of one function or a few, each with calls on which it is defined."""
    return _strategy("llvm_functions", Source("llvm", profile_for("llvm", features, size)))


def dialect_modules(
    *, features: Iterable[str] | None = None, size: int | None = None
) -> SearchStrategy[Case]:
    """Modules of the dialect IR, each with calls on which it is defined."""
    return _strategy("dialect_modules", Source("dialect", profile_for("dialect", features, size)))


@functools.lru_cache(maxsize=64)
def _strategy(name: str, source: Source) -> SearchStrategy[Case]:
    # Modules and tables are loaded now: inside a test, that would count against its deadline.
    run(Case(Recipe.seeded(source, b"").original()))
    return CaseStrategy(f"{name}()", source)
