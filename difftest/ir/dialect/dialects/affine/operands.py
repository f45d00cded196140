"""The operands of a map: how they are written, and which values may be dimensions and symbols.

Where MLIR's rule rests on what we do not know of an operation, the value gets the benefit of the doubt.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from weakref import WeakKeyDictionary

from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Dim, Symbol, spell_expr
from difftest.ir.dialect.core import Block, Operation, Value
from difftest.ir.dialect.declaration import Symbols, Violation, require
from difftest.ir.dialect.dialects.common import require_types
from difftest.ir.dialect.dialects.regions import parse_indices
from difftest.ir.dialect.syntax.affine_parser import ExpressionReader
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.traits import ISOLATED, PURE, STRUCTURED
from difftest.ir.dialect.types import INDEX

_LOOPS = ("affine.for", "affine.parallel")
_APPLYING = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")


class Role(IntEnum):
    """A symbol may be used as a dimension too."""

    NONE = 0
    DIMENSION = 1
    SYMBOL = 2


def parse_inputs(parser: Parser, map_: AffineMap) -> list[Value]:
    """`(%i, %j)[%n]`."""
    dims, symbols = parse_indices(parser, "("), parse_indices(parser, "[") if parser.sees("[") else []
    require((len(dims), len(symbols)) == (map_.dims, map_.symbols), "the operands do not fit the map")
    return dims + symbols


def spell_inputs(printer: Printer, map_: AffineMap, operands: Sequence[Value]) -> str:
    symbols = printer.values(operands[map_.dims :])
    return f"({printer.values(operands[: map_.dims])})" + f"[{symbols}]" * bool(symbols)


class InlineMap:
    """Reads expressions that name their operands, such as `%i + symbol(%n)`."""

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._variables: dict[Value, AffineExpr] = {}
        self._dims: list[Value] = []
        self._symbols: list[Value] = []
        self.expression: Callable[[], AffineExpr] = ExpressionReader(parser, self._variable).expression

    def _variable(self) -> AffineExpr:
        parser = self._parser
        is_symbol = parser.accept("symbol")
        parser.expect(*"(" * is_symbol)
        value = parser.value(parser.operand(), INDEX)
        parser.expect(*")" * is_symbol)
        if value not in self._variables:
            kind, values = (Symbol, self._symbols) if is_symbol else (Dim, self._dims)
            self._variables[value] = kind(len(values))
            values.append(value)
        return self._variables[value]

    def finish(self, results: Sequence[AffineExpr]) -> tuple[AffineMap, list[Value]]:
        return AffineMap(len(self._dims), len(self._symbols), tuple(results)), self._dims + self._symbols


def spell_inline(printer: Printer, map_: AffineMap, operands: Sequence[Value]) -> list[str]:
    def name(variable: Dim | Symbol) -> str:
        if isinstance(variable, Dim):
            return printer.value(operands[variable.position])
        return f"symbol({printer.value(operands[map_.dims + variable.position])})"

    return [spell_expr(result, name) for result in map_.results]


def can_be_inline(map_: AffineMap, operands: Sequence[Value]) -> bool:
    """Not if one value is a dimension and a symbol, since a reader keeps to the first that it sees."""
    return set(operands[: map_.dims]).isdisjoint(operands[map_.dims :])


def _is_scope(operation: Operation | None) -> bool:
    return operation is None or operation.has(ISOLATED) or not operation.definition.is_known


def _holder(value: Value) -> Operation | None:
    owner = value.owner
    region = owner.parent if isinstance(owner, Block) else owner.parent_region
    return region.parent if region else None


def _own_role(value: Value) -> tuple[Role, Sequence[Value]]:
    """The most that it can be, and the values whose least role it has otherwise."""
    owner, holder = value.owner, _holder(value)
    if value.type is not INDEX:
        return Role.NONE, ()
    if _is_scope(holder):
        return Role.SYMBOL, ()
    if isinstance(owner, Block):
        is_counter = (
            holder and holder.name in _LOOPS and (holder.name != _LOOPS[0] or value is owner.arguments[0])
        )
        return Role.DIMENSION if is_counter else Role.NONE, ()
    if owner.name in ("memref.dim", "tensor.dim"):
        shaped = owner.operands[0]
        return Role.SYMBOL if isinstance(shaped.owner, Operation) or _is_scope(
            _holder(shaped)
        ) else Role.NONE, ()
    may_be_pure = owner.has(PURE) or owner.has(STRUCTURED) or not owner.definition.is_known
    return (Role.SYMBOL, owner.operands) if may_be_pure else (Role.NONE, ())


_KNOWN_ROLES: "WeakKeyDictionary[Symbols, dict[Value, Role]]" = WeakKeyDictionary()  # for each verification


def role_of(value: Value, symbols: Symbols) -> Role:
    known, stack, entered = _KNOWN_ROLES.setdefault(symbols, {}), [value], set[Value]()
    while stack:
        role, sources = _own_role(top := stack[-1])
        if top not in known and top not in entered:
            entered.add(top)
            stack += (source for source in sources if source not in known)
            continue
        least = min((known.get(source, Role.NONE) for source in sources), default=role)
        passes_dimensions = isinstance(top.owner, Operation) and top.owner.name in _APPLYING
        known.setdefault(
            stack.pop(), least if not sources or passes_dimensions or least is Role.SYMBOL else Role.NONE
        )
    return known[value]


def is_within_unknown(operation: Operation) -> bool:
    """Such an operation may start a scope of its own, in which all values from outside are symbols."""
    owner = operation.parent_operation
    while owner and not _is_scope(owner):
        owner = owner.parent_operation
    return bool(owner and not owner.definition.is_known)


def check_count(map_: AffineMap, operands: Sequence[Value]) -> None:
    require_types(operands, [INDEX] * map_.inputs, "the operands of a map")


def check_inputs(operation: Operation, map_: AffineMap, operands: Sequence[Value], symbols: Symbols) -> None:
    check_count(map_, operands)
    for position, value in enumerate(operands):
        needed = Role.DIMENSION if position < map_.dims else Role.SYMBOL
        if role_of(value, symbols) < needed and not is_within_unknown(operation):
            raise Violation(
                f"operand {operation.operands.index(value)} cannot be used as a {needed.name.lower()}"
            )
