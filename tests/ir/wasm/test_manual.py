import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "wasm.md"
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)


@pytest.mark.parametrize("index", range(len(EXAMPLES)))
def test_the_examples_and_their_assertions_hold(index):
    exec(EXAMPLES[index], {})
