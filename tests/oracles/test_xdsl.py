import importlib.metadata
import subprocess
import sys

import pytest

from difftest.ir.language import language
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.model.verdicts import Agreement, Failure
from difftest.process.worker import Answer
from difftest.routes.blame import divergence_on, guilty_part
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.symptoms import symptom_of
from difftest.routes.trial import ReferenceRun

pytest.importorskip("xdsl")
needs_its_bugs = pytest.mark.skipif(importlib.metadata.version("xdsl") != "0.75.0", reason="bugs of 0.75.0")

HOST_AND_NUMBERS = """
func.func private @difftest_host_0(i8, f32) -> i8
func.func @f(%a: i8, %x: f32, %n: index) -> (i8, f32, index) {
  %b = func.call @difftest_host_0(%a, %x) : (i8, f32) -> i8
  %s = arith.addi %a, %b : i8
  %y = arith.mulf %x, %x : f32
  func.return %s, %y, %n : i8, f32, index
}
// run: @f(-128, -1.5, -1)
"""
GUARDED_DIVISION = """
func.func @f(%go: i1) -> i8 {
  %one = arith.constant 1 : i8
  %zero = arith.constant 0 : i8
  %r = scf.if %go -> (i8) {
    %q = arith.remsi %one, %zero : i8
    scf.yield %q : i8
  } else {
    scf.yield %one : i8
  }
  func.return %r : i8
}
// run: @f(0)
"""
WITH_OPERATION = "func.func @f(%a: f32, %i: i16) {{\n %r = {}\n func.return\n}}\n// run: @f(1.0, 1)"


def reference_run_of(text):
    return ReferenceRun(language("dialect").parse(text), RUN_LIMITS)


def route(passes):
    return Route((), OracleSpec.parse(f"xdsl:passes={passes}"))


@pytest.mark.parametrize("spec", OracleSpec("xdsl").matrix(), ids=str)
def test_a_plain_case_agrees_under_every_setting(spec):
    assert reference_run_of(HOST_AND_NUMBERS).follow(Route((), spec)).verdict.agreement is Agreement.AGREE


@needs_its_bugs
@pytest.mark.parametrize(
    ("passes", "operation", "agreement"),
    [
        ("none", "arith.divf %a, %a : f32", Agreement.INCONCLUSIVE),
        ("cse", "arith.remf %a, %a : f32", Agreement.INCONCLUSIVE),
        ("cse", "arith.trunci %i overflow<nsw> : i16 to i8", Agreement.INCONCLUSIVE),
    ],
)
def test_what_either_side_lacks_is_no_finding(passes, operation, agreement):
    assert (
        reference_run_of(WITH_OPERATION.format(operation)).follow(route(passes)).verdict.agreement
        is agreement
    )


@needs_its_bugs
@pytest.mark.parametrize(
    ("guilty", "failure", "site"),
    [
        ("control-flow-hoist", Failure.UNDEFINED, ""),
        pytest.param("constant-fold-interp", Failure.CRASH, "run_remsi", marks=pytest.mark.slow),
    ],
)
def test_a_faulty_pass_is_blamed_and_reproduced(guilty, failure, site, tmp_path):
    reference, faulty = reference_run_of(GUARDED_DIVISION), route(f"cse+{guilty}+dce")
    found = divergence_on(reference, faulty)
    assert (found.difference.failure, guilty_part(found)) == (failure, guilty)
    assert site in symptom_of(found.difference).site

    script = faulty.spec.oracle.repro_script(reference.case, faulty.spec.options, found.difference)
    for text, status in [(script, 10), (script.replace(f"'{guilty}',", ""), 0)]:
        (tmp_path / "repro.py").write_text(text)
        assert (
            subprocess.run([sys.executable, tmp_path / "repro.py"], capture_output=True).returncode == status
        )


@pytest.mark.parametrize(("also_without_passes", "failure"), [(False, Failure.INVALID_OUTPUT), (True, None)])
def test_invalid_output_counts_only_if_a_pass_made_it(also_without_passes, failure, monkeypatch):
    cse = route("cse")

    def spoil(request, limits):
        text = request["program"]
        spoiled = (
            text.replace("arith.mulf", "arith.muli") if request["passes"] or also_without_passes else text
        )
        return Answer([{"status": "returned", "text": spoiled}])

    monkeypatch.setattr(cse.spec.oracle, "ask", spoil)
    difference = reference_run_of(HOST_AND_NUMBERS).follow(cse).verdict.difference
    assert (difference and difference.failure) is failure


@needs_its_bugs
def test_a_fold_that_does_not_wrap_is_invalid_output():
    text = """func.func @f() -> index {
      %big = arith.constant 4294967297 : index
      %square = arith.muli %big, %big : index
      func.return %square : index
    }"""
    assert (
        divergence_on(reference_run_of(text), route("canonicalize")).difference.failure
        is Failure.INVALID_OUTPUT
    )


def test_an_unknown_pass_is_refused_by_name():
    with pytest.raises(UsageError, match="no pass 'cze'"):
        route("dce+cze")


def test_passes_shrink_one_at_a_time():
    oracle = OracleSpec("xdsl").oracle
    assert oracle.simpler_values(oracle.options[0], "a+b+c") == ["b+c", "a+c", "a+b"]
    assert oracle.simpler_values(oracle.options[0], "a") == []


def test_output_in_a_dialect_that_we_lack_is_inconclusive():
    chain = HOST_AND_NUMBERS.replace(
        "%s = arith.addi %a, %b", "%t = arith.addi %a, %b : i8 %s = arith.addi %t, %a"
    )
    verdict = reference_run_of(chain).follow(route("convert-arith-to-varith")).verdict
    assert verdict.reason == "unsupported: output that difftest cannot read"
