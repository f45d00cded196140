"""`affine.parallel`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from difftest.ir.dialect.affine_maps import AffineExpr
from difftest.ir.dialect.attributes import Attribute, DenseAttr
from difftest.ir.dialect.constraints import ANY, is_float, is_integer
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.affine.control import YIELD, bounding
from difftest.ir.dialect.dialects.affine.operands import InlineMap, can_be_inline, check_inputs, spell_inline
from difftest.ir.dialect.dialects.parallelism import Turns, folding_values, next_turn
from difftest.ir.dialect.dialects.regions import check_region, parse_results, spell_results
from difftest.ir.dialect.interpreter.control import Planner
from difftest.ir.dialect.interpreter.instance import Instance, Registers, Step
from difftest.ir.dialect.properties import (
    Choice,
    IntegerProperty,
    IntegersProperty,
    ListProperty,
    MapProperty,
)
from difftest.ir.dialect.shaped import TensorType
from difftest.ir.dialect.syntax.formats import Syntax
from difftest.ir.dialect.syntax.parser import Parser, Parsing
from difftest.ir.dialect.syntax.printer import Printer, Printing
from difftest.ir.dialect.traits import SINGLE_BLOCK, STRUCTURED
from difftest.ir.dialect.types import I32, INDEX, Fill, Type, VectorType, element_of, float_format, width_of
from difftest.ir.machine.intervals import anything
from difftest.ir.numerics.integers import ones, sign_bit

Item = TypeVar("Item")

# In the order by which MLIR 22's generic form numbers them, with the machine's operation for each.
# fmt: off
_COMBINERS = {
    "addf": "fadd", "addi": "add", "andi": "and", "assign": "", "maximumf": "maximum", "maxnumf": "maxnum",
    "maxs": "smax", "maxu": "umax", "minimumf": "minimum", "minnumf": "minnum", "mins": "smin",
    "minu": "umin", "mulf": "fmul", "muli": "mul", "ori": "or", "xori": "xor",
}
# fmt: on
_SIDES = (("lower", "max"), ("upper", "min"))


class _Groups(IntegersProperty):
    """How many of a map's results bound each counter."""

    def decode(self, attribute: Attribute) -> tuple[int, ...]:
        dense = self.narrow(attribute, DenseAttr)
        require(
            len(dense.type.shape) == 1 and len(dense.elements) * 1024 >= int(dense.type.shape[0] or 0),
            "has too many counters",
        )
        return dense.expanded()

    def encode(self, value: Sequence[int], operation: Operation) -> Attribute:
        return DenseAttr(tuple(value), TensorType((len(value),), I32))


def bound_operands(loop: Operation) -> dict[str, list[Value]]:
    count = loop["lowerBoundsMap"].inputs
    return {"lower": loop.operands[:count], "upper": loop.operands[count:]}


def grouped(loop: Operation, side: str, results: Iterable[Item]) -> Iterator[list[Item]]:
    """Shares out what there is for each result of the lower or the upper map, by counter."""
    rest = iter(results)
    return (list(islice(rest, count)) for count in loop[f"{side}BoundsGroups"])


def _parse_bounds(parser: Parser, loop: Operation, side: str, keyword: str) -> None:
    inline = InlineMap(parser)

    def group() -> list[AffineExpr]:
        return parser.enclosed("(", inline.expression) if parser.accept(keyword) else [inline.expression()]

    groups = parser.enclosed("(", group)
    map_, operands = inline.finish([result for each in groups for result in each])
    loop.properties |= {f"{side}BoundsMap": map_, f"{side}BoundsGroups": tuple(map(len, groups))}
    loop.operands += operands


def _spell_bounds(printer: Printer, loop: Operation, side: str, keyword: str) -> str:
    groups = grouped(loop, side, spell_inline(printer, loop[f"{side}BoundsMap"], bound_operands(loop)[side]))
    return f"({', '.join(it[0] if len(it) == 1 else keyword + '(' + ', '.join(it) + ')' for it in groups)})"


class _ParallelSyntax(Syntax):
    def parse(self, parser: Parser, operation: Operation) -> Parsing:
        counters, properties = parser.enclosed("(", parser.operand), operation.properties
        for word, (side, keyword) in zip(("=", "to"), _SIDES, strict=True):
            parser.expect(word)
            _parse_bounds(parser, operation, side, keyword)
        steps = parser.enclosed("(", parser.integer) if parser.accept("step") else [1] * len(counters)
        kinds = parser.enclosed("(", parser.string) if parser.accept("reduce") else []
        properties |= {"steps": tuple(steps), "reductions": tuple(kinds)}
        parse_results(parser, operation)
        yield parser.region(operation.add_region(), [(name, INDEX) for name in counters], YIELD)
        parser.attributes(operation)

    def print(self, printer: Printer, operation: Operation) -> Printing:
        (region,), steps = operation.regions, operation["steps"]
        lower, upper = (_spell_bounds(printer, operation, *side) for side in _SIDES)
        yield f" ({printer.values(region.entry.arguments)}) = {lower} to {upper}"
        yield f" step ({', '.join(map(str, steps))})" * any(step != 1 for step in steps)
        kinds = ", ".join(f'"{kind}"' for kind in operation["reductions"])
        yield f" reduce ({kinds})" * bool(kinds) + f"{spell_results(operation)} "
        yield printer.region(region, entry_is_named=True, terminator=YIELD)
        yield printer.attributes(operation, operation.definition.property_named)

    def can_print(self, operation: Operation) -> bool:
        return all(
            can_be_inline(operation[f"{side}BoundsMap"], it) for side, it in bound_operands(operation).items()
        )


def _verify(loop: Operation, symbols: Symbols) -> None:
    steps, kinds = loop["steps"], loop["reductions"]
    require(all(step > 0 for step in steps), "each step must be positive")
    for side, operands in bound_operands(loop).items():
        map_, groups = loop[f"{side}BoundsMap"], loop[f"{side}BoundsGroups"]
        fits = len(groups) == len(steps) and sum(groups) == len(map_.results) and all(it > 0 for it in groups)
        require(fits, f"needs one {side} bound or more for each counter")
        check_inputs(loop, map_, operands, symbols)
    require(len(kinds) == len(loop.results), "needs one reduction for each result")
    for kind, result in zip(kinds, loop.results, strict=True):
        element = element_of(result.type)
        fits = is_float(element) if kind.endswith("f") else is_integer(element) or element is INDEX
        require(fits or kind == "assign", f"{kind} does not apply to {result.type}")
    check_region(loop.regions[0], [INDEX] * len(steps), types_of(loop.results), YIELD)


def _identity(kind: str, type_: Type) -> Any:
    """That of `maxnumf` and `minnumf` is a NaN or an infinity, as the release has it."""
    if isinstance(type_, VectorType):
        return (_identity(kind, type_.element),) * type_.count
    if not is_float(type_):
        width = width_of(type_)
        others = {
            "muli": 1,
            "andi": ones(width),
            "minu": ones(width),
            "mins": ones(width - 1),
            "maxs": sign_bit(width),
        }
        return others.get(kind, 0)
    form = float_format(type_)
    if kind in ("maxnumf", "minnumf"):
        return anything(form.nan, form, ())
    return {"addf": 0, "mulf": form.one, "minimumf": form.infinity, "maximumf": form.negate(form.infinity)}[
        kind
    ]


def _reducing(kind: str, type_: Type, instance: Instance) -> Callable[[Sequence[Any]], Any]:
    if kind == "assign":
        return lambda terms: terms[0] if len(terms) == 1 else type_.filled(Fill.POISON)
    fold, identity = folding_values(_COMBINERS[kind], type_, instance), _identity(kind, type_)
    # A lone term meets the rules for NaNs too.
    twice = 1 + kind.startswith(("min", "max"))
    return lambda terms: fold([*terms] * twice if len(terms) == 1 else terms) if terms else identity


def _parallel(loop: Operation, planner: Planner) -> Step:
    """While it runs, each result's register holds the terms so far."""
    instance, operands = planner.instance, bound_operands(loop)
    lows, highs = (bounding(instance, loop[f"{side}BoundsMap"], operands[side]) for side, _ in _SIDES)
    pairs = zip(loop["reductions"], loop.results, strict=True)
    folds = {result: _reducing(kind, result.type, instance) for kind, result in pairs}

    def finish(registers: Registers) -> Any:
        registers.update({result: fold(registers[result]) for result, fold in folds.items()})
        return planner.after[loop]

    def collecting(values: Sequence[Value]) -> Step:
        def collect(registers: Registers) -> Any:
            for result, value in zip(loop.results, values, strict=True):
                registers[result].append(registers[value])
            return advance(registers)

        return collect

    def start(registers: Registers) -> Any:
        lower, upper = grouped(loop, "lower", lows(registers)), grouped(loop, "upper", highs(registers))
        registers[loop] = Turns(
            instance, list(zip(map(max, lower), map(min, upper), loop["steps"], strict=True))
        )
        registers.update({result: [] for result in loop.results})
        return advance(registers)

    advance, planner.exits[loop.regions[0]] = next_turn(loop, planner, finish), collecting
    return start


PARALLEL = OpDefinition(
    "affine.parallel",
    operands={"inputs": Variadic(INDEX)},
    results={"results": Variadic(ANY)},
    properties=[
        *(
            it
            for side, _ in _SIDES
            for it in (MapProperty(f"{side}BoundsMap"), _Groups(f"{side}BoundsGroups", I32))
        ),
        ListProperty("steps", IntegerProperty("step")),
        ListProperty("reductions", Choice("reduction", tuple(_COMBINERS))),
    ],
    traits=[SINGLE_BLOCK, STRUCTURED],
    regions=1,
    syntax=_ParallelSyntax(),
    verify=_verify,
    control=_parallel,
)
