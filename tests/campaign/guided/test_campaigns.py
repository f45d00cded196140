"""Guided campaigns in real processes."""

import importlib.util
import json
import signal
import sys
from pathlib import Path

import pytest

from difftest.findings.reach import read_reach
from tests.campaign.running import findings_of, processes_in, start, summary_of, wait_until

needs_coverage = pytest.mark.skipif(not importlib.util.find_spec("coverage"), reason="needs coverage.py")
needs_breakpoints = pytest.mark.skipif(not importlib.util.find_spec("iced_x86"), reason="needs x86-64 Linux")
FUZZ = ("fuzz", "--seed", 1, "-j", 1)
TOY = (*FUZZ, "--ir", "wasm", "--instrument", "toy_engine")
PASSES = (*FUZZ, "--ir", "llvm", "--features", "none", "--instrument", "toy_passes")


def inputs_of(folder):
    return json.loads(Path(folder, "inputs.json").read_text())["inputs"]


@needs_coverage
def test_a_campaign_keeps_inputs_and_shows_what_it_reached(difftest, tmp_path):
    ran = difftest(*TOY, "--instrument", "wave", "--oracle", "toy@2.0", "--cases", 5, "--out", "out")
    summary = summary_of("out")
    assert ran.status == 3 and summary["cases"] == 5
    branches = summary["guided"]["branches"]
    assert branches.keys() == {"toy_engine", "wave"} and branches["toy_engine"] > 2
    assert summary["guided"]["inputs"] == len(inputs_of("out")) > 0
    for text in (ran.out, Path("out/report.html").read_text()):
        assert f"toy_engine: {branches['toy_engine']} branches reached" in text
        assert "No Python code of wave ran" in text
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    wait_until(lambda: not processes_in(tmp_path))


@needs_coverage
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--instrument", "toy_pases"), "no such package"),
        (("--instrument", "toy_passes.missing"), "no such package"),
        (("--instrument", "./toy_passes"), "no such package"),
        (("--instrument", "sys"), "no Python source"),
        (("--guided", "--cluster", "tcp://127.0.0.1:1"), "cannot run on a --cluster"),
    ],
)
def test_what_cannot_work_is_refused(difftest, words, message):
    ran = difftest(*FUZZ, "--oracle", "toy", *words)
    assert ran.status == 2 and message in ran.err
    assert not list(Path().iterdir())


def test_without_coverage_the_error_names_the_extra(difftest, monkeypatch):
    monkeypatch.setitem(sys.modules, "coverage", None)
    ran = difftest(*TOY, "--oracle", "toy")
    assert ran.status == 2 and "[guided] extra" in ran.err


def test_with_nothing_to_watch_a_guided_campaign_says_that_it_is_blind(difftest, in_process):
    Path("pyproject.toml").write_text("[tool.difftest]\nguided = true\n")
    ran = difftest(*FUZZ, "--ir", "wasm", "--oracle", "toy@2.0", "--cases", 1, "--out", "out")
    assert ran.status == 0 and "This run is blind" in ran.err
    assert "guided" not in summary_of("out")


@needs_breakpoints
def test_the_stock_wasmtime_guides_and_the_next_night_goes_on_from_there(difftest):
    words = *FUZZ, "--ir", "wasm", "--oracle", "wasmtime:backend=cranelift", "--guided", "--cases", 2
    assert difftest(*words, "--out", "first").status == 0
    ((name, first),) = read_reach(Path("first")).items()
    parts = {it.name: it for it in first.parts()}
    assert summary_of("first")["guided"]["branches"] == {name: first.count}
    assert 0 < parts["ISLE x64: lower"].reached < parts["ISLE x64: lower"].blocks
    assert not parts["winch_codegen::stack"].reached
    reached, missed = Path("first/report.html").read_text().split("Parts that were never reached")
    assert "ISLE x64: lower<" in reached and "winch_codegen::stack" in missed

    assert difftest(*words, "--seed", 2, "--known", "first", "--out", "second").status == 0
    assert read_reach(Path("second"))[name].timeline[0][1] >= first.count
    assert set(inputs_of("first")) < set(inputs_of("second"))
    assert summary_of("second")["guided"]["replayed"] == 0


@needs_breakpoints
@pytest.mark.slow
def test_llvm_is_reached_by_pass(difftest):
    words = "--ir", "llvm", "--oracle", "llvmlite:passes=sccp,codegen=none", "--guided", "--cases", 5
    difftest(*FUZZ, *words, "--out", "out")
    (reach,) = read_reach(Path("out")).values()
    shares = {it.name: it.reached / it.blocks for it in reach.parts()}
    assert shares["SCCPSolver"] > 0.1 and shares["SLPVectorizer"] < 0.01


@needs_coverage
@pytest.mark.slow
def test_a_guided_campaign_reports_a_bug_behind_nested_conditions(tmp_path):
    """Reducing under a checksum is slow, so the campaign is stopped at the first suspect."""
    words, out = ("--transform", "toy_passes.locked:transform", "--cases", 2000), tmp_path / "out"
    with start(*PASSES, *words, "--out", out) as process:
        wait_until(lambda: list(out.glob("suspects/[!.]*")) or process.poll() is not None)
        process.terminate()
        assert process.wait() == 1
    assert any("the lock is open" in path.read_text() for path in out.glob("*/[!.]*/finding.json"))


@needs_coverage
@pytest.mark.slow
@pytest.mark.parametrize("again", [("--out", "first"), ("--out", "second", "--known", "first")])
def test_the_next_night_regains_the_coverage_from_the_kept_inputs(difftest, again):
    words = *FUZZ, "--ir", "wasm", "--oracle", "toy@2.0", "--instrument", "difftest.ir.wasm.meanings"
    assert difftest(*words, "--cases", 24, "-j", 2, "--out", "first").status == 0
    before, inputs = summary_of("first")["guided"], inputs_of("first")
    Path("first/inputs.json").write_text(json.dumps({"format": 1, "inputs": [*inputs, "0badc0de"]}))
    assert difftest(*words, "--seed", 2, "--cases", (len(inputs) + 2) * 4 // 3, *again).status == 0
    after = summary_of(again[1])["guided"]
    assert after["replayed"] == len(inputs) + 1
    assert after["branches"]["difftest.ir.wasm.meanings"] >= before["branches"]["difftest.ir.wasm.meanings"]
    assert len(set(inputs) & set(inputs_of(again[1]))) > len(inputs) / 3


@needs_coverage
@pytest.mark.slow
def test_it_goes_on_past_crashes_of_the_instrumented_code(difftest):
    words = "--transform", "toy_passes.fragile:transform", "--cases", 30
    assert difftest(*PASSES, *words, "--out", "out").status == 1
    summary, findings = summary_of("out"), findings_of("out").values()
    assert summary["cases"] == 30 and summary["guided"]["branches"]["toy_passes"] and not summary["faults"]
    assert {(finding["kind"], *finding["shape"]) for finding in findings} == {("crash", "mul")}
    assert sum(finding["count"] for finding in findings) == summary["verdicts"]["diverge"] > 1


@needs_coverage
@pytest.mark.slow
def test_a_hang_of_an_instrumented_worker_is_a_finding(difftest):
    assert (
        difftest(*TOY, "--oracle", "toy@4.0", "--cases", 500, "--max-findings", 1, "--out", "out").status == 1
    )
    (finding,) = findings_of("out").values()
    assert finding["kind"] == "hang" and "i.popcnt" in finding["shape"]


@needs_coverage
@pytest.mark.slow
def test_the_case_on_which_the_fuzzing_process_dies_is_tried_again(difftest, monkeypatch, tmp_path):
    (tmp_path / "token").touch()
    monkeypatch.setenv("TOY_DIES", str(tmp_path / "token"))
    assert (
        difftest(*TOY, "--oracle", "toy@3.0", "--cases", 500, "--max-findings", 1, "--out", "out").status == 1
    )
    assert not (tmp_path / "token").exists() and not summary_of("out")["faults"]
    (finding,) = findings_of("out").values()
    assert finding["shape"] == ["i.popcnt"]


@needs_coverage
@pytest.mark.slow
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 3), (signal.SIGKILL, -signal.SIGKILL)])
def test_no_process_outlives_a_campaign_that_waits_for_a_command(tmp_path, number, status):
    stuck = "sh -c 'touch started; sleep 3600' {in.wat}"
    words = (
        "--instrument",
        "toy_passes",
        "--transform",
        stuck,
        "--features",
        "none",
        "--time",
        "1h",
        "--out",
        "out",
    )
    with start(*FUZZ, *words, cwd=tmp_path) as process:
        wait_until((tmp_path / "started").exists)
        process.send_signal(number)
        assert process.wait() == status
    wait_until(lambda: not processes_in(tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "started"]


@needs_coverage
@pytest.mark.slow
def test_a_pinned_release_is_instrumented(difftest):
    words = "--ir", "dialect", "--oracle", "xdsl@0.70.0:passes=cse", "--instrument", "xdsl.transforms"
    difftest(*FUZZ, *words, "--cases", 4, "--out", "out")
    assert summary_of("out")["guided"]["branches"]["xdsl.transforms"] > 10
