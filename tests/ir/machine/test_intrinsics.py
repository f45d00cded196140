"""The intrinsics that nothing generates, and the float types: by worked examples, which lli checks too."""

import platform
import subprocess

import pytest

from difftest.ir.literals import format_value, parse_value
from difftest.ir.llvm.language import LANGUAGE
from difftest.model.cases import Call, Case
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Kind, Shape
from tests.support import needs, program

PAIR, FOUR = "<2 x i8> <i8 8, i8 9>", "<4 x i8> <i8 1, i8 2, i8 3, i8 4>"
LATER, SIX = "<4 x i8> <i8 5, i8 6, i8 7, i8 8>", "<6 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 6>"
MASK = "<4 x i1> <i1 0, i1 1, i1 0, i1 1>"
X87_ONE, X87_THREE = "x86_fp80 0xK3FFF8000000000000000", "x86_fp80 0xK4000C000000000000000"
X87_THIRD = "0x3ffdaaaaaaaaaaaaaaab"
UNNORMAL = "x86_fp80 0xK40004000000000000000"


def call(type, text):
    return type, f"%r = call {type} @llvm.{text}"


def stored(text):
    return "<4 x i8>", f"call void @llvm.{text}\n%r = load <4 x i8>, ptr @bytes, align 1"


# fmt: off
CLOSED = [
    (*call("<4 x i8>", f"vector.reverse({FOUR})"), "<4, 3, 2, 1>"),
    (*call("<4 x i8>", f"experimental.vector.reverse.v4i8({FOUR})"), "<4, 3, 2, 1>"),
    (*call("<4 x i8>", f"vector.insert({FOUR}, {PAIR}, i64 2)"), "<1, 2, 8, 9>"),
    (*call("<2 x i8>", f"vector.extract({FOUR}, i64 2)"), "<3, 4>"),
    (*call("<4 x i8>", f"vector.splice.v4i8({FOUR}, {LATER}, i32 -1)"), "<4, 5, 6, 7>"),
    (*call("<4 x i8>", f"vector.splice.left({FOUR}, {LATER}, i32 1)"), "<2, 3, 4, 5>"),
    (*call("<4 x i8>", f"vector.splice.right({FOUR}, {LATER}, i32 3)"), "<2, 3, 4, 5>"),
    (*call("<8 x i8>", f"vector.interleave2({FOUR}, {LATER})"), "<1, 5, 2, 6, 3, 7, 4, 8>"),
    ("<2 x i8>", f"%s = call {{<2 x i8>, <2 x i8>}} @llvm.vector.deinterleave2({FOUR})\n"
                 "%r = extractvalue {<2 x i8>, <2 x i8>} %s, 1", "<2, 4>"),
    (*call("<4 x i8>", "stepvector()"), "<0, 1, 2, 3>"),
    (*call("<4 x i1>", "get.active.lane.mask(i32 5, i32 7)"), "<1, 1, 0, 0>"),
    (*call("<4 x i8>", f"experimental.vector.compress({FOUR}, {MASK}, {LATER})"), "<2, 4, 7, 8>"),
    (*call("<4 x i8>", f"vp.add({FOUR}, {LATER}, <4 x i1> splat (i1 1), i32 4)"), "<6, 8, 10, 12>"),
    (*call("<6 x i8>", f"matrix.transpose({SIX}, i32 2, i32 3)"), "<1, 3, 5, 2, 4, 6>"),
    (*call("<6 x i8>", f"matrix.multiply({FOUR}, {SIX}, i32 2, i32 2, i32 3)"), "<7, 10, 15, 22, 23, 34>"),
    (*call("<4 x i8>", "matrix.column.major.load(ptr @bytes, i64 3, i1 0, i32 2, i32 2)"),
     "<10, 11, 13, 14>"),
    (*stored(f"matrix.column.major.store({PAIR}, ptr @bytes, i64 3, i1 0, i32 1, i32 2)"), "<8, 11, 12, 9>"),
    (*call("<4 x i8>", f"masked.expandload(ptr @bytes, {MASK}, {FOUR})"), "<1, 10, 3, 11>"),
    (*stored(f"masked.compressstore({FOUR}, ptr @bytes, {MASK})"), "<2, 4, 12, 13>"),
    (*stored("memset.inline(ptr @bytes, i8 7, i64 2, i1 0)"), "<7, 7, 12, 13>"),
    (*call("i8", "smul.fix(i8 -6, i8 10, i32 2)"), "-15"),
    (*call("i8", "udiv.fix(i8 6, i8 8, i32 2)"), "3"),
    (*call("i8", "sdiv.fix.sat(i8 -100, i8 1, i32 2)"), "-128"),
    (*call("i8", "clmul(i8 7, i8 3)"), "9"),
    (*call("i8", "expect.with.probability(i8 7, i8 3, double 0.5)"), "7"),
    (*call("double", "powi(double -1.0, i32 -3)"), "-1.0"),
    (*call("double", "exp2(double 10.0)"), "1024.0"),
    ("double", "%s = call {double, double} @llvm.modf(double -2.5)\n%r = extractvalue {double, double} %s, 0",
     "-0.5"),
    ("i1", "%s = call i64 @llvm.objectsize(ptr @bytes, i1 0, i1 0, i1 0)\n%r = icmp ult i64 %s, 6", "0"),
    ("i32", "%s = call double @llvm.exp(double 3.0)\n%r = fptosi double %s to i32", "20"),
    ("bfloat", "%r = fdiv bfloat 1.0, 3.0", "0x3eab"),
    ("bfloat", "%r = fptrunc double 1.01171875 to bfloat", "0x3f82"),
    ("float", "%s = call bfloat @llvm.sqrt(bfloat 2.0)\n%r = fpext bfloat %s to float", "1.4140625"),
    ("x86_fp80", f"%r = fdiv {X87_ONE}, 0xK4000C000000000000000", X87_THIRD),
    ("x86_fp80", "%r = fmul x86_fp80 0xK00018000000000000000, 0xK3FFE8000000000000000", "0x4000000000000000"),
    ("x86_fp80", "%r = uitofp i64 -1 to x86_fp80", "0x403effffffffffffffff"),
    (*call("x86_fp80", f"sqrt({X87_THREE})"), "0x3fffddb3d742c265539e"),
    (*call("x86_fp80", f"ldexp({X87_THREE}, i32 16383)"), "inf"),
    (*call("i1", f"is.fpclass({X87_ONE}, i32 256)"), "1"),
    (*call("<2 x i64>", "x86.sse2.psrl.q(<2 x i64> <i64 8, i64 16>, <2 x i64> <i64 2, i64 99>)"), "<2, 4>"),
    (*call("<4 x i32>", "x86.sse2.psrai.d(<4 x i32> <i32 -8, i32 8, i32 0, i32 -1>, i32 40)"),
     "<-1, 0, 0, -1>"),
    (*call("<8 x i16>", "x86.sse2.packssdw.128(<4 x i32> <i32 1, i32 2, i32 99999, i32 -99999>, "
                        "<4 x i32> splat (i32 5))"), "<1, 2, 32767, -32768, 5, 5, 5, 5>"),
]
OPEN = [
    (*call("<4 x i8>", f"vp.udiv({FOUR}, <4 x i8> <i8 0, i8 1, i8 0, i8 0>, {MASK}, i32 3)"),
     "<poison, 2, poison, poison>"),
    (*call("i1", "allow.ubsan.check(i8 1)"), "?"),
    (*call("i8", "smul.fix(i8 1, i8 1, i32 2)"), "?"),
    ("x86_fp80", f"%r = fadd {UNNORMAL}, 0xK3FFF8000000000000000", "?"),
    ("i1", f"%r = fcmp ord {UNNORMAL}, 0xK3FFF8000000000000000", "?"),
]
# fmt: on
BYTES = "@bytes = global [6 x i8] [i8 10, i8 11, i8 12, i8 13, i8 14, i8 15]"


def run(type, body, head=""):
    module = LANGUAGE.parse_program(f"{head}\n{BYTES}\ndefine {type} @f() {{\n{body}\nret {type} %r\n}}")
    LANGUAGE.verify(module)
    (result,) = LANGUAGE.interpret(Case("llvm", module, (Call("f", ()),)), FUZZ_LIMITS).calls
    return module, result, module.functions["f"].result.shape


@pytest.mark.parametrize(("type", "body", "expected"), CLOSED)
def test_closed_results(type, body, expected):
    _, result, shape = run(type, body)
    assert result.values == (parse_value(expected, shape),)


@pytest.mark.parametrize(("type", "body", "expected"), OPEN)
def test_open_results(type, body, expected):
    _, result, shape = run(type, body)
    assert format_value(result.values[0], shape) == expected


@needs("opt", "lli")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="some examples are x86-64 code")
@pytest.mark.parametrize(("type", "body", "expected"), CLOSED)
def test_llvm_reads_our_spelling_and_agrees(type, body, expected):
    module, _, shape = run(type, body)
    bits = f"i{shape.bits}"
    text = f"""{LANGUAGE.format_program(module)}
    define i32 @main() {{
      %r = call {type} @f()
      %bits = bitcast {type} %r to {bits}
      %is_wrong = icmp ne {bits} %bits, {parse_value(expected, shape)}
      %status = zext i1 %is_wrong to i32
      ret i32 %status
    }}"""
    lowered = subprocess.run(
        [program("opt"), "-S", "-passes=lower-matrix-intrinsics"],
        input=text,
        capture_output=True,
        text=True,
        check=True,
    )
    ran = subprocess.run([program("lli")], input=lowered.stdout, text=True, capture_output=True)
    if "__truncsfbf2" in ran.stderr:
        pytest.skip("neither this CPU nor its libgcc rounds to bfloat")
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize(
    ("text", "answer"), [("is.constant(i8 1)", 0), ("experimental.widenable.condition()", 1)]
)
def test_a_question_to_the_optimiser_gets_the_usual_answer(text, answer):
    assert run(*call("i1", text))[1].values == (answer,)


def test_a_guard_that_fails_leaves_the_result_undetermined():
    guard = 'call void (i1, ...) @llvm.experimental.guard(i1 {}, i32 7) [ "deopt"() ]\n%r = add i8 1, 1'
    assert run("i8", guard.format(1))[1].values == (2,)
    assert run("i8", guard.format(0))[1].status is Status.UNDETERMINED


def test_a_pointer_keeps_its_object_in_another_address_space_of_its_width():
    body = "%p = addrspacecast ptr @bytes to ptr addrspace(1)\n%r = load i8, ptr addrspace(1) %p"
    assert run("i8", body)[1].values == (10,)
    assert run("i8", body, 'target datalayout = "p1:32:32"')[1].status is Status.UNSUPPORTED


def test_a_mask_as_wide_as_an_index_leaves_the_rest_of_a_pointer_alone():
    body = """%p = call ptr @llvm.ptrmask(ptr inttoptr (i64 u0x500000007 to ptr), i32 -4)
    %r = ptrtoint ptr %p to i64"""
    assert run("i64", body, 'target datalayout = "p:64:64:64:32"')[1].values == (0x500000004,)


@pytest.mark.parametrize(("layout", "expected"), [("e", 0x04030201), ("E", 0x01020304)])
def test_lane_zero_is_first_in_memory(layout, expected):
    body = f"%r = bitcast {FOUR} to i32"
    assert run("i32", body, f'target datalayout = "{layout}"')[1].values == (expected,)


@pytest.mark.parametrize(
    ("shape", "text", "bits"),
    [
        (Shape(Kind.BFLOAT, 16), "1.5", 0x3FC0),
        (Shape(Kind.FLOAT, 80), "-0.1", 0xBFFBCCCCCCCCCCCCCCCD),
        (Shape(Kind.FLOAT, 80), "0x40004000000000000000", 0x40004000000000000000),
    ],
)
def test_run_lines_spell_the_new_floats(shape, text, bits):
    assert parse_value(text, shape) == bits
    assert format_value(bits, shape) == text
