import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from difftest.cli.options import parse_features
from difftest.ir.language import language
from difftest.model.errors import UsageError
from difftest.process.endings import is_orderly, stated_lack
from difftest.routes.transforms import parse_transform
from tests.routes.transforms.trying import ADD, SHIFT, conclusion, tried

SPLAT = """(module (func (export "f") (param i32) (result i32)
  local.get 0 i32x4.splat i32x4.extract_lane 0 i32.const 1 i32.shr_s))"""


def script(code):
    return f"sh -c {shlex.quote(code)} {{in.wat}}"


def failing_on(pattern, how="exit 1"):
    return script(f'if grep -qE "{pattern}" "$0"; then {how}; fi; cat "$0"')


@pytest.mark.parametrize(
    ("command", "wanted"),
    [
        (failing_on("v128|x4"), "inconclusive"),
        (failing_on("v128|x4", "exit 3"), "inconclusive"),
        (failing_on("v128|x4", "kill -SEGV $$"), "crash"),
        (failing_on("v128|x4", "echo 'Traceback (most recent call last):' >&2; exit 1"), "crash"),
        (failing_on("splat"), "crash"),
        (failing_on("shr_s", "exit 3"), "crash"),
        (failing_on("shr_s", "echo 'store out of memory bounds' >&2; exit 1"), "crash"),
        (failing_on("shr_s", "exit 137"), "inconclusive"),
        (failing_on("shr_s", "exit 152"), "hang"),
        ("cp {in.wat} {out.wat} && true", "agree"),
        ("sed -e 's/x/x/' -e ';' {in.wat}", "agree"),
        ("false {in.wasm}", "crash"),
        ("true {in.wasm}", "invalid-output"),
        ("true {in.wasm} {out.wasm}", "invalid-output"),
        ("""sed 's/"f"/"g"/' {in.wat}""", "invalid-output"),
    ],
)
def test_only_an_orderly_refusal_of_a_whole_feature_is_let_through(command, wanted):
    assert conclusion(command, SPLAT) == wanted


def test_a_feature_that_the_user_names_must_be_taken():
    transform = parse_transform(failing_on("v128|x4"))
    assert transform.surveyed().refused == {"simd", "relaxed_simd"}
    assert conclusion(transform.taking({"simd"}), SPLAT) == "crash"


def test_a_sleeper_is_stopped():
    assert conclusion(script("sleep 100"), engine_seconds=0.02) == "hang"


def test_the_end_of_a_long_message_is_kept():
    run = tried(script("seq 100000 >&2; echo last words >&2; exit 4")).run
    assert (run.exit_status, run.message[-11:], len(run.message) < 20_000) == (4, "last words\n", True)


def test_valid_output_that_we_cannot_read_is_unsupported():
    later = "(memory 1 (pagesize 1))"  # of the custom page sizes proposal
    assert conclusion(f"sed 's/^(module/(module {later}/' {{in.wat}}") == "inconclusive"


def test_one_trap_may_become_another_but_may_not_go():
    dividing = SHIFT.replace("const 1 i32.shr_s", "const 0 i32.div_s")
    assert conclusion("sed s/i32.div_s/unreachable/ {in.wat}", dividing) == "agree"
    assert conclusion("sed s/i32.div_s/i32.add/ {in.wat}", dividing) == "wrong-trap"


def test_the_mini_flavor_is_part_of_the_name_and_raises_no_alarm():
    transform = parse_transform("cat {in.ll}", "mini")
    assert (transform.name, transform.features) == ("cat {in.ll:mini}", {"floats", "libc", "host_calls"})
    trial = tried(transform, "@g = global i32 7, align 64\n" + ADD, ".ll")
    assert (trial.verdict.agreement, b"nsw" in trial.run.output) == ("agree", False)


@pytest.mark.parametrize(
    ("command", "flavor", "message"),
    [
        ("absent-program {in.ll}", "", "was not found"),
        ("cat {in.ll} {out.wat}", "", "must write the IR that it reads"),
        ("cat {in.c}", "", "cannot read or write .c"),
        ("cat {in.bc}", "mini", "one of .ll files"),
        ("cat {in.wat}", "mini", "the wasm IR has no flavor 'mini'"),
    ],
)
def test_a_command_that_cannot_be_used_is_refused_at_once(command, flavor, message):
    with pytest.raises(UsageError, match=message):
        parse_transform(command, flavor)


TRACEBACK = 'Traceback (most recent call last):\n  File "/lib/{}/a.py", line 1, in f\n    g()\n{}\n'


@pytest.mark.parametrize(
    ("status", "message", "wanted"),
    [
        (1, "Fatal: error validating input", True),
        (134, "", False),
        (1, "a.cpp:7: void f(): Assertion `x' failed.", False),
        (101, "thread 'main' panicked at src/a.rs:1:1", False),
        (1, TRACEBACK.format("xdsl", "ValueError"), False),
        (1, TRACEBACK.format("xdsl", "xdsl.utils.exceptions.ParseError: a.mlir:1:1"), True),
    ],
)
def test_an_orderly_end_is_told_from_a_loss_of_control(status, message, wanted):
    assert is_orderly(status, message) is wanted


def test_only_xdsl_itself_may_say_not_implemented():
    assert stated_lack(TRACEBACK.format("xdsl", "NotImplementedError")) == "NotImplementedError"
    assert stated_lack(TRACEBACK.format("mine", "NotImplementedError")) == ""
    assert stated_lack("ParseError: Operation affine.if does not have a custom format.")


def test_features_can_be_left_out():
    everything = language("wasm").features
    assert parse_features("none", ["wasm"]) == set()
    assert parse_features("all,-tail-call", ["wasm"]) == everything - {"tail_call"}
    assert parse_features("-gc", ["wasm"]) == everything - {"gc"}


def test_a_refused_case_compares_nothing(difftest):
    Path("a.wat").write_text(SPLAT)
    words = ("a.wat", "--transform", failing_on("v128|x4"))
    assert difftest("run", *words).status == 3
    assert difftest("run", *words, "--features", "simd").status == 1
    ran = difftest("reduce", *words, "-o", "b.wast")
    assert (ran.status, "unsupported: simd" in ran.err) == (3, True)


@pytest.mark.slow
def test_reduction_keeps_to_the_real_failure(difftest):
    """The tool fails alike on a shift and on all of SIMD, but only the first is its fault."""
    Path("a.wast").write_text(SHIFT)
    assert (
        difftest("reduce", "a.wast", "-o", "b.wast", "--transform", failing_on("v128|x4|shr_s")).status == 0
    )
    assert "shr_s" in Path("b.wast").read_text()


@pytest.mark.slow
def test_a_campaign_says_what_it_leaves_out_and_its_finding_replays(difftest):
    tool = Path("tool")
    tool.write_text('#!/bin/sh\nif grep -qE "v128|32x4" "$1"; then exit 1; fi; sed s/i32.add/i32.sub/ "$1"')
    tool.chmod(0o755)
    options = ("--cases", 200, "--max-findings", 1, "--seed", 1, "-j", 1, "--out", "out")
    ran = difftest("fuzz", "--transform", "./tool {in.wat}", *options)
    assert (ran.status, "left out: relaxed_simd, simd" in ran.err) == (1, True)
    (folder,) = Path("out/findings").iterdir()
    assert "i32.sub" in (folder / "output.wat").read_text()
    assert json.loads((folder / "finding.json").read_text())["transform_run"]["exit_status"] == 0
    assert subprocess.run([sys.executable, "repro.py"], cwd=folder, capture_output=True).returncode == 10
    assert difftest("run", folder).status == 2
    tool.write_text('#!/bin/sh\ncat "$1"')
    assert subprocess.run([sys.executable, "repro.py"], cwd=folder, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("cat {in.wat} | cat", "no shell"),
        ("cp {in.wat} {out}", "no placeholder"),
        ("cp {in.wat} {output.wat}", "no placeholder"),
    ],
)
def test_a_slip_that_the_tool_would_be_blamed_for_is_refused(command, words):
    with pytest.raises(UsageError, match=words):
        parse_transform(command)
