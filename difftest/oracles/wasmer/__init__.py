"""Wasmer, through its command: Cranelift, LLVM and Singlepass."""
