"""The traits of a program in the dialect IR."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from difftest.ir import dialect
from difftest.ir.dialect import Module, OpDefinition, Operation, Type, Value, VectorType, element_of, walk
from difftest.ir.dialect.properties import Choice
from difftest.ir.dialect.traits import CONSTANT, FUNCTION, PURE, SYMBOL, TERMINATOR
from difftest.ir.dissection import (
    INTEGER_WIDTHS,
    MIRRORED,
    Alternative,
    Dissection,
    Edit,
    Part,
    Retyping,
    integer_word,
    lanes_word,
    number_part,
    resized,
    retypings_of,
)
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import signed
from difftest.model.cases import Case
from difftest.model.values import Kind, Shape

_PLUMBING = (
    "return",
    "yield",
    "br",
    "call",
    "extractvalue",
    "insertvalue",
    "alloca",
    "alloc",
    "get_global",
    "addressof",
)
_HARMLESS = ("xori", "addi", "xor", "add")


class DialectDissection(Dissection[Module]):
    def __init__(self, case: Case[Module]) -> None:
        self._case = replace(case, program=dialect.clone(case.program))
        self._module = self._case.program
        self._functions = [it for it in walk(self._module) if it.has(FUNCTION) and it.regions[0].blocks]
        self._stand_ins: dict[Value, Value] = {}
        self.parts = [
            part
            for function in self._functions
            for it in walk(function)
            if not it.has(SYMBOL)
            for part in self._parts_of(function, it)
        ]

    def finished(self) -> Case[Module]:
        if self._stand_ins:
            dialect.replace_uses(self._module, self._stand_ins)
        return self._case

    def _parts_of(self, function: Operation, it: Operation) -> Iterator[Part]:
        if it.has(CONSTANT) and (bits := _bits_of(it.result)) is not None:
            hide = partial(self._hide, function, it, bits)
            yield number_part("literal", _shape_of(it.result.type), bits, partial(_put, it), hide)
            return
        is_plumbing = it.name.rpartition(".")[2] in _PLUMBING
        remove = None if it.has(TERMINATOR) else partial(self._remove, it)
        yield Part(_trait(it, it.name, _choice(it)), it.name, is_plumbing, partial(_alternatives, it), remove)
        yield from (Part(f"flag {flag}", remove=partial(_drop_flag, it, flag)) for flag in sorted(it.flags))
        if mask := it.properties.get("mask"):
            yield number_part(
                "mask", Shape(Kind.INT, 8, len(mask)), lanes.join(mask, 8), partial(_put_mask, it)
            )

    def _hide(self, function: Operation, constant: Operation, bits: int) -> None:
        old, name = function["function_type"], function["sym_name"]
        self._stand_ins[constant.result] = function.regions[0].entry.add_argument(constant.result.type)
        function.properties["function_type"] = replace(old, params=(*old.params, constant.result.type))
        constant.detach()
        calls = (replace(it, args=(*it.args, bits)) if it.function == name else it for it in self._case.calls)
        self._case = replace(self._case, calls=tuple(calls))

    def _remove(self, it: Operation) -> None:
        assert it.parent
        builder = dialect.Builder(it.parent, it.parent.operations.index(it))
        for result in it.results:
            operands = (self._stand_ins.get(each, each) for each in it.operands if each.type is result.type)
            if operand := next(operands, None):
                self._stand_ins[result] = operand
            elif _is_number(result.type):
                self._stand_ins[result] = builder.constant(result.type, 0)
            else:
                self._stand_ins[result] = builder.value("ub.poison", to=result.type)
        it.detach()

    def _values(self) -> Iterator[Value]:
        for it in walk(self._module):
            yield from it.results
            yield from (
                value for region in it.regions for block in region.blocks for value in block.arguments
            )

    def retypings(self) -> Sequence[Edit]:
        types = [(element_of(it.type), _lanes_of(it.type)) for it in self._values() if _is_number(it.type)]
        return [partial(self._retype, retyping) for retyping in retypings_of(types, _other_elements)]

    def _retype(self, retyping: Retyping[Type]) -> None:
        def retyped(old: Type) -> Type:
            element, count = retyping(element_of(old), _lanes_of(old)) if _is_number(old) else (old, None)
            return element if count is None else VectorType(count, element)

        def converted(old: Type, bits: int) -> int:
            return bits if retyped(old) is old else resized(bits, _shape_of(old), _shape_of(retyped(old)))

        params = {it["sym_name"]: it["function_type"].params for it in self._functions}
        calls = (
            replace(it, args=tuple(map(converted, params[it.function], it.args))) for it in self._case.calls
        )
        self._case = replace(self._case, calls=tuple(calls))
        for function in self._functions:
            old = function["function_type"]
            params_, results = (tuple(map(retyped, side)) for side in (old.params, old.results))
            function.properties["function_type"] = replace(old, params=params_, results=results)
        for value in self._values():
            bits, old, value.type = _bits_of(value), value.type, retyped(value.type)
            if bits is not None and isinstance(value.owner, Operation):
                _put(value.owner, converted(old, bits))


def _choice(it: Operation) -> str:
    """Its predicate, or its kind of reduction."""
    return str(it.properties.get("predicate") or it.properties.get("kind") or "")


def _trait(it: Operation, name: str, choice: str) -> str:
    """With the types of its first operand and its first result, unless its declaration makes them one."""
    types = [
        each.type for values in (it.operands, it.results) for each in values[:1] if _is_number(each.type)
    ]
    rules = it.definition.results.values()
    is_one = "predicate" not in it.properties and all(isinstance(rule, dialect.Like) for rule in rules)
    shown = types[-1:] if is_one else types
    words = [
        word for each in shown for word in (lanes_word(_lanes_of(each)), _element_word(element_of(each)))
    ]
    return " ".join(filter(None, [name, choice, *words]))


def _element_word(element: Type) -> str:
    return integer_word(element.width) if isinstance(element, dialect.IntegerType) else element.text


def _alternatives(it: Operation) -> Iterator[Alternative]:
    def choose(name: str, word: str) -> None:
        if word == MIRRORED.get(it[name]):
            it.operands.reverse()
        it.properties[name] = word

    def compute_by(new: OpDefinition) -> None:
        it.definition, it.flags = new, it.flags & new.flags
        it.properties = {name: value for name, value in it.properties.items() if name in new.property_named}

    for declared in it.definition.properties:
        if isinstance(declared, Choice) and declared.name in ("predicate", "kind"):
            for word in sorted(declared.words, key=lambda each: each != MIRRORED.get(_choice(it))):
                yield Alternative(_trait(it, it.name, word), it.name, partial(choose, declared.name, word))
    for new in _interchangeable_with(it.definition):
        yield Alternative(_trait(it, new.name, _choice(it)), new.name, partial(compute_by, new))


@functools.cache
def _interchangeable_with(old: OpDefinition) -> list[OpDefinition]:
    def form(it: OpDefinition) -> object:
        required = [each for each in it.properties if each.is_required]
        return it.dialect, [*it.operands.values()], [*it.results.values()], required, it.verify

    known = dialect.default_context().operations.values() if PURE in old.traits else ()
    alike = (it for it in known if PURE in it.traits and it.operands and form(it) == form(old))
    return sorted(alike, key=lambda it: it.name.rpartition(".")[2] not in _HARMLESS)


def _is_number(type_: Type) -> bool:
    element = type_.element if isinstance(type_, VectorType) else type_
    return (
        isinstance(element, dialect.IntegerType | dialect.FloatType | dialect.IndexType) and type_.is_modelled
    )


def _lanes_of(type_: Type) -> int | None:
    return type_.count if isinstance(type_, VectorType) else None


def _shape_of(type_: Type) -> Shape:
    kind = Kind.FLOAT if isinstance(element_of(type_), dialect.FloatType) else Kind.INT
    return Shape(kind, dialect.width_of(type_), _lanes_of(type_))


def _other_elements(element: Type) -> list[Type]:
    if isinstance(element, dialect.FloatType):
        return [dialect.FloatType(width) for width in FORMAT_OF_WIDTH]
    return [*map(dialect.IntegerType, INTEGER_WIDTHS), dialect.INDEX]


def _bits_of(value: Value) -> int | None:
    number = dialect.constant_value(value) if _is_number(value.type) else None
    return lanes.join(number, dialect.width_of(value.type)) if isinstance(number, tuple) else number


def _put(constant: Operation, bits: int) -> None:
    type_ = constant.result.type
    constant.properties["value"] = (
        dialect.DenseAttr(tuple(lanes.split(bits, dialect.width_of(type_), type_.count)), type_)
        if isinstance(type_, VectorType)
        else dialect.NumberAttr(bits, type_)
    )


def _put_mask(it: Operation, bits: int) -> None:
    it.properties["mask"] = tuple(signed(lane, 8) for lane in lanes.split(bits, 8, len(it["mask"])))


def _drop_flag(it: Operation, flag: str) -> None:
    it.flags -= {flag}
