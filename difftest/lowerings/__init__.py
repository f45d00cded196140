"""Translations between the IRs."""
