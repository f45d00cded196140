"""Each operation on numbers, at boundary values, against MLIR's own lowering and LLVM."""

import itertools
import random

import pytest

from difftest.ir import dialect
from difftest.ir.dialect import F16, F32, F64, I1, I8, I32, I64, INDEX, IntegerType, VectorType, traits
from difftest.ir.dialect.properties import Choice, IntegerProperty
from difftest.ir.dialect.types import element_of, width_of
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones, sign_bit
from difftest.ir.numerics.lanes import join
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, UnsupportedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from tests.ir.dialect.tools import disagreements, lanes_in, normalised, print_bits
from tests.support import needs

QUICK_TYPES = (I32, I8, F32, F64)
ALL_TYPES = (*QUICK_TYPES, I1, IntegerType(25), I64, INDEX, F16, VectorType(2, I32), VectorType(2, F32))
DEFINITIONS = [
    definition
    for definition in dialect.default_context().operations.values()
    if traits.PURE in definition.traits
    and definition.meaning
    and definition.operands
    and definition.feature != "retired-vectors"
]


def boundary_values(type_):
    width = width_of(type_)
    if not isinstance(element_of(type_), dialect.FloatType):
        return [
            bits & ones(width) for bits in (0, 1, 2, 7, -1, -7, width, sign_bit(width), sign_bit(width) - 1)
        ]
    form = FORMAT_OF_WIDTH[width]
    special = (0, 1, form.one, form.infinity, form.infinity - 1, form.nan, form.nan | 5, form.infinity | 5)
    numbers = (*special, form.from_ratio(5, 2), form.from_ratio(1, 3), form.from_integer(200))
    return [bits | sign for bits in numbers for sign in (0, form.sign_bit)]


def property_choices(definition):
    required = [each for each in definition.properties if each.is_required]
    if not all(isinstance(each, Choice | IntegerProperty) for each in required):
        return []
    values = [each.words if isinstance(each, Choice) else (0, 1) for each in required]
    return [
        dict(zip((each.name for each in required), picks, strict=True))
        for picks in itertools.product(*values)
    ]


def wrapped(module, name, definition, params, target, properties):
    """A function that is just this operation."""
    function = dialect.Builder(module.body).function(name, params, ())
    body = dialect.Builder(function.regions[0].entry)
    results = body.op(
        definition.name, *body.block.arguments, results=target and [target], **properties
    ).results
    body.op("func.return", *results)
    function.properties["function_type"] = dialect.FunctionType(params, dialect.types_of(results))
    return function


def valid_uses(definition, types):
    needs_target = any(isinstance(rule, dialect.Constraint) for rule in definition.results.values())
    for type_, target, properties in itertools.product(
        types, types if needs_target else [None], property_choices(definition)
    ):
        params = tuple(I1 if name == "condition" else type_ for name in definition.operands)
        module = dialect.new_module()
        try:
            function = wrapped(module, "f", definition, params, target, properties)
            dialect.verify(module)
        except (InvalidError, UnsupportedError, dialect.Violation):
            continue
        if not any(isinstance(each, dialect.StructType) for each in function["function_type"].results):
            yield params, target, properties


def mlir_can_lower(definition, params):
    """MLIR 22 lowers neither of the first two. On an index it makes an invalid struct, or refuses ipowi."""
    if definition.name in ("math.isinf", "math.isnormal"):
        return False
    return definition.name not in ("arith.addui_extended", "math.ipowi") or params[0] is not INDEX


def build_program(types, calls_each):
    """Gives a module whose main prints the results of many calls, and what our interpreter says they are."""
    module, draws, expected = dialect.new_module(), random.Random(1), []
    main = dialect.Builder(dialect.Builder(module.body).function("main", (), ()).regions[0].entry)
    uses = ((definition, *use) for definition in DEFINITIONS for use in valid_uses(definition, types))
    for number, use in enumerate(use for use in uses if mlir_can_lower(*use[:2])):
        alone = dialect.new_module()
        wrapped(alone, "f", *use)
        function, params = wrapped(module, f"f{number}", *use), use[1]
        for _ in range(calls_each):
            args = [draws.choices(boundary_values(each), k=lanes_in(each)) for each in params]
            call = Call("f", tuple(map(join, args, map(width_of, params))))
            (result,) = dialect.interpret(Case("dialect", alone, (call,)), RUN_LIMITS).calls
            assert result.status in (Status.RETURNED, Status.UNDEFINED), (use, result)
            if result.status is Status.RETURNED:
                for value, ours in zip(
                    main.call(function, *map(main.constant, params, args)), result.values, strict=True
                ):
                    print_bits(main, value)
                    expected.append((value.type, ours, (use, args)))
    main.op("func.return")
    return module, expected


@needs("mlir-opt", "mlir-runner")
@pytest.mark.parametrize(
    ("types", "calls_each"),
    [((I32, I8, F32), 3), pytest.param(ALL_TYPES, 8, marks=pytest.mark.slow)],
    ids=["quick", "all"],
)
def test_mlir_gives_a_result_that_we_allow(types, calls_each):
    module, expected = build_program(types, calls_each)
    assert not disagreements(module, expected)
    assert sum(isinstance(ours, int) for _, ours, _ in expected) > 0.8 * len(expected) > 500


@needs("mlir-opt")
def test_both_forms_of_each_operation_pass_through_mlir_opt():
    module = dialect.new_module()
    uses = (
        (each, *use)
        for each in DEFINITIONS
        for use in itertools.islice(valid_uses(each, (*ALL_TYPES[-2:], *QUICK_TYPES)), 2)
    )
    for number, use in enumerate(uses):
        wrapped(module, f"f{number}", *use)
    text = dialect.format_module(module)
    assert dialect.format_module(dialect.parse_module(normalised(text, "--mlir-print-op-generic"))) == text
    assert (
        dialect.format_module(dialect.parse_module(normalised(dialect.format_module(module, generic=True))))
        == text
    )
