"""Several functions, and what passes between them: numbers, pointers, globals and the C library."""
