import pytest

from difftest.generators.mutation import mutants
from difftest.generators.mutation.mutants import Original, mutate
from difftest.generators.profile import Profile
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.routes.calls import with_calls

PROGRAMS = {
    "wasm": """(module (memory 1)
      (func (export "f") (param i32 i32) (result i32)
        (i32.store offset=8 (i32.const 0) (i32.sub (local.get 0) (local.get 1)))
        (i32.lt_s (i32.load8_s offset=8 (i32.const 0)) (i32.const 100))))
      (assert_return (invoke "f" (i32.const 3) (i32.const 2)) (i32.const 77))""",
    "llvm": """define i1 @f(i32 %a, i32 %b) {
        %d = sub i32 %a, %b
        %c = icmp slt i32 %d, 100
        ret i1 %c
      }
      ; run: @f(3, 2) == 0""",
    "dialect": """func.func @f(%a: i32, %b: i32) -> i1 {
        %k = arith.constant 100 : i32
        %d = arith.subi %a, %b : i32
        %c = arith.cmpi slt, %d, %k : i32
        return %c : i1
      }
      // run: @f(3, 2) == 0""",
}
# Another operator, another constant, swapped operands, and another offset, predicate or flag.
SIGNS = {
    "wasm": ["i32.load16_u", "i32.const 101", "local.get 1 local.get 0 i32.sub", "offset=12"],
    "llvm": ["%d = xor i32 %a, %b", ", 101", "sub i32 %b, %a", "icmp ult", "sub nsw"],
    "dialect": ["arith.xori %0, %1", "constant 101", "subi %1, %0", "cmpi ult", "overflow<nsw>"],
}
EACH_IR = pytest.mark.parametrize("name", PROGRAMS)


def mutants_of(name, count, **profile):
    ir = language(name)
    original = Original.of("mine", ir.parse(PROGRAMS[name]))
    profile = Profile(**{"features": ir.features} | profile)
    return [mutate(original, SeededChoices(index), profile) for index in range(count)]


@EACH_IR
def test_mutants_are_valid_and_varied(name):
    ir, cases = language(name), mutants_of(name, 250)
    before = ir.parse(PROGRAMS[name]).program
    texts = {" ".join(ir.format_program(case.program).split()) for case in cases}
    for case in cases:
        ir.verify(case.program)
    assert len(texts) > 170
    assert any(ir.count_operators(it.program).total() > ir.count_operators(before).total() for it in cases)


@EACH_IR
def test_each_kind_of_edit_is_made_sooner_or_later(name):
    ir, missing = language(name), SIGNS[name]
    original = Original.of("mine", ir.parse(PROGRAMS[name]))
    for index in range(5000):
        mutant = mutate(original, SeededChoices(index), Profile(ir.features))
        text = " ".join(ir.format_program(mutant.program).split())
        if not (missing := [sign for sign in missing if sign not in text]):
            break
    assert missing == []


@EACH_IR
def test_the_files_calls_come_first_without_their_results(name):
    for case in mutants_of(name, 5):
        assert case.calls[0].args == (3, 2)
        assert len({call.args for call in case.calls}) > 4
        assert not any(call.expected for call in case.calls)


def test_a_function_whose_call_is_undefined_does_not_hide_the_others():
    ir = language("llvm")
    loading = "define i8 @load(ptr %p) {\n  %v = load i8, ptr %p\n  ret i8 %v\n}\n"
    original = Original.of(
        "mine", with_calls(ir.parse(loading + "define i8 @same(i8 %a) {\n  ret i8 %a\n}\n"))
    )
    assert original.case().calls[0].function == "load"
    assert {call.function for call in mutate(original, SeededChoices(0), Profile(ir.features)).calls} == {
        "same"
    }


@EACH_IR
def test_a_mutant_does_not_depend_on_those_before_it(name):
    ir = language(name)
    original, profile = Original.of("mine", ir.parse(PROGRAMS[name])), Profile(ir.features)
    after_others = mutants_of(name, 20)[-1]
    mutants._studied.cache_clear()
    assert ir.format_case(mutate(original, SeededChoices(19), profile)) == ir.format_case(after_others)


@EACH_IR
def test_mutants_gain_no_feature_or_operator_that_is_left_out(name):
    ir = language(name)
    before = ir.parse(PROGRAMS[name]).program
    avoid = frozenset({"i32.xor", "xor", "arith.xori"})
    for case in mutants_of(name, 60, features=frozenset(), avoid=avoid):
        assert ir.features_of(case.program) <= ir.features_of(before)
        assert not avoid & ir.count_operators(case.program).keys()
