"""Finds the features that a tool refuses as a whole, from how it receives tiny sample programs.

The samples are written out, one table per IR, because a drawn one holds much besides its feature: a tool
that fails on one common operator would seem to lack every feature.
"""

from difftest.oracles.capabilities.survey import Reception, Survey

__all__ = ["Reception", "Survey"]
