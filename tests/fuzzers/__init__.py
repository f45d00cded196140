"""Fuzzers for difftest's own readers. docs/fuzzing-readers.md says how to run them."""
