"""Integers of any width and floats of any format, computed with Wasm's scalar operators."""
