"""What passes know about a case, and the copy of it that their edits work on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from difftest.ir import dialect
from difftest.ir.dialect import Block, Builder, Module, Operation, Type, Value, traits, walk
from difftest.ir.dialect.interpreter.boundary import exports, is_public, shapes_of
from difftest.ir.graphs import reverse_postorder
from difftest.ir.numerics import lanes
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.values import Kind, Shape, witness
from difftest.reducer.driver import Edits, Stride, in_place
from difftest.reducer.passes.dialect import flow

Edit: TypeAlias = Callable[["Draft"], None]
Proposals: TypeAlias = Edits[Case[Module], Edit]


class View:
    def __init__(self, case: Case[Module], limits: Limits) -> None:
        self.case = case
        self.module = case.program
        self.operations = list(walk(self.module))[1:]
        self.functions = [it for it in self.operations if it.has(traits.FUNCTION) and it.regions[0].blocks]
        self._limits = limits

    @cached_property
    def symbols(self) -> dict[Operation, str]:
        return {it: name for it in self.operations if (name := flow.symbol_name(it)) is not None}

    @cached_property
    def code(self) -> list[Operation]:
        """The operations that can be dropped by themselves."""
        return [it for it in self.operations if it not in self.symbols and not flow.is_terminator(it)]

    @cached_property
    def channels(self) -> list[flow.Channel]:
        return list(flow.channels(self.operations))

    @cached_property
    def senders(self) -> dict[Value, list[Value]]:
        return {to: [slot.value for slot in it.senders] for it in self.channels for to in it.receivers}

    @cached_property
    def live(self) -> set[Operation | Value]:
        return flow.needed_by((it for it in self.operations if flow.has_effect(it)), self.channels)

    @cached_property
    def used(self) -> set[Value]:
        return set(dialect.count_uses(self.module))

    @cached_property
    def users(self) -> dict[str, list[Operation]]:
        return flow.symbol_users(self.module)

    @cached_property
    def entries(self) -> list[Operation]:
        """The functions that only the case's calls can reach. Their signatures are free to change."""
        return [it for it in self.functions if it["sym_name"] not in self.users]

    @cached_property
    def _trace(self) -> dialect.Trace:
        trace = dialect.Trace()
        if self.case.calls:
            dialect.interpret(self.case, self._limits, trace=trace)
        return trace

    @property
    def ran(self) -> set[Operation]:
        return self._trace.ran

    def seen(self, value: Value) -> list[int]:
        """The first few different numbers that it was at run time."""
        return list(map(witness, self._trace.values.get(value, ()))) if shape_of(value.type) else []

    def first_seen(self, value: Value) -> int:
        return next(iter(self.seen(value)), 0)

    def proposing(self, edits: Iterable[Edit], stride: Stride = Stride.GROWING) -> Proposals:
        return in_place(edits, lambda: Draft(self), Draft.finished, stride)


class Draft:
    """Edits name parts of the original, and find their copies with `value`, `operation` and `block`.
    The other methods take parts of the copy."""

    def __init__(self, view: View) -> None:
        copies = dialect.Copies()
        self._view = view
        self.module = dialect.clone(view.module, copies)
        self.value = copies.values.__getitem__
        self.operation = copies.operations.__getitem__
        self.block = copies.blocks.__getitem__
        self.calls = list(view.case.calls)
        self.sweeps = True  # whether operations that lose their last use go too
        self._replacements: dict[Value, Value] = {}
        self._erased: set[Operation] = set()
        self._added: list[Value] = []  # parameters, which stay only if they are used

    def is_replaced(self, value: Value) -> bool:
        return value in self._replacements

    def replace(self, old: Value, new: Value) -> None:
        """An operation goes with the last of its results. The first replacement wins."""
        if self._resolved(new) is not old:
            self._replacements.setdefault(old, new)
            if isinstance(old.owner, Operation) and all(map(self.is_replaced, old.owner.results)):
                self._erased.add(old.owner)

    def make_constant(self, value: Value, bits: int = 0) -> None:
        if not self.is_replaced(value) and (block := flow.block_of(value)):
            self.replace(value, constant(block, value.type, bits))

    def make_parameter(self, value: Value, function: Operation, bits: int) -> None:
        self._added.append(function.regions[0].entry.add_argument(value.type))
        self.replace(value, self._added[-1])
        self.change_arguments(function, lambda args: (*args, bits))

    def erase(self, operation: Operation) -> None:
        for result in operation.results:
            self.make_constant(result)
        self._erased.add(operation)

    def is_erased(self, operation: Operation) -> bool:
        return operation in self._erased

    def change_arguments(
        self, function: Operation, change: Callable[[tuple[int, ...]], Iterable[int]]
    ) -> None:
        self.calls = [
            replace(it, args=tuple(change(it.args))) if it.function == function["sym_name"] else it
            for it in self.calls
        ]

    def drop_parameter(self, function: Operation, parameter: Value) -> None:
        parameters = function.regions[0].entry.arguments
        at = parameters.index(parameter)
        start, stop = (len(shapes_of(dialect.types_of(parameters[:end])) or ()) for end in (at, at + 1))
        self.change_arguments(function, lambda args: args[:start] + args[stop:])
        del parameters[at]

    def finished(self) -> Case[Module]:
        self._drop_operations(self._erased.__contains__)
        dialect.replace_uses(self.module, {old: self._resolved(old) for old in self._replacements})
        live = self._sweep()
        for parameter in reversed(self._added):
            block = flow.block_of(parameter)
            if parameter not in live and block and block.parent:
                self.drop_parameter(block.parent.parent, parameter)
        for function in self._view.functions:
            _update_signature(self.operation(function))
        remaining = exports(self.module)
        calls = (call for call in self.calls if call.function in remaining)
        return replace(self._view.case, program=self.module, calls=tuple(calls))

    def _resolved(self, value: Value) -> Value:
        while value in self._replacements:
            value = self._replacements[value]
        return value

    def _drop_operations(self, goes: Callable[[Operation], bool]) -> None:
        """And the blocks that nothing leads to."""
        for operation in walk(self.module):
            for region in operation.regions:
                if len(region.blocks) > 1:
                    reachable = set(reverse_postorder(region.entry, lambda block: block.successors))
                    region.blocks = [block for block in region.blocks if block in reachable]
                for block in region.blocks:
                    block.operations = [it for it in block.operations if not goes(it)]

    def _sweep(self) -> set[Operation | Value]:
        """What was unused before stays: a bug may depend on it, and another pass tries dropping it."""
        view, operations = self._view, list(walk(self.module))
        channels = list(flow.channels(operations))
        idle: set[Operation | Value] = {
            self.operation(it) for it in view.code if it not in view.live or not self.sweeps
        }
        idle.update(self.value(it) for it in view.senders if it not in view.live)
        roots: list[Operation | Value] = [it for it in operations if flow.has_effect(it) or it in idle]
        roots += (
            it.receivers[0]
            for it in channels
            if it.receivers[0] in idle and not any(map(self.is_replaced, it.receivers))
        )
        live = flow.needed_by(roots, channels)
        _drop_channels([it for it in channels if it.receivers[0] not in live])
        self._drop_operations(lambda operation: operation not in live)
        self._drop_orphans()
        return live

    def _drop_orphans(self) -> None:
        """The symbols that have lost their last use, and that the outside cannot see."""
        lost = self._view.users.keys() - flow.symbol_users(self.module).keys() if self._view.users else ()
        for symbol in [it for it in self.module.body.operations if flow.symbol_name(it) in lost]:
            is_declaration = symbol.has(traits.FUNCTION) and not symbol.regions[0].blocks
            if is_declaration or not is_public(symbol):
                symbol.detach()


def _drop_channels(channels: Sequence[flow.Channel]) -> None:
    slots = (slot for channel in channels for slot in channel.senders)
    for slot in sorted(slots, key=lambda it: -it.position):
        del slot.values[slot.position]
    for value in (receiver for channel in channels for receiver in channel.receivers):
        (value.owner.arguments if isinstance(value.owner, Block) else value.owner.results).remove(value)


def _update_signature(function: Operation) -> None:
    body, old = function.regions[0], function["function_type"]
    returned = [dialect.types_of(it.operands) for it in flow.exits(body) if it.definition.is_known]
    new = replace(old, params=dialect.types_of(body.entry.arguments), results=[*returned, old.results][0])
    if new is not old:
        function.properties["function_type"] = new
        drop_signature_attributes(function)


def drop_signature_attributes(operation: Operation) -> None:
    for name in ("arg_attrs", "res_attrs"):
        operation.properties.pop(name, None)


def shape_of(type_: Type) -> Shape | None:
    """Only a number or a vector of numbers has one."""
    shapes = None if isinstance(type_, dialect.ArrayType | dialect.StructType) else shapes_of([type_])
    return shapes[0] if shapes and shapes[0].kind is not Kind.ADDRESS else None


def number_attribute(type_: Type, bits: int) -> dialect.Attribute:
    if isinstance(type_, dialect.VectorType):
        return dialect.DenseAttr(tuple(lanes.split(bits, dialect.width_of(type_), type_.count)), type_)
    return dialect.NumberAttr(bits, type_)


def outermost(block: Block) -> Block:
    """The highest entry block whose values are sure to be visible in this one."""
    while block.parent and flow.is_structured(owner := block.parent.parent) and owner.parent:
        block = owner.parent
    return block.parent.entry if block.parent else block


def speaks_llvm(block: Block) -> bool:
    """New operations keep to the dialect of their function, which may be all that the tested tool takes."""
    region = outermost(block).parent
    return region is not None and region.parent.definition.dialect == "llvm"


def constant(block: Block, type_: Type, bits: int = 0) -> Value:
    """A new value for use in the block. It is poison where the type has no zero."""
    builder, is_llvm = Builder(outermost(block), 0), speaks_llvm(block)
    if shape_of(type_):
        name = "llvm.mlir.constant" if is_llvm and type_ is not dialect.INDEX else "arith.constant"
        return builder.value(name, to=type_, value=number_attribute(type_, bits))
    return builder.value("llvm.mlir.zero" if type_.text.startswith("!llvm.") else "ub.poison", to=type_)
