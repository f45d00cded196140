import re

import pytest

from tests import bug_table, feature_table
from tests.feature_table import PAGE

ROOT = PAGE.parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(PAGE.parent.rglob("*.md"))]


@pytest.mark.parametrize("table", [bug_table, feature_table])
def test_a_written_page_is_current(table):
    assert table.PAGE.read_text(encoding="utf-8") == table.page(), f"run: python -m {table.__name__}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", path.read_text(encoding="utf-8")):
        page = path.parent / target if target else path
        assert page.exists() and (not anchor or anchor in anchors_of(page)), f"{target}#{anchor}"


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", it.lower()).replace(" ", "-") for it in headings}


def test_the_readme_counts_the_bugs_as_their_page_does():
    counts = dict(re.findall(r"(?m)^\| (.+) \| (\d+) \|$", bug_table.PAGE.read_text(encoding="utf-8")))
    in_llvm = sum(int(count) for tool, count in counts.items() if "LLVM" in tool)
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    for claim in (
        f"{sum(map(int, counts.values()))} bugs",
        f"{in_llvm} in LLVM",
        f"{counts['MLIR']} in MLIR",
    ):
        assert claim in readme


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
