"""Runs a module: each function is flattened once into runs of closures, which one loop executes."""
