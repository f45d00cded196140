import pytest

from difftest.campaign.plan import Plan
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance, operators_to_avoid, steered
from difftest.findings.trigger import Trigger, traits_of
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.routes.specs import OracleSpec

LLVM = language("llvm")
GUARDED = "define i8 @f(i8 %x, i8 %y) {\n%d = or i8 %y, %x\n%q = udiv i8 9, %d\nret i8 %q\n}\n"
NO_BITWISE = Avoidance("llvm", Trigger(["or scalar i8"], ["or|xor|add|sub scalar i8"]), 1.0)


@pytest.mark.parametrize(("ys", "has_or", "calls"), [((0, 1, 1), False, 2), ((0, 0, 1), True, 3)])
def test_a_steered_case_stays_defined(ys, has_or, calls):
    case = LLVM.parse(GUARDED + "".join(f"; run: @f(1, {y})\n" for y in ys))
    case = steered(case, [NO_BITWISE], SeededChoices(1))
    assert ("or" in LLVM.count_operators(case.program), len(case.calls)) == (has_or, calls)
    assert all(it.status.is_defined for it in LLVM.interpret(case, FUZZ_LIMITS).results)


def test_an_avoided_feature_is_left_out():
    plan = Plan(Settings(1, ("llvm",), (OracleSpec("interp-llvm"),)))

    def has_floats(*avoidances):
        return any("floats" in LLVM.features_of(plan.case_at(at, avoidances).case.program) for at in range(8))

    assert has_floats()
    assert not has_floats(Avoidance.of_feature("llvm", "floats", 1.0))


def test_a_bug_loses_its_operator_in_some_cases_and_its_number_in_others():
    bug = Avoidance("wasm", Trigger([], ["i32 div_s", "literal min"]), 1.0)
    avoided = {operators_to_avoid([bug], SeededChoices(seed)) for seed in range(10)}
    assert avoided == {frozenset(), frozenset({"i32.div_s"})}
    case = language("wasm").parse(
        '(func (export "f") (result i32) (i32.div_s (i32.const 7) (i32.const 0x80000000)))'
    )
    assert bug.trigger.is_in(traits_of(case))
    assert not bug.trigger.is_in(traits_of(steered(case, [bug], SeededChoices(1))))
