"""Puts a function in the form that a front end leaves: its variables live in memory, and it has no phis."""

from difftest.ir import llvm


def keep_variables_in_memory(module: llvm.Module, function: llvm.Function) -> None:
    builder, phis = llvm.Builder(module, function), [phi for block in function.blocks for phi in block.phis]
    slots: dict[llvm.Value, llvm.Alloca] = {it: builder.alloca(it.type) for it in (*function.args, *phis)}

    def store(value: llvm.Value, variable: llvm.Value) -> llvm.Store:
        return llvm.Store(value, slots[variable], slots[variable].align)

    def load(variable: llvm.Value) -> llvm.Load:
        return llvm.Load(variable.type, slots[variable], slots[variable].align)

    for phi in phis:
        for value, source in phi.incoming:
            source.instructions.insert(-1, store(value, phi))
    # A phi is read once, in its own place, since a jump that is not taken may have set it anew.
    reads: dict[llvm.Value, llvm.Load] = {phi: load(phi) for phi in phis}
    for block in function.blocks:
        written: list[llvm.Instruction] = []
        for instruction in block.instructions:
            for position, operand in enumerate(instruction.operands if instruction not in reads else ()):
                if isinstance(operand, llvm.Argument):
                    written.append(load(operand))
                    instruction.operands[position] = written[-1]
            written.append(reads.get(instruction, instruction))
        block.instructions[:] = written
    function.entry.instructions[len(slots) : len(slots)] = [store(arg, arg) for arg in function.args]
    llvm.replace_uses(function, reads)
