from dataclasses import replace

import pytest

from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.driver import reduce
from difftest.reducer.passes.catalogue import case_ranking, passes_for
from difftest.reducer.problem import Problem
from difftest.routes.case_files import load_case

LIMITS = replace(FUZZ_LIMITS, fuel=5000)


def small_case(ir, seed):
    return generate(ir, SeededChoices(seed), Profile(language(ir).features, size=40))


def reduced(case, is_interesting):
    ranking = case_ranking(case.ir)
    problem = Problem(case, ranking, is_interesting)
    reduce(problem, passes_for(case.ir).tiers(LIMITS))
    return problem


@pytest.mark.parametrize(("ir", "operator", "most"), [("wasm", "i32.add", 4), ("llvm", "xor", 2)])
def test_one_operator_is_cut_out_of_generated_cases(ir, operator, most):
    target = language(ir)

    def holds_operator(case, _=None):
        return operator in target.count_operators(case.program)

    cases = (case for seed in range(100) if holds_operator(case := small_case(ir, seed)))
    results = [reduced(next(cases), holds_operator).best for _ in range(3)]
    _, typical, largest = sorted(target.count_operators(it.program).total() for it in results)
    assert typical <= most and largest <= 2 * most  # dead code stays only in a function that is mentioned


TWO_OF_FOUR_RESULTS = """
define { i55, i8, i8, i16 } @f(i8 %a, i16 %b) {
  %product = mul i8 %a, %a
  %quotient = udiv i8 %a, 3
  %s1 = insertvalue { i55, i8, i8, i16 } zeroinitializer, i8 %product, 1
  %s2 = insertvalue { i55, i8, i8, i16 } %s1, i8 %quotient, 2
  %s3 = insertvalue { i55, i8, i8, i16 } %s2, i16 %b, 3
  ret { i55, i8, i8, i16 } %s3
}
; run: @f(7, 9)
"""


def test_a_returned_struct_keeps_only_the_fields_that_matter():
    target = language("llvm")

    def returns_both(case, _=None):
        calls = target.interpret(case, LIMITS).calls
        return bool(calls) and {49, 2} <= set(calls[0].values)

    problem = reduced(load_case(TWO_OF_FOUR_RESULTS.encode(), ".ll"), returns_both)
    assert str(problem.best.program.functions["f"].result) == "{ i8, i8 }"


def test_a_select_becomes_its_literal_even_in_a_case_with_no_calls():
    target = language("llvm")
    text = "define i8 @f(i8 %a) {\n %n = select i1 false, i8 0, i8 64\n %q = sdiv i8 %a, %n\n ret i8 %q\n}"

    def divides_by_64(case, content):
        return b"sdiv" in content and b" 64" in content

    problem = reduced(load_case(text.encode(), ".ll"), divides_by_64)
    assert "select" not in target.count_operators(problem.best.program)


ONE_OF_FOUR_FIELDS = """(module
  (type $base (sub (struct (field i64 f32 i32))))
  (type $derived (sub $base (struct (field i64 f32 i32 funcref))))
  (func (export "f") (result i32)
    (struct.get $base 2 (struct.new $derived (i64.const 1) (f32.const 2) (i32.const 77) (ref.null func)))))
(invoke "f")"""


def test_a_struct_and_its_subtype_keep_only_the_field_that_is_read():
    target = language("wasm")

    def reads_77(case, content):
        calls = target.interpret(case, LIMITS).calls
        return b"struct.get" in content and bool(calls) and calls[0].values == (77,)

    problem = reduced(load_case(ONE_OF_FOUR_FIELDS.encode(), ".wast"), reads_77)
    assert target.count_operators(problem.best.program) == {"i32.const": 1, "struct.new": 1, "struct.get": 1}


@pytest.mark.parametrize(
    "allocation",
    [
        "(array.new_fixed $bytes 2 (i32.const 0) (i32.const 5))",
        "(array.new_data $bytes $d (i32.const 0) (i32.const 2))",
    ],
)
def test_any_array_that_is_read_reduces_to_the_same_operators(allocation):
    target = language("wasm")
    case = target.parse(f"""(module (type $bytes (array i8)) (data $d "ab")
      (func (export "f") (result i32) (array.get_u $bytes {allocation} (i32.const 1))))
      (invoke "f")""")

    def reads_no_zero(candidate, content):
        calls = target.interpret(candidate, LIMITS).calls
        return b"array.get" in content and bool(calls) and calls[0].values not in ((), (0,))

    problem = reduced(case, reads_no_zero)
    assert set(target.count_operators(problem.best.program)) == {"i32.const", "array.new", "array.get"}
