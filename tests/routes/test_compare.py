import pytest

from difftest.model.outcomes import Outcome, Result, Status, Trap
from difftest.model.state import HostCall, Region, State
from difftest.model.values import Open, Pattern
from difftest.model.verdicts import Agreement, Failure, Part
from difftest.oracles.repro import standalone_script
from difftest.routes.compare import compare

OK = Result()
ARITHMETIC_NAN = Open(0x7FC00000, 0x803FFFFF)
POISON = Open(0, 0xFF, poison=0xFF)
ONE_OR_SIX = Open(1, 0b111, alternatives=((Pattern(1, 0xFF), Pattern(6, 0xFF)),))


def calls(*results):
    return Outcome((OK, OK, *results))


def returned(*values, **state):
    return Result(values=values, state=State(**state) if state else None)


def trapped(*traps, **state):
    return Result(Status.TRAPPED, traps=traps, state=State(**state) if state else None)


def memory(data, **openness):
    return {"memories": {"m": Region.of(data, **openness)}}


def conclusion(expected, observed):
    verdict = compare(calls(expected), calls(observed))
    return verdict.difference.failure if verdict.difference else verdict.agreement


GREW = returned(1, grown=frozenset("m"), **memory(bytes(16)))
GREW_UNSEEN = returned(1, grown=frozenset({""}))
RULES = [
    (returned(5), returned(5), Agreement.AGREE),
    (returned(0), returned(0x80000000), Failure.WRONG_RESULT),
    (returned(0x7FA00001), returned(0x7FE00001), Failure.WRONG_RESULT),
    (returned(5), returned(), Failure.WRONG_RESULT),
    (returned(ARITHMETIC_NAN), returned(0xFFC01234), Agreement.AGREE),
    (returned(ARITHMETIC_NAN), returned(0x7FA00000), Failure.WRONG_RESULT),
    (returned(ONE_OR_SIX), returned(6), Agreement.AGREE),
    (returned(ONE_OR_SIX), returned(7), Failure.WRONG_RESULT),
    (returned(POISON), returned(77), Agreement.AGREE),
    (returned(POISON), returned(POISON), Agreement.AGREE),
    (returned(0), returned(POISON), Failure.UNDEFINED),
    (returned(3), returned(Open(3, 0xFF)), Agreement.INCONCLUSIVE),
    (returned(3), returned(Open(4, 0xFF)), Failure.WRONG_RESULT),
    (returned(1), Result(Status.UNDEFINED), Failure.UNDEFINED),
    (returned(1), Result(Status.CRASHED), Failure.CRASH),
    (returned(1), Result(Status.HUNG), Failure.HANG),
    (returned(1), Result(Status.EXHAUSTED), Agreement.INCONCLUSIVE),
    (returned(1), Result(Status.UNSUPPORTED), Agreement.INCONCLUSIVE),
    (Result(Status.UNDEFINED), Result(Status.CRASHED), Agreement.INCONCLUSIVE),
    (Result(Status.UNDETERMINED), returned(1), Agreement.INCONCLUSIVE),
    (returned(1), trapped(Trap.UNREACHABLE), Failure.WRONG_TRAP),
    (trapped(Trap.DIVIDE_BY_ZERO), trapped(Trap.INTEGER_OVERFLOW), Failure.WRONG_TRAP),
    (
        trapped(Trap.UNALIGNED_ATOMIC, Trap.MEMORY_OUT_OF_BOUNDS),
        trapped(Trap.MEMORY_OUT_OF_BOUNDS),
        Agreement.AGREE,
    ),
    (
        trapped(Trap.UNREACHABLE, globals={"g": 1}),
        trapped(Trap.UNREACHABLE, globals={"g": 2}),
        Failure.WRONG_RESULT,
    ),
    (returned(globals={"g": 1}), returned(globals={}), Failure.WRONG_RESULT),
    (returned(globals={"g": 1}), returned(unobserved=frozenset("g")), Agreement.AGREE),
    (returned(output=b"a"), returned(output=b"b"), Failure.WRONG_RESULT),
    (returned(host_calls=(HostCall("h", (1,)),)), returned(host_calls=()), Failure.WRONG_RESULT),
    (
        returned(host_calls=(HostCall("h", (ARITHMETIC_NAN,)),)),
        returned(host_calls=(HostCall("h", (0xFFC00000,)),)),
        Agreement.AGREE,
    ),
    (returned(**memory(b"\1\2", open_bits={1: 0xF0})), returned(**memory(b"\1\x82")), Agreement.AGREE),
    (returned(**memory(b"\1\2", open_bits={1: 0xF0})), returned(**memory(b"\1\3")), Failure.WRONG_RESULT),
    (
        returned(**memory(b"\1\0")),
        returned(**memory(b"\1\0", open_bits={1: 0xFF}, poison=frozenset({1}))),
        Failure.UNDEFINED,
    ),
    (GREW, returned(0xFFFFFFFF, **memory(bytes(8))), Agreement.INCONCLUSIVE),
    (GREW, returned(2, **memory(bytes(16))), Failure.WRONG_RESULT),
    (GREW_UNSEEN, returned(0xFFFFFFFF, globals={}), Agreement.INCONCLUSIVE),
    (GREW_UNSEEN, returned(2, globals={}), Failure.WRONG_RESULT),
    (
        returned(host_calls=(HostCall("h", (ARITHMETIC_NAN,)),)),
        returned(host_calls=(HostCall("h", (0,)),)),
        Failure.WRONG_RESULT,
    ),
    (trapped(Trap.UNALIGNED_ATOMIC, Trap.MEMORY_OUT_OF_BOUNDS), returned(), Failure.WRONG_TRAP),
]


@pytest.mark.parametrize(("expected", "observed", "wanted"), RULES)
def test_one_call(expected, observed, wanted):
    assert conclusion(expected, observed) is wanted


def reply_of(result):
    """As a driver gives it. None for what no driver can say."""
    state = result.state or State()
    is_open = any(isinstance(it, Open) for it in result.values) or any(
        it.open_bits for it in state.memories.values()
    )
    if is_open or result.status in (Status.UNDEFINED, Status.HUNG):
        return None
    return {
        "status": result.status.value,
        "values": result.values,
        **({"traps": [trap.value for trap in result.traps]} if result.traps else {}),
        "globals": state.globals,
        "memories": {name: (region.size, region.chunks) for name, region in state.memories.items()},
        "host_calls": state.host_calls,
        "output": state.output,
    }


def test_a_repro_script_judges_as_difftest_does(tmp_path):
    """For each divergence, its script gets every result that the table compares with the same reference."""
    (tmp_path / "driver.py").write_text('"""None."""')
    statuses, seen = {Agreement.AGREE: 0, Agreement.INCONCLUSIVE: 2, Agreement.DIVERGE: 10}, set()
    for expected, wrong, _ in RULES:
        if difference := compare(calls(expected), calls(wrong)).difference:
            script = {"__name__": "repro"}
            exec(standalone_script("engine", tmp_path / "driver.py", {"program": ""}, difference), script)
            for reference, observed, _ in RULES:
                # A driver always reports every global that the request names.
                if reference == expected and reply_of(observed) and has_globals_of(expected, observed):
                    outcome = calls(observed)
                    status = script["judge"](map(reply_of, outcome.results), script["EXPECTED"])
                    assert status == statuses[compare(calls(expected), outcome).agreement], (
                        expected,
                        observed,
                    )
                    seen.add(status)
    assert seen == {0, 2, 10}


def has_globals_of(expected, observed):
    return not expected.state or expected.state.globals.keys() <= observed.state.globals.keys()


def test_a_rejected_program_diverges_even_if_the_reference_cannot_run_it():
    verdict = compare(Outcome((Result(Status.UNSUPPORTED),)), Outcome((Result(Status.REJECTED),)))
    assert verdict.difference.failure is Failure.REJECTED


def test_nothing_is_compared_after_an_exhausted_call():
    exhausted = Result(Status.EXHAUSTED, reason="stack")
    verdict = compare(
        calls(returned(1), returned(2), returned(3)), calls(returned(1), exhausted, returned(9))
    )
    assert (verdict.agreement, verdict.reason) == (Agreement.INCONCLUSIVE, "exhausted: stack")


def test_a_wrong_call_before_an_undefined_one_still_diverges():
    verdict = compare(calls(returned(1), Result(Status.UNDEFINED)), calls(returned(2)))
    assert verdict.difference.step == 2


def test_a_difference_in_memory_names_its_word():
    ours, theirs = bytearray(5000), bytearray(5000)
    theirs[4099] = 7
    difference = compare(calls(returned(**memory(ours))), calls(returned(**memory(theirs)))).difference
    assert (difference.part, difference.index, difference.observed_value) == (Part.MEMORY, 4096, 7 << 24)
