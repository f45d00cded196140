"""LLVM's optimiser and x86-64 back end, through llvmlite."""
