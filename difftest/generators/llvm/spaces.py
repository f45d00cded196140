"""A sketch has one kind of pointer, as wide as x86-64's. This fits its module to a target that differs."""

from dataclasses import replace

from difftest.ir import llvm
from difftest.ir.llvm.editing import Substitution
from difftest.ir.llvm.retargeting import has_same_pointers
from difftest.ir.llvm.types import pointer_type
from difftest.ir.target import TARGET, target_for
from difftest.model.cases import Call
from difftest.model.world import first_address


def with_one_space(triple: str) -> str:
    """The triple to render under: none, if the stack, globals or code have an address space of their own."""
    target = target_for(triple)
    return "" if target.alloca_space or target.global_space or target.program_space else triple


def fitted_to(triple: str, module: llvm.Module) -> llvm.Module:
    module.triple = triple
    if module.target.alloca_space:
        _cast_slots(module)
    return (
        module if has_same_pointers(module.target, TARGET) else llvm.parse_module(llvm.format_module(module))
    )


def calls_for(module: llvm.Module, calls: tuple[Call, ...]) -> tuple[Call, ...]:
    """A world's blocks lie at other addresses where pointers are narrower."""
    shift = first_address(TARGET.pointer_bits) - first_address(module.target.pointer_bits)

    def moved(call: Call) -> Call:
        pairs = zip(module.functions[call.function].args, call.args, strict=True)
        return replace(
            call, args=tuple(bits - shift if bits and arg.type.is_pointer else bits for arg, bits in pairs)
        )

    return tuple(map(moved, calls)) if shift else calls


def _cast_slots(module: llvm.Module) -> None:
    """A GPU's stack is an address space of its own. As in clang's output, the code uses generic pointers."""
    slots = [it for it in module.instructions() if isinstance(it, llvm.Alloca)]
    for slot in slots:
        slot.type = pointer_type(module.target, module.target.alloca_space)
    casts: dict[llvm.Value, llvm.Instruction] = {
        slot: llvm.Cast("addrspacecast", slot, llvm.PTR) for slot in slots
    }
    Substitution(casts).apply_to_module(module)
    for block in (block for function in module.functions.values() for block in function.blocks):
        block.instructions[:] = [
            it for each in block.instructions for it in ([each, casts[each]] if each in casts else [each])
        ]
