"""Users' decisions about findings, and their rules."""

from pathlib import Path

import pytest

from tests.campaign.nights import sed, wasm_program

SHIFTS = wasm_program(("i32", "i32.shr_s", "i32"), ("i64", "i64.rotl", "i64"))
FAULT = "s/i32.shr_s/i32.shr_u/"
LINK = "https://example.com/issues/7"


def shown_in(folder, text):
    return all(
        text in Path(str(folder), name).read_text().replace("\\", "")
        for name in ("summary.md", "report.html", "junit.xml")
    )


@pytest.mark.parametrize(
    ("words", "decision"),
    [
        (["--reported", LINK], f"reported: {LINK}"),
        (["--false-alarm", "--note", "as\nmeant"], "false alarm: as meant"),
    ],
)
def test_a_decision_is_kept_in_the_corpus_and_shown_in_the_reports(night, difftest, words, decision):
    night(SHIFTS, sed(FAULT), cases=2)
    assert difftest("triage", *Path("1").glob("findings/*/"), *words).status == 0
    (entry,) = Path("corpus").iterdir()
    assert f";; decision: {decision}\n" in entry.read_text() and shown_in(1, decision)
    ran = night(SHIFTS, sed(FAULT), "--known", "corpus", cases=2)
    assert ran.status == 0 and decision in ran.out and shown_in(2, decision)
    assert difftest("triage", entry, "--accepted").status == 0
    assert "accepted" in difftest("corpus", "list").out
    night(SHIFTS, sed(FAULT), "--known", 2, "--known", "corpus", cases=1)
    assert shown_in(3, "accepted")
    assert difftest("report", 1).status == 3  # every case of that night diverged


def test_a_decided_failure_passes_the_gate_only_while_it_is_the_same(night, difftest):
    night(SHIFTS, sed(FAULT), cases=2)
    difftest("triage", *Path("1").glob("findings/*/"), "--accepted")
    check = "corpus", "check", *night.tool, "--features", "all", "-j", 1
    assert "1 known failure" in difftest(*check).out
    for script in ("exit 127", sed("s/i32.shr_s/i32.shl/")):
        Path("tool.sh").write_text(script)
        assert difftest(*check).status == 1


@pytest.mark.parametrize("words", [[], ["--accepted", "--false-alarm"]])
def test_triage_needs_one_decision(difftest, baseline, words):
    assert difftest("triage", next(baseline.glob("findings/*/")), *words).status == 2


def test_a_rule_swallows_its_family_only_and_is_counted(night):
    Path("corpus").mkdir()
    Path("corpus/rules.toml").write_text('[[rule]]\nname = "shifts"\nreason = "later"\nneeds = ["* shr_*"]')
    night(SHIFTS, sed(FAULT), "--known", "corpus", cases=2)
    assert (night.needs("known"), night.needs()) == ([["i32 shr_s"]], [])
    assert shown_in(1, "shifts (later): 1 finding, 2 cases")
    assert night(SHIFTS, sed("s/i64.rotl/i64.rotr/"), "--known", "corpus", cases=2).status == 1
    assert shown_in(2, "shifts (later): 0 findings")
    assert night(SHIFTS, sed(FAULT), "--known", 1, cases=2).status == 1  # without the rule
    assert night(SHIFTS, "cat $1", cases=1, out=1).status == 1


@pytest.mark.parametrize(
    "rule", ['name = "all"\nreason = ""', 'name = "a"\nreason = ""\nsight = "x"', "name ="]
)
def test_a_bad_rule_is_refused(night, rule):
    Path("corpus").mkdir()
    Path("corpus/rules.toml").write_text(f"[[rule]]\n{rule}")
    ran = night(SHIFTS, "cat $1", "--known", "corpus")
    assert ran.status == 2 and "rules.toml" in ran.err
