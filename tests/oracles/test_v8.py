import subprocess
import sys
from dataclasses import replace

import pytest

from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.outcomes import Trap
from difftest.model.verdicts import Agreement, Difference, Failure
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun

pytest.importorskip("py_mini_racer")

V8 = OracleSpec("v8")
COMPILERS = ("optimising", "baseline")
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
WITH_BODY = """(module (type $bytes (array (mut i8))) (type $plain (func)) (tag $tag) (memory 1)
  (table 2 funcref) (elem (i32.const 0) $other) (func $other (param i32))
  (func (export "f") {}))
(invoke "f")"""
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


def reference_run_of(text):
    return ReferenceRun(language("wasm").parse(text), RUN_LIMITS)


def follow(reference, compiler="optimising"):
    return reference.follow(Route((), V8.with_settings({"compiler": compiler})))


@pytest.mark.parametrize("compiler", COMPILERS)
def test_bits_cross_every_boundary_unchanged(compiler):
    trial = follow(reference_run_of(EVERY_BOUNDARY), compiler)
    assert trial.verdict.agreement is Agreement.AGREE
    (call,) = trial.observed.calls
    assert call.values[-1] == call.state.host_calls[0].args[0] == 0x7FA00001
    assert call.state.globals == {"2": 7 << 64 | (1 << 64) - 2, "1": 0xFFF0000000000001, "__proto__": 1}


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("trap", TRAPS)
def test_each_kind_of_trap_is_read(trap, compiler):
    (call,) = follow(reference_run_of(WITH_BODY.format(TRAPS[trap])), compiler).observed.calls
    assert trap in call.traps


@pytest.mark.parametrize(
    "body", ["try (throw $tag) catch_all rethrow 0 end", "(block (try_table (catch_all 0) (throw $tag)))"]
)
def test_either_kind_of_exceptions_runs(body):
    assert follow(reference_run_of(WITH_BODY.format(body))).verdict.agreement is Agreement.AGREE


@pytest.mark.parametrize(
    ("body", "reason"),
    [("try end try_table end", "both kinds of exceptions"), (f"(param{' i32' * 1001})", "a limit of V8")],
    ids=["mixed", "limit"],
)
def test_what_v8_refuses_by_design_is_inconclusive(body, reason):
    verdict = follow(reference_run_of(f"(module (func {body}))")).verdict
    assert verdict.agreement is Agreement.INCONCLUSIVE
    assert reason in verdict.reason


@pytest.mark.parametrize(("trap", "status"), [(Trap.INVALID_CONVERSION, 0), (Trap.UNREACHABLE, 10)])
def test_the_repro_script_judges_a_trap_of_two_possible_kinds(trap, status, tmp_path):
    reference = reference_run_of(WITH_BODY.format(TRAPS[Trap.INVALID_CONVERSION]))
    (right,) = reference.outcome.calls
    difference = Difference(Failure.WRONG_TRAP, 2, replace(right, traps=(trap,)), right)
    (tmp_path / "repro.py").write_text(V8.oracle.repro_script(reference.case, V8.options, difference))
    assert subprocess.run([sys.executable, tmp_path / "repro.py"], capture_output=True).returncode == status


def test_generated_cases_do_not_diverge():
    cases = (
        generate("wasm", SeededChoices(5, index), Profile(V8.features, quirks=V8.oracle.quirks))
        for index in range(8)
    )
    subjects = [ReferenceRun(case, FUZZ_LIMITS) for case in cases]
    found = [
        follow(reference, compiler).verdict.agreement for reference in subjects for compiler in COMPILERS
    ]
    assert Agreement.DIVERGE not in found
    assert Agreement.AGREE in found
