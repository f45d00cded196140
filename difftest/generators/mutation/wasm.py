"""Edits of Wasm code."""

import functools
from collections.abc import Iterable, Sequence
from itertools import combinations, islice

from difftest.generators.mutation.mutator import Draws, Mutator
from difftest.ir.wasm import OPERATORS, PAGE_BYTES, Block, Family, Instr, Module, NumType, Operator
from difftest.ir.wasm.editing import (
    Splice,
    in_place_of,
    in_place_of_node,
    interchangeable,
    spliced,
    with_operator,
)
from difftest.ir.wasm.instructions import instr
from difftest.ir.wasm.types import shape_of
from difftest.ir.wasm.view import Site, View
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Literal

_READS = ("local.get", "global.get")
_OFFSET_STEPS = (1, -1, 2, 4, -4, 8, -8, 16, PAGE_BYTES)


class WasmMutator(Mutator[Module, Site]):
    def __init__(self, case: Case[Module]) -> None:
        view = View(case, FUZZ_LIMITS)
        self.case, self._module = case, case.program
        self.sites = view.sites
        self.sites_run = [site for site in view.sites if site.node in view.trace]
        self.literals = [
            Literal(shape_of(type_), bits)
            for site in self.sites_run
            if (type_ := site.value_type)
            for bits in view.values_at(site)
        ]
        self._reads: dict[tuple[int, object], list[Instr]] = {}  # by function and type
        for site in view.sites:
            if site.node.op.name in _READS:
                self._reads.setdefault((site.function, site.value_type), []).append(site.node)

    def edited(self, sites: Iterable[Site], count: int, draws: Draws) -> Module:
        edits = (_Mutation(site, draws, self._reads).splice() for site in sites)
        return spliced(self._module, islice(filter(None, edits), count))


class _Mutation:
    def __init__(self, site: Site, draws: Draws, reads: dict[tuple[int, object], list[Instr]]) -> None:
        self.site, self.node = site, site.node
        self.draws, self.choices = draws, draws.choices
        self.reads = reads

    def splice(self) -> Splice | None:
        return self.draws.first_that_applies(
            [(self.operator, 6), (self.immediate, 8), (self.swap, 2), (self.reuse, 1), (self.wrap, 3)]
        )

    def operator(self) -> Splice | None:
        old = self.node.op
        new = self.draws.other(self.allowed(interchangeable(old)), old)
        return in_place_of_node(self.site, [with_operator(self.node, new)]) if new else None

    def immediate(self) -> Splice | None:
        op, args = self.node.op, list(self.node.args)
        if op.family is Family.CONST:
            args[0] = self.draws.other_bits(shape_of(op.results[0]), args[0])
        elif op.lanes and (not op.access or self.choices.chance(0.5)):
            args[-1] = self.other_lanes(args[-1])
        elif op.access:
            args[0] = args[0]._replace(offset=abs(args[0].offset + self.choices.pick(_OFFSET_STEPS)))
        else:
            return None
        return in_place_of_node(self.site, [Instr(op, tuple(args))])

    def other_lanes(self, old: int | tuple[int, ...]) -> int | tuple[int, ...]:
        count = self.node.op.lanes
        if isinstance(old, int):
            return (old + self.choices.between(1, count - 1)) % count
        at = self.choices.below(len(old))
        return (*old[:at], self.choices.below(count), *old[at + 1 :])

    def swap(self) -> Splice | None:
        site, pairs = self.site, combinations(self.site.operands or (), 2)
        pair = self.draws.other(pair for pair in pairs if pair[0].value_type == pair[1].value_type)
        if pair is None:
            return None
        first, second = pair
        code = [*second.code, *site.seq[first.position + 1 : second.start], *first.code]
        return Splice(site.function, site.seq, first.start, second.position + 1, code)

    def reuse(self) -> Splice | None:
        type_ = self.site.value_type
        return in_place_of(self.site, [self.leaf(type_)]) if isinstance(type_, NumType) else None

    def wrap(self) -> Splice | None:
        """A further operation on its value, and where that gives another type, one that leads back."""
        type_ = self.site.value_type
        if not isinstance(type_, NumType) or isinstance(self.node, Block):
            return None
        op = self.draws.other(self.allowed(_taking(type_)))
        if op is None:
            return None
        code = [self.node, *map(self.leaf, op.params[1:]), Instr(op)]
        if op.results != (type_,):
            ways_back = (it for it in _taking(op.results[0]) if it.params[1:] + it.results == (type_,))
            back = self.draws.other(self.allowed(list(ways_back)))
            if back is None:
                return None
            code.append(Instr(back))
        return in_place_of_node(self.site, code)

    def leaf(self, type_: NumType) -> Instr:
        read = self.draws.other(self.reads.get((self.site.function, type_), ()))
        if read and self.choices.chance(0.6):
            return Instr(read.op, read.args)
        return instr(f"{type_}.const", self.draws.pool.draw(shape_of(type_)))

    def allowed(self, operators: Sequence[Operator]) -> list[Operator]:
        return [
            op
            for op in operators
            if self.draws.allows(op.name, None if op.proposal == "mvp" else op.proposal)
        ]


@functools.cache
def _taking(type_: NumType) -> list[Operator]:
    """Those that cannot trap, take the type first, and give one value."""
    plain = (op for op in OPERATORS.values() if op.family is Family.NUMERIC and not op.immediates)
    return [op for op in plain if op.params[0] is type_ and len(op.results) == 1 and not op.can_trap]
