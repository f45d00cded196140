"""The example project, as docs/your-library.md runs it."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import difftest

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "peephole"
PAGE = (ROOT / "docs" / "your-library.md").read_text(encoding="utf-8")
SEEDS = range(1, 6)
UNTIMED = """
from hypothesis import HealthCheck, settings
slow = [HealthCheck.too_slow]
settings.register_profile("busy", deadline=None, derandomize=False, suppress_health_check=slow)
settings.load_profile("busy")
"""


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(EXAMPLE, tmp_path / "peephole"))


def python(project, *words):
    return subprocess.run(
        [sys.executable, "-m", *map(str, words)], cwd=project, capture_output=True, text=True
    )


def run_tests(project, seed):
    (project / "conftest.py").write_text(UNTIMED)
    return python(project, "pytest", "--tb=short", f"--hypothesis-seed={seed}")


def test_the_page_shows_the_project_as_it_is():
    test = (EXAMPLE / "test_peephole.py").read_text()
    assert test in PAGE
    assert len(test.splitlines()) <= 10
    (shown,) = re.findall(r"(?s)```toml\n(.*?)```", PAGE)
    declared = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]
    assert tomllib.loads(shown)["project"]["entry-points"] == declared


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_hypothesis_test_finds_the_wrong_rule(project, seed):
    ran = run_tests(project, seed)
    shown = re.search(r"(?s)case=(\(module.*?\(invoke[^\n]*),\n", re.sub(r"(?m)^E ", "", ran.stdout))
    assert shown, ran.stdout
    case = difftest.load(shown[1])
    assert case.size <= 8
    assert {"i32.div_s", "i64.div_s"} & case.operators.keys()


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_the_command_finds_the_wrong_rule(project, seed):
    (command,) = re.findall(r"(?m)^    (difftest fuzz .*)", PAGE)
    ran = python(project, *command.split(), "--seed", seed, "--cases", 2000, "-j", 1, "--out", "out")
    assert ran.returncode == 1, ran.stderr
    (folder,) = (project / "out" / "findings").iterdir()
    assert json.loads((folder / "finding.json").read_text())["instructions"] <= 8
    assert "div_s" in (folder / "reduced.wast").read_text()


@pytest.mark.slow
def test_the_other_rules_are_right(project):
    source = project / "peephole.py"
    source.write_text(source.read_text().replace(', "div_s": "shr_s"', ""))
    assert run_tests(project, 0).returncode == 0
