import re

import pytest

from tests import bug_table, feature_table
from tests.feature_table import PAGE

ROOT = PAGE.parent.parent
PAGES = [ROOT / "README.md", *sorted(PAGE.parent.rglob("*.md"))]


@pytest.mark.parametrize("table", [bug_table, feature_table])
def test_a_written_page_is_current(table):
    assert table.PAGE.read_text(encoding="utf-8") == table.page(), f"run: python -m {table.__name__}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("path", "example"),
    [
        pytest.param(path, example, id=f"{path.name}-{number}")
        for path in PAGES
        for number, example in enumerate(
            re.findall(r"(?s)```python\n(.*?)```", path.read_text(encoding="utf-8"))
        )
    ],
)
def test_an_example_runs_and_its_assertions_hold(path, example, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "peephole")
    exec(compile(example, path.name, "exec"), {"__name__": "example"})
