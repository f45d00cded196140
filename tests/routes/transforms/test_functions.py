import io
import shutil
from pathlib import Path

import pytest

from difftest.ir import llvm
from difftest.model.errors import UsageError
from difftest.routes.symptoms import symptom_of
from difftest.routes.transforms import function_transform, parse_transform
from tests.routes.transforms import subjects
from tests.routes.transforms.trying import ADD, conclusion, tried


@pytest.fixture(autouse=True)
def in_this_folder(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)
    monkeypatch.setattr("sys.stdin", io.StringIO())


OUTCOMES = {
    "keeps": "agree",
    "forgets_to_return": "invalid-output",
    "unsigns": "wrong-result",
    "raises": "crash",
    "recurses": "crash",
    "declines": "inconclusive",
}


@pytest.mark.parametrize(("name", "wanted"), OUTCOMES.items())
def test_a_function_is_judged_alike_in_a_worker_and_in_this_process(name, wanted):
    assert conclusion(f"subjects:{name}") == wanted
    assert conclusion(function_transform(getattr(subjects, name))) == wanted


def test_an_exception_is_named_by_its_site():
    assert symptom_of(tried("subjects:raises").verdict.difference).site.endswith("in raises")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("segfaults", "SIGSEGV"),
        pytest.param("exits", "exit status 3", marks=pytest.mark.slow),
        pytest.param("spins", "time limit", marks=pytest.mark.slow),
    ],
)
def test_a_function_cannot_take_difftest_down(name, reason):
    assert tried(f"subjects:{name}", engine_seconds=1).verdict.difference.observed.reason == reason


def test_a_function_gets_a_copy():
    def drop_flags(module: llvm.Module):
        for instruction in module.instructions():
            seen.extend(instruction.flags)
            instruction.flags = frozenset()

    seen, transform = [], function_transform(drop_flags)
    trial = tried(transform, ADD, ".ll")
    assert (transform.source, trial.verdict.agreement, seen) == ("llvm", "agree", ["nsw"])
    assert "nsw" not in llvm.format_module(trial.run.program)


@pytest.mark.parametrize(
    "function",
    [
        lambda module: 7,
        lambda module: "nonsense",
        lambda module: module.functions.clear(),
        lambda module: module.functions["f"].blocks[0].instructions.clear(),
        lambda module: module.functions["f"].blocks[0].instructions.insert(0, None),
    ],
)
def test_a_broken_result_is_invalid_output(function):
    assert conclusion(function_transform(function), ADD, ".ll") == "invalid-output"


def test_a_function_can_take_the_binary():
    def flip(data: bytes):
        return data.replace(b"\x41\x01\x75", b"\x41\x01\x76")

    assert conclusion(function_transform(flip)) == "wrong-result"


def test_a_flavor_is_part_of_the_name():
    transform = parse_transform("subjects:unsigns", "mini")
    assert (transform.name, transform.source) == ("subjects:unsigns{in.ll:mini}", "llvm")
    assert parse_transform(transform.name) == transform


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("absent:f", "No module named 'absent'"),
        ("subjects:absent", "has no attribute 'absent'"),
        ("subjects:os", "cannot be called with a program"),
        ("subjects:raises{in.ll}", "annotated to take a wasm Module"),
        ("subjects:unsigns{in.wasm}", "takes text"),
    ],
)
def test_a_name_that_cannot_be_used_is_refused_at_once(text, message):
    with pytest.raises(UsageError, match=message):
        parse_transform(text)


@pytest.mark.slow
def test_an_entry_point_names_a_function(tmp_path, monkeypatch):
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[difftest.transforms]\nmy-pass = subjects:unsigns\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    shutil.copy(subjects.__file__, tmp_path)
    assert conclusion("my-pass") == "wrong-result"
