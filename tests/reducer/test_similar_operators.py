"""Examples of one bug must come out alike, and an example of another must stay what it is."""

import pytest

from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.driver import reduce
from difftest.reducer.passes.catalogue import case_ranking, passes_for
from difftest.reducer.problem import Problem

WASM = '(module (memory 1) (func (export "f") (param f32 i32) (drop ({} {}))))'
LLVM = "define i8 @f(i8 %a, i8 %b) {{\n %r = {}\n ret i8 %r\n}}"
DIALECT = "func.func @f(%a: i8, %b: i8) -> i8 {{\n %r = {} %a, %b : i8\n return %r : i8\n}}"


def operators_left(ir, text, faulty):
    def faulty_in(case, _=None):
        return {
            name for name in language(ir).count_operators(case.program) if any(map(name.__contains__, faulty))
        }

    ranking = case_ranking(ir)
    problem = Problem(language(ir).parse(text), ranking, lambda case, _: bool(faulty_in(case)))
    reduce(problem, passes_for(ir).tiers(FUZZ_LIMITS))
    return faulty_in(problem.best)


@pytest.mark.parametrize(
    ("ir", "text", "faulty", "expected"),
    [
        ("wasm", WASM.format("f32.nearest", "(local.get 0)"), ["nearest", "floor", "ceil"], "f32.ceil"),
        ("wasm", WASM.format("f32.nearest", "(local.get 0)"), ["nearest"], "f32.nearest"),
        ("wasm", WASM.format("f64.load", "(local.get 1)"), ["load"], "i32.load"),
        ("wasm", WASM.format("i32.atomic.rmw16.or_u", "(local.get 1)" * 2), ["atomic"], "i32.atomic.load"),
        ("llvm", LLVM.format("urem i8 %a, %b"), ["div", "rem"], "sdiv"),
        ("llvm", LLVM.format("call i8 @llvm.umin.i8(i8 %a, i8 %b)"), ["umin", "umax"], "llvm.umax"),
        ("dialect", DIALECT.format("arith.floordivsi"), ["div", "rem"], "arith.divsi"),
    ],
)
def test_the_first_of_a_family_that_fails_stands_for_the_others(ir, text, faulty, expected):
    assert operators_left(ir, text, faulty) == {expected}
