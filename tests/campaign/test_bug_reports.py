import json
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from difftest.campaign.examination import examine
from difftest.campaign.settings import Settings
from difftest.findings.bug_report import bug_report, plain
from difftest.findings.demonstration import demonstrated
from difftest.findings.replay import finding_of
from difftest.findings.store import read_finding, write_finding
from difftest.findings.titles import kind_in_title, title_of
from difftest.findings.trimming import trimmed_message
from difftest.ir.language import language
from difftest.model.limits import RUN_LIMITS
from difftest.oracles.registry import load_oracle
from difftest.oracles.wasmtime.stock import stock_commands
from difftest.process.tools import newest
from difftest.routes.blame import divergence_on
from difftest.routes.case_files import read_case
from difftest.routes.pipelines import pipeline_on
from difftest.routes.route import interpreter_of, plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.stock import Showing, try_stock
from difftest.routes.transforms import parse_transform
from difftest.routes.trial import ReferenceRun

CORPUS = Path(__file__).parents[2] / "corpus"
needs_the_bugs = pytest.mark.skipif(load_oracle("llvmlite").version != "0.50.0", reason="needs its bugs")
needs_llvm_22 = pytest.mark.skipif(not shutil.which("opt-22"), reason="needs LLVM 22")

# instcombine gets the product wrong, once sroa has taken it out of memory.
THROUGH_MEMORY = """
define i32 @f(<3 x i1> %bits) {
  %slot = alloca <3 x i32>
  %signs = sext <3 x i1> %bits to <3 x i32>
  store <3 x i32> %signs, ptr %slot
  br label %next
next:
  %again = load <3 x i32>, ptr %slot
  %product = call i32 @llvm.vector.reduce.mul.v3i32(<3 x i32> %again)
  ret i32 %product
}
declare i32 @llvm.vector.reduce.mul.v3i32(<3 x i32>)
; run: @f(<1, 1, 1>)
"""


def route_for(ir, tool):
    if "{in" in tool and not tool.startswith("cmd:"):
        return plan_route(ir, interpreter_of(ir), transform=parse_transform(tool))
    return plan_route(ir, OracleSpec.named(tool))


def divergence_of(source, tool):
    case = read_case(CORPUS / source) if "\n" not in source else language("llvm").parse(source)
    return divergence_on(ReferenceRun(case, RUN_LIMITS, is_reproducer=True), route_for(case.ir, tool))


def examined(source, tool):
    divergence = divergence_of(source, tool)
    route = divergence.trial.route
    settings = Settings(0, irs=(route.ir,), oracles=(route.spec,), transforms=route.steps)
    return examine(finding_of(divergence, 0, 0, str(route)), settings, {}, time.time() + 600).findings[0]


def run_as_written(finding, folder):
    write_finding(finding, folder)
    script = finding.files["README.md"].split("```sh\n")[1].split("```")[0]
    return subprocess.run(["/bin/sh", "-ec", script], cwd=folder, capture_output=True, text=True)


def fake_tools(monkeypatch, folder, **scripts):
    for name, (version, body) in scripts.items():
        path = folder / name.replace("_", "-")
        path.write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo "{version}" && exit\n{body}\n')
        path.chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


@pytest.fixture(scope="module")
def narrowed():
    return examined(THROUGH_MEMORY, "llvmlite")


@needs_the_bugs
def test_a_finding_is_reduced_on_the_input_of_its_guilty_pass(narrowed):
    assert narrowed.settings == {"passes": "instcombine", "codegen": "none"}
    assert title_of(narrowed) == (
        "llvmlite 0.50.0: instcombine gives a wrong result on sext and llvm.vector.reduce.mul"
    )
    assert "alloca" in narrowed.files["original.ll"] and "alloca" not in narrowed.files["reduced.ll"]
    report = narrowed.files["README.md"]
    for words in (
        "LLVM 22.1.0",
        "-passes=instcombine -S reduced.ll",
        "zext i1",
        "@f(<1, 1, 1>)",
        "After: `1`",
    ):
        assert words in report


@needs_the_bugs
def test_an_unreduced_finding_says_so(narrowed):
    unreduced = replace(narrowed, is_reduced=False)
    assert title_of(unreduced).endswith("(not reduced)") and "not fully reduced" in bug_report(unreduced)
    assert {kind_in_title(f"{title_of(it)}.") for it in (narrowed, unreduced)} == {"wrong-result"}


@needs_the_bugs
def test_a_stored_stock_command_is_never_run(narrowed, difftest):
    shown = replace(narrowed.demonstration, commands=["touch ran"])
    stored = write_finding(replace(narrowed, demonstration=shown), Path("finding"))
    assert read_finding(Path("finding")) == stored
    assert json.loads(Path("finding/finding.json").read_text())["format"] == 1
    assert difftest("run", "finding").status == 1 and not list(Path().rglob("ran"))


@needs_the_bugs
def test_a_crash_is_not_left_with_null_addresses_and_its_title_has_its_type():
    text = """
    define void @f(<1 x i128> %x) {
      %sum = add <1 x i128> %x, %x
      store <1 x i128> %sum, ptr null
      unreachable
    }"""
    divergence = divergence_of(text, "llvmlite:opt=none")
    finding = demonstrated(replace(finding_of(divergence, 0, 0, ""), is_reduced=True), divergence, 0)
    assert not re.search("null|unreachable", finding.files["reduced.ll"])
    divergence = divergence_of("llvmlite/fp128-maximum.ll", "llvmlite:opt=none")
    finding = demonstrated(replace(finding_of(divergence, 0, 0, ""), is_reduced=True), divergence, 0)
    assert title_of(finding).endswith("crashes on llvm.maximum of fp128")


@pytest.mark.slow
@needs_the_bugs
@needs_llvm_22
def test_a_back_end_bug_holds_its_machine_and_shows_on_stock_tools(tmp_path):
    finding = examined("llvmlite/one-lane-i2-sdiv.ll", "llvmlite:opt=none")
    assert 'target triple = "x86_64' in finding.files["reduced.ll"]
    assert finding.demonstration.showing is Showing.SHOWS
    ran = run_as_written(finding, tmp_path / "finding")
    assert ran.returncode == 86 and "retq" in ran.stdout


@pytest.mark.slow
@needs_llvm_22
@pytest.mark.parametrize(
    "command", ["opt-22 -O2 -S {in.ll}", "opt-22 -p sroa,instcombine,dce -S {in.bc} -o {out.ll}"]
)
def test_a_transform_keeps_its_command_and_gains_a_case_for_one_pass(command, tmp_path):
    finding = examined(THROUGH_MEMORY, command)
    assert (finding.transform, finding.blamed_part) == (command, "instcombine")
    assert finding.demonstration.commands[0].startswith("opt-22 -passes=instcombine -S before.ll")
    assert "zext i1" in finding.files["after.ll"]
    assert run_as_written(finding, tmp_path / "finding").returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs MLIR 22")
def test_mlir_opt_is_narrowed_to_one_pass():
    command = "mlir-opt-22 --cse --canonicalize --symbol-dce {in.mlir}"
    shown = examined("mlir/trunci-twice-flags.mlir", command).demonstration
    assert (shown.commands, shown.showing) == (["mlir-opt-22 --canonicalize before.mlir"], Showing.SHOWS)


@needs_the_bugs
@pytest.mark.parametrize(
    ("version", "body", "showing"),
    [
        ("LLVM version 22.1.8", "kill -SEGV $$", Showing.SHOWS),
        ("LLVM version 22.1.8", "exit 0", Showing.NEEDS_ASSERTIONS),
        ("LLVM version 22.1.8 with assertions", "exit 0", Showing.DOES_NOT_SHOW),
        ("LLVM version 22.1.8", "echo Unknown argument >&2; exit 1", Showing.CANNOT_TELL),
    ],
)
def test_the_report_says_what_the_installed_tool_did(version, body, showing, monkeypatch, tmp_path):
    divergence = divergence_of("llvmlite/fp128-maximum.ll", "llvmlite:opt=none")
    fake_tools(monkeypatch, tmp_path, llc=("LLVM version 14.0.0", "exit 3"), llc_22=(version, body))
    trial = try_stock(divergence, "reduced.ll")
    assert (trial.showing, trial.tool) == (showing, version)
    assert trial.commands[0].startswith("llc-22 -O2 ")


@needs_the_bugs
@pytest.mark.parametrize(
    ("tools", "showing"),
    [
        ({}, Showing.NOT_INSTALLED),
        ({"lli": ("22", "exit 0")}, Showing.DOES_NOT_SHOW),
        ({"lli": ("22", "exit 1")}, Showing.CANNOT_TELL),  # with no checks too
    ],
)
def test_only_a_failed_check_shows_a_wrong_result(tools, showing, monkeypatch, tmp_path):
    divergence = divergence_of("llvmlite/one-lane-i2-sdiv.ll", "llvmlite:opt=none")
    fake_tools(monkeypatch, tmp_path, **tools)
    trial = try_stock(divergence, "reduced.ll")
    assert trial.showing is showing and "define i32 @main" in trial.files["check.ll"]


@needs_the_bugs
@needs_llvm_22
def test_lli_compiles_at_the_level_that_the_bug_needs():
    divergence = divergence_of("llvmlite/fastisel-exact-sdiv-by-min.ll", "llvmlite:opt=none,codegen=0")
    assert try_stock(divergence, "reduced.ll").showing is Showing.SHOWS


def test_the_plain_name_of_a_tool_wins_a_tie(monkeypatch, tmp_path):
    fake_tools(monkeypatch, tmp_path, opt=("22.1", ""), opt_22=("22.1", ""), optipng=("99", ""))
    assert newest("opt").name == "opt" and newest("llc") is None


@pytest.mark.parametrize(
    ("command", "runs", "first_two", "last_alone"),
    [
        (
            "mlir-opt --cse --mlir-print-op-generic --canonicalize=top-down=1 --sccp {in.mlir}",
            "cse canonicalize sccp",
            "mlir-opt --cse --canonicalize=top-down=1 --mlir-print-op-generic {in.mlir}",
            "mlir-opt --sccp --mlir-print-op-generic {in.mlir}",
        ),
        (
            "mlir-opt --pass-pipeline 'm(f(a, b{x=1,2}),c)' {in.mlir}",
            "a b c",
            "mlir-opt '--pass-pipeline=m(f(a),f(b{x=1,2}))' {in.mlir}",
            "mlir-opt '--pass-pipeline=m(c)' {in.mlir}",
        ),
        ("xdsl-opt {in.mlir} -p a,b,c", "a b c", "xdsl-opt -p a,b {in.mlir}", "xdsl-opt -p c {in.mlir}"),
        (
            "wasm-opt -all --dce --vacuum --rse {in.wasm} -o {out.wasm}",
            "dce vacuum rse",
            "wasm-opt --dce --vacuum -all {in.wasm} -o {out.wasm}",
            "wasm-opt --rse -all {in.wasm} -o {out.wasm}",
        ),
    ],
)
def test_a_pipeline_is_cut_short_and_taken_apart(command, runs, first_two, last_alone, monkeypatch, tmp_path):
    fake_tools(monkeypatch, tmp_path, **{command.split()[0]: ("1", "")})
    pipeline = pipeline_on(route_for("wasm" if "wasm" in command else "dialect", command))
    found = pipeline.runs_on(None, RUN_LIMITS)
    assert [*map(pipeline.name_of, found)] == runs.split()
    assert pipeline.cut_to(found[:2]).name == first_two
    assert [it.steps[0].name for it in pipeline.alone(found[-1])] == [last_alone]
    assert pipeline.round_trip().steps[0] == pipeline.cut_to([])


def test_a_program_of_the_users_own_is_not_taken_apart():
    assert pipeline_on(route_for("llvm", f"{sys.executable} -O2 {{in.ll}}")) is None


def test_wasmtime_gets_a_command_only_if_flags_can_say_all_of_its_options():
    assert stock_commands({"backend": "winch", "gc": "eager"}, ()) == []
    (stock,) = stock_commands({"backend": "winch"}, {"gc", "simd"})
    assert stock.run == "wasmtime wast -C compiler=winch -W function-references,gc {in.wast}"


def test_a_crash_keeps_its_assertion_and_its_innermost_functions():
    message = """\
python: /build/x/llvm/lib/IR/Value.cpp:5: void f(): Assertion `ok' failed.
PLEASE submit a bug report to the tracker.
Stack dump:
0.\tProgram arguments: /usr/bin/opt in.ll
1.\tRunning pass "gvn" on function "f"
 #0 0x00007f0000000001 llvm::sys::PrintStackTrace(int) (/lib/libLLVM.so+0x1)
 #1 0x00007f0000000002 (/lib/libc.so.6+0x2)
 #2 0x00007f0000000003 llvm::GVNPass::run(llvm::Function&) (/lib/libLLVM.so+0x3)
"""
    assert trimmed_message(message).splitlines() == [
        "llvm/lib/IR/Value.cpp:5: void f(): Assertion `ok' failed.",
        'Running pass "gvn" on function "f"',
        "  in llvm::GVNPass::run",
    ]


def test_a_title_is_escaped_only_where_markdown_would_act():
    assert plain("div_s of <4 x i8> <b> _a_") == r"div_s of <4 x i8> \<b\> \_a\_"
