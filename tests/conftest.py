import os
import signal
from pathlib import Path

import pytest

from tests.support import DATA_VARIABLE

# A shell's background job ignores SIGINT, and so would the processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    if DATA_VARIABLE not in os.environ:
        pytest.skip(f"{DATA_VARIABLE} is not set")
    return Path(os.environ[DATA_VARIABLE])
