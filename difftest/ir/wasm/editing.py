"""Building changed modules. What does not change is shared."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from difftest.ir import wasm
from difftest.ir.wasm import (
    Block,
    Family,
    Function,
    FuncType,
    Instr,
    InstrSeq,
    Module,
    Operator,
    RefType,
    TypeDef,
    ValType,
)
from difftest.ir.wasm.view import Site

_INTERCHANGEABLE_FAMILIES = (Family.NUMERIC, Family.WIDE, Family.LOAD, Family.STORE, Family.READ_MODIFY_WRITE)


class Splice(NamedTuple):
    """Puts `new` in the place of `seq[start:stop]`, which is not empty."""

    function: int
    seq: InstrSeq
    start: int
    stop: int
    new: Sequence[Instr] = ()


def in_place_of(site: Site, new: Sequence[Instr]) -> Splice:
    """Of the instruction, and of the code for its operands."""
    return Splice(site.function, site.seq, site.start, site.position + 1, new)


def in_place_of_node(site: Site, new: Sequence[Instr]) -> Splice:
    return Splice(site.function, site.seq, site.position, site.position + 1, new)


def without_last_operand(site: Site, new: Sequence[Instr]) -> Splice:
    """Replaces an instruction and the code for its last operand."""
    if site.operands:
        return Splice(site.function, site.seq, site.operands[-1].start, site.position + 1, new)
    return in_place_of_node(site, [wasm.instr("drop"), *new])


class _Replacer(wasm.Rewriter):
    def __init__(self) -> None:
        self.new: dict[object, Sequence[Instr]] = {}

    def visit_instr(self, node: Instr) -> Sequence[Instr] | None:
        return self.new.get(_identity(node))


def _identity(node: Instr) -> object:
    return node.label if isinstance(node, Block) else node  # a block is rebuilt when its inside changes


def spliced(module: Module, splices: Iterable[Splice]) -> Module:
    """Of splices that overlap, the first wins."""
    replacers: dict[int, _Replacer] = {}
    for splice in splices:
        new = replacers.setdefault(splice.function, _Replacer()).new
        keys = [_identity(node) for node in splice.seq[splice.start : splice.stop]]
        if not any(key in new for key in keys):
            new.update(dict.fromkeys(keys, ()) | {keys[-1]: splice.new})
    changed = {
        index: replace(module.functions[index], body=wasm.rewrite(replacer, module.functions[index].body))
        for index, replacer in replacers.items()
    }
    return with_functions(module, changed)


def with_functions(module: Module, changed: Mapping[int, Function]) -> Module:
    return replace(
        module, functions=tuple(changed.get(index, old) for index, old in enumerate(module.functions))
    )


def with_signature(module: Module, index: int, function: Function, type_: FuncType) -> Module:
    """Puts a function at an index, under a new type. That replaces its old one, unless others share that."""
    is_shared = sum(other.type == function.type for other in module.functions) > 1
    if is_shared or any(function.type in node.args[:1] for node in _typed_nodes(module)):
        function = replace(function, type=len(module.types))
    types = (*module.types[: function.type], TypeDef(type_), *module.types[function.type + 1 :])
    return with_functions(replace(module, types=types), {index: function})


def _typed_nodes(module: Module) -> Iterator[Instr]:
    return (
        node for it in module.functions for node in wasm.walk(it.body) if wasm.Imm.TYPE in node.op.immediates
    )


class _LocalRenumberer(wasm.Rewriter):
    def __init__(self, new_index: Mapping[int, int]) -> None:
        self._new_index = new_index

    def visit_local_id(self, index: int) -> int:
        return self._new_index.get(index, index)


def renumber_locals(code: InstrSeq, new_index: Mapping[int, int]) -> InstrSeq:
    return wasm.rewrite(_LocalRenumberer(new_index), code)


@functools.cache
def interchangeable(old: Operator) -> list[Operator]:
    """Those that have its types, itself too. A `wait` has none, since an engine would really sleep."""
    if not old.regular or old.family not in _INTERCHANGEABLE_FAMILIES:
        return []
    typing = old.family, old.params, old.results, old.immediates
    return [
        op for op in wasm.OPERATORS.values() if (op.family, op.params, op.results, op.immediates) == typing
    ]


def with_operator(node: Instr, op: Operator) -> Instr:
    """Its alignment and its lane are made to fit."""

    def fitted(immediate: object) -> object:
        if isinstance(immediate, wasm.MemArg):
            align = op.natural_align if op.is_atomic else min(immediate.align, op.natural_align)
            return immediate._replace(align=align)
        return immediate % op.lanes if op.lanes and isinstance(immediate, int) else immediate

    return Instr(op, tuple(map(fitted, node.args)))


def constant(type_: ValType | None, bits: int = 0) -> Instr | None:
    if isinstance(type_, RefType):
        return wasm.instr("ref.null", type_.heap) if type_.nullable else None
    return wasm.instr(f"{type_}.const", bits) if type_ else None


def stand_in(taken: Sequence[ValType | None], given: Sequence[ValType | None]) -> list[Instr]:
    """The least code that turns one top of the stack into another."""
    shared = 0
    while shared < min(len(taken), len(given)) and taken[shared] == given[shared]:
        shared += 1
    zeros = [zero for type_ in given[shared:] if (zero := constant(type_))]
    if len(zeros) < len(given) - shared:
        return [wasm.instr("unreachable")]
    return [*(wasm.instr("drop") for _ in taken[shared:]), *zeros]
