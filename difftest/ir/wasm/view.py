"""Reading a case: each instruction's place, operands and types, and its run-time values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from difftest.ir import wasm
from difftest.ir.wasm import Block, ExternKind, Function, Imm, Instr, InstrSeq, Module, Typing
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.values import Value, witness


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    """An instruction with the code that computes its operands: `seq[start : position + 1]`."""

    function: int
    seq: InstrSeq
    start: int
    position: int
    typing: Typing
    parent: "Site | None"  # the block whose body or arm `seq` is
    # One site per operand; None if an operand is a block's parameter or one of several results.
    operands: "tuple[Site, ...] | None"

    @property
    def node(self) -> Instr:
        return self.seq[self.position]

    @property
    def code(self) -> InstrSeq:
        return self.seq[self.start : self.position + 1]

    @property
    def value_type(self) -> wasm.ValType | None:
        """Its type, if its code takes nothing from the stack and leaves one value."""
        pushes = self.typing.pushes
        return pushes[0] if len(pushes) == 1 and self.operands is not None else None


class View:
    """Everything is worked out on first use, as the reducer's first passes need little of a large module."""

    def __init__(self, case: Case[Module], limits: Limits) -> None:
        self.case = case
        self.module = case.program
        self._limits = limits

    def with_module(self, module: Module) -> Case[Module]:
        return replace(self.case, program=module)

    @cached_property
    def defined(self) -> list[int]:
        return [index for index, function in enumerate(self.module.functions) if not function.imported]

    @cached_property
    def sites(self) -> list[Site]:
        """Outer sequences before inner ones, and in each the last instruction first: largest edits first."""
        context = wasm.Context(self.module)
        return [
            site for index in self.defined for site in _sites(context, index, self.module.functions[index])
        ]

    @cached_property
    def trace(self) -> dict[Instr, list[tuple[Value, ...]]]:
        return wasm.trace(self.case, self._limits)[1] if self.case.calls else {}

    def values_at(self, site: Site) -> list[int]:
        """The first few different values that an instruction with one numeric result had."""
        if not isinstance(site.value_type, wasm.NumType):
            return []
        return list(dict.fromkeys(witness(values[-1]) for values in self.trace.get(site.node, ()) if values))

    @cached_property
    def mentions(self) -> Counter[int]:
        """How often code and segments name each function."""
        module = self.module
        bodies = [*(function.body for function in module.functions), *module.constant_expressions()]
        named = (
            node.args[0] for body in bodies for node in wasm.walk(body) if Imm.FUNCTION in node.op.immediates
        )
        return Counter([*named, *([] if module.start is None else [module.start])])

    @cached_property
    def entries(self) -> set[int]:
        """The functions that only the case's calls can reach. Their signatures are free to change."""
        return {index for index in self.defined if not self.mentions[index]}

    def names_of(self, function: int) -> set[str]:
        return {name for name, index in self.module.exported(ExternKind.FUNC).items() if index == function}


def _sites(context: wasm.Context, index: int, function: Function) -> Iterator[Site]:
    typings = wasm.operand_types(context, function)
    pending: list[tuple[InstrSeq, Site | None]] = [(function.body, None)]
    for seq, parent in pending:  # it grows as it is read
        sites = list(_sites_of_sequence(index, seq, parent, typings))[::-1]
        yield from sites
        pending += [(inner, site) for site in sites for inner in inner_sequences(site.node)]


def inner_sequences(node: Instr) -> Sequence[InstrSeq]:
    return [node.body, *(arm.body for arm in node.arms)] if isinstance(node, Block) else []


def _sites_of_sequence(
    function: int, seq: InstrSeq, parent: Site | None, typings: dict[Instr, Typing]
) -> Iterator[Site]:
    producers: list[Site | None] = []  # of each value on the stack, if it is that site's only one
    for position, node in enumerate(seq):
        typing = typings[node]
        kept = max(0, len(producers) - len(typing.pops))
        taken = [site for site in producers[kept:] if site]
        operands = tuple(taken) if len(taken) == len(typing.pops) else None
        start = operands[0].start if operands else position
        site = Site(function, seq, start, position, typing, parent, operands)
        producers[kept:] = [site if site.value_type else None] * len(typing.pushes)
        if node.op.ends_flow:
            producers.clear()
        yield site
