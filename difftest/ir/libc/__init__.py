"""A small C library for the interpreters, whatever their IR. It behaves as glibc does on x86-64."""

from difftest.ir.libc.endings import Abort, Exit
from difftest.ir.libc.formatting import Arguments, format_printf
from difftest.ir.libc.library import FUNCTIONS, Libc, LibcFunction

__all__ = ["FUNCTIONS", "Abort", "Arguments", "Exit", "Libc", "LibcFunction", "format_printf"]
