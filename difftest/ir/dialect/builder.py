"""Making programs from Python. Nothing is checked here: verify the module when it is whole."""

from collections.abc import Iterable, Sequence
from typing import Any

from difftest.ir.dialect.attributes import DenseAttr, NumberAttr
from difftest.ir.dialect.context import Context, default_context
from difftest.ir.dialect.core import SEGMENT_SIZES, Block, Module, Operation, Successor, Value, types_of
from difftest.ir.dialect.declaration import Variadic, split
from difftest.ir.dialect.types import INDEX, FunctionType, Type, VectorType, width_of
from difftest.ir.numerics.integers import wrap


def new_module(context: Context | None = None) -> Module:
    operation = Operation((context or default_context()).operations["builtin.module"])
    operation.add_region().add_block()
    return Module(operation)


class Builder:
    """Adds operations at the end of `block`, or before its operation number `index`."""

    def __init__(self, block: Block, index: int | None = None, context: Context | None = None) -> None:
        self.block = block
        self.index = index
        self.context = context or default_context()

    def at(self, block: Block, index: int | None = None) -> "Builder":
        return Builder(block, index, self.context)

    def op(
        self,
        name: str,
        /,
        *operands: Value,
        results: Iterable[Type] | None = None,
        flags: Iterable[str] = (),
        successors: Iterable[Successor] = (),
        **properties: Any,
    ) -> Operation:
        """Infers the result types where the declaration fixes them. Its regions start with no blocks.

        Of several variadic operands, only the first gets any: see `grouped`."""
        definition = self.context.operations[name]
        operation = Operation(definition, operands, results or (), properties, flags, successors)
        if SEGMENT_SIZES in definition.property_named and SEGMENT_SIZES not in properties:
            operation.set_operand_groups(*split(definition.operands, operands, "operands").values())
        if results is None and definition.results:
            known = definition.group_operands(operation, types_of(operands))
            fixed = (name for name, rule in definition.results.items() if not isinstance(rule, Variadic))
            operation.set_results([definition.infer(name, known, operation) for name in fixed])
        for _ in range(definition.regions or 0):
            operation.add_region()
        if self.index is None:
            self.block.append(operation)
        else:
            self.block.insert(self.index, operation)
            self.index += 1
        return operation

    def grouped(self, name: str, /, **options: Any) -> Operation:
        """As `op`, but each group of operands is a list under its declared name. One left out is empty."""
        definition = self.context.operations[name]
        groups = [options.pop(group, ()) for group in definition.operands]
        if SEGMENT_SIZES in definition.property_named:
            options[SEGMENT_SIZES] = tuple(map(len, groups))
        return self.op(name, *(value for group in groups for value in group), **options)

    def value(self, name: str, /, *operands: Value, to: Type | None = None, **options: Any) -> Value:
        """The one result of a new operation. `to` is its type, where that cannot be inferred."""
        return self.op(name, *operands, results=None if to is None else (to,), **options).result

    def constant(self, type_: Type, bits: int | Sequence[int]) -> Value:
        """A float is given by its bits too. A vector takes its lanes, or one number for all of them."""
        lanes = tuple(wrap(lane, width_of(type_)) for lane in ((bits,) if isinstance(bits, int) else bits))
        attribute = DenseAttr(lanes, type_) if isinstance(type_, VectorType) else NumberAttr(lanes[0], type_)
        return self.value("arith.constant", to=type_, value=attribute)

    def function(
        self, name: str, params: Iterable[Type], results: Iterable[Type], *, public: bool = True
    ) -> Operation:
        """A `func.func` with an empty entry block."""
        function = self.declare(name, params, results)
        function.regions[0].add_block(function["function_type"].params)
        if public:
            del function.properties["sym_visibility"]
        return function

    def declare(self, name: str, params: Iterable[Type], results: Iterable[Type]) -> Operation:
        signature = FunctionType(tuple(params), tuple(results))
        return self.op("func.func", sym_name=name, function_type=signature, sym_visibility="private")

    def call(self, function: Operation, *args: Value) -> list[Value]:
        """Calls a `func.func` or an `llvm.func`."""
        signature = function["function_type"]
        name = "llvm.call" if function.name == "llvm.func" else "func.call"
        call = self.op(name, *args, results=signature.results, callee=function["sym_name"])
        if name == "llvm.call" and signature.variadic:
            call.properties["var_callee_type"] = signature
        return call.results

    def branch(self, block: Block, *args: Value) -> Operation:
        return self.op("cf.br", successors=[Successor(block, args)])

    def branch_if(self, condition: Value, if_true: Successor, if_false: Successor) -> Operation:
        return self.op("cf.cond_br", condition, successors=[if_true, if_false])

    def if_(self, condition: Value, results: Sequence[Type] = (), *, has_else: bool = True) -> Operation:
        """Each of its blocks is still to be ended by `scf.yield`, as are those of the loops below."""
        operation = self.op("scf.if", condition, results=results)
        for region in operation.regions[: 1 + has_else]:
            region.add_block()
        return operation

    def for_(self, lower: Value, upper: Value, step: Value, *initial: Value) -> Operation:
        """The body's arguments are the counter and then the carried values."""
        operation = self.op("scf.for", lower, upper, step, *initial, results=types_of(initial))
        operation.regions[0].add_block(types_of((lower, *initial)))
        return operation

    def while_(self, initial: Sequence[Value], results: Sequence[Type]) -> Operation:
        """The first region ends in `scf.condition`, which passes values of the result types."""
        operation = self.op("scf.while", *initial, results=results)
        operation.regions[0].add_block(types_of(initial))
        operation.regions[1].add_block(results)
        return operation

    def index_switch(self, selector: Value, cases: Sequence[int], results: Sequence[Type] = ()) -> Operation:
        """The first region is the default."""
        operation = self.op("scf.index_switch", selector, results=results, cases=tuple(cases))
        for _ in range(len(cases) + 1):
            operation.add_region().add_block()
        return operation

    def index_constant(self, number: int) -> Value:
        return self.constant(INDEX, number)
