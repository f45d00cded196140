"""What is invalid, undefined or open in affine, in parallel loops, and in vectors of several dimensions."""

from pathlib import Path

import pytest

from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.ir.numerics.floats import F32
from difftest.model.errors import InvalidError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from tests.ir.dialect.tools import checked, mlir_opt, normalised, run
from tests.support import needs

PROGRAMS = Path(__file__).parents[2] / "lowerings/dialect/programs"
PRELUDE = """
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32  %ones = arith.constant dense<1> : vector<3xi32>
  %m = memref.alloca() : memref<3xi32>  vector.store %ones, %m[%c0] : memref<3xi32>, vector<3xi32>
  %t = arith.constant dense<1> : tensor<3xi32>  %part = arith.constant dense<2> : tensor<1xi32>
  %first = vector.constant_mask [1] : vector<3xi1>  %all = vector.constant_mask [3] : vector<3xi1>
"""
TURNS = "scf.parallel (%i) = (%c0) to (%c3) step (%c1)"
SHARING = "%r = scf.forall (%i) in (3) shared_outs(%o = %t) -> tensor<3xi32>"
READ = "%v = vector.transfer_read %m"
ROW = "memref<3xi32>, vector<3xi32>"


def function(body, type_=""):
    ending = f"return %r : {type_}" if type_ else "return"
    return f"func.func @f() -> ({type_}) {{ {PRELUDE} {body}\n {ending} }}\n"


def result_of(body, type_=""):
    (result,) = run(function(body, type_) + "// run: @f()")
    return result


def inserting(source, at):
    insert = f"tensor.parallel_insert_slice {source} into %o[{at}] [1] [1]"
    return f"scf.forall.in_parallel {{ {insert} : tensor<1xi32> into tensor<3xi32> }}"


INVALID = [
    ("scf.for %i = %c0 to %c3 step %c1 { %v = affine.load %m[%i] : memref<3xi32> }", "as a dimension"),
    ("affine.for %i = 0 to 3 { affine.for %j = 0 to %i {} }", "as a symbol"),
    (
        "affine.for %i = 0 to 3 { %k = arith.addi %i, %c1 : index affine.store %one, %m[%k]"
        " : memref<3xi32> }",
        "as a dimension",
    ),
    ("affine.for %i = 0 to 3 { %k = affine.apply affine_map<()[n] -> (n + 1)>()[%i] }", "as a symbol"),
    ("affine.for %i = 0 to affine_map<() -> (1, 2)>() {}", "needs 'min'"),
    ("affine.for %i = 0 to 3 step -1 {}", "negative"),
    ("%v = affine.load %m[0, 0] : memref<3xi32>", "1 subscripts"),
    ("%v = vector.transpose %ones, [1] : vector<3xi32> to vector<3xi32>", "permutation"),
    ("%v = vector.constant_mask [0, 1] : vector<2x2xi1>", "all must be"),
    (
        "%v = vector.mask %all { arith.addi %ones, %ones : vector<3xi32> } : vector<3xi1> -> vector<3xi32>",
        "cannot be masked",
    ),
    (
        "vector.transfer_write %ones, %m[%c0] {permutation_map = affine_map<(i) -> (0)>}"
        " : vector<3xi32>, memref<3xi32>",
        "broadcast",
    ),
]
VALID = [
    "%k = vector.reduction #vector.kind<add>, %ones : vector<3xi32> into i32",
    "affine.for %i = 0 to 3 { %n = arith.subi %c3, %c1 : index affine.for %j = 0 to %n {} }",
    "affine.for %i = 0 to 3 { %k = affine.apply affine_map<(i) -> (2 - i)>(%i)"
    " affine.store %one, %m[%k] : memref<3xi32> }",
    "scf.for %i = %c0 to %c3 step %c1 { %k = affine.apply affine_map<()[n] -> (n + 1)>()[%i] }",
]


@pytest.mark.parametrize(("body", "rule"), INVALID)
def test_what_is_invalid(body, rule):
    with pytest.raises(InvalidError, match=rule):
        checked(function(body))


@needs("mlir-opt")
def test_mlir_opt_agrees_on_what_is_valid():
    texts = [function(body) for body in (*VALID, *(body for body, _ in INVALID))]
    outputs = mlir_opt("// -----\n".join(texts), "--split-input-file").stdout.split("// -----")
    assert [bool(output.strip()) for output in outputs] == [True] * len(VALID) + [False] * len(INVALID)


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        *((body, Status.RETURNED, "") for body in VALID),
        (f"{TURNS} {{ memref.store %one, %m[%c0] : memref<3xi32> }}", Status.UNDEFINED, "race"),
        (
            f"{TURNS} {{ %v = memref.load %m[%c1] : memref<3xi32> memref.store %v, %m[%i] : memref<3xi32> }}",
            Status.UNDEFINED,
            "race",
        ),
        (
            f"{TURNS} {{ scf.forall (%j) in (3) {{ memref.store %one, %m[%j] : memref<3xi32> }} }}",
            Status.UNDEFINED,
            "race",
        ),
        (
            "affine.parallel (%i) = (0) to (3) { affine.store %one, %m[%i floordiv 2] : memref<3xi32> }",
            Status.UNDEFINED,
            "race",
        ),
        (
            f"{TURNS} {{ %v = memref.load %m[%c1]"
            f" : memref<3xi32> }} memref.store %one, %m[%c1] : memref<3xi32>",
            Status.RETURNED,
            "",
        ),
        (
            f"{TURNS} {{ %own = memref.alloca() : memref<i32> memref.store %one, %own[] : memref<i32> }}",
            Status.RETURNED,
            "",
        ),
        (f"{TURNS} {{ vector.print %i : index }}", Status.UNDETERMINED, "output"),
        ("scf.parallel (%i) = (%c0) to (%c3) step (%c0) {}", Status.UNDEFINED, "step"),
        (f"{SHARING} {{ {inserting('%part', 0)} }}", Status.UNDETERMINED, "share"),
        (
            f"{SHARING} {{ %s = tensor.extract_slice %o[0] [1] [1]"
            f" : tensor<3xi32> to tensor<1xi32> {inserting('%s', '%i')} }}",
            Status.UNDETERMINED,
            "share",
        ),
        ("%k:2 = affine.delinearize_index %c3 into (1, 2) : index, index", Status.UNDETERMINED, "basis"),
        (f"{READ}[%c1], %one {{in_bounds = [true]}} : {ROW}", Status.UNDEFINED, "out of bounds"),
        (f"{READ}[%c1], %one, %first {{in_bounds = [true]}} : {ROW}", Status.RETURNED, ""),
        (f"{READ}[%c3], %one : {ROW}", Status.RETURNED, ""),
        (f"%back = arith.constant -1 : index {READ}[%back], %one : {ROW}", Status.UNDEFINED, "out of bounds"),
        (
            "vector.maskedstore %m[%c1], %all, %ones : memref<3xi32>, vector<3xi1>, vector<3xi32>",
            Status.UNDEFINED,
            "out of bounds",
        ),
        (
            f"vector.scatter %m[%c0][%ones], %all, %ones : {ROW}, vector<3xi1>, vector<3xi32>",
            Status.UNDEFINED,
            "one place",
        ),
        (
            f"vector.scatter %m[%c0][%ones], %first, %ones : {ROW}, vector<3xi1>, vector<3xi32>",
            Status.RETURNED,
            "",
        ),
    ],
)
def test_how_a_run_ends(body, status, reason):
    result = result_of(body)
    assert result.status is status and reason in result.reason


@pytest.mark.parametrize(
    "load",
    [
        "vector.load %m[%row, %one] : memref<2x2xi8>,",
        "vector.maskedload %m[%row, %one], %all, %zeros : memref<2x2xi8>, vector<2xi1>, vector<2xi8> into",
    ],
)
def test_a_vector_runs_on_into_the_next_row_only_in_a_transforms_output(load):
    case = LANGUAGE.parse(f"""func.func @f(%m: memref<2x2xi8>, %row: index) -> vector<2xi8> {{
      %one = arith.constant 1 : index
      %all = arith.constant dense<true> : vector<2xi1>
      %zeros = arith.constant dense<0> : vector<2xi8>
      %v = {load} vector<2xi8>
      return %v : vector<2xi8>
    }}
    // run: @f([[1, 2], [3, 4]], 0)
    // run: @f([[1, 2], [3, 4]], 1)""")
    assert LANGUAGE.interpret(case, RUN_LIMITS).calls[0].status is Status.UNDETERMINED
    inside, past_the_end = LANGUAGE.interpret_concretely(case, RUN_LIMITS, 0).calls
    assert (inside.values[0], past_the_end.status) == (0x0302, Status.UNDEFINED)


def sum_of(numbers):
    return result_of(
        f"%v = arith.constant dense<{numbers}> : vector<3xf32> %z = arith.constant 0.0 : f32"
        " %r = vector.multi_reduction <add>, %v, %z [0] : vector<3xf32> to f32",
        "f32",
    ).values[0]


def test_a_sum_of_floats_is_open_only_where_its_order_matters():
    assert sum_of([1.5, -20.0, 4.25]) == F32.from_float(-14.25)
    total = sum_of([16777216.0, 1.0, 1.0])
    assert total.allows(F32.from_float(16777216.0)) and total.allows(F32.from_float(16777218.0))
    assert not total.allows(F32.from_float(16000000.0))


@pytest.mark.parametrize(("name", "is_fixed"), [("addi", True), ("subi", False)])
def test_a_reduction_that_depends_on_its_order_is_open(name, is_fixed):
    combine = f"^bb0(%a: i32, %b: i32): %c = arith.{name} %a, %b : i32 scf.reduce.return %c : i32"
    (value,) = result_of(
        f"%r = {TURNS} init (%one) -> i32 {{ scf.reduce(%one : i32) {{ {combine} }} }}", "i32"
    ).values
    assert value == 4 if is_fixed else value.allows(1234)


def test_rows_of_a_vector_in_memory_are_seen_through_a_cast():
    body = """
      %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
      %whole = memref.alloca() : memref<vector<2x3xi32>>
      memref.store %v, %whole[] : memref<vector<2x3xi32>>
      %rows = vector.type_cast %whole : memref<vector<2x3xi32>> to memref<2xvector<3xi32>>
      %row = memref.load %rows[%c1] : memref<2xvector<3xi32>>
      %r = vector.extract %row[1] : i32 from vector<3xi32>"""
    assert result_of(body, "i32").values == (5,)


def test_bf16_rounds_to_eight_digits():
    body = "%a = arith.constant 256.0 : bf16 %b = arith.constant 3.0 : bf16 %r = arith.addf %a, %b : bf16"
    assert result_of(body, "bf16").values == (F32.from_float(260.0) >> 16,)


def test_the_generic_form_of_mlir_19_is_read():
    body = """%k = "vector.constant_mask"() <{mask_dim_sizes = [2]}> : () -> vector<3xi1>
      %r = "vector.shuffle"(%k, %k) <{mask = [2, 3]}> : (vector<3xi1>, vector<3xi1>) -> vector<2xi1>"""
    assert result_of(body, "vector<2xi1>").values == (0b10,)


@needs("mlir-opt")
@pytest.mark.parametrize("name", ["affine", "parallel", "ranks"])
def test_both_forms_pass_through_mlir_opt(name):
    text = (PROGRAMS / f"{name}.mlir").read_text()
    module, calls = checked(text).program, text[text.index("// run") :]
    for is_generic in (False, True):
        options = [] if is_generic else ["--mlir-print-op-generic"]
        back = normalised(dialect.format_module(module, generic=is_generic), *options)
        assert [(it.values, it.state) for it in run(back + calls)] == [
            (it.values, it.state) for it in run(text)
        ]
