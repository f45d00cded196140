"""Puts a function in the form that a front end leaves: its variables live in memory, and it has no phis."""

from difftest.ir import llvm


def keep_variables_in_memory(module: llvm.Module, function: llvm.Function, *, in_globals: bool) -> None:
    builder, phis = llvm.Builder(module, function), [phi for block in function.blocks for phi in block.phis]
    slots: dict[llvm.Value, llvm.Alloca | llvm.GlobalVariable] = {}
    for it in (*function.args, *phis):
        if in_globals and it in phis and it.type.scalar.bits <= llvm.I64.bits:
            name, align = module.unused_name("variable"), it.type.default_layout.align
            slots[it] = module.add_global(name, llvm.zero(it.type), linkage="internal", align=align)
        else:
            slots[it] = builder.alloca(it.type)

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
    start = next(at for at, it in enumerate(function.entry.instructions) if not isinstance(it, llvm.Alloca))
    function.entry.instructions[start:start] = [store(arg, arg) for arg in function.args]
    llvm.replace_uses(function, reads)
