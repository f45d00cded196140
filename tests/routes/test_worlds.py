"""Functions with pointer parameters, declared globals and declared functions, called with no run line."""

import pytest

import difftest
from difftest.ir.language import language
from difftest.ir.numerics.floats import format_of
from difftest.model.errors import MalformedError
from difftest.model.limits import RUN_LIMITS
from difftest.model.values import Kind, Shape
from difftest.routes.calls import with_inputs
from difftest.routes.given import Given
from difftest.routes.steps import ToolRun
from difftest.routes.trial import ReferenceRun
from tests.support import needs, program

LLVM = language("llvm")
DECLARATIONS = """
@outer = external global i32
@own = global i32 0
@other = global i32 0
declare i32 @effect(i32)
declare void @use(ptr)
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @peek(ptr) memory(argmem: read) nounwind willreturn
declare void @may_stop() memory(none) nounwind
declare noalias ptr @fresh()
declare ptr @malloc(i64)
"""


def module(body, result="i32"):
    lines = "\n  ".join(line.strip() for line in body.split(";"))
    return f"{DECLARATIONS}define {result} @f(ptr %p, ptr %q, i32 %x) {{\n  {lines}\n}}\n"


def refines(before, after):
    result = "ptr" if "ret ptr" in before else "i32"
    source, target = (LLVM.parse(module(body, result)) for body in (before, after))
    given = Given("after", "llvm", "llvm", ToolRun(program=target.program))
    verdict = ReferenceRun(with_inputs(source), RUN_LIMITS).follow(given.route).verdict
    assert verdict.agreement != "inconclusive"
    return verdict.agreement == "agree"


LOAD, STORE = "%a = load i32, ptr %p", "store i32 %x, ptr %q"
ILLEGAL = {
    "a store through an argument is dropped": (f"{STORE}; ret i32 0", "ret i32 0"),
    "a load passes a store that may alias": (f"{LOAD}; {STORE}; ret i32 %a", f"{STORE}; {LOAD}; ret i32 %a"),
    "a load passes a store that may overlap": (
        "%n = getelementptr i8, ptr %p, i64 4; %a = load i32, ptr %n; store i32 %x, ptr %q; ret i32 %a",
        "%n = getelementptr i8, ptr %p, i64 4; store i32 %x, ptr %q; %a = load i32, ptr %n; ret i32 %a",
    ),
    "a load passes a store to a global": (
        f"{LOAD}; store i32 %x, ptr @own; ret i32 %a",
        f"store i32 %x, ptr @own; {LOAD}; ret i32 %a",
    ),
    "a load is speculated": ("ret i32 %x", f"{LOAD}; ret i32 %x"),
    "a load is widened": (
        f"{LOAD}; ret i32 %a",
        "%w = load i64, ptr %p, align 4; %a = trunc i64 %w to i32; ret i32 %a",
    ),
    "an alignment is raised": (f"{LOAD}; ret i32 %a", f"{LOAD}, align 16; ret i32 %a"),
    "a store behind a loaded pointer is changed": (
        "%r = load ptr, ptr %p; store i32 1, ptr %r; ret i32 0",
        "%r = load ptr, ptr %p; store i32 2, ptr %r; ret i32 0",
    ),
    "a public global is taken to be as it starts": ("%a = load i32, ptr @own; ret i32 %a", "ret i32 0"),
    "a store to a declared global is dropped": ("store i32 %x, ptr @outer; ret i32 0", "ret i32 0"),
    "a call is dropped": ("call i32 @effect(i32 %x); ret i32 0", "ret i32 0"),
    "two calls become one": (
        "%a = call i32 @effect(i32 1); %b = call i32 @effect(i32 1); ret i32 %b",
        "%a = call i32 @effect(i32 1); ret i32 %a",
    ),
    "a load passes a call": (
        f"{LOAD}; call i32 @effect(i32 1); ret i32 %a",
        f"call i32 @effect(i32 1); {LOAD}; ret i32 %a",
    ),
    "a store that a call can see is dropped": (
        "store i32 1, ptr @own; call i32 @effect(i32 1); store i32 2, ptr @own; ret i32 0",
        "call i32 @effect(i32 1); store i32 2, ptr @own; ret i32 0",
    ),
    "a store to a lent variable is dropped": (
        "%v = alloca i32; store i32 %x, ptr %v; call void @use(ptr %v); ret i32 0",
        "%v = alloca i32; call void @use(ptr %v); ret i32 0",
    ),
    "a lent variable is taken to keep its value": (
        "%v = alloca i32; store i32 7, ptr %v; call void @use(ptr %v); %a = load i32, ptr %v; ret i32 %a",
        "%v = alloca i32; store i32 7, ptr %v; call void @use(ptr %v); ret i32 7",
    ),
    "a pure function gets another argument": (
        "%a = call i32 @pure(i32 %x); ret i32 %a",
        "%a = call i32 @pure(i32 1); ret i32 %a",
    ),
    "a reading call passes a store": (
        f"{STORE}; %a = call i32 @peek(ptr %q); ret i32 %a",
        f"%a = call i32 @peek(ptr %q); {STORE}; ret i32 %a",
    ),
    "a call that may not return is dropped": ("call void @may_stop(); ret i32 0", "ret i32 0"),
    "another global is returned": ("ret ptr @own", "ret ptr @other"),
    "null is stored for a global's address": (
        "store ptr @own, ptr %p; ret i32 0",
        "store ptr null, ptr %p; ret i32 0",
    ),
    "another global is passed": (
        "call void @use(ptr @own); ret i32 0",
        "call void @use(ptr @other); ret i32 0",
    ),
    "returned memory is not filled": (
        "%m = call ptr @malloc(i64 4); store i32 5, ptr %m; ret ptr %m",
        "%m = call ptr @malloc(i64 4); ret ptr %m",
    ),
    "poison spreads": (
        "%c = icmp eq ptr %p, null; %a = select i1 %c, i32 %x, i32 0; ret i32 %a",
        "%c = icmp eq ptr %p, null; %m = sext i1 %c to i32; %a = and i32 %m, %x; ret i32 %a",
    ),
    "one rare number differs": (
        "%y = add i32 %x, 77777; %c = icmp eq i32 %y, 123456789; %a = zext i1 %c to i32; ret i32 %a",
        "ret i32 0",
    ),
}
LEGAL = {
    "a store to new memory that nobody gets is dropped": (
        "%m = call ptr @fresh(); store i32 %x, ptr %m; call i32 @effect(i32 1); ret i32 0",
        "%m = call ptr @fresh(); call i32 @effect(i32 1); ret i32 0",
    ),
    "a stored value is forwarded": (f"{STORE}; %a = load i32, ptr %q; ret i32 %a", f"{STORE}; ret i32 %x"),
    "an overwritten store is dropped": (f"store i32 1, ptr %q; {STORE}; ret i32 0", f"{STORE}; ret i32 0"),
    "two pure calls become one": (
        "%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 %x); %c = sub i32 %a, %b; ret i32 %c",
        "ret i32 0",
    ),
    "pure calls change places": (
        "%a = call i32 @pure(i32 %x); %b = call i32 @pure(i32 3); %c = sub i32 %a, %b; ret i32 %c",
        "%b = call i32 @pure(i32 3); %a = call i32 @pure(i32 %x); %c = sub i32 %a, %b; ret i32 %c",
    ),
    "a store passes a call that cannot see it": (
        "store i32 1, ptr @own; call void @may_stop(); store i32 2, ptr @own; ret i32 0",
        "call void @may_stop(); store i32 2, ptr @own; ret i32 0",
    ),
    "a variable that was not lent keeps its value": (
        "%v = alloca i32; store i32 7, ptr %v; call void @use(ptr %p); %a = load i32, ptr %v; ret i32 %a",
        "call void @use(ptr %p); ret i32 7",
    ),
}


@pytest.mark.parametrize(("before", "after"), ILLEGAL.values(), ids=list(ILLEGAL))
def test_an_illegal_rewrite_is_caught(before, after):
    assert not refines(before, after)


@pytest.mark.parametrize(("before", "after"), LEGAL.values(), ids=list(LEGAL))
def test_a_legal_rewrite_passes(before, after):
    assert refines(before, after)


WALK = """
%node = type { i32, ptr }
@limit = external global i32
@total = internal global i32 0
declare signext i8 @visit(ptr, double, ...)
declare void @fill(ptr)
declare i32 @weight(i32) memory(none) nounwind willreturn
define i32 @walk(ptr %first, ptr byval({ i32, i32 }) %pair) {
entry:
  %flag = alloca i32
  call void @fill(ptr %flag)
  %read = load i32, ptr %flag
  %is_magic = icmp eq i32 %read, 123456
  br i1 %is_magic, label %magic, label %loop
magic:
  %copy = load i32, ptr %pair
  ret i32 %copy
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %body ]
  %is_end = icmp eq ptr %node, null
  br i1 %is_end, label %done, label %body
body:
  %value = load i32, ptr %node
  %limit = load i32, ptr @limit
  %weight = call i32 @weight(i32 %value)
  %sum = add i32 %weight, %limit
  store i32 %sum, ptr %node
  %seen = call signext i8 (ptr, double, ...) @visit(ptr %node, double 1.5, i32 %sum)
  %wide = sext i8 %seen to i32
  %old = load i32, ptr @total
  %new = add i32 %old, %wide
  store i32 %new, ptr @total
  %link = getelementptr inbounds %node, ptr %node, i64 0, i32 1
  %next = load ptr, ptr %link
  br label %loop
done:
  %result = load i32, ptr @total
  ret i32 %result
}
"""


@pytest.fixture(scope="module")
def walk():
    return with_inputs(LLVM.parse(WALK), 16)


def test_the_search_reaches_every_block_with_defined_calls(walk):
    outcome = ReferenceRun(walk, RUN_LIMITS, coverage=True).outcome
    assert all(result.status.is_defined for result in outcome.results)
    assert outcome.coverage.missed_blocks == {"walk": []}


def test_worlds_survive_being_written_and_read(walk):
    text = LLVM.format_case(walk)
    again = LLVM.parse(text)
    assert "; given: @visit(...)" in text
    assert LLVM.interpret(again, RUN_LIMITS) == LLVM.interpret(walk, RUN_LIMITS)


@pytest.mark.parametrize(
    "oracle",
    [
        "llvmlite:opt=2,codegen=2,cpu=x86-64",
        pytest.param(f"cmd:{program('lli')} {{in.ll}}", marks=needs("lli")),
    ],
)
def test_machine_code_meets_the_same_world(walk, oracle):
    text = LLVM.format_case(walk)
    assert difftest.compare(text, oracle=oracle).verdict == "agree"
    if oracle.startswith("llvmlite"):
        for old, new in [
            ("double 1.5", "double 2.5"),
            ("store i32 %sum, ptr %node", ""),
            ("= sext", "= zext"),
        ]:
            edit = f"sed -e 's/{old}/{new}/' {{in.ll}}".replace("1.5", "[-+.e0-9A-Fx]*[05]")
            assert difftest.compare(text, oracle=oracle, transform=edit).verdict == "diverge", old


def test_a_function_with_no_defined_input_hides_no_other():
    text = "define void @a() {\n unreachable\n}\ndefine i32 @b(i32 %x) {\n ret i32 7\n}\n"
    assert difftest.compare(text, transform="sed s/7$/8/ {in.ll}").verdict == "diverge"
    with pytest.raises(difftest.InconclusiveError, match="@a: `before`: undefined"):
        difftest.assert_equivalent(text, text)


def test_a_run_line_gets_a_world_if_the_program_needs_one():
    text = module("%a = call i32 @pure(i32 %x); ret i32 %a") + "; run: @f(null, null, 3)\n"
    assert difftest.compare(text, transform="cat {in.ll}").verdict == "agree"


def test_given_lines_say_what_memory_holds_and_what_calls_do():
    text = module(
        f"call void @use(ptr %q); {LOAD}; %b = call i32 @effect(i32 %a); %c = add i32 %a, %b; ret i32 %c"
    )
    text += """
    ; Given: this line is prose.
    ; given: &a[8], &a+4: i32 5
    ; given: @effect(...) returns i32 100
    ; given: @effect(...) returns i32 200
    ; run: @f(&a+4, null, 0)
    ; run: @f(&a+4, null, 0)
    ; given: &a[8]
    ; given: @use(...) writes %0+4: i32 9, returns
    ; run: @f(&a+4, &a, 0)
    ; run: @f(&a+8, &a, 0)
    """
    assert [it.values or it.reason for it in difftest.run(text)] == [
        (105,),
        (205,),
        (9,),
        "out-of-bounds load",
    ]


def test_an_answer_that_breaks_a_promise_blames_nobody():
    text = module("%a = call i32 @pure(i32 %x); ret i32 %a")
    text += "; given: @pure(...) returns i32 1\n; run: @f(null, null, 3)\n"
    assert "memory attribute" in difftest.compare(text, transform="cat {in.ll}").reason


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("&a", "a place and a size"),
        ("&a[99999999]", "a size is less than"),
        ("&a: i7", "a type and a value"),
        ("&a: f7 1", "unknown type"),
        ("&a: i8 300", "does not fit"),
        ("@use(...) sleeps", "expected reads, writes"),
        ("@use(...) writes %0: ptr %1", "cannot be used as a value"),
    ],
)
def test_a_bad_given_line_is_named(line, cause):
    with pytest.raises(MalformedError, match=cause):
        LLVM.parse(module("ret i32 0") + f"; given: {line}\n; run: @f(null, null, 0)\n")


def test_a_tool_is_not_blamed_for_refusing_what_llvm_finds_invalid():
    text = "define i32 @f(ptr %p) {\n %a = load i32, ptr %p, !tbaa !{i32 1}\n ret i32 %a\n}\n"
    assert "verifier" in difftest.compare(text, oracle="llvmlite").reason


def test_a_solved_comparison_gives_only_long_doubles_that_are_numbers():
    text = "define i1 @f(x86_fp80 %a) { %c = fcmp oeq x86_fp80 %a, 0xK40008000000000000000 ret i1 %c }"
    arguments = {call.args[0] for call in with_inputs(language("llvm").parse(text)).calls}
    form = format_of(Shape(Kind.FLOAT, 80))
    assert 0x40008000000000000001 in arguments
    assert all(form.is_canonical(it) for it in arguments if not it >> 80)


def test_a_declared_function_keeps_its_type_behind_a_pointer():
    text = """declare void @outside()
    define i32 @f(i1 %c) {
      %callee = select i1 %c, ptr @outside, ptr @outside
      %r = call i32 %callee(i32 1)
      ret i32 %r
    }
    ; given: nothing
    ; run: @f(1)"""
    assert LLVM.interpret(LLVM.parse(text), RUN_LIMITS).results[-1].reason == "call with the wrong type"
