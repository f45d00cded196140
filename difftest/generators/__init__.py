"""Random programs, and arguments to call them with."""
