"""`!alias.scope` and `!noalias`. They hold within one call of a function, from a scope's declaration on."""

from functools import cached_property
from typing import NamedTuple

from difftest.ir import graphs
from difftest.ir.llvm import cfg
from difftest.ir.llvm.instructions import Block, Call, Instruction
from difftest.ir.llvm.interpreter.promises.footprints import Footprint, Use
from difftest.ir.llvm.interpreter.promises.watchers import Breach
from difftest.ir.llvm.metadata import Metadata, MetadataValue, Node
from difftest.ir.llvm.module import Function
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.pointers import Pointer

DECLARATION = "llvm.experimental.noalias.scope.decl"
_OF_LOOP_VERSIONING = "LVerDomain"  # these hold for one run of a loop, and nothing marks where that starts


class Claim(NamedTuple):
    """What one instruction says about one domain."""

    domain: Node
    inside: frozenset[Node]
    apart_from: frozenset[Node]
    is_firm: bool  # whether it is clear which run of its scopes it belongs to

    def excludes(self, other: "Claim") -> bool:
        return bool(self.inside) and self.inside <= other.apart_from


Claims = tuple[Claim, ...]


def _by_domain(listed: Metadata) -> dict[Node, frozenset[Node]]:
    found: dict[Node, frozenset[Node]] = {}
    for scope in listed.operands if isinstance(listed, Node) else ():
        if (
            isinstance(scope, Node)
            and len(scope.operands) > 1
            and isinstance(domain := scope.operands[1], Node)
        ):
            found[domain] = found.get(domain, frozenset()) | {scope}
    return found


def declared_domains(instruction: Instruction) -> list[Node]:
    if not isinstance(instruction, Call) or getattr(instruction.callee, "name", "") != DECLARATION:
        return []
    return [
        it for arg in instruction.args if isinstance(arg, MetadataValue) for it in _by_domain(arg.content)
    ]


class Scopes:
    """Those of one function."""

    def __init__(self, function: Function) -> None:
        self._function = function

    def claims(self, instruction: Instruction) -> Claims:
        inside, apart = (_by_domain(instruction.metadata.get(kind)) for kind in ("alias.scope", "noalias"))
        return tuple(
            Claim(it, inside.get(it, frozenset()), apart.get(it, frozenset()), self._is_firm(instruction, it))
            for it in inside | apart
            if it in self._contested
        )

    @cached_property
    def _contested(self) -> set[Node]:
        """The domains in which two accesses can be said not to alias."""
        lists = [each.metadata for each in self._function.instructions() if each.metadata]
        inside, apart = (
            {domain for node in {each.get(kind) for each in lists} for domain in _by_domain(node)}
            for kind in ("alias.scope", "noalias")
        )
        return inside & apart

    @cached_property
    def _places(self) -> dict[Instruction, tuple[Block, int]]:
        blocks = self._function.blocks
        return {each: (block, at) for block in blocks for at, each in enumerate(block.instructions)}

    @cached_property
    def _declarations(self) -> dict[Node, list[tuple[Block, int]]]:
        found: dict[Node, list[tuple[Block, int]]] = {}
        for instruction, place in self._places.items():
            for domain in declared_domains(instruction):
                found.setdefault(domain, []).append(place)
        return found

    @cached_property
    def _dominators(self) -> graphs.Dominators[Block]:
        return cfg.dominators(self._function)

    def _is_firm(self, instruction: Instruction, domain: Node) -> bool:
        """LICM lifts a load above its declaration, and lets it keep its scopes."""
        block, position = self._places[instruction]
        if domain in self._declarations:
            return any(
                at < position if where is block else self._dominators.dominates(where, block)
                for where, at in self._declarations[domain]
            )
        return _OF_LOOP_VERSIONING not in domain.operands and block not in self._in_loops

    @cached_property
    def _in_loops(self) -> set[Block]:
        groups = graphs.strongly_connected_components(self._function.blocks, lambda block: block.successors)
        return {block for group in groups for block in group if len(group) > 1 or block in block.successors}


class ScopedAccesses:
    """Those that one call of a function has made."""

    def __init__(self) -> None:
        self._seen: dict[Node, dict[Allocation, dict[Claim, Footprint]]] = {}

    def restart(self, domain: Node) -> None:
        self._seen.pop(domain, None)

    def see(self, claims: Claims, pointer: Pointer, size: int, use: Use) -> Breach | None:
        breach = None
        for claim in claims:
            seen = self._seen.setdefault(claim.domain, {}).setdefault(pointer.allocation, {})
            for other, footprint in seen.items():
                if claim.excludes(other) or other.excludes(claim):
                    earlier = footprint.dependence(pointer.offset, size, use is Use.WRITE)
                    if earlier is not None and not (breach and breach.is_sure):
                        breach = Breach(
                            "!noalias", claim.is_firm and other.is_firm and earlier is not Use.GUESS
                        )
            if claim not in seen:
                seen[claim] = Footprint()
            seen[claim].add(pointer.offset, size, use)
        return breach
