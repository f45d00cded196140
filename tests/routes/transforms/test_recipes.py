"""Runs the commands in docs/transforms.md."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.feature_table import PAGE
from tests.support import program

TEXT = PAGE.with_name("transforms.md").read_text(encoding="utf-8")
RECIPES = [shlex.split(line)[1:] for line in re.findall(r"(?m)^difftest fuzz .*", TEXT)]
(PASSES,) = re.findall(r"(?s)```python\n(.*?)```", TEXT)


@pytest.mark.slow
@pytest.mark.parametrize("words", RECIPES, ids=lambda words: words[2].split()[0])
def test_a_recipe_gives_its_tool_what_it_can_read(difftest, words):
    """These tools have real bugs, so a wrong result is no failure of the recipe."""
    command, option, transform, *more = words
    tool, *arguments = shlex.split(transform)
    if arguments:
        transform = shlex.join([program(tool) or pytest.skip(f"needs {tool}"), *arguments])
    Path("passes.py").write_text(PASSES)
    ran = difftest(command, option, transform, *more, "--cases", 6, "--seed", 1, "-j", 1, "--json")
    summary = json.loads(ran.out)
    assert summary["verdicts"]["agree"] >= 3
    assert [name for name in summary["findings"] if "crash" in name or "invalid-output" in name] == []
