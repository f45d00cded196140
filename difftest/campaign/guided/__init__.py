"""`fuzz --guided`: varies the cases that reach new code of the engine, or of a Python package."""
