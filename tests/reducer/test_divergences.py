import pytest

from difftest.ir.language import language
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Outcome, Result, Status
from difftest.oracles.llvmlite.oracle import Llvmlite
from difftest.reducer.divergences import reduce_divergence
from difftest.reducer.problem import Budget
from difftest.routes.blame import divergence_on
from difftest.routes.route import Route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun

LEVELS = [value for option in Llvmlite().options for value in Llvmlite().portable_values(option, "host")]


@pytest.mark.skipif(len(LEVELS) < 2, reason="needs a CPU above plain x86-64")
@pytest.mark.parametrize(
    ("failing", "recorded"),
    [(LEVELS, "llvmlite"), (LEVELS[1:], "llvmlite:cpu=x86-64-v2"), ([], "llvmlite")],
    ids=["any CPU", "from one level", "only this CPU"],
)
def test_a_bug_of_the_host_names_the_cpu_level_that_it_needs(failing, recorded, monkeypatch):
    def crash_on_some_cpus(_, case, options, limits, *, compile_only):
        if options["cpu"] in ("host", *failing):
            return Outcome((Result(Status.CRASHED, reason="SIGABRT"),))
        return language("llvm").interpret(case, limits)

    route = Route((), OracleSpec("llvmlite"))
    monkeypatch.setattr(Llvmlite, "run", crash_on_some_cpus)
    reference = ReferenceRun(language("llvm").parse("define void @f() {\n ret void\n}"), FUZZ_LIMITS)
    reduced = reduce_divergence(divergence_on(reference, route), Budget(tests=10)).divergence
    assert str(reduced.trial.route.spec) == recorded


@pytest.mark.parametrize(
    ("seconds_each", "left", "most_waits"), [(1000, 1, 1), (4, 3, 1000)], ids=["endless", "only slow"]
)
def test_a_hang_while_compiling_is_reduced_in_haste_and_still_hangs(
    seconds_each, left, most_waits, monkeypatch
):
    waits = []

    def slow_on_products(_, case, options, limits, *, compile_only):
        products = sum(it.opcode == "mul" for it in case.program.instructions())
        if seconds_each * products > limits.engine_seconds:
            waits.append(limits.engine_seconds)
            return Outcome((Result(Status.HUNG, reason="time limit"),))
        return language("llvm").interpret(case, limits)

    monkeypatch.setattr(Llvmlite, "run", slow_on_products)
    monkeypatch.setattr(Llvmlite, "portable_values", lambda *_: ())
    body = "".join(f"%v{at + 1} = mul i8 %v{at}, %v0\n" for at in range(5))
    case = language("llvm").parse(f"define i8 @f(i8 %v0) {{\n{body}ret i8 %v5\n}}")
    divergence = divergence_on(ReferenceRun(case, FUZZ_LIMITS), Route((), OracleSpec("llvmlite")))
    waits.clear()
    program = reduce_divergence(divergence, Budget()).divergence.reference.case.program
    assert sum(it.opcode == "mul" for it in program.instructions()) == left
    assert waits.count(FUZZ_LIMITS.engine_seconds) <= most_waits


def test_a_reduced_case_does_not_rest_on_what_others_left_in_the_worker(monkeypatch):
    served = []

    def crash_on_products_or_once_used(_, case, options, limits, *, compile_only):
        served.append(case)
        if len(served) > 1 or any(it.opcode == "mul" for it in case.program.instructions()):
            return Outcome((Result(Status.CRASHED, reason="SIGSEGV"),))
        return language("llvm").interpret(case, limits)

    monkeypatch.setattr(Llvmlite, "run", crash_on_products_or_once_used)
    monkeypatch.setattr(Llvmlite, "portable_values", lambda *_: ())
    monkeypatch.setattr("difftest.reducer.divergences.renew_shared_workers", served.clear)
    text = "define i8 @f(i8 %a) {\n%b = add i8 %a, 3\n%c = mul i8 %b, %a\n%d = xor i8 %c, 5\nret i8 %d\n}"
    reference = ReferenceRun(language("llvm").parse(text), FUZZ_LIMITS)
    divergence = divergence_on(reference, Route((), OracleSpec("llvmlite")))
    program = reduce_divergence(divergence, Budget()).divergence.reference.case.program
    assert {it.opcode for it in program.instructions()} & {"add", "mul", "xor"} == {"mul"}
