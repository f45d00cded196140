import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from difftest.corpus.checking import Check
from difftest.corpus.entries import read_entry
from difftest.findings.bug_report import documented
from difftest.findings.replay import finding_of
from difftest.findings.store import write_finding
from difftest.ir import wasm
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import COMPILE_STEP, FIRST_CALL_STEP
from difftest.model.verdicts import Agreement, Failure
from difftest.oracles.cmd.pipeline import Pipeline
from difftest.routes.blame import divergence_on
from difftest.routes.case_files import read_case
from difftest.routes.route import plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.cli.conftest import difftest  # noqa: F401
from tests.oracles.test_cmd_scripts import LLVM, WASM
from tests.support import C_PROGRAMS, needs, program

WABT = "wast2json {in.wast} -o {out.json} && spectest-interp {out.json}"
LLI = f"{program('lli')} {{in.ll}}"
ROTATING = """(module (func (export "plain") (result i32) (i32.const 5))
  (func (export "rotate") (param i32) (result i32) (i32.add (i32.rotl (local.get 0) (i32.const 1)) (i32.const 9))))
(invoke "plain") (invoke "rotate" (i32.const 4)) (invoke "plain")"""  # noqa: E501
needs_wabt = needs("wast2json", "spectest-interp")


def edited(edit, command=WABT):
    """An engine with a planted fault."""
    return f"sed -i {shlex.quote(edit)} {'{in.ll}' if command == LLI else '{in.wast}'} && {command}"


def trial_of(command, text, limits=FUZZ_LIMITS):
    spec = OracleSpec.named(command)
    return ReferenceRun(wasm.parse_case(text), limits).follow(plan_route("wasm", spec))


@pytest.fixture
def no_survey(monkeypatch):
    """It takes most of a short test's time."""
    monkeypatch.setattr("difftest.oracles.capabilities.Survey.refused", lambda self, features: frozenset())


@pytest.mark.parametrize("way", ["cmd:run={}", "cmd:{}", "cmd: {} ", "cmd={}", "{}", "cmd:run='{}'"])
def test_a_command_is_kept_whole_however_it_is_typed(way):
    command = 'env A=1,B=2 user@host:path "two words" {in.ll}'
    spec = OracleSpec.named(way.format(command))
    assert (str(spec), spec.oracle.ir) == (f"cmd:run={command}", "llvm")
    assert OracleSpec.parse(str(spec), check=False) == spec
    assert Pipeline.parse(command).line.commands_in("d")[0][1:] == [
        "A=1,B=2",
        "user@host:path",
        "two words",
        "d/in.ll",
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("cmd", "nothing to run"),
        ("cmd:run=true", "needs {in.wast} or {in.ll}"),
        ("cmd:true {in.wasm}", "needs {in.wast} or {in.ll}"),
        ("cmd:true {in.ll} && no-such-program {out.o}", "'no-such-program' was not found"),
        ("cmd:cat {in.ll} | true", "no shell reads"),
        ("cmd:true {in.ll:sweet}", "no flavor 'sweet'"),
        ("cmd:true {in.wast}", "checks nothing"),
        ("cmd:sh -c 'echo no licence >&2; exit 1' {in.wast}", "only returns a constant: no licence"),
    ],
)
def test_a_command_that_cannot_serve_is_refused_with_the_cause(text, complaint):
    with pytest.raises(UsageError) as refusal:
        OracleSpec.named(text).oracle.prepare()
    assert complaint in str(refusal.value)


@needs_wabt
def test_wabt_agrees_and_what_it_lacks_is_no_finding():
    spec = OracleSpec.named(WABT)
    assert "simd" in spec.features and "gc" not in spec.features
    single = WASM.replace("(result i32 f32)", "(result f32)").replace(
        "(local.get $x))\n", "(local.get $x)) drop\n"
    )
    for text, agreement in [(single, Agreement.AGREE), ("(module (type (struct)))", Agreement.INCONCLUSIVE)]:
        trial = ReferenceRun(wasm.parse_case(text), FUZZ_LIMITS).follow(plan_route("wasm", spec))
        assert trial.verdict.agreement is agreement


@needs_wabt
@pytest.mark.usefixtures("no_survey")
@pytest.mark.parametrize(
    ("trigger", "deed", "failure", "step"),
    [
        ("invoke.*rotate", "echo it broke; exit 1", Failure.WRONG_RESULT, FIRST_CALL_STEP + 1),
        ("invoke.*rotate", "echo it broke >&2; kill -SEGV $$", Failure.CRASH, FIRST_CALL_STEP + 1),
        ("invoke.*rotate", "echo it broke: panicked at x >&2; exit 1", Failure.CRASH, FIRST_CALL_STEP + 1),
        pytest.param(
            "invoke.*rotate",
            "echo it broke; sleep 60",
            Failure.HANG,
            FIRST_CALL_STEP + 1,
            marks=pytest.mark.slow,
        ),
        ("rotl", "echo it broke >&2; exit 1", Failure.REJECTED, COMPILE_STEP),
        ("rotl", "echo rotl is not implemented >&2; exit 1", None, None),
        ("invoke.*rotate", "echo call stack exhausted; exit 1", None, None),
    ],
)
def test_the_ways_to_fail_are_told_apart(trigger, deed, failure, step):
    code = f'if grep -q {trigger} "$0"; then {deed}; fi; wast2json "$0" -o "$1" && spectest-interp "$1"'
    limits = replace(FUZZ_LIMITS, engine_seconds=1.0) if failure is Failure.HANG else FUZZ_LIMITS
    verdict = trial_of(f"sh -c {shlex.quote(code)} {{in.wast}} {{out.json}}", ROTATING, limits).verdict
    if failure is None:
        assert verdict.agreement is Agreement.INCONCLUSIVE
    else:
        assert (verdict.difference.failure, verdict.difference.step) == (failure, step)
        assert "it broke" in verdict.difference.observed.detail


@needs_wabt
@pytest.mark.usefixtures("no_survey")
def test_a_grow_may_fail_but_not_lie():
    text = '(module (memory (export "m") 1) (func (export "f") (result i32) (memory.grow (i32.const 1)))) (invoke "f")'  # noqa: E501
    assert (
        trial_of(edited("s/memory.grow/drop i32.const -1/"), text).verdict.agreement is Agreement.INCONCLUSIVE
    )
    assert trial_of(edited("s/memory.grow/& i32.eqz/"), text).verdict.agreement is Agreement.DIVERGE


@pytest.mark.slow
@needs_wabt
@pytest.mark.usefixtures("no_survey")
def test_a_wrong_result_is_reduced_and_kept_in_a_corpus(difftest):  # noqa: F811
    faulty = edited("s/i32.rotl/i32.rotr/")
    Path("case.wast").write_text(ROTATING)
    ran = difftest("run", "case.wast", "--oracle", faulty)
    assert ran.status == 1 and "expected i32:17, got i32:11" in ran.out
    assert difftest("reduce", "case.wast", "-o", "small.wast", "--oracle", faulty).status == 0
    operators = wasm.count_operators(read_case(Path("small.wast")).program)
    assert operators["i32.rotl"] == 1 and operators.total() <= 3
    assert difftest("corpus", "check", "small.wast", "--oracle", faulty, "-j", 1).status == 1
    assert difftest("corpus", "add", "small.wast", "--oracle", faulty).status == 0
    assert f";; fails: cmd:run={faulty}\n" in Path("corpus/small.wast").read_text()


def test_a_stored_spec_cannot_run_its_command(tmp_path):
    text = f"cmd:run=touch {tmp_path}/ran {{in.wast}}"
    (tmp_path / "case.wast").write_text(f";; fails: {text}\n{ROTATING}")
    entry = read_entry(tmp_path / "case.wast")
    (stored,) = entry.header.fails
    assert str(stored) == text
    for use in (stored.check, lambda: plan_route("wasm", stored), lambda: OracleSpec.parse(text)):
        with pytest.raises(UsageError, match="never runs a stored command"):
            use()
    assert [str(column) for column in Check().columns(entry)] == ["wasmtime"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
@needs_wabt
@pytest.mark.usefixtures("no_survey")
def test_no_use_of_a_finding_or_a_corpus_runs_its_command(difftest, tmp_path):  # noqa: F811
    mark = tmp_path / "ran"
    spec = OracleSpec.named(f"touch {mark} && {edited('s/i32.rotl/i32.rotr/')}")
    divergence = divergence_on(ReferenceRun(wasm.parse_case(ROTATING), FUZZ_LIMITS), plan_route("wasm", spec))
    write_finding(documented(finding_of(divergence, 1, 0, "")), Path("finding"))
    assert difftest("corpus", "add", "finding", "--name", "kept").status == 0
    assert str(spec) in Path("corpus/kept.wast").read_text()
    mark.unlink()

    for words in (["run", "finding"], ["reduce", "finding", "-o", "small.wast"]):
        ran = difftest(*words)
        assert ran.status == 2 and "never runs a stored command" in ran.err
    assert difftest("corpus", "check", "-j", 1).status == 0
    assert pytest.main(["-q", "-p", "no:cacheprovider", "--difftest-corpus", "corpus"]) == 0
    for known in ("finding", "corpus"):
        words = ["--oracle", "interp-wasm", "--ir", "wasm", "--cases", 1, "-j", 1, "--seed", 1]
        assert difftest("fuzz", *words, "--known", known, "--out", f"out-{known}").status == 0
    for path in ("finding", "corpus/kept.wast"):
        ran = difftest("bisect", path, "--oracle", "wasmtime", "--good", "51.0.0", "--bad", "51.0.0")
        assert ran.status == 2 and "that release is good" in ran.err
    assert not mark.exists()

    assert difftest("run", "finding", "--oracle", spec).status == 1
    assert mark.exists()


@pytest.mark.slow
@needs_wabt
def test_a_campaign_finds_a_planted_fault_and_knows_it_again(difftest):  # noqa: F811
    words = ["fuzz", "--oracle", edited("s/i32.xor/i32.or/"), "--ir", "wasm", "--features", "none"]
    words += ["--seed", 1, "--cases", 60, "-j", 1]
    assert difftest(*words, "--max-findings", 1, "--out", "out").status == 1
    (folder,) = Path("out/findings").iterdir()
    finding = json.loads((folder / "finding.json").read_text())
    assert finding["kind"] == "wrong-result" and finding["instructions"] <= 4
    assert subprocess.run([sys.executable, "-S", folder / "repro.py"], capture_output=True).returncode == 10
    assert difftest(*words, "--known", "out", "--out", "again").status == 0


@pytest.mark.slow
@needs("lli")
@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("s/^$//", None),
        ("s/add i7/sub i7/", "byte 0 is 0x55, and not 0x2d"),
        ("s/(i32 11,/(i32 12,/", "host"),
    ],
)
def test_lli_agrees_unless_it_is_wrong(difftest, edit, message):  # noqa: F811
    Path("case.ll").write_text(LLVM)
    ran = difftest("run", "case.ll", "--oracle", edited(edit, LLI))
    assert (ran.status, (message or "") in ran.out) == (int(bool(message)), True)


@pytest.mark.slow
@needs("lli", "clang")
def test_a_c_programs_output_is_checked(difftest):  # noqa: F811
    compiled = f"{program('clang')} -O2 -w {{in.ll}} -o {{out.exe}} -lm && {{out.exe}}"
    path = C_PROGRAMS / "structs.O0.ll"
    assert difftest("run", path, "--oracle", LLI, "--oracle", compiled).status == 0
    ran = difftest(
        "run",
        path,
        "--oracle",
        f'sh -c \'{program("lli")} "$0" > "$1" && tr 1 2 < "$1"\' {{in.ll}} {{out.txt}}',
    )
    assert ran.status == 1 and "the output" in ran.out


@pytest.mark.slow
@needs("lli")
def test_a_stack_that_overflows_is_no_crash(difftest):  # noqa: F811
    Path("case.ll").write_text("""define i8 @f(i8 %x) {
        %big = alloca [100000000 x i8]
        store volatile i8 %x, ptr %big
        %y = load volatile i8, ptr %big
        ret i8 %y }
        ; run: @f(1)""")
    ran = difftest("run", "case.ll", "--oracle", LLI)
    assert ran.status != 1 and "stack" in ran.out
