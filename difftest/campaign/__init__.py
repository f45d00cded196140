"""Fuzzing campaigns and the findings that they store."""
