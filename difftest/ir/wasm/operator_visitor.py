"""A visitor of flat code, with one method for each operator."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from difftest.ir.wasm.binary.reader import Reader
from difftest.ir.wasm.flat import flatten
from difftest.ir.wasm.module import Function
from difftest.ir.wasm.operators import OPERATORS, Operator
from difftest.model.errors import UnsupportedError


class OperatorVisitor:
    """Has a method such as `visit_i32_load(self, memarg)` for each operator, which takes its immediates.

    Operators come in flat order, with each `else` and `end`, and a label is a depth.
    """

    def visit_operator(self, op: Operator, *immediates: Any) -> Any:
        """Takes each operator whose own method is not overridden. It refuses, so that no code is dropped."""
        raise UnsupportedError(op.name)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]: ...


def _fall_back(op: Operator) -> Callable[..., Any]:
    def method(self: OperatorVisitor, *immediates: Any) -> Any:
        return self.visit_operator(op, *immediates)

    method.__name__ = op.visitor_method
    return method


_METHODS = {op: op.visitor_method for op in OPERATORS.values()}
for _op, _name in _METHODS.items():
    setattr(OperatorVisitor, _name, _fall_back(_op))


def visit_operators(visitor: OperatorVisitor, function: Function | bytes) -> None:
    """Visits a function's code and its closing `end`.

    Bytes, as `function_bodies` gives them, are read as they come and no tree is built. There, the type of a
    block with parameters or several results is a type index; otherwise it is a FuncType.
    """
    if isinstance(function, Function):
        operators = flatten(function.body, function.label)
    else:
        reader = Reader(function)
        reader.locals()
        operators = reader.operators()
    for op, immediates in operators:
        getattr(visitor, _METHODS[op])(*immediates)
