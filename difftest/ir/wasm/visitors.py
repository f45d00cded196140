"""Callbacks on a tree of code, and the drivers that walk it. No driver recurses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import is_
from typing import Any

from difftest.ir.wasm.instructions import Arm, Block, Immediates, Instr, InstrSeq, Label
from difftest.ir.wasm.module import Data, Element, ExternKind, Function, Module
from difftest.ir.wasm.operators import Imm, Operator
from difftest.ir.wasm.types import renumber_definition, renumber_func_type, renumber_type

_ID_KINDS = (
    Imm.LOCAL,
    Imm.GLOBAL,
    Imm.FUNCTION,
    Imm.TYPE,
    Imm.TABLE,
    Imm.MEMORY,
    Imm.TAG,
    Imm.DATA,
    Imm.ELEMENT,
)


class Visitor:
    """Every callback is optional. For each instruction, a driver calls, in this order:

    1. `visit_instr`;
    2. the callback for its kind, if the subclass has one. That is named after the operator (`visit_block`,
       `visit_local_get`, `visit_i32_add`) or else its family (`visit_const`, `visit_numeric`, `visit_load`),
       and takes the node;
    3. the callback for each id that it mentions, also inside a memarg, a type or a catch clause.
    """

    def start_instr_seq(self, seq: InstrSeq, owner: Block | Arm | None) -> None: ...
    def end_instr_seq(self, seq: InstrSeq, owner: Block | Arm | None) -> None: ...
    def visit_instr(self, node: Instr) -> None: ...
    def visit_local_id(self, index: int) -> None: ...
    def visit_global_id(self, index: int) -> None: ...
    def visit_function_id(self, index: int) -> None: ...
    def visit_type_id(self, index: int) -> None: ...
    def visit_table_id(self, index: int) -> None: ...
    def visit_memory_id(self, index: int) -> None: ...
    def visit_tag_id(self, index: int) -> None: ...
    def visit_data_id(self, index: int) -> None: ...
    def visit_element_id(self, index: int) -> None: ...
    def visit_label(self, label: Label) -> None: ...


class Rewriter:
    """A Visitor whose callbacks give replacements. By default everything stays as it is.

    A node's ids are replaced first and its children next. Then it goes to the callback for its kind, or to
    `visit_instr` if there is none. What a callback returns is not visited again.
    """

    def start_instr_seq(self, seq: InstrSeq, owner: Block | Arm | None) -> None: ...

    def end_instr_seq(self, seq: InstrSeq, owner: Block | Arm | None) -> Iterable[Instr]:
        """Takes the rewritten sequence, and its owner as it was."""
        return seq

    def visit_instr(self, node: Instr) -> Iterable[Instr] | None:
        """The instructions to put in the node's place, or None to keep it. Arms do not come here."""
        return None

    def visit_local_id(self, index: int) -> int:
        return index

    visit_global_id = visit_function_id = visit_type_id = visit_table_id = visit_local_id
    visit_memory_id = visit_tag_id = visit_data_id = visit_element_id = visit_local_id

    def visit_label(self, label: Label) -> Label:
        """Takes both a block's own label and each mention of it."""
        return label


class _Callbacks:
    """A visitor's methods, looked up once."""

    def __init__(self, visitor: Visitor | Rewriter) -> None:
        self.visitor = visitor
        self.kinds: dict[Operator, Callable[[Instr], Any] | None] = {}
        ids = {kind: _or_same(getattr(visitor, f"visit_{kind}_id")) for kind in _ID_KINDS}
        label, type_id = _or_same(visitor.visit_label), ids[Imm.TYPE]
        self.mappers: dict[Imm, Callable[[Any], Any]] = {
            **ids,
            Imm.LABEL: label,
            Imm.LABELS: lambda labels: tuple(map(label, labels)),
            Imm.MEMARG: lambda memarg: memarg._replace(memory=ids[Imm.MEMORY](memarg.memory)),
            Imm.BLOCK_TYPE: lambda type_: renumber_func_type(type_, type_id),
            Imm.VALUE_TYPES: lambda types: tuple(renumber_type(each, type_id) for each in types),
            Imm.HEAP_TYPE: lambda heap: type_id(heap) if isinstance(heap, int) else heap,
            Imm.REF_TYPE: lambda type_: renumber_type(type_, type_id),
            Imm.CATCHES: lambda catches: tuple(
                each._replace(
                    tag=None if each.tag is None else ids[Imm.TAG](each.tag), label=label(each.label)
                )
                for each in catches
            ),
        }

    def of_kind(self, op: Operator) -> Callable[[Instr], Any] | None:
        if op not in self.kinds:
            of_family = getattr(self.visitor, f"visit_{op.family}", None)
            # `visit_call` is the operator's callback, not that of all calls.
            self.kinds[op] = getattr(
                self.visitor, op.visitor_method, None if op.family == "call" else of_family
            )
        return self.kinds[op]

    def map_ids(self, node: Instr) -> Immediates:
        if not node.args:
            return ()
        pairs = zip(node.op.immediates, node.args, strict=True)
        return tuple([self.mappers[kind](arg) if kind in self.mappers else arg for kind, arg in pairs])


def _or_same(callback: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda old: old if (new := callback(old)) is None else new


def dfs_in_order(visitor: Visitor, code: InstrSeq) -> None:
    """Visits in the order of the text. For `if a else b end` that is: start, the `if`, start, a, end,
    the `else`, start, b, end, end."""
    callbacks = _Callbacks(visitor)

    def visit(node: Instr) -> None:
        visitor.visit_instr(node)
        if of_kind := callbacks.of_kind(node.op):
            of_kind(node)
        callbacks.map_ids(node)

    def sequence(seq: InstrSeq, owner: Block | Arm | None) -> Iterator[Block | Arm]:
        visitor.start_instr_seq(seq, owner)
        for node in seq:
            visit(node)
            if isinstance(node, Block):
                yield node
                for part in node.arms:
                    visit(part)
                    yield part
        visitor.end_instr_seq(seq, owner)

    pending = [sequence(code, None)]
    while pending:
        if owner := next(pending[-1], None):
            pending.append(sequence(owner.body, owner))
        else:
            pending.pop()


def rewrite(rewriter: Rewriter, code: InstrSeq) -> InstrSeq:
    """The rewritten code. It shares every unchanged node and sequence with the old, which stays as it is."""
    return _rewrite(rewriter, _Callbacks(rewriter), code)


def _rewrite(rewriter: Rewriter, callbacks: _Callbacks, code: InstrSeq) -> InstrSeq:
    finished: list[InstrSeq] = []

    def sequence(seq: InstrSeq, owner: Block | Arm | None) -> Iterator[Block | Arm]:
        """Yields the owner of each inner sequence, and then finds its new form in `finished`."""
        rewriter.start_instr_seq(seq, owner)
        out: list[Instr] = []
        for node in seq:
            args = callbacks.map_ids(node)
            if isinstance(node, Block):
                label, arms = callbacks.mappers[Imm.LABEL](node.label), []
                yield node
                body = finished.pop()
                for part in node.arms:
                    part_args = callbacks.map_ids(part)
                    yield part
                    arms.append(_rebuilt_arm(part, part_args, finished.pop()))
                if (
                    (args, label) != (node.args, node.label)
                    or body is not node.body
                    or not _same(arms, node.arms)
                ):
                    node = Block(node.op, args, label, body, arms)
            elif args != node.args:
                node = Instr(node.op, args)
            replacement = (callbacks.of_kind(node.op) or rewriter.visit_instr)(node)
            out += (node,) if replacement is None else replacement
        new = tuple(rewriter.end_instr_seq(tuple(out), owner))
        finished.append(seq if _same(new, seq) else new)

    pending = [sequence(code, None)]
    while pending:
        if owner := next(pending[-1], None):
            pending.append(sequence(owner.body, owner))
        else:
            pending.pop()
    return finished.pop()


def _same(new: Sequence[Instr], old: Sequence[Instr]) -> bool:
    return len(new) == len(old) and all(map(is_, new, old))


def _rebuilt_arm(old: Arm, args: Immediates, body: InstrSeq) -> Arm:
    return old if args == old.args and body is old.body else Arm(old.op, args, body)


def rewrite_module(rewriter: Rewriter, module: Module) -> Module:
    """Rewrites all code, and the ids in types, items, segments, exports and the start. Nothing is moved or
    removed: to delete an item, take it out of its tuple and renumber those after it."""
    callbacks = _Callbacks(rewriter)
    ids = callbacks.mappers
    type_id = ids[Imm.TYPE]
    kinds = dict(zip(ExternKind, (Imm.FUNCTION, Imm.TABLE, Imm.MEMORY, Imm.GLOBAL, Imm.TAG), strict=True))

    def code(seq: InstrSeq) -> InstrSeq:
        return _rewrite(rewriter, callbacks, seq) if seq else seq

    def function(old: Function) -> Function:
        locals_ = tuple(renumber_type(each, type_id) for each in old.locals)
        type_, label = type_id(old.type), ids[Imm.LABEL](old.label)
        body = old.body if old.imported else _rewrite(rewriter, callbacks, old.body)
        unchanged = body is old.body and (type_, locals_, label) == (old.type, old.locals, old.label)
        return old if unchanged else Function(type_, locals_, body, label, old.imported)

    def element(old: Element) -> Element:
        new = replace(old, type=renumber_type(old.type, type_id), items=tuple(map(code, old.items)))
        if old.offset is None:
            return new
        return replace(new, offset=code(old.offset), table=ids[Imm.TABLE](old.table))

    def data(old: Data) -> Data:
        return old if old.offset is None else Data(old.content, code(old.offset), ids[Imm.MEMORY](old.memory))

    return replace(
        module,
        types=tuple(renumber_definition(each, type_id) for each in module.types),
        functions=tuple(map(function, module.functions)),
        tables=tuple(
            replace(each, element=renumber_type(each.element, type_id), init=each.init and code(each.init))
            for each in module.tables
        ),
        globals=tuple(
            replace(each, type=renumber_type(each.type, type_id), init=code(each.init))
            for each in module.globals
        ),
        tags=tuple(replace(each, type=type_id(each.type)) for each in module.tags),
        exports=tuple(each._replace(item=ids[kinds[each.kind]](each.item)) for each in module.exports),
        start=None if module.start is None else ids[Imm.FUNCTION](module.start),
        elements=tuple(map(element, module.elements)),
        datas=tuple(map(data, module.datas)),
    )
