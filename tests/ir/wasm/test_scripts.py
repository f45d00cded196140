import pytest

from difftest.ir import wasm
from difftest.model.values import Open, witness
from tests.support import data_files

SCRIPTS = "wasm-testsuite/**/*.wast"
MODULE = """(module $m (func (export "one") (result f32) f32.const 1) (func (export "trap") unreachable)
    (func (export "i31") (result anyref) (ref.i31 (i32.const 0))) (global (export "g") i32 (i32.const 1)))
"""


def read(path):
    return path.read_bytes().decode()


@pytest.mark.parametrize(
    "command",
    [
        '(assert_return (invoke "one") (f32.const 1))',
        '(assert_return (invoke $m "one") (either (f32.const nan:arithmetic) (f32.const 1)))',
        '(assert_return;;a comment\n(invoke "one") (f32.const 1))',
        '(assert_return (invoke "i31") (ref.i31))',
        '(assert_return (get "g") (i32.const 1))',
        '(assert_trap (invoke "trap") "unreachable")',
        '(assert_trap (module (func unreachable) (start 0)) "unreachable")',
        '(assert_invalid (module (func (result i32))) "type mismatch")',
        '(assert_malformed (module binary "\\00asm") "unexpected end")',
        '(assert_malformed (module quote "(@a") "unclosed annotation")',
        '(register "m") (assert_unlinkable (module (import "m" "g" (global i64))) "incompatible")',
        '(module definition $d (func (export "f"))) (module instance $i $d) (assert_return (invoke $i "f"))',
    ],
)
def test_a_true_assertion_passes(command):
    assert wasm.run_script(MODULE + command) == wasm.ScriptReport(passed=1)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (
            '(assert_return (invoke "one") (f32.const 2))',
            "expected (f32.const 2), but it returned (f32.const 1.0)",
        ),
        ('(assert_return (invoke "one") (i32.const 0x3f800000))', "but it returned"),
        ('(assert_return (invoke "one") (f32.const nan:arithmetic))', "but it returned"),
        ('(assert_return (invoke "one"))', "expected nothing"),
        ('(assert_return (invoke "i31") (ref.struct))', "but it returned"),
        ('(assert_return (invoke "trap"))', "it trapped (unreachable)"),
        ('(assert_trap (invoke "trap") "integer overflow")', "but it trapped (unreachable)"),
        ('(assert_trap (invoke "one") "unreachable")', "but it returned"),
        ('(assert_exception (invoke "trap"))', "but it trapped"),
        ('(assert_invalid (module) "")', "but it is valid"),
        ('(assert_invalid (module binary "") "")', "fails otherwise"),
        ('(assert_malformed (module quote "(func (result i32))") "")', "fails otherwise"),
        ('(assert_unlinkable (module) "")', "not to link"),
        ('(module (import "nowhere" "f" (func)))', "unknown import nowhere.f"),
        ('(invoke "missing")', "no export 'missing'"),
        ("(assert_return)", "needs an action"),
    ],
)
def test_a_false_assertion_fails_with_its_line(command, message):
    report = wasm.run_script(MODULE + command)
    assert (report.passed, report.failed, report.failures[0].line) == (0, 1, 3)
    assert message in report.failures[0].message


def test_an_unknown_command_is_skipped():
    assert wasm.run_script(MODULE + "(thread $t)").skips == [(3, "unsupported: a script command (thread)")]


def test_cutting_leaves_out_what_another_module_may_have_changed():
    calls = """(assert_trap (invoke "trap") "unreachable") (assert_return (get "g") (i32.const 1))
        (register "m") (module (import "m" "g" (global i32)))
        (assert_trap (invoke $m "trap") "unreachable")"""
    (only,), left_out = wasm.cut_script(MODULE + calls)
    assert (only.line, only.call_lines, left_out) == (1, (3,), 2)
    assert only.case.calls[0].expected.traps == wasm.interpret(only.case).calls[0].traps


def is_long(script):
    path = script.values[0]
    return path.stat().st_size > 12_000 or path.name.startswith(("return_call", "memory_grow"))


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(*each.values, id=each.id, marks=[pytest.mark.slow] * is_long(each))
        for each in data_files(SCRIPTS)
    ],
)
def test_the_specification_suite(path):
    report = wasm.run_script(read(path))
    assert (report.failures, report.skips) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize("path", data_files(SCRIPTS))
def test_cases_cut_from_the_suite_hold_after_printing(path):
    for _, cut, lines in wasm.cut_script(read(path)).cases:
        results = wasm.interpret(wasm.parse_case(wasm.format_case(cut))).calls
        for call, result, line in zip(cut.calls, results, lines, strict=True):
            if expected := call.expected:
                assert result.status is expected.status, line
                assert not expected.traps or set(expected.traps) & set(result.traps), line
                for wanted, found in zip(expected.values, map(witness, result.values), strict=True):
                    assert wanted.allows(found) if isinstance(wanted, Open) else wanted == found, line


def test_cutting_copies_a_pure_function_into_its_importer():
    script = """(register "m") (module (func (export "f") (import "m" "one") (result f32)))
        (assert_return (invoke "f") (f32.const 1))"""
    (only,), left_out = wasm.cut_script(MODULE + script)
    assert left_out == 0
    assert wasm.interpret(only.case).calls[0].values == (0x3F800000,)
