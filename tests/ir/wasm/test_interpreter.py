from dataclasses import replace

import pytest

from difftest.ir import wasm
from difftest.ir.wasm.language import LANGUAGE
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, UnsupportedError
from difftest.model.hosts import host_value
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status, Trap
from difftest.model.state import HostCall
from difftest.model.values import FIRST_HOST_REFERENCE, NULL_REFERENCE, SOME_REFERENCE, Open

NAN = "(f32.div (f32.const 0) (f32.const 0))"
QUIETED = "(f32.add (f32.const nan:0x1) (f32.const 0))"
QUIETED_BITS = f"(i32.reinterpret_f32 {QUIETED})"


def case_of(text, *calls):
    module = wasm.parse_module(text)
    wasm.validate(module)
    return Case("wasm", module, calls or (Call("f"),))


def evaluate(type_, code, fields="", **options):
    result = f"(result {type_})" if type_ else ""
    case = case_of(f'{fields} (func (export "f") {result} (local $x f32) (local $v v128) {code})')
    return wasm.interpret(case, FUZZ_LIMITS, **options).calls[0]


@pytest.mark.parametrize(
    ("type_", "code", "value"),
    [
        ("f32", NAN, Open(0x7FC00000, 0x80000000)),
        ("f32", QUIETED, Open(0x7FC00000, 0x803FFFFF)),
        ("f32", f"(f32.abs {NAN})", 0x7FC00000),
        ("f32", f"(f32.mul {NAN} (f32.const 2))", Open(0x7FC00000, 0x80000000)),
        ("f32", "(f32.neg (f32.const nan:0x1))", 0xFF800001),
        ("f32", f"(f32.copysign (f32.const 1) {NAN})", Open(0x3F800000, 0x80000000)),
        ("i32", f"(f32.lt {QUIETED} (f32.const 1))", 0),
        ("i32", f"(i32.trunc_sat_f32_s {QUIETED})", 0),
        ("i32", f"(i32.and {QUIETED_BITS} (i32.const 0x7fc00000))", 0x7FC00000),
        ("i32", f"(i32.shr_u {QUIETED_BITS} (i32.const 24))", Open(0x7F, 0x80)),
        ("i32", f"(i32.xor {QUIETED_BITS} {QUIETED_BITS})", Open(0, 0x803FFFFF)),
        ("i32", f"(if (result i32) {QUIETED_BITS} (then i32.const 1) (else i32.const 2))", 1),
        (
            "f32",
            f"(select (local.tee $x {QUIETED}) (f32.const nan) (f32.eq (local.get $x) (local.get $x)))",
            0x7FC00000,
        ),
        (
            "v128",
            """(local.set $v (f32x4.sqrt (v128.const f32x4 -1 0 nan:0x1 1)))
               (v128.bitselect (local.get $v) (v128.const i32x4 7 7 7 7)
                 (f32x4.eq (local.get $v) (local.get $v)))""",
            0x3F800000_00000007_00000000_00000007,
        ),
    ],
)
def test_openness_is_as_wide_as_the_specification_and_no_wider(type_, code, value):
    assert evaluate(type_, code).values == (value,)


@pytest.mark.parametrize(
    "code",
    [
        f"(br_if 0 (i32.shr_u {QUIETED_BITS} (i32.const 31)))",
        f"(block (br_table 0 1 (i32.and {QUIETED_BITS} (i32.const 1))))",
        f"(drop (i32.load (i32.and {QUIETED_BITS} (i32.const 1))))",
        f"(drop (i32.div_u (i32.const 1) (i32.and {QUIETED_BITS} (i32.const 1))))",
    ],
)
def test_steering_by_open_bits_is_undetermined(code):
    assert evaluate("", code, "(memory 1)").status is Status.UNDETERMINED


def test_open_bits_travel_through_memory_until_overwritten():
    code = f"""(f32.store (i32.const 0) {NAN}) (memory.copy (i32.const 8) (i32.const 0) (i32.const 4))
        (i32.store8 (i32.const 3) (i32.const 1)) (i32.load8_s (i32.const 11))"""
    result = evaluate("i32", code, '(memory (export "m") 1)')
    assert result.values == (Open(0x7F, 0xFFFFFF80),)
    assert result.state.memories["m"].open_bits == {11: 0x80}


def test_relaxed_simd_gives_its_alternatives_or_the_deterministic_one():
    swizzle = "(i8x16.relaxed_swizzle (v128.const i64x2 0x0605 0) (v128.const i64x2 0xffffffffffff0110 -1))"
    (value,) = evaluate("v128", swizzle).values
    assert [low for low in range(256) if value.allows(0x0600 | low)] == [0, 5]
    assert evaluate("v128", swizzle, deterministic=True).values == (0x0600,)
    exact = "(f64x2.relaxed_madd (v128.const f64x2 2 0) (v128.const f64x2 1 0) (v128.const f64x2 -2 0))"
    assert evaluate("v128", exact).values == (0,)


@pytest.mark.parametrize(
    ("code", "traps"),
    [
        ("(drop (i32.atomic.load (i32.const 65535)))", (Trap.UNALIGNED_ATOMIC, Trap.MEMORY_OUT_OF_BOUNDS)),
        ("(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 0)))", (Trap.UNSHARED_WAIT,)),
        (f"(drop (i32.trunc_f32_s {QUIETED}))", (Trap.INVALID_CONVERSION,)),
        ("(memory.discard (i32.const 1) (i32.const 65536))", (Trap.MEMORY_OUT_OF_BOUNDS,)),
        ("(throw_ref (ref.null exn))", (Trap.NULL_REFERENCE,)),
        (
            "(array.init_data 0 0 (array.new_fixed 0 0) (i32.const 0) (i32.const 0) (i32.const 1))",
            (Trap.ARRAY_OUT_OF_BOUNDS, Trap.MEMORY_OUT_OF_BOUNDS),
        ),
    ],
)
def test_traps_list_every_kind_that_applies(code, traps):
    assert evaluate("", code, '(type (array (mut i8))) (memory 1) (data "")').traps == traps


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("(loop (br 0))", "fuel"),
        ("(return_call 0)", "fuel"),
        ("(loop (try_table (catch_all 0) (throw 0)))", "fuel"),
        ("(loop (memory.fill (i32.const 0) (i32.const 0) (i32.const 65536)) (br 0))", "fuel"),
        ("(call 0)", "stack"),
        ("(drop (memory.grow (i32.const 60000)))", "memory"),
        ("(drop (array.new_default 0 (i32.const -1)))", "memory"),
        ("(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))", "endless wait"),
    ],
)
def test_limits(code, reason):
    result = evaluate("", code, "(type (array i8)) (memory 1 65536 shared) (tag)")
    assert (result.status, result.reason) == (Status.EXHAUSTED, reason)


def test_discard_zeroes_the_whole_pages_that_it_touches():
    code = """(memory.fill (i32.const 65535) (i32.const 1) (i32.const 65538))
        (memory.discard (i32.const 65540) (i32.const 1)) atomic.fence
        (i32.load16_u (i32.const 65535)) (i32.load16_u (i32.const 131071))"""
    assert evaluate("i32 i32", code, "(memory 3)").values == (0x0001, 0x0100)


def test_atomic_globals():
    code = """(global.atomic.rmw.add seqcst 0 (i32.const 3)) (global.atomic.rmw.sub acqrel 0 (i32.const 4))
        (global.atomic.rmw.cmpxchg seqcst 0 (i32.const 0) (i32.const 9))
        (global.atomic.rmw.cmpxchg seqcst 0 (i32.const -2) (i32.const 9)) (global.atomic.get seqcst 0)"""
    result = evaluate("i32 i32 i32 i32 i32", code, "(global (shared mut i32) (i32.const -1))")
    assert result.values == (0xFFFFFFFF, 2, 0xFFFFFFFE, 0xFFFFFFFE, 9)


def test_try_table_passes_payload_and_exception_across_calls():
    fields = "(tag $e (param i32)) (tag $other) (func $raise (throw $e (i32.const 7)))"
    code = """(block $outer (result i32)
        (try_table (catch $e $outer)
          (block $inner (result i32 exnref)
            (block $wrong (try_table (catch $other $wrong) (catch_ref $e $inner) (call $raise)))
            unreachable)
          throw_ref)
        i32.const 0)"""
    assert evaluate("i32", code, fields).values == (7,)
    assert evaluate("", "(call $raise)", fields).status is Status.THREW


def test_an_operand_keeps_the_value_that_its_local_had():
    code = """local.get $x  (local.set $x (f32.const 1))  local.get $x
        (if (i32.const 1) (then (local.set $x (f32.add (local.get $x) (local.get $x)))))  local.get $x"""
    assert evaluate("f32 f32 f32", code).values == (0, 0x3F800000, 0x40000000)


def test_state_after_each_step():
    text = """(import "env" "next" (func $next (param i32) (result i64 externref i32)))
        (import "env" "base" (global i32))
        (memory (export "m") 1) (table 0 funcref) (global (export "g") (mut i32) (global.get 0))
        (func (export "ask") (result i64 externref i32) (call $next (i32.const 5)))
        (func (export "write")
          (i32.store (i32.const 4) (i32.const 9)) (global.set 1 (i32.const 3)) unreachable)
        (func (export "grow")
          (drop (memory.grow (i32.const 1))) (drop (table.grow (ref.null func) (i32.const 1))))"""
    _, start, ask, write, grow = wasm.interpret(
        case_of(text, Call("ask"), Call("write"), Call("grow"))
    ).results
    assert ask.values == (host_value(0, 64), NULL_REFERENCE, host_value(1, 32))
    assert (ask.state.host_calls, write.state.host_calls) == ((HostCall("env.next", (5,)),), ())
    assert ask.state.memories["m"] is start.state.memories["m"]
    assert (start.state.globals, write.state.globals) == ({"g": 0}, {"g": 3})
    assert (write.traps, write.state.memories["m"].load(4, 4)) == ((Trap.UNREACHABLE,), 9)
    assert (write.state.grown, grow.state.grown) == (set(), {"m", ""})


def test_a_start_that_traps_ends_the_run():
    outcome = wasm.interpret(case_of('(memory 0) (data (i32.const 0) "x") (func (export "f"))'))
    assert [result.traps for result in outcome.results] == [(), (Trap.MEMORY_OUT_OF_BOUNDS,)]


def test_references_at_the_boundary():
    text = (
        '(func (export "f") (param externref) (result externref anyref) local.get 0 (ref.i31 (i32.const 0)))'
    )
    calls = [Call("f", (each,)) for each in (FIRST_HOST_REFERENCE + 4, NULL_REFERENCE, SOME_REFERENCE)]
    host, null, unknown = wasm.interpret(case_of(text, *calls)).calls
    assert host.values == (FIRST_HOST_REFERENCE + 4, SOME_REFERENCE)
    assert null.values == (NULL_REFERENCE, SOME_REFERENCE)
    assert unknown.status is Status.UNSUPPORTED


COUNTDOWN = """(func (export "f") (param i32) (result i32)
    (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    (if (local.get 0) (then nop))
    (i32.popcnt (i32.div_u (i32.const 1) (local.get 0))))"""


def test_coverage_stops_at_a_trap_and_costs_no_fuel():
    case = case_of(COUNTDOWN, Call("f", (9,)))
    outcome = wasm.interpret(case, coverage=True)
    assert set(wasm.count_operators(case.program)) - outcome.coverage.operators == {"nop", "i32.popcnt"}
    assert outcome.coverage.instructions == wasm.count_operators(case.program).total() - 2
    assert replace(outcome, coverage=None) == wasm.interpret(case)


def test_a_trace_has_the_first_values_of_what_ran():
    case = case_of(COUNTDOWN, Call("f", (9,)))
    outcome, values = wasm.trace(case)
    by_name = {node.op.name: values.get(node) for node in wasm.walk(case.program.functions[0].body)}
    assert outcome.results == wasm.interpret(case).results
    assert by_name["i32.sub"] == [(8,), (7,), (6,), (5,)]
    assert (by_name["i32.div_u"], by_name["i32.popcnt"], by_name["nop"]) == ([], None, None)


def test_execute_runs_main():
    def execute(text):
        return LANGUAGE.execute(wasm.parse_module(text), ["program"], FUZZ_LIMITS, print)

    result = execute('(func (export "main") (result i32) i32.const 3)')
    assert (result.status, result.values) == (Status.EXITED, (3,))
    with pytest.raises(InvalidError, match="main"):
        execute("(func)")
    with pytest.raises(UnsupportedError, match="import"):
        execute('(import "env" "f" (func)) (func (export "main"))')
