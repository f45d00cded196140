import os
from pathlib import Path

import pytest

from tests.support import DATA_VARIABLE


@pytest.fixture(scope="session")
def shared_data():
    if DATA_VARIABLE not in os.environ:
        pytest.skip(f"{DATA_VARIABLE} is not set")
    return Path(os.environ[DATA_VARIABLE])
