"""LLVM's other targets. A test that runs code skips where the target's programs are not installed."""

import contextlib
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from difftest.campaign.plan import Plan
from difftest.campaign.policies import policy_for
from difftest.campaign.settings import Settings
from difftest.findings.bug_report import bug_report
from difftest.findings.replay import finding_of
from difftest.generators.llvm.frame import Style
from difftest.generators.profile import Profile, generate
from difftest.ir.language import language
from difftest.ir.target import target_for
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Result, Status, Trap
from difftest.model.verdicts import Agreement, Difference, Failure, Part
from difftest.oracles.backends import oracle as back_end_oracle
from difftest.oracles.backends import toolchain
from difftest.oracles.backends.refusals import stated_limit
from difftest.oracles.backends.table import BACK_ENDS
from difftest.process.worker import Worker
from difftest.routes.blame import divergence_on
from difftest.routes.route import Route, plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.symptoms import crash_site
from difftest.routes.trial import ReferenceRun
from tests.cli.conftest import difftest  # noqa: F401
from tests.support import needs

LLVM = language("llvm")
RUNNING = [
    pytest.param(name, marks=[] if name in ("s390x", "wasm32") else pytest.mark.slow)
    for name, it in BACK_ENDS.items()
    if it.runs
]
FIRST_BYTE = """
@word = global i32 0
define i8 @f(i32 %x) {
  store i32 %x, ptr @word
  %first = load i8, ptr @word
  ret i8 %first
}
; run: @f(258)
"""
EVERY_BOUNDARY = r"""
%structor = type { i32, ptr, ptr }
@lanes = global <2 x i16> zeroinitializer
@format = constant [4 x i8] c"%d\0A\00"
@llvm.global_ctors = appending global [2 x %structor]
  [%structor { i32 200, ptr @start, ptr null }, %structor { i32 101, ptr @clear, ptr null }]
@llvm.global_dtors = appending global [1 x %structor] [%structor { i32 101, ptr @clear, ptr null }]
declare i32 @printf(ptr, ...)
declare i32 @difftest_host_a(i16, <2 x i32>)
declare i32 @atexit(ptr)
declare void @exit(i32)

define internal void @start() {
  store <2 x i16> <i16 1, i16 258>, ptr @lanes
  ret void
}
define internal void @clear() {
  store i32 0, ptr @lanes
  ret void
}
define { i8, <3 x i17>, double } @main(<3 x i17> %v, double %d) {
  %given = call i32 @difftest_host_a(i16 7, <2 x i32> <i32 1, i32 2>)
  call i32 (ptr, ...) @printf(ptr @format, i32 %given)
  %byte = load i8, ptr @lanes
  store i32 %given, ptr @lanes
  %sum = add <3 x i17> %v, %v
  %rest = frem double %d, 3.0
  %one = insertvalue { i8, <3 x i17>, double } poison, i8 %byte, 0
  %two = insertvalue { i8, <3 x i17>, double } %one, <3 x i17> %sum, 1
  %all = insertvalue { i8, <3 x i17>, double } %two, double %rest, 2
  ret { i8, <3 x i17>, double } %all
}
define void @quit() {
  call i32 @atexit(ptr @start)
  call void @exit(i32 3)
  unreachable
}
; run: @main(<1, 2, -3>, 8.5)
; run: @main(<0, 65535, 4>, -1.0)
; run: @quit()
"""


def route_to(target, settings="", name="llvmlite"):
    verify = ",verify=yes" * (target == "x86_64")  # or it would run in the worker itself
    spec = OracleSpec.parse(f"{name}:target={target}{verify},{settings}", check=False)
    if "apt-get" in (spec.oracle.conflict(spec.options) or ""):
        pytest.skip(f"needs the programs that run {target} code")
    spec.check()
    return Route((), spec)


def trial_of(text, route):
    return ReferenceRun(LLVM.parse(text), FUZZ_LIMITS).follow(route)


def outcome_of(text, route, limits=FUZZ_LIMITS):
    case = LLVM.retargeted(LLVM.parse(text), route.triple)
    return route.spec.oracle.run(case, route.spec.options, limits, compile_only=False)


@pytest.mark.parametrize("target", RUNNING)
def test_values_state_output_and_exits_cross_to_the_target_and_back(target):
    trial = trial_of(EVERY_BOUNDARY, route_to(target, "opt=none"))
    assert trial.verdict.agreement is Agreement.AGREE, trial.verdict
    first, _, last = trial.observed.calls
    assert first.values[0] == (target != "s390x") and first.state.output and first.state.host_calls
    assert (last.status, last.values) == (Status.EXITED, (3,))


@pytest.mark.parametrize("target", RUNNING)
def test_a_trap_and_a_wild_store_end_only_their_own_case(target):
    route = route_to(target, "opt=none")
    wild = "define void @f(i32 %x) {\n%p = inttoptr i32 %x to ptr\nstore volatile i8 0, ptr %p\nret void\n}\n"
    trapping = "define void @f() {\ncall void @llvm.trap()\nret void\n}\n; run: @f()\n"
    assert outcome_of(f"{wild}; run: @f(-8)\n", route).calls[0].status is Status.CRASHED
    assert outcome_of(trapping, route).calls[0].traps == (Trap.ABORT,)
    assert trial_of(FIRST_BYTE, route).verdict.agreement is Agreement.AGREE


@pytest.mark.slow
@pytest.mark.parametrize("target", ["aarch64", "wasm32"])
def test_an_endless_call_is_a_hang_of_that_call(target):
    text = "define void @f() {\nbr label %a\na:\nbr label %a\n}\ndefine void @g() {\nret void\n}\n"
    limits = replace(FUZZ_LIMITS, engine_seconds=4)
    outcome = outcome_of(f"{text}; run: @g()\n; run: @f()\n", route_to(target, "opt=none"), limits)
    assert [it.status for it in outcome.calls] == [Status.RETURNED, Status.HUNG]


def test_a_program_is_judged_in_the_layout_of_the_target():
    trial = trial_of(FIRST_BYTE, route_to("s390x"))
    assert trial.verdict.agreement is Agreement.AGREE
    assert trial.expected.calls[0].values == trial.observed.calls[0].values == (0,)


def test_a_lowered_program_runs_only_where_its_layout_holds():
    case = language("wasm").parse('(module (func (export "f") (result i32) (i32.const 1))) (invoke "f")')
    verdict = ReferenceRun(case, FUZZ_LIMITS).follow(plan_route("wasm", route_to("s390x").spec)).verdict
    assert verdict.agreement is Agreement.INCONCLUSIVE and "layout" in verdict.reason


@pytest.mark.parametrize("target", ["armv7", "s390x"])
def test_generated_cases_are_defined_in_their_own_layout(target):
    spec = OracleSpec.parse(f"llvmlite:target={target}", check=False)
    profile = Profile(spec.features, size=30, worlds=True, triple=BACK_ENDS[target].triple)
    cases = [generate("llvm", SeededChoices(1, index), profile) for index in range(12)]
    for case in cases:
        LLVM.verify(case.program)
        assert case.program.target is target_for(profile.triple)
    assert sum(LLVM.interpret(it, FUZZ_LIMITS).results[-1].status.is_defined for it in cases) >= 11


def test_each_case_of_a_campaign_is_for_one_of_its_targets():
    specs = tuple(OracleSpec.parse(f"llvmlite:target={it}") for it in ("mips", "sparcv9"))
    plan = Plan(Settings(1, oracles=specs))
    planned = [plan.case_from(SeededChoices(at), SeededChoices(at), (), most_size=10) for at in range(8)]
    assert all({route.triple for route in it.routes} == {it.case.program.triple} for it in planned)
    assert len({it.case.program.triple for it in planned}) == 2


def test_a_default_campaign_keeps_to_this_machine():
    plan = Plan(Settings(1, ("llvm",), (OracleSpec("llvmlite"),)))
    planned = [plan.case_from(SeededChoices(at), SeededChoices(at), (), most_size=10) for at in range(8)]
    assert {route.label for it in planned for route in it.routes} == {"llvmlite"}


@pytest.mark.slow
@pytest.mark.parametrize("target", BACK_ENDS)
def test_llvm_knows_every_cpu_and_selector_of_a_row(target):
    spec = OracleSpec.parse(f"llvmlite:target={target},run=no")
    for cpu in BACK_ENDS[target].cpus:
        assert back_end_oracle.BackEndOracle.complaint_of(spec.oracle, target, cpu) == ""
    text = "define i32 @f(i32 %x) {\n%y = add i32 %x, 1\nret i32 %y\n}\n"
    assert {trial_of(text, Route((), it)).verdict.agreement for it in spec.matrix()} == {Agreement.AGREE}


def test_a_route_that_only_compiles_says_so_and_counts_as_tested(difftest):  # noqa: F811
    Path("f.ll").write_text(FIRST_BYTE)
    ran = difftest("run", "f.ll", "--oracle", "llvmlite:target=mips64el")
    assert ran.status == 0 and "compiled only" in ran.out


@pytest.mark.slow
def test_a_campaign_compiles_for_every_target(difftest):  # noqa: F811
    ran = difftest(
        "fuzz", "--oracle", "llvmlite:run=no,isel=dag", "--cases", 3, "--seed", 1, "-j", 1, "--out", "o"
    )
    assert ran.status in (0, 1) and "compiled only" in ran.out
    assert all("compiled only" in it for it in json.loads(Path("o/summary.json").read_text())["routes"])


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("target=arm64", "choose from x86_64, aarch64"),
        ("target=s390x,isel=global", "s390x has no isel=global"),
        ("target=aarch64,cpu=cortex-z9,run=no", "not a recognized processor"),
        ("target=aarch64,cpu=sve2+wings,run=no", "not a recognized feature"),
        ("target=aarch64,cpu=-o x", "not a CPU's name"),
        ("target=aarch64,cpu=v9.4", "add run=no"),
        ("target=nvptx64,verify=yes", "machine verifier"),
    ],
)
def test_a_setting_that_would_test_nothing_is_refused(settings, complaint):
    with pytest.raises(UsageError, match=complaint):
        OracleSpec.parse(f"llvmlite:{settings}")


@pytest.mark.slow
def test_missing_programs_are_named_as_debian_packages(tmp_path):
    def said(*words):
        command = [sys.executable, "-m", "difftest", *words]
        return subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)

    refused = said("oracles", "llvmlite:target=riscv64")
    words = " ".join(refused.stderr.split())
    assert refused.returncode == 2 and "apt-get install lld-19 qemu-user" in words and "run=no" in words
    assert said("oracles", "--packages-for", "riscv64,mips").stdout.split()[:2] == ["lld-19", "qemu-user"]


@pytest.mark.parametrize(
    ("message", "is_limit"),
    [
        ("error: <unknown>:0:0: in function f i32 (i64): stack arguments are not supported", True),
        ("LLVM ERROR: emitPrologue unsupported alignment: 8", True),
        ("LLVM ERROR: unable to legalize instruction: %3:_(s7) = G_ADD %1, %2 (in function: f)", True),
        ("LLVM ERROR: NVPTX aliasee must be a non-kernel function definition", True),
        ("LLVM ERROR: failed to perform tail call elimination on a call site marked musttail", True),
        ("Unsupported calling convention\nUNREACHABLE executed at X.cpp:1!", True),
        ("LLVM ERROR: Cannot select: t5: i32 = ctpop t2", False),
        ("error: ran out of registers during register allocation in function 'f'", False),
        ("unsupported type\nUNREACHABLE executed at X.cpp:1!", False),
        ('llc: X.cpp:1: void f(): Assertion `0 && "error: unsupported"\' failed.', False),
        ("warning: <unknown>:0:0: an unsupported transformation ordering", False),
    ],
)
def test_only_a_deliberate_refusal_is_a_limit(message, is_limit):
    assert bool(stated_limit(Result(Status.CRASHED, reason="SIGABRT", detail=message))) is is_limit
    assert not stated_limit(Result(Status.CRASHED, reason="SIGSEGV", detail=message))


def test_a_convention_that_a_target_lacks_is_not_generated():
    def conventions(target):
        spec = route_to(target, "run=no").spec
        profile = Profile(spec.features, 20, spec.oracle.lacking_operators(spec.options))
        return set(Style(SeededChoices(0), profile).conventions)

    assert conventions("aarch64") - conventions("riscv64") == {"tailcc"}


@pytest.mark.parametrize(
    ("target", "type", "is_tried"),
    [
        ("x86_64", "<2 x i32>", False),
        ("x86_64", "i32", True),
        ("i686", "i32", False),
        ("aarch64", "<2 x i32>", True),
    ],
)
def test_a_campaign_keeps_a_selector_from_what_would_drown_it(target, type, is_tried):
    spec = route_to(target, "run=no").spec
    case = LLVM.parse(f"define void @f(ptr %p) {{\nstore {type} zeroinitializer, ptr %p\nret void\n}}")
    drawn = (
        policy_for(spec.oracle).further_options(case, spec.options, SeededChoices(it)) for it in range(20)
    )
    assert any(it.get("isel") == "global" for each in drawn for it in each) is is_tried


def test_what_spirv_keeps_of_one_case_does_not_crash_the_next():
    route = route_to("spirv64", "opt=none")
    for seed in range(6):
        profile = Profile(route.features, 30, triple=route.triple)
        case = Case("llvm", generate("llvm", SeededChoices(seed), profile).program)
        assert ReferenceRun(case, FUZZ_LIMITS).follow(route).observed.results[0].reason != "SIGSEGV"


def test_a_remark_is_not_where_a_back_end_crashed():
    assert crash_site("remark: <unknown>:0:0: loop not vectorized\nLLVM ERROR: oh") == "LLVM ERROR: oh"


def test_what_a_target_says_it_lacks_is_no_finding():
    text = f"define i64 @f({'i64, ' * 6}i64 %last) {{\nret i64 %last\n}}\n"
    verdict = trial_of(text, route_to("bpf")).verdict
    assert verdict.agreement is Agreement.INCONCLUSIVE and "the back end says" in verdict.reason


@pytest.mark.parametrize(
    ("target", "settings", "type", "body", "special", "reason"),
    [
        ("i686", "opt=none", "float", "select i1 true, float %x, float 1.0", "0x7FA00000", "x87"),
        ("armv7", "cpu=neon", "<2 x float>", "fadd <2 x float> %x, %x", "<1e-40, 1.0>", "NEON"),
    ],
)
@pytest.mark.slow
def test_a_documented_deviation_is_no_finding(target, settings, type, body, special, reason):
    text = f"define {type} @f({type} %x) {{\n%y = {body}\nret {type} %y\n}}\n; run: @f({special})\n"
    verdict = trial_of(text, route_to(target, settings)).verdict
    assert verdict.agreement is Agreement.INCONCLUSIVE and reason in verdict.reason


def test_an_old_compiler_rt_is_not_taken_for_the_back_end():
    almost_one = "0xLFFFFFFFFFFFFFFFF3FFEFFFFFFFFFFFF"
    text = "define fp128 @f() {\n%x = load volatile fp128, ptr @g\n%y = fmul fp128 %x, %x\nret fp128 %y\n}\n"
    verdict = trial_of(
        f"@g = global fp128 {almost_one}\n{text}; run: @f()\n", route_to("wasm32", "opt=none")
    ).verdict
    is_old = bool(toolchain.toolchain_of(BACK_ENDS["wasm32"], 128).deviations)
    assert (verdict.agreement, "compiler-rt" in verdict.reason) == (
        Agreement.INCONCLUSIVE if is_old else Agreement.AGREE,
        is_old,
    )


@pytest.fixture
def faulty_emulator(tmp_path, monkeypatch):
    """Puts a runner in qemu's place that says each run ended in SIGSEGV."""
    route = route_to("s390x")
    script = tmp_path / "emulator.py"
    script.write_text("import os\nwhile os.read(0, 1):\n    os.write(0, (11).to_bytes(4, 'big'))\n")
    real = toolchain.toolchain_of(BACK_ENDS["s390x"], 128)

    def install(*, everywhere):
        faulty = [sys.executable, str(script)]
        others = dict.fromkeys(real.other_runners, faulty) if everywhere else real.other_runners
        monkeypatch.setattr(
            back_end_oracle, "toolchain_of", lambda *_: replace(real, runner=faulty, other_runners=others)
        )
        return route

    return install


def test_a_fault_that_another_way_of_running_lacks_is_the_emulators(faulty_emulator):
    verdict = trial_of(FIRST_BYTE, faulty_emulator(everywhere=False)).verdict
    assert verdict.agreement is Agreement.INCONCLUSIVE and "a fault of the emulator" in verdict.reason


def test_a_finding_keeps_its_target_and_says_that_it_was_emulated(faulty_emulator):
    reference = ReferenceRun(LLVM.parse(FIRST_BYTE), FUZZ_LIMITS)
    finding = finding_of(divergence_on(reference, faulty_emulator(everywhere=True)), 0, 0, "")
    assert "s390x-unknown-linux-gnu" in finding.files["reduced.ll"] and "== 0" in finding.files["reduced.ll"]
    assert "emulated by qemu-s390x" in bug_report(finding)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["s390x", "wasm32"])
@pytest.mark.parametrize(("claimed", "status"), [(7, 0), (8, 10)])
def test_the_script_of_a_finding_stands_alone(tmp_path, target, claimed, status):
    route = route_to(target)
    case = LLVM.retargeted(LLVM.parse("define i32 @f() {\nret i32 7\n}\n; run: @f()\n"), route.triple)
    difference = Difference(Failure.WRONG_RESULT, 2, Result(values=(claimed,)), Result(), Part.VALUE)
    script = route.spec.oracle.repro_script(case, route.spec.options, difference)
    (tmp_path / "repro.py").write_text(script)
    assert "from difftest" not in script
    assert subprocess.run([sys.executable, tmp_path / "repro.py"]).returncode == status


@pytest.mark.slow
@needs("llc")
@pytest.mark.parametrize("target", ["x86_64", "s390x"])
def test_a_users_llc_takes_the_same_way(target):
    assert trial_of(EVERY_BOUNDARY, route_to(target, name="llc")).verdict.agreement is Agreement.AGREE


@pytest.mark.slow
@needs("llc", "clang", "qemu-s390x")
def test_a_command_that_names_a_target_runs_cases_in_its_layout():
    stock = toolchain.toolchain_of(route_to("s390x").spec.oracle.back_end, 128).stock
    spec = OracleSpec.named(f"llc -mtriple=s390x-linux-gnu -filetype=obj {{in.ll}} -o {{out.o}} && {stock}")
    trial = trial_of(FIRST_BYTE, Route((), spec))
    assert trial.verdict.agreement is Agreement.AGREE and trial.observed.calls[0].values == (0,)


COMPILER = """#!/bin/sh
grep -q define "$2" || exit 1
grep -q 'sdiv i16' "$2" && kill -SEGV $$
grep -q 'srem i16' "$2" && echo 'error: bad operand' >&2 && exit 1
grep -q 'urem i16' "$2" && echo 'error: urem is not supported' >&2 && exit 1
exit 0
"""


def test_any_command_can_be_fuzzed_for_failures_to_compile(tmp_path):
    compiler = tmp_path / "cc"
    compiler.write_text(COMPILER)
    compiler.chmod(0o755)
    spec = OracleSpec.named(f"cmd:compile={shlex.quote(str(compiler))} -mtriple=s390x-linux-gnu {{in.ll}}")
    route = Route((), spec)
    verdicts = [
        trial_of(f"define i16 @f(i16 %x) {{\n%y = {it} i16 %x, 3\nret i16 %y\n}}\n", route).verdict
        for it in ("add", "sdiv", "srem", "urem")
    ]
    assert [it.difference.failure if it.difference else it.agreement for it in verdicts] == [
        *(Agreement.AGREE, Failure.CRASH, Failure.REJECTED, Agreement.INCONCLUSIVE)
    ]
    assert route.triple == "s390x-linux-gnu" and route.label.endswith("(compiled only)")


@pytest.mark.parametrize(("command", "complaint"), [("true", "compiles nothing"), ("false", "fails even on")])
def test_a_command_that_cannot_tell_programs_apart_is_refused(command, complaint):
    with pytest.raises(UsageError, match=complaint):
        OracleSpec.named(f"cmd:compile={command} {{in.wasm}}").oracle.prepare()


def test_the_verifiers_complaint_is_found_after_a_long_listing(tmp_path):
    driver = tmp_path / "driver.py"
    said = "# After a pass\n" + "%0 = COPY %1\n" * 5000 + "*** Bad machine code: Illegal register ***\n"
    driver.write_text(f"import os\ndef run(_):\n    os.write(2, {said.encode()!r})\n    os.abort()\n")
    with contextlib.closing(Worker(driver)) as worker:
        assert crash_site(worker.ask({}, 10).death.detail) == "Bad machine code: Illegal register"
