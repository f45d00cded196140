"""What is public stays as it is. A change to this file breaks users, unless it only adds."""

import dataclasses
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import difftest

ROUTE = "oracle=None, via=(), transform=None"
FUNCTIONS = {
    "load": "(program, /, *, ir=None, calls=None)",
    "generate": "(ir, /, *, seed=0, features=None, size=None)",
    "lower": "(program, /, to, *, via=())",
    "run": "(program, /, *, oracle=None)",
    "compare": f"(program, /, *, {ROUTE})",
    "reduce": f"(program, /, *, test=None, {ROUTE}, max_tests=None)",
    "assert_equivalent": "(before, after, /)",
    "oracle": "(ir, /, *, features=None)",
    "wasm_modules": "(*, features=None, size=None)",
    "llvm_functions": "(*, features=None, size=None)",
    "dialect_modules": "(*, features=None, size=None)",
}
MEMBERS = {
    "Case": "calls ir operators program save size",
    "Call": "args function",
    "Result": "call output reason status trap values",
    "Snapshot": "globals memories result",
    "Comparison": "blame expected kind message observed place reason route verdict",
}
ERRORS = ["DifftestError", "InconclusiveError", "InputError", "UnsupportedError", "UsageError"]


def test_the_names():
    assert sorted(difftest.__all__) == sorted([*FUNCTIONS, *MEMBERS, *ERRORS, "Trap"])
    assert set(difftest.__all__) <= set(dir(difftest))
    assert all(issubclass(getattr(difftest, name), difftest.DifftestError) for name in ERRORS)
    assert difftest.Trap("divide-by-zero") is difftest.Trap.DIVIDE_BY_ZERO
    assert difftest.strategies.__all__ == ["dialect_modules", "llvm_functions", "wasm_modules"]
    assert not hasattr(difftest, "misspelt")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_signature(name):
    function = getattr(difftest, name)
    bare = [it.replace(annotation=it.empty) for it in inspect.signature(function).parameters.values()]
    assert str(inspect.Signature(bare)) == FUNCTIONS[name]
    assert function.__doc__


@pytest.mark.parametrize("name", MEMBERS)
def test_the_members_of_a_class(name):
    kind = getattr(difftest, name)
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    assert sorted({it for it in [*vars(kind), *fields] if not it.startswith("_")}) == MEMBERS[name].split()


@pytest.mark.parametrize("ir", ["wasm", "llvm", "dialect"])
def test_every_public_name_of_an_ir_is_in_its_manual(ir):
    words = set(re.findall(r"\w+", (Path(__file__).parents[2] / "docs" / f"{ir}.md").read_text()))
    assert set(importlib.import_module(f"difftest.ir.{ir}").__all__) - words == set()


def test_importing_the_package_imports_nothing_else():
    script = "import sys; before = {*sys.modules}; import difftest; print(*{*sys.modules} - before)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    ours = [name for name in loaded.stdout.split() if name.partition(".")[0] not in sys.stdlib_module_names]
    assert ours == ["difftest"]
