"""Seeds and mutants in the dialect IR."""
