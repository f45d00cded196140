"""The dialect IR behind the interface of `difftest.ir.ssa`."""
