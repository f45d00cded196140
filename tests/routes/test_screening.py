import platform
import sys

import pytest

from difftest.campaign.plan import PlannedCase
from difftest.campaign.tasks import Report, try_case
from difftest.ir.language import language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.verdicts import Agreement
from difftest.routes.route import interpreter_of, plan_route
from difftest.routes.screening import screened
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms.functions import function_transform
from difftest.routes.trial import ReferenceRun

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="LLVM's code runs only on x86-64 Linux"
)
CALLS = 20_000
THRESHOLD = (
    "%a = mul i32 %x, 1640531527\n%b = icmp ult i32 %a, 1234567890\n%r = zext i1 %b to i32\nret i32 %r"
)


def llvm(body, type="i32", before=""):
    runs = "".join(f"; run: @f({x}, {y})\n" for x, y in ((-1, 3), (5, -7)))
    return f"{before}\ndefine {type} @f({type} %x, {type} %y) {{\n{body}\n}}\n{runs}"


def wasm(body, type="i32"):
    calls = "".join(f'(invoke "f" ({type}.const {x}) ({type}.const {y}))' for x, y in ((-1, 3), (5, -7)))
    return f'(module (memory (export "m") 1) (func (export "f") (param {type} {type}) {body})) {calls}'


def screen(ir, text, old="", new="", specs=()):
    """On engines, or else under a transform that replaces some text. The case's own calls show nothing."""

    def rewrite(text: str) -> str:
        assert old in text
        return text.replace(old, new)

    routes = [plan_route(ir, OracleSpec.parse(it)) for it in specs]
    routes = routes or [plan_route(ir, interpreter_of(ir), (), function_transform(rewrite))]
    reference = ReferenceRun(language(ir).parse(text), FUZZ_LIMITS)
    trials = list(map(reference.follow, routes))
    assert {it.verdict.agreement for it in trials} == {Agreement.AGREE}
    calls, doubted = screened(reference, trials, CALLS, SeededChoices(1))
    differences = [doubted.follow(route).verdict.difference for route in routes] if doubted else []
    return calls, doubted.case.calls if doubted else (), any(differences)


def test_a_wrong_store_on_one_input_in_a_thousand_is_found_in_wasm():
    test = "(i32.lt_u (i32.mul (local.get 0) (i32.const 1640531527)) (i32.const 0x49960000))"
    stores = f"(i32.store (i32.const 5000) (local.get 1)) (i32.store8 (i32.const 5009) {test})"
    assert screen("wasm", wasm(stores), "0x49960000", "0x49d70000")[2]


def test_a_wrong_result_on_one_input_in_a_thousand_becomes_a_suspect(monkeypatch):
    def rewrite(text: str) -> str:
        return text.replace("1234567890", "1238862857")

    monkeypatch.setattr(PlannedCase, "calls_to_screen", lambda *_: CALLS)
    route, report = plan_route("llvm", interpreter_of("llvm"), (), function_transform(rewrite)), Report()
    try_case(PlannedCase(language("llvm").parse(llvm(THRESHOLD)), (route,)), 1, 0, report)
    assert len(report.findings) == 1
    assert (report.tally.verdicts, report.tally.screened["diverged"]) == ({"diverge": 1}, 1)


def test_small_types_meet_every_input():
    body = (
        "%a = icmp eq i7 %x, 37\n%b = icmp eq i7 %y, 41\n%c = and i1 %a, %b\n%r = zext i1 %c to i7\nret i7 %r"
    )
    calls, doubted, has_diverged = screen("llvm", llvm(body, "i7"), "and i1 %a, %b", "and i1 %a, false")
    assert (calls, [it.args for it in doubted], has_diverged) == (1 << 14, [(37, 41)], True)


def test_a_global_is_put_back_before_each_call():
    body = "%old = load i32, ptr @g\n%q = udiv i32 %x, %y\n%new = add i32 %old, %q\n"
    body += "store i32 %new, ptr @g\nret i32 0"
    safe = "%d = call i32 @llvm.umax.i32(i32 %y, i32 1)\n%q = udiv i32 %x, %d"
    calls, doubted, _ = screen("llvm", llvm(body, before="@g = global i32 1"), "%q = udiv i32 %x, %y", safe)
    assert calls > 500
    assert not doubted  # they differ only where the division is undefined


def test_wild_stores_and_endless_loops_are_no_findings():
    wild = "%p = getelementptr [8 x i32], ptr @g, i32 0, i32 %i\nstore i32 %y, ptr %p\nret i32 0"
    index = "%a = add i32 %x, 1\n%i = mul i32 %a, 1\n"
    endless = "br label %l\nl:\n%i = phi i32 [%x, %0], [%n, %l]\n%n = add i32 %i, 2\n%c = icmp eq i32 %n, 9\n"
    endless += "store volatile i32 %n, ptr @g\nbr i1 %c, label %e, label %l\ne:\nret i32 %n"
    for body in (index + wild, endless):
        text = llvm(body, before="@g = global [8 x i32] zeroinitializer")
        assert not screen("llvm", text, specs=("llvmlite", "llvmlite:opt=none,codegen=0"))[2]


def test_no_call_reaches_the_c_library_unless_the_reference_has_seen_it():
    body = "%c = icmp eq i32 %x, 0\nbr i1 %c, label %t, label %e\n"
    body += "t:\ncall i32 @putchar(i32 %y)\nbr label %e\ne:\nret i32 %y"
    text = llvm(body, before="declare i32 @putchar(i32)")
    assert screen("llvm", text, specs=("llvmlite", "llvmlite:opt=none"))[0] == 0


def test_the_bits_of_a_nan_are_not_worth_a_look():
    body = "(f32.store (i32.const 4) (f32.div (local.get 0) (local.get 1)))"
    text = wasm(body, "f32") + '(invoke "f" (f32.const 0) (f32.const 0))'
    calls, doubted, _ = screen("wasm", text, specs=("wasmtime", "wasmtime:nan=canonical"))
    assert calls == CALLS
    assert not doubted


def test_a_trap_in_one_build_alone_is_found():
    body = "(if (i32.eq (local.get 0) (i32.const 0x7fffffff)) (then nop))"
    assert screen("wasm", wasm(body), "nop", "unreachable")[2]


def test_a_count_keeps_the_values_that_it_had():
    body = "%c = icmp ult i32 %n, 9\n%r = select i1 %c, i32 %x, i32 0\nret i32 %r"
    text = f"define i32 @f(i32 %x, i32 %n) {{\n{body}\n}}"
    calls, doubted, _ = screen(
        "llvm", text + "\n; run: @f(-1, 3)\n; run: @f(2, 8)\n", "%x, i32 0", "%x, i32 1"
    )
    assert calls == CALLS
    assert not doubted
