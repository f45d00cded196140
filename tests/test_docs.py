import re

import pytest

from tests.feature_table import PAGE, page

ROOT = PAGE.parent.parent


def test_the_feature_table_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python -m tests.feature_table"


@pytest.mark.parametrize(
    "path", [ROOT / "README.md", *sorted(PAGE.parent.rglob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
