"""LLVM's back ends for any target, from the llvmlite wheel or a user's `llc`. See docs/back-ends.md."""
