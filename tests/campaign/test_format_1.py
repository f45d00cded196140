"""format_1/ holds what c79443e wrote: a transform's campaign, the toy engine's, and a corpus of both."""

import shutil
from pathlib import Path

import pytest

from tests.campaign.running import findings_of, summary_of

TOOL = "--transform", "sed s/i32.shr_s/i32.shr_u/ {in.wat}"
FUZZ = "fuzz", "--from", "program.wat", "--features", "none", "--seed", 1, "-j", 1


@pytest.fixture(autouse=True)
def stored(difftest, in_process):
    shutil.copytree(Path(__file__).with_name("format_1"), ".", dirs_exist_ok=True)


def test_run_replays_the_findings(difftest):
    assert difftest("run", "night", *TOOL).status == difftest("run", "engine").status == 1
    assert difftest("run", "night", "--transform", "cat {in.wat}").status == 0
    assert difftest("run", "engine", "--oracle", "toy@2.0").status == 0


def test_report_keeps_every_key_and_file(difftest):
    assert difftest("report", "night", "engine", "-o", "merged").status == 1
    old, new = findings_of("night") | findings_of("engine"), findings_of("merged")
    assert len(old) == 3 and {name: {key: new[name][key] for key in it} for name, it in old.items()} == old
    for path in Path().glob("[ne]*/findings/*/*.w*t"):
        assert Path("merged", *path.parts[1:]).read_bytes() == path.read_bytes()
    merged = summary_of("merged")
    assert merged["cases"] == summary_of("night")["cases"] + summary_of("engine")["cases"]
    assert merged["suspects"] == summary_of("night")["suspects"] != []


@pytest.mark.parametrize(
    ("known", "words", "count"),
    [
        ("night", TOOL, 1),
        ("corpus", TOOL, 1),
        ("engine", ("--oracle", "toy"), 2),
        ("corpus", ("--oracle", "toy"), 2),
    ],
)
def test_the_findings_are_known(difftest, known, words, count):
    assert difftest(*FUZZ, *words, "--known", known, "--cases", 6, "--out", "out").status == 0
    assert len(summary_of("out")["known"]) == count


@pytest.mark.parametrize("known", ["night", "corpus"])
@pytest.mark.parametrize(
    "tool", ["sh -c 'exit 127' {in.wat}", "sed -e s/i32.shr_s/i32.shr_u/ -e s/i64.shr_s/i64.shl/ {in.wat}"]
)
def test_they_hide_no_new_fault(difftest, known, tool):
    Path("program.wat").write_text(Path("program.wat").read_text().replace("i64.rotr", "i64.shr_s"))
    assert difftest(*FUZZ, "--transform", tool, "--known", known, "--cases", 6).status == 1


def test_a_campaign_resumes(difftest):
    before, (name,) = summary_of("night"), findings_of("night")
    assert difftest(*FUZZ, *TOOL, "--cases", 2, "--out", "night").status == 1
    after = summary_of("night")
    assert (after["cases"], after["suspects"], after["findings"]) == (before["cases"] + 2, [], [name])
    assert after["next_index"]["1 0/1"] == before["next_index"]["1 0/1"] + 2
    assert findings_of("night")[name]["count"] == after["verdicts"]["diverge"]


def test_corpus_check_reads_the_corpus(difftest):
    ran = difftest("corpus", "check", "--oracle", "toy", "-j", 1)
    assert ran.status == 0 and "2 known failure" in ran.out
    assert difftest("corpus", "check", *TOOL, "--features", "none", "-j", 1).status == 1
