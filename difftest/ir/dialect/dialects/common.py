"""What several dialects' declarations share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from difftest.ir.dialect.attributes import DenseAttr, NumberAttr
from difftest.ir.dialect.constraints import ANY
from difftest.ir.dialect.core import Operation, Value, types_of
from difftest.ir.dialect.declaration import (
    Control,
    Meaning,
    OpDefinition,
    Symbols,
    Variadic,
    Verifier,
    Violation,
    require,
)
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import IntegerProperty, IntegersProperty
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format, Groups
from difftest.ir.dialect.syntax.parser import Name, Parser
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.traits import ELEMENTWISE, TERMINATOR, has_parent
from difftest.ir.dialect.types import ContainerType, ShapedType, Type, VectorType, spell_types, width_of
from difftest.ir.machine.instructions import POISON_LANE
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.sites import NO_SHAPE, Function, Site
from difftest.ir.machine.stops import Undetermined
from difftest.ir.machine.values import lanewise, lift
from difftest.ir.numerics.integers import wrap
from difftest.model.errors import UnsupportedError

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
FLOAT_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
_CONSTANTS = ("arith.constant", "index.constant", "index.bool.constant", "llvm.mlir.constant")
ALIGNMENT = IntegerProperty("alignment", optional=True)


def require_types(found: Sequence[Value], expected: Sequence[Type], what: str) -> None:
    if types_of(found) != tuple(expected):
        raise Violation(f"{what} must be ({spell_types(expected)}), but are ({spell_types(types_of(found))})")


def check_alignment(operation: Operation, symbols: Symbols | None = None) -> None:
    alignment = operation["alignment"]
    require(
        alignment is None or (alignment > 0 and alignment.bit_count() == 1),
        "the alignment must be a power of two",
    )


def operand_width(operation: Operation) -> int:
    return width_of(operation.operands[0].type)


def result_width(operation: Operation) -> int:
    return width_of(operation.results[0].type)


def constant_value(value: Value) -> int | tuple[int, ...] | None:
    """The bits of a constant number, or of each lane of a constant vector."""
    owner = value.owner
    if not isinstance(owner, Operation) or owner.name not in _CONSTANTS:
        return None
    attribute = owner["value"]
    if isinstance(attribute, DenseAttr) and isinstance(value.type, VectorType):
        return attribute.expanded()
    return attribute.bits if isinstance(attribute, NumberAttr) else None


def for_modelled_types(definitions: Iterable[OpDefinition]) -> list[OpDefinition]:
    """For a dialect whose declarations leave out what MLIR allows on other types."""
    return [replace(definition, covers_all_types=False) for definition in definitions]


def needing(feature: str, *definitions: OpDefinition) -> list[OpDefinition]:
    return [replace(definition, feature=feature) for definition in definitions]


def also_on_tensors(definitions: Iterable[OpDefinition]) -> list[OpDefinition]:
    return [replace(definition, traits=(*definition.traits, ELEMENTWISE)) for definition in definitions]


def require_modelled(type_: Type) -> None:
    if not type_.is_modelled:
        raise UnsupportedError("a type that is not modelled", type_.text)


def _refuse_buffers(operation: Operation) -> None:
    for result in operation.results:
        if isinstance(result.type, ShapedType) and not result.type.machine_shape.bits:
            raise UnsupportedError(f"{operation.name} on a {result.type.keyword}")


@dataclass(frozen=True)
class SameAs:
    """The meaning of one of the machine's instructions or intrinsics."""

    mnemonic: str
    literals: Callable[[Operation], Sequence[object]] = lambda _: ()

    def __call__(self, operation: Operation, instance: Instance) -> Function:
        shapes = [operand.type.machine_shape for operand in operation.operands]
        result = operation.results[-1].type.machine_shape if operation.results else NO_SHAPE
        if result is NO_SHAPE:
            _refuse_buffers(operation)
        return prepare(
            Site(self.mnemonic, shapes, result, operation.flags, self.literals(operation)), instance
        )


def elementwise(scalar: Callable[[Operation], Function]) -> Meaning:
    """The meaning of an operation that does the same to a scalar and to each lane of a vector."""

    def meaning(operation: Operation, _: object) -> Function:
        _refuse_buffers(operation)
        function = scalar(operation)
        return lanewise(function) if isinstance(operation.results[0].type, VectorType) else function

    return meaning


def on_bits(compute: Callable[..., int | None]) -> Meaning:
    """The meaning of an operation with one result, lane by lane. `compute` takes the operation and the
    operands' bits, and gives the result, or None for poison. Poison and open operands are dealt with."""

    def scalar(operation: Operation) -> Function:
        width = result_width(operation)

        def closed(*operands: int) -> int | None:
            result = compute(operation, *operands)
            return None if result is None else wrap(result, width)

        return lift(closed, width, is_total=False)

    return elementwise(scalar)


def selecting(operation: Operation, instance: Instance) -> Function:
    """One condition may choose between whole values of any type."""
    if operation.result.type.machine_shape.bits:
        return SameAs("select")(operation, instance)

    def select(condition: Any, if_true: Any, if_false: Any) -> Any:
        if type(condition) is not int:
            raise Undetermined("choice of an aggregate by an open value")
        return if_true if condition else if_false

    return select


def as_vector(type_: Type) -> VectorType:
    if isinstance(type_, ContainerType) and type_.keyword == "vector":
        raise UnsupportedError("scalable or very large vectors", type_.text)
    if not isinstance(type_, VectorType):
        raise Violation(f"expected a vector, but found {type_}")
    return type_


def shuffled_type(operation: Operation) -> Type:
    first, second = (as_vector(value.type) for value in operation.operands)
    mask = operation["mask"]
    require(first.element is second.element, "the two vectors must have one element type")
    require(
        mask and all(POISON_LANE <= at < first.count + second.count for at in mask),
        "the mask is out of range",
    )
    return VectorType(len(mask), first.element)


SHUFFLING = SameAs("shufflevector", lambda operation: operation["mask"])


def handing_back(
    name: str, control: Control, *parents: str, most: int | None = None, verify: Verifier | None = None
) -> OpDefinition:
    """A terminator that only passes values on, as a return or a yield does."""
    return OpDefinition(
        name,
        operands={"values": Variadic(ANY, most)},
        traits=[TERMINATOR, has_parent(*parents)] if parents else [TERMINATOR],
        syntax=Format("attr-dict (? $values : type($values) ?)"),
        verify=verify,
        control=control,
    )


def mixed_indices(positions: IntegersProperty, operands: str, marker: int) -> Directive:
    """`[1, %i]`: the property has the marker where an operand stands."""

    def parse(parser: Parser, draft: Draft) -> bool:
        items: list[Name | int] = parser.enclosed(
            "[", lambda: parser.operand() if parser.sees("%") else parser.integer()
        )
        draft.operands[operands] = [item for item in items if isinstance(item, Name)]
        positions.write(draft.operation, tuple(item if isinstance(item, int) else marker for item in items))
        return True

    def print_(printer: Printer, operation: Operation, groups: Groups) -> str:
        values = iter(groups[operands])
        items = (printer.value(next(values)) if at == marker else str(at) for at in operation[positions.name])
        return f"[{', '.join(items)}]"

    return Directive(parse, print_, shows=(positions.name,))
