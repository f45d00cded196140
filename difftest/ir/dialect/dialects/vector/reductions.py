"""Reductions, contractions and scans. Only `vector.reduction` fixes the order of combining floats."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from difftest.ir.dialect.affine_maps import AffineMap
from difftest.ir.dialect.attributes import Attribute, DictionaryAttr, StringAttr
from difftest.ir.dialect.constraints import ANY, VECTOR, is_float
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import Computed, Like, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.arith import FAST_MATH
from difftest.ir.dialect.dialects.common import as_vector, needing, result_width
from difftest.ir.dialect.dialects.regions import speculatable
from difftest.ir.dialect.dialects.unordered import Fold, folding, multiplying
from difftest.ir.dialect.dialects.vector.shared import (
    IN_ANY_RANK,
    RANKED,
    Dimensions,
    Maskable,
    Masking,
    shape_of,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.interpreter.views import positions_of, spend
from difftest.ir.dialect.properties import Choice, IntegerProperty, ListProperty, MapProperty
from difftest.ir.dialect.shaped import row_major_strides
from difftest.ir.dialect.syntax.attribute_parser import AttributeParser
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format, Groups
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I1, Type, VectorType, element_of, float_format, spell_types, width_of
from difftest.ir.machine.casts import conversion
from difftest.ir.machine.sites import Function, scalar_operation
from difftest.ir.machine.values import either, maybe_poison
from difftest.model.errors import UnsupportedError
from difftest.model.values import witness

# fmt: off
_OF_INTEGERS = {
    "add": "add", "mul": "mul", "minui": "umin", "minsi": "smin", "maxui": "umax", "maxsi": "smax",
    "and": "and", "or": "or", "xor": "xor",
}
_OF_FLOATS = {
    "add": "fadd", "mul": "fmul", "minnumf": "minnum", "maxnumf": "maxnum",
    "minimumf": "minimum", "maximumf": "maximum",
}
# fmt: on
_KINDS = tuple(_OF_INTEGERS | _OF_FLOATS)


class _Kind(Choice):
    """`<add>`, which may also be written in full."""

    def parse(self, parser: AttributeParser) -> str | None:
        parser.accept("#vector.kind")
        parser.expect("<")
        word = super().parse(parser)
        parser.expect(*">" * bool(word))
        return word

    def spell(self, value: str) -> str:
        return f"<{value}>"


_KIND = _Kind("kind", _KINDS, "vector.kind")
_KIND_OR_ADD = Choice("kind", _KINDS, "vector.kind", default="add")


def _combiners(operation: Operation) -> dict[str, str]:
    return _OF_FLOATS if is_float(element_of(operation.results[0].type)) else _OF_INTEGERS


def _check_kind(operation: Operation, symbols: Symbols | None = None) -> None:
    element = element_of(operation.results[0].type)
    require(operation["kind"] in _combiners(operation), f"{operation['kind']} does not apply to {element}")


def _folding(operation: Operation, instance: Instance) -> Fold:
    """A lone term meets the rules for NaNs too, since a lowering combines it with a neutral one."""
    name, type_ = _combiners(operation)[operation["kind"]], operation.results[0].type
    fold = folding(name, type_, instance)
    return (lambda terms: fold([*terms, terms[0]])) if name.startswith(("min", "max")) else fold


def _active(masking: Masking | None, places: Sequence[int], instance: Instance) -> Sequence[int]:
    if masking is None:
        return places
    decide = speculatable(instance)
    return [place for place in places if decide(masking.lanes[place], "masking by")]


def _lanes(value: Any) -> tuple[Any, ...]:
    return value if type(value) is tuple else (value,)


def _as_result(operation: Operation) -> Callable[[Sequence[Any]], Any]:
    return tuple if isinstance(operation.result.type, VectorType) else lambda lanes: lanes[0]


def _fibres(shape: Sequence[int], kept: Sequence[int]) -> list[list[int]]:
    """For each point of the kept dimensions, the lanes that the others run through."""
    strides, others = row_major_strides(shape), [at for at in range(len(shape)) if at not in kept]
    starts, steps = (
        positions_of(0, [shape[at] for at in it], [strides[at] for at in it]) for it in (kept, others)
    )
    return [[start + step for step in steps] for start in starts]


def _verify_reduction(operation: Operation, symbols: Symbols) -> None:
    require(len(shape_of(operation.operands[0])) <= 1, "the vector must have at most one dimension")
    _check_kind(operation)


def _reducing(operation: Operation, instance: Instance) -> Function:
    name, type_ = _combiners(operation)[operation["kind"]], operation.result.type
    combine, width = scalar_operation(name, type_.machine_shape, operation.flags), result_width(operation)
    fold, in_any_order = partial(reduce, combine), _folding(operation, instance)

    def reduction(masking: Masking | None, vector: Sequence[Any], *start: Any) -> Any:
        terms = [*start, *(vector[at] for at in _active(masking, range(len(vector)), instance))]
        if not terms:  # the lowering gives a neutral number, and the folder a lane
            return maybe_poison(_neutral(name, type_), width)
        if name not in ("fadd", "fmul"):
            return in_any_order(terms) if masking and is_float(type_) else fold(terms)
        if start and not masking:
            return fold(terms)
        # The lowering starts from +0 or 1, and the folder from the first lane, which may be -0 or a NaN.
        lowered, folded = fold(terms, _neutral(name, type_)), fold(terms)
        return lowered if lowered == folded else either(lowered, folded, width)

    return reduction


def _neutral(name: str, type_: Type) -> int:
    if is_float(type_):
        return {"fadd": 0, "fmul": float_format(type_).one}.get(name, float_format(type_).nan)
    ones = (1 << width_of(type_)) - 1
    return {"mul": 1, "and": ones, "umin": ones, "smin": ones >> 1, "smax": ones ^ ones >> 1}.get(name, 0)


def _kept_dimensions(operation: Operation) -> list[int]:
    return [at for at in range(len(shape_of(operation.operands[0]))) if at not in operation["reduction_dims"]]


def _reduced_type(operation: Operation) -> Type:
    source, kept = as_vector(operation.operands[0].type), _kept_dimensions(operation)
    require(
        all(0 <= at < len(source.shape) for at in operation["reduction_dims"]), "a dimension is out of range"
    )
    return VectorType([source.shape[at] for at in kept], source.element) if kept else source.element


def _multi_reducing(operation: Operation, instance: Instance) -> Function:
    fibres = _fibres(shape_of(operation.operands[0]), _kept_dimensions(operation))
    fold, result = _folding(operation, instance), _as_result(operation)
    return lambda masking, vector, start: result(
        [
            fold([first, *(vector[at] for at in _active(masking, fibre, instance))])
            for first, fibre in zip(_lanes(start), fibres, strict=True)
        ]
    )


class _Iterator(Choice):
    def decode(self, attribute: Attribute) -> str:
        return attribute.text if isinstance(attribute, StringAttr) else super().decode(attribute)


def iteration_shape(contraction: Operation) -> tuple[int, ...]:
    sizes: dict[int | None, int] = {}
    for map_, operand in zip(contraction["indexing_maps"], contraction.operands, strict=True):
        for dimension, size in zip(map_.positions, shape_of(operand), strict=True):
            require(
                sizes.setdefault(dimension, size) == size, "the operands disagree about a dimension's size"
            )
    return tuple(sizes[dimension] for dimension in range(len(sizes)))


def _verify_contraction(operation: Operation, symbols: Symbols) -> None:
    maps, iterators = operation["indexing_maps"], operation["iterator_types"]
    require(len(maps) == 3, "needs a map for each operand")
    for map_, operand in zip(maps, operation.operands, strict=True):
        fits = map_.dims == len(iterators) and len(map_.results) == len(shape_of(operand))
        require(fits and map_.is_projected_permutation, "each map must pick an iterator for each dimension")
    left, right, result = (set(map_.positions) for map_ in maps)
    require(len(left | right) == len(iterators), "each iterator must run over one of the two vectors")
    reduced = {at for at, kind in enumerate(iterators) if kind == "reduction"}
    require(reduced & left & right, "needs a dimension to contract")
    require(not reduced & result, "the result cannot have a dimension that is contracted")
    first, second, _ = map(element_of, types_of(operation.operands))
    require(first is second, "the two vectors must have one element type")
    iteration_shape(operation)
    _check_kind(operation)


def _promoting(source: Type, target: Type) -> Function:
    if source is target:
        return lambda lanes: lanes
    if is_float(source) != is_float(target) or width_of(source) >= width_of(target):
        raise UnsupportedError("a contraction whose result is not wider than its operands")
    widen = conversion(
        "fpext" if is_float(source) else "sext", source.machine_shape, target.machine_shape, frozenset()
    )
    return lambda lanes: list(map(widen, lanes))


def _lane_at_each_point(map_: AffineMap, operand: Value, shape: Sequence[int]) -> list[int]:
    strides = dict(zip(map_.positions, row_major_strides(shape_of(operand)), strict=True))
    return positions_of(0, shape, [strides.get(dimension, 0) for dimension in range(len(shape))])


def _contracting(operation: Operation, instance: Instance) -> Function:
    shape, (*maps, result_map), element = (
        iteration_shape(operation),
        operation["indexing_maps"],
        element_of(operation.result.type),
    )
    spend(instance, points := VectorType(shape, I1).count)
    lefts, rights = map(partial(_lane_at_each_point, shape=shape), maps, operation.operands)
    fibres, promote = (
        _fibres(shape, result_map.positions),
        _promoting(element_of(operation.operands[0].type), element),
    )
    multiply, fold, result = (
        multiplying(element, instance),
        _folding(operation, instance),
        _as_result(operation),
    )

    def contract(masking: Masking | None, left: Any, right: Any, start: Any) -> Any:
        spend(instance, points)
        left, right = promote(left), promote(right)
        return result(
            [
                fold(
                    [
                        first,
                        *(
                            multiply(left[lefts[at]], right[rights[at]])
                            for at in _active(masking, fibre, instance)
                        ),
                    ]
                )
                for first, fibre in zip(_lanes(start), fibres, strict=True)
            ]
        )

    return contract


def _parse_traits(parser: Parser, draft: Draft) -> bool:
    traits = parser.attribute()
    if not isinstance(traits, DictionaryAttr):
        raise parser.error("expected the contraction's maps and iterators")
    parser.set_attributes(draft.operation, dict(traits.entries))
    return True


def _print_traits(printer: Printer, operation: Operation, groups: Groups) -> str:
    maps, iterators = (
        ", ".join(map(str, operation["indexing_maps"])),
        '", "'.join(operation["iterator_types"]),
    )
    kind = "" if operation["kind"] == "add" else f", kind = #vector.kind<{operation['kind']}>"
    return f'{{indexing_maps = [{maps}], iterator_types = ["{iterators}"]{kind}}}'


def _outer_type(operation: Operation) -> Type:
    left, right = operation.operands[:2]
    fits = len(shape_of(left)) == 1 and right.type in (
        element_of(left.type),
        VectorType(shape_of(right)[:1] or 1, element_of(left.type)),
    )
    require(fits, "takes a vector of one dimension, and another or a scalar")
    return VectorType(shape_of(left) + shape_of(right), element_of(left.type))


def _parse_outer_types(parser: Parser, draft: Draft) -> bool:
    left = as_vector(parser.type())
    parser.expect(",")
    right = parser.type()
    result = VectorType(left.shape + (as_vector(right).shape if right.parts else ()), left.element)
    draft.types |= {"lhs": [left], "rhs": [right], "acc": [result] * len(draft.operands.get("acc", ()))}
    return True


def _multiplying_out(operation: Operation, instance: Instance) -> Function:
    type_, fold, decide = operation.result.type, _folding(operation, instance), speculatable(instance)
    exact = scalar_operation(
        "fmul" if is_float(element_of(type_)) else "mul", element_of(type_).machine_shape
    )
    multiply = (
        multiplying(type_, instance) if len(operation.operands) > 2 and operation["kind"] == "add" else exact
    )

    def outer(masking: Masking | None, left: Any, right: Any, start: Any = None) -> tuple[Any, ...]:
        products = [multiply(one, other) for one in left for other in _lanes(right)]
        lanes = products if start is None else list(map(fold, zip(start, products, strict=True)))
        for at, bit in enumerate(masking.lanes if masking else ()):
            if not decide(bit, "masking by"):
                lanes[at] = maybe_poison(witness(lanes[at]), width_of(type_)) if start is None else start[at]
        return tuple(lanes)

    return outer


def _scanned_type(operation: Operation) -> Type:
    source, along = as_vector(operation.operands[0].type), operation["reduction_dim"]
    require(0 <= along < len(source.shape), "the dimension is out of range")
    return VectorType(source.shape[:along] + source.shape[along + 1 :], source.element)


def _scanning(operation: Operation, instance: Instance) -> Function:
    """As in MLIR's lowering, an inclusive scan does not use its initial value."""
    shape, fold = shape_of(operation.operands[0]), _folding(operation, instance)
    fibres = _fibres(shape, [at for at in range(len(shape)) if at != operation["reduction_dim"]])

    def scan(vector: Sequence[Any], initial: Sequence[Any]) -> tuple[tuple[Any, ...], ...]:
        spend(instance, len(vector) * len(fibres[0]) // 2)
        lanes = list(vector)
        for first, fibre in zip(initial, fibres, strict=True):
            terms = [first] * (not operation["inclusive"]) + [vector[at] for at in fibre]
            for count, at in enumerate(fibre, 1):
                lanes[at] = fold(terms[:count]) if count > 1 else terms[0]
        return tuple(lanes), tuple(lanes[fibre[-1]] for fibre in fibres)

    return scan


def _source_shape(operation: Operation) -> tuple[int, ...]:
    return shape_of(operation.operands[0])


OPERATIONS = [
    OpDefinition(
        "vector.reduction",
        operands={"vector": VECTOR, "start": Variadic(Like("vector", element_of), most=1)},
        results={"result": Like("vector", element_of)},
        properties=[_KIND, FAST_MATH],
        traits=[PURE],
        syntax=Format(
            "$kind , $vector (? , $start ?) $fastmath attr-dict : type($vector) into type($result)"
        ),
        verify=_verify_reduction,
        meaning=Maskable(_reducing, _source_shape),
    ),
    *needing(
        IN_ANY_RANK,
        OpDefinition(
            "vector.multi_reduction",
            operands={"vector": RANKED, "start": Like("result")},
            results={"result": Computed(_reduced_type)},
            properties=[_KIND, Dimensions("reduction_dims")],
            traits=[PURE],
            syntax=Format(
                "$kind , $vector , $start attr-dict $reduction_dims : type($vector) to type($result)"
            ),
            verify=_check_kind,
            meaning=Maskable(_multi_reducing, _source_shape),
        ),
        OpDefinition(
            "vector.contract",
            operands={"lhs": RANKED, "rhs": RANKED, "acc": ANY},
            results={"result": Like("acc")},
            properties=[
                ListProperty("indexing_maps", MapProperty("map")),
                ListProperty(
                    "iterator_types", _Iterator("iterator", ("parallel", "reduction"), "vector.iterator_type")
                ),
                _KIND_OR_ADD,
            ],
            traits=[PURE],
            syntax=Format(
                "traits $lhs , $rhs , $acc attr-dict : type($lhs) , type($rhs) into type($acc)",
                traits=Directive(_parse_traits, _print_traits, ("indexing_maps", "iterator_types", "kind")),
            ),
            verify=_verify_contraction,
            meaning=Maskable(_contracting, iteration_shape),
        ),
        OpDefinition(
            "vector.outerproduct",
            operands={"lhs": RANKED, "rhs": ANY, "acc": Variadic(Like("result"), most=1)},
            results={"result": Computed(_outer_type)},
            properties=[_KIND_OR_ADD],
            traits=[PURE],
            syntax=Format(
                "$lhs , $rhs (? , $acc ?) attr-dict : types",
                types=Directive(
                    _parse_outer_types, lambda _, op, groups: spell_types(types_of(op.operands[:2]))
                ),
            ),
            verify=_check_kind,
            meaning=Maskable(_multiplying_out, lambda op: shape_of(op.result)),
        ),
        OpDefinition(
            "vector.scan",
            operands={"vector": RANKED, "initial": Computed(_scanned_type)},
            results={"scanned": Like("vector"), "last": Like("initial")},
            properties=[_KIND, IntegerProperty("reduction_dim"), IntegerProperty("inclusive", I1)],
            traits=[PURE],
            syntax=Format("$kind , $vector , $initial attr-dict : type($vector) , type($initial)"),
            verify=_check_kind,
            meaning=_scanning,
        ),
    ),
]
