"""A wrong lowering in the middle of a longer route must be found, shrunk and named."""

import importlib
import math
import re
from dataclasses import replace

import pytest

from difftest.campaign.examination import examine
from difftest.campaign.settings import Settings
from difftest.campaign.tasks import try_cases
from difftest.ir.language import language
from difftest.routes.specs import OracleSpec

XOR_AS_OR = {
    "wasm": (r"\.xor\b", ".or"),
    "llvm": (r"= xor ", "= or "),
    "dialect": (r"arith\.xori", "arith.ori"),
}


def break_lowering(monkeypatch, source, target):
    package = importlib.import_module(f"difftest.lowerings.{source}_to_{target}")
    right, ir = package.LOWERING, language(target)

    def lower(case):
        lowered = right.lower(case)
        wrong = ir.parse(re.sub(*XOR_AS_OR[target], ir.format_program(lowered.case.program))).program
        return replace(lowered, case=replace(lowered.case, program=wrong))

    monkeypatch.setattr(package, "LOWERING", replace(right, lower=lower))


@pytest.mark.parametrize(
    ("source", "target", "start", "oracle"),
    [
        ("wasm", "llvm", "wasm", "interp-dialect"),
        ("llvm", "dialect", "wasm", "interp-dialect"),
        ("dialect", "llvm", "dialect", "wasmtime:opt=none"),
        ("llvm", "wasm", "dialect", "wasmtime:opt=none"),
    ],
)
def test_the_guilty_lowering_is_named(monkeypatch, source, target, start, oracle):
    break_lowering(monkeypatch, source, target)
    features = frozenset({"func", "arith"}) & language(start).features
    settings = Settings(seed=1, irs=(start,), oracles=(OracleSpec.parse(oracle),), features=features)
    suspect = next(
        found for index in range(200) for found in try_cases(settings, [index], (), math.inf).findings
    )
    (finding,) = examine(suspect, Settings(seed=0), {}, math.inf).findings
    assert (finding.blame, finding.ir, finding.is_flaky) == (f"{source}-to-{target}", source, False)
    assert finding.instructions <= 8
