import pytest

from difftest.campaign.known import replay_known_bug
from difftest.campaign.policies.mlir_passes import Pipelines, drawn_form_of, every_form
from difftest.campaign.settings import Settings
from difftest.corpus.checking import Check, Grade, check_entry
from difftest.corpus.entries import read_corpus, read_entry, shipped_corpus
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.errors import MalformedError, UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status
from difftest.model.verdicts import Agreement, Failure
from difftest.oracles.mlir import opt
from difftest.oracles.mlir.installation import installation
from difftest.oracles.mlir.pipelines import split
from difftest.oracles.mlir.runner import FINAL_PASSES
from difftest.oracles.oracle import ROUND_TRIP
from difftest.oracles.registry import load_oracle
from difftest.process.commands import Finished
from difftest.routes.blame import divergence_on, guilty_part
from difftest.routes.case_files import load_case
from difftest.routes.foresight import foresee
from difftest.routes.narrowing import with_one_pass
from difftest.routes.route import Route, plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.stock import Showing, try_stock
from difftest.routes.transforms import parse_transform
from difftest.routes.trial import ReferenceRun

MLIR_22 = installation("22")
needs_mlir = pytest.mark.skipif(not (MLIR_22 and MLIR_22.libraries), reason="needs MLIR 22")

EVERY_KIND_OF_VALUE = """
memref.global @cells : memref<3xi16> = dense<[1, 2, 3]>
func.func private @difftest_host_0(i100, f32) -> vector<2xi16>
func.func @main(%n: i16, %v: vector<2xf32>, %wide: i100) -> (vector<2xf32>, i100, vector<2xi16>, index, i1) {
  %one = arith.constant 1 : index
  %cells = memref.get_global @cells : memref<3xi16>
  %old = memref.load %cells[%one] : memref<3xi16>
  %is_less = arith.cmpi slt, %n, %old : i16
  memref.store %n, %cells[%one] : memref<3xi16>
  vector.print %old : i16
  %lane = vector.extract %v[1] : f32 from vector<2xf32>
  %answer = func.call @difftest_host_0(%wide, %lane) : (i100, f32) -> vector<2xi16>
  %twice = arith.addf %v, %v : vector<2xf32>
  %square = arith.muli %wide, %wide : i100
  return %twice, %square, %answer, %one, %is_less : vector<2xf32>, i100, vector<2xi16>, index, i1
}
// run: @main(10, <1.0, 2.5>, 0x12345678912345678)
// run: @main(-6, <-0.0, 3.0>, -1)
"""
ADDING_ZERO = """
func.func @f(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %a, %zero : i32
  return %sum : i32
}
// run: @f(7)
"""
ASSERTING = """
func.func @f(%holds: i1) {
  cf.assert %holds, "no"
  return
}
// run: @f(1)
// run: @f(0)
"""
AWKWARD = """
func.func @f(%c: i1) {
  %cell = memref.alloc() : memref<i32>
  memref.alloca_scope {
    scf.if %c {
      memref.dealloc %cell : memref<i32>
    }
  }
  return
}
// run: @f(1)
"""
EXACT_F128 = """
func.func @f() -> f128 {
  %c = arith.constant 0x3FFF0000000000000000000000000001 : f128
  return %c : f128
}
// run: @f()
"""
# MLIR 22 sinks the scf.if into the loop's body, and gives the second copy of its result the wrong value.
FORWARDED_TWICE = """
func.func @f(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:3 = scf.while (%i = %zero) : (i32) -> (i32, i32, i32) {
    %go = arith.cmpi ult, %i, %one : i32
    %t = scf.if %go -> i32 {
      %m = arith.muli %n, %n : i32
      scf.yield %m : i32
    } else {
      scf.yield %one : i32
    }
    scf.condition(%go) %i, %t, %t : i32, i32, i32
  } do {
  ^bb0(%j: i32, %a: i32, %b: i32):
    %both = arith.addi %a, %b : i32
    scf.yield %both : i32
  }
  return %r#0 : i32
}
// run: @f(3)
"""


def reference(text):
    return ReferenceRun(language("dialect").parse(text), RUN_LIMITS)


def on_oracle(settings):
    return Route((), OracleSpec.parse(f"mlir@22:{settings}"))


def on_transform(passes):
    flags = " ".join(f"--{name}" for name in split(passes))
    transform = parse_transform(f"{MLIR_22.opt} {flags} {{in.mlir}}")
    return plan_route("dialect", OracleSpec("interp-dialect"), transform=transform)


both_ways = pytest.mark.parametrize("route", [lambda passes: on_oracle(f"passes={passes}"), on_transform])


@needs_mlir
@pytest.mark.parametrize("text", [EVERY_KIND_OF_VALUE, ASSERTING])
def test_mlir_runner_gives_the_references_results_and_state(text):
    trial = reference(text).follow(on_oracle("passes=none,runner=O0"))
    assert (trial.verdict.agreement, trial.verdict.steps_compared) == (Agreement.AGREE, 4)
    assert [it.values for it in trial.observed.results] == [it.values for it in trial.expected.results]
    assert trial.observed.calls[0].state.output == trial.expected.calls[0].state.output


@needs_mlir
@both_ways
@pytest.mark.parametrize(
    ("passes", "failure"),
    [("ownership-based-buffer-deallocation", None), ("convert-scf-to-cf", Failure.INVALID_OUTPUT)],
)
def test_a_pass_may_decline_but_not_leave_an_invalid_program(route, passes, failure):
    verdict = reference(AWKWARD).follow(route(f"symbol-dce+{passes}")).verdict
    assert (verdict.difference and verdict.difference.failure) == failure
    assert failure or opt.DECLINED in verdict.reason


@pytest.mark.skipif(not installation("19"), reason="needs MLIR 19")
def test_what_an_older_mlir_opt_cannot_read_is_no_crash():
    text = """func.func @f(%i: index) {
      scf.index_switch %i case -9223372036854775794 { scf.yield } default { scf.yield }
      return
    }
    // run: @f(0)"""
    transform = parse_transform(f"{installation('19').opt} --cse {{in.mlir}}")
    verdict = (
        reference(text).follow(plan_route("dialect", OracleSpec("interp-dialect"), (), transform)).verdict
    )
    assert verdict.agreement is Agreement.INCONCLUSIVE and opt.UNREADABLE in verdict.reason


@needs_mlir
def test_an_unknown_flag_is_not_taken_for_declining():
    assert (
        reference(ADDING_ZERO).follow(on_transform("no-such-pass")).observed.results[0].status
        is Status.CRASHED
    )


@needs_mlir
@both_ways
def test_a_fault_under_no_pass_is_the_printers(route):
    divergence = divergence_on(reference(EXACT_F128), route("affine-loop-fusion"))
    assert guilty_part(divergence) == ROUND_TRIP
    assert "fusion" not in str(with_one_pass(divergence).trial.route)


@needs_mlir
@pytest.mark.parametrize("runner", ["none", "O0"])
def test_blame_names_the_pass_and_leaves_it_alone(runner):
    divergence = divergence_on(
        reference(FORWARDED_TWICE), on_oracle(f"passes=cse+canonicalize+sccp,runner={runner}")
    )
    assert guilty_part(divergence) == "canonicalize"
    assert with_one_pass(divergence).trial.route.spec.options == {"passes": "canonicalize", "runner": "none"}


@needs_mlir
def test_one_process_takes_many_jobs_and_a_crash_spoils_only_its_own(monkeypatch):
    monkeypatch.setenv("LLVM_DISABLE_SYMBOLIZATION", "1")
    tool = opt.MlirOpt(MLIR_22.opt)
    pipelines = [
        ("canonicalize",),
        ("affine-loop-tile{tile-size=2}",),
        ("test-pass-failure",),
        ("cse", "sccp"),
    ]
    jobs = [opt.Job(ADDING_ZERO, passes) for passes in pipelines]
    folded, tiled, declined, _ = texts = tool.apply_all(jobs, RUN_LIMITS)
    assert ("addi" in folded, "addi" in tiled, declined) == (False, True, None)
    crashing = opt.Job(ADDING_ZERO, ("test-pass-crash",))
    assert tool.apply_all([*jobs, crashing], RUN_LIMITS) == [*texts, None]


@needs_mlir
def test_a_foreseen_run_starts_no_process_and_prints_nothing_again(monkeypatch):
    run, routes = reference(ADDING_ZERO), [on_oracle("passes=canonicalize"), on_oracle("passes=symbol-dce")]
    assert routes[0].features
    routes[0].spec.oracle.foresee([(run.case, route.spec.options) for route in routes], RUN_LIMITS)
    monkeypatch.delattr(opt, "run_on_cpu_time")
    monkeypatch.delattr("difftest.oracles.mlir.oracle.format_module")
    trials = [run.follow(route) for route in routes]
    assert [it.verdict.agreement for it in trials] == [Agreement.AGREE] * 2
    assert [run.change_in(it).name for it in trials] == ["FORM", "NONE"]


@needs_mlir
def test_mlir_opt_as_a_transform_takes_foreseen_cases_in_one_process(monkeypatch):
    runs, route = [reference(ADDING_ZERO), reference(FORWARDED_TWICE)], on_transform("canonicalize")
    foresee([(run.case, route) for run in runs], RUN_LIMITS)
    monkeypatch.delattr("difftest.process.command_lines.run_on_cpu_time")
    assert [run.follow(route).verdict.agreement for run in runs] == [Agreement.AGREE, Agreement.DIVERGE]


@needs_mlir
@pytest.mark.parametrize(
    "passes", ["no-such-pass", "cse{no-such-option}", "o{out}", "snapshot-op-locations{filename=/x}"]
)
def test_only_passes_can_be_named_and_no_file(passes):
    with pytest.raises(UsageError, match="has no pass"):
        on_oracle(f"passes={passes}")


@needs_mlir
def test_a_pass_on_any_kind_of_function_is_nested_for_the_user():
    tool = load_oracle("mlir", "22").opt
    assert tool.plainest_flags(["cse", "affine-loop-tile{tile-size=2}"]) == [
        "--cse",
        "--affine-loop-tile=tile-size=2",
    ]
    nested = "--pass-pipeline=builtin.module(cse,func.func(affine-loop-unroll))"
    assert tool.plainest_flags(["cse", "affine-loop-unroll"]) == [nested]


@needs_mlir
def test_release_22_has_every_pass_that_is_drawn():
    drawn = [name for form in every_form() for name in split(form)]
    assert load_oracle("mlir", "22").opt.lacking([*drawn, *FINAL_PASSES]) == []
    assert on_oracle("passes=affine-loop-tile{tile-sizes=2,3},runner=O3").spec.options["runner"] == "O3"


def test_a_drawn_pass_has_something_to_work_on():
    pipelines = Pipelines(["linalg.generic", "tensor.empty"], lambda form: True)
    drawn = [[it.partition("{")[0] for it in split(pipelines.draw(SeededChoices(1, n)))] for n in range(400)]
    on_affine = [
        names[: names.index("affine-loop-fusion")] for names in drawn if "affine-loop-fusion" in names
    ]
    assert on_affine
    assert all(
        {"one-shot-bufferize", "convert-linalg-to-affine-loops"} <= set(before) for before in on_affine
    )


def test_of_a_tests_own_passes_only_those_that_keep_the_meaning_are_taken():
    written = ["cse", "canonicalize{test-convergence}", "affine-loop-unroll-jam", "transform-interpreter"]
    assert [*map(drawn_form_of, written)] == ["cse", "canonicalize", None, None]


@needs_mlir
def test_an_unknown_custom_form_is_read_with_its_places_and_calls():
    text = ADDING_ZERO.replace("  return", "  %c = shape.const_size 3\n  return")
    case = load_case(text.encode(), ".mlir")
    *_, unknown, _ = case.program.symbols()["f"].regions[0].entry.operations
    assert (unknown.name, unknown.place, len(case.calls)) == ("shape.const_size", "5:8", 1)
    with pytest.raises(MalformedError, match=r"^4:"):
        load_case(ADDING_ZERO.replace("%a, %zero", "%a %zero").encode(), ".mlir")


def test_a_missing_mlir_names_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UsageError, match="mlir-21-tools"):
        load_oracle("mlir", "21").prepare()


@needs_mlir
def test_the_stock_command_checks_an_element_of_a_buffer():
    text = FORWARDED_TWICE.replace("(%n: i32) -> i32", "(%n: i32, %out: memref<i32>)").replace(
        "(3)", "(3, 0)"
    )
    text = text.replace("return %r#0 : i32", "memref.store %r#0, %out[] : memref<i32>\n  return")
    trial = try_stock(
        divergence_on(reference(text), on_oracle("passes=canonicalize,runner=O0")), "reduced.mlir"
    )
    assert trial.showing is Showing.SHOWS and "expected 18" in trial.files["check.mlir"]
    assert "--canonicalize" in trial.commands[0] and "lower-affine" not in trial.commands[0]


@needs_mlir
@pytest.mark.slow
def test_a_pass_that_fails_only_on_the_harness_is_blamed_and_shown():
    unused_parameter = "func.func @f(%a: i8) { return }\n// run: @f(0)"
    divergence = divergence_on(reference(unused_parameter), on_oracle("passes=remove-dead-values,runner=O0"))
    assert guilty_part(divergence) == "remove-dead-values"
    trial = try_stock(divergence, "reduced.mlir")
    assert trial.showing is Showing.SHOWS and "call @f" in trial.files["check.mlir"]


def test_an_apostrophe_in_a_complaint_starts_no_quotation():
    message = "error: type of operand 0 ('i32') doesn't match result ('i64')"
    reason = opt.refusal(message, is_read=True, unverified=Finished(0, b"", "", 0)).reason
    assert reason == "type of operand N (T) doesn't match result (T)"


@needs_mlir
def test_a_corpus_file_is_replayed_under_its_own_passes(tmp_path):
    (tmp_path / "a.mlir").write_text(f"// fails: mlir@22.0.0:passes=none\n// fixed: not yet\n{EXACT_F128}")
    (entry,) = read_corpus([tmp_path])
    assert {name: it.grade for name, it in check_entry(entry, Check()).items()} == {"mlir": Grade.KNOWN}


@needs_mlir
def test_a_bug_of_mlir_opt_as_a_transform_is_known_to_the_oracle():
    entry = read_entry(shipped_corpus() / "mlir/peels-front-of-empty-loop.mlir")
    settings = Settings(1, ("dialect",), oracles=(OracleSpec("mlir", "22"),))
    (finding,) = replay_known_bug(entry, settings, deadline=0).findings
    assert (finding.status, finding.settings) == ("known", {"passes": "scf-for-loop-peeling{peel-front}"})
