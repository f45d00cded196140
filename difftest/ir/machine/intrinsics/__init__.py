"""LLVM's intrinsics, one row each, beside their meanings.

Both SSA IRs read, verify and run an intrinsic by its row. The generator makes it, and the lowerings between
the two translate it, with no more said. The lowering to Wasm refuses it until it has a rule.
"""

from difftest.ir.machine.intrinsics import effects, floats, hints, integers, matrices, vectors, x86

_FAMILIES = (integers, floats, vectors, matrices, effects, hints, x86)
ROWS = {row.name: row for family in _FAMILIES for row in family.ROWS}
