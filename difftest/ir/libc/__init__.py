"""A small C library for the interpreters, whatever their IR. It behaves as glibc does."""

from difftest.ir.libc.library import FUNCTIONS, Libc

__all__ = ["FUNCTIONS", "Libc"]
