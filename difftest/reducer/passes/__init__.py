"""Reduction passes. Each IR has a `PASSES` here, and the two SSA IRs share most of theirs."""
