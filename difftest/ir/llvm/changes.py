"""How much a transform has changed a module."""

import copy
from collections.abc import Hashable, Iterator

from difftest.ir.language import Change
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.module import Function, Module, Symbol, mnemonic
from difftest.ir.llvm.text.printer import Printer, format_module
from difftest.ir.llvm.values import Constant, Value


def change_between(before: Module, after: Module) -> Change:
    """LLVM puts loops into a normal form before any loop pass, whether or not the pass then acts."""
    if list(_substance(before)) != list(_substance(after)):
        return Change.SUBSTANCE
    twin = copy.copy(after)  # with what `opt` fills in on reading
    twin.source_filename, twin.data_layout = before.source_filename, before.data_layout
    return Change.NONE if format_module(before) == format_module(twin) else Change.FORM


def _substance(module: Module) -> Iterator[Hashable]:
    for variable in module.globals.values():
        yield variable.name, variable.constant, variable.content
    for function in module.functions.values():
        if function.blocks:
            yield function.name, function.result_attributes, *(arg.attributes for arg in function.args)
            yield from _work(function)


def _work(function: Function) -> Iterator[Hashable]:
    """Its instructions in order, without those that only carry values from block to block."""
    work = [it for it in function.instructions() if not isinstance(it, ins.Phi | ins.Br)]
    positions: dict[Value, int] = {value: at for at, value in enumerate([*function.args, *work])}

    def operand(value: Value) -> Hashable:
        for _ in function.blocks:  # phis with one value may form a cycle in dead code
            if not isinstance(value, ins.Phi) or len({*map(id, value.operands)}) != 1:
                break
            value = value.operands[0]
        if isinstance(value, Symbol):
            return value.name
        return Printer().value(value) if isinstance(value, Constant) else positions.get(value)

    for it in work:
        yield mnemonic(it), it.type, it.flags, getattr(it, "predicate", ""), *map(operand, it.operands)
