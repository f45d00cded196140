import subprocess
import sys

import pytest

from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.hosts import host_value
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Result, Status, Trap
from difftest.model.state import HostCall
from difftest.model.verdicts import Difference, Failure, Part
from difftest.oracles.llvmlite.engine import REQUIRED_PASSES
from difftest.oracles.registry import load_oracle

OLD_RELEASES = [pytest.param(release, marks=pytest.mark.slow) for release in ("0.43.0", "0.44.0", "0.45.1")]


@pytest.fixture(params=[None, *OLD_RELEASES])
def oracle(request):
    return load_oracle("llvmlite", request.param)


def case_of(text, *calls):
    program = language("llvm").parse(text).program
    return Case("llvm", program, tuple(Call(name, tuple(args)) for name, *args in calls))


def run(oracle, text, *calls, **options):
    return oracle.run(case_of(text, *calls), oracle.with_defaults(options), FUZZ_LIMITS, compile_only=False)


@pytest.mark.parametrize("options", [{}, {"opt": "none", "codegen": "0", "cpu": "x86-64"}], ids=str)
def test_every_kind_of_value_keeps_its_bits(oracle, options):
    samples = {
        "i1": [1],
        "i11": [0x7FD],
        "i200": [(1 << 199) + 5],
        "half": [0x3C01],
        "float": [0x7FA00001],
        "double": [0xFFF0000000000001],
        "fp128": [0x7FFF << 112 | 1],
        "<5 x i1>": [0b10110],
        "<3 x i11>": [0x1_2345_6789],
        "<16 x float>": [0x7FA00001 << 480 | 0x7F800001],
        "{ i8, [2 x i64], { float }, i33 }": [200, 1 << 63, 3, 0x7FA00001, 1 << 32],
    }
    text = "".join(
        f"define {type} @f{index}({type} %unused, {type} %x) {{\n ret {type} %x\n}}\n"
        for index, type in enumerate(samples)
    )
    calls = [(f"f{index}", *[0] * len(bits), *bits) for index, bits in enumerate(samples.values())]
    assert [list(result.values) for result in run(oracle, text, *calls, **options).calls] == [
        *samples.values()
    ]


def test_the_caller_follows_the_callees_convention_and_extensions(oracle):
    text = """
    %pair = type { i32, i32 }
    define fastcc %pair @f(i8 signext %a, i8 zeroext %b) "target-cpu"="knl" {
      %x = sext i8 %a to i32
      %y = zext i8 %b to i32
      %p = insertvalue %pair undef, i32 %x, 0
      %q = insertvalue %pair %p, i32 %y, 1
      ret %pair %q
    }"""
    assert run(oracle, text, ("f", 0x80, 0x80)).calls[0].values == (0xFFFFFF80, 0x80)


def test_globals_are_observed_after_the_constructors_and_each_call(oracle):
    text = """
    @count = global i32 1
    @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
      { i32, ptr, ptr } { i32 9, ptr @double, ptr null }, { i32, ptr, ptr } { i32 2, ptr @next, ptr null }]
    define internal void @double() {
      %old = load volatile i32, ptr @count
      %new = mul i32 %old, 2
      store i32 %new, ptr @count
      ret void
    }
    define void @next() {
      %old = load volatile i32, ptr @count
      %new = add i32 %old, 1
      store i32 %new, ptr @count
      ret void
    }"""
    steps = run(oracle, text, ("next",)).results[1:]
    assert [step.state.memories["count"].load(0, 4) for step in steps] == [4, 5]


def test_host_calls_are_logged_and_answered(oracle):
    text = """
    declare i11 @difftest_host_ask(float, <2 x i8>)
    define i11 @f(float %x) {
      %r = call i11 @difftest_host_ask(float %x, <2 x i8> <i8 1, i8 2>)
      ret i11 %r
    }"""
    first, second = run(oracle, text, ("f", 0x7FA00001), ("f", 0)).calls
    assert first.state.host_calls == (HostCall("difftest_host_ask", (0x7FA00001, 0x0201)),)
    assert first.values + second.values == (host_value(0, 11), host_value(1, 11))


ENDINGS = """
@format = private constant [4 x i8] c"%d\\0A\\00"
declare i32 @printf(ptr, ...)
declare i32 @atexit(ptr)
declare void @exit(i32)
declare void @_Exit(i32)
declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare void @abort()
declare void @llvm.trap()
define void @say(i32 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %x)
  ret void
}
define internal void @goodbye() {
  call void @say(i32 99)
  ret void
}
define void @leave() {
  call i32 @atexit(ptr @goodbye)
  call void @exit(i32 3)
  unreachable
}
define internal void @say_address(ptr %p) {
  %x = ptrtoint ptr %p to i32
  call void @say(i32 %x)
  call void @_Exit(i32 4)
  unreachable
}
define void @leave_early() {
  call i32 @atexit(ptr @goodbye)
  call i32 @__cxa_atexit(ptr @say_address, ptr inttoptr (i64 5 to ptr), ptr null)
  call void @exit(i32 3)
  unreachable
}
define void @give_up() {
  call void @abort()
  unreachable
}
define void @trap() {
  call void @llvm.trap()
  unreachable
}
define i32 @read(ptr %p) {
  %x = load i32, ptr %p
  ret i32 %x
}
"""


def test_output_belongs_to_its_step_and_exit_runs_the_handlers(oracle):
    first, second = run(oracle, ENDINGS, ("say", 7), ("leave",), ("say", 8)).calls
    assert (first.state.output, second.state.output) == (b"7\n", b"99\n")
    assert (second.status, second.values) == (Status.EXITED, (3,))


def test_a_handler_gets_its_argument_and_may_skip_the_others(oracle):
    (result,) = run(oracle, ENDINGS, ("leave_early",)).calls
    assert (result.status, result.values, result.state.output) == (Status.EXITED, (4,), b"5\n")


@pytest.mark.parametrize("function", ["give_up", "trap"])
def test_an_abort_is_a_trap_that_ends_the_run(oracle, function):
    (result,) = run(oracle, ENDINGS, (function,), ("say", 1)).calls
    assert (result.status, result.traps) == (Status.TRAPPED, (Trap.ABORT,))


def test_a_crash_is_reported_at_its_call(oracle):
    first, second = run(oracle, ENDINGS, ("say", 1), ("read", 0)).calls
    assert (first.status, second.status, second.reason) == (Status.RETURNED, Status.CRASHED, "SIGSEGV")


def test_an_unresolved_symbol_is_unsupported(oracle):
    text = "declare void @nowhere()\ndefine void @f() {\n call void @nowhere()\n ret void\n}"
    assert [result.status for result in run(oracle, text, ("f",)).results] == [Status.UNSUPPORTED]


def test_runtime_routines_are_found(oracle):
    text = """
    define i128 @divide(i128 %a, i128 %b) {
      %q = udiv i128 %a, %b
      ret i128 %q
    }
    define half @narrow(double %x) {
      %h = fptrunc double %x to half
      %s = fadd half %h, %h
      ret half %s
    }
    define fp128 @remainder(fp128 %a, fp128 %b) {
      %r = frem fp128 %a, %b
      ret fp128 %r
    }"""
    seven, two, one = 0x4001C << 108, 0x4000 << 112, 0x3FFF << 112
    calls = ("divide", 1 << 100, 1 << 30), ("narrow", 0x3FF8 << 48), ("remainder", seven, two)
    outcome = run(oracle, text, *calls, cpu="x86-64")
    assert [result.values for result in outcome.calls] == [(1 << 70,), (0x4200,), (one,)]


def test_a_programs_own_floor_is_not_the_c_librarys(oracle):
    text = """
    declare double @llvm.floor.f64(double)
    @"größe" = global double 0.0
    define double @floor(double %x) {
      %down = call double @llvm.floor.f64(double %x)
      store double %down, ptr @"größe"
      %r = fneg double %down
      ret double %r
    }"""
    (result,) = run(oracle, text, ("floor", 0x3FF8 << 48), cpu="x86-64").calls
    assert (result.values, result.state.memories["größe"].load(0, 8)) == ((0xBFF0 << 48,), 0x3FF0 << 48)


def test_a_large_stack_frame_fits(oracle):
    text = """
    define i8 @f() {
      %p = alloca [64000000 x i8]
      store volatile i8 5, ptr %p
      %x = load volatile i8, ptr %p
      ret i8 %x
    }"""
    assert run(oracle, text, ("f",)).calls[0].values == (5,)


def test_a_variable_read_as_another_type_is_no_crash(oracle):
    text = """
    @other = global i64 0
    define i32 @f(i64 %x) {
      %cell = alloca i64
      store i64 %x, ptr %cell
      %never = icmp ult i64 0, 0
      %either = select i1 %never, ptr %cell, ptr @other
      %low = load i32, ptr %cell
      store i64 1, ptr %either
      ret i32 %low
    }"""
    last = run(oracle, text, ("f", 5)).results[-1]
    assert (last.status, last.values) == (
        (Status.UNSUPPORTED, ()) if oracle.release == "0.43.0" else (Status.RETURNED, (5,))
    )


# Its result is poison, so passes may change it: that stands in for a miscompilation.
OVERFLOWING = """
define i1 @f(i32 %x) {
  %next = add nsw i32 %x, 1
  %grew = icmp sgt i32 %next, %x
  ret i1 %grew
}"""


def test_blame_names_the_first_pass_that_changes_the_result(oracle):
    case, options = case_of(OVERFLOWING, ("f", 0x7FFFFFFF)), oracle.with_defaults({})

    def blame(is_wrong):
        return oracle.blame(case, options, FUZZ_LIMITS, is_wrong)

    assert blame(lambda outcome: outcome.calls[0].values == (1,)) in (
        "EarlyCSEPass",
        "early-cse",
        "Early CSE",
    )
    assert blame(lambda outcome: True) == REQUIRED_PASSES
    assert blame(lambda outcome: False) == ""


@pytest.mark.parametrize(("expected", "status"), [(1, 0), (0, 10)])
def test_the_repro_script_judges_alone(tmp_path, expected, status):
    oracle = load_oracle("llvmlite")
    difference = Difference(Failure.WRONG_RESULT, 2, Result(values=(expected,)), Result(), Part.VALUE)
    script = tmp_path / "repro.py"
    script.write_text(
        oracle.repro_script(case_of(OVERFLOWING, ("f", 5)), oracle.with_defaults({}), difference)
    )
    assert "import difftest" not in script.read_text()
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == status
