"""LLVM's intrinsics, one row each, beside their meanings.

Both SSA IRs read, verify and run an intrinsic by its row. The generator makes it, and the lowerings between
the two translate it, with no more said. The lowering to Wasm refuses it until it has a rule.
"""

from difftest.ir.machine.intrinsics import effects, floats, integers, vectors

_WAITING = ("math_intrinsics", "rare_intrinsics", "newer_intrinsics")  # until LLVM's features list them
ROWS = {
    row.name: row
    for family in (integers, floats, vectors, effects)
    for row in family.ROWS
    if row.feature not in _WAITING
}
