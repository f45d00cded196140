"""Reduction of affine maps, parallel loops and vector transfers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from difftest.ir.dialect import INDEX, Operation, Value, constant_value
from difftest.ir.dialect.affine_maps import (
    ZERO,
    AffineExpr,
    AffineMap,
    Binary,
    Constant,
    Dim,
    IntegerSet,
    Symbol,
)
from difftest.ir.dialect.dialects import scf_parallel
from difftest.ir.dialect.dialects.vector.transfers import Transfer
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.numerics.integers import signed
from difftest.reducer.driver import Stride
from difftest.reducer.passes.ssa.proposals import Edit, Editor, edit, proposes

# In the order of their operands.
_MAP_NAMES = ("map", "condition", "lowerBoundMap", "upperBoundMap", "lowerBoundsMap", "upperBoundsMap")
_WITH_ANY_COUNT = ("affine.min", "affine.max", "affine.for", "affine.if")  # of results in a map


class _MapUse(NamedTuple):
    operation: Operation
    name: str
    map: AffineMap
    start: int  # of its operands among the operation's


def _map_uses(view: DialectView) -> Iterator[_MapUse]:
    for operation in view.statements:
        if operation.definition.is_known and operation.definition.dialect == "affine":
            start = (
                0
                if "memref" not in operation.definition.operands
                else [*operation.definition.operands].index("inputs")
            )
            for name in filter(operation.properties.__contains__, _MAP_NAMES):
                map_ = held.constraints if isinstance(held := operation[name], IntegerSet) else held
                yield _MapUse(operation, name, map_, start)
                start += map_.inputs


def _set_results(_: Editor, operation: Operation, *, use: _MapUse, results: dict[int, AffineExpr]) -> None:
    """`results` are by their old positions. The operands that they no longer name go."""
    old, named = use.map, dict.fromkeys(part for result in results.values() for part in result.walk())
    dims = [at for at in range(old.dims) if Dim(at) in named]
    symbols = [at for at in range(old.symbols) if Symbol(at) in named]

    def renumbered(it: Dim | Symbol) -> AffineExpr:
        return Dim(dims.index(it.position)) if isinstance(it, Dim) else Symbol(symbols.index(it.position))

    new: Any = AffineMap(
        len(dims), len(symbols), tuple(it.substituted(renumbered) for it in results.values())
    )
    if isinstance(held := operation[use.name], IntegerSet):
        new = IntegerSet(new, tuple(held.equalities[at] for at in results))
    inputs = operation.operands[use.start : use.start + old.inputs]
    operation.operands[use.start : use.start + old.inputs] = [
        inputs[at] for at in (*dims, *(old.dims + it for it in symbols))
    ]
    operation.properties[use.name] = new


def _simpler(expr: AffineExpr) -> Iterator[AffineExpr]:
    """The boldest first."""
    if isinstance(expr, Constant):
        nearer = (0, 1, 2, expr.value // 2, expr.value - (1 if expr.value > 0 else -1))
        yield from (Constant(it) for it in dict.fromkeys(nearer) if abs(it) < abs(expr.value))
        return
    yield ZERO
    if isinstance(expr, Binary):
        yield from (expr.lhs, expr.rhs)
        yield from (replace(expr, lhs=it) for it in _simpler(expr.lhs) if it != ZERO)
        yield from (replace(expr, rhs=it) for it in _simpler(expr.rhs) if it != ZERO)


def _with_numbers(use: _MapUse, view: DialectView) -> Iterator[dict[int, AffineExpr]]:
    """An operand gives way to a number that it was."""
    variables = [*map(Dim, range(use.map.dims)), *map(Symbol, range(use.map.symbols))]
    for variable, operand in zip(variables, use.operation.operands[use.start :], strict=False):
        known = constant_value(operand)
        for bits in [known] if isinstance(known, int) else view.seen(operand)[:2]:
            numbers = {variable: Constant(signed(bits, INDEX.width))}
            yield {at: _folded(it, numbers) for at, it in enumerate(use.map.results)}


def _folded(expr: AffineExpr, numbers: Mapping[AffineExpr, Constant]) -> AffineExpr:
    if not isinstance(expr, Binary):
        return numbers.get(expr, expr)
    left, right = _folded(expr.lhs, numbers), _folded(expr.rhs, numbers)
    if expr.operator in ("+", "*"):
        return left + right if expr.operator == "+" else left * right
    folded = Binary(expr.operator, left, right)
    if (
        isinstance(left, Constant)
        and isinstance(right, Constant)
        and right.value > 0
        and abs(left.value) < 1 << 62
    ):
        return Constant(AffineMap(0, 0, (folded,)).evaluator()(())[0])
    return folded


@proposes(Stride.SINGLE)
def simplify_maps(view: DialectView) -> Iterator[Edit]:
    for use in _map_uses(view):
        results = dict(enumerate(use.map.results))
        candidates = [results] if _has_unused_inputs(use.map) else []
        if len(results) > 1 and use.operation.name in _WITH_ANY_COUNT:
            candidates += ({at: it for at, it in results.items() if at != gone} for gone in results)
        candidates += _with_numbers(use, view)
        candidates += (results | {at: simpler} for at, it in results.items() for simpler in _simpler(it))
        yield from (edit(_set_results, use.operation, use=use, results=it) for it in candidates)


def _has_unused_inputs(map_: AffineMap) -> bool:
    return (
        len({part for it in map_.results for part in it.walk() if isinstance(part, Dim | Symbol)})
        < map_.inputs
    )


@proposes()
def simplify_loops(view: DialectView) -> Iterator[Edit]:
    """A step becomes 1, and a parallel loop loses a counter or a reduction."""

    def unit_step(_: Editor, loop: Operation) -> None:
        loop.properties["step"] = 1

    for loop in view.statements:
        if loop.name == "affine.for" and loop["step"] != 1:
            yield edit(unit_step, loop)
        if loop.name in ("scf.parallel", "affine.parallel"):
            yield from (edit(_drop_reduction, loop, result) for result in loop.results)
            counters = loop.regions[0].entry.arguments
            yield from (edit(_drop_counter, loop, counter) for counter in counters if len(counters) > 1)


def _without(items: Sequence[Any], start: int, count: int = 1) -> tuple[Any, ...]:
    return (*items[:start], *items[start + count :])


def _drop_reduction(editor: Editor, loop: Operation, result: Value) -> None:
    at, end = loop.results.index(result), loop.regions[0].entry.terminator
    editor.make_constant(result)
    if loop.name == "scf.parallel":
        del loop.operands[at - len(loop.results)], end.regions[at]
    else:
        loop.properties["reductions"] = _without(loop["reductions"], at)
    del loop.results[at], end.operands[at]


def _drop_counter(editor: Editor, loop: Operation, counter: Value) -> None:
    counters = loop.regions[0].entry.arguments
    at = counters.index(counter)
    if loop.name == "scf.parallel":
        *bounds, initial = scf_parallel.loop_operands(loop)
        editor.replace(counter, bounds[0][at])
        loop.operands = [*(it for group in bounds for it in _without(group, at)), *initial]
    else:
        editor.make_constant(counter)
        loop.properties["steps"] = _without(loop["steps"], at)
        for side in ("lower", "upper"):
            map_, groups = loop[f"{side}BoundsMap"], loop[f"{side}BoundsGroups"]
            results = _without(map_.results, sum(groups[:at]), groups[at])
            loop.properties |= {
                f"{side}BoundsMap": replace(map_, results=results),
                f"{side}BoundsGroups": _without(groups, at),
            }
    del counters[at]


@proposes()
def simplify_transfers(view: DialectView) -> Iterator[Edit]:
    """One loses its mask, or its promise to stay in bounds."""

    def unmask(_: Editor, transfer: Operation) -> None:
        transfer.operands.pop()

    def doubt(_: Editor, transfer: Operation) -> None:
        transfer.properties["in_bounds"] = (0,) * len(transfer["in_bounds"])

    for it in view.statements:
        if it.name in ("vector.transfer_read", "vector.transfer_write"):
            yield from [edit(unmask, it)] * len(Transfer.of(it).mask)
            yield from [edit(doubt, it)] * any(it["in_bounds"])
