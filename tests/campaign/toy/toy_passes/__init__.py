"""Transforms that change nothing, and now and then do something worse."""
