"""Passes that make a small case easier to read, and that make duplicates look alike."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from difftest.ir import dialect
from difftest.ir.dialect import IntegerType, Operation, Type, Value, VectorType, traits
from difftest.ir.dialect.context import default_context
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.reducer.driver import Stride
from difftest.reducer.passes.arguments import simpler_values
from difftest.reducer.passes.dialect import flow
from difftest.reducer.passes.dialect.draft import Draft, Edit, Proposals, View, number_attribute, shape_of
from difftest.reducer.passes.kin import kin_of

_LANES_TRIED = 8
# Without these a symbol is another thing, and a call or a switch is not valid.
_MEANINGFUL = frozenset({"callee", "initial_value", "value", "case_values", "constant"})


def _setting(operation: Operation, name: str, value: object) -> Edit:
    return lambda draft: draft.operation(operation).properties.update({name: value})


def drop_annotations(view: View) -> Proposals:
    """Flags, attributes, and the properties that an operation can do without."""

    def drop_flag(operation: Operation, flag: str, draft: Draft) -> None:
        draft.operation(operation).flags -= {flag}

    def drop_entry(operation: Operation, name: str, draft: Draft) -> None:
        twin = draft.operation(operation)
        (twin.attributes if name in operation.attributes else twin.properties).pop(name, None)

    def is_optional(operation: Operation, name: str) -> bool:
        declared = operation.definition.property_named.get(name)
        return not declared or not (declared.is_required or name in _MEANINGFUL)

    edits: list[Edit] = []
    for it in (view.module.operation, *view.operations):
        edits += (partial(drop_flag, it, flag) for flag in sorted(it.flags))
        names = [*it.attributes, *(name for name in it.properties if is_optional(it, name))]
        edits += (partial(drop_entry, it, name) for name in names)
    return view.proposing(edits, Stride.BOLD)


def _bits_of(value: Value) -> int | None:
    number = dialect.constant_value(value) if shape_of(value.type) else None
    return lanes.join(number, dialect.width_of(value.type)) if isinstance(number, tuple) else number


def simplify_constants(view: View) -> Proposals:
    edits = (
        _setting(operation, "value", number_attribute(result.type, simpler))
        for operation in view.code
        for result in operation.results
        if (bits := _bits_of(result)) and (shape := shape_of(result.type))
        for simpler in simpler_values(bits, shape)
    )
    return view.proposing(edits, Stride.SINGLE)


def use_kin(view: View) -> Proposals:
    def put(operation: Operation, name: str, draft: Draft) -> None:
        draft.operation(operation).definition = default_context().operations[name]

    edits = (partial(put, it, name) for it in view.code for name in kin_of("dialect", it.name))
    return view.proposing(edits, Stride.SINGLE)


def simplify_globals(view: View) -> Proposals:
    """Gives all of a global's elements one value: zero, or else one that was loaded. Or zeroes a half."""
    loaded = dict.fromkeys(view.first_seen(it.result) for it in view.code if it.name in flow.LOADS)
    edits = (
        _setting(symbol, name, replace(content, elements=elements))
        for symbol in view.symbols
        for name, content in symbol.properties.items()
        if isinstance(content, dialect.DenseAttr)
        for elements in [
            (0,),
            *((bits,) for bits in loaded if bits in content.elements),
            *_half_zeroed(content.elements),
        ]
    )
    return view.proposing(edits, Stride.SINGLE)


def _half_zeroed(elements: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    nonzero = [at for at, bits in enumerate(elements) if bits]
    for half in (nonzero[: len(nonzero) // 2], nonzero[len(nonzero) // 2 :]):
        zeros = dict.fromkeys(half, 0)
        yield tuple(zeros.get(at, bits) for at, bits in enumerate(elements))


def _defined(operation: Operation) -> list[Value]:
    return operation.results + [
        it for region in operation.regions for block in region.blocks for it in block.arguments
    ]


def narrow_types(view: View) -> Proposals:
    """Everywhere at once: vectors to one of their lanes, or one integer width to a smaller one."""
    types = dict.fromkeys(value.type for operation in view.operations for value in _defined(operation))
    edits = (partial(_retype, view, *change) for type_ in types for change in _narrowings(type_))
    return view.proposing(edits, Stride.SINGLE)


_Retyping = Callable[[Type], Type]
_Converting = Callable[[Type, int], int]


def _narrowings(old: Type) -> Iterator[tuple[_Retyping, _Converting]]:
    count = old.count if isinstance(old, VectorType) else 0

    def scalar(type_: Type) -> Type:
        return type_.element if isinstance(type_, VectorType) and type_.count == count else type_

    def one_lane(lane: int, type_: Type, bits: int) -> int:
        return lanes.extract(bits, dialect.width_of(type_), lane)

    def narrowed(width: int, type_: Type) -> Type:
        return IntegerType(width) if type_ is old else type_

    def low_bits(width: int, _: Type, bits: int) -> int:
        return wrap(bits, width)

    for lane in range(min(count, _LANES_TRIED)):
        yield scalar, partial(one_lane, lane)
    for width in (8, 32):
        if isinstance(old, IntegerType) and width < old.width:
            yield partial(narrowed, width), partial(low_bits, width)


def _retype(view: View, retyped: _Retyping, convert: _Converting, draft: Draft) -> None:
    def converted(type_: Type, bits: int) -> int:
        return bits if retyped(type_) is type_ else convert(type_, bits)

    for function in view.functions:
        draft.change_arguments(function, partial(map, converted, function["function_type"].params))
    for operation in view.operations:
        for value in (it for it in _defined(operation) if retyped(it.type) is not it.type):
            draft.value(value).type = retyped(value.type)
            if (bits := _bits_of(value)) is not None:
                number = number_attribute(retyped(value.type), convert(value.type, bits))
                draft.operation(operation).properties["value"] = number
        if operation.has(traits.PURE) and len(operation.operands) == len(operation.results) == 1:
            source, result = operation.operands[0], operation.result
            if source.type is not result.type and retyped(source.type) is retyped(result.type):
                draft.replace(draft.value(result), draft.value(source))  # a cast with nothing left to do


def rename(view: View) -> Proposals:
    """The printer numbers values and blocks afresh, so only symbols have names to lose."""
    functions = [it for it in view.functions if it["sym_name"] != "main"]
    variables = [it for it in view.symbols if it.has(traits.SYMBOL) and not it.has(traits.FUNCTION)]
    names = {
        symbol["sym_name"]: f"{letter}{number or ''}"
        for letter, symbols in (("f", functions), ("g", variables))
        for number, symbol in enumerate(symbols)
    }

    def rename_symbols(draft: Draft) -> None:
        for symbol in (*functions, *variables):
            draft.operation(symbol).properties["sym_name"] = names[symbol["sym_name"]]
        for user in dialect.walk(draft.module):
            user.properties |= {it: names.get(user[it], user[it]) for it in flow.symbol_properties(user)}
        draft.calls = [replace(it, function=names.get(it.function, it.function)) for it in draft.calls]

    return view.proposing([rename_symbols])
