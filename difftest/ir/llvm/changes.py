"""How much a transform has changed a module."""

import copy
from collections.abc import Hashable, Iterator
from functools import cache
from itertools import islice, zip_longest

from difftest.ir.graphs import reachable
from difftest.ir.language import Change
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.module import Function, Module, Symbol, mnemonic
from difftest.ir.llvm.text.printer import Printer, format_module
from difftest.ir.llvm.values import Constant, Poison, Value

_MOST_SOURCES = 8  # of a phi, that are looked at


def change_between(before: Module, after: Module) -> Change:
    """LLVM puts loops into a normal form before any loop pass, whether or not the pass then acts."""
    if any(old != new for old, new in zip_longest(_substance(before), _substance(after))):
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
    """Its instructions that can run, in order, without those that only carry values from block to block."""
    live = reachable([function.entry], lambda block: block.successors)
    instructions = (it for block in function.blocks if block in live for it in block.instructions)
    work = [it for it in instructions if not isinstance(it, ins.Phi | ins.Br)]
    positions: dict[Value, int] = {value: at for at, value in enumerate([*function.args, *work])}

    @cache
    def operand(value: Value) -> Hashable:
        if isinstance(value, ins.Phi):
            sources = set(map(operand, islice(_sources(value), _MOST_SOURCES)))
            return sources.pop() if len(sources) == 1 else None
        if isinstance(value, Symbol):
            return value.name
        return Printer().value(value) if isinstance(value, Constant) else positions.get(value)

    for it in work:
        is_marker = mnemonic(it).startswith("llvm.lifetime")  # LLVM 22 drops the size on reading
        operands = it.operands[-1:] if is_marker else it.operands
        yield mnemonic(it), it.type, it.flags, getattr(it, "predicate", ""), *map(operand, operands)


def _sources(phi: ins.Phi) -> Iterator[Value]:
    """What it passes on, through any other phis. Poison may be taken for any of the rest."""
    seen: set[Value] = {phi}
    pending = list(phi.operands)
    while pending:
        if (value := pending.pop()) not in seen:
            seen.add(value)
            if isinstance(value, ins.Phi):
                pending += value.operands
            elif not isinstance(value, Poison):
                yield value
