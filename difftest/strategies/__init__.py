"""Hypothesis strategies for whole cases. A failing example is shrunk by difftest's own reducer."""

import functools
from collections.abc import Iterable
from dataclasses import replace

from hypothesis.strategies import SearchStrategy, composite

from difftest.api import Case, run
from difftest.api.cases import profile_for
from difftest.strategies.recipes import Recipe, Source
from difftest.strategies.tickets import Tickets

__all__ = ["dialect_modules", "llvm_functions", "wasm_modules"]

_SIZE = 100  # leaves most of the default deadline to the code under test
_PACKING = 5  # straight lines of peepholes are quick to run, so more of them fit in that time


def wasm_modules(*, features: Iterable[str] | None = None, size: int | None = None) -> SearchStrategy[Case]:
    """Wasm modules, each with calls to its exports. The options are those of `difftest.generate`."""
    return _strategy(_source("wasm", features, size))


def llvm_functions(*, features: Iterable[str] | None = None, size: int | None = None) -> SearchStrategy[Case]:
    """LLVM modules of one function or a few, each with calls on which it is defined."""
    return _strategy(_source("llvm", features, size))


def dialect_modules(
    *, features: Iterable[str] | None = None, size: int | None = None
) -> SearchStrategy[Case]:
    """Modules of the dialect IR, each with calls on which it is defined."""
    return _strategy(_source("dialect", features, size))


def _source(ir: str, features: Iterable[str] | None, size: int | None) -> Source:
    if size is None:
        return Source(ir, replace(profile_for(ir, features, _SIZE), packing=_PACKING))
    return Source(ir, profile_for(ir, features, size))


@functools.lru_cache(maxsize=64)
def _strategy(source: Source) -> SearchStrategy[Case]:
    # Modules and tables are loaded now: inside a test, that would count against its deadline.
    run(Case(Recipe(source, b"").original()))
    return composite(Tickets(source).draw)()
