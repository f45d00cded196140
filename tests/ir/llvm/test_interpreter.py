import pytest

from difftest.ir import llvm
from difftest.ir.llvm.interpreter.cases import trace
from difftest.ir.llvm.language import LANGUAGE
from difftest.model.cases import Call, Case
from difftest.model.errors import InvalidError, UsageError
from difftest.model.hosts import host_value
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.outcomes import Status, Trap
from difftest.model.state import HostCall
from difftest.model.values import Open

AROUND = """
@word = global i32 7
@fixed = constant i32 9
@pair = global { i8, i32 } { i8 1, i32 2 }
@elsewhere = external global i32
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @exit(i32)
declare void @unknown()
define internal ptr @escape() { %slot = alloca i32 store i32 1, ptr %slot ret ptr %slot }
define internal i32 @strict(i32 noundef %x) { ret i32 %x }
define internal i32 @small(i32 range(i32 0, 10) %x) { ret i32 %x }
define internal void @scribble(ptr byval(i32) %p) { store i32 0, ptr %p ret void }
define internal void @pure(ptr %p) memory(read) { store i32 7, ptr %p ret void }
define internal void @lent(ptr %p) memory(read, argmem: write) { call void @set() ret void }
define internal void @old(ptr %p) argmemonly { call void @set() ret void }
define internal void @set() memory(write, argmem : none) { store i32 8, ptr @word ret void }
define internal void @stays() noreturn { ret void }
define internal i32 @first(i32 returned %x, i32 %y) { ret i32 %y }
define internal void @forever() { call void @forever() ret void }
"""
POISON = Open(0, 0xFFFFFFFF, 0xFFFFFFFF)
SLOT = "%p = alloca i32 "
START = "call void @llvm.lifetime.start.p0(ptr %p) "
END = "call void @llvm.lifetime.end.p0(ptr %p) "
BRANCH = " br i1 %c, label %a, label %a a:"
FIND = "%r = call i32 @llvm.experimental.cttz.elts.i32.v3i8(<3 x i8> "
NAN = "%n = fdiv float 0.0, 0.0 "


def case_of(text, *calls):
    module = llvm.parse_module(text)
    llvm.verify(module)
    return Case("llvm", module, tuple(Call(name, tuple(args)) for name, *args in calls))


def run(body, result="i32"):
    """Runs instructions that define %r, or that stop before they would."""
    ending = f"ret {result} {'%r' if '%r =' in body else 'zeroinitializer'}"
    case = case_of(f"{AROUND} define {result} @f() {{ {body} {ending} }}", ["f"])
    return LANGUAGE.interpret(case, FUZZ_LIMITS).results[-1]


# fmt: off
@pytest.mark.parametrize(("body", "reason"), [
    ("udiv i32 1, 0", "division by zero"),
    ("sdiv <2 x i8> <i8 1, i8 -128>, <i8 1, i8 -1>", "signed division overflow"),
    ("%c = icmp eq i32 poison, 0" + BRANCH, "branch on poison"),
    ("switch i8 undef, label %a [] a:", "branch on an uninitialised value"),
    ("%p = alloca i1 %c = load i1, ptr %p" + BRANCH, "branch on an uninitialised value"),
    ("load i64, ptr @word, align 4", "out-of-bounds load"),
    (SLOT + "store i64 0, ptr %p, align 4", "out-of-bounds store"),
    (SLOT + "load i32, ptr %p, align 8", "misaligned load"),
    ("%p = getelementptr i8, ptr @pair, i64 1 store i16 0, ptr %p", "misaligned store"),
    ("store i32 0, ptr @fixed", "store to a constant"),
    ("load i8, ptr null", "load through null"),
    ("%p = getelementptr inbounds i32, ptr @word, i64 2 load i8, ptr %p", "load through poison"),
    ("%p = call ptr @escape() load i32, ptr %p", "load through a dangling pointer"),
    ("%p = call ptr @malloc(i64 1) call void @free(ptr %p) call void @free(ptr %p)", "double free"),
    (SLOT + START + END + "store i32 0, ptr %p", "store through a dangling pointer"),
    (SLOT + "store i32 0, ptr %p " + START, "store through a dangling pointer"),
    ("%s = call ptr @llvm.stacksave() %p = alloca i8, i32 3 "
     "call void @llvm.stackrestore(ptr %s) load i8, ptr %p",
     "load through a dangling pointer"),
    ("call i32 @strict(i32 poison)", "noundef is broken by poison"),
    (SLOT + "load i32, ptr %p, !noundef !{}", "noundef is broken by an uninitialised value"),
    ("call ptr @malloc(i64 noundef range(i64 1, 5) 5)", "noundef is broken by poison"),
    ("call dereferenceable(9) ptr @malloc(i64 8)", "dereferenceable is broken"),
    ("call void @pure(ptr @word)", "store that memory forbids"),
    ("call void @lent(ptr @pair)", "store that memory forbids"),
    ("call void @old(ptr @pair)", "store that memory forbids"),
    ("call void @stays()", "return from a noreturn function"),
    ("call i32 @first(i32 1, i32 2)", "the result is not the argument that is marked returned"),
    ("call i64 @strict(i32 1)", "call with the wrong type"),
    ("call fastcc i32 @strict(i32 1)", "call with the wrong calling convention"),
    ("call void @word()", "call of something that is not a function"),
    ("call void @llvm.assume(i1 false)", "false assumption"),
    ("%q = getelementptr i8, ptr @pair, i64 1 "
     "call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @pair, i64 2, i1 0)",
     "copy between overlapping ranges"),
    ("indirectbr ptr blockaddress(@f, %b), [label %a] a: br label %b b:",
     "indirectbr to a block that it does not list"),
    ("unreachable a:", "unreachable was reached"),
])
def test_undefined_behaviour_is_named(body, reason):
    result = run(body)
    assert (result.status, result.reason) == (Status.UNDEFINED, reason)


@pytest.mark.parametrize(("body", "value"), [
    ("%r = add nsw i32 2147483647, 1", POISON),
    ("%r = select i1 true, i32 4, i32 poison", 4),
    ("%r = freeze i32 poison", Open(0, 0xFFFFFFFF, frozen=0xFFFFFFFF)),
    ("%r = and i32 undef, 12", Open(0, 12)),
    ("call void @lent(ptr @word) call void @old(ptr @word) store i8 0, ptr @pair "
     "%r = load i32, ptr @word", 8),
    ("%r = call i32 @first(i32 3, i32 3)", 3),
    (FIND + "<i8 0, i8 4, i8 1>, i1 1)", 1),
    (FIND + "<i8 0, i8 4, i8 undef>, i1 0)", 1),
    (FIND + "zeroinitializer, i1 0)", 3),
    (FIND + "zeroinitializer, i1 1)", POISON),
    (FIND + "<i8 1, i8 0, i8 poison>, i1 0)", POISON),
    ("%r = call i32 @small(i32 9)", 9),
    ("%r = call i32 @small(i32 10)", POISON),
    ("%r = load i32, ptr @word, !range !{i32 0, i32 2, i32 7, i32 8}", 7),
    ("%r = load i32, ptr @word, !range !{i32 8, i32 7}", POISON),
    ("%r = extractelement <2 x i32> <i32 1, i32 poison>, i32 0", 1),
    ("%r = extractelement <2 x i32> zeroinitializer, i32 2", POISON),
    ("%v = shufflevector <1 x i32> <i32 5>, <1 x i32> <i32 6>, <2 x i32> <i32 poison, i32 1> "
     "%r = extractelement <2 x i32> %v, i8 1", 6),
    ("%r = bitcast <2 x i16> <i16 1, i16 poison> to i32", POISON),
    ("%s = insertvalue { i8, [2 x { i32 }] } poison, { i32 } { i32 3 }, 1, 1 "
     "%r = extractvalue { i8, [2 x { i32 }] } %s, 1, 1, 0", 3),
    ("store { i8, i32 } zeroinitializer, ptr @pair %r = load i32, ptr @pair", Open(0, 0xFFFFFF00)),
    (NAN + "%r = bitcast float %n to i32", Open(0x7FC00000, 0x80000000)),
    (NAN + "%c = fcmp uno float %n, %n %f = select i1 %c, float 1.0, float %n "
     "%r = bitcast float %f to i32", 0x3F800000),
    ("br label %a a: %n = phi nnan float [ 0x7FF8000000000000, %0 ] %r = bitcast float %n to i32",
     POISON),
    (SLOT + START + "store i32 1, ptr %p " + END + "%r = load i32, ptr %p", POISON),
    ("call void @scribble(ptr byval(i32) @word) %r = load i32, ptr @word", 7),
    ("%i = ptrtoint ptr @pair to i64 %j = add i64 %i, 4 %p = inttoptr i64 %j to ptr "
     "%r = load i32, ptr %p", 2),
    ("%r = load i32, ptr getelementptr ({ i8, i32 }, ptr @pair, i64 0, i32 1)", 2),
    ("atomicrmw nand ptr @word, i32 5 seq_cst fence acquire "
     "%r = load atomic i32, ptr @word monotonic, align 4", 0xFFFFFFFA),
    ("atomicrmw uinc_wrap ptr @word, i32 7 monotonic %r = load volatile i32, ptr @word", 0),
    ("cmpxchg ptr @word, i32 6, i32 1 seq_cst seq_cst cmpxchg ptr @word, i32 7, i32 2 seq_cst seq_cst "
     "%r = load i32, ptr @word", 2),
    ("%v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 @word, <2 x i1> <i1 1, i1 0>, "
     "<2 x i32> splat (i32 9)) "
     "%r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %v)", 16),
    ("%p = getelementptr i32, ptr @pair, <2 x i8> <i8 1, i8 1> "
     "call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> <i32 5, i32 6>, <2 x ptr> %p, i32 4, "
     "<2 x i1> splat (i1 1)) "
     "%q = extractelement <2 x ptr> %p, i32 0 %r = load i32, ptr %q", 6),
    ("br i1 true, label %b, label %a a: call void @unknown() load i8, ptr @elsewhere br label %b b:", 0),
])
def test_value(body, value):
    assert run(body).values == (value,)


@pytest.mark.parametrize(("body", "status", "reason"), [
    ("%c = freeze i1 poison" + BRANCH, Status.UNDETERMINED, "branch on an open value"),
    ("%c = icmp ult ptr @word, @pair" + BRANCH, Status.UNDETERMINED, "branch on an open value"),
    ("br label %a a: br label %a b:", Status.EXHAUSTED, "endless loop"),
    ("call void @forever()", Status.EXHAUSTED, "stack"),
    ("alloca [1000000000000 x i64]", Status.EXHAUSTED, "memory"),
    ("call void @unknown()", Status.UNSUPPORTED, "external function"),
    ("load i8, ptr @elsewhere", Status.UNSUPPORTED, "external global"),
    ("call i32 @llvm.vscale.i32()", Status.UNSUPPORTED, "llvm.vscale"),
    ("freeze [1000000000 x i8] undef", Status.UNSUPPORTED, "a value with more than 65536 members"),
])
def test_runs_that_say_nothing(body, status, reason):
    result = run(body)
    assert (result.status, result.reason) == (status, reason)
# fmt: on


def test_undefined_behaviour_has_its_place():
    case = case_of(
        "define void @f(i8 %x) {\nstart:\n  %y = add i8 %x, 0\n  urem i8 1, %y\n ret void\n}", ["f", 0]
    )
    assert LANGUAGE.interpret(case, FUZZ_LIMITS).calls[0].detail == "line 4 (@f, block %start, instruction 2)"


def test_a_stopped_call_leaves_no_global_locked():
    module = llvm.parse_module(AROUND)
    engine = llvm.ExecutionEngine(module)
    assert engine.run_function("pure", engine.address_of("word")).status is Status.UNDEFINED
    assert engine.run_function("set").status is Status.RETURNED


def test_the_ways_to_end():
    assert run("call void @llvm.trap()").traps == (Trap.ABORT,)
    ended = run("call void @exit(i32 3)")
    assert (ended.status, ended.values) == (Status.EXITED, (3,))


def test_aggregates_are_flattened_and_poison_is_by_lane():
    result = run("%r = freeze { i8, [1 x i16] } { i8 1, [1 x i16] [i16 2] }", "{ i8, [1 x i16] }")
    assert result.values == (1, 2)
    assert run("%r = shl <2 x i8> <i8 1, i8 1>, <i8 1, i8 8>", "<2 x i8>").values == (
        Open(2, 0xFF00, 0xFF00),
    )


def test_state_holds_public_globals_host_calls_and_output():
    text = """
    @big = global [50000000 x i8] zeroinitializer
    @odd = global i24 5
    @link = global ptr null
    @hidden = internal global i32 0
    declare i16 @difftest_host_log(<2 x i8>)
    declare i32 @putchar(i32)
    define i16 @f(i32 %x) {
      store i32 %x, ptr getelementptr (i8, ptr @big, i64 40000000), align 1
      store ptr @odd, ptr @link
      call i32 @putchar(i32 %x)
      %r = call i16 @difftest_host_log(<2 x i8> <i8 1, i8 2>)
      ret i16 %r
    }"""
    first, second = LANGUAGE.interpret(case_of(text, ["f", 65], ["f", 66]), FUZZ_LIMITS).calls
    assert (first.values, second.values) == ((host_value(0, 16),), (host_value(1, 16),))
    assert (second.state.output, second.state.host_calls) == (
        b"B",
        (HostCall("difftest_host_log", (0x201,)),),
    )
    regions = second.state.memories
    assert {name: region.size for name, region in regions.items()} == {"big": 50_000_000, "odd": 3, "link": 8}
    assert [result.state.memories["big"].load(40_000_000, 4) for result in (first, second)] == [65, 66]
    assert isinstance(regions["link"].load(0, 8), Open)


COUNTDOWN = """
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 2, %entry ], [ %a, %loop ]
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = sub i32 %i, 1
  switch i32 %next, label %loop [ i32 0, label %done i32 -9, label %never ]
never:
  %dead = mul i32 %a, %b
  br label %done
done:
  ret i32 %a
}"""


def test_trace_and_coverage_tell_what_ran():
    case = case_of(COUNTDOWN, ["f", 6])
    traced = trace(case, FUZZ_LIMITS)
    named = {source.name: values for source, values in traced.values.items() if source.name}
    assert named == {"n": [6], "a": [1, 2], "b": [2, 1], "i": [6, 5, 4, 3], "next": [5, 4, 3, 2]}
    outcome = LANGUAGE.interpret(case, FUZZ_LIMITS, coverage=True)
    assert outcome.results == traced.outcome.results
    assert (outcome.coverage.instructions, outcome.coverage.operators) == (
        7,
        {"br", "phi", "sub", "switch", "ret"},
    )


def test_musttail_takes_no_stack():
    text = """define i32 @f(i32 %n) {
      %zero = icmp eq i32 %n, 0
      br i1 %zero, label %done, label %more
    more:
      %less = sub i32 %n, 1
      %r = musttail call i32 @f(i32 %less)
      ret i32 %r
    done:
      ret i32 42
    }"""
    assert LANGUAGE.interpret(case_of(text, ["f", 1000]), FUZZ_LIMITS).calls[0].values == (42,)


def test_va_arg_reads_registers_and_then_the_stack():
    reads = "".join(f"va_arg ptr %list, {type} " for type in ["i32"] * 6 + ["double"] * 8)
    args = ", ".join(["i32 0"] * 6 + ["double 0.0"] * 8 + ["i64 5", "double 1.0"])
    text = f"""define internal {{ i64, double }} @last(i8 %named, ...) {{
      %list = alloca [3 x ptr]
      call void @llvm.va_start.p0(ptr %list) {reads}
      %i = va_arg ptr %list, i64
      %d = va_arg ptr %list, double
      %first = insertvalue {{ i64, double }} poison, i64 %i, 0
      %both = insertvalue {{ i64, double }} %first, double %d, 1
      ret {{ i64, double }} %both
    }}
    define {{ i64, double }} @f() {{
      %r = call {{ i64, double }} (i8, ...) @last(i8 0, {args})
      ret {{ i64, double }} %r
    }}"""
    assert LANGUAGE.interpret(case_of(text, ["f"]), FUZZ_LIMITS).calls[0].values == (5, 0x3FF << 52)


def test_engine_runs_main_between_constructors_and_destructors():
    lists = "".join(
        f"@llvm.global_{kind} = appending global [2 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} "
        "{ i32 2, ptr @b, ptr null }, { i32, ptr, ptr } { i32 1, ptr @a, ptr null }]\n"
        for kind in ("ctors", "dtors")
    )
    notes = "".join(
        f"define void @{name}() {{ call void @note(i32 {ord(name)}) ret void }}\n" for name in "abx"
    )
    module = llvm.parse_module(f"""{lists} {notes}
    declare void @note(i32)
    declare i32 @measure(ptr)
    declare i32 @atexit(ptr)
    define i32 @main(i32 %argc, ptr %argv) {{
      call i32 @atexit(ptr @x)
      %second = getelementptr ptr, ptr %argv, i64 1
      %word = load ptr, ptr %second
      %length = call i32 @measure(ptr %word)
      %r = sub i32 %length, %argc
      ret i32 %r
    }}""")
    seen = bytearray()
    externals = {"note": seen.append, "measure": lambda text: len(engine.memory.read_string(text))}
    engine = llvm.ExecutionEngine(module, externals=externals)
    assert engine.run_main(["program", "héllo"]).values == (4,)
    assert seen == b"abxba"
    with pytest.raises(UsageError, match="takes 0 arguments"):
        engine.run_function("a", 1)


def test_a_program_without_main_is_refused():
    with pytest.raises(InvalidError, match="does not define @main"):
        llvm.ExecutionEngine(llvm.Module()).run_main()
