import math

import pytest

from difftest.campaign.examination import examine
from difftest.campaign.settings import Settings
from difftest.findings.replay import finding_of
from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS
from difftest.routes.blame import divergence_on
from difftest.routes.route import routes_for
from difftest.routes.transforms.functions import function_transform
from difftest.routes.trial import ReferenceRun

WASM = language("wasm")
TABLE_AND_CODE = """(module (table 1 funcref)
  (func (export "f") (result i32) (i32.add (i32.const 1) (i32.const 2)))) (invoke "f")"""


@pytest.mark.parametrize(("is_costly", "is_reduced"), [(False, True), (True, False)])
def test_the_place_of_a_costly_crash_is_proof_enough(is_costly, is_reduced):
    inputs = []

    def refuses_tables(text: str) -> str:
        inputs.append(text)
        if "(table" in text:
            raise IndexError
        return text

    settings = Settings(1, ("wasm",), transforms=(function_transform(refuses_tables).on("wasm"),))
    (route,) = routes_for("wasm", (), (), settings.transforms)
    suspect = finding_of(
        divergence_on(ReferenceRun(WASM.parse(TABLE_AND_CODE), FUZZ_LIMITS), route), 1, 0, ""
    )
    bugs = {"first": examine(suspect, settings, {}, math.inf).findings[0]}
    inputs.clear()
    assert examine(suspect, settings, bugs, math.inf, ["first"] * is_costly).repeat_of == "first"
    assert any("i32.add" not in text for text in inputs) == is_reduced
