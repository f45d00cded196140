"""Taking programs apart into traits, and changing them by their traits."""

from dataclasses import replace

import pytest

from difftest.findings.trigger import taken_out, traits_of
from difftest.generators.profile import Profile, generate
from difftest.ir.language import IR_NAMES, language
from difftest.model.cases import Call
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.passes.catalogue import is_valid
from difftest.routes.calls import with_calls
from difftest.routes.case_files import load_case

COMPARISONS = {
    ".wat": (
        '(module (func (export "f") (param i64) (result i32) (i64.lt_s (local.get 0) (i64.const 7))))',
        "i64 lt_s",
    ),
    ".ll": ("define i1 @f(i64 %a) {\n %r = icmp slt i64 %a, 7\n ret i1 %r\n}", "icmp slt scalar i64"),
    ".mlir": (
        "func.func @f(%a: i64) -> i1 {\n %b = arith.constant 7 : i64\n"
        " %r = arith.cmpi slt, %a, %b : i64\n return %r : i1\n}",
        "arith.cmpi slt scalar i64 scalar i1",
    ),
}


def results(case):
    return [result.values for result in language(case.ir).interpret(case, FUZZ_LIMITS).calls]


@pytest.mark.parametrize("suffix", COMPARISONS)
def test_a_comparison_and_a_literal_can_go_without_a_change_of_meaning(suffix):
    text, trait = COMPARISONS[suffix]
    case = with_calls(load_case(text.encode(), suffix))
    assert {trait, "literal positive:7"} <= traits_of(case)
    mirrored = taken_out(case, trait)
    dissection = language(case.ir).dissect(case)
    next(part for part in dissection.parts if part.trait == "literal positive:7").remove()
    hidden = dissection.finished()
    assert trait not in traits_of(mirrored) and "literal positive:7" not in traits_of(hidden)
    assert is_valid(hidden) and results(mirrored) == results(hidden) == results(case)


@pytest.mark.parametrize(("old", "new"), [("ne", "eq"), ("ult", "uge"), ("ult", "ule"), ("sge", "sgt")])
def test_a_comparison_that_only_decides_can_become_its_opposite(old, new):
    text = f"""define i8 @f(i8 %a) {{
      %holds = icmp {old} i8 %a, 1
      %chosen = select i1 %holds, i8 3, i8 4
      br i1 %holds, label %yes, label %no
    yes:
      ret i8 %chosen
    no:
      %doubled = shl i8 %chosen, 1
      ret i8 %doubled
    }}"""
    case = replace(load_case(text.encode(), ".ll"), calls=tuple(Call("f", (it,)) for it in (0, 1, 2, 255)))
    dissection = language("llvm").dissect(case)
    next(it for it in dissection.parts[0].alternatives() if it.trait == f"icmp {new} scalar i8").apply()
    opposite = dissection.finished()
    assert f"icmp {new} scalar i8" in traits_of(opposite)
    assert results(opposite) == results(case) and len(set(results(case))) == 2


@pytest.mark.parametrize("ir", IR_NAMES)
def test_every_edit_of_a_generated_case_gives_a_case_and_leaves_the_original_alone(ir):
    choices, valid = SeededChoices(ir), []
    for index in range(4):
        case = generate(ir, SeededChoices(index), Profile(language(ir).features, size=40))
        text = language(ir).format_case(case)
        for trait in choices.sample(sorted(traits_of(case)), 6):
            valid.append(edited := taken_out(case, trait))
            # What stands in for a null is a null.
            may_stay = trait.startswith(("literal", "ref null", "has", "takes", "gives"))
            assert edited is None or may_stay or language(ir).format_case(edited) != text
        dissection = language(ir).dissect(case)
        choices.pick(dissection.retypings())()
        is_valid(dissection.finished())
        assert language(ir).format_case(case) == text
    assert valid.count(None) < len(valid) / 2


ARRAYS = """memref.global constant @table : memref<2xi8> = dense<[-128, 3]>
func.func @f(%given: tensor<2xi8>, %at: index, %rows: vector<2x2xi8>) -> (i8, vector<2x2xi8>) {
  %table = memref.get_global @table : memref<2xi8>
  %x = memref.load %table[%at] : memref<2xi8>
  %y = tensor.extract %given[%at] : tensor<2xi8>
  %sum = arith.addi %x, %y : i8
  func.return %sum, %rows : i8, vector<2x2xi8>
}
// run: @f([-1, 5], 0, <1, 2, 3, 4>)
"""


def test_arrays_and_vectors_of_several_dimensions_take_other_elements():
    ir = language("dialect")
    case, sums = ir.parse(ARRAYS), {}
    for number in range(len(ir.dissect(case).retypings())):
        dissection = ir.dissect(case)
        dissection.retypings()[number]()
        if is_valid(variant := dissection.finished()):
            sums[ir.exports(variant.program)["f"].results[0].bits] = (
                ir.interpret(variant, FUZZ_LIMITS).calls[0].values[0]
            )
    assert (sums[16], sums[32]) == (0x7FFF, 0x7FFF_FFFF)  # the least number, less one
