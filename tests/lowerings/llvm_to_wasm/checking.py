"""Runs a case before and after lowering."""

from difftest.ir.language import language
from difftest.lowerings.llvm_to_wasm import LOWERING
from difftest.model.limits import RUN_LIMITS
from difftest.model.verdicts import Agreement
from difftest.routes.expectations import unmet_expectations
from difftest.routes.route import plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun

BOTH = ("interp-wasm", "wasmtime")


def parse(text):
    case = language("llvm").parse(text)
    language("llvm").verify(case.program)
    return case


def lowered(text):
    return LOWERING.lower(parse(text)).case


def follow(reference, oracle):
    return reference.follow(plan_route("llvm", OracleSpec(oracle)))


def assert_agrees(case, oracles=BOTH):
    """Every call must be defined, give what the case expects, and give the same as Wasm."""
    case = parse(case) if isinstance(case, str) else case
    reference = ReferenceRun(case, RUN_LIMITS)
    assert len(reference.outcome.calls) == len(case.calls), reference.outcome.results[-1]
    assert not unmet_expectations(case, reference.outcome)
    for oracle in oracles:
        verdict = follow(reference, oracle).verdict
        assert verdict.agreement is Agreement.AGREE, _explain(case, oracle, verdict)
    return reference.outcome


def _explain(case, oracle, verdict):
    difference = verdict.difference
    if difference is None:
        return f"{oracle}: {verdict.reason}"
    call = case.calls[difference.step - 2] if difference.step > 1 else None
    where = call and f"{call.function}({', '.join(map(hex, call.args))})"
    return f"{oracle}: {where}: {difference}"
