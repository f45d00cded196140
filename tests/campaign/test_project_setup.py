"""What a project writes once: its defaults, and its use of the Action."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from difftest.cli.defaults import project_defaults
from difftest.corpus.entries import shipped_corpus
from tests.campaign.running import summary_of
from tests.support import needs

ROOT = Path(__file__).parents[2]


def test_defaults_come_from_the_nearest_pyproject_and_flags_win(difftest, monkeypatch, tmp_path):
    settings = 'ir = "wasm"\noracle = ["toy@2.0"]\ncases = 5\nseed = 9\njobs = 1\nout = "nightly"'
    Path("pyproject.toml").write_text(f"[tool.difftest]\n{settings}\n")
    Path("src").mkdir()
    monkeypatch.chdir("src")
    assert difftest("fuzz", "--cases", 1).status == 0
    summary = summary_of(tmp_path / "nightly")
    assert (summary["next_index"], list(summary["routes"])) == ({"9 0/1": 1}, ["toy@2.0"])


def test_a_projects_known_bugs_may_be_the_shipped_ones(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("pyproject.toml").write_text("[tool.difftest]\nknown = ['shipped', 'ours']\n")
    assert project_defaults()["fuzz"]["known"] == [str(shipped_corpus()), str(tmp_path / "ours")]
    Path("shipped").mkdir()
    assert project_defaults()["fuzz"]["known"][0] == str(tmp_path / "shipped")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [("orcale = 'x'", "no key 'orcale'"), ("time = [1]", "time must be"), ("time = 10m", "line 2")],
)
def test_a_bad_default_is_named(difftest, line, complaint):
    Path("pyproject.toml").write_text(f"[tool.difftest]\n{line}\n")
    ran = difftest("fuzz")
    assert ran.status == 2 and "pyproject.toml" in ran.err and complaint in ran.err


def test_the_action_passes_its_inputs_as_plain_words(tmp_path):
    steps = pytest.importorskip("yaml").safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    (step,) = (step for step in steps if step.get("id") == "run")
    recorder = tmp_path / "difftest/bin/difftest"
    recorder.parent.mkdir(parents=True)
    recorder.write_text(
        f"#!{sys.executable}\nimport json, sys\njson.dump(sys.argv[1:], open('words', 'w'))\nexit(1)"
    )
    recorder.chmod(0o755)
    (tmp_path / "summary.md").write_text("found")
    command = "opt $(touch ran) '*' \\ {in.ll}"
    inputs = dict.fromkeys(step["env"], "") | {
        "TRANSFORM": f"{command}\r\n\ncat",
        "KNOWN": "gone\n.",
        "OUT": ".",
    }
    runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "page"}
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], cwd=tmp_path, env=os.environ | inputs | runner
    )
    words = json.loads((tmp_path / "words").read_text())
    assert words == ["fuzz", "--out=.", f"--transform={command}", "--transform=cat", "--known=."]
    assert (done.returncode, (tmp_path / "output").read_text()) == (1, "status=1\n")
    assert (tmp_path / "page").read_text() == "found"


@pytest.mark.parametrize(("missing", "is_installing"), [("qemu-user lld-19", True), ("", False)])
def test_the_action_installs_only_what_its_targets_lack(tmp_path, missing, is_installing):
    steps = pytest.importorskip("yaml").safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    (step,) = (step for step in steps if step.get("id") == "targets")
    folder = tmp_path / "difftest/bin"
    folder.mkdir(parents=True)
    log = 'echo "${0##*/} $*" >>log'
    for name, code in {"difftest": f"{log}; echo {missing}", "apt-get": log, "sudo": '"$@"'}.items():
        (folder / name).write_text(f"#!/bin/sh\n{code}\n")
        (folder / name).chmod(0o755)
    given = {"TARGETS": "s390x,$(false)", "RUNNER_TEMP": str(tmp_path), "PATH": f"{folder}:{os.defpath}"}
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=tmp_path, env=given, check=True)
    installing = ["apt-get update -qq", f"apt-get install -qq --yes --no-install-recommends {missing}"]
    asked = "difftest oracles --packages-for=s390x,$(false)"
    assert (tmp_path / "log").read_text().splitlines() == [asked, *installing * is_installing]


@needs("actionlint")
def test_the_workflows_pass_actionlint():
    subprocess.run(["actionlint", *ROOT.glob(".github/workflows/*.yml")], cwd=ROOT, check=True)
