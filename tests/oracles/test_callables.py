import json
import subprocess
import sys

import pytest

import difftest as api
from difftest import Trap, UnsupportedError, UsageError
from difftest.ir import wasm
from difftest.oracles.callables import _DRIVER
from difftest.process.worker import shared_worker
from difftest.routes.specs import OracleSpec
from tests.cli.conftest import difftest  # noqa: F401

TEXT = """(module (func (export "f") (param i32) (result i32) (i32.div_s (i32.const -6) (local.get 0))))
(invoke "f" (i32.const 2)) (invoke "f" (i32.const 0))"""
ENGINES = '''
import os, pathlib
import difftest
from difftest.ir import wasm

pathlib.Path(__file__).with_name("imported").touch()

@difftest.oracle("wasm", features=[])
def fragile(module, calls):
    """Right, until it meets a multiplication."""
    if any(name.endswith(".mul") for name in wasm.count_operators(module)):
        os.abort()
    for result in difftest.run(difftest.load(module, calls=calls)):
        if None in result.values:
            raise difftest.UnsupportedError("a NaN")
        yield result.trap or result.values

def undeclared(program, calls): ...
'''


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "engines.py").write_text(ENGINES)
    (info := tmp_path / "engines-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: engines\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[difftest.oracles]\nfragile = engines:fragile\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    shared_worker(_DRIVER).close()
    yield tmp_path
    shared_worker(_DRIVER).close()


@pytest.mark.parametrize(
    ("answers", "verdict", "kind"),
    [
        ([-3, Trap.DIVIDE_BY_ZERO], "agree", ""),
        ([(0xFFFFFFFD,), set(Trap)], "agree", ""),
        ([3, Trap.DIVIDE_BY_ZERO], "diverge", "wrong-result"),
        ([-3, Trap.UNREACHABLE], "diverge", "wrong-trap"),
        ([-3, Exception()], "diverge", "wrong-trap"),
        ([-3], "diverge", "crash"),
        (["-3"], "diverge", "crash"),
        ([None], "diverge", "crash"),
        (None, "diverge", "crash"),
    ],
)
def test_each_kind_of_answer(answers, verdict, kind):
    comparison = api.compare(TEXT, oracle=lambda module, calls: answers)
    assert (comparison.verdict, comparison.kind) == (verdict, kind)


@pytest.mark.parametrize(
    ("state", "place"),
    [
        ({}, ""),
        ({"globals": {"g": 1.5}}, ""),
        ({"globals": {"g": 1.5}, "memories": {"m": b"\7".ljust(65536, b"\0")}}, ""),
        ({"globals": {"g": 2.5}}, "global 'g' after @f()"),
        ({"memories": {"m": bytearray(65536)}}, "'m' at byte 0 after @f()"),
        ({"globals": {"m": 0}}, "@f()"),
    ],
)
def test_a_snapshot_has_what_it_names_compared(state, place):
    text = """(module (memory (export "m") 1) (global (export "g") f32 (f32.const 1.5))
        (func (export "f") (i32.store8 (i32.const 0) (i32.const 7))))"""
    comparison = api.compare(text, oracle=lambda module, calls: [api.Snapshot(None, **state)])
    assert (bool(comparison), comparison.place) == (not place, place)


def test_the_annotation_picks_the_form():
    def of_bytes(program: bytes, calls):
        raise UnsupportedError(repr(program[:4]))

    def of_text(program: str, calls):
        raise UnsupportedError(program[:7])

    def of_module(program, calls):
        raise UnsupportedError(f"{isinstance(program, wasm.Module)} {calls[0]}")

    reasons = [api.run(TEXT, oracle=it)[0].reason for it in (of_bytes, of_text, of_module)]
    assert reasons == ["b'\\x00asm'", "(module", "True Call(function='f', args=(2,))"]


@pytest.mark.parametrize(
    "text",
    [
        '(func (export "f") (drop (v128.const i64x2 0 0)))',
        '(import "host" "g" (func)) (func (export "f"))',
        '(func $s unreachable) (start $s) (func (export "f"))',
    ],
)
def test_it_is_spared_what_it_cannot_be_expected_to_run(text):
    oracle = api.oracle("wasm", features=[])(lambda module, calls: 1 / 0)
    assert api.compare(text, oracle=oracle).verdict == "inconclusive"


def test_an_oracle_of_another_ir_is_not_blamed_for_a_trap_that_it_cannot_report():
    @api.oracle("llvm")
    def returning(module, calls):
        yield from (result.values or 0 for result in api.run(api.load(module, calls=calls)))

    assert api.compare(TEXT, oracle=returning).verdict != "diverge"


def test_a_function_is_told_from_a_spec_with_options(project):
    assert OracleSpec.named("wasmtime:opt=none").settings == (("opt", "none"),)
    for text, words in [
        ("wasmtime:opt", "not of the form"),
        ("engines:missing", "cannot load"),
        ("engines:undeclared", "say which IR"),
        ("fragile@1.0", "no release or options"),
    ]:
        with pytest.raises(UsageError, match=words):
            OracleSpec.named(text)


@pytest.mark.parametrize("name", ["engines:fragile", "fragile"])
def test_stored_text_imports_nothing(project, name):
    with pytest.raises(UsageError, match=f"--oracle {name}"):
        OracleSpec.parse(name)
    assert not (project / "imported").exists()


def test_a_crash_of_an_entry_point_is_a_divergence(project):
    assert api.compare(TEXT, oracle="fragile")
    crash = api.compare(TEXT.replace("div_s", "mul"), oracle="fragile")
    assert (crash.kind, crash.observed, crash.blame) == ("crash", "crashed: SIGABRT", "fragile")
    assert "engines" not in sys.modules


@pytest.mark.slow
def test_a_finding_is_replayed_only_when_the_function_is_named_again(project, difftest):  # noqa: F811
    oracle = ("--oracle", "engines:fragile")
    assert (
        difftest(
            "fuzz", *oracle, "--ir", "wasm", "--seed", 1, "--max-findings", 1, "-j", 1, "--out", "out"
        ).status
        == 1
    )
    folder = next((project / "out" / "findings").iterdir())
    assert json.loads((folder / "finding.json").read_text())["instructions"] <= 4  # one may be to call
    (project / "imported").unlink()
    shared_worker(_DRIVER).close()
    refusal = difftest("run", folder)
    assert (refusal.status, "--oracle engines:fragile" in refusal.err) == (2, True)
    difftest("fuzz", "--oracle", "interp-wasm", "--cases", 1, "-j", 1, "--known", "out", "--out", "later")
    assert not (project / "imported").exists()
    assert difftest("run", folder, *oracle).status == 1
    assert subprocess.run([sys.executable, folder / "repro.py"], capture_output=True).returncode == 10
