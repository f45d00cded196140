"""Takes back the undefined behaviour that shrinking puts in a program which only has to be compiled.

It makes the program larger, but a maintainer cannot use a test that stores to null.
"""

from collections.abc import Iterator
from dataclasses import replace

from difftest.ir import llvm
from difftest.ir.llvm import Function, Instruction, Module
from difftest.ir.llvm.editing import used_symbols
from difftest.model.cases import Case


def with_pointer_parameters(case: Case[Module]) -> Case[Module]:
    """In place of the null addresses of each function that nothing calls."""
    module = llvm.clone_module(case.program)
    used = used_symbols(module)
    for function in (it for it in module.functions.values() if it not in used):
        parameters: dict[llvm.Type, llvm.Argument] = {}
        for instruction, at in _null_addresses(function):
            type_ = instruction.operands[at].type
            instruction.operands[at] = parameters.setdefault(type_, llvm.Argument(type_))
        function.args += parameters.values()
    return replace(case, program=module, calls=())


def _null_addresses(function: Function) -> Iterator[tuple[Instruction, int]]:
    for it in (it for block in function.blocks for it in block.instructions):
        is_call = isinstance(it, llvm.Call)
        if is_call or isinstance(it, llvm.MemoryAccess | llvm.GetElementPtr):
            for at, operand in list(enumerate(it.operands))[slice(1, None) if is_call else slice(1)]:
                is_null = isinstance(operand, llvm.ScalarConstant) and not operand.bits
                if is_null and operand.type.is_pointer:
                    yield it, at


def with_returns(case: Case[Module]) -> Case[Module]:
    """In place of `unreachable`."""
    module = llvm.clone_module(case.program)
    for function in module.functions.values():
        for block in (it for it in function.blocks if isinstance(it.terminator, llvm.Unreachable)):
            is_void = function.result is llvm.VOID
            block.instructions[-1] = llvm.Ret(None if is_void else llvm.zero(function.result))
    return replace(case, program=module, calls=())
