"""Changing a copy of a case of the dialect IR."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from difftest.ir import dialect
from difftest.ir.dialect import (
    Block,
    Builder,
    DenseAttr,
    Module,
    Operation,
    Region,
    Successor,
    Type,
    Value,
    traits,
)
from difftest.ir.dialect.interpreter.boundary import exports, is_array, is_public
from difftest.ir.dialect.shaped import RankedType, may_equal
from difftest.ir.dialect.ssa import flow
from difftest.ir.dialect.types import with_element
from difftest.ir.dissection import resized
from difftest.ir.graphs import reachable
from difftest.ir.numerics import lanes
from difftest.ir.ssa.editor import Editor
from difftest.model.arrays import Array, ArrayShape
from difftest.model.values import Shape

if TYPE_CHECKING:
    from difftest.ir.dialect.ssa.view import DialectView

_CONTENTS = ("value", "initial_value")  # of a constant, and of a global


class DialectEditor(Editor[Module]):
    view: "DialectView"
    first_call_argument = 0

    def __init__(self, view: "DialectView") -> None:
        super().__init__(view)
        copies = dialect.Copies()
        self.module = dialect.clone(view.case.program, copies)
        self._twins: dict[object, object] = dict(
            chain(copies.values.items(), copies.blocks.items(), copies.operations.items())
        )

    def twin(self, node: Any) -> Any:
        return self._twins.get(node, node)

    def constant(self, type_: Type, bits: int, near: Value | Operation | Block) -> Value:
        """It is poison where the type has no zero."""
        block = flow.block_of(near)
        builder, is_llvm = Builder(flow.outermost(block), 0), _speaks_llvm(block)
        if self.view.shape(type_):
            name = "llvm.mlir.constant" if is_llvm and type_ is not dialect.INDEX else "arith.constant"
            return builder.value(name, to=type_, value=_number_attribute(type_, bits))
        if isinstance(type_, dialect.TensorType) and (dense := _dense_attribute(type_, bits)):
            tensor = builder.value("arith.constant", value=dense)
            return tensor if tensor.type is type_ else builder.value("tensor.cast", tensor, to=type_)
        return builder.value("llvm.mlir.zero" if type_.text.startswith("!llvm.") else "ub.poison", to=type_)

    def change_arrays(self, change: Callable[[Array], Array]) -> None:
        """Those that the case's calls pass."""
        self._repack(lambda array, element: change(array).packed(element))

    def convert_contents(self, elements: Mapping[Type, Type]) -> None:
        """Of the tensors and memrefs with these elements: arguments, constants and globals."""
        shapes = {old.machine_shape: new.machine_shape for old, new in elements.items()}

        def converted(numbers: Sequence[int], old: Shape) -> tuple[int, ...]:
            return tuple(resized(it, old, shapes[old]) if old in shapes else it for it in numbers)

        def retyped(name: str, value: Any) -> Any:
            if isinstance(value, RankedType):
                return with_element(value, elements.get(value.element, value.element))
            if name in _CONTENTS and isinstance(value, DenseAttr) and isinstance(value.type, RankedType):
                numbers = converted(value.elements, value.type.element.machine_shape)
                return DenseAttr(numbers, retyped(name, value.type))
            return value

        self._repack(
            lambda it, old: it._replace(elements=converted(it.elements, old)).packed(shapes.get(old, old))
        )
        for it in (it for it in dialect.walk(self.module) if it.definition.is_known):
            it.properties = {name: retyped(name, value) for name, value in it.properties.items()}

    def _repack(self, packed: Callable[[Array, Shape], int]) -> None:
        signatures = exports(self.view.case.program)

        def changed(number: int, shape: Shape) -> int:
            element = shape.form.element if isinstance(shape, ArrayShape) else None
            return packed(Array.unpacked(number, element), element) if element else number

        self.calls = [
            replace(it, args=tuple(map(changed, it.args, signatures[it.function].params)))
            for it in self.calls
        ]

    def set_literal(self, operation: Operation, position: int, type_: Type, bits: int) -> None:
        operation.properties["value"] = _number_attribute(type_, bits)

    def replace_literal(self, operation: Operation, position: int, new: Value) -> None:
        self.replace(operation.result, new)

    def set_operator(self, operation: Operation, name: str) -> None:
        new = operation.definition = dialect.default_context().operations[name]
        operation.flags &= new.flags
        operation.properties = {
            key: it for key, it in operation.properties.items() if key in new.property_named
        }

    def set_variant(self, operation: Operation, word: str) -> None:
        if declared := flow.variant_property(operation):
            operation.properties[declared.name] = word

    def set_mask(self, operation: Operation, mask: Sequence[int]) -> None:
        operation.properties["mask"] = tuple(mask)

    def jump(self, block: Block, position: int) -> None:
        if len(block.successors) > 1 or block.terminator.operands:
            edge = block.operations.pop().successors[position]
            self._add_jump(block, edge.block, edge.arguments)

    def bypass(self, block: Block, position: int, onward: int) -> None:
        skipped = block.terminator.successors[position]
        beyond = skipped.block.terminator.successors[onward]
        passed = dict(zip(skipped.block.arguments, skipped.arguments, strict=False))
        values = (passed.get(value, value) for value in beyond.arguments)
        block.terminator.successors[position] = Successor(beyond.block, values)

    def absorb_successor(self, block: Block) -> None:
        edge = block.terminator.successors[0]
        self._hand_over(edge.arguments, edge.block.arguments, block)
        block.set_operations(block.operations[:-1] + edge.block.operations)

    def return_before(self, function: Operation, block: Block, operation: Operation, value: Value) -> None:
        for other in self.view.returns(function):
            other.operands = [self.constant(value.type, 0, block)]
        del block.operations[block.operations.index(operation) :]
        Builder(block).op(f"{function.definition.dialect}.return", value)

    def drop_call_result(self, call: Operation, position: int) -> None:
        del call.results[position]

    def inline(self, function: Operation, call: Operation, caller: Operation, block: Block) -> None:
        self.replace_by_regions(call, function.regions)
        self.drop_symbol(function)

    def replace_by_regions(self, site: Operation, regions: Sequence[Region]) -> None:
        """Runs each of them once. The first gets the site's operands, and the next what it hands back."""
        if self.is_erased(site):
            return
        values: Sequence[Value] = site.operands
        if site.has(traits.CARRIES_RESULTS):
            lower = values[:1] if site.name == "scf.for" else []
            values = [*lower, *values[len(values) - len(site.results) :]]
        for region in regions:
            values = self._splice(site, region, values)
        self._hand_over(values, site.results, flow.block_of(site))
        self.erase(site)

    def _splice(self, site: Operation, region: Region, arguments: Sequence[Value]) -> Sequence[Value]:
        """Moves the region's code to just before the site, and gives what it hands back."""
        block, entry, ends = site.parent, region.entry, flow.exits(region)
        assert block and block.parent
        self._hand_over(arguments, entry.arguments, block)
        at = block.operations.index(site)
        before, rest = block.operations[:at], block.operations[at:]
        if len(region.blocks) == 1:
            block.set_operations(
                before + [it for it in entry.operations if not flow.is_terminator(it)] + rest
            )
            return ends[0].operands if ends else []
        after, blocks = Block(dialect.types_of(site.results)), block.parent.blocks
        after.set_operations(rest)
        block.set_operations(before + entry.operations)
        at = blocks.index(block) + 1
        block.parent.set_blocks([*blocks[:at], *region.blocks[1:], after, *blocks[at:]])
        for end in ends:
            home = flow.block_of(end)
            end.detach()
            self._add_jump(home, after, end.operands)
        return after.arguments

    def _fitted(self, values: Sequence[Value], receivers: Sequence[Value], block: Block) -> list[Value]:
        """The last values go to the last receivers. One that gets none of its type gets zero."""
        offered = dict(zip(reversed(receivers), reversed(values), strict=False))
        return [
            offered[it] if it in offered and offered[it].type is it.type else self.constant(it.type, 0, block)
            for it in receivers
        ]

    def _hand_over(self, values: Sequence[Value], receivers: Sequence[Value], block: Block) -> None:
        for receiver, value in zip(receivers, self._fitted(values, receivers, block), strict=True):
            self.replace(receiver, value)

    def _add_jump(self, block: Block, target: Block, values: Sequence[Value]) -> None:
        edge = Successor(target, self._fitted(values, target.arguments, block))
        Builder(block).op("llvm.br" if _speaks_llvm(block) else "cf.br", successors=[edge])

    def export(self, function: Operation) -> None:
        for name in ("sym_visibility", "linkage", "CConv"):
            function.properties.pop(name, None)

    def drop_symbol(self, symbol: Operation) -> None:
        for operation in (symbol, *map(self.twin, self.view.users.get(self.view.name(symbol), ()))):
            self.erase(operation)

    def rename_symbols(self, names: Mapping[str, str]) -> None:
        for it in dialect.walk(self.module):
            keys = ["sym_name", *flow.symbol_properties(it)] if it.definition.is_known else []
            it.properties |= {key: names[it[key]] for key in keys if it.properties.get(key) in names}

    def _append_parameter(self, function: Operation, type_: Type) -> Value:
        return function.regions[0].entry.add_argument(type_)

    def _rewire(self, replacements: Mapping[Value, Value]) -> None:
        self._drop_operations(self.is_erased)
        dialect.replace_uses(self.module, replacements)

    def _sweep(self, kept: Set[Operation | Value]) -> set[Operation | Value]:
        operations = list(dialect.walk(self.module))
        channels = list(flow.channels(operations))
        roots: list[Operation | Value] = [it for it in operations if flow.has_effect(it) or it in kept]
        intact = (it for it in channels if not any(map(self.is_replaced, it.receivers)))
        roots += (it.receivers[0] for it in intact if it.receivers[0] in kept)
        live = flow.needed_by(roots, channels)
        _drop_channels([it for it in channels if it.receivers[0] not in live])
        self._drop_operations(lambda operation: operation not in live)
        lost = self.view.used_symbols - flow.symbol_users(self.module).keys() if self.view.users else ()
        for symbol in [it for it in self.module.body.operations if flow.symbol_name(it) in lost]:
            if not is_public(symbol) or (symbol.has(traits.FUNCTION) and not self.view.body(symbol)):
                symbol.detach()
        return live

    def _drop_unreachable_blocks(self) -> None:
        for region in self._regions():
            if len(region.blocks) > 1:
                entered = reachable([region.entry], lambda block: block.successors)
                region.blocks = [block for block in region.blocks if block in entered]

    def _drop_operations(self, goes: Callable[[Operation], bool]) -> None:
        for region in self._regions():
            for block in region.blocks:
                block.operations = [it for it in block.operations if not goes(it)]

    def _regions(self) -> Iterator[Region]:
        return (region for operation in dialect.walk(self.module) for region in operation.regions)

    def _update_signature(self, original: Operation) -> None:
        function, old = self.twin(original), original["function_type"]
        returned = (dialect.types_of(end.operands) for end in self.view.returns(function))
        params = dialect.types_of(self.view.parameters(function))
        function.properties["function_type"] = replace(
            old, params=params, results=next(returned, old.results)
        )
        if function["function_type"] is not old:
            for operation in (function, *map(self.twin, self.view.calls[original])):
                operation.properties.pop("arg_attrs", None)
                operation.properties.pop("res_attrs", None)


def _drop_channels(channels: Sequence[flow.Channel]) -> None:
    slots = (slot for channel in channels for slot in channel.senders)
    for slot in sorted(slots, key=lambda it: -it.position):
        del slot.values[slot.position]
    for value in (receiver for channel in channels for receiver in channel.receivers):
        (value.owner.arguments if isinstance(value.owner, Block) else value.owner.results).remove(value)


def _number_attribute(type_: Type, bits: int) -> dialect.Attribute:
    if isinstance(type_, dialect.VectorType):
        return DenseAttr(tuple(lanes.split(bits, dialect.width_of(type_), type_.count)), type_)
    return dialect.NumberAttr(bits, type_)


def _dense_attribute(type_: dialect.TensorType, packed: int) -> DenseAttr | None:
    """The array, if it has that type; or else zeros, if the type says how many."""
    if not is_array(type_) or isinstance(type_.element, dialect.VectorType):
        return None
    sizes, elements, *_ = Array.unpacked(packed, type_.element.machine_shape)
    if may_equal(sizes, type_.shape):
        return DenseAttr(tuple(elements), replace(type_, shape=sizes))
    return None if None in type_.shape else DenseAttr((0,), type_)


def _speaks_llvm(block: Block) -> bool:
    """New operations keep to the dialect of their function, which may be all that the tested tool takes."""
    region = flow.outermost(block).parent
    return region is not None and region.parent.definition.dialect == "llvm"
