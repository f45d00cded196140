"""Loops as programs have them, each of a kind that some loop pass works on."""
