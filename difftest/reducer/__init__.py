"""Shrinking a case while it stays interesting."""
