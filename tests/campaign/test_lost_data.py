"""No command destroys what it did not write."""

import shutil
from pathlib import Path

import pytest

from tests.campaign.nights import llvm_program, sed
from tests.campaign.running import campaign, findings_of

SUMS = llvm_program(("i32", "add i32 %a, %b", "i32"))


def test_a_merge_keeps_what_a_later_campaign_put_in_its_folder(night, difftest):
    night(SUMS, "cat $1", cases=1)
    assert difftest("report", 1, "-o", "merged").status == 0
    night(SUMS, sed("s/= add/= sub/"), cases=1, out="merged")
    before = findings_of("merged")
    ran = difftest("report", 1, "-o", "merged")
    assert ran.status == 2 and "holds a campaign" in ran.err
    assert before and findings_of("merged") == before


@pytest.mark.parametrize("name", ["summary.md", "junit.xml", "report.html", "summary.json", "inputs.json"])
def test_an_unrelated_file_with_a_reports_name_stays(difftest, baseline, name):
    Path("docs").mkdir()
    Path("docs", name).write_text("{}")
    for words in (["report", baseline], campaign()):
        ran = difftest(*words, "--out", "docs")
        assert ran.status == 2 and name in ran.err and Path("docs", name).read_text() == "{}"


@pytest.mark.parametrize("name", ["notes.txt", "README.md"])
def test_a_users_work_in_a_findings_folder_outlives_the_finding(difftest, baseline, name):
    difftest("report", baseline, "-o", "merged")
    next(Path("merged").glob("findings/*/")).joinpath(name).write_text("mine")
    assert difftest("report", baseline, "-o", "merged").status == 1
    assert [path.read_text() for path in Path("merged").glob(f"kept/*/{name}")] == ["mine"]


def test_no_output_replaces_an_input_or_a_stored_file(difftest, baseline):
    shutil.copytree(baseline, "night")
    difftest("corpus", "add", "night")
    finding, entry = next(Path("night").glob("findings/*/")), next(Path("corpus").iterdir())
    Path("x.ll").write_text(SUMS[1])
    Path("corpus/typed.ll").write_text(f"; It adds.\n; fails: llvmlite\n{SUMS[1]}")
    Path("link.ll").symlink_to("x.ll")
    for *words, out in [
        ("reduce", finding, finding / "original.wast"),
        ("reduce", finding, finding / "reduced.wast"),
        ("reduce", finding, entry),
        ("lower", "x.ll", "--to", "wasm", finding / "original.wast"),
        ("lower", "x.ll", "--to", "llvm", Path("x.ll")),
        ("lower", "x.ll", "--to", "llvm", Path("corpus/typed.ll")),
        ("lower", "link.ll", "--to", "llvm", Path("x.ll")),
    ]:
        before = out.read_bytes()
        ran = difftest(*words, "-o", out)
        assert ran.status == 2 and str(out) in ran.err and out.read_bytes() == before


def test_gen_replaces_its_own_files_only_while_they_are_unedited(difftest):
    for features in ("none", "all"):
        assert difftest("gen", "-o", "cases", "--features", features).status == 0
    (path,) = Path("cases").iterdir()
    path.write_text(edited := f";; mine\n{path.read_text()}")
    assert difftest("gen", "-o", "cases").status == 2 and path.read_text() == edited
