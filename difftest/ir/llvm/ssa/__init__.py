"""The LLVM IR behind the interface of `difftest.ir.ssa`."""
