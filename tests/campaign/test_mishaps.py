"""Campaigns in real processes, to which bad things happen."""

import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from difftest.findings.folder import CampaignFolder
from tests.campaign.running import (
    CASES,
    campaign,
    essence_of,
    findings_of,
    fuzz,
    processes_in,
    start,
    summary_of,
    wait_until,
)


def test_each_bug_is_one_reduced_finding_with_a_count(baseline):
    findings = findings_of(baseline).values()
    assert sorted(finding["shape"] for finding in findings) == [["i.popcnt"], ["i.rotr"]]
    assert all(finding["instructions"] <= 5 for finding in findings)  # the trap also needs some call
    assert sum(finding["count"] for finding in findings) == summary_of(baseline)["verdicts"]["diverge"] > 2
    assert summary_of(baseline)["cases"] == CASES


def test_a_killed_worker_loses_nothing(difftest, baseline, monkeypatch, tmp_path):
    token = tmp_path / "token"
    token.touch()
    monkeypatch.setenv("TOY_DIES", str(token))
    assert difftest(*campaign(), "--out", "out").status == 1
    assert not token.exists()
    assert essence_of("out") == essence_of(baseline)


def test_a_killed_campaign_leaves_no_process_and_resumes_with_new_cases(difftest, tmp_path):
    words, out = (*fuzz(), "--oracle", "toy@3.0", "--out", "out"), tmp_path / "out"
    with start(*words, "--time", "1h", cwd=tmp_path) as process:
        wait_until(lambda: (out / "summary.json").exists() and summary_of(out)["verdicts"]["diverge"])
        refused = difftest(*words, "--cases", 1)
        assert refused.status == 2 and "another campaign" in refused.err
        process.kill()
    wait_until(lambda: not processes_in(tmp_path))
    before = summary_of(out)
    assert before["findings"] or before["suspects"]
    assert "it was killed" in difftest("report", out).out
    assert difftest(*words, "--cases", 2).status == 1
    after = summary_of(out)
    assert after["cases"] == before["cases"] + 2
    assert list(after["next_index"].values()) == [after["cases"]]
    assert [finding["shape"] for finding in findings_of(out).values()] == [["i.popcnt"]]


def test_sigterm_ends_a_campaign_that_waits_for_a_command(tmp_path):
    stuck = "sh -c 'touch started; sleep 3600' {in.wat}"
    words = (*fuzz(), "--transform", stuck, "--features", "all")  # or it would stick in the survey
    with start(*words, "--time", "1h", "--out", "out", cwd=tmp_path) as process:
        wait_until((tmp_path / "started").exists)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 3
    wait_until(lambda: not processes_in(tmp_path))
    assert "Nothing could be compared" in (tmp_path / "out/summary.md").read_text()


@pytest.mark.slow
def test_a_run_that_is_stopped_early_is_no_pass_and_skips_no_case(difftest, tmp_path):
    Path("tool.sh").write_text("if [ -e stick ]; then touch stuck; sleep 3600; fi; cat $1")
    words = (*fuzz(), "--transform", "sh tool.sh {in.wat}", "--features", "none", "--out", "out")
    with start(*words, "--time", "8h", cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        wait_until(lambda: Path("out/summary.json").exists() and summary_of("out")["cases"])
        Path("stick").touch()
        wait_until(Path("stuck").exists)
        process.send_signal(signal.SIGTERM)
        assert "SIGTERM stopped the run" in process.communicate()[0] and process.returncode == 3
    Path("stick").unlink()
    assert difftest(*words, "--cases", 2).status == 0
    assert list(summary_of("out")["next_index"].values()) == [summary_of("out")["cases"]]


def test_a_tool_that_hangs_as_the_time_runs_out_is_no_pass(difftest, monkeypatch):
    monkeypatch.setattr("difftest.campaign.schedule._FINAL_SECONDS", -60)  # a slow start still gets a case
    monkeypatch.setattr("difftest.campaign.schedule.OVERTIME_SECONDS", 0)
    Path("tool.sh").write_text("sleep 3600")
    ran = difftest(*fuzz(), "--transform", "sh tool.sh {in.wat}", "--features", "none", "--time", "1s")
    assert ran.status == 3 and "A tool may be hanging" in ran.out


@pytest.mark.slow
def test_a_hanging_engine_is_a_finding(difftest):
    assert (
        difftest(*fuzz(), "--oracle", "toy@4.0", "--cases", CASES, "--max-findings", 1, "--out", "out").status
        == 1
    )
    (finding,) = findings_of("out").values()
    assert finding["kind"] == "hang" and "i.popcnt" in finding["shape"]


def test_a_divergence_that_does_not_repeat_is_flaky_and_fails_the_job(difftest, monkeypatch, tmp_path):
    (tmp_path / "token").touch()
    monkeypatch.setenv("TOY_FLAKES", str(tmp_path / "token"))
    ran = difftest(*fuzz(), "--oracle", "toy@5.0", "--cases", CASES, "--out", "out")
    assert ran.status == 1 and "did not repeat in a fresh worker" in ran.out
    (name,) = summary_of("out")["flaky"]
    assert "popcnt" in Path("out/findings", name, "original.wast").read_text()


def test_an_unwritable_folder_is_refused_at_once(difftest):
    Path("file").touch()
    ran = difftest(*campaign(), "--out", "file/out")
    assert ran.status == 2 and "file/out: cannot write here" in ran.err


def test_a_full_disk_leaves_every_file_whole(baseline, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    shutil.copytree(baseline, tmp_path / "out")
    options = {"cwd": tmp_path, "preexec_fn": fill_the_disk, "stderr": subprocess.PIPE, "text": True}
    with start(*campaign(), "--out", "out", env={"PYTHONDONTWRITEBYTECODE": "1"}, **options) as process:
        message = process.communicate()[1]
    assert process.returncode == 3 and ".json: File too large" in message and "Traceback" not in message
    with CampaignFolder(tmp_path / "out"):
        assert essence_of(tmp_path / "out") == essence_of(baseline)
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.parametrize(("script", "status"), [("echo no such flag >&2; exit 1", 2), ("kill -SEGV $$", 1)])
def test_a_tool_that_refuses_everything_is_mistyped_and_one_that_crashes_is_not(difftest, script, status):
    Path("tool.sh").write_text(script)
    ran = difftest(*fuzz(), "--transform", "sh tool.sh {in.wat}", "--cases", 1)
    assert ran.status == status and ("no such flag" in ran.err) == (status == 2)


def test_time_that_runs_out_among_the_shipped_bugs_is_no_hang(difftest, monkeypatch):
    monkeypatch.setattr("difftest.campaign.schedule.OVERTIME_SECONDS", 0)
    ran = difftest(*fuzz(), "--oracle", "toy", "--known", "shipped", "--time", "0.001s")
    assert ran.status == 3 and "known bugs still to replay" in ran.out and "hanging" not in ran.out
