"""Each promise, kept and broken. A row's `<<kept|broken>>` gives its two programs."""

import re

import pytest

from difftest.ir import llvm
from difftest.ir.llvm.interpreter.unchecked import without_unchecked
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status
from difftest.model.values import Open
from tests.ir.llvm.test_memory_model import started

AROUND = """
@g = global i32 7
@h = global i32 8
@pair = global [2 x i32] [i32 1, i32 2]
@cell = internal global ptr null
@fixed = constant i32 9
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @exit(i32)
declare i32 @putchar(i32)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
@_ZTIi = external constant ptr
define i32 @get(ptr %p) { %v = load i32, ptr %p ret i32 %v }
define void @set(ptr %p) { store i32 5, ptr %p ret void }
define void @throw() {
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
}
!0 = !{}
!1 = !{!"root"}
!2 = !{!"char", !1, i64 0}
!3 = !{!"int", !2, i64 0}
!4 = !{!"float", !2, i64 0}
!5 = !{!"two", !3, i64 0, !3, i64 4}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!4, !4, i64 0}
!13 = !{!5, !3, i64 0}
!14 = !{!5, !3, i64 4}
!15 = !{!3, !3, i64 0, i64 1}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = !{!21}
"""
DECLARE = "call void @llvm.experimental.noalias.scope.decl(metadata !22) "
COPY = "call void @llvm.memcpy.p0.p0.i64"
CATCH = "to label %ok unwind label %pad pad: landingpad { ptr, i32 } catch ptr null br label %ok ok: "
POISON = Open(0, 0xFFFFFFFF, 0xFFFFFFFF)


def module_of(body, others=""):
    ending = "ret i32 %r" if "%r =" in body else "ret i32 0"
    main = f"define i32 @f() personality ptr @__gxx_personality_v0 {{ entry: {body} {ending} }}"
    module = llvm.parse_module(f"{AROUND}\n{main}\n{others}")
    llvm.verify(module)
    return module


def run(body, others="", *, concrete=False):
    engine = llvm.ExecutionEngine(module_of(body, others), limits=FUZZ_LIMITS, concrete=concrete)
    return engine.run_function("f")


def variants(*texts):
    return [[re.sub(r"<<(.*?)\|(.*?)>>", side, text) for text in texts] for side in (r"\1", r"\2")]


# fmt: off
BROKEN = [
    ("noalias", "call void @k(ptr @g, ptr <<@h|@g>>)",
     "define void @k(ptr noalias %p, ptr %q) { store i32 1, ptr %p store i32 2, ptr %q ret void }"),
    ("noalias", "call i32 @k(ptr noalias @g)",
     "define i32 @k(ptr %p) { %v = load i32, ptr @g <<|call void @set(ptr %p)>> ret i32 %v }"),
    ("noalias", "call void @k(ptr @pair)",
     "define void @k(ptr noalias %p) { %q = getelementptr i8, ptr %p, i64 <<4|3>> store i8 0, ptr %q"
     " call i32 @get(ptr @pair) ret void }"),
    ("noalias", "call void @k(ptr @g)",
     "define void @k(ptr noalias %p) { store ptr <<%p|@g>>, ptr @cell %q = load ptr, ptr @cell"
     " store i32 1, ptr %p store i32 2, ptr %q ret void }"),
    ("noalias", "call ptr @k(ptr @g)",
     "define noalias ptr @k(ptr %p) { %new = call ptr @malloc(i64 4) ret ptr <<%new|%p>> }"),
    ("memory", "call i32 @k()",
     "define i32 @k() memory(none) { %v = load i32, ptr <<@fixed|@g>> ret i32 %v }"),
    ("memory", "call i32 @get(ptr @g) memory(<<argmem|inaccessiblemem>>: read)", ""),
    ("memory", "call void @set(ptr @g) memory(readwrite, argmem: <<write|read>>)", ""),
    ("memory", "%p = alloca i32 call void @k(ptr %p)",
     "define void @k(ptr %p) memory(read) { %own = alloca i32 call void @set(ptr <<%own|%p>>) ret void }"),
    ("memory", "call i32 @k(ptr @g)",
     "define i32 @k(ptr %p) memory(write) { <<store i32 1, ptr %p|>> %v = load i32, ptr %p ret i32 %v }"),
    ("memory", "call i32 @putchar(i32 10) memory(<<inaccessiblemem|argmem>>: readwrite)", ""),
    ("readonly", "call void @set(ptr <<writeonly|readonly>> @g)", ""),
    ("readnone", "call i32 @get(ptr <<readonly|readnone>> @g)", ""),
    ("writeonly", "call i32 @k(ptr @g)",
     "define i32 @k(ptr writeonly %p) { <<store i32 1, ptr %p|>> %v = load i32, ptr %p ret i32 %v }"),
    ("readonly", "%p = call ptr @malloc(i64 4) call void @free(ptr <<|readonly>> %p)", ""),
    ("captures", "call void @k(ptr @g) %p = load ptr, ptr @cell call i32 @get(ptr %p)",
     "define void @k(ptr captures(<<read_provenance|address>>) %p) { store ptr %p, ptr @cell ret void }"),
    ("captures", "%p = call ptr @k(ptr @g) call void @set(ptr %p)",
     "define ptr @k(ptr captures(ret: address, <<|read_>>provenance) %p) { ret ptr %p }"),
    ("captures", "call ptr @k(ptr @g)", "define ptr @k(ptr nocapture %p) { ret ptr <<@g|%p>> }"),
    ("dereferenceable", "call ptr @k()",
     "define dereferenceable(4) ptr @k() { %p = alloca i32 ret ptr <<@g|%p>> }"),
    ("nofree", "%p = call ptr @malloc(i64 4) call void @k(ptr %p)",
     "define void @k(ptr %p) nofree { %own = call ptr @malloc(i64 4) call void @free(ptr <<%own|%p>>)"
     " ret void }"),
    ("nofree", "%p = call ptr @malloc(i64 4) call void @free(ptr <<|nofree>> %p)", ""),
    ("initializes", "call i32 @get(ptr initializes((<<4, 8|3, 8>>)) @pair)", ""),
    ("dereferenceable", "call i32 @get(ptr dereferenceable(<<4|5>>) @g)", ""),
    ("dereferenceable", "call i32 @get(ptr writable dereferenceable(4) <<@g|@fixed>>)", ""),
    ("dereferenceable", "call void @k(ptr sret(i64) <<@pair|@g>>)",
     "define void @k(ptr sret(i64) %p) { ret void }"),
    ("returned", "call ptr @k(ptr returned <<@h|@g>>)", "define ptr @k(ptr %p) { ret ptr @h }"),
    ("noreturn", "call i32 @putchar(i32 10) <<|noreturn>>", ""),
    ("willreturn", "call void @k() willreturn", "define void @k() { <<|call void @exit(i32 0)>> ret void }"),
    ("nounwind", "invoke void @k() " + CATCH,
     "define void @k() <<|nounwind>> { call void @throw() ret void }"),
    ("norecurse", "call void @k(i1 false) call void @k(i1 <<false|true>>)",
     "define void @k(i1 %c) norecurse { br i1 %c, label %a, label %b a: call void @k(i1 false) ret void"
     " b: ret void }"),
    ("tail", "%p = alloca i32 tail call void @set(ptr <<@g|%p>>)", ""),
    ("tail", "%p = alloca i32 <<|tail>> " + COPY + "(ptr %p, ptr @g, i64 4, i1 false)", ""),
    ("!invariant.load", "%r = load i32, ptr @g, !invariant.load !0 store i32 <<7|1>>, ptr @g", ""),
    ("!invariant.load", "call void @set(ptr <<@h|@g>>) %r = load i32, ptr @g, !invariant.load !0", ""),
    ("!invariant.load", "%r = load i32, ptr @g, !tbaa <<!11|!15>> call void @set(ptr @g)", ""),
    ("llvm.invariant.start", "%i = call ptr @llvm.invariant.start.p0(i64 4, ptr @g)"
     " <<call void @llvm.invariant.end.p0(ptr %i, i64 4, ptr @g)|>> call void @set(ptr @g)", ""),
    ("!invariant.group", "store i32 1, ptr @g, !invariant.group !0 call void @set(ptr @g)"
     " %p = call ptr @llvm.launder.invariant.group.p0(ptr @g)"
     " %r = load i32, ptr <<%p|@g>>, !invariant.group !0", ""),
    ("!tbaa", "store i32 1, ptr @g, !tbaa !11 %r = load i32, ptr @g, !tbaa <<!10|!12>>", ""),
    ("memory", "call void @k(ptr byval(i32) @g)",
     "define void @k(ptr byval(i32) %p) memory(<<argmem: write|read>>) { store i32 1, ptr %p ret void }"),
    ("memory", "%r = call i32 @k(ptr byval(i32) @g)",
     "define i32 @k(ptr byval(i32) %p) memory(<<argmem: read|none>>) { %v = load i32, ptr %p ret i32 %v }"),
    ("!tbaa", "store i32 1, ptr @g, !tbaa !11 %r = call i32 @k(ptr byval(i32) @g)",
     "define i32 @k(ptr byval(i32) %p) { %v = load i32, ptr %p, !tbaa <<!11|!12>> ret i32 %v }"),
    ("!tbaa", "store i32 1, ptr @g, !tbaa !13 %r = load i32, ptr @g, !tbaa <<!11|!14>>", ""),
    ("!tbaa", "store i32 1, ptr @g, !tbaa !11 <<call void @set(ptr @g)|>>"
     " %r = load i32, ptr @g, !tbaa !12", ""),
    ("!tbaa", COPY + "(ptr @g, ptr @h, i64 4, i1 false), !tbaa.struct !{i64 0, i64 4, !11}"
     " %r = load i32, ptr @g, !tbaa <<!13|!12>>", ""),
    ("!noalias", "store i32 1, ptr @g, !alias.scope !22 store i32 2, ptr <<@h|@g>>, !noalias !22", ""),
    ("!noalias", DECLARE + "store i32 1, ptr @g, !alias.scope !22 <<" + DECLARE + "|>>"
     " %r = load i32, ptr @g, !noalias !22", ""),
    ("!noalias", "%r = load i32, ptr @g, !alias.scope !22 call void @set(ptr <<@h|@g>>), !noalias !22", ""),
    ("!callees", "%k = freeze ptr @get call i32 %k(ptr @g), !callees !{ptr <<@get|@f>>}", ""),
    ("noundef", "call i32 @get(ptr @g), !noundef !0, !range !{i32 0, i32 <<8|7>>}", ""),
    ("noundef", "call i32 @k(i32 <<0|undef>>)", "define i32 @k(i32 noundef %x) { ret i32 0 }"),
    ("assumption", 'call void @llvm.assume(i1 true) ["nonnull"(ptr <<@g|null>>)]', ""),
    ("assumption", 'call void @llvm.assume(i1 true) ["align"(ptr @g, i64 4, i64 <<4|2>>)]', ""),
    ("assumption", 'call void @llvm.assume(i1 true) ["dereferenceable"(ptr @g, i64 <<4|8>>)]', ""),
    ("assumption", 'call void @llvm.assume(i1 true) ["separate_storage"(ptr @g, ptr <<@h|@g>>)]', ""),
    ("inrange", "call i32 @get(ptr getelementptr inrange(0, <<4|3>>) (i8, ptr @pair, i64 4))", ""),
]
# fmt: on


@pytest.mark.parametrize("concrete", [False, True])
@pytest.mark.parametrize(("promise", "body", "others"), BROKEN)
def test_a_promise_is_enforced(promise, body, others, concrete):
    kept, broken = (run(*texts, concrete=concrete) for texts in variants(body, others))
    assert kept.status is Status.RETURNED, kept.reason
    assert broken.status is Status.UNDEFINED
    assert promise in broken.reason


@pytest.mark.parametrize(("body", "others", "value"), [
    ("call void @set(ptr dead_on_return @g) %r = load i32, ptr @g", "", POISON),
    ("call void @set(ptr dead_on_unwind @g) %r = load i32, ptr @g", "", 5),
    ("invoke void @k(ptr @g) " + CATCH + "%r = load i32, ptr @g",
     "define void @k(ptr dead_on_unwind %p) { call void @set(ptr %p) call void @throw() ret void }", POISON),
    ("call void @k(ptr @g) %r = load i32, ptr @g", "define void @k(ptr initializes((0, 4)) %p) { ret void }",
     Open(7, 0xFFFFFFFF)),
])  # fmt: skip
def test_a_call_leaves_dead_bytes_behind(body, others, value):
    (result,) = run(body, others).values
    assert result == value or (result.poison, value.poison) == (0xFFFFFFFF,) * 2


SPECULATING = """define i32 @k(ptr noalias %p, ptr %q, i1 %c) {
  %early = load i32, ptr %q store i32 1, ptr %p %late = load i32, ptr %q
  %v = select i1 %c, i32 %late, i32 3 ret i32 %v }"""


def test_a_load_that_may_be_speculated_harms_only_if_it_is_used():
    unused, used = (run(f"%r = call i32 @k(ptr @g, ptr @g, i1 {c})", SPECULATING) for c in ("false", "true"))
    assert (unused.values, used.values) == ((3,), (POISON,))


@pytest.mark.parametrize(("body", "others"), [
    ("store i32 1, ptr @g, !tbaa !11 load i32, ptr @g, !tbaa !11 store i32 2, ptr @g, !tbaa !12"
     " %r = load i32, ptr @g, !tbaa !12", ""),
    ("%p = alloca [1 x i32] call void @llvm.lifetime.start.p0(ptr %p) store i32 1, ptr %p, !tbaa !11"
     " call void @llvm.lifetime.end.p0(ptr %p) call void @llvm.lifetime.start.p0(ptr %p)"
     " %r = load i32, ptr %p, !tbaa !12", ""),
    ("call void @k(ptr @g)", "define void @k(ptr noalias %p) { store i32 1, ptr %p"
     " %n = ptrtoint ptr %p to i64 %q = inttoptr i64 %n to ptr store i32 2, ptr %q ret void }"),
    ("call void @k(ptr @g, ptr @g)", "define void @k(ptr noalias %p, ptr noalias %q) { call i32 @get(ptr %p)"
     " call i32 @get(ptr %q) ret void }"),
    ("call void @k(ptr @g, ptr @g)",
     "define void @k(ptr readonly %p, ptr %q) { call void @set(ptr %q) ret void }"),
    ("%p = call ptr @k(ptr @g) call void @set(ptr %p)", "define ptr @k(ptr readonly %p) { ret ptr %p }"),
    ("%p = alloca i32 store i32 1, ptr %p tail call void @k(ptr byval(i32) %p)",
     "define void @k(ptr byval(i32) %p) memory(argmem: read) { call i32 @get(ptr %p) ret void }"),
    ("call void @k(ptr @g)", "define void @k(ptr nocapture %p) { musttail call void @set(ptr %p) ret void }"),
])  # fmt: skip
@pytest.mark.parametrize("concrete", [False, True])
def test_what_only_looks_like_a_breach_is_defined(body, others, concrete):
    assert run(body, others, concrete=concrete).status is Status.RETURNED


@pytest.mark.parametrize(("promise", "body", "others"), [
    ("!tbaa", "store i32 1, ptr @g, !tbaa !11 store i32 2, ptr @g, !tbaa <<!10|!12>>", ""),
    ("!tbaa", "load i32, ptr @g, !tbaa !11 store i32 2, ptr @g, !tbaa <<!13|!12>>", ""),
    ("noalias", "call void @k(ptr @g, ptr <<@h|@g>>)",
     "define void @k(ptr noalias %p, ptr %q) { load i32, ptr %q store i32 1, ptr %p ret void }"),
    ("noalias", "call i32 @k(ptr @g)",
     "define i32 @k(ptr noalias <<|writable>> dereferenceable(4) %p) { %v = load i32, ptr @g ret i32 %v }"),
    ("!noalias", "load volatile i32, ptr <<@h|@g>>, !noalias !22 br label %a"
     " a: store i32 1, ptr @g, !alias.scope !22 br i1 false, label %a, label %b b:", ""),
    ("captures", "call i1 @k(ptr @g)",
     "define i1 @k(ptr captures(<<address|none>>) %p) { %c = icmp eq ptr %p, @h ret i1 %c }"),
])  # fmt: skip
def test_a_breach_that_llvm_itself_commits_leaves_a_doubt(promise, body, others):
    doubts = []
    for texts in variants(body, others):
        process, call = started(module_of(*texts))
        call()
        doubts.append(process.doubted)
    assert doubts == [set(), {promise}]


LOOP = "br label %a a: %i = phi i32 [0, %entry], [%j, %a] %j = add i32 %i, 2 "
NEVER = "%v = load i32, ptr @g %c = icmp eq i32 %v, 0 br i1 %c, label %b, label %a"


@pytest.mark.parametrize(("body", "status", "reason"), [
    (LOOP + "store i32 %j, ptr @h br label %a b:", Status.EXHAUSTED, "endless loop"),
    (LOOP + NEVER + " b: %r = add i32 %j, 0", Status.EXHAUSTED, "endless loop"),
    (LOOP + "call void @set(ptr @g) " + NEVER + " b:", Status.EXHAUSTED, "endless loop"),
    (LOOP + NEVER + ', !llvm.loop !{!0, !{!"llvm.loop.mustprogress"}} b:', Status.UNDEFINED,
     "an endless loop that must make progress"),
    (LOOP + "load volatile i32, ptr @h " + NEVER + " b:", Status.EXHAUSTED, "fuel"),
    (LOOP + "%c = icmp eq i32 %j, 5 br i1 %c, label %b, label %a b:", Status.EXHAUSTED, "fuel"),
    (LOOP + "%c = call i1 @k() br i1 %c, label %b, label %a b:", Status.RETURNED, ""),
])  # fmt: skip
def test_only_a_loop_that_cannot_end_is_called_endless(body, status, reason):
    counting = """define i1 @k() { %old = load i32, ptr @h %new = add i32 %old, 1 store i32 %new, ptr @h
                  %c = icmp eq i32 %new, 5000 ret i1 %c }"""
    result = run(body, counting)
    assert (result.status, result.reason) == (status, reason)


def test_unchecked_promises_are_stripped_from_a_copy():
    checked = "store i32 1, ptr @g, !tbaa !11, !nontemporal !{i32 1} "
    assert (
        without_unchecked(module_of(checked, 'declare ptr @calloc(i64, i64) allocsize(0,1) "tune-cpu"="x"'))
        is None
    )
    module = module_of(
        checked + "fadd float 1.0, 2.0, !fpmath !{float 2.5}",
        'define void @k() speculatable "new" { ret void }',
    )
    stripped, names = without_unchecked(module)
    assert names == ["!fpmath", "new", "speculatable"]
    assert without_unchecked(stripped) is None
    assert "speculatable" in module.functions["k"].attributes
    assert without_unchecked(stripped, doubted={"!tbaa"})[1] == ["!tbaa"]


def test_an_optimiser_is_not_left_to_say_what_is_constant():
    stripped, names = without_unchecked(
        module_of("%c = call i1 @llvm.is.constant.i32(i32 1) %r = zext i1 %c to i32")
    )
    assert names == ["llvm.is.constant"]
    assert llvm.ExecutionEngine(stripped).run_function("f").values == (0,)


@pytest.mark.parametrize(("use", "names"), [
    ("call void @llvm.invariant.end.p0(ptr %i, i64 4, ptr @g)", None),
    ("store ptr %i, ptr @cell", ["llvm.invariant.start"]),
])  # fmt: skip
def test_the_token_of_an_invariant_is_no_value_to_compare(use, names):
    stripped = without_unchecked(module_of(f"%i = call ptr @llvm.invariant.start.p0(i64 4, ptr @g) {use}"))
    assert (stripped and stripped[1]) == names


def test_the_low_bits_of_an_address_were_not_stored_as_a_narrow_integer():
    (value,) = run("%p = alloca ptr store ptr %p, ptr %p %c = load i2, ptr %p %r = zext i2 %c to i32").values
    assert value.allows(255)


def test_returned_is_not_taken_on_trust_across_a_bitcast():
    other = "define <2 x i16> @k(<4 x i8> returned %v) { ret <2 x i16> zeroinitializer }"
    assert run("call <2 x i16> @k(<4 x i8> <i8 1, i8 2, i8 3, i8 4>)", other).status is Status.UNSUPPORTED


@pytest.mark.parametrize(
    ("stored", "is_known"), [("store i1 true", True), ("store i8 3", False), ("load i8", False)]
)
def test_a_bit_that_was_not_stored_as_one_may_extend_to_anything(stored, is_known):
    (value,) = run(f"%p = alloca i8 {stored}, ptr %p %c = load i1, ptr %p %r = zext i1 %c to i32").values
    assert value == 1 if is_known else value.allows(255)


@pytest.mark.parametrize(
    ("passed", "status"),
    [
        ("byval(i32) align 8 @g", "returned"),
        ("byval(i32) @g", "undetermined"),
        ("@g", "undetermined"),
        ("byval(i32) align 8 getelementptr (i8, ptr @g, i64 4)", "undetermined"),
    ],
)
def test_a_call_must_pass_a_copy_as_its_callee_takes_it(passed, status):
    text = f"""@g = global i64 0, align 8
    define void @k(ptr byval(i32) align 8 %p) {{ ret void }}
    define void @f() {{ call void @k(ptr {passed}) ret void }}"""
    assert llvm.ExecutionEngine(llvm.parse_module(text), concrete=False).run_function("f").status == status


def test_a_constant_address_that_wraps_to_zero_is_not_taken_for_null():
    body = """%at = ptrtoint ptr @g to i64
      %p = getelementptr i8, ptr getelementptr (i8, ptr inttoptr (i64 64 to ptr), i64 -64), i64 %at
      %r = load i32, ptr %p"""
    assert run(body).status is Status.UNSUPPORTED
