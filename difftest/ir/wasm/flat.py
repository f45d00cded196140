"""Between trees and flat code, where `end` is explicit and a branch gives a depth."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from difftest.ir.wasm.instructions import Arm, Block, End, Immediates, Instr, InstrSeq, Label, walk
from difftest.ir.wasm.operators import OPERATORS, Imm, Operator
from difftest.ir.wasm.types import FuncType
from difftest.model.errors import InvalidError, MalformedError

FlatOperator: TypeAlias = tuple[Operator, Immediates]

END, DELEGATE = OPERATORS["end"], OPERATORS["delegate"]
BLOCKS = frozenset(op for op in OPERATORS.values() if Imm.BLOCK_TYPE in op.immediates)
HAS_LABELS = frozenset(op for op in OPERATORS.values() if {Imm.LABEL, Imm.CATCHES} & set(op.immediates))

# For each arm, the parts of a block that it may follow.
MAY_FOLLOW = {
    OPERATORS[name]: frozenset(OPERATORS[each] for each in before)
    for name, before in {
        "else": ["if"],
        "catch": ["try", "catch"],
        "catch_all": ["try", "catch"],
        "delegate": ["try"],
    }.items()
}
STRUCTURAL = frozenset({*BLOCKS, *MAY_FOLLOW, END})
_NOT_PLAIN = STRUCTURAL | HAS_LABELS


def map_labels(op: Operator, args: Immediates, convert: Callable[[Any], object]) -> Immediates:
    """For an operator of HAS_LABELS."""
    if len(args) == 1:
        return (convert(args[0]),)

    def mapped(kind: Imm, arg: Any) -> object:
        if kind is Imm.LABELS:
            return tuple(map(convert, arg))
        if kind is Imm.CATCHES:
            return tuple(catch._replace(label=convert(catch.label)) for catch in arg)
        return convert(arg) if kind is Imm.LABEL else arg

    return tuple(map(mapped, op.immediates, args))


def flatten(code: Iterable[Instr], outermost: Label | None = None) -> Iterator[FlatOperator]:
    """The code, and then the `end` that closes it."""
    labels = [outermost]
    levels = {outermost: 0}

    def depth(label: Label) -> int:
        if label not in levels:
            raise InvalidError("a branch names a block that is not around it")
        return len(labels) - 1 - levels[label]

    for node in walk(code):
        op = node.op
        if op not in _NOT_PLAIN:
            yield op, node.args
            continue
        if isinstance(node, End) or op is DELEGATE:
            levels.pop(labels.pop(), None)
        yield op, map_labels(op, node.args, depth) if op in HAS_LABELS else node.args
        if isinstance(node, Block):
            levels[node.label] = len(labels)
            labels.append(node.label)
    yield END, ()


@dataclass(slots=True)
class _OpenBlock:
    label: Label
    parts: list[tuple[Operator, Immediates, list[Instr]]] = field(default_factory=list)

    def begin(self, op: Operator, args: Immediates) -> list[Instr]:
        self.parts.append((op, args, []))
        return self.code

    @property
    def code(self) -> list[Instr]:
        return self.parts[-1][2]

    def close(self) -> Block:
        (op, args, body), *arms = self.parts
        return Block(op, args, self.label, body, [Arm(*part) for part in arms])


def build_tree(
    operators: Iterable[FlatOperator], outermost: Label, func_type: Callable[[int], FuncType]
) -> InstrSeq:
    """Takes operators up to the `end` that closes the code. Its errors have no place: the caller knows it."""
    blocks = [_OpenBlock(outermost)]
    code = blocks[0].begin(END, ())

    def label(depth: int) -> Label:
        if depth >= len(blocks):
            raise InvalidError(f"unknown label {depth}")
        return blocks[-1 - depth].label

    for op, args in operators:
        if op not in _NOT_PLAIN:
            code.append(Instr(op, args))
            continue
        if op in MAY_FOLLOW and blocks[-1].parts[-1][0] not in MAY_FOLLOW[op]:
            raise MalformedError(f"misplaced {op.name}")
        innermost = blocks.pop() if op is END or op is DELEGATE else blocks[-1]
        if op in HAS_LABELS:
            args = map_labels(op, args, label)
        if op in BLOCKS:
            blocks.append(_OpenBlock(Label()))
            code = blocks[-1].begin(op, (func_type(args[0]), *args[1:]) if isinstance(args[0], int) else args)
        elif op in MAY_FOLLOW:
            code = innermost.begin(op, args)
        elif op is not END:
            code.append(Instr(op, args))
        if not blocks:
            return tuple(code)
        if op is END or op is DELEGATE:
            code = blocks[-1].code
            code.append(innermost.close())
    raise MalformedError("the code has no closing end")
