"""`fuzz --guided`: libFuzzer chooses which cases to vary, by the branches of Python code that they reach."""
