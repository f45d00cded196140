"""Enforces what attributes and metadata promise. docs/llvm-promises.md says how, for each."""
