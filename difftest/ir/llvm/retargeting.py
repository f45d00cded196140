"""The same text as a program of another machine. It may mean something else there, so it is judged anew."""

from dataclasses import replace

from difftest.ir.llvm.editing import clone_module
from difftest.ir.llvm.module import Module
from difftest.ir.llvm.stripping import strip
from difftest.ir.llvm.text.parser import parse_module
from difftest.ir.llvm.text.printer import format_module
from difftest.ir.llvm.verifier import verify
from difftest.ir.target import Target, target_for
from difftest.model.cases import Case
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.world import EMPTY_WORLD

CPU_ATTRIBUTES = ("target-cpu", "target-features", "tune-cpu")


def has_same_pointers(one: Target, other: Target) -> bool:
    """A pointer's width is part of its type, so a module that goes between other targets is read again."""
    spaces = [(it.pointer_bits, it.alloca_space, it.program_space) for it in (one, other)]
    return spaces[0] == spaces[1]


def retargeted(case: Case[Module], triple: str) -> Case[Module]:
    """Itself if it is for that machine already. It loses any results that it states."""
    before, after = case.program.target, target_for(triple)
    if before is after or case.program.triple == triple:
        return case
    module = clone_module(case.program)
    module.triple, module.data_layout = triple, ""
    strip(module, attributes=CPU_ATTRIBUTES)
    if not has_same_pointers(before, after):
        if any(call.world not in (None, EMPTY_WORLD) for call in case.calls):
            raise UnsupportedError("inputs that were made for pointers of another width")
        try:
            verify(module := parse_module(format_module(module)))
        except InputError as error:
            raise UnsupportedError("a program that is valid only for another target", str(error)) from None
    return replace(case.without_expectations(), program=module)
