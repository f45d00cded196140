"""What was not tested is no pass."""

import json
import shutil
from pathlib import Path

import pytest

from difftest import UnsupportedError
from difftest.ir.language import language
from difftest.oracles.llvmlite.oracle import Llvmlite
from tests.campaign.nights import assert_reports_follow, dialect_program, llvm_program, sed
from tests.campaign.running import summary_of

SUMS = llvm_program(("i32", "add i32 %a, %b", "i32"))
UNRUNNABLE = "sed 's/^  ret /  call void @__runtime() ret /' $1; echo 'declare void @__runtime()'"


def all_but_the_first(script):
    return f"if [ -e once ]; then {script}; else touch once; cat $1; fi"


def test_a_few_agreements_among_many_inconclusive_cases_are_no_pass(night):
    ran = night(SUMS, all_but_the_first(UNRUNNABLE), cases=5)
    assert ran.status == 3 and "too little was tested, 1 of 5 cases" in ran.out
    assert "the commonest obstacle is unsupported" in ran.out


def test_a_transform_that_was_never_compared_is_named(night):
    ran = night(SUMS, UNRUNNABLE, "--transform", "cat {in.ll}", cases=2)
    assert ran.status == 3 and "sh tool.sh {in.ll}: too little was tested, 0 of 2 cases" in ran.out


def test_an_earlier_run_in_the_folder_does_not_stand_in_for_this_one(night):
    assert night(SUMS, "cat $1", cases=5).status == 0
    ran = night(SUMS, UNRUNNABLE, cases=1, out=1)
    assert ran.status == 3 and "Nothing could be compared" in ran.out


def test_a_merge_is_no_pass_if_one_of_its_campaigns_was_none(night, difftest):
    assert [
        night(SUMS, script, cases=cases).status for script, cases in [("cat $1", 5), (UNRUNNABLE, 1)]
    ] == [0, 3]
    ran = difftest("report", 1, 2, "-o", "merged")
    assert ran.status == 3 and "2: Nothing could be compared" in ran.out
    assert_reports_follow(3, "merged")
    assert difftest("report", "merged").status == 3


def test_a_merge_does_not_let_one_campaigns_known_bug_excuse_anothers_new_one(night, difftest):
    night(SUMS, sed("s/= add/= sub/"), cases=2)
    assert night(SUMS, sed("s/= add/= sub/"), "--known", 1, cases=2).status == 0
    assert "1 finding: 1 known" in difftest("report", 1, 2).out
    assert night(SUMS, sed("s/= add/= mul/"), "--known", 1, cases=2).status == 1
    assert difftest("report", 2, 3).status == 1


def test_a_divergence_that_was_not_examined_fails_the_job(night):
    ran = night(SUMS, sed("s/= add/= sub/"), "--time", "1s", cases=1)
    assert ran.status == 1 and "not examined yet" in ran.out


def test_the_summary_says_how_many_cases_a_transform_changed(night):
    ran = night(
        SUMS, "cat $1", "--transform", "sed -E 's/(= add i32) (%.*), (%.*)/\\1 \\3, \\2/' {in.ll}", cases=2
    )
    assert ran.status == 0 and "2 of 2 compared, 0 diverged, 0 changed by the transform" in ran.out
    assert sorted(counts["changed"] for counts in summary_of(1)["comparisons"].values()) == [0, 2]


@pytest.mark.parametrize("output", ["not MLIR {", "foo.bar garbage"])
def test_even_one_output_that_nobody_can_judge_is_no_pass(night, monkeypatch, output):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **rest: None if "mlir" in name else which(name, **rest))
    script = f"if [ -e once ]; then cat $1; else touch once; echo '{output}'; fi"
    ran = night(dialect_program(("i32", "arith.addi %a, %b", "i32")), script)
    assert (
        ran.status == 3 and "1 of 4 cases gave output" in ran.out and "mlir-opt is not installed" in ran.out
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("empty.ll", ""),
        ("empty.mlir", ""),
        ("empty.wat", "(module (func))"),
        ("internal.ll", "define internal i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n"),
    ],
)
def test_run_does_not_agree_without_running_any_code(difftest, name, text):
    Path(name).write_text(text)
    Path("fine.ll").write_text(SUMS[1])
    ran = difftest(
        "run", "fine.ll", name, "--transform", "sed '/internal/,$s/= add/= sub/' {in.ll}", "--json"
    )
    assert ran.status == 3 and f"{name}: " in ran.err and "exports no function to call" in ran.err
    assert [case["routes"][0]["verdict"] for case in json.loads(ran.out)["cases"]] == [
        "agree",
        "inconclusive",
    ]


def test_a_crash_that_needs_no_call_is_still_seen_to_be_fixed(night, difftest):
    night(SUMS, "exit 1", cases=1)
    difftest("corpus", "add", 1)
    for words in (["run", 1], ["corpus", "check", "-j", 1]):
        assert difftest(*words, "--transform", "cat {in.ll}").status == 0


def test_run_is_no_pass_if_most_settings_are_unsupported(difftest, monkeypatch):
    def run(self, case, options, limits, *, compile_only):
        if options["opt"] != "none":
            raise UnsupportedError("opaque pointers")
        return language("llvm").interpret(case, limits)

    monkeypatch.setattr(Llvmlite, "run", run)
    Path("sum.ll").write_text(SUMS[1])
    ran = difftest("run", "sum.ll")
    assert ran.status == 3 and "too little was tested, 3 of" in ran.out and "opaque pointers" in ran.out


def test_corpus_check_names_a_column_that_skipped_its_cases(difftest):
    Path("sum.ll").write_text(SUMS[1])
    Path("tool.sh").write_text(UNRUNNABLE)
    tools = "--transform", "cat {in.ll}", "--transform", "sh tool.sh {in.ll}", "--features", "all"
    ran = difftest("corpus", "check", "sum.ll", *tools, "-j", 1)
    assert ran.status == 3 and "sh tool.sh {in.ll} > interp-llvm: too little was tested" in ran.out


def test_a_named_pass_that_changes_nothing_is_no_pass(difftest, in_process):
    Path("sums.ll").write_text('target triple = "x86_64-unknown-linux-gnu"\n' + SUMS[1])
    ran = difftest(
        "fuzz",
        "--from",
        "sums.ll",
        "--oracle",
        "llvmlite:passes=dse,codegen=none",
        "--cases",
        10,
        "--seed",
        1,
        "-j",
        1,
    )
    assert ran.status == 3 and "the passes changed none of" in " ".join(ran.out.split())
