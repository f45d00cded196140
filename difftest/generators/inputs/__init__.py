"""Finds the calls, and the worlds, on which an LLVM function is defined and reaches its blocks."""
