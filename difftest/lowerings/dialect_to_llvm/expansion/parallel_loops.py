"""`scf.parallel` and `scf.forall`, as nests of `scf.for`."""

from collections.abc import Callable, Iterable, Sequence

from difftest.ir.dialect import Operation, Value
from difftest.ir.dialect.dialects import scf_forall, scf_parallel
from difftest.ir.dialect.dialects.regions import with_operands
from difftest.ir.dialect.dialects.slices import Mixed
from difftest.lowerings.dialect_to_llvm.expansion.expander import Expander
from difftest.model.errors import UnsupportedError

Body = Callable[[list[Value], list[Value]], Sequence[Value]]  # from the counters and the carried values


class ParallelExpansion(Expander):
    def nest(
        self, ranges: Iterable[Sequence[Mixed]], initial: Sequence[Value], body: Body
    ) -> Sequence[Value]:
        """A loop for each lower bound, upper bound and step. It gives the carried values in the end."""
        bounds = [list(map(self.index, each)) for each in ranges]
        blocks, loops, carried = [self.builder.block], list[Operation](), list(initial)
        for lower, upper, step in bounds:
            loops.append(self.builder.at(blocks[-1]).for_(lower, upper, step, *carried))
            blocks.append(loops[-1].regions[0].entry)
            carried = blocks[-1].arguments[1:]
        with self.inside(blocks[-1]):
            passed = body([block.arguments[0] for block in blocks[1:]], carried)
        for loop in reversed(loops):
            self.builder.at(loop.regions[0].entry).op("scf.yield", *passed)
            passed = loop.results
        return passed

    def visit_scf_parallel(self, loop: Operation) -> Sequence[Value]:
        *bounds, initial = scf_parallel.loop_operands(loop)
        block = loop.regions[0].entry

        def body(counters: list[Value], so_far: list[Value]) -> list[Value]:
            triples = zip(block.terminator.regions, so_far, self.inline(block, counters), strict=True)
            return [self.inline(region.entry, pair)[0] for region, *pair in triples]

        return self.nest(zip(*bounds, strict=True), initial, body)

    def visit_scf_forall(self, loop: Operation) -> Sequence[Value]:
        *dynamic, initial = scf_forall.loop_operands(loop)
        bounds = [with_operands(loop[name], it) for name, it in zip(scf_forall.BOUNDS, dynamic, strict=True)]
        block = loop.regions[0].entry

        def body(counters: list[Value], so_far: list[Value]) -> list[Value]:
            self.inline(block, [*counters, *initial])
            latest = dict(zip(block.arguments[len(counters) :], so_far, strict=True))
            for insert in block.terminator.regions[0].entry.operations:
                if not insert.definition.is_known:
                    raise UnsupportedError(insert.name, insert.place)
                source, shared, *rest = insert.operands
                latest[shared] = self.builder.value(
                    "tensor.insert_slice", source, latest[shared], *rest, to=shared.type, **insert.properties
                )
            return list(latest.values())

        return self.nest(zip(*bounds, strict=True), initial, body)
