import os
import subprocess
import sys

import pytest
from packaging.version import Version

from difftest.campaign.policies import policy_for
from difftest.corpus.entries import shipped_corpus
from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.outcomes import Outcome, Result, Status
from difftest.model.verdicts import Agreement, Failure
from difftest.process.releases import install_release
from difftest.routes.compare import compare
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun

WASMTIME = OracleSpec("wasmtime")
EVERY_BOUNDARY = """(module
  (import "host" "exchange" (func $host (param f32 v128) (result f32 i64)))
  (import "host" "memory" (memory 1))
  (import "host" "zero" (global $zero i32))
  (global $lanes (export "lanes") (mut v128) (v128.const i64x2 0 0))
  (export "memory" (memory 0))
  (func (export "f") (param f32 v128) (result f32 i64 f32)
    (global.set $lanes (local.get 1))
    (f32.store offset=4100 (global.get $zero) (local.get 0))
    (call $host (local.get 0) (local.get 1))
    (local.get 0))
  (func (export "divide") (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0))))
(invoke "f" (f32.const nan:0x200001) (v128.const i64x2 -2 7))
(invoke "divide" (i32.const 0))
"""
DIVISION = """(module (func (export "f") (param i32) (result i32)
  (i32.div_s (local.get 0) (i32.const 0x80000000))))
(invoke "f" (i32.const 0x80000000))"""


def reference_run_of(text):
    return ReferenceRun(language("wasm").parse(text), RUN_LIMITS)


def repro_status(script, tmp_path, release=None):
    (tmp_path / "repro.py").write_text(script)
    path = {"PYTHONPATH": str(install_release("wasmtime", Version(release)))} if release else {}
    return subprocess.run(
        [sys.executable, tmp_path / "repro.py"], env=os.environ | path, capture_output=True
    ).returncode


def check_every_boundary(spec):
    trial = reference_run_of(EVERY_BOUNDARY).follow(Route((), spec))
    assert trial.verdict.agreement is Agreement.AGREE
    stored, divided = trial.observed.calls
    assert stored.values[2] == stored.state.memories["memory"].load(4100, 4) == 0x7FA00001
    assert stored.state.host_calls[0].args == (0x7FA00001, stored.state.globals["lanes"])
    assert divided.traps == ("divide-by-zero",)


@pytest.mark.parametrize("spec", WASMTIME.matrix(frozenset({"simd"})), ids=str)
def test_bits_cross_every_boundary_unchanged(spec):
    check_every_boundary(spec)


@pytest.mark.slow
@pytest.mark.parametrize("release", ["6.0.0", "11.0.0", "19.0.0", "27.0.2", "38.0.0", "45.0.0"])
def test_bits_cross_every_boundary_of_old_releases(release):
    check_every_boundary(OracleSpec("wasmtime", release))


def test_each_call_has_its_own_snapshot_of_every_byte():
    reference = reference_run_of("""(module (memory (export "m") 0)
      (func (export "grow") (drop (memory.grow (i32.const 1))))
      (func (export "put") (param i32 i32) (i32.store (local.get 0) (local.get 1))))
      (invoke "grow") (invoke "put" (i32.const 1022) (i32.const -1))
      (invoke "put" (i32.const 0) (i32.const 0))
      (invoke "grow") (invoke "put" (i32.const 131068) (i32.const 7))
      (invoke "put" (i32.const 1022) (i32.const 0))""")
    for outcome in (reference.outcome, reference.follow(Route((), WASMTIME)).observed):
        regions = [call.state.memories["m"] for call in outcome.calls]
        assert [region.size // 65536 for region in regions] == [1, 1, 1, 2, 2, 2]
        assert [sorted(region.chunks) for region in regions] == [
            [],
            *[[0, 1024]] * 3,
            [0, 1024, 130048],
            [130048],
        ]
        assert [region.load(1022, 4) for region in regions] == [0, *[0xFFFFFFFF] * 4, 0]


@pytest.mark.parametrize("seed", range(12))
def test_generated_cases_agree(seed):
    spec = policy_for(WASMTIME.oracle).complete(WASMTIME, SeededChoices(seed), frozenset())
    case = generate("wasm", SeededChoices(seed), Profile(spec.features, size=60))
    assert ReferenceRun(case, FUZZ_LIMITS).follow(Route((), spec)).verdict.agreement is Agreement.AGREE


def test_a_feature_that_a_release_lacks_is_no_finding_and_installs_nothing():
    reference = reference_run_of('(module (func (export "f") (drop (ref.i31 (i32.const 1))))) (invoke "f")')
    verdict = reference.follow(Route((), OracleSpec("wasmtime", "6.0.1"))).verdict
    assert verdict.agreement is Agreement.INCONCLUSIVE
    assert verdict.reason.startswith("unsupported: ")


@pytest.mark.skipif(WASMTIME.oracle.version != "51.0.0", reason="a bug of 51.0.0")
def test_an_instruction_with_no_lowering_is_a_rejection():
    reference = reference_run_of((shipped_corpus() / "wasmtime/pulley-byte-rotation.wast").read_text())
    verdict = reference.follow(Route((), OracleSpec.parse("wasmtime:backend=pulley"))).verdict
    assert verdict.difference.failure is Failure.REJECTED
    assert verdict.difference.observed.reason == "no lowering for rotl"


def test_endless_recursion_is_inconclusive():
    trial = reference_run_of('(module (func $f (export "f") (call $f))) (invoke "f")').follow(
        Route((), WASMTIME)
    )
    assert trial.verdict.agreement is Agreement.INCONCLUSIVE


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("i32.div_u", "i32.add"),
        ("offset=4100", "offset=4104"),
        ("$lanes (local.get 1)", "$lanes (v128.const i64x2 1 1)"),
    ],
)
def test_a_repro_script_tells_right_from_wrong(tmp_path, right, wrong):
    reference, other = (
        reference_run_of(EVERY_BOUNDARY),
        reference_run_of(EVERY_BOUNDARY.replace(right, wrong)),
    )
    difference = compare(reference.outcome, other.outcome).difference
    scripts = [
        WASMTIME.oracle.repro_script(it.case, WASMTIME.options, difference) for it in (reference, other)
    ]
    assert [repro_status(script, tmp_path) for script in scripts] == [0, 10]


def test_names_in_a_repro_script_stay_text(tmp_path):
    name = r"'''\22\22\22\5c\0aimport os; os._exit(5)"
    reference = reference_run_of(
        f'(module (func (export "{name}") (result i32) (i32.const 1))) (invoke "{name}")'
    )
    difference = compare(reference.outcome, Outcome((Result(), Result(), Result(Status.CRASHED)))).difference
    assert (
        repro_status(WASMTIME.oracle.repro_script(reference.case, WASMTIME.options, difference), tmp_path)
        == 0
    )


@pytest.mark.slow
def test_a_real_bug_shows_on_its_release_only(tmp_path):
    reference, old = reference_run_of(DIVISION), OracleSpec("wasmtime", "38.0.0")
    difference = reference.follow(Route((), old)).verdict.difference
    script = old.oracle.repro_script(reference.case, old.options, difference)
    assert [repro_status(script, tmp_path, release) for release in ("38.0.0", None)] == [10, 0]
