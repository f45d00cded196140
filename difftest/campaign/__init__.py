"""Fuzzing campaigns: which cases to try, the workers that try them, and what a divergence turns out to be."""
