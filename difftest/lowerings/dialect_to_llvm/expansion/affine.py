"""The affine dialect, as `scf`, `arith` and plain accesses."""

from collections.abc import Sequence
from functools import partial, reduce

from difftest.ir import dialect
from difftest.ir.dialect import Operation, Type, Value
from difftest.ir.dialect.affine_maps import AffineExpr, AffineMap, Binary, Constant, Dim, Symbol
from difftest.ir.dialect.dialects.affine.arithmetic import index_count
from difftest.ir.dialect.dialects.affine.control import loop_operands
from difftest.ir.dialect.dialects.affine.parallel import bound_operands, grouped
from difftest.ir.dialect.dialects.regions import with_operands
from difftest.ir.dialect.dialects.slices import Mixed
from difftest.lowerings.dialect_to_llvm.expansion.neutrals import neutral_bits
from difftest.lowerings.dialect_to_llvm.expansion.parallel_loops import ParallelExpansion

_ARITH = {"+": "addi", "*": "muli", "floordiv": "floordivsi", "ceildiv": "ceildivsi"}
_IRREGULAR_REDUCTIONS = {"maxs": "maxsi", "maxu": "maxui", "mins": "minsi", "minu": "minui"}


class AffineExpansion(ParallelExpansion):
    def _modulo(self, dividend: Mixed, divisor: Mixed) -> Value:
        multiple = self.compute("muli", self.compute("floordivsi", dividend, divisor), divisor)
        return self.compute("subi", dividend, multiple)

    def _expression(self, expr: AffineExpr, dims: Sequence[Value], symbols: Sequence[Value]) -> Value:
        if isinstance(expr, Constant):
            return self.index(expr.value)
        if isinstance(expr, Dim | Symbol):
            return (dims if isinstance(expr, Dim) else symbols)[expr.position]
        assert isinstance(expr, Binary)
        left, right = (self._expression(part, dims, symbols) for part in (expr.lhs, expr.rhs))
        return (
            self._modulo(left, right)
            if expr.operator == "mod"
            else self.compute(_ARITH[expr.operator], left, right)
        )

    def applied(self, map_: AffineMap, operands: Sequence[Value]) -> list[Value]:
        return [self._expression(it, operands[: map_.dims], operands[map_.dims :]) for it in map_.results]

    def _extreme(self, name: str, values: Sequence[Value]) -> Value:
        return reduce(partial(self.compute, name), values)

    def visit_affine_min(self, operation: Operation) -> Value:
        return self._extreme("minsi", self.applied(operation["map"], operation.operands))

    visit_affine_apply = visit_affine_min

    def visit_affine_max(self, operation: Operation) -> Value:
        return self._extreme("maxsi", self.applied(operation["map"], operation.operands))

    def visit_affine_delinearize_index(self, operation: Operation) -> list[Value]:
        rest, *dynamic = operation.operands
        digits = []
        for size in with_operands(operation["static_basis"], dynamic)[::-1][: len(operation.results) - 1]:
            digits.append(self._modulo(rest, size))
            rest = self.compute("floordivsi", rest, size)
        return [rest, *digits[::-1]]

    def visit_affine_linearize_index(self, operation: Operation) -> Value:
        count = index_count(operation)
        (total, *digits), basis = (
            operation.operands[:count],
            with_operands(operation["static_basis"], operation.operands[count:]),
        )
        for digit, size in zip(digits, basis[len(basis) - len(digits) :], strict=True):
            total = self.compute("addi", self.compute("muli", total, size), digit)
        return total

    def _access(self, name: str, operation: Operation) -> list[Value]:
        count = 2 - len(operation.results)
        subscripts = self.applied(operation["map"], operation.operands[count:])
        results = dialect.types_of(operation.results)
        return self.builder.op(name, *operation.operands[:count], *subscripts, results=results).results

    def visit_affine_load(self, operation: Operation) -> list[Value]:
        return self._access(operation.name.replace("affine", "memref"), operation)

    def visit_affine_vector_load(self, operation: Operation) -> list[Value]:
        return self._access(operation.name.replace("affine.vector_", "vector."), operation)

    visit_affine_store, visit_affine_vector_store = visit_affine_load, visit_affine_vector_load

    def visit_affine_prefetch(self, operation: Operation) -> None:
        pass

    def visit_affine_if(self, operation: Operation) -> list[Value]:
        condition, zero = operation["condition"], self.index(0)
        holds = self.builder.constant(dialect.I1, 1)
        for value, is_equality in zip(
            self.applied(condition.constraints, operation.operands), condition.equalities, strict=True
        ):
            is_met = self.builder.value("arith.cmpi", value, zero, predicate="eq" if is_equality else "sge")
            holds = self.builder.value("arith.andi", holds, is_met)
        choice = self.builder.if_(
            holds, dialect.types_of(operation.results), has_else=bool(operation.regions[1].blocks)
        )
        for old, new in zip(operation.regions, choice.regions, strict=True):
            if old.blocks:
                with self.inside(new.entry):
                    self.builder.op("scf.yield", *self.inline(old.entry, ()))
        return choice.results

    def visit_affine_for(self, loop: Operation) -> Sequence[Value]:
        lower, upper, initial = loop_operands(loop)
        start = self._extreme("maxsi", self.applied(loop["lowerBoundMap"], lower))
        stop = self._extreme("minsi", self.applied(loop["upperBoundMap"], upper))
        block = loop.regions[0].entry
        return self.nest(
            [(start, stop, loop["step"])], initial, lambda at, carried: self.inline(block, at + carried)
        )

    def _parallel_bounds(self, loop: Operation, side: str, extreme: str) -> list[Value]:
        results = self.applied(loop[f"{side}BoundsMap"], bound_operands(loop)[side])
        return [self._extreme(extreme, group) for group in grouped(loop, side, results)]

    def visit_affine_parallel(self, loop: Operation) -> Sequence[Value]:
        lower, upper = (
            self._parallel_bounds(loop, "lower", "maxsi"),
            self._parallel_bounds(loop, "upper", "minsi"),
        )
        names = [_IRREGULAR_REDUCTIONS.get(kind, kind) for kind in loop["reductions"]]

        def start(name: str, type_: Type) -> Value:
            if name == "assign":
                return self.builder.value("ub.poison", to=type_)
            return self.builder.constant(type_, neutral_bits(name, type_))

        def body(counters: list[Value], so_far: list[Value]) -> list[Value]:
            triples = zip(names, so_far, self.inline(loop.regions[0].entry, counters), strict=True)
            return [
                new if name == "assign" else self.builder.value(f"arith.{name}", old, new)
                for name, old, new in triples
            ]

        initial = list(map(start, names, dialect.types_of(loop.results)))
        return self.nest(zip(lower, upper, loop["steps"], strict=True), initial, body)
