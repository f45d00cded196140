from dataclasses import replace
from pathlib import Path

import pytest

from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.ir.machine.values import poison
from difftest.model.hosts import host_value
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status, Trap
from difftest.model.state import HostCall
from difftest.model.values import Open
from tests.ir.dialect.tools import checked, mlir_runner, run
from tests.support import needs

PROGRAMS = (Path(__file__).parent / "programs.mlir").read_text()
PRINTED = "55\n-127, -3\n( 589828, 196609 )\n( 1.5, -1e+20, inf )\n11\nsum: 67 ok 0.50\n"
CONSTANTS = """
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %least = arith.constant -128 : i8
  %most = arith.constant 127 : i8
  %minus = arith.constant -1 : i8
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %poison = ub.poison : i1
  %nan = arith.constant 0x7FC00000 : f32
"""


def result_of(body, type_="", top=""):
    ending = f"return %r : {type_}" if type_ else "return"
    (result,) = run(f"{top}\nfunc.func @f() -> ({type_}) {{ {CONSTANTS} {body}\n {ending} }}\n// run: @f()")
    return result


def test_each_call_gives_what_its_run_line_says():
    calls = checked(PROGRAMS).calls
    assert [(each.status, each.values) for each in run(PROGRAMS)] == [
        (Status.RETURNED, call.expected.values) for call in calls
    ]


def test_main_runs_as_a_program():
    output = bytearray()
    result = LANGUAGE.execute(checked(PROGRAMS).program, ["main"], FUZZ_LIMITS, output.extend)
    assert (result.status, result.values, output.decode()) == (Status.EXITED, (0,), PRINTED)


@needs("mlir-opt", "mlir-runner")
def test_mlir_runner_prints_the_same():
    assert mlir_runner(LANGUAGE.format_program(checked(PROGRAMS).program)) == PRINTED


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("%r = arith.remui %one, %zero : i8", "division by zero"),
        ("%r = arith.floordivsi %least, %minus : i8", "signed division overflow"),
        ("cf.cond_br %poison, ^next, ^next ^next:", "branch on poison"),
        ("scf.for %i = %zero to %one step %minus : i8 {}", "loop step that is not positive"),
        ("scf.for %i = %one to %most step %most : i8 {}", "loop counter overflow"),
        (
            "%m = memref.alloca() : memref<2x2xi8> memref.store %one, %m[%c0, %c2] : memref<2x2xi8>",
            "index out of bounds",
        ),
        (
            "%m = memref.alloca() : memref<2xi8> %v = vector.load %m[%c0] : memref<2xi8>, vector<3xi8>",
            "index out of bounds",
        ),
        (
            "%m = memref.alloca() : memref<i8> %v = memref.load %m[] : memref<i8> "
            "%b = arith.trunci %v : i8 to i1 cf.cond_br %b, ^next, ^next ^next:",
            "branch on poison",
        ),
        (
            "%m = memref.alloca() : memref<i1> memref.dealloc %m : memref<i1>",
            "free of something that was not allocated",
        ),
        (
            "%m = memref.alloc() : memref<i8> memref.dealloc %m : memref<i8> "
            "memref.store %one, %m[] : memref<i8>",
            "store through a dangling pointer",
        ),
        (
            "%m = memref.alloca_scope -> (memref<i8>) { %a = memref.alloca() : memref<i8>"
            " memref.alloca_scope.return %a : memref<i8> } memref.store %one, %m[] : memref<i8>",
            "store through a dangling pointer",
        ),
        ("ub.unreachable ^dead:", "unreachable was reached"),
    ],
)
def test_undefined_behaviour_is_named(body, reason):
    result = result_of(body)
    assert (result.status, result.reason) == (Status.UNDEFINED, reason)
    assert " in @f at 12:" in result.detail


@pytest.mark.parametrize(
    "body",
    [
        "%r = arith.addi %most, %one overflow<nsw> : i8",
        "%r = arith.shli %one, %most : i8",
        "%r = arith.shrui %one, %one exact : i8",
        "%r = arith.fptosi %nan : f32 to i8",
        "%r = arith.select %poison, %one, %one : i8",
        "%v = vector.broadcast %one : i8 to vector<2xi8> %r = vector.extract %v[%c2] : i8 from vector<2xi8>",
    ],
)
def test_poison_is_a_value(body):
    assert result_of(body, "i8").values == (poison(8),)


def test_poison_is_kept_per_lane_through_memory():
    body = """
      %v = vector.from_elements %one, %most : vector<2xi8>
      %shifted = arith.shli %v, %v : vector<2xi8>
      %m = memref.alloca() : memref<2xi8>
      vector.store %shifted, %m[%c0] : memref<2xi8>, vector<2xi8>
      %r = vector.load %m[%c0] : memref<2xi8>, vector<2xi8>"""
    assert result_of(body, "vector<2xi8>").values == (Open(2, 0xFF00, 0xFF00),)


@pytest.mark.parametrize(
    "body",
    [
        "scf.if %poison {}",
        "%n = arith.shli %one, %most : i8 scf.for %i = %zero to %n step %one : i8 {}",
        "%n = arith.shli %one, %most : i8 scf.for %i = %n to %one step %one : i8 {}",
    ],
)
def test_poison_in_an_operation_that_mlir_may_speculate_is_not_undefined(body):
    assert result_of(body).status is Status.UNDETERMINED


def test_a_computed_nan_is_known_to_be_one_but_its_sign_decides_nothing():
    nan = "%n = arith.addf %nan, %nan : f32\n"
    assert result_of(nan + "%r = math.isnan %n : f32", "i1").values == (1,)
    branch = "%b = arith.bitcast %n : f32 to i32 %z = arith.constant 0 : i32\n"
    branch += "%s = arith.cmpi slt, %b, %z : i32 scf.if %s {}"
    assert result_of(nan + branch).status is Status.UNDETERMINED


@pytest.mark.parametrize(
    ("bits", "classes"),
    [
        (0, (0, 1, 0)),
        (0x807FFFFF, (0, 1, 0)),
        (0x800000, (0, 1, 1)),
        (0xFF800000, (1, 0, 0)),
        (0x7F800001, (0, 0, 0)),
    ],
)
def test_floats_are_classified(bits, classes):
    constant = f"%x = arith.constant {bits:#x} : f32 "
    found = [
        result_of(f"{constant} %r = math.{name} %x : f32", "i1") for name in ("isinf", "isfinite", "isnormal")
    ]
    assert tuple(each.values[0] for each in found) == classes


def test_the_state_shows_public_globals_host_calls_and_output():
    first, second = run("""
      memref.global @seen : memref<2xi16> = dense<[1, 2]>
      memref.global "private" @hidden : memref<i8> = dense<1>
      llvm.mlir.global constant @fixed(1 : i8) : i8
      llvm.mlir.global @odd(5 : i24) : i24
      func.func private @difftest_host_next(i16) -> i16
      func.func @f(%i: index, %x: i16) {
        %seen = memref.get_global @seen : memref<2xi16>
        %y = func.call @difftest_host_next(%x) : (i16) -> i16
        memref.store %y, %seen[%i] : memref<2xi16>
        vector.print %x : i16
        return
      }
      // run: @f(0, 7)
      // run: @f(1, -1)""")
    assert set(first.state.memories) == {"seen", "odd"}
    assert first.state.memories["odd"].size == 3
    assert first.state.memories["seen"].load(0, 4) == 2 << 16 | host_value(0, 16)
    assert second.state.memories["seen"].load(2, 2) == host_value(1, 16)
    assert (second.state.host_calls, second.state.output) == (
        (HostCall("difftest_host_next", (0xFFFF,)),),
        b"-1\n",
    )


@pytest.mark.parametrize(("argument", "status"), [("%one", Status.RETURNED), ("%c0_64", Status.UNDEFINED)])
def test_a_call_through_a_pointer_must_fit_its_callee_but_may_be_variadic(argument, status):
    type_ = "i8" if argument == "%one" else "i64"
    body = f"""
      %c0_64 = arith.constant 0 : i64
      %g = llvm.mlir.addressof @g : !llvm.ptr
      llvm.call %g({argument}) vararg(!llvm.func<void (...)>) : !llvm.ptr, ({type_}) -> ()"""
    assert result_of(body, top="llvm.func @g(%x: i8) { llvm.return }").status is status


def test_a_failed_assertion_ends_the_run():
    results = run(
        'func.func @f(%c: i1) { cf.assert %c, "no" return }\n' + "// run: @f(1)\n// run: @f(0)\n" * 2
    )
    assert [(each.status, each.traps) for each in results] == [
        (Status.RETURNED, ()),
        (Status.TRAPPED, (Trap.ABORT,)),
    ]


def test_constructors_and_destructors_surround_main():
    text = """
      llvm.mlir.global_ctors ctors = [@b, @a], priorities = [2 : i32, 1 : i32],
        data = [#llvm.zero, #llvm.zero]
      llvm.mlir.global_dtors dtors = [@a], priorities = [1 : i32], data = [#llvm.zero]
      llvm.func @a() { vector.print str "a" llvm.return }
      llvm.func @b() { vector.print str "b" llvm.return }
      llvm.func @main(%count: i32, %words: !llvm.ptr) -> i32 {
        vector.print str "-"
        llvm.return %count : i32
      }"""
    output = bytearray()
    result = LANGUAGE.execute(checked(text).program, ["x", "y"], FUZZ_LIMITS, output.extend)
    assert (result.values, output) == ((2,), b"ab-a")


@pytest.mark.parametrize(
    ("body", "construct"),
    [
        ('"other.thing"() : () -> ()', "other.thing"),
        ("%t = arith.constant dense<1> : tensor<2xui8>", "a type that is not modelled"),
        ("func.call @outside() : () -> ()", "external function"),
    ],
)
def test_what_cannot_run_is_refused_only_if_it_is_reached(body, construct):
    top = "func.func private @outside()"
    result = result_of(body, top=top)
    assert (result.status, result.reason) == (Status.UNSUPPORTED, construct)
    assert result_of(f"%no = arith.constant false scf.if %no {{ {body} }}", top=top).status is Status.RETURNED


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("cf.br ^again ^again: cf.br ^again ^end:", "fuel"),
        ("func.call @f() : () -> ()", "stack"),
        ("%m = memref.alloc() : memref<100000000000xi8>", "memory"),
    ],
)
def test_limits_stop_a_run(body, reason):
    result = result_of(body)
    assert (result.status, result.reason) == (Status.EXHAUSTED, reason)


def test_deep_code_and_deep_calls_need_no_python_stack():
    depth = 1200
    nest = f"{'scf.if %c {' * depth} vector.print %c : i1 {'}' * depth}"
    text = f"func.func @f(%c: i1) {{ {nest} return }}\n// run: @f(1)"
    case = checked(LANGUAGE.format_case(checked(text)))
    copy = replace(case, program=dialect.clone(case.program))
    assert LANGUAGE.interpret(copy, FUZZ_LIMITS).calls[0].state.output == b"1\n"
    *_, deep = run(PROGRAMS + "// run: @factorial(3000)", replace(FUZZ_LIMITS, call_depth=3001))
    assert deep.values == (0,)


def test_coverage_and_the_trace_show_what_ran():
    case = checked("""
      func.func @f(%n: i8) {
        %one = arith.constant 1 : i8
        scf.for %i = %one to %n step %one : i8 { %square = arith.muli %i, %i : i8 }
        %zero = arith.subi %n, %n : i8
        %bad = arith.divui %n, %zero : i8
        %never = arith.addi %n, %n : i8
        return
      }
      // run: @f(9)""")
    trace = dialect.Trace()
    outcome = dialect.interpret(case, FUZZ_LIMITS, coverage=True, trace=trace)
    named = {operation.name: operation for operation in dialect.walk(case.program)}
    assert outcome.coverage.operators == set(LANGUAGE.count_operators(case.program)) - {
        "arith.addi",
        "func.return",
    }
    assert outcome.coverage.instructions == len(trace.ran) == 6
    assert trace.values[named["arith.muli"].result] == [1, 4, 9, 16]
    assert trace.values[named["arith.constant"].result] == [1]
    assert trace.values[named["scf.for"].regions[0].entry.arguments[0]] == [1, 2, 3, 4]
