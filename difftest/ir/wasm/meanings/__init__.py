"""What the numeric operators compute, on closed and on open values. The operator table picks from these."""
