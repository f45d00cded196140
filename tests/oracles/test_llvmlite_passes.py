import shutil

import pytest

from difftest.campaign.policies import policy_for
from difftest.corpus.entries import shipped_corpus
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.errors import UsageError
from difftest.model.limits import FUZZ_LIMITS, RUN_LIMITS
from difftest.model.verdicts import Agreement, Failure
from difftest.oracles.llvmlite import passes
from difftest.oracles.registry import load_oracle
from difftest.routes.blame import divergence_on
from difftest.routes.case_files import load_case, read_case
from difftest.routes.narrowing import with_one_pass
from difftest.routes.route import Route, plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import parse_transform
from difftest.routes.trial import ReferenceRun

LLVM = language("llvm")
OLD_RELEASES = [pytest.param(release, marks=pytest.mark.slow) for release in ("0.43.0", "0.44.0", "0.45.1")]
OPT = shutil.which("opt-22")

LOOP = """
define internal i32 @twice(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = mul i32 %n, 3
  %next = add i32 %i, %step
  %again = icmp ult i32 %next, 20
  br i1 %again, label %loop, label %exit
exit:
  %r = call i32 @twice(i32 %next)
  ret i32 %r
}
; run: @f(2) == 48
"""
# LLVM 22 moves the flag of the negation to the subtraction, whose operand may be infinite.
POISONED = """
define float @f(float %x, float %y) {
  %difference = fsub float %x, %y
  %r = fneg ninf nsz float %difference
  ret float %r
}
; run: @f(inf, inf)
"""
# Only after one round does instcombine see that the value stays even.
NEEDS_TWO_ROUNDS = """
define i32 @f(i32 %x, i1 %again) {
entry:
  br label %loop
loop:
  %value = phi i32 [ 0, %entry ], [ %next, %loop ]
  %low = and i32 %value, 1
  %shifted = xor i32 %low, %x
  %sum = mul i32 %shifted, %x
  %bits = shl i32 %sum, 1
  %next = mul i32 %bits, 3
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %sum
}
; run: @f(5, 0) == 25
"""


def trial_of(text, spec):
    return ReferenceRun(LLVM.parse(text), FUZZ_LIMITS).follow(Route((), OracleSpec.parse(spec)))


@pytest.mark.parametrize("release", [None, *OLD_RELEASES])
def test_only_the_named_passes_run(release):
    def after(names):
        trial = trial_of(LOOP, f"llvmlite{f'@{release}' if release else ''}:codegen=none,passes={names}")
        assert trial.verdict.agreement is Agreement.AGREE
        text = LLVM.format_program(trial.run.program)
        return text.index(" mul ") < text.index(" phi "), " call " in text

    assert after("dse") == (False, True)
    assert after("licm") == (True, True)
    assert after("licm+inline+dce") == (True, False)


def test_passes_also_run_before_machine_code():
    trial = trial_of(LOOP, "llvmlite:passes=indvars+sroa<preserve-cfg>")
    assert (trial.verdict.agreement, trial.observed.calls[0].values) == (Agreement.AGREE, (48,))


def test_every_listed_pass_is_one_of_llvms_and_can_follow_any_other():
    oracle = load_oracle("llvmlite")
    forms = [form for name in passes.SCOPES.keys() - {"default"} for form in passes.forms_of(name)]
    for form in forms:
        for value in (form, f"{form}+gvn", f"inline+{form}"):
            options = oracle.with_defaults({"passes": value, "codegen": "none"})
            assert isinstance(oracle.rewrite(LLVM.parse(LOOP).program, options, FUZZ_LIMITS), str), value


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("passes=view-cfg", "keep a program's meaning"),
        ("passes=gvn<x>view-cfg", "keep a program's meaning"),
        ("passes=instcombin", "did you mean instcombine"),
        ("passes=gvn<nonsense>", "nonsense"),
        ("passes=gvn,opt=3", "only one of them"),
        ("opt=none,codegen=none", "nothing to test"),
    ],
)
def test_a_pipeline_that_cannot_run_is_refused(options, complaint):
    with pytest.raises(UsageError, match=complaint):
        OracleSpec.parse(f"llvmlite:{options}")


@pytest.mark.parametrize(
    ("pipeline", "value"),
    [
        ("instcombine<no-verify-fixpoint>", "instcombine<no-verify-fixpoint>"),
        ("require<aa>,function(loop-mssa(licm,indvars),verify<loops>)", "licm+indvars"),
        ("cgscc(devirt<4>(inline)),default<O2>", "inline+default<O2>"),
        ("gvn,internalize", ""),
        ("print<loops>", ""),
    ],
)
def test_a_pipeline_of_opt_becomes_a_value(pipeline, value):
    assert passes.passes_in(pipeline) == value


@pytest.mark.skipif(load_oracle("llvmlite").version != "0.50.0", reason="needs this release's bug")
def test_the_interpreter_sees_poison_that_machine_code_hides():
    spec = "llvmlite:passes=instcombine"
    assert trial_of(POISONED, spec).verdict.agreement is Agreement.AGREE
    assert trial_of(POISONED, f"{spec},codegen=none").verdict.difference.failure is Failure.UNDEFINED


def test_instcombine_is_judged_where_it_reaches_no_fixpoint():
    assert trial_of(NEEDS_TWO_ROUNDS, "llvmlite:passes=instcombine").verdict.agreement is Agreement.AGREE


@pytest.mark.skipif(not OPT, reason="needs LLVM 22")
def test_opt_is_judged_where_it_reaches_no_fixpoint_and_a_script_is_not_blamed(tmp_path):
    def verdict(command):
        route = plan_route("llvm", OracleSpec("interp-llvm"), transform=parse_transform(command))
        return ReferenceRun(LLVM.parse(NEEDS_TWO_ROUNDS), FUZZ_LIMITS).follow(route).verdict

    assert verdict(f"{OPT} -passes=instcombine,dce -S {{in.ll}}").agreement is Agreement.AGREE
    script = tmp_path / "wrapper"
    script.write_text(f'#!/bin/sh\nexec {OPT} -passes=instcombine -S "$1"\n')
    script.chmod(0o755)
    assert "did not reach a fixpoint" in verdict(f"{script} {{in.ll}}").reason


def test_the_policy_draws_passes_that_suit_the_case():
    policy, spec = policy_for(load_oracle("llvmlite")), OracleSpec("llvmlite")

    def drawn(text):
        choices, case = SeededChoices(1), LLVM.parse(text)
        presets = [it for _ in range(100) for it in policy.further_options(case, spec.options, choices)]
        specs = [policy.complete(spec, choices, frozenset(), it) for it in presets if "passes" in it]
        assert all(it.options["codegen"] == "none" for it in specs)
        return {passes.name_of(name) for it in specs for name in passes.split(it.options["passes"])}

    assert {"licm", "inline"} <= drawn(LOOP) - drawn(POISONED)


def test_a_pipeline_is_shortened_and_never_emptied():
    oracle = load_oracle("llvmlite")
    option = next(it for it in oracle.options if it.name == "passes")
    assert oracle.simpler_values(option, "gvn<no-pre>+dse") == ["dse", "gvn<no-pre>", "gvn+dse"]
    assert oracle.simpler_values(option, "dse") == []


@pytest.mark.skipif(load_oracle("llvmlite").version != "0.50.0", reason="a bug of that release")
def test_a_crash_within_a_level_is_taken_to_its_pass():
    case = read_case(shipped_corpus() / "llvmlite" / "vector-combine-uneven-bitcast.ll")
    route = Route((), OracleSpec.parse("llvmlite:codegen=none"))
    divergence = divergence_on(ReferenceRun(case, RUN_LIMITS, is_reproducer=True), route)
    assert with_one_pass(divergence).trial.route.spec.options["passes"] == "vector-combine"


# sroa writes a bitcast, instcombine folds it to the wrong type, and simplifycfg trips over that.
INVALID_ON_THE_WAY = """
@g = global [16 x i8] zeroinitializer
define void @f(i1 %c) {
entry:
  %slot = alloca [16 x i8], align 4
  %at = getelementptr i8, ptr %slot, i8 1
  call void @llvm.memset.p0.i8(ptr %slot, i8 0, i8 16, i1 false)
  br i1 %c, label %then, label %done
then:
  store <3 x i32> <i32 0, i32 0, i32 14>, ptr %at, align 1
  br label %done
done:
  store i24 0, ptr %at, align 1
  call void @llvm.memmove.p0.p0.i8(ptr @g, ptr %slot, i8 16, i1 false)
  ret void
}
"""


@pytest.mark.skipif(load_oracle("llvmlite").version != "0.50.0", reason="a bug of that release")
def test_the_pass_that_made_invalid_ir_is_blamed_and_not_the_one_that_crashes_on_it():
    case = load_case(INVALID_ON_THE_WAY.encode(), ".ll")
    route = Route((), OracleSpec.parse("llvmlite:codegen=none"))
    divergence = divergence_on(ReferenceRun(case, RUN_LIMITS, is_reproducer=True), route)
    assert "SimplifyCFG.cpp" in divergence.difference.observed.detail
    assert with_one_pass(divergence).trial.route.spec.options["passes"] == "instcombine"


def test_licm_with_a_parameter_is_given_memory_ssa_by_name():
    assert passes.pipeline_of(["licm"]) == "licm"
    assert passes.pipeline_of(["licm<no-allowspeculation>"]) == "loop-mssa(licm<no-allowspeculation>)"
