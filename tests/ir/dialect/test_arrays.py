"""Tensors and buffers: what is undefined or open, how calls pass them, and how a program prints them."""

import pytest

from difftest.ir.dialect.language import LANGUAGE
from difftest.model.arrays import Array
from difftest.model.errors import MalformedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.verdicts import Agreement
from difftest.routes.calls import with_inputs
from difftest.routes.describe import Narrator
from difftest.routes.given import Given
from difftest.routes.route import Route, interpreter_of
from difftest.routes.steps import ToolRun
from difftest.routes.transforms import parse_transform
from difftest.routes.trial import ReferenceRun
from tests.ir.dialect.tools import checked, run
from tests.support import needs, program

T, M, ANY = "tensor<?xi8>", "memref<?xi8>", "memref<?xi8, strided<[?], offset: ?>>"
LENT = f"%l = bufferization.to_tensor %m restrict {{}} : {M} to {T}"


def outcome_of(body):
    """%t and %m have three elements, and %n is 2."""
    (result,) = run(f"""
        func.func @f(%t: {T}, %m: {M}, %n: index, %x: i8) -> i8 {{
          {body}
          return {"%r" if "%r =" in body else "%x"} : i8
        }}
        // run: @f([1, 2, 3], [4, 5, 6], 2, 9)""")
    return result


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"%s = tensor.extract_slice %t[%n] [%n] [1] : {T} to {T}", "slice out of bounds"),
        (f"%s = memref.subview %m[0] [%n] [3] : {M} to {ANY}", "slice out of bounds"),
        (
            f"%s = tensor.insert_slice %t into %t[0] [%n] [1] : {T} into {T}",
            "insertion of a slice of another shape",
        ),
        (f"%s = tensor.cast %t : {T} to tensor<2xi8>", "a shape that differs from its type's"),
        (f"%e = tensor.empty(%n) : {T}  %s = arith.addi %t, %e : {T}", "operands of different shapes"),
        (
            f"%s = tensor.expand_shape %t [[0, 1]] output_shape [%n, 2] : {T} into tensor<?x2xi8>",
            "reshape to another number of elements",
        ),
        (
            f"%s = memref.subview %m[1] [%n] [1] : {M} to {ANY}  %c = memref.cast %s : {ANY} to {M}",
            "a layout that differs from its type's",
        ),
        (
            f"%a = memref.subview %m[0] [%n] [1] : {M} to {ANY}"
            f"  %b = memref.subview %m[1] [%n] [1] : {M} to {ANY}  memref.copy %a, %b : {ANY} to {ANY}",
            "copy between overlapping ranges",
        ),
        (
            f"%b = bufferization.to_buffer %t : {T} to {M}  memref.store %x, %b[%n] : {M}",
            "store to a constant",
        ),
        (f"memref.dealloc %m : {M}", "free of something that was not allocated"),
        (
            f"{LENT.format('')}  memref.store %x, %m[%n] : {M}  %r = tensor.extract %l[%n] : {T}",
            "a write to a buffer while a tensor may live in it",
        ),
        (f"%c = bufferization.clone %m : {M} to {M}", "whether a clone is a copy"),
    ],
)
def test_what_mlir_does_not_fix_is_named(body, reason):
    result = outcome_of(body)
    assert (result.status.is_defined, result.reason) == (False, reason)


def test_an_unset_element_is_poison():
    assert (
        outcome_of("%e = tensor.empty() : tensor<3xi8>  %r = tensor.extract %e[%n] : tensor<3xi8>")
        .values[0]
        .poison
    )


def test_a_buffer_is_free_again_after_the_last_use_of_a_tensor():
    body = f"{LENT.format('')}  %r = tensor.extract %l[%n] : {T}  memref.store %x, %m[%n] : {M}"
    assert outcome_of(body).values == (6, 1, 3, 4, 5, 9)


def test_a_writable_buffer_holds_anything_until_a_tensor_is_put_there():
    updated = f"{LENT.format('writable')}  %u = tensor.insert %x into %l[%n] : {T}"
    assert not isinstance(outcome_of(updated).values[-1], int)
    put = f"bufferization.materialize_in_destination %u in writable %m : ({T}, {M}) -> ()"
    assert outcome_of(f"{updated}  {put}").values[-3:] == (4, 5, 9)


SIGNATURE = f"func.func @f(%a: tensor<?x2xf32>, %b: {ANY}, %c: tensor<vector<2xi1>>) {{ return }}\n// run: @f"


@pytest.mark.parametrize(
    "call",
    [
        "([[1.0, -2.5], [inf, 0.0]], [], <1, 0>)",
        "([]:0x2, [1, -1] at &c+5 by [-3], <0, 0>) == [1, ?]",
        "([7.0]:4x2, [0]:9 at &a, <1, 1>) == [poison]:9",
    ],
)
def test_a_call_is_printed_as_it_is_read(call):
    assert LANGUAGE.format_case(checked(SIGNATURE + call)).endswith(f"@f{call}\n")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("([[1, 2], [3]], [], <0, 0>)", "one length"),
        ("([[1, 2, 3]], [], <0, 0>)", "shape ?x2"),
        ("([[1, 2], 3], [], <0, 0>)", "expected an array"),
        ("([[1, 2]] at &a, [], <0, 0>)", "only a memref"),
        ("([[1, 2]], [?], <0, 0>)", "cannot be open"),
        ("([1]:999999x999999, [], <0, 0>)", "at most"),
        ("([[1, 2]], [1] at &a by [999999999], <0, 0>)", "too much memory"),
        ("([[1, 2]], [1], <0, 0>) == ", "1 results and buffers"),
    ],
)
def test_a_wrong_call_is_refused_with_its_cause(call, message):
    with pytest.raises(MalformedError) as refusal:
        checked(SIGNATURE + call)
    assert message in str(refusal.value)


MATRIX = "tensor<?x?xi32>"
PRODUCT = f"""func.func @f(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}) -> {MATRIX} {{
  %r = linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%c : {MATRIX}) -> {MATRIX}
  return %r : {MATRIX}
}}"""
DOUBLING = f"""func.func @f(%a: {ANY}, %b: {ANY}, %i: index) {{
  %x = memref.load %a[%i] : {ANY}
  %y = arith.addi %x, %x : i8
  memref.store %y, %b[%i] : {ANY}
  memref.store %x, %a[%i] : {ANY}
  return
}}"""


def arguments_of(case):
    params = LANGUAGE.exports(case.program)["f"].params
    return [
        [Array.unpacked(arg, shape.form.element) for arg, shape in zip(call.args[:2], params, strict=False)]
        for call in case.calls
    ]


def test_made_up_sizes_fit_one_another_and_differ():
    case = with_inputs(checked(PRODUCT))
    assert {result.status for result in LANGUAGE.interpret(case, RUN_LIMITS).calls} == {Status.RETURNED}
    assert any(len({*a.sizes, *b.sizes}) == 3 for a, b in arguments_of(case))


def judged(case, after):
    tool = Given("after", "dialect", "dialect", ToolRun(b"", ".mlir", program=checked(after).program))
    return ReferenceRun(case, RUN_LIMITS).follow(tool.route).verdict


def test_made_up_buffers_alias_and_a_difference_names_its_element():
    case = with_inputs(checked(DOUBLING))
    assert any(array.placement.strides != (1,) for arrays in arguments_of(case) for array in arrays)
    difference = judged(case, DOUBLING.replace(f"memref.store %x, %a[%i] : {ANY}", "")).difference
    assert "] of argument 1 after @f([" in Narrator(case).place(difference)


def test_a_function_with_no_defined_input_says_why():
    case = with_inputs(checked(f"func.func @f(%m: {M}) {{ memref.dealloc %m : {M}  return }}"))
    assert case.uncalled == (("f", "reference undefined: free of something that was not allocated"),)


@needs("mlir-opt")
@pytest.mark.parametrize(
    "more",
    [
        "",
        "--convert-linalg-to-loops --expand-strided-metadata --lower-affine"
        " --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts",
    ],
)
def test_a_transform_may_change_how_arrays_are_passed(more):
    tool = parse_transform(
        f"{program('mlir-opt')} --one-shot-bufferize=bufferize-function-boundaries {more} {{in.mlir}}"
    )
    case = checked(f"{PRODUCT}\n// run: @f([[1, 2]], [[3], [4]], [[5]])")
    trial = ReferenceRun(case, RUN_LIMITS).follow(Route((tool,), interpreter_of("dialect")))
    assert (trial.verdict.agreement, trial.observed.calls[0].values) == (Agreement.AGREE, (2, 1, 1, 16)), (
        trial.verdict
    )


def test_a_program_prints_a_memref_as_mlir_runner_does():
    program = checked("""
        func.func private @printMemrefF32(tensor<*xf32>)
        func.func @main() {
          %t = arith.constant dense<[[[1.0, 2.5]], [[3.0, 1.0e10]]]> : tensor<2x1x2xf32>
          %u = tensor.cast %t : tensor<2x1x2xf32> to tensor<*xf32>
          call @printMemrefF32(%u) : (tensor<*xf32>) -> ()
          return
        }""").program
    printed = bytearray()
    LANGUAGE.execute(program, [], RUN_LIMITS, printed.extend)
    assert printed.decode().partition(" rank")[2] == (
        " = 3 offset = 0 sizes = [2, 1, 2] strides = [2, 2, 1] data = \n[[[1,    2.5]], \n [[3,    1e+10]]]\n"
    )


@pytest.mark.parametrize(
    ("type_", "read"),
    [("memref<2xvector<2xi8>>", "memref.load"), ("tensor<2xvector<2xi8>>", "tensor.extract")],
)
def test_an_argument_may_have_vectors_for_elements(type_, read):
    (result,) = run(f"""
        func.func @f(%a: {type_}, %at: index) -> i8 {{
          %v = {read} %a[%at] : {type_}
          %r = vector.extract %v[1] : i8 from vector<2xi8>
          return %r : i8
        }}
        // run: @f([<1, 2>, <3, 4>], 1)""")
    assert result.values[0] == 4
