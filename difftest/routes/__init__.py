"""The way from a case to a verdict: lowerings, transforms, an oracle, the comparison."""
