"""What every Wasm engine's oracle must do, under each of its compilers. A missing engine is skipped."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.outcomes import Status, Trap
from difftest.model.verdicts import Agreement, Difference, Failure, Part
from difftest.oracles.capabilities.wasm import SAMPLES
from difftest.oracles.engine import Engine
from difftest.oracles.registry import load_oracle, oracle_names
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun

QUICK = ["wasmtime", "v8", "spidermonkey", "jsc", "wasmer"]
SLOW = [
    *("wasmtime:backend=winch", "wasmtime:backend=pulley", "v8:compiler=baseline"),
    *("spidermonkey:compiler=baseline", "jsc:tier=bbq", "jsc:tier=ipint", "jsc:tier=mixed"),
    *("wasmer:backend=llvm", "wasmer:backend=singlepass"),
    *("wasmtime-aarch64", "wasmtime-aarch64:backend=winch"),
]
EVERY_BOUNDARY = """(module
  (type $pair (sub (struct (field (ref null $pair)))))
  (import "host" "twice" (func $host (param f32 v128 (ref $pair)) (result f32 anyref v128)))
  (import "host" "twice" (global $zero i32))
  (import "host" "memory" (memory 1))
  (global $lanes (export "2") (mut v128) (v128.const i64x2 0 0))
  (global $nan (export "1") (mut f64) (f64.const -nan:0x1))
  (global $kept (export "__proto__") (mut (ref null $pair)) (ref.null $pair))
  (export "mémoire" (memory 0))
  (func (export "f") (param f32 v128 exnref) (result f32 anyref v128 f32)
    (global.set $lanes (local.get 1))
    (global.set $kept (struct.new_default $pair))
    (f32.store offset=4100 (global.get $zero) (local.get 0))
    (call $host (local.get 0) (local.get 1) (struct.new_default $pair))
    (local.get 0)))
(invoke "f" (f32.const nan:0x200001) (v128.const i64x2 -2 7) (ref.null exn))
"""
SCALAR_BOUNDARIES = """(module
  (import "host" "twice" (func $host (param i64 f32) (result f64)))
  (import "host" "twice" (global $zero i32))
  (import "host" "memory" (memory 1))
  (global $nan (export "\\"1") (mut f64) (f64.const -nan:0x1))
  (export "mémoire" (memory 0))
  (start $fill) (func $fill (memory.fill (i32.const 65000) (i32.const 7) (i32.const 536)))
  (func (export "f") (param f32 i64 externref) (result f32)
    (f32.store offset=4100 (global.get $zero) (local.get 0))
    (f64.store (i32.const 8) (call $host (local.get 1) (local.get 0)))
    (drop (memory.grow (i32.const 1)))
    (local.get 0)))
(invoke "f" (f32.const nan:0x200001) (i64.const -2) (ref.null extern))
"""
WITH_BODY = """(module {} (type $plain (func)) (memory 1)
  (table 2 funcref) (elem (i32.const 0) $other) (func $other (param i32))
  (func (export "f") {}))
(invoke "f") (invoke "f")"""
COUNTER = """(module (memory (export "m") 1) (global $count (export "g") (mut i64) (i64.const 0))
  (func (export "f") (param i32) (result f32)
    (global.set $count (i64.add (global.get $count) (i64.const -1)))
    (i32.store (i32.const 8) (i32.div_u (i32.const 6) (local.get 0)))
    (f32.const 1)))
(invoke "f" (i32.const 0)) (invoke "f" (i32.const 2))"""
TRAPS = {
    Trap.UNREACHABLE: "unreachable",
    Trap.DIVIDE_BY_ZERO: "(drop (i32.rem_u (i32.const 1) (i32.const 0)))",
    Trap.INTEGER_OVERFLOW: "(drop (i32.trunc_f32_s (f32.const inf)))",
    Trap.INVALID_CONVERSION: "(drop (i32.trunc_f32_s (f32.const nan)))",
    Trap.MEMORY_OUT_OF_BOUNDS: "(drop (i32.load (i32.const -1)))",
    Trap.TABLE_OUT_OF_BOUNDS: "(call_indirect (type $plain) (i32.const 2))",
    Trap.NULL_TABLE_ENTRY: "(call_indirect (type $plain) (i32.const 1))",
    Trap.SIGNATURE_MISMATCH: "(call_indirect (type $plain) (i32.const 0))",
    Trap.NULL_REFERENCE: "(call_ref $plain (ref.null $plain))",
    Trap.CAST_FAILURE: "(drop (ref.cast (ref i31) (ref.null any)))",
    Trap.ARRAY_OUT_OF_BOUNDS: "(drop (array.get_u $bytes (array.new_fixed $bytes 0) (i32.const 0)))",
    Trap.UNALIGNED_ATOMIC: "(drop (i32.atomic.load (i32.const 1)))",
    Trap.UNSHARED_WAIT: "(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 0)))",
}


@pytest.fixture(params=[*QUICK, *(pytest.param(text, marks=pytest.mark.slow) for text in SLOW)])
def spec(request):
    try:
        spec = OracleSpec.parse(request.param)
        spec.oracle.prepare()
    except UsageError as error:
        pytest.skip(str(error))
    return spec


def reference_run_of(text):
    return ReferenceRun(language("wasm").parse(text), RUN_LIMITS)


def follow(spec, text):
    reference = reference_run_of(text)
    if not reference.features <= spec.features:
        pytest.skip(f"{spec} lacks a feature")
    return reference.follow(Route((), spec))


def with_body(body):
    types = "(type $bytes (array (mut i8)))" * ("$bytes" in body) + "(tag $tag)" * ("$tag" in body)
    return WITH_BODY.format(types, body)


def test_every_wasm_engine_is_tested_here():
    oracles = map(load_oracle, oracle_names())
    engines = {it.name for it in oracles if isinstance(it, Engine) and it.ir == "wasm"}
    assert engines == {text.partition(":")[0] for text in QUICK + SLOW}


def test_bits_cross_every_boundary_unchanged(spec):
    trial = follow(spec, SCALAR_BOUNDARIES)
    assert trial.verdict.agreement is Agreement.AGREE
    (call,) = trial.observed.calls
    assert call.values[0] == call.state.host_calls[0].args[1] == 0x7FA00001
    assert call.state.globals == {'"1': 0xFFF0000000000001}
    assert call.state.memories["mémoire"].read(65535, 2) == b"\7\0"


def test_vectors_and_objects_cross_them_too(spec):
    trial = follow(spec, EVERY_BOUNDARY)
    assert trial.verdict.agreement is Agreement.AGREE
    assert trial.observed.calls[0].state.globals["2"] == 7 << 64 | (1 << 64) - 2


def test_each_kind_of_trap_is_read_and_the_instance_goes_on(spec):
    for trap, body in [*TRAPS.items(), (Trap.NULL_REFERENCE, "(throw_ref (ref.null exn))")]:
        reference = reference_run_of(with_body(body))
        if reference.features <= spec.features:
            calls = reference.follow(Route((), spec)).observed.calls
            assert [trap in call.traps for call in calls] == [True, True], trap


@pytest.mark.parametrize(
    "body",
    [
        "try (throw $tag) catch_all rethrow 0 end",
        "(block (try_table (catch_all 0) (throw $tag))) (throw $tag)",
    ],
)
def test_an_uncaught_exception_is_read(spec, body):
    assert [call.status for call in follow(spec, with_body(body)).observed.calls] == [Status.THREW] * 2


@pytest.mark.parametrize(
    "fields",
    [
        "(func $start unreachable) (start $start)",
        '(memory 0) (data (i32.const 0) "a")',
        "(table 0 funcref) (elem (i32.const 0) 0) (func)",
    ],
)
def test_a_trap_at_the_start_is_read(spec, fields):
    assert follow(spec, f"(module {fields})").verdict.agreement is Agreement.AGREE


def test_a_limit_of_the_engine_is_no_divergence(spec):
    trial = follow(spec, f"(module (func (param{' i32' * 1001})))")
    assert trial.verdict.agreement is Agreement.INCONCLUSIVE
    assert [result.status for result in trial.observed.results] == [Status.UNSUPPORTED]  # while compiling


def test_an_engine_that_refuses_mixed_exceptions_does_so_by_design(spec):
    verdict = follow(spec, with_body("try end try_table end")).verdict
    assert verdict.agreement is (Agreement.INCONCLUSIVE if spec.oracle.quirks else Agreement.AGREE)


def test_a_full_stack_is_exhaustion(spec):
    case = language("wasm").parse(with_body("(call 1) (call 1)"))
    outcome = spec.oracle.run(case, spec.options, FUZZ_LIMITS, compile_only=False)
    assert outcome.calls[0].status is Status.EXHAUSTED


@pytest.mark.slow
def test_a_hang_is_stopped_and_the_next_case_runs(spec):
    assert follow(spec, COUNTER).verdict.agreement is Agreement.AGREE
    case = language("wasm").parse(with_body("(loop (br 0))"))
    outcome = spec.oracle.run(case, spec.options, replace(FUZZ_LIMITS, engine_seconds=1), compile_only=False)
    assert outcome.results[-1].status is Status.HUNG
    assert follow(spec, COUNTER).verdict.agreement is Agreement.AGREE


@pytest.mark.slow
def test_it_compiles_each_feature_that_it_claims(spec):
    for feature in spec.features & SAMPLES.keys():
        for sample in SAMPLES[feature]:
            case = language("wasm").parse(f"(module {sample})")
            (result,) = spec.oracle.run(case, spec.options, RUN_LIMITS, compile_only=True).results
            assert result.status in (Status.RETURNED, Status.UNSUPPORTED), (feature, result)


@pytest.mark.slow
@pytest.mark.parametrize(("count", "status"), [(-2, 0), (-1, 10)])
def test_the_repro_script_needs_no_difftest_and_judges_the_engine(spec, count, status, tmp_path):
    reference = reference_run_of(COUNTER)
    right = reference.outcome.calls[1]
    difference = Difference(Failure.WRONG_RESULT, 3, right, right, Part.GLOBAL, "g", 0, count % 2**64)
    script = spec.oracle.repro_script(reference.case, spec.options, difference)
    assert "from difftest" not in script
    (tmp_path / "repro.py").write_text(script)
    assert subprocess.run([sys.executable, tmp_path / "repro.py"], capture_output=True).returncode == status


@pytest.mark.parametrize("error", [0, 1])
@pytest.mark.parametrize(
    ("text", "step", "part", "name", "index", "value", "forms"),
    [
        (COUNTER, 3, Part.VALUE, "", 0, 0x3F800000, 2),
        (COUNTER, 3, Part.GLOBAL, "g", 0, 2**64 - 2, 2),
        (COUNTER, 3, Part.MEMORY, "m", 8, 3, 2),
        (SCALAR_BOUNDARIES, 2, Part.MEMORY_SIZE, "mémoire", 0, 2 << 16, 1),
    ],
    ids=["value", "global", "memory", "size"],
)
@pytest.mark.skipif(not shutil.which("jsc"), reason="needs jsc")
def test_a_stock_script_fails_if_the_value_is_another(
    text, step, part, name, index, value, forms, error, tmp_path
):
    reference, spec = reference_run_of(text), OracleSpec("jsc")
    right = reference.outcome.results[step]
    difference = Difference(Failure.WRONG_RESULT, step, right, right, part, name, index, value + error)
    stocks = spec.oracle.stock(reference.case, spec.options, difference)
    assert len(stocks) == forms
    for stock in stocks:
        (tmp_path / "in.js").write_text(stock.script)
        done = subprocess.run(
            stock.run.replace("{in.js}", "in.js").split(), cwd=tmp_path, capture_output=True
        )
        assert (done.returncode != 0) == (b"Error: expected" in done.stdout) == bool(error)


@pytest.mark.slow
def test_generated_cases_are_compared(spec):
    profile = Profile(spec.features, quirks=spec.oracle.quirks)
    cases = (generate("wasm", SeededChoices(5, index), profile) for index in range(12))
    found = [ReferenceRun(case, FUZZ_LIMITS).follow(Route((), spec)).verdict.agreement for case in cases]
    assert found.count(Agreement.AGREE) > len(found) / 2  # the others may meet real bugs
