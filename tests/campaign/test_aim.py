import math
from collections import Counter

import pytest

from difftest.campaign.aim import Aim
from difftest.campaign.settings import Settings
from difftest.campaign.tasks import try_cases
from difftest.generators.profile import Profile, generate, kinds_of
from difftest.ir.language import IR_NAMES, Change, language
from difftest.model.choices import SeededChoices
from difftest.routes.route import default_features
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import parse_transform

LLVM = language("llvm")
LOOP = """define i32 @f(i32 %n, i32 %k) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = mul i32 %k, 3
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
"""


def share_of_the_wanted(rates):
    aim, choices, drawn = Aim(), SeededChoices(1), []
    kinds = {kind: 1 if kind == "wanted" else 10 for kind in rates}
    for _ in range(1200):
        drawn.append(aim.draw("llvm", kinds, choices))
        aim.note("llvm", drawn[-1], Change.SUBSTANCE if choices.chance(rates[drawn[-1]]) else Change.NONE)
    return Counter(drawn[600:])["wanted"] / 600


def test_it_finds_the_one_rare_kind_that_is_changed():
    assert share_of_the_wanted({"wanted": 0.8} | dict.fromkeys(map(str, range(50)), 0.03)) > 0.7


def test_bad_luck_does_not_starve_a_kind_where_most_are_changed():
    aim, choices, kinds = Aim(), SeededChoices(1), dict.fromkeys(["unlucky", *map(str, range(19))], 1)
    for kind in kinds:
        aim.note("llvm", kind, Change.NONE if kind == "unlucky" else Change.SUBSTANCE)
    assert sum(aim.draw("llvm", kinds, choices) == "unlucky" for _ in range(2000)) > 18


def test_the_usual_weights_stand_where_every_kind_is_changed():
    assert share_of_the_wanted(dict.fromkeys(["wanted", *map(str, range(9))], 1.0)) < 0.05


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("define", 'source_filename = "in.ll"\ndefine', Change.NONE),
        ("  ret i32 %next", "  %last = phi i32 [ %next, %loop ]\n  ret i32 %last", Change.FORM),
        (
            "%step = mul i32 %k",
            "%same = phi i32 [ %k, %entry ], [ %same, %loop ]\n%step = mul i32 %same",
            Change.FORM,
        ),
        ("done:", "orphan:\n  unreachable\ndone:", Change.FORM),
        ("mul i32 %k, 3", "mul i32 3, %k", Change.SUBSTANCE),
        ("add i32", "add nuw i32", Change.SUBSTANCE),
    ],
)
def test_a_change_of_form_is_told_from_one_of_substance(old, new, change):
    assert LLVM.change_between(*(LLVM.parse(it).program for it in (LOOP, LOOP.replace(old, new)))) is change


@pytest.mark.parametrize("features", [frozenset(), default_features("wasm")], ids=["none", "all"])
def test_every_kind_of_wasm_case_is_valid_and_keeps_to_its_features(features):
    wasm = language("wasm")
    for kind in kinds_of("wasm", Profile(features)):
        case = generate("wasm", SeededChoices(kind), Profile(features, size=30, kind=kind))
        wasm.verify(case.program)
        assert wasm.features_of(case.program) <= features, kind


@pytest.mark.parametrize(("ir", "suffix"), list(zip(IR_NAMES, ("wat", "ll", "mlir"), strict=True)))
def test_a_batch_reports_what_the_transform_did_to_each_kind(ir, suffix):
    settings = Settings(1, (ir,), transforms=(parse_transform(f"cat {{in.{suffix}}}"),))
    aim = try_cases(settings, range(5), (), math.inf, Aim()).aim
    assert [change for _, _, change in aim.seen.elements()] == [Change.NONE] * 5


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("$f", "$g", Change.NONE),
        ("return i32.clz", "local.tee 0 return", Change.FORM),
        ("i32.ctz", "i32.popcnt", Change.SUBSTANCE),
        ('"ab"', '"a"', Change.SUBSTANCE),
    ],
)
def test_reading_and_writing_wasm_changes_only_its_form(old, new, change):
    text = '(module (data "ab") (func $f (param i32) (result i32) local.get 0 i32.ctz return i32.clz))'
    wasm = language("wasm")
    assert wasm.change_between(*(wasm.parse(it).program for it in (text, text.replace(old, new)))) is change


@pytest.mark.parametrize(("spec", "aims"), [("llvmlite:passes=dse", True), ("llvmlite:opt=3", False)])
def test_an_oracles_named_passes_are_aimed_at(spec, aims):
    assert Settings(1, oracles=(OracleSpec.parse(spec, check=False),)).names_passes is aims


def test_changes_of_form_do_not_drown_the_one_kind_that_a_loop_pass_works_on():
    aim, choices = Aim(), SeededChoices(2)
    kinds = {"wanted": 1} | dict.fromkeys(map(str, range(30)), 2)
    drawn = []
    for _ in range(500):
        drawn.append(aim.draw("llvm", kinds, choices))
        is_changed = drawn[-1] == "wanted" and choices.chance(0.7)
        aim.note("llvm", drawn[-1], Change.SUBSTANCE if is_changed else Change.FORM)
    assert drawn[250:].count("wanted") > 200
