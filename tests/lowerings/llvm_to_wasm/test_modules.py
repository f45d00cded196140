"""Memory, calls and the outside world."""

import pytest

from difftest.ir.language import language
from difftest.ir.llvm.opcodes import FLOAT_UPDATES, INTEGER_UPDATES
from difftest.lowerings.llvm_to_wasm import LOWERING
from difftest.model.errors import UnsupportedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Outcome, Result, Status, Trap
from difftest.routes.trial import ReferenceRun
from tests.lowerings.llvm_to_wasm.checking import BOTH, assert_agrees, follow, lowered, parse


def test_initializers_constructors_and_aggregates():
    reference = assert_agrees("""
        ; run: @f() == 7, 2.5, <1, 2, 3>, 121
        %pair = type { i8, double, [1 x <3 x i16>] }
        @pairs = global [2 x %pair] [%pair zeroinitializer,
          %pair { i8 7, double 2.5, [1 x <3 x i16>] [<3 x i16> <i16 1, i16 2, i16 3>] }]
        @second = internal constant ptr getelementptr (%pair, ptr @pairs, i64 1)
        @order = global i32 1
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
          { i32, ptr, ptr } { i32 9, ptr @late, ptr null }, { i32, ptr, ptr } { i32 1, ptr @early, ptr null }]
        define internal void @early() {
          store i32 12, ptr @order
          ret void
        }
        define internal void @late() {
          %a = load i32, ptr @order
          %b = mul i32 %a, 10
          %c = add i32 %b, 1
          store i32 %c, ptr @order
          ret void
        }
        define { %pair, i32 } @f() {
          %p = load ptr, ptr @second
          %v = load %pair, ptr %p
          store %pair %v, ptr @pairs
          %n = load i32, ptr @order
          %a = insertvalue { %pair, i32 } poison, %pair %v, 0
          %b = insertvalue { %pair, i32 } %a, i32 %n, 1
          ret { %pair, i32 } %b
        }""")
    assert reference.calls[0].state.memories["pairs"].load(0, 1) == 7


def test_host_calls_keep_their_widths_and_their_order():
    reference = assert_agrees("""
        ; run: @f(3)
        ; run: @f(-1)
        declare { i5, ptr, i200, <3 x i1>, <5 x float>, half } @difftest_host_mixed(i5, <3 x i1>, i100)
        declare i64 @difftest_host_any(...)
        declare float @difftest_host_plain(i8)
        @pointer = internal global ptr @difftest_host_plain
        define { i5, ptr, i200, <3 x i1>, <5 x float>, half } @f(i5 %x) {
          %a = call i64 (...) @difftest_host_any(i5 %x)
          %p = load ptr, ptr @pointer
          %b = call float %p(i8 -1)
          call i64 (...) @difftest_host_any(i64 %a, float %b)
          %r = call { i5, ptr, i200, <3 x i1>, <5 x float>, half } @difftest_host_mixed(
            i5 %x, <3 x i1> <i1 1, i1 0, i1 1>, i100 -2)
          ret { i5, ptr, i200, <3 x i1>, <5 x float>, half } %r
        }""")
    assert len(reference.calls[1].state.host_calls) == 4


def test_variadic_arguments():
    assert_agrees("""
        ; run: @f() == 1, 2.5, -3, <4, 5, 6, 7>, 1
        declare void @llvm.va_start(ptr)
        declare void @llvm.va_copy(ptr, ptr)
        define internal { i32, double, i128, <4 x i32>, i32 } @take(i8 %named, ...) {
          %list = alloca [24 x i8], align 8
          %copy = alloca [24 x i8], align 8
          call void @llvm.va_start(ptr %list)
          call void @llvm.va_copy(ptr %copy, ptr %list)
          %a = va_arg ptr %list, i32
          %b = va_arg ptr %list, double
          %c = va_arg ptr %list, i128
          %d = va_arg ptr %list, <4 x i32>
          %e = va_arg ptr %copy, i32
          %1 = insertvalue { i32, double, i128, <4 x i32>, i32 } poison, i32 %a, 0
          %2 = insertvalue { i32, double, i128, <4 x i32>, i32 } %1, double %b, 1
          %3 = insertvalue { i32, double, i128, <4 x i32>, i32 } %2, i128 %c, 2
          %4 = insertvalue { i32, double, i128, <4 x i32>, i32 } %3, <4 x i32> %d, 3
          %5 = insertvalue { i32, double, i128, <4 x i32>, i32 } %4, i32 %e, 4
          ret { i32, double, i128, <4 x i32>, i32 } %5
        }
        define { i32, double, i128, <4 x i32>, i32 } @f() {
          %r = call { i32, double, i128, <4 x i32>, i32 } (i8, ...) @take(
            i8 0, i32 1, double 2.5, i128 -3, <4 x i32> <i32 4, i32 5, i32 6, i32 7>)
          ret { i32, double, i128, <4 x i32>, i32 } %r
        }""")


def test_atomic_updates():
    updates = [(name, "i16", (0, 5, 5, -1, 3)) for name in INTEGER_UPDATES]
    updates += [(name, "float", (1.5, -4.0, 2.0)) for name in FLOAT_UPDATES[1:]]
    text = "".join(
        "".join(f"; run: @{name}({value})\n" for value in values)
        + f"""@{name}.cell = global {type} {values[1]}
        define {type} @{name}({type} %x) {{
          %old = atomicrmw {name} ptr @{name}.cell, {type} %x seq_cst
          ret {type} %old
        }}\n"""
        for name, type, values in updates
    )
    assert_agrees(f"""{text}
        ; run: @swap(1) == 0, 0
        ; run: @swap(0) == 0, 1
        ; run: @swap(0) == 9, 0
        @cell = global i64 0
        define {{ i64, i1 }} @swap(i64 %expected) {{
          fence seq_cst
          %r = cmpxchg ptr @cell, i64 %expected, i64 9 seq_cst seq_cst
          ret {{ i64, i1 }} %r
        }}""")


def test_what_is_not_accessed_may_be_anywhere():
    assert_agrees("""
        ; run: @f(0) == <5, 2>
        @g = global i32 5
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        declare <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i32>)
        declare void @llvm.masked.scatter.v2i32.v2p0(<2 x i32>, <2 x ptr>, i32, <2 x i1>)
        define <2 x i32> @f(i64 %size) {
          %far = getelementptr i8, ptr @g, i64 1000000000
          call void @llvm.memcpy.p0.p0.i64(ptr %far, ptr %far, i64 %size, i1 false)
          %both = getelementptr i8, ptr @g, <2 x i64> <i64 0, i64 1000000000>
          %r = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(
            <2 x ptr> %both, i32 4, <2 x i1> <i1 1, i1 0>, <2 x i32> <i32 1, i32 2>)
          call void @llvm.masked.scatter.v2i32.v2p0(
            <2 x i32> <i32 8, i32 9>, <2 x ptr> %both, i32 4, <2 x i1> <i1 1, i1 0>)
          ret <2 x i32> %r
        }""")


RECURSION = """
    define i64 @f(i64 %depth, i64 %size) {
      %aligned = alloca i64, align 256
      %bytes = alloca i8, i64 %size
      store i64 %depth, ptr %aligned
      store i8 1, ptr %bytes
      %last = icmp eq i64 %depth, 0
      br i1 %last, label %done, label %deeper
    deeper:
      %less = sub i64 %depth, 1
      %inner = call i64 @f(i64 %less, i64 %size)
      %own = load i64, ptr %aligned
      %sum = add i64 %inner, %own
      ret i64 %sum
    done:
      %address = ptrtoint ptr %aligned to i64
      %low = and i64 %address, 255
      ret i64 %low
    }"""


def test_the_stack_grows_memory_only_when_it_is_deep():
    text = f"; run: @f(100, 3001) == 5050\n; run: @f(100, 1) == 5050\n{RECURSION}"
    assert_agrees(text)
    assert lowered(text).program.memories[0].minimum == 1


@pytest.mark.parametrize("oracle", BOTH)
def test_a_full_stack_is_exhaustion_and_not_a_trap(oracle):
    trial = follow(ReferenceRun(parse(f"; run: @f(1, 5000000)\n{RECURSION}"), RUN_LIMITS), oracle)
    assert trial.expected.calls[0].status is Status.RETURNED
    assert trial.observed.calls[0].status is Status.EXHAUSTED


def test_a_byval_argument_is_a_copy():
    assert_agrees("""
        ; run: @f() == 3
        @g = global i32 3
        define internal void @spoil(ptr byval(i32) %p) {
          store i32 4, ptr %p
          ret void
        }
        define i32 @f() {
          call void @spoil(ptr byval(i32) @g)
          %r = load i32, ptr @g
          ret i32 %r
        }""")


def test_the_heap_reuses_and_clears_blocks():
    reference = assert_agrees(
        "; run: @f(200000) == 41\n" * 30
        + """
        declare ptr @malloc(i64)
        declare ptr @calloc(i64, i64)
        declare ptr @realloc(ptr, i64)
        declare void @free(ptr)
        define i8 @f(i64 %size) {
          %small = call ptr @malloc(i64 8)
          store i8 41, ptr %small
          %large = call ptr @realloc(ptr %small, i64 %size)
          %zeros = call ptr @calloc(i64 2, i64 4)
          %a = load i8, ptr %large
          %b = load i8, ptr %zeros
          call void @free(ptr %zeros)
          call void @free(ptr %large)
          call void @free(ptr null)
          %r = add i8 %a, %b
          ret i8 %r
        }"""
    )
    assert len(reference.calls) == 30


def test_abort_keeps_the_state_and_ends_the_run():
    case = parse("""
        ; run: @f()
        ; run: @f()
        @memory = global i32 0
        declare void @llvm.trap()
        define void @f() {
          store i32 1, ptr @memory
          call void @llvm.trap()
          unreachable
        }""")
    result = LOWERING.lower(case)
    (call,) = result.read_back(language("wasm").interpret(result.case, RUN_LIMITS)).calls
    assert (call.traps, call.state.memories["memory"].load(0, 4)) == ((Trap.ABORT,), 1)


def test_reading_back_does_not_repair_a_wrong_outcome():
    read_back = LOWERING.lower(parse("; run: @f()\ndefine i8 @f() {\n  ret i8 1\n}")).read_back
    for wrong in (Result(values=(0x101,)), Result(values=(1, 1)), Result(), Result(Status.CRASHED)):
        assert read_back(Outcome((Result(), Result(), wrong))).calls == (wrong,)


def test_stated_results_carry_over():
    (call,) = lowered("; run: @f(-1) == -1\ndefine i65 @f(i65 %x) {\n  ret i65 %x\n}").calls
    assert call.args == call.expected.values == (2**64 - 1, 1)


@pytest.mark.parametrize(
    ("declaration", "body", "construct"),
    [
        ("declare void @other()", "call void @other()", "a call of an unknown function"),
        ("@other = external global i8", "load i8, ptr @other", "a use of an unknown global"),
        ("declare float @llvm.sin.f32(float)", "call float @llvm.sin.f32(float 1.0)", "llvm.sin"),
        ("", "add i4000 1, 1", "an integer of over 2048 bits"),
        ("", "load [100000 x i8], ptr null", "a value of over 16384 bytes"),
        ("", "call void @f(i8 1)", "a call whose type is not its callee's"),
    ],
)
def test_refusals_are_named(declaration, body, construct):
    with pytest.raises(UnsupportedError) as refusal:
        lowered(f"{declaration}\ndefine void @f() {{\n  {body}\n  ret void\n}}")
    assert refusal.value.construct == construct
