import json
import subprocess
import sys
from pathlib import Path

import pytest

SHIFT = """(module (func (export "f") (param i32) (result i32)
  local.get 0
  i32.const 1
  i32.shr_s))
(assert_return (invoke "f" (i32.const 8)) (i32.const 4))
(assert_return (invoke "f" (i32.const -8)) (i32.const -4))
"""
WRONG_SHIFT = "sed s/shr_s/shr_u/ {in.wat}"


def saved(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_a_right_engine_agrees_under_every_setting(difftest):
    ran = difftest("run", saved("a.wast", SHIFT), "--json")
    routes = json.loads(ran.out)["cases"][0]["routes"]
    assert ran.status == 0
    assert {route["verdict"] for route in routes} == {"agree"}
    assert "wasmtime:backend=pulley" in [route["route"] for route in routes]


def test_the_first_difference_is_pointed_at(difftest):
    ran = difftest("run", saved("a.wast", SHIFT), "--transform", WRONG_SHIFT)
    assert ran.status == 1
    assert [line.split()[1] for line in ran.out.splitlines() if line.strip().startswith(">")] == ["@f(-8)"]
    assert "@f(-8): expected -4, observed 2147483644" in ran.out


def test_a_program_with_no_calls_gets_boundary_arguments(difftest):
    program = SHIFT[: SHIFT.index("(assert")]
    assert difftest("run", saved("a.wat", program), "--transform", WRONG_SHIFT).status == 1


def test_a_wrong_stated_result_fails_the_check(difftest):
    ran = difftest("run", saved("a.wast", SHIFT.replace("const 4", "const 5")), "--oracle", "interp-wasm")
    assert ran.status == 1
    assert "the file expects 5, but the reference gives 4" in ran.out


def test_an_undefined_program_compares_nothing(difftest):
    program = "define i8 @f(i8 %x) {\n  %q = udiv i8 1, %x\n  ret i8 %q\n}\n; run: @f(0)\n"
    ran = difftest("run", saved("a.ll", program), "--oracle", "interp-dialect")
    assert ran.status == 3
    assert "reference undefined" in ran.out


def test_a_lone_carriage_return_ends_a_comment(difftest):
    program = "; one\rdefine i8 @f() {\r  ret i8 1\r}\r; run: @f() == 2\r"
    assert difftest("run", saved("a.ll", program), "--oracle", "interp-llvm").status == 1


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(difftest):
    clean = difftest("run", saved("a.wast", SHIFT), "--oracle", "interp-wasm")
    windows = b"\xef\xbb\xbf" + (";; café\n" + SHIFT).replace("\n", "\r\n").encode()
    assert difftest("run", saved("a.wast", windows), "--oracle", "interp-wasm") == clean


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.wat", "(module\n  (func i32.bogus))", "a.wat:2:9: "),
        ("a.wat", "(module (func (result i32) i64.const 1))", "a.wat: function 0"),
        ("a.wasm", b"\0asm\1\0\0\0\1\x7f", "a.wasm: byte 0x"),
        ("a.wat", "(module)".encode("utf-16"), "a.wat:1: the text is not UTF-8"),
        ("a.ll", "define i8 @f() {\n  ret i8 %nowhere\n}", "a.ll:2:"),
        ("a.mlir", "func.func @f( {", "a.mlir:1:"),
        ("a.txt", "", "a.txt: cannot tell the format"),
    ],
)
def test_bad_input_gets_one_line(difftest, name, content, message):
    ran = difftest("run", saved(name, content))
    assert ran.status == 2
    assert ran.err.startswith(f"difftest: {message}")
    assert ran.err.count("\n") == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "missing.wat"], "missing.wat: No such file"),
        (["run", "a.wast", "--oracle", "wasmtim"], "unknown oracle 'wasmtim'"),
        (["run", "a.wast", "--oracle", "wasmtime:opt=fast"], "choose from speed, none, size"),
        (["run", "a.wast", "--oracle", "wasmtime@5.0.0"], "supported from release 6.0.0"),
        (["run", "a.wast", "--oracle", "wasmtime@../x"], "not a release number"),
        (["run", "a.wast", "--oracle", "wasmtime@20.0.0:backend=winch"], "20.0.0 has no backend=winch"),
        (["run", "a.wast", "--transform", "cat"], "needs one of {in.wasm}"),
        (["run", "a.wast", "--via", "cobol"], "unknown IR 'cobol'"),
        (["fuzz", "--time", "soon"], "not a length of time"),
        (["fuzz", "--ir", "wasm", "--features", "smid"], "unknown feature 'smid'"),
    ],
)
def test_bad_usage_names_the_cause(difftest, words, message):
    saved("a.wast", SHIFT)
    ran = difftest(*words)
    assert (ran.status, message in ran.err) == (2, True), ran.err


@pytest.mark.parametrize(
    ("transform", "kind"),
    [("sed s/i32.shr_s/i64.shr_s/ {in.wat}", "invalid-output"), ("false {in.wasm}", "crash")],
)
def test_a_transform_can_fail_in_other_ways(difftest, transform, kind):
    ran = difftest("run", saved("a.wast", SHIFT), "--transform", transform, "--json")
    assert json.loads(ran.out)["cases"][0]["routes"][0]["kind"] == kind


@pytest.mark.parametrize("ir", ["wasm", "llvm", "dialect"])
def test_generated_files_state_their_own_results(difftest, ir):
    assert difftest("gen", "--ir", ir, "--seed", 3, "--count", 2, "-o", "cases").status == 0
    assert difftest("run", *Path("cases").iterdir(), "--oracle", f"interp-{ir}").status == 0


@pytest.mark.parametrize("out", ["b.ll", "b.mlir"])
def test_a_lowered_case_keeps_its_calls_and_reports_its_traps(difftest, out):
    trapping = SHIFT.replace("const 1\n  i32.shr_s", "const 0\n  i32.div_s").replace(
        "assert_return", "assert_trap"
    )
    trapping = trapping.replace("(i32.const 4)", '"integer divide"').replace(
        "(i32.const -4)", '"integer divide"'
    )
    ir = "llvm" if out == "b.ll" else "dialect"
    assert difftest("lower", saved("a.wast", trapping), "--to", ir, "-o", out).status == 0
    assert "(-8) == trap(divide-by-zero)" in Path(out).read_text()
    assert difftest("run", out, "--oracle", "llvmlite:opt=2,codegen=2,cpu=host").status == 0


def test_exec_gives_mains_output_and_status(difftest):
    program = """declare i32 @puts(ptr)
    define i32 @main(i32 %argc, ptr %argv) {
      %at = getelementptr ptr, ptr %argv, i64 1
      %first = load ptr, ptr %at
      call i32 @puts(ptr %first)
      ret i32 %argc
    }"""
    assert difftest("exec", saved("a.ll", program), "--hello", "x")[:2] == (3, "--hello\n")


@pytest.mark.parametrize("route", [[], ["--oracle", "wasmtime"], ["--oracle", "interp-dialect"]])
def test_wast_counts_assertions(difftest, route):
    ran = difftest("wast", saved("a.wast", SHIFT.replace("const 4", "const 5")), *route)
    assert (ran.status, ran.out.splitlines()[-1]) == (1, "1 passed, 1 failed, 0 skipped")
    assert ran.out.startswith("a.wast:5: ")


NEEDS_GC = '(module (func (export "g") (result i32) (i31.get_u (ref.i31 (i32.const 1)))))\n'
ABOUT_GC = '(assert_return (invoke "g") (i32.const 1))\n'


@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        (SHIFT + NEEDS_GC + 2 * ABOUT_GC, 0, "6 passed, 0 failed, 2 skipped"),
        (SHIFT + NEEDS_GC + 3 * ABOUT_GC, 3, "winch: too little was tested, 2 of 5 assertions"),
        ('(assert_invalid (module (func (result i32))) "type mismatch")', 3, "0 of 0 assertions"),
    ],
    ids=["half", "under half on one route", "nothing"],
)
def test_wast_passes_only_if_each_route_is_tested(difftest, script, status, said):
    routes = ["--oracle", "wasmtime", "--oracle", "wasmtime:backend=winch"]
    ran = difftest("wast", saved("a.wast", script), *routes, "--jobs", "1")
    assert (ran.status, said in ran.out) == (status, True)


def test_help_imports_no_engine():
    code = (
        "import sys, difftest.cli.main; sys.exit(bool({'wasmtime', 'llvmlite', 'xdsl'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
