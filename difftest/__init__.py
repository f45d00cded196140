"""Differential testing and fuzzing across compiler IRs."""
