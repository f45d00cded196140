"""Integers, floats and vectors as pure functions on bit patterns."""
