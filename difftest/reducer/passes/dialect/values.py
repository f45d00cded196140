"""Passes that drop operations, or put something plainer in the place of a value."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from difftest.ir.dialect import Block, Operation, Value, traits, walk
from difftest.reducer.driver import Stride
from difftest.reducer.passes.dialect import flow
from difftest.reducer.passes.dialect.draft import Draft, Edit, Proposals, View, outermost, shape_of

_VALUES_TRIED = 2
_EARLIER_VALUES_TRIED = 2


def replacing(old: Value, new: Value) -> Edit:
    return lambda draft: draft.replace(draft.value(old), draft.value(new))


def fixing(value: Value, bits: int = 0) -> Edit:
    return lambda draft: draft.make_constant(draft.value(value), bits)


def erasing(operation: Operation) -> Edit:
    return lambda draft: draft.erase(draft.operation(operation))


def is_constant(value: Value) -> bool:
    return isinstance(value.owner, Operation) and value.owner.has(traits.CONSTANT)


def last_first(view: View, operations: Iterable[Operation]) -> list[Value]:
    """The used results and the arguments that channels feed. A late value takes the most with it."""
    values: list[Value] = []
    for operation in operations:
        if operation.parent and operation.parent.operations[0] is operation:
            values += (it for it in operation.parent.arguments if it in view.senders)
        values += operation.results
    return [value for value in reversed(values) if value in view.used]


def drop_effects(view: View) -> Proposals:
    """Stores, calls, and whatever else is there although nothing needs its values."""

    def drop_channel(channel: flow.Channel, draft: Draft) -> None:
        for receiver in channel.receivers:
            draft.make_constant(draft.value(receiver))

    edits: list[Edit] = [
        partial(drop_channel, it) for it in view.channels if it.receivers[0] not in view.live
    ]
    edits += (erasing(it) for it in reversed(view.code) if view.live.isdisjoint(it.results))
    return view.proposing(edits, Stride.BOLD)


def use_constant(view: View) -> Proposals:
    """Replaces a value by one that it had at run time, or else by zero."""
    return view.proposing(
        fixing(value, bits)
        for value in last_first(view, view.operations)
        if not is_constant(value) and (shape_of(value.type) or not view.ran)
        for bits in view.seen(value)[:_VALUES_TRIED] or [0]
    )


def use_operand(view: View) -> Proposals:
    """Replaces a value by one that it is computed from."""

    def inputs(value: Value) -> list[Value]:
        return view.senders.get(value) or (value.owner.operands if isinstance(value.owner, Operation) else [])

    def sources(value: Value) -> Iterator[Value]:
        near = inputs(value)
        for source in dict.fromkeys([*near, *(far for it in near for far in inputs(it))]):
            if source.type is value.type and source is not value:
                yield source

    values = last_first(view, view.operations)
    return view.proposing(replacing(value, source) for value in values for source in sources(value))


def use_earlier_value(view: View) -> Proposals:
    """Replaces a value by an argument, or by a value before it in its block."""

    def edits(block: Block) -> Iterator[Edit]:
        earlier: dict[object, list[Value]] = {}
        for value in dict.fromkeys([*outermost(block).arguments, *block.arguments]):
            earlier.setdefault(value.type, []).append(value)
        for value in (result for operation in block.operations for result in operation.results):
            alike = earlier.setdefault(value.type, [])
            yield from (replacing(value, it) for it in alike[-_EARLIER_VALUES_TRIED:])
            alike.append(value)

    blocks = (block for it in walk(view.module) for region in it.regions for block in region.blocks)
    return view.proposing([edit for block in blocks for edit in edits(block)][::-1], Stride.SINGLE)


def forward_stores(view: View) -> Proposals:
    """Replaces a load by the last values before it that were stored in its place, or that were the same."""
    edits: list[Edit] = []
    stores: list[Operation] = []
    for operation in view.operations:
        if operation.has(traits.FUNCTION):
            stores = []
        elif operation.name in flow.STORES:
            stores.append(operation)
        elif operation.name in flow.LOADS:
            loaded, seen = operation.result, view.seen(operation.result)
            fitting = [
                value
                for value, place, *_ in (store.operands for store in stores)
                if value.type is loaded.type
                and (place is operation.operands[0] or (seen and seen == view.seen(value)))
            ]
            edits += (replacing(loaded, value) for value in fitting[::-1][:_VALUES_TRIED])
    return view.proposing(edits)


def unswept(propose: Callable[[View], Proposals]) -> Callable[[View], Proposals]:
    """The same edits, but what loses its last use stays: a bug may need an operation and not its use."""

    def keeping(edit: Edit, draft: Draft) -> None:
        draft.sweeps = False
        edit(draft)

    return lambda view: view.proposing(partial(keeping, edit) for edit in propose(view).items)


def use_zero(view: View) -> Proposals:
    return view.proposing(fixing(it) for it in last_first(view, view.operations) if not is_constant(it))
