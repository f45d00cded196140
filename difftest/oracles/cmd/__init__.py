"""The `cmd` oracle: any command that runs a self-checking case."""
