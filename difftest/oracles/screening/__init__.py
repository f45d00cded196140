"""Runs screens natively, in the worker of an engine."""
