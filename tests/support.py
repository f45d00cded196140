"""Finding what the tests need from outside the repository."""

import os
import shutil
from pathlib import Path

import pytest

DATA_VARIABLE = "DIFFTEST_TEST_DATA"
C_PROGRAMS = Path(__file__).with_name("c_programs")


def data_files(pattern):
    """Other projects' test files, for `parametrize`. Without them the list is empty, so the test skips."""
    root = os.environ.get(DATA_VARIABLE)
    paths = sorted(Path(root).glob(pattern)) if root else []
    return [pytest.param(path, id=str(path.relative_to(root))) for path in paths]


def program(name):
    """The path of an outside program, under its plain name or Debian's name for LLVM 22."""
    return shutil.which(f"{name}-22") or shutil.which(name)


def needs(*names):
    missing = [name for name in names if not program(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")
