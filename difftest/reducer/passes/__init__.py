"""Reduction passes. Each IR has a package here with a `PASSES`."""
