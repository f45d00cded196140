"""A function's control flow: cf, scf, and the branches of llvm.

A structured operation only lays out its blocks and gives its results their phis. Its regions wait in a list
and are translated later, so nothing recurses on their nesting.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from difftest.ir import dialect, graphs, llvm
from difftest.ir.dialect import Operation
from difftest.ir.llvm import Block, Value
from difftest.ir.llvm.cfg import reverse_postorder
from difftest.ir.numerics.integers import wrap
from difftest.lowerings.dialect_to_llvm.emitter import Emitter, Results
from difftest.lowerings.dialect_to_llvm.types import lower_type


class _Edge(NamedTuple):
    target: Block
    values: Sequence[Value] = ()  # for its phis


_Exit = Callable[[list[Value]], None]  # ends the current block, given the operands of a region's terminator


class ControlLowering(Emitter):
    def __init__(self, builder: llvm.Builder) -> None:
        super().__init__(builder)
        self._blocks: dict[dialect.Block, Block] = {}
        self._waiting: list[dialect.Region] = []
        self._exits: dict[dialect.Region | None, _Exit] = {}

    def run(self, body: dialect.Region) -> None:
        function = self.builder.function
        self._blocks[body.entry] = function.entry
        self.values.update(zip(body.entry.arguments, function.args, strict=True))
        self._waiting.append(body)
        while self._waiting:
            for block in graphs.reverse_postorder(self._waiting.pop().entry, lambda each: each.successors):
                self.builder.block = self._blocks[block]
                for operation in block.operations:
                    self.translate(operation)
        _keep_reachable_blocks(function)

    def _new_block(self, name: str, takes: Sequence[dialect.Value] = ()) -> Block:
        """With a phi that stands for each of these values."""
        block = self.builder.add_block(name)
        block.instructions += [llvm.Phi(lower_type(value.type)) for value in takes]
        self.values.update(zip(takes, block.instructions, strict=True))
        return block

    def _edge(self, successor: dialect.Successor) -> _Edge:
        block = successor.block
        if block not in self._blocks:
            self._blocks[block] = self._new_block("", block.arguments)
        return _Edge(self._blocks[block], [self.values[value] for value in successor.arguments])

    def _link(self, *edges: _Edge) -> list[Block]:
        """The current block's successors. A phi has one value per block, so a repeated edge is split."""
        source, successors = self.builder.block, []
        uses = Counter(edge.target for edge in edges)
        for target, values in edges:
            origin, successor = source, target
            if values and uses[target] > 1:
                origin = successor = self.builder.add_block()
                origin.instructions.append(llvm.Br(target))
            for phi, value in zip(target.phis, values, strict=True):
                phi.add_incoming(value, origin)
            successors.append(successor)
        return successors

    def _jump(self, edge: _Edge) -> None:
        self.builder.br(*self._link(edge))

    def _branch(self, condition: Value, if_true: _Edge, if_false: _Edge) -> None:
        self.builder.cond_br(condition, *self._link(if_true, if_false))

    def _switch(self, selector: Value, keys: Sequence[int], edges: Sequence[_Edge]) -> None:
        """The first edge is the default. A key that is given twice is undefined, so either will do."""
        cases = dict(zip(keys, edges[1:], strict=True))
        default, *targets = self._link(edges[0], *cases.values())
        self.builder.switch(selector, default, zip(cases, targets, strict=True))

    def visit_cf_br(self, operation: Operation) -> None:
        self._jump(self._edge(operation.successors[0]))

    def visit_cf_cond_br(self, operation: Operation) -> None:
        self._branch(self.values[operation.operands[0]], *map(self._edge, operation.successors))

    def visit_cf_switch(self, operation: Operation) -> None:
        edges = [self._edge(successor) for successor in operation.successors]
        self._switch(self.values[operation.operands[0]], operation["case_values"], edges)

    def visit_cf_assert(self, operation: Operation) -> None:
        holds, fails = self._new_block("holds"), self._new_block("fails")
        self.builder.cond_br(self.values[operation.operands[0]], holds, fails)
        self.builder.block = fails
        self.builder.intrinsic("trap")
        self.builder.unreachable()
        self.builder.block = holds

    def visit_ub_unreachable(self, operation: Operation) -> None:
        self.builder.unreachable()

    visit_llvm_br, visit_llvm_cond_br, visit_llvm_switch = visit_cf_br, visit_cf_cond_br, visit_cf_switch
    visit_llvm_unreachable = visit_ub_unreachable

    def _schedule(self, region: dialect.Region, entry: Block, leave: _Exit) -> Block:
        self._blocks[region.entry], self._exits[region] = entry, leave
        self._waiting.append(region)
        return entry

    def _going_to(self, target: Block) -> _Exit:
        return lambda values: self._jump(_Edge(target, values))

    def _arms(self, operation: Operation, name: str) -> tuple[list[Block], Block]:
        """Where each region starts, and where they all lead. An empty region starts there."""
        join = self._new_block(f"{name}.end", operation.results)
        arms = [
            self._schedule(region, self._new_block(name), self._going_to(join)) if region.blocks else join
            for region in operation.regions
        ]
        return arms, join

    def _continue_at(self, block: Block) -> Results:
        self.builder.block = block
        return block.phis

    def visit_scf_yield(self, operation: Operation) -> None:
        self._exits[operation.parent_region](self.operands(operation))

    visit_scf_condition = visit_scf_yield

    def visit_scf_if(self, operation: Operation) -> Results:
        arms, join = self._arms(operation, "if")
        self.builder.cond_br(self.values[operation.operands[0]], *arms)
        return self._continue_at(join)

    def visit_scf_execute_region(self, operation: Operation) -> Results:
        (body,), join = self._arms(operation, "region")
        self.builder.br(body)
        return self._continue_at(join)

    def visit_scf_index_switch(self, operation: Operation) -> Results:
        arms, join = self._arms(operation, "case")
        keys = [wrap(case, dialect.INDEX.width) for case in operation["cases"]]
        self._switch(self.values[operation.operands[0]], keys, [_Edge(arm) for arm in arms])
        return self._continue_at(join)

    def visit_scf_while(self, operation: Operation) -> Results:
        before, after = operation.regions
        test = self._new_block("while", before.entry.arguments)
        body = self._new_block("while.body", after.entry.arguments)
        join = self._new_block("while.end", operation.results)

        def decide(values: list[Value]) -> None:
            self._branch(values[0], _Edge(body, values[1:]), _Edge(join, values[1:]))

        self._schedule(before, test, decide)
        self._schedule(after, body, self._going_to(test))
        self._jump(_Edge(test, self.operands(operation)))
        return self._continue_at(join)

    def visit_scf_for(self, operation: Operation) -> Results:
        (lower, upper, step, *initial), (region,) = self.operands(operation), operation.regions
        predicate, no_wrap = ("ult", "nuw") if "unsigned" in operation.flags else ("slt", "nsw")
        test = self._new_block("for", region.entry.arguments)
        body, join = self._new_block("for.body"), self._new_block("for.end")
        counter, *carried = test.phis

        def repeat(values: list[Value]) -> None:
            self._jump(_Edge(test, [self.builder.add(counter, step, no_wrap), *values]))

        self._schedule(region, body, repeat)
        self._jump(_Edge(test, [lower, *initial]))
        self.builder.block = test
        self.builder.cond_br(self.builder.icmp(predicate, counter, upper), body, join)
        self.builder.block = join
        return carried


def _keep_reachable_blocks(function: llvm.Function) -> None:
    """A region that never yields cuts off what follows it. This also puts the blocks in reading order."""
    order = reverse_postorder(function)
    reachable = set(order)
    for block in function.blocks:
        if block not in reachable:
            for phi in (phi for successor in dict.fromkeys(block.successors) for phi in successor.phis):
                phi.remove_incoming(block)
    function.blocks = order
