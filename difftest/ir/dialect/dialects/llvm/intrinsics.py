"""LLVM's intrinsics. Those with no syntax have only the generic form in MLIR too."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from difftest.ir.dialect.constraints import FLOATS, INTEGER, INTEGERS, VECTOR
from difftest.ir.dialect.core import Operation, types_of
from difftest.ir.dialect.declaration import (
    Constraint,
    Like,
    Meaning,
    OpDefinition,
    TypeRule,
    Variadic,
    require,
)
from difftest.ir.dialect.dialects.arith import uniform
from difftest.ir.dialect.dialects.common import (
    Function,
    converting,
    elementwise,
    on_floats,
    on_integers,
    operand_width,
    result_width,
)
from difftest.ir.dialect.dialects.lanes import folding
from difftest.ir.dialect.dialects.llvm.functions import without_bundles
from difftest.ir.dialect.dialects.llvm.shared import FAST_MATH, FIRST_CLASS
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.properties import IntegerProperty, Property, StringProperty
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.traits import PURE, SAME_SHAPE
from difftest.ir.dialect.types import (
    I1,
    I8,
    POINTER,
    StructType,
    Type,
    VectorType,
    element_of,
    width_of,
    with_element,
)
from difftest.ir.machine.floats import float_operation
from difftest.ir.machine.integers import integer_operation, overflow_test
from difftest.ir.machine.stops import Undefined
from difftest.ir.machine.values import lanewise, lift
from difftest.ir.numerics.integers import sign_bit, wrap
from difftest.model.errors import UnsupportedError

# fmt: off
_INTEGER_ARITIES = {
    "bswap": 1, "bitreverse": 1, "ctpop": 1, "smin": 2, "smax": 2, "umin": 2, "umax": 2, "fshl": 3, "fshr": 3,
    "sadd.sat": 2, "uadd.sat": 2, "ssub.sat": 2, "usub.sat": 2, "sshl.sat": 2, "ushl.sat": 2,
}
_FLOAT_ARITIES = {
    "fabs": 1, "sqrt": 1, "ceil": 1, "floor": 1, "trunc": 1, "round": 1, "roundeven": 1, "rint": 1,
    "nearbyint": 1, "copysign": 2, "minnum": 2, "maxnum": 2, "minimum": 2, "maximum": 2,
    "fma": 3, "fmuladd": 3,
}
_INTEGER_REDUCTIONS = ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
_FLOAT_REDUCTIONS = {"fmin": "minnum", "fmax": "maxnum", "fminimum": "minimum", "fmaximum": "maximum"}
# fmt: on


def _like_a_call(definition: OpDefinition) -> OpDefinition:
    operands = " , ".join(f"${name}" for name in definition.operands)
    return replace(definition, syntax=Format(f"( {operands} ) attr-dict : signature"))


def _vector_of(lanes: Constraint) -> Constraint:
    return Constraint(
        f"a vector: {lanes.description}", lambda type_: VECTOR.accepts(type_) and lanes.accepts(type_)
    )


def _integer(name: str, arity: int) -> OpDefinition:
    types = INTEGERS
    if name == "bswap":
        types = Constraint(
            "an even number of bytes", lambda type_: INTEGERS.accepts(type_) and not width_of(type_) % 16
        )
    return _like_a_call(uniform(f"llvm.intr.{name}", arity, types, on_integers(name)))


def _with_poison_edge(name: str, switch: str) -> OpDefinition:
    meaning = elementwise(
        lambda op: integer_operation(name, result_width(op), frozenset(["poison"] * op[switch]))
    )
    return replace(
        uniform(f"llvm.intr.{name}", 1, INTEGERS, meaning, IntegerProperty(switch, I1)), syntax=None
    )


def _with_overflow(name: str) -> OpDefinition:
    def meaning(operation: Operation, _: object) -> Function:
        width = operand_width(operation)
        value, overflow = integer_operation(name[1:], width), overflow_test(name, width)
        if isinstance(operation.operands[0].type, VectorType):
            return lambda a, b: (lanewise(value)(a, b), lanewise(overflow)(a, b))
        return lambda a, b: (value(a, b), overflow(a, b))

    return OpDefinition(
        f"llvm.intr.{name}.with.overflow",
        operands={"lhs": INTEGERS, "rhs": Like("lhs")},
        results={"result": Like("lhs", lambda type_: StructType((type_, with_element(type_, I1))))},
        traits=[PURE],
        meaning=meaning,
    )


def _three_way(name: str) -> OpDefinition:
    def scalar(operation: Operation) -> Function:
        width, to_width = operand_width(operation), result_width(operation)
        flip = sign_bit(width) if name == "scmp" else 0
        return lift(lambda a, b: wrap((a ^ flip > b ^ flip) - (a ^ flip < b ^ flip), to_width), to_width)

    operands: Mapping[str, TypeRule] = {"lhs": INTEGERS, "rhs": Like("lhs")}
    return _like_a_call(
        OpDefinition(
            f"llvm.intr.{name}",
            operands,
            {"result": INTEGERS},
            traits=[PURE, SAME_SHAPE],
            verify=lambda op, _: require(result_width(op) > 1, "the result needs at least two bits"),
            meaning=elementwise(scalar),
        )
    )


def _reduction(
    name: str, operands: Mapping[str, TypeRule], meaning: Meaning, *properties: Property
) -> OpDefinition:
    results = {"result": Like("vector", element_of)}
    return OpDefinition(
        f"llvm.intr.vector.reduce.{name}", operands, results, properties, [PURE], meaning=meaning
    )


def _integer_reduction(name: str) -> OpDefinition:
    return _reduction(
        name,
        {"vector": _vector_of(INTEGERS)},
        lambda op, _: folding(integer_operation(name, result_width(op))),
    )


def _float_reduction(name: str) -> OpDefinition:
    def meaning(operation: Operation, _: object) -> Function:
        fold = folding(
            float_operation(_FLOAT_REDUCTIONS.get(name, name), result_width(operation), operation.flags)
        )
        return fold if name in _FLOAT_REDUCTIONS else lambda start, vector: fold(vector, start)

    vector = {"vector": _vector_of(FLOATS)}
    if name in _FLOAT_REDUCTIONS:
        return _like_a_call(_reduction(name, vector, meaning, FAST_MATH))
    return _reduction(name, {"start": Like("vector", element_of), **vector}, meaning, FAST_MATH)


def _block_operation(name: str, source: Type) -> OpDefinition:
    def meaning(operation: Operation, instance: Instance) -> Function:
        memory = instance.memory

        def run(target: Any, origin: Any, length: Any) -> None:
            size = memory.decide(length, "length given by")
            if name == "memset":
                memory.fill(target, origin, size)
            else:
                memory.copy(target, origin, size, may_overlap=name == "memmove")

        return run

    return OpDefinition(
        f"llvm.intr.{name}",
        operands={"target": POINTER, "source": source, "length": INTEGER},
        properties=[IntegerProperty("isVolatile", I1)],
        meaning=meaning,
    )


def _on_pointer(name: str, meaning: Meaning) -> OpDefinition:
    syntax = Format("$pointer attr-dict : type($pointer)")
    return OpDefinition(f"llvm.intr.{name}", {"pointer": POINTER}, syntax=syntax, meaning=meaning)


def _assuming(operation: Operation, instance: Instance) -> Function:
    def assume(condition: Any) -> None:
        if not instance.memory.decide(condition, "assumption of"):
            raise Undefined("a false assumption")

    return assume


def _by_name(operation: Operation, instance: Instance) -> Function:
    """The intrinsics that have no operation of their own."""
    name = ".".join(operation["intrin"].split(".")[1:3])
    sources, targets = types_of(operation.operands), types_of(operation.results)
    if len(targets) == 1 and sources and FLOATS.accepts(sources[0]):
        is_cast = len(sources) == 1 and INTEGERS.accepts(targets[0])
        if (
            name in ("fptosi.sat", "fptoui.sat")
            and is_cast
            and with_element(sources[0], I1) is with_element(targets[0], I1)
        ):
            return converting(name)(operation, instance)
        if (name := name.partition(".")[0]) in ("minimumnum", "maximumnum") and sources == targets * 2:
            return on_floats(name)(operation, instance)
    raise UnsupportedError("llvm.call_intrinsic", operation["intrin"])


OPERATIONS = [
    *(_integer(name, arity) for name, arity in _INTEGER_ARITIES.items()),
    *(
        _like_a_call(uniform(f"llvm.intr.{name}", arity, FLOATS, on_floats(name), FAST_MATH))
        for name, arity in _FLOAT_ARITIES.items()
    ),
    _with_poison_edge("abs", "is_int_min_poison"),
    _with_poison_edge("ctlz", "is_zero_poison"),
    _with_poison_edge("cttz", "is_zero_poison"),
    *(_with_overflow(sign + name) for sign in "su" for name in ("add", "sub", "mul")),
    _three_way("scmp"),
    _three_way("ucmp"),
    *map(_integer_reduction, _INTEGER_REDUCTIONS),
    *map(_float_reduction, (*_FLOAT_REDUCTIONS, "fadd", "fmul")),
    _block_operation("memcpy", POINTER),
    _block_operation("memmove", POINTER),
    _block_operation("memset", I8),
    OpDefinition("llvm.intr.trap", syntax=Format("attr-dict"), meaning=lambda op, instance: instance.abort),
    OpDefinition(
        "llvm.intr.assume",
        operands={"condition": I1},
        syntax=Format("$condition : type($condition) attr-dict"),
        meaning=_assuming,
        segments=lambda op: {"op_bundle_sizes": ()},
    ),
    OpDefinition(
        "llvm.intr.stacksave",
        results={"result": POINTER},
        syntax=Format("attr-dict : type($result)"),
        meaning=lambda op, instance: instance.save_stack,
    ),
    _on_pointer("stackrestore", lambda op, instance: instance.restore_stack),
    _on_pointer("vastart", lambda op, instance: instance.start_variadic_arguments),
    _on_pointer("vaend", lambda op, instance: lambda pointer: None),
    OpDefinition(
        "llvm.intr.vacopy",
        operands={"target": POINTER, "source": POINTER},
        syntax=Format("$source to $target attr-dict : type($target) , type($source)"),
        meaning=lambda op, instance: instance.copy_variadic_arguments,
    ),
    OpDefinition(
        "llvm.va_arg",
        operands={"list": POINTER},
        results={"result": FIRST_CLASS},
        syntax=Format("$list attr-dict : signature"),
        meaning=lambda op, instance: lambda pointer: instance.next_variadic_argument(pointer, op.result.type),
    ),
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
