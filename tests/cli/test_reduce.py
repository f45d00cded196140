import json
from pathlib import Path

import pytest

from difftest.ir.language import language
from difftest.routes.case_files import read_case

PROGRAM = """(module
  (global $sum (export "sum") (mut i32) (i32.const 0))
  (func $half (param i32) (result i32) (i32.shr_s (local.get 0) (i32.const 1)))
  (func (export "f") (param $n i32) (result i64)
    (loop $again
      (global.set $sum (i32.add (global.get $sum) (call $half (i32.sub (i32.const 0) (local.get $n)))))
      (br_if $again (local.tee $n (i32.shr_u (local.get $n) (i32.const 3)))))
    (i64.extend_i32_u (i32.popcnt (global.get $sum)))))
"""


@pytest.fixture
def program(difftest):
    Path("big.wat").write_text(PROGRAM)
    return "big.wat"


def script(text):
    Path("check").write_text(f"#!/bin/sh\n{text}\n")
    Path("check").chmod(0o755)
    return "./check"


def operators(path):
    case = read_case(Path(path))
    return sorted(language(case.ir).count_operators(case.program).elements())


def test_a_divergence_needs_no_script(difftest, program):
    wrong = ["--transform", "sed s/shr_s/shr_u/ {in.wat}"]
    assert difftest("reduce", program, "-o", "small.wast", *wrong).status == 0
    assert len(operators("small.wast")) == 3 and "i32.shr_s" in operators("small.wast")
    assert difftest("run", "small.wast", *wrong).status == 1
    assert Path(program).read_text() == PROGRAM


@pytest.mark.parametrize("test", ['grep -q popcnt "$1"', "grep -q popcnt big.wat", 'grep -qf wanted "$1"'])
def test_scripts_for_llvm_reduce_and_for_c_reduce_work_as_they_are(difftest, program, test):
    Path("wanted").write_text("popcnt")
    assert difftest("reduce", program, "-o", "small.wat", "--test", script(test)).status == 0
    assert operators("small.wat") == ["i32.const", "i32.popcnt"]


def test_a_crash_stays_the_same_crash(difftest, program):
    tool = script(
        'grep -q popcnt "$1" && { echo "bad popcnt in $1" >&2; exit 1; }; echo "empty input" >&2; exit 1'
    )
    assert difftest("reduce", program, "-o", "small.wat", "--crash", tool).status == 0
    assert operators("small.wat") == ["i32.const", "i32.popcnt"]


def test_a_bug_that_rewriting_loses_is_reduced_as_text(difftest, program):
    ran = difftest(
        "reduce", program, "-o", "small.wat", "--test", script("grep -q 'loop $again' \"$1\""), "--json"
    )
    assert "merely reading and rewriting it loses the bug" in json.loads(ran.out)["ways"][0]
    assert "loop $again" in Path("small.wat").read_text()
    assert len(Path("small.wat").read_text()) < len(PROGRAM) / 2


@pytest.mark.parametrize(
    ("test", "flags", "message"),
    [
        (
            "echo no luck >&2; exit 7",
            [],
            "must exit with 0 on the input, but it ended with exit status 7, saying: no luck",
        ),
        ('mkdir "$0.once"', [], "the test is flaky"),
        ("sleep 60", ["--timeout", "0.1s"], "timed out on the input"),
    ],
)
def test_a_useless_test_names_the_cause(difftest, program, test, flags, message):
    ran = difftest("reduce", program, "-o", "small.wat", "--test", script(test), *flags)
    assert (ran.status, message in ran.err) == (2, True), ran.err
    assert not Path("small.wat").exists()


def test_a_test_that_would_only_ever_read_the_original_is_refused(difftest, program):
    Path("wanted").write_text("popcnt")
    ran = difftest("reduce", program, "-o", "small.wat", "--test", script("grep -qf wanted big.wat"))
    assert (ran.status, "holds even on an empty file" in ran.err) == (2, True)


def test_a_word_that_happens_to_name_a_file_stays_a_word(difftest, program):
    Path("popcnt").touch()
    assert difftest("reduce", program, "-o", "small.wat", "--test", "grep -q popcnt").status == 0
    assert operators("small.wat") == ["i32.const", "i32.popcnt"]


def test_the_input_cannot_be_the_output(difftest, program):
    assert difftest("reduce", program, "-o", f"./{program}", "--test", "true").status == 2
    assert Path(program).read_text() == PROGRAM


def test_an_interrupt_leaves_the_best_so_far(difftest, program):
    test = script('grep -q popcnt "$1" || exit 1; grep -q loop "$1" || kill -INT $PPID')
    assert difftest("reduce", program, "-o", "small.wat", "--test", test, "-j", 1).status == 130
    assert "i32.popcnt" in operators("small.wat")


def test_an_interrupt_ends_the_tests_that_run_side_by_side(difftest, program, tmp_path):
    # The first candidate to find another one running interrupts, while both still have work to do.
    test = script(f"""cmp -s "$1" {tmp_path}/input && exit 0
        mkdir {tmp_path}/running && {{ sleep 0.5; rmdir {tmp_path}/running; exit 0; }}
        kill -INT $PPID; sleep 3; touch {tmp_path}/finished""")
    (tmp_path / "input").write_bytes(Path(program).read_bytes())
    assert difftest("reduce", program, "-o", "small.wat", "--test", test, "-j", 2).status == 130
    assert not (tmp_path / "finished").exists()
