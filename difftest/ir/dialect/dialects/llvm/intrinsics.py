"""LLVM's intrinsics, each declared from its row in the machine's table."""

from collections.abc import Sequence

from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import (
    Constraint,
    Like,
    OpDefinition,
    Symbols,
    TypeRule,
    Variadic,
    require,
)
from difftest.ir.dialect.dialects.common import SameAs, constant_value
from difftest.ir.dialect.dialects.llvm.functions import without_bundles
from difftest.ir.dialect.dialects.llvm.shared import FAST_MATH, FIRST_CLASS, is_scalar_or_vector
from difftest.ir.dialect.dialects.llvm.types import POINTER, StructType
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import IntegerProperty, Property, StringProperty
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE
from difftest.ir.dialect.types import I1, I8, element_of, with_element
from difftest.ir.machine.intrinsics import ROWS
from difftest.ir.machine.intrinsics.rows import Row, intrinsic_name, shapes_in
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.sites import Effect, Function, Site
from difftest.model.errors import UnsupportedError
from difftest.model.values import Shape

_OPERAND = Constraint("a scalar or a vector", is_scalar_or_vector)
_FIXED_TYPES = {"ptr": POINTER, "i1": I1, "i8": I8}
_ON_POINTER = "$a attr-dict : type($a)"
# Any other that is not written like a call has only the generic form, in MLIR too.
_CUSTOM_FORMS = {
    **dict.fromkeys(("stackrestore", "va_start", "va_end"), _ON_POINTER),
    "stacksave": "attr-dict : type($result)",
    "va_copy": "$b to $a attr-dict : type($a) , type($b)",
    "assume": "$a : type($a) attr-dict",
    "trap": "attr-dict",
}


def operation_name(intrinsic: str) -> str:
    return f"llvm.intr.{intrinsic.replace('va_', 'va')}"


def _result_shapes(results: Sequence[Value]) -> list[Shape]:
    """A pair is a struct."""
    types = (it.type.fields if isinstance(it.type, StructType) else [it.type] for it in results)
    return [member.machine_shape for members in types for member in members]


def _declare(row: Row) -> OpDefinition:
    slots = dict(
        zip("abc", (it for at, it in enumerate(row.params) if at not in row.immediates), strict=False)
    )
    first = next((name for name, slot in slots.items() if slot == "T"), "")
    rules: dict[str, TypeRule] = {
        **_FIXED_TYPES,
        "T": Like(first),
        "U": _OPERAND,
        "lane": Like(first, element_of),
        "T+mask": Like(first, lambda type_: StructType((type_, with_element(type_, I1)))),
    }
    literals: list[Property] = [IntegerProperty(name, I1) for name in row.immediates.values()]
    like_a_call = f"( {' , '.join(f'${name}' for name in slots)} ) attr-dict : signature"
    words = like_a_call if row.mlir == "call" else _CUSTOM_FORMS.get(row.name)

    def verify(operation: Operation, symbols: Symbols) -> None:
        params = [value.type.machine_shape for value in operation.operands] + shapes_in("i1") * len(literals)
        require(row.fits(params, _result_shapes(operation.results)), "is not defined for these types")

    return OpDefinition(
        operation_name(row.name),
        operands={name: _OPERAND if name == first else rules[slot] for name, slot in slots.items()},
        results={} if row.result == "void" else {"result": rules[row.result]},
        properties=[FAST_MATH] if row.domains and "float" in row.domains[0] else literals,
        traits=[] if isinstance(row.meaning, Effect) else [PURE],
        syntax=Format(words) if words else None,
        verify=verify,
        meaning=SameAs(f"llvm.{row.name}", lambda op: [op[each.name] for each in literals]),
        segments=(lambda op: {"op_bundle_sizes": ()}) if row.name == "assume" else None,
    )


def _by_name(operation: Operation, instance: Instance) -> Function:
    """Runs any intrinsic that only computes. Its literals are constant operands, and come last."""
    row, results = ROWS.get(intrinsic_name(operation["intrin"])), _result_shapes(operation.results)
    shapes = [value.type.machine_shape for value in operation.operands]
    if row and not isinstance(row.meaning, Effect) and results and row.fits(shapes, results):
        count = len(shapes) - len(row.immediates)
        literals = [constant_value(value) for value in operation.operands[count:]]
        if all(isinstance(bits, int) and row.allows_literal(shapes[0], bits) for bits in literals):
            compute = prepare(
                Site(f"llvm.{row.name}", shapes[:count], results[-1], operation.flags, literals), instance
            )
            return lambda *operands: compute(*operands[:count])
    raise UnsupportedError("llvm.call_intrinsic", operation["intrin"])


OPERATIONS = [
    *(_declare(row) for row in ROWS.values() if row.mlir != "none"),
    OpDefinition(
        "llvm.call_intrinsic",
        operands={"arguments": Variadic(FIRST_CLASS)},
        results={"result": Variadic(FIRST_CLASS, most=1)},
        properties=[StringProperty("intrin"), FAST_MATH],
        syntax=Format("$intrin ( $arguments ) : signature attr-dict"),
        meaning=_by_name,
        segments=without_bundles,
    ),
]
