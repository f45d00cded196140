"""Small edits to a written function, since most bugs sit one edit away from what a pass looks for.

They come before the repair of undefined behaviour, which guards what they break or drops the call.
"""

from collections.abc import Iterator
from typing import NamedTuple

from difftest.generators.ssa.operators import DIVISIONS, INDEXED, SHIFTS
from difftest.generators.ssa.sketch import (
    ADDRESS,
    Array,
    Constant,
    Flow,
    Function,
    Global,
    Invocation,
    Jump,
    Operation,
    Statement,
    Structure,
    Value,
)
from difftest.generators.ssa.ub_repair import ESSENTIAL
from difftest.generators.ssa.writer import Writer
from difftest.model.values import Kind

_FAMILIES = (
    ("add", "sub", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"),
    ("shl", "lshr", "ashr"),
    ("udiv", "sdiv", "urem", "srem"),
    ("zext", "sext"),
    ("sitofp", "uitofp"),
    ("fadd", "fsub", "fmul"),
    ("minnum", "maxnum", "minimum", "maximum"),
)
_FAMILY_OF = {name: family for family in _FAMILIES for name in family}
IDENTITIES = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "mul": 1, "and": -1}
_EFFECTS = ("store", "scatter", "copy", "fill", "assume")  # the endings of operations that give nothing
_RECENT = 8  # values, of which one is likelier to be taken than an older one


class _Site(NamedTuple):
    """Something with operands: an operation, a call, or an edge, which is at no position."""

    operands: list[Value]
    visible: list[Value]
    statements: list[Statement]
    position: int | None = None

    @property
    def operation(self) -> Operation | None:
        statement = None if self.position is None else self.statements[self.position]
        return statement if isinstance(statement, Operation) else None


def _is_fixed(statement: Statement) -> bool:
    """Others rest on it just as it is, or it touches memory that holds pointers."""
    if isinstance(statement, Flow) or (isinstance(statement, Invocation) and statement.rival):
        return True
    if any(isinstance(it, Array) and it.element == ADDRESS for it in statement.operands):
        return True
    return isinstance(statement, Operation) and (
        statement.variant == ESSENTIAL
        or statement.name in ("allocate", "align", "partner", "cmpxchg")
        or statement.name.endswith(("overflow", "high"))
    )


def _sites(statements: list[Statement], visible: list[Value]) -> Iterator[_Site]:
    """Adds what the statements make to `visible`."""
    for position, statement in enumerate(statements):
        if isinstance(statement, Flow):
            yield from _sites_of_flow(statement, visible)
            visible += statement.exit.params
            continue
        visible += (it for it in statement.operands if isinstance(it, Global))
        if statement.operands and not _is_fixed(statement):
            yield _Site(statement.operands, list(visible), statements, position)
        if isinstance(statement, Invocation):
            visible += statement.results
        elif statement.variant != ESSENTIAL and not statement.name.endswith(_EFFECTS):
            visible.append(statement.result)


def _sites_of_flow(flow: Flow, outer: list[Value]) -> Iterator[_Site]:
    is_counted = flow.structure is Structure.FOR
    has_head = flow.blocks and [edge.target for edge in flow.entry.edges] == flow.blocks[:1]
    carried = flow.blocks[0].params if has_head else []
    counting = _counting_in(flow) if carried else []
    for block in flow.blocks[is_counted:]:
        visible = [*outer, *carried, *block.params]
        sites = _sites(block.statements, visible)
        yield from (it for it in sites if not (it.operation and it.operation.result in counting))
        if not is_counted:
            yield from _sites_of_jump(block.jump, visible)


def _counting_in(loop: Flow) -> list[Value | None]:
    """The next counter and its test. After a slip in those, a loop would seldom end."""
    jumps = [block.jump for block in loop.blocks]
    back = (edge for jump in jumps for edge in jump.edges if edge.target is loop.blocks[0])
    return [jumps[0].selector, jumps[-1].selector, *(edge.arguments[0] for edge in back)]


def _sites_of_jump(jump: Jump, visible: list[Value]) -> Iterator[_Site]:
    for position, edge in enumerate(jump.edges):
        if edge.arguments:  # its list may be shared
            jump.edges[position] = edge = edge._replace(arguments=list(edge.arguments))
            yield _Site(edge.arguments, visible, [])


def _can_replace(old: Value, new: Value) -> bool:
    if not (isinstance(old, Array) and isinstance(new, Array)):
        return old.shape == new.shape != ADDRESS
    return (
        new.element == old.element
        and new.length >= old.length
        and new.alignment >= old.alignment
        and new.writable >= old.writable
    )


def _is_bounded(site: _Site, at: int) -> bool:
    """Whether a literal there must be in a range."""
    name = site.operation.name if site.operation else ""
    return at == 1 and (name in SHIFTS or name in DIVISIONS or name in INDEXED)


def _other_operand(writer: Writer, site: _Site, at: int) -> None:
    old = site.operands[at]
    others = [it for it in site.visible if it is not old and _can_replace(old, it)]
    if others:
        site.operands[at] = writer.choices.pick(others[-_RECENT:] if writer.choices.chance(0.7) else others)


def _other_literal(writer: Writer, site: _Site, at: int) -> None:
    old, choices = site.operands[at], writer.choices
    if old.shape.kind is Kind.INT and not _is_bounded(site, at):
        is_nudged = isinstance(old, Constant) and not old.shape.lanes and choices.chance(0.6)
        base = old.bits if isinstance(old, Constant) and is_nudged else 0
        site.operands[at] = writer.number(
            old.shape, base + choices.pick((1, -1) if is_nudged else (0, 0, 1, -1))
        )


def _idle_step(writer: Writer, site: _Site, at: int) -> None:
    """As an earlier pass leaves it, when no other has tidied up."""
    old, name = site.operands[at], writer.choices.pick([*IDENTITIES, "freeze"])
    if site.position is None or old.shape.kind is not Kind.INT or name not in writer.swarm.grammar.operators:
        return
    if not (isinstance(old, Constant) and _is_bounded(site, at)):
        operands = [old] if name == "freeze" else [old, writer.number(old.shape, IDENTITIES[name])]
        site.operands[at] = Value(old.shape)
        site.statements.insert(site.position, Operation(name, operands, site.operands[at]))


def _other_operator(writer: Writer, site: _Site, at: int) -> None:
    if not (operation := site.operation):
        return
    source, name = site.operands[0].shape, writer.choices.pick(_FAMILY_OF.get(operation.name, ("",)))
    if operation.name in ("icmp", "fcmp"):
        operation.variant = writer.predicate(source)
    elif name and writer.swarm.grammar.supports(name, source, operation.result.shape):
        operation.name = name
        operation.flags &= frozenset(writer.swarm.grammar.flags.get(name, ()))


def _other_order(writer: Writer, site: _Site, at: int) -> None:
    """The statement moves up, as far as its operands let it or less."""
    statements, position = site.statements, site.position or 0
    for _ in range(writer.choices.pick((1, 2, 4, 12))):
        before = statements[position - 1] if position else None
        if not isinstance(before, Operation) or _is_fixed(before) or before.result in site.operands:
            return
        statements[position - 1], statements[position] = statements[position], before
        position -= 1


_SLIPS = ((_other_operand, 5), (_other_literal, 3), (_idle_step, 2), (_other_operator, 3), (_other_order, 2))


def slip(writer: Writer, function: Function) -> None:
    """One edit, or none if the one that is drawn does not fit."""
    if sites := list(_sites(function.statements, list(function.params))):
        site = writer.choices.pick(sites)
        first = site.position is None and len(site.operands) > 1  # on an edge, the first may be a counter
        writer.choices.weighted(_SLIPS)(writer, site, writer.choices.between(first, len(site.operands) - 1))
