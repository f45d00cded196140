"""Reading a case of the dialect IR. A symbol is an operation, and so is a literal."""

import functools
from collections.abc import Sequence

from difftest.ir import dialect
from difftest.ir.dialect import Block, Module, OpDefinition, Operation, Type, Value, traits
from difftest.ir.dialect.interpreter.boundary import is_array, passed_shapes, shapes_of
from difftest.ir.dialect.ssa import flow
from difftest.ir.dialect.ssa.editor import DialectEditor
from difftest.ir.numerics import lanes
from difftest.ir.ssa.view import Access, LiteralUse, Place, Trace, Variant, View
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.values import Kind, Shape

_HARMLESS = (".xori", ".addi", ".xor", ".add")


class DialectView(View[Module]):
    editor = DialectEditor

    def __init__(self, case: Case[Module], limits: Limits) -> None:
        self.places = _places(case.program)
        self.symbols = [it for it in self.places if flow.symbol_name(it) is not None]
        self.users = flow.symbol_users(case.program)
        self.used_symbols = self.users.keys()
        self.statements = [
            it for it in self.places if flow.symbol_name(it) is None and not flow.is_terminator(it)
        ]
        channels = list(flow.channels(self.places))
        self.incoming = {to: [slot.value for slot in it.senders] for it in channels for to in it.receivers}
        self.live = flow.needed_by([it for it in self.places if flow.has_effect(it)], channels)
        super().__init__(case, limits)

    def _run(self) -> Trace:
        trace = dialect.Trace()
        dialect.interpret(self.case, self.limits, trace=trace)
        return Trace(trace.ran, trace.values)

    def arguments(self, block: Block) -> list[Value]:
        return list(dict.fromkeys(flow.outermost(block).arguments + block.arguments))

    def inputs(self, value: Value) -> Sequence[Value]:
        operands = value.owner.operands if isinstance(value.owner, Operation) else []
        return self.incoming.get(value) or operands

    def name(self, symbol: Operation) -> str:
        return flow.symbol_name(symbol) or ""

    def is_variable(self, symbol: Operation) -> bool:
        return symbol.has(traits.SYMBOL) and not symbol.has(traits.FUNCTION)

    def parameters(self, function: Operation) -> list[Value]:
        return function.regions[0].entry.arguments

    def body(self, symbol: Operation) -> list[Block]:
        return symbol.regions[0].blocks if symbol.has(traits.FUNCTION) else []

    def returns(self, function: Operation) -> list[Operation]:
        return [end for end in flow.exits(function.regions[0]) if end.definition.is_known]

    def operations(self, block: Block) -> list[Operation]:
        return block.operations

    def operator(self, operation: Operation) -> str:
        return operation.name

    def interchangeable(self, operation: Operation) -> list[str]:
        return _interchangeable(operation.definition)

    def variant(self, operation: Operation) -> Variant:
        declared = flow.variant_property(operation)
        return Variant(operation[declared.name], declared.words) if declared else Variant()

    def mask(self, operation: Operation) -> Sequence[int]:
        return operation.properties.get("mask", ()) if operation.definition.is_known else ()

    def callee(self, operation: Operation) -> str | None:
        return operation["callee"] if operation.name in ("func.call", "llvm.call") else None

    def results(self, operation: Operation) -> list[Value]:
        return operation.results

    def literals(self, operation: Operation) -> list[LiteralUse]:
        number = dialect.constant_value(operation.result) if operation.has(traits.CONSTANT) else None
        if number is None or not (shape := self.shape(operation.result.type)):
            return []
        bits = lanes.join(number, shape.lane_bits) if isinstance(number, tuple) else number
        return [LiteralUse(0, operation.result.type, shape, bits)]

    def access(self, operation: Operation) -> Access | None:
        if operation.name in flow.STORES:
            return Access(True, *operation.operands[:2])
        return (
            Access(False, operation.result, operation.operands[0]) if operation.name in flow.LOADS else None
        )

    def shape(self, type_: Type) -> Shape | None:
        shapes = None if isinstance(type_, dialect.ArrayType | dialect.StructType) else shapes_of([type_])
        return shapes[0] if shapes and shapes[0].kind is not Kind.ADDRESS and shapes[0].bits else None

    def is_passed(self, type_: Type) -> bool:
        return is_array(type_) or super().is_passed(type_)

    def scalar_type(self, kind: Kind, width: int) -> Type:
        return dialect.FloatType(width) if kind is Kind.FLOAT else dialect.IntegerType(width)

    def element_type(self, type_: Type) -> Type:
        return dialect.element_of(type_)

    def leaf_count(self, type_: Type) -> int:
        return len(passed_shapes([type_]) or ())


def _places(module: Module) -> dict[Operation, Place]:
    places: dict[Operation, Place] = {}
    for operation in dialect.walk(module):
        if owner := operation.parent_operation:
            outer = places[owner].function if owner in places else None
            places[operation] = Place(owner if owner.has(traits.FUNCTION) else outer, operation.parent)
    return places


@functools.lru_cache(maxsize=1024)
def _interchangeable(old: OpDefinition) -> list[str]:
    def typing(it: OpDefinition) -> object:
        required = [each for each in it.properties if each.is_required]
        return it.dialect, [*it.operands.values()], [*it.results.values()], required, it.verify

    known = (
        dialect.default_context().operations.values() if traits.PURE in old.traits and old.operands else ()
    )
    alike = (it.name for it in known if traits.PURE in it.traits and it.meaning and typing(it) == typing(old))
    return sorted(alike, key=lambda name: not name.endswith(_HARMLESS))
