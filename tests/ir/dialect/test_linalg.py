"""Each named operation's row, against MLIR's own definition; and what a structured operation leaves open."""

import subprocess
from dataclasses import replace

import pytest

from difftest.ir import dialect
from difftest.ir.dialect import F32, I1, I8, I32, TensorType
from difftest.ir.dialect.dialects.linalg import named
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.cases import Case
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Open
from difftest.model.verdicts import Agreement
from difftest.routes.calls import with_calls
from difftest.routes.route import plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.ir.dialect.tools import checked, normalised, run
from tests.support import needs


def add_function(module, name, types, **properties):
    function = dialect.Builder(module.body).function(f"f{len(module.body.operations)}", types, types[-1:])
    body = dialect.Builder(function.regions[0].entry)
    *inputs, output = body.block.arguments
    operation = body.grouped(
        f"linalg.{name}", inputs=inputs, outputs=[output], results=[output.type], **properties
    )
    operation.definition.body(operation)
    body.op("func.return", operation.result)


def add_indexed(module, row):
    rank, properties = len(row.window), {}
    steps = {"strides": (2, 1, 1)[:rank], "dilations": (1, 1, 2)[-rank:]}
    if row in named.CONVOLUTIONS:
        properties = {
            name: dialect.DenseAttr(it, TensorType((rank,), dialect.I64)) for name, it in steps.items()
        }
    maps = row.maps(*steps.values()) if properties else row.maps((1,) * rank, (1,) * rank)
    last = [0 if letter in "nb" and row.window else 1 for letter in row.loops]
    shapes = [tuple(index + 1 for index in map_.evaluator()(last)) for map_ in maps]
    types = [TensorType(shape, I8) if shape else I32 for shape in shapes[:-1]]
    add_function(module, row.name, [*types, TensorType(shapes[-1], I32)], **properties)


def case_of(indexed=(), pointwise=()):
    module = dialect.new_module()
    for row in indexed:
        add_indexed(module, row)
    for name, elements, properties in pointwise:
        types = [TensorType((3,), element) for element in elements]
        add_function(module, name, [elements[0], *types[1:]] if name == "fill" else types, **properties)
    dialect.verify(module)
    return with_calls(Case("dialect", module), 1)


def uses_of(function):
    if function == "select":
        return [I1, F32, F32, F32]
    return [I32 if "unsigned" in function else F32] * (named.arity_of(function) + 1)


TODAY = [*named.MATMULS, *named.CONTRACTIONS, *named.CONVOLUTIONS]
POINTWISE = [
    *(
        (row.name, uses_of(row.name + "_signed" * (row.name in ("min", "max"))), {})
        for row in named.POINTWISE
    ),
    *(("elementwise", uses_of(kind), {"kind": kind}) for kind in named.FUNCTIONS),
    *((name, [type_] * 3, {}) for name in ("add", "mul", "max") for type_ in (I1, I8)),
    *(("copy", [old, new], {"cast": "cast_unsigned"}) for old, new in ((I8, I32), (I32, I8), (I8, F32))),
    ("copy", [dialect.F16, F32], {}),
    ("fill", [F32, F32], {}),
]
OLDER = [
    ("elemwise_unary", [I8, F32], {"fun": "abs"}),
    ("elemwise_binary", [I8, I32, I32], {"fun": "sub", "cast": "cast_unsigned"}),
]


def assert_as_mlir_defines(case, mlir_opt):
    text = dialect.format_module(case.program)
    assert dialect.format_module(checked(mlir_opt(text, "--mlir-print-op-generic")).program) == text
    assert (
        dialect.format_module(checked(mlir_opt(dialect.format_module(case.program, generic=True))).program)
        == text
    )
    generalized = checked(mlir_opt(text, "--linalg-generalize-named-ops")).program
    assert {it.name for it in dialect.walk(generalized) if it.regions} == {
        "builtin.module",
        "func.func",
        "linalg.generic",
    }
    ours, theirs = (
        LANGUAGE.interpret(replace(case, program=it), RUN_LIMITS).calls for it in (case.program, generalized)
    )
    assert [result.status for result in ours] == [Status.RETURNED] * len(case.calls)
    assert ours == theirs


@needs("mlir-opt")
def test_the_named_operations_are_as_mlir_defines_them():
    assert_as_mlir_defines(case_of(TODAY, POINTWISE), normalised)


@needs("mlir-opt-19")
def test_so_are_those_that_only_older_releases_have():
    def older(text, *options):
        return subprocess.run(
            ["mlir-opt-19", *options], input=text, text=True, capture_output=True, check=True
        ).stdout

    assert_as_mlir_defines(case_of([*named.REMOVED_AFTER_MLIR_21, named.MATMULS[0]], OLDER), older)


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.slow)])
def test_their_lowering_agrees(step):
    case = case_of([*TODAY, *named.REMOVED_AFTER_MLIR_21][::step], [*POINTWISE, *OLDER][::step])
    verdict = (
        ReferenceRun(case, RUN_LIMITS)
        .follow(plan_route("dialect", OracleSpec("interp-llvm"), ["llvm"]))
        .verdict
    )
    assert verdict.agreement is Agreement.AGREE, verdict


def generic(maps, iterators, operands, body, call):
    """The last operand is the output. The body takes %a and %b, and gives %r."""
    loops = ", ".join("ij"[: len(iterators)])
    spelled = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    kinds = ", ".join('"parallel"' if kind == "p" else '"reduction"' for kind in iterators)
    (source, dest), element = operands, operands[-1].strip(">").split("x")[-1].split("<")[-1]
    result, returned = (f"-> {dest}", f"%t : {dest}") if dest.startswith("tensor") else ("", "")
    (outcome,) = run(f"""
        func.func @f(%x: {source}, %y: {dest}) {result} {{
          {"%t =" * bool(result)} linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}
              ins(%x : {source}) outs(%y : {dest}) {{
          ^bb0(%a: {element}, %b: {element}):
            %r = {body} : {element}
            linalg.yield %r : {element}
          }} {result}
          return {returned}
        }}
        // run: @f({call})""")
    return outcome


ROW, GRID, ONE = "memref<2xi8>", "tensor<2x2xi8>", "tensor<i8>"
ADD, SUBTRACT = "arith.addi %a, %b", "arith.subi %a, %b"


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ((["i", "i"], "p", (ROW, ROW), ADD, "[1, 2] at &a, [1, 2] at &a"), (2, 4)),
        ((["i", "i"], "p", (ROW, ROW), ADD, "[1, 2] at &a, [3, 4] at &a+2"), (4, 6)),
        ((["i", "i"], "p", (ROW, ROW), ADD, "[1, 2] at &a, [2, 3] at &a+1"), "another turn"),
        ((["1 - i", "i"], "p", (ROW, ROW), ADD, "[1, 2] at &a, [1, 2] at &a"), "another turn"),
        ((["i, j", ""], "rr", (GRID, ONE), ADD, "[[1, 2], [3, 4]], 5"), (15,)),
        ((["i, j", ""], "rr", (GRID, ONE), SUBTRACT, "[[1, 2], [3, 4]], 5"), "several loops"),
        ((["i, j", ""], "rr", (GRID, ONE), f"{ADD} overflow<nsw>", "[[1, 2], [3, 4]], 5"), "several loops"),
        ((["i, j", ""], "pr", (GRID, ONE), ADD, "[[1, 2], [3, 4]], 5"), "parallel turns"),
        ((["i, j", "i"], "pr", (GRID, "tensor<2xi8>"), SUBTRACT, "[[1, 2], [3, 9]], [0, 0]"), (1, 6)),
        ((["i", "i"], "p", ("tensor<?xi8>", "tensor<?xi8>"), ADD, "[1], [1, 2]"), "different shapes"),
        ((["i + 1", "i"], "p", ("tensor<?xi8>", "tensor<?xi8>"), ADD, "[1, 2], [1, 2]"), "out of bounds"),
    ],
)
def test_what_another_order_could_change_is_not_fixed(use, expected):
    result = generic(*use)
    if isinstance(expected, str):
        assert not result.status.is_defined
        assert expected in result.reason
    else:
        assert result.values[-len(expected) :] == expected


def test_a_float_sum_is_fixed_only_if_it_is_exact():
    def total(terms):
        return generic(
            ["i", ""], "r", ("tensor<3xf32>", "tensor<f32>"), "arith.addf %b, %a", f"{terms}, 0"
        ).values[-1]

    assert total("[1, 2, 0.5]") == 0x40600000
    rounded = total("[1, 16777216, -16777216]")
    assert isinstance(rounded, Open)
    assert rounded.allows(0)
    assert rounded.allows(0x3F800000)


def test_an_output_that_is_never_read_gives_only_its_shape():
    values = generic(
        ["i", "i, i"], "p", ("tensor<2xi8>", GRID), "arith.addi %a, %a", "[1, 2], [7]:2x2"
    ).values
    assert [value if isinstance(value, int) else None for value in values[-4:]] == [2, None, None, 4]
