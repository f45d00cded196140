import random
import re
from pathlib import Path

import llvmlite.binding
import pytest

from difftest.ir import llvm
from difftest.ir.llvm.features import FEATURES
from difftest.ir.llvm.language import LANGUAGE
from difftest.ir.llvm.opcodes import OPCODES
from difftest.model.errors import DifftestError, InvalidError, MalformedError, TooLargeError, UnsupportedError
from difftest.model.limits import Limits

EVERYTHING = (Path(__file__).parent / "everything.ll").read_text(encoding="utf-8")

DECORATED = (Path(__file__).parent / "decorated.ll").read_text(encoding="utf-8")


def read(text):
    module = llvm.parse_module(text)
    llvm.verify(module)
    return module


def in_function(body):
    return f"define void @f(i32 %x, ptr %p) {{\n{body}\nret void\n}}"


def as_llvm_prints(text):
    module = llvmlite.binding.parse_assembly(text, llvmlite.binding.create_context())
    module.verify()
    groups = dict(re.findall(r"^attributes (#\d+) = (.*)", str(module), re.M))  # numbered by order of use
    lines = re.sub(r"#\d+", lambda found: groups[found[0]], str(module)).splitlines()
    return [line for line in lines if line and not line.startswith((";", "attributes"))]


@pytest.mark.parametrize("text", [EVERYTHING, DECORATED], ids=["everything", "decorated"])
def test_llvm_reads_what_we_print_as_the_module_that_we_read(text):
    printed = llvm.format_module(llvm.clone_module(read(text)))
    assert sorted(as_llvm_prints(printed)) == sorted(as_llvm_prints(text))
    assert llvm.format_module(read(printed)) == printed


def test_the_samples_have_every_instruction():
    assert {it.opcode for text in (EVERYTHING, DECORATED) for it in read(text).instructions()} == set(OPCODES)


def test_a_case_survives_text_bitcode_and_cloning():
    case = LANGUAGE.parse(EVERYTHING)
    text = LANGUAGE.format_case(case)
    assert len(case.calls) == 1
    assert LANGUAGE.format_case(LANGUAGE.parse(text)) == text
    decoded = LANGUAGE.decode(LANGUAGE.encode(case.program))
    assert LANGUAGE.count_operators(decoded) == LANGUAGE.count_operators(case.program)
    clone = llvm.clone_module(case.program)
    llvm.verify(clone)
    assert llvm.format_module(clone) == llvm.format_module(case.program)
    assert not set(clone.instructions()) & set(case.program.instructions())


def test_damaged_bitcode_is_an_input_error():
    with pytest.raises(MalformedError, match="cannot read this bitcode"):
        LANGUAGE.decode(LANGUAGE.encode(read(EVERYTHING))[:200])


def test_line_ends_and_a_byte_order_mark_change_nothing():
    saved = "\ufeff" + EVERYTHING.replace("\n", " ; café\r\n", 3).replace("}\n", "}\r\n")
    assert LANGUAGE.format_case(LANGUAGE.parse(saved)) == LANGUAGE.format_case(LANGUAGE.parse(EVERYTHING))


def test_typed_pointers_are_read():
    module = read("""
    %node = type { %node*, i32 (%node*)*, i32 }
    @n = global %node { %node* @n, i32 (%node*)* null, i32 5 }
    declare void @llvm.memset.p0i8.i64(i8* nocapture, i8, i64, i1)
    define i32 @main(i32, i8**) {
      call void @llvm.memset.p0i8.i64(i8* bitcast (%node* @n to i8*), i8 0, i64 8, i1 false)
      %3 = load i32, i32* getelementptr inbounds (%node, %node* @n, i64 0, i32 2)
      ret i32 %3
    }""")
    assert "llvm.memset.p0.i64" in module.functions
    assert llvm.ExecutionEngine(module).run_main().values == (5,)


def test_old_and_loose_spellings_are_read_as_llvm_reads_them():
    text = """
    target datalayout = "e"
    declare i8 @llvm.ctlz.i8(i8)
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i32, i1)
    declare ptr @llvm.invariant.start.p1(i64, ptr addrspace(1))
    define i8 @f(ptr %p, ptr addrspace(1) %q, <4x i8> %v) readonly argmemonly {
    entry:
      %n = load i8, ptr %p, !tbaa !0
      %held = call ptr @llvm.invariant.start.p1(i64 1, ptr addrspace(1) %q)
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i32 4, i1 false)
      %r = call i8 @llvm.ctlz.i8(i8 %n)
      ret i8 %r
    }
    !0 = !{!"char", !1}
    !1 = !{!"root"}"""
    assert sorted(as_llvm_prints(llvm.format_module(read(text)))) == sorted(as_llvm_prints(text))


def test_mini_llvms_own_spellings_are_read():
    module = read("""define double @f() { 7: %5 = add i32 0x10, 0 %2 = sitofp i32 %5 to double
                     %1 = fmul double %2, 1 ret double %1 }""")
    assert llvm.ExecutionEngine(module).run_function("f").values == (16,)


# fmt: off
@pytest.mark.parametrize(("text", "kind", "message"), [
    (in_function("%y = add i32 %x 1"), MalformedError, "2:17: expected ',', found '1'"),
    (in_function("%y = add i32 %z, 1"), MalformedError, "2:14: %z is not defined"),
    (in_function("%x = add i32 1, 1"), MalformedError, "2:1: %x is defined twice"),
    (in_function("br label %gone\nb:"), MalformedError, "2:10: the block gone is not defined"),
    (in_function("call void @g()"), MalformedError, "2:11: @g is not defined"),
    ("define void @f() {", MalformedError, "expected an instruction, found the end of file"),
    ('@s = constant [1 x i8] c"a', MalformedError, "1:24: expected a value of type [1 x i8]"),
    (in_function("%y = add i64 %x, 1"), InvalidError, "2:14: %x is i32, but is used as i64"),
    (in_function("%y = fadd i32 %x, %x"), InvalidError, "2: fadd: it needs floats, not i32"),
    (in_function("%y = bitcast i32 %x to double"), InvalidError, "it cannot turn i32 into double"),
    (in_function("%y = add i32 %y, 1"), InvalidError, "does not dominate this use"),
    (in_function("br i1 0, label %a, label %b a: %y = add i32 1, 1 br label %b b: add i32 %y, 1"),
     InvalidError, "does not dominate this use"),
    (in_function("br i1 0, label %a, label %b a: br label %b b: phi i8 [ 1, %a ]"),
     InvalidError, "one value for each predecessor"),
    (in_function("br i1 0, label %a, label %a a: phi i8 [ 1, %0 ], [ 2, %0 ]"),
     InvalidError, "two values for %0"),
    (in_function("br label %a a: add i8 1, 1 phi i8 [ 1, %0 ]"), InvalidError, "at the top of its block"),
    (in_function("e: br label %e a:"), InvalidError, "its entry block has a predecessor"),
    (in_function("ret i32 %x a:"), InvalidError, "the function returns void, not i32"),
    (in_function("switch i32 %x, label %a [ i32 1, label %a i32 1, label %a ] a:"),
     InvalidError, "a case twice"),
    (in_function("getelementptr { i8 }, ptr %p, i64 0, i32 %x"), InvalidError, "cannot be indexed"),
    (in_function("load atomic i24, ptr %p acquire, align 4"), InvalidError, "i24 cannot be atomic"),
    (in_function("call i8 @llvm.bswap.i8(i8 1)"), InvalidError, "llvm.bswap is not defined for i8"),
    (in_function("call i32 @llvm.is.fpclass.f32(float 0.0, i32 1)"), InvalidError, "is i1 (float, i32)"),
    (in_function("call i1 @llvm.is.fpclass.f32(float 0.0, i32 %x)"), InvalidError, "must be a literal"),
    ("@g = global [2 x i8] [i8 1, i16 2]", InvalidError, "@g: expected i8, found i16"),
    ("@g = global " + "[1 x " * 500 + "i8" + "]" * 500, TooLargeError, "nest more than 100 deep"),
    ("@g = global i8 " + "add (i8 " * 500, TooLargeError, "nest more than 100 deep"),
    ("@g = global i99999999 0", TooLargeError, "at most 65536 bits"),
    (in_function("invoke void @f(i32 0, ptr %p) to label %a unwind label %a a:"),
     InvalidError, "a landingpad"),
    (in_function("load i8, ptr %p, !range !{i32 0, i32 1}"), InvalidError, "its !range does not suit it"),
    (in_function("load i8, ptr %p, !tbaa !7"), MalformedError, "2:24: !7 is not defined"),
    ("declare void @f(i8 noalias)", InvalidError, "the attribute noalias does not suit parameter 1"),
    ("@a = alias i8, ptr @b\n@b = alias i8, ptr @a", InvalidError, "@a: it leads back to itself"),
    ("@g = global i8 0, comdat", MalformedError, "the comdat $g is not defined"),
    ("@p = global ptr @g\n@g = addrspace(1) global i8 0", InvalidError, "is used as ptr"),
    ('target datalayout = "e-p:3"', MalformedError, "1:21: a data layout cannot have the part 'p:3'"),
    (in_function("catchswitch within none []"), UnsupportedError, "unsupported: catchswitch"),
    (in_function("alloca <vscale x 1 x i8>"), UnsupportedError, "unsupported: scalable vector"),
    ("@g = global ppc_fp128 0xM0", UnsupportedError, "unsupported: type ppc_fp128"),
], ids=lambda value: value[:40] if isinstance(value, str) else "")
def test_bad_input_is_explained(text, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize(("body", "features"), [
    ("add i32 %x, 1", ""),
    ("add nsw i25 1, 1", "odd_widths poison_flags"),
    ("trunc nuw i32 %x to i8", "trunc_flags"),
    ("udiv i256 1, 1", "odd_widths wide_integers wide_division"),
    ("getelementptr nuw { i8, i128 }, ptr %p, i64 1", "structs gep_flags wide_integers wide_layout"),
    ("getelementptr i128, ptr %p, i64 1", "wide_integers"),
    ("load <2 x half>, ptr %p, align 1", "vectors floats half unaligned"),
    ("call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 undef)",
     "overflow_intrinsics structs aggregates undef"),
    ("fcmp nnan uno float 0.0, 0.0", "floats fast_math unordered_compares"),
])
def test_features(body, features):
    assert LANGUAGE.features_of(read(in_function(body))) == set(features.split()) <= FEATURES.keys()
# fmt: on


def mutants(count):
    chance, words = random.Random(3), re.findall(r"[-\w%@.!#]+|\s+|\S", EVERYTHING)
    places = [index for index, word in enumerate(words) if word.strip()]
    for _ in range(count):
        changed = list(words)
        place = chance.choice(places)
        alike = [other for other in places if words[other][0] == words[place][0]]
        changed[place] = chance.choice(["", words[chance.choice(places)], words[chance.choice(alike)]])
        yield "".join(changed)


@pytest.mark.parametrize("count", [60, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_damaged_file_is_refused_or_else_llvm_takes_our_print_of_it(count):
    accepted = 0
    for text in mutants(count):
        try:
            case = LANGUAGE.parse(text)
            LANGUAGE.verify(case.program)
        except DifftestError:
            continue
        accepted += 1
        as_llvm_prints(LANGUAGE.format_case(case))
        assert LANGUAGE.interpret(case, Limits(fuel=1000)).results
    assert 0 < accepted < count / 2


def test_va_start_needs_a_variadic_function():
    text = "define void @f(ptr %p{}) {{\n call void @llvm.va_start.p0(ptr %p)\n ret void\n}}"
    text += "\ndeclare void @llvm.va_start.p0(ptr)"
    LANGUAGE.verify(LANGUAGE.parse(text.format(", ...")).program)
    with pytest.raises(DifftestError, match="needs a variadic function"):
        LANGUAGE.verify(LANGUAGE.parse(text.format("")).program)


def test_a_long_chain_of_blocks_needs_no_recursion():
    blocks = "".join(f"b{n}: br i1 false, label %out, label %b{n + 1}\n" for n in range(1500))
    module = llvm.clone_module(read(f"define i32 @main() {{ {blocks} b1500: ret i32 1 out: ret i32 0 }}"))
    assert llvm.ExecutionEngine(read(llvm.format_module(module))).run_main().values == (1,)


def test_a_call_whose_arguments_fit_takes_its_callees_type():
    text = """
    declare i32 @printf(ptr, ...)
    declare void @take(i32)
    define void @f(ptr %p) {
      %n = call i32 @printf(ptr %p, double 1.0)
      call void (...) @take(i32 %n)
      call void (...) @take(ptr %p)
      ret void
    }"""
    calls = llvm.parse_module(text).functions["f"].entry.instructions[:3]
    assert [str(call.signature) for call in calls] == ["i32 (ptr, ...)", "void (i32)", "void (...)"]
