"""LLVM's text form. Each reader here extends the one before it: tokens, types, constants, and so on."""
