"""Promises that hold on an LLVM case's own calls, and only just."""

from difftest.generators.promises.adding import add_promises

__all__ = ["add_promises"]
