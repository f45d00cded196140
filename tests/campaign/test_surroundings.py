"""Trouble around difftest: a kill, a tool that hangs or goes away, a spoiled or oversized file."""

import resource
from pathlib import Path

import pytest

from difftest.cli.options import parse_transforms, surveyed
from difftest.process.files import write_atomically
from tests.campaign.nights import llvm_program, sed
from tests.campaign.running import processes_in, start, summary_of, wait_until

SUMS = llvm_program(("i32", "add i32 %a, %b", "i32"))


def test_a_killed_reduction_leaves_no_test_running_and_no_folder(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "big.txt").write_text("text\n")
    (tmp_path / "test.sh").write_text("touch started; sleep 600")
    words = "reduce", "big.txt", "-o", "small.txt", "--test", "sh test.sh"
    with start(*words, cwd=tmp_path, env={"TMPDIR": str(scratch)}):
        wait_until(lambda: list(scratch.glob("*/started")))
        (folder,) = scratch.iterdir()
        assert processes_in(folder)
    wait_until(lambda: not list(scratch.iterdir()) and not processes_in(Path(f"{folder} (deleted)")))


def test_a_tool_that_goes_away_stops_the_run_and_is_named(night):
    Path("other").write_text('#!/bin/sh\ncat "$1"; rm "$0"')
    Path("other").chmod(0o755)
    ran = night(SUMS, "cat $1", "--transform", "./other {in.ll}")
    assert ran.status == 3 and "'./other' was not found" in ran.out and "itself failed" not in ran.out
    assert summary_of(1)["cases"] < 4


def test_a_stray_byte_in_a_report_does_not_block_a_resume(night, difftest):
    assert night(SUMS, sed("s/= add/= sub/"), cases=2).status == 1
    (folder,) = Path("1/findings").iterdir()
    (folder / "README.md").write_bytes(b"caf\xe9\n")
    assert night(SUMS, sed("s/= add/= sub/"), cases=1, out=1).status == 1
    (folder / "reduced.ll").write_bytes(b"; caf\xe9\n")
    ran = difftest("run", folder)
    assert ran.status == 2 and "reduced.ll:1" in ran.err


def test_the_survey_gives_up_on_a_tool_that_hangs(capsys):
    tools = parse_transforms(["sh -c 'sleep 600' {in.ll}"], "")
    assert [it.taken for it in surveyed(tools, seconds=0.2)] == [frozenset()]
    assert "does not finish a tiny program" in capsys.readouterr().err


def test_a_file_that_is_too_large_is_named(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(OSError) as raised:
            write_atomically(tmp_path / "summary.json", "x" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.filename == str(tmp_path / "summary.json")
