"""What clang adds to a program goes, unless the failure needs it."""

import random
import re
from dataclasses import replace
from pathlib import Path

import llvmlite.binding
import pytest

from difftest.findings.trigger import taken_out, traits_of
from difftest.ir.llvm.language import LANGUAGE
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.model.cases import Call
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Kind, Shape
from difftest.model.world import Answer, Input, Place, World, Write
from difftest.reducer.driver import reduce
from difftest.reducer.passes.catalogue import case_ranking, is_valid, passes_for
from difftest.reducer.problem import Problem

DECORATED = (Path(__file__).parents[1] / "ir/llvm/decorated.ll").read_text(encoding="utf-8")
FROM_CLANG = """
source_filename = "box.cc"
target triple = "i686-unknown-linux-gnu"
%struct.Box = type { i8, i64, [3 x ptr] }
$get = comdat any
@text = private unnamed_addr constant [3 x i8] c"no\\00", section ".strings"
@llvm.used = appending global [1 x ptr] [ptr @also_get], section "llvm.metadata"
@also_get = weak_odr alias i64 (ptr), ptr @get

define linkonce_odr hidden noundef i64 @get(ptr noalias nonnull %box) #0 comdat personality ptr @unwinder {
  %field = getelementptr inbounds %struct.Box, ptr %box, i32 0, i32 1
  %seen = invoke noundef i32 @report(ptr @text, ptr captures(none) %field) [ "deopt"() ]
          to label %fine unwind label %pad
fine:
  %value = load volatile i64, ptr %field, !tbaa !1, !noundef !{}
  ret i64 %value
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
}
declare i32 @report(ptr readonly, ptr) cold
declare i32 @unwinder(...)
attributes #0 = { mustprogress uwtable "target-cpu"="pentium4" }
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{!2, !2, i64 0}
!2 = !{!"long", !{!"root"}, i64 0}
"""
EXTRAS = (
    "source_filename",
    "i686",
    "p:32:32-",
    "%struct",
    "comdat",
    "section",
    "alias i64",
    "linkonce",
    "hidden",
)
EXTRAS += ("noundef", "noalias", "nonnull", "personality", "invoke", "deopt", "!tbaa", "cold", "readonly")
EXTRAS += ("uwtable", "target-cpu", "PIC Level", "nocapture", "constant")


def reduced_text(*needed, text=FROM_CLANG):
    def has_all(_, content):
        return all(word in content.decode() for word in needed)

    problem = Problem(LANGUAGE.parse(text), case_ranking("llvm"), has_all)
    assert reduce(problem, passes_for("llvm").tiers(FUZZ_LIMITS))
    return problem.content.decode()


@pytest.mark.parametrize(
    ("needed", "left"),
    [
        (["load volatile", "getelementptr", "@report("], []),
        (["!tbaa", "noalias"], ["noalias", "!tbaa"]),
        (["i686", "load"], ["i686", "p:32:32-"]),
        (["invoke"], ["personality", "invoke"]),
        (["PIC Level", "deopt"], ["deopt", "PIC Level"]),
    ],
)
def test_only_what_the_failure_needs_is_left(needed, left):
    text = reduced_text(*needed)
    assert [word for word in EXTRAS if word in text] == left


def test_a_declared_function_loses_its_parameters_and_result():
    assert "declare void @report()" in reduced_text("call", "declare", "@report(")


def test_a_constant_expression_keeps_only_the_part_that_is_needed():
    text = """@g = global i8 0
    define <2 x i64> @f() {
      ret <2 x i64> <i64 sub (i64 ptrtoint (ptr @g to i64), i64 1),
        i64 add (i64 xor (i64 ptrtoint (ptr getelementptr (i8, ptr @g, i64 9) to i64), i64 5), i64 3)>
    }"""
    small = reduced_text("xor (i64 ptrtoint", text=text)
    assert "ret <2 x i64> <i64 0, i64 xor (i64 ptrtoint (ptr null to i64), i64 5)>" in small


def test_a_lone_result_that_must_outlive_an_effect_is_no_struct():
    text = """define { i8, i32 } @f(ptr %p) {
      %old = load i32, ptr %p
      store i8 1, ptr %p
      %results = insertvalue { i8, i32 } zeroinitializer, i32 %old, 1
      ret { i8, i32 } %results
    }"""
    assert "define i32 @f" in reduced_text("load i32", "store", text=text)


def test_a_struct_that_is_passed_between_functions_becomes_one_field():
    text = """define { i8, i48 } @inner({ i16, i8, i48 } %given) {
      %field = extractvalue { i16, i8, i48 } %given, 2
      %half = lshr i48 %field, 1
      %results = insertvalue { i8, i48 } zeroinitializer, i48 %half, 1
      ret { i8, i48 } %results
    }
    define { i8, i48 } @outer(i8 %other, { i16, i8, i48 } %given) {
      %results = call { i8, i48 } @inner({ i16, i8, i48 } %given)
      ret { i8, i48 } %results
    }
    ; run: @outer(1, 2, 3, 14)"""

    def gives_seven_through_a_call(case, content):
        results = LANGUAGE.interpret(case, FUZZ_LIMITS).calls
        has_shape = re.search(rb"(?s)lshr i48 %.*= call .*%", content)
        return bool(has_shape and results and 7 in results[0].values)

    problem = Problem(LANGUAGE.parse(text), case_ranking("llvm"), gives_seven_through_a_call)
    reduce(problem, passes_for("llvm").tiers(FUZZ_LIMITS))
    assert b"{ i" not in problem.content
    view = LlvmView(LANGUAGE.parse(text), FUZZ_LIMITS)
    editor = view.editor(view)
    editor.keep_field(view.functions[0].args[0].type, 2)
    assert is_valid(narrower := editor.finished()) and narrower.calls[0].args == (1, 14)


@pytest.mark.parametrize("text", [FROM_CLANG, DECORATED], ids=["clang", "decorated"])
def test_llvm_takes_each_candidate_that_we_call_valid(text):
    case, draw, candidates = LANGUAGE.parse(text), random.Random(0), []
    for edits in (propose(case) for tier in passes_for("llvm").tiers(FUZZ_LIMITS) for propose in tier):
        items = list(edits.items)
        candidates += [edits.apply([item]) for item in draw.sample(items, min(8, len(items)))]
    valid = [it for it in candidates if it and is_valid(it)]
    assert len(valid) > 0.7 * len(candidates)
    for candidate in valid:
        llvmlite.binding.parse_assembly(
            LANGUAGE.format_case(candidate), llvmlite.binding.create_context()
        ).verify()


def test_attributes_metadata_and_bundles_are_traits_that_can_be_taken_out():
    case = LANGUAGE.parse(FROM_CLANG)
    wanted = {
        "attribute noalias",
        "attribute cold",
        'attribute "target-cpu"',
        "metadata tbaa",
        "bundle deopt",
    }
    assert wanted <= traits_of(case)
    for trait in wanted:
        assert traits_of(taken_out(case, trait)) == traits_of(case) - {trait}


def test_the_traits_of_stored_findings_keep_their_words():
    case = LANGUAGE.parse("""define i8 @f(ptr align 2 %p) noinline "no-builtins" {
      %v = load i8, ptr %p, !range !{i8 0, i8 2}, !noundef !{}
      ret i8 %v
    }""")
    words = {"align", "noinline", '"no-builtins"', "ranges", "noundef"}
    assert {it for it in traits_of(case) if it.startswith("attribute")} == {f"attribute {it}" for it in words}


def test_a_declared_functions_answers_follow_its_parameters():
    text = """declare i8 @fill(i32, ptr, i32)
    define i8 @f() {
      %cell = alloca i8
      %unused = call i8 @fill(i32 1, ptr %cell, i32 2)
      %byte = load i8, ptr %cell
      ret i8 %byte
    }"""
    byte = Input(Shape(Kind.INT, 8), 77)
    answer = Answer("fill", writes=(Write(Place(1, is_argument=True), byte),), results=(byte,))
    case = replace(LANGUAGE.parse(text), calls=(Call("f", world=World(answers=(answer,))),))

    def is_filled(candidate, content):
        results = LANGUAGE.interpret(LANGUAGE.parse(content.decode()), FUZZ_LIMITS).calls
        return b"load" in content and b"alloca" in content and [it.values for it in results] == [(77,)]

    problem = Problem(case, case_ranking("llvm"), is_filled)
    assert reduce(problem, passes_for("llvm").tiers(FUZZ_LIMITS))
    assert "declare void @fill(ptr)" in problem.content.decode()


def test_a_global_whose_contents_matter_becomes_a_short_string():
    numbers = ", ".join(f"i32 {1000 + n}" for n in range(40))
    text = f"""@g = global [40 x i32] [{numbers}]
    define i8 @f() {{
      %v = load i8, ptr getelementptr (i8, ptr @g, i64 12)
      ret i8 %v
    }}
    ; run: @f()"""

    def loads_no_zero(case, content):
        last = LANGUAGE.interpret(case, FUZZ_LIMITS).results[-1]
        return b"i64 12" in content and b"load" in content and last.status == "returned" and any(last.values)

    problem = Problem(LANGUAGE.parse(text), case_ranking("llvm"), loads_no_zero)
    reduce(problem, passes_for("llvm").tiers(FUZZ_LIMITS))
    assert b'[16 x i8] c"abcdefghijklmnop"' in problem.content
