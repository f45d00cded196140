"""The interpreter. It follows the LangRef, on the values and the memory of `difftest.ir.machine`."""
