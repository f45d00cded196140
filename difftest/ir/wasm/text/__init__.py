"""The text format: modules, and the values and calls of `.wast` files."""
