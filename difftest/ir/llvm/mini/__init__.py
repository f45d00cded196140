"""The flavour of the text form that mini-llvm reads."""

from difftest.ir.llvm.mini.printer import format_mini

__all__ = ["format_mini"]
