"""The self-checking forms, run on difftest's own interpreters."""

import bisect
from dataclasses import replace

import pytest

from difftest.generators.profile import Profile, generate
from difftest.ir import wasm
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.outcomes import START_STEP, Outcome, Status
from difftest.oracles.cmd.ll import FAILED, LlvmScript
from difftest.oracles.cmd.scripts import Aspect
from difftest.oracles.cmd.wast import WastScript
from difftest.routes.compare import compare

WASM = """
(module
  (import "a" "f" (func $log (param i32 f32) (result i64)))
  (import "a" "g" (global i32))
  (memory (export "m\\"") 1)
  (global $g (export "g") (mut i64) (i64.const 0))
  (func (export "f") (param $x i32) (result i32 f32)
    (global.set $g (i64.add (call $log (i32.const 11) (f32.div (f32.const 0) (f32.const 0))) (i64.const 22)))
    (i32.store offset=900 (local.get $x) (i32.const 33))
    (f32.store (i32.const 16) (f32.sqrt (f32.const -1)))
    (i32.div_u (i32.const 44) (local.get $x))
    (f32.div (f32.const 0) (f32.const 0))))
(invoke "f" (i32.const 4))
(invoke "f" (i32.const 0))
"""
LLVM = """
@g = global { i64, float, ptr } zeroinitializer
@big = global [1100 x i8] zeroinitializer
declare i64 @difftest_host_log(i32, float)
define { i7, <2 x i32>, float } @main(i7 %x) {
  %nan = fdiv float 0.0, 0.0
  %given = call i64 @difftest_host_log(i32 11, float %nan)
  %sum = add i64 %given, 22
  store i64 %sum, ptr @g
  store float %nan, ptr getelementptr (i8, ptr @g, i64 8)
  store ptr @g, ptr getelementptr (i8, ptr @g, i64 16)
  store i8 33, ptr getelementptr (i8, ptr @big, i64 900)
  %y = add i7 %x, 44
  %a = insertvalue { i7, <2 x i32>, float } { i7 0, <2 x i32> <i32 poison, i32 55>, float 0.0 }, i7 %y, 0
  %b = insertvalue { i7, <2 x i32>, float } %a, float %nan, 2
  ret { i7, <2 x i32>, float } %b
}
; run: @main(1)
; run: @main(2)
"""
SCRIPTS = {"wasm": WastScript, "llvm": LlvmScript}


def passes(script, checks):
    text = script.text(checks)
    if script.case.ir == "wasm":
        report = wasm.run_script(text)
        assert not report.skipped
        return not report.failed
    ir = language("llvm")
    program = ir.parse(text).program
    ir.verify(program)
    result = ir.execute(program, ["case"], RUN_LIMITS, lambda _: None)
    assert result.status is Status.EXITED and result.values[0] in (0, FAILED), result
    return result.values[0] == 0


def first_failure(ir, text, old="", new=""):
    """Of a script that expects what `text` gives, but holds the program with an edit."""
    assert old in text
    case, edited = (language(ir).parse(each) for each in (text, text.replace(old, new)))
    expected = language(ir).interpret(case, FUZZ_LIMITS).results
    script = SCRIPTS[ir](replace(case, program=edited.program), expected, frozenset(SCRIPTS[ir].samples))
    checks = script.checks
    # Only an interpreter can tell what a pointer points to.
    seen = [replace(it, state=it.state and replace(it.state, insight=None)) for it in expected]
    verdict = compare(Outcome(tuple(seen)), language(ir).interpret(edited, FUZZ_LIMITS))
    has_passed = passes(script, checks)
    assert has_passed == (verdict.difference is None), "a script must judge as `compare` does"
    if has_passed:
        return None
    first = bisect.bisect_left(
        range(1, len(checks)), True, key=lambda count: not passes(script, checks[:count])
    )
    return checks[first].aspect


@pytest.mark.parametrize(
    ("ir", "old", "new", "aspect"),
    [
        ("wasm", "(f32.div (f32.const 0) (f32.const 0))", "(f32.const -nan)", None),
        ("wasm", "(f32.sqrt (f32.const -1))", "(f32.const -nan)", None),
        ("wasm", "(f32.sqrt (f32.const -1))", "(f32.const inf)", Aspect.MEMORY),
        ("wasm", "i32.const 11", "i32.const 12", Aspect.HOST_CALLS),
        ("wasm", "i64.const 22", "i64.const 23", Aspect.GLOBAL),
        ("wasm", "i32.const 44", "i32.const 48", Aspect.RESULT),
        ("wasm", "(i32.div_u", "(i32.store (i32.const 60000) (i32.const 1)) (i32.div_u", Aspect.MEMORY),
        ("wasm", "(i32.div_u", "(drop (memory.grow (i32.const 1))) (i32.div_u", Aspect.MEMORY_SIZE),
        ("wasm", "(i32.div_u", "(if (i32.eqz (local.get $x)) (then unreachable)) (i32.div_u", Aspect.RESULT),
        ("llvm", "fdiv float 0.0, 0.0", "bitcast i32 -4194304 to float", None),
        ("llvm", "i32 poison", "i32 9", None),
        ("llvm", "store ptr @g", "store ptr @big", None),
        ("llvm", "i32 55", "i32 56", Aspect.RESULT),
        ("llvm", "i32 11", "i32 12", Aspect.HOST_CALLS),
        ("llvm", "  %sum", "  call i64 @difftest_host_log(i32 11, float %nan)\n  %sum", Aspect.HOST_CALLS),
        ("llvm", "%given, 22", "%given, 23", Aspect.GLOBAL),
        ("llvm", "  %y =", "  store i8 1, ptr getelementptr (i8, ptr @big, i64 1099)\n  %y =", Aspect.GLOBAL),
    ],
)
def test_a_script_checks_what_the_reference_fixes_and_no_more(ir, old, new, aspect):
    assert first_failure(ir, {"wasm": WASM, "llvm": LLVM}[ir], old, new) == aspect


def test_a_start_that_traps_is_asserted():
    text = "(module (func $start unreachable) (start $start))"
    assert first_failure("wasm", text) is None
    assert first_failure("wasm", text, "unreachable", "nop") is Aspect.RESULT


def test_nothing_runs_after_main():
    text = """
    @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @end, ptr null }]
    declare i32 @atexit(ptr)
    define void @end() { unreachable }
    define i32 @f() { %r = call i32 @atexit(ptr @end) ret i32 %r }
    ; run: @f()
    """  # noqa: E501
    assert first_failure("llvm", text) is None


@pytest.mark.parametrize("sample", WastScript.samples.values(), ids=list(WastScript.samples))
def test_each_sample_is_a_script_that_passes(sample):
    report = wasm.run_script(sample)
    assert report.passed and not report.failed and not report.skipped


def test_a_plain_runner_gets_only_plain_assertions():
    case = wasm.parse_case("""(module (memory (export "m") 1) (global (export "g") i32 (i32.const 1))
        (func (export "nan") (result f32) (f32.sqrt (f32.const -1))) (func (export "r") (param externref)))
        (invoke "nan") (invoke "r" (ref.extern 1)) (invoke "nan")""")
    script = WastScript(case, wasm.interpret(case).results, frozenset())
    assert [check.code for check in script.checks] == ['(invoke "nan")']


@pytest.mark.slow
@pytest.mark.parametrize("ir", SCRIPTS)
@pytest.mark.parametrize("index", range(15))
def test_generated_cases_pass_their_own_checks(ir, index):
    case = generate(ir, SeededChoices("cmd", index), Profile(language(ir).features - SCRIPTS[ir].never))
    expected = [result for result in language(ir).interpret(case, FUZZ_LIMITS).results if not result.ends_run]
    if len(expected) <= START_STEP or expected[START_STEP].status is Status.THREW:
        pytest.skip("its start cannot be checked")
    script = SCRIPTS[ir](case, expected, frozenset(SCRIPTS[ir].samples))
    assert passes(script, script.checks)
