"""Mutation of LLVM programs, and the making of seeds from files such as LLVM's own tests."""
