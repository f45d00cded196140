"""Straight code on a few small objects, whose accesses meet, overlap or only just miss one another."""
