"""What embedders turn on: fuel, epochs, the pool, collections, and host functions that fail or call back."""

from dataclasses import replace

import pytest

from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.verdicts import Agreement
from difftest.oracles.engine import outcome_of
from difftest.oracles.wasmtime.fuel import fuel_of
from difftest.routes.route import Route, routes_for
from difftest.routes.specs import OracleSpec
from tests.oracles.test_wasmtime import WASMTIME, reference_run_of, repro_status

ACTS = """(module
  (import "difftest" "fail" (func $fail (param i64) (result f32)))
  (import "difftest" "call" (func $call (param i32) (result i32)))
  (import "difftest" "try_call" (func $try_call))
  (global $count (export "count") (mut i32) (i32.const 0))
  (memory (export "memory") 1)
  (start $try_call_now)
  (func $try_call_now (call $try_call))
  (func (export "callback")
    (global.set $count (i32.add (global.get $count) (i32.const 1)))
    (drop (memory.grow (i32.const 1)))
    (if (i32.gt_u (global.get $count) (i32.const 2)) (then unreachable)))
  (func (export "fail") (drop (call $fail (i64.const 7))))
  (func (export "call") (result i32) (drop (call $call (i32.const 5))) (memory.size))
  (func (export "try_call") (result i32) (call $try_call) (global.get $count)))
(assert_return (invoke "call") (i32.const 3))
(assert_trap (invoke "fail") "host error")
(assert_trap (invoke "call") "unreachable")
(assert_return (invoke "try_call") (i32.const 4))
"""
THROWING = """(module
  (import "difftest" "call" (func $call))
  (import "difftest" "try_call" (func $try_call))
  (tag $tag (param i32))
  (func (export "callback") (throw $tag (i32.const 9)))
  (func (export "caught") (result i32)
    (call $try_call)
    (block $caught (result i32) (try_table (catch $tag $caught) (call $call)) (i32.const 0)))
  (func (export "uncaught") (call $call)))
(assert_return (invoke "caught") (i32.const 9))
(assert_exception (invoke "uncaught"))
(assert_return (invoke "caught") (i32.const 9))
"""
COUNTDOWN = """(module (memory (export "memory") 1) (table 9 funcref)
  (func $less (param i32) (result i32) (i32.sub (local.get 0) (i32.const 1)))
  (func (export "peek") (result i32) (i32.add (i32.load (i32.const 8)) (i32.load (i32.const 65532))))
  (func (export "f") (param i32)
    (i32.store (i32.const 8) (local.get 0))
    (loop (br_if 0 (local.tee 0 (call $less (local.get 0)))))))
(invoke "peek") (invoke "f" (i32.const 10)) (invoke "f" (i32.const 100))
"""
SETTINGS = [
    "fuel=on",
    "epoch=on",
    "epoch=callback,gc=eager",
    "allocator=pooling",
    "allocator=resident,images=off",
]


def agrees(text, spec):
    reference = reference_run_of(text)
    for call, result in zip(reference.case.calls, reference.outcome.calls, strict=True):
        assert not call.expected or replace(result, state=None) == replace(call.expected, state=None)
    return reference.follow(Route((), spec)).verdict.agreement is Agreement.AGREE


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("text", [ACTS, THROWING, COUNTDOWN], ids=["acts", "throwing", "countdown"])
def test_the_interpreter_and_wasmtime_agree(text, settings):
    assert agrees(text, OracleSpec.parse(f"wasmtime:{settings}"))


@pytest.mark.slow
@pytest.mark.parametrize("release", ["6.0.0", "11.0.0", "15.0.0", "19.0.0", "27.0.2", "32.0.0", "45.0.0"])
def test_old_releases_agree_under_each_variation(release):
    for spec in OracleSpec("wasmtime", release).matrix():
        assert agrees(ACTS, spec) and agrees(COUNTDOWN, spec), spec


def test_a_route_that_cannot_call_back_says_so():
    for route in routes_for("wasm", [OracleSpec("interp-llvm")], (), ()):
        verdict = reference_run_of(ACTS).follow(route).verdict
        assert verdict.agreement is Agreement.INCONCLUSIVE
        assert "embedder" in verdict.reason


@pytest.mark.parametrize("act", ["call", "try_call"])
def test_a_callback_that_never_ends_is_exhausted(act):
    text = (
        f'(module (import "difftest" "{act}" (func)) (func (export "callback") (call 0))) (invoke "callback")'
    )
    assert reference_run_of(text).outcome.calls[0].status is Status.EXHAUSTED


def test_fuel_is_counted_by_the_instructions_that_ran():
    _, ten, hundred = fuel_of(reference_run_of(COUNTDOWN).case)
    assert (ten.least, hundred.least) == (3 + 7 * 10, 3 + 7 * 100)
    assert hundred.checked == hundred.least - 5
    assert hundred.least < hundred.most < 2 * hundred.least


@pytest.mark.parametrize(
    ("fuel", "reason"),
    [
        ((900, 1000, 0), "too little fuel consumed"),
        ((0, 700, 0), "too much fuel consumed"),
        ((0, 1000, 2000), "not stopped by running out of fuel"),
    ],
)
def test_other_fuel_than_is_due_is_a_mismatch(fuel, reason):
    spec = OracleSpec.parse("wasmtime:fuel=on")
    request = spec.oracle.request(reference_run_of(COUNTDOWN).case, spec.options, readable=False)
    request |= {"compile_only": False, "fuel": [*request["fuel"][:-1], fuel]}
    last = outcome_of(spec.oracle.ask(request, RUN_LIMITS)).calls[-1]
    assert (last.status, last.reason) == (Status.MISMATCHED, reason)


def test_a_call_that_a_deadline_does_not_stop_is_a_mismatch():
    case = reference_run_of('(module (import "a" "b" (func)) (export "f" (func 0))) (invoke "f")').case
    spec = OracleSpec.parse("wasmtime:epoch=on")
    request = spec.oracle.request(case, spec.options, readable=False) | {"compile_only": False}
    statuses = [
        outcome_of(spec.oracle.ask(each, RUN_LIMITS)).calls[0].status
        for each in (request, request | {"reexported": []})
    ]
    assert statuses == [Status.RETURNED, Status.MISMATCHED]


def test_a_module_too_large_for_the_pool_is_no_finding():
    reference = reference_run_of(f'(module {"(table 1 funcref)" * 9} (func (export "f"))) (invoke "f")')
    verdict = reference.follow(Route((), WASMTIME.with_settings({"allocator": "pooling"}))).verdict
    assert verdict.reason.startswith("unsupported")


@pytest.mark.slow
def test_a_real_bug_of_metering_shows_in_its_script_on_its_release_only(tmp_path):
    reference = reference_run_of("""(module (table 1 2 funcref)
      (func (export "f") (param i32) (result i32) (table.grow (ref.null func) (local.get 0))))
      (invoke "f" (i32.const -1))""")
    old = OracleSpec.parse("wasmtime@48.0.0:fuel=on")
    difference = reference.follow(Route((), old)).verdict.difference
    script = old.oracle.repro_script(reference.case, old.options, difference)
    assert [repro_status(script, tmp_path, release) for release in ("48.0.0", None)] == [10, 0]
