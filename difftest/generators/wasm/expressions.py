"""Expressions as graphs. A node that is used twice is computed once, and kept in a local."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from difftest.ir.wasm import (
    F32,
    F64,
    I32,
    OPERATORS,
    Block,
    Instr,
    Label,
    NumType,
    Rewriter,
    ValType,
    rewrite,
    walk,
)
from difftest.model.values import Shape

Code: TypeAlias = list[Instr]


@dataclass(slots=True, eq=False)
class Variable:
    """A parameter or a local."""

    type: ValType
    nan_width: int = 0  # as in Expr
    position: int | None = None  # among the parameters, if it is one
    writable: bool = False
    never_null: bool = False  # though its type may allow it
    unobserved: bool = False  # whether nothing has read what was last written
    # What makes good arguments for a parameter: the lanes that it is read as, and the literals that it meets.
    views: list[Shape] = field(default_factory=list)
    hints: list[int] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Expr:
    """Its operands are pushed in order, and then its code leaves one value."""

    type: ValType
    operands: Sequence["Expr"] = ()
    code: Sequence[Instr] = ()
    nan_width: int = 0  # if it may hold NaNs whose bits the specification leaves open, their width
    bits: int | None = None  # of a constant
    variable: Variable | None = None  # that it reads
    origin: Variable | None = None  # a variable that it is computed from
    is_free: bool = False  # whether it is a literal on whose value nothing relies


def constant(type_: NumType, number: int) -> Expr:
    return Expr(type_, (), (), 0, number & (1 << type_.bits) - 1)


def i32(number: int) -> Expr:
    return constant(I32, number)


def read(variable: Variable) -> Expr:
    variable.unobserved = False
    return Expr(variable.type, nan_width=variable.nan_width, variable=variable, origin=variable)


def op(name: str, *operands: Expr, args: tuple[object, ...] = ()) -> Expr:
    """A regular operator, with no guard and no thought of NaNs."""
    row = OPERATORS[name]
    return Expr(row.results[0], operands, (Instr(row, args),))


def node(type_: ValType, instruction: Instr, *operands: Expr) -> Expr:
    """An instruction whose result was stored or passed, so that a scalar float may be an open NaN."""
    return Expr(type_, operands, (instruction,), passed_nan_width(type_))


def result_of(type_: ValType, code: Code) -> Expr:
    """What a block or a call leaves."""
    return Expr(type_, (), code, passed_nan_width(type_))


def passed_nan_width(type_: ValType) -> int:
    """Open NaNs may cross calls, branches and fields as scalars, but never inside a vector."""
    return 32 if type_ is F32 else 64 if type_ is F64 else 0


def select(first: Expr, second: Expr, condition: Expr) -> Expr:
    """On numbers. Vectors must not hold open NaNs of different widths."""
    code = (Instr(OPERATORS["select"]),)
    return Expr(first.type, (first, second, condition), code, first.nan_width or second.nan_width)


class _Cloner(Rewriter):
    def __init__(self, labels: dict[Label, Label], copy: Callable[[Instr], Instr]) -> None:
        self._labels, self._copy = labels, copy

    def visit_label(self, label: Label) -> Label:
        return self._labels.get(label, label)

    def visit_instr(self, node: Instr) -> Code | None:
        return None if isinstance(node, Block) else [self._copy(node)]


def clone(code: Sequence[Instr], copy: Callable[[Instr], Instr], labels: dict[Label, Label]) -> Code:
    """With new labels for its own blocks. `copy` makes each other node, and `labels` replaces outer ones."""
    if not labels and not any(isinstance(node, Block) for node in code):
        return list(map(copy, code))
    labels |= {node.label: Label() for node in walk(code) if isinstance(node, Block)}
    return list(rewrite(_Cloner(labels, copy), tuple(code)))


def numeric_type(value: Expr) -> NumType:
    assert isinstance(value.type, NumType)
    return value.type
