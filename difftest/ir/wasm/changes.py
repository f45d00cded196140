"""Tells a transform's real work from what it does to any module by reading it and writing it again."""

from collections import Counter
from collections.abc import Iterator

from difftest.ir.language import Change
from difftest.ir.wasm.binary import encode
from difftest.ir.wasm.instructions import Block, InstrSeq
from difftest.ir.wasm.module import Module

# With these, a tool whose own IR is a tree says what the operand stack did, and what it knows of a type.
_SCAFFOLDING = ("local.", "block", "drop", "nop", "unreachable", "ref.cast", "ref.as_non_null")


def change_between(before: Module, after: Module) -> Change:
    if _substance(before) != _substance(after):
        return Change.SUBSTANCE
    return Change.NONE if encode(before) == encode(after) else Change.FORM


def _substance(module: Module) -> object:
    return (
        Counter(name for function in module.functions for name in _reachable(function.body)),
        [len(items) for items in (module.functions, module.tables, module.memories, module.tags)],
        [it.mutable for it in module.globals],
        [len(it.items) for it in module.elements if not it.declarative],
        [it.content for it in module.datas],
    )


def _reachable(body: InstrSeq) -> Iterator[str]:
    """The mnemonics of all but scaffolding, up to where each sequence ends the flow."""
    pending = [body]
    while pending:
        for node in pending.pop():
            if not node.op.name.startswith(_SCAFFOLDING):
                yield node.op.mnemonic
            if isinstance(node, Block):
                pending += node.body, *(it.body for it in node.arms)
            elif node.op.ends_flow:
                break
