import json
import subprocess
import sys
from pathlib import Path

import pytest

from difftest.corpus.bisection import bisect_releases
from difftest.corpus.checking import Check, check_entry
from difftest.corpus.entries import read_corpus, read_entry, shipped_corpus
from difftest.ir.language import language
from difftest.routes.case_files import read_case
from difftest.routes.specs import OracleSpec
from tests.campaign.running import CRASHING, start, summary_of


def saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(text.encode())
    return Path(name)


def grades_in(ran):
    cases = json.loads(ran.out)["cases"]
    return {case["name"]: [result["result"] for result in case["results"].values()] for case in cases}


@pytest.mark.parametrize(
    ("header", "grades"),
    [
        ("", ["fail", "pass", "fail"]),
        (";; fails: toy@1.0", ["known failure", "now fixed", "fail"]),
        (";; fails: toy@3.0", ["known failure", "pass", "known failure"]),
        (";; fails: toy@1.0, toy@3.0", ["known failure", "now fixed", "known failure"]),
        (";; fails: toy@1.0\n;; fixed: not yet", ["known failure", "now fixed", "known failure"]),
        ("\ufeff;; Café\r\n\r\n;;fails: toy@1.0\r\n;; fixed: toy@2.0\r", ["known failure", "pass", "fail"]),
        (";; fails: wasmtime@51.0.0", ["fail", "pass", "fail"]),
    ],
)
def test_what_a_file_says_decides_the_grade_on_each_release(tmp_path, header, grades):
    entry = read_entry(saved(tmp_path / "a.wast", f"{header}\n{CRASHING}"))
    marks = check_entry(entry, Check(tuple(OracleSpec("toy", release) for release in ("1.0", "2.0", "3.0"))))
    assert [mark.grade for mark in marks.values()] == grades


def test_a_campaigns_findings_become_a_corpus(difftest, baseline):
    for _ in range(2):
        assert difftest("corpus", "add", baseline).status == 0
    listed = json.loads(difftest("corpus", "list", "--json").out)["cases"]
    assert [case["name"] for case in listed] == [f"{name}.wast" for name in summary_of(baseline)["findings"]]
    assert [case["fails"] for case in listed] == [["toy@1.0"]] * 2
    ran = difftest("corpus", "check", "--oracle", "toy@2.0", "--oracle", "toy@3.0", "--json", "-j", 1)
    assert ran.status == 1
    assert list(grades_in(ran).values()) == [["now fixed", "fail"], ["now fixed", "now fixed"]]


def test_a_program_is_stored_with_its_results_and_only_the_failures_that_were_seen(difftest):
    saved("bits.wat", f";; It counts bits.\n{CRASHING.splitlines()[0]}")
    words = ("corpus", "add", "bits.wat", "--origin", "a\nfixed: toy@1.0")
    assert difftest(*words, "--oracle", "toy@1.0", "--oracle", "toy@2.0").status == 0
    header, case = read_entry(Path("corpus/bits.wast")).header, read_case(Path("corpus/bits.wast"))
    assert (header.fails, header.fixed, header.description) == (
        (OracleSpec("toy", "1.0"),),
        (),
        "It counts bits.",
    )
    assert {call.expected.values for call in case.calls} == {(3,)}
    saved("bits.wat", CRASHING.replace("7", "11"))
    assert "holds another program" in difftest(*words, "--oracle", "toy").err


def test_a_transform_is_gated_even_on_a_case_with_a_known_failure(difftest):
    saved("corpus/a.wast", f";; fails: toy@3.0\n{CRASHING}")
    transforms = ("--transform", "cat {in.wat}", "--transform", "sed s/popcnt/clz/ {in.wat}")
    ran = difftest("corpus", "check", *transforms, "--oracle", "toy@2.0", "-j", 1)
    assert ran.status == 1 and "expected 3, observed 61" in ran.out
    assert "cat {in.wat} > toy@2.0: 1 pass" in ran.out


def test_a_wrong_stated_result_fails(tmp_path):
    entry = read_entry(saved(tmp_path / "a.wast", CRASHING.replace("const 3", "const 4")))
    (mark,) = check_entry(entry, Check((OracleSpec("toy", "2.0"),))).values()
    assert (mark.grade, mark.detail) == ("fail", "@f(): the file expects 4, but the reference gives 3")


@pytest.mark.parametrize("line", ["format: 2", "fails: toy@--index", "fixed: toy", "via: cobol"])
def test_a_bad_comment_is_refused_with_its_line(difftest, line):
    saved("corpus/a.wast", f";; origin: here\n;; {line}\n{CRASHING}")
    ran = difftest("corpus", "list")
    assert ran.status == 2 and "corpus/a.wast:2" in ran.err


def test_every_shipped_case_has_an_origin_and_a_tool_and_states_its_results():
    entries = read_corpus([shipped_corpus()])
    assert entries
    for entry in entries:
        case = read_case(entry.path)
        exports = language(case.ir).exports(case.program)
        assert entry.header.origin and (entry.header.fails or entry.header.transform), entry.name
        assert all(call.expected for call in case.calls if exports[call.function].results), entry.name


@pytest.mark.slow
def test_the_plugin_makes_a_test_of_each_case_under_xdist(tmp_path):
    saved(tmp_path / "cases/known.wast", f";; fails: toy@1.0\n{CRASHING}")
    saved(tmp_path / "cases/broken.wast", f";; fails: toy@1.0\n;; fixed: toy@1.0\n{CRASHING}")
    saved(
        tmp_path / "cases/fine.wast",
        f";; fails: toy@1.0\n;; fixed: toy@2.0\n{CRASHING}".replace(
            "popcnt (i64.const 7", "ctz (i64.const 8"
        ),
    )
    saved(tmp_path / "tests/outside.wast", CRASHING)
    saved(tmp_path / "pytest.ini", "[pytest]\ntestpaths = tests\ndifftest_corpus = cases\n")
    with start("-n", 1, "-q", module="pytest", cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        output = process.communicate()[0]
    assert "1 failed, 1 passed, 1 xfailed" in output and "FAILED cases/broken.wast" in output


def test_the_plugin_imports_nothing_more_when_unused(tmp_path):
    check = (
        "assert {name for name in sys.modules if name.startswith('difftest.')} == {'difftest.pytest_plugin'}"
    )
    saved(tmp_path / "test_it.py", f"import sys\ndef test_it():\n    {check}\n")
    assert subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("first", range(1, 8))
def test_bisection_finds_the_change_and_names_what_it_could_not_try(first):
    change = bisect_releases("01234567", lambda release: None if release == "4" else int(release) >= first)
    expected = ("3", "4", "5") if first in (4, 5) else (str(first - 1), "", str(first))
    assert (change.before, change.untestable, change.after) == expected


def test_bisect_refuses_ends_that_are_not_as_claimed(difftest):
    ran = difftest("bisect", saved("a.wast", CRASHING), "--oracle", "toy", "--good", "3.0", "--bad", "1.0")
    assert ran.status == 2 and "--good 3.0: that release is bad" in ran.err


@pytest.mark.slow
def test_an_old_wasmtime_has_its_bugs_and_the_installed_one_has_not(difftest):
    oracles = ("--oracle", "wasmtime@38.0.0", "--oracle", "wasmtime")
    ran = difftest("corpus", "check", shipped_corpus() / "wasmtime", *oracles, "--json")
    grades = grades_in(ran)
    assert ran.status == 0
    assert grades["sdiv-by-int-min.wast"] == grades["shld-zero-count.wast"] == ["known failure", "pass"]
    assert grades["gc-array-fill-count.wast"] == ["pass", "pass"]


@pytest.mark.slow
def test_bisect_names_the_release_that_fixed_a_division(difftest):
    path = shipped_corpus() / "wasmtime/sdiv-by-int-min.wast"
    ran = difftest("bisect", path, "--oracle", "wasmtime", "--bad", "38.0.0", "--good", "42.0.0")
    assert (ran.status, ran.out) == (0, "wasmtime 39.0.0 fixed it; 38.0.0 is the last bad release\n")
