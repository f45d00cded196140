"""Targets, addresses, volatile accesses and unwinding in the LLVM interpreter."""

import pytest

from difftest.ir import llvm
from difftest.ir.llvm.interpreter.preparation import Program
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import pointer_to_integer
from difftest.ir.machine.scalars import pointer_comparison
from difftest.ir.machine.stops import Exhausted, Undefined
from difftest.ir.target import target_for
from difftest.model.limits import FUZZ_LIMITS, MEBIBYTE
from difftest.model.outcomes import Status
from difftest.model.values import Open
from difftest.model.volatile import first_difference

GLOBALS = "@g = global i32 7\n@a = internal global [16 x i32] zeroinitializer\n"
OPEN = "open"


def module_of(body, layout="", others=""):
    header = f'target datalayout = "{layout}"' if layout else ""
    module = llvm.parse_module(f"{header}\n{GLOBALS}define i32 @f() {{ entry: {body} ret i32 %r }}\n{others}")
    llvm.verify(module)
    return module


def run(body, layout="", others="", *, concrete=False):
    engine = llvm.ExecutionEngine(module_of(body, layout, others), limits=FUZZ_LIMITS, concrete=concrete)
    return engine.run_function("f")


def value_of(*texts, **options):
    result = run(*texts, **options)
    assert result.status is Status.RETURNED, result.reason
    return OPEN if isinstance(result.values[0], Open) else result.values[0]


SLOT = "%p = alloca [2 x i64] "
BYTE = " %b = load i8, ptr %p %r = zext i8 %b to i32"
BIT = " %r = zext i1 %c to i32"


@pytest.mark.parametrize(("layout", "body", "value"), [
    ("E", SLOT + "store i32 258, ptr %p, align 1 %h = load i16, ptr %p, align 1 %r = zext i16 %h to i32", 0),
    ("E", SLOT + "store <2 x i16> <i16 258, i16 772>, ptr %p" + BYTE, 1),
    ("e", SLOT + "store <2 x i16> <i16 258, i16 772>, ptr %p" + BYTE, 2),
    ("E", SLOT + "store <2 x i4> <i4 1, i4 2>, ptr %p" + BYTE, 0x12),
    ("e", SLOT + "store <2 x i4> <i4 1, i4 2>, ptr %p" + BYTE, 0x21),
    ("e", SLOT + "store <2 x i4> <i4 poison, i4 2>, ptr %p %v = load <2 x i4>, ptr %p"
     " %l = extractelement <2 x i4> %v, i32 1 %r = zext i4 %l to i32", 2),
    ("E-p:16:16", SLOT + "store i64 0, ptr %p store ptr @a, ptr %p %q = load ptr, ptr %p"
     " store i32 5, ptr %q %r = load i32, ptr @a", 5),
    ("e-p:32:32", "%q = getelementptr { i8, ptr }, ptr null, i32 1 %r = ptrtoint ptr %q to i32", 8),
    ("e-p:32:32", "%q = getelementptr i8, ptr @g, i64 4294967296 %r = load i32, ptr %q", 7),
    ("e-p:64:64:64:8", "%q = getelementptr i8, ptr inttoptr (i64 511 to ptr), i8 1"
     " %r = ptrtoint ptr %q to i32", 256),
    ("e-p5:32:32-A5", "%p = alloca [2 x i32], addrspace(5) store ptr addrspace(5) %p, ptr @a"
     " %q = load ptr addrspace(5), ptr @a store i32 3, ptr addrspace(5) %q"
     " %r = load i32, ptr addrspace(5) %p", 3),
])  # fmt: skip
@pytest.mark.parametrize("concrete", [False, True])
def test_memory_follows_the_target(layout, body, value, concrete):
    assert value_of(body, layout, concrete=concrete) == value


def test_null_may_be_memory_in_another_address_space():
    assert run("%r = load i32, ptr addrspace(1) null").status is Status.UNSUPPORTED
    assert run("%r = load i32, ptr null").status is Status.UNDEFINED


def test_a_small_address_space_is_reused_until_it_is_full():
    memory = Memory(MEBIBYTE, target=target_for("", "e-p:16:16"))
    kept = memory.allocate(20_000, 2, Storage.HEAP)
    for _ in range(10):
        block = memory.allocate(10_000, 2, Storage.HEAP)
        assert kept.bits + 20_000 <= block.bits <= 0xFFFF - 10_000
        memory.free(block)
    with pytest.raises(Exhausted):
        memory.allocate(30_000, 2, Storage.HEAP)


def test_an_allocation_at_a_given_address_is_closed_among_open_ones():
    memory, address = Memory(MEBIBYTE), 0x2000_0000_0000
    given = memory.allocate(8, 8, Storage.OUTSIDE, address=address)
    own, equal = memory.allocate(8, 8, Storage.STACK), pointer_comparison("eq", 64)
    assert pointer_to_integer(given) == address
    assert memory.integer_to_pointer(address + 8).allocation is given.allocation
    assert equal(given, own) == 0
    assert isinstance(equal(given.moved(8), own), Open)
    memory.free(given)
    assert isinstance(equal(given, own), Open)


@pytest.mark.parametrize(
    ("text", "offset", "is_open"), [(b"ab", 0, True), (b"xab", 1, True), (b"ac", 0, False)]
)
def test_constants_may_be_merged_only_where_their_bytes_agree(text, offset, is_open):
    memory = Memory(MEBIBYTE)
    one, other = (memory.allocate(len(each), 1, Storage.GLOBAL) for each in (b"ab", text))
    for pointer, each in ((one, b"ab"), (other, text)):
        memory.write_bytes(pointer, each)
        pointer.allocation.make_constant()
    equal = pointer_comparison("eq", 64)
    assert equal(one, other.moved(offset)) == 0
    one.allocation.may_merge = True
    assert isinstance(equal(one, other.moved(offset)), Open) == is_open


TWO = "%p = alloca [16 x i32] %q = alloca [16 x i32] "
ENDS = "%pe = getelementptr i8, ptr %p, i64 64 %qe = getelementptr i8, ptr %q, i64 64 "
DISTANCE = "%i = ptrtoint ptr %p to i64 %j = ptrtoint ptr %q to i64 %d = sub i64 %i, %j "
START, END = (f"call void @llvm.lifetime.{marker}.p0(ptr %p) " for marker in ("start", "end"))


@pytest.mark.parametrize(("body", "value"), [
    (TWO + ENDS + "%x = icmp ult ptr %p, %qe %y = icmp ult ptr %q, %pe %c = and i1 %x, %y", 0),
    (TWO + ENDS + "%x = icmp uge ptr %p, %qe %y = icmp uge ptr %q, %pe %c = or i1 %x, %y", 1),
    (TWO + ENDS + "%x = icmp ult ptr %p, %qe %y = icmp ugt ptr %q, %p %c = and i1 %x, %y", OPEN),
    (TWO + ENDS + "%x = icmp ule ptr %p, %qe %y = icmp ule ptr %q, %pe %c = and i1 %x, %y", OPEN),
    (TWO + DISTANCE + "%c = icmp ult i64 %d, 64", 0),
    (TWO + DISTANCE + "%c = icmp ult i64 %d, 65", OPEN),
    (TWO + START + "%c = icmp eq ptr %p, %q", 0),
    (TWO + START + END + "%c = icmp eq ptr %p, %q", OPEN),
    ("%p = alloca [0 x i32] %c = icmp eq ptr %p, @a", OPEN),
])  # fmt: skip
def test_addresses_are_compared_as_far_as_every_layout_agrees(body, value):
    assert value_of(body + BIT) == value


BY_BYTES = """br label %a a: %i = phi i64 [0, %entry], [%j, %a] %s = getelementptr i8, ptr %p, i64 %i
  %t = getelementptr i8, ptr %q, i64 %i %v = load i8, ptr %s store i8 %v, ptr %t
  %j = add i64 %i, 1 %c = icmp eq i64 %j, 8 br i1 %c, label %b, label %a b:"""


@pytest.mark.parametrize("copy", [
    BY_BYTES, *(f"%v = load {type}, ptr %p store {type} %v, ptr %q" for type in ("i64", "i128", "<2 x i32>")),
])  # fmt: skip
def test_a_pointer_survives_a_copy_as_numbers(copy):
    cells = "%p = alloca i128 %q = alloca i128 store i128 0, ptr %p store i32 4, ptr @a store ptr @a, ptr %p "
    assert value_of(f"{cells}{copy} %to = load ptr, ptr %q %r = load i32, ptr %to") == 4


@pytest.mark.parametrize("concrete", [False, True])
def test_an_index_gives_provenance_to_any_constant_but_null(concrete):
    body = (
        "%n = ptrtoint ptr @a to i64 %far = sub i64 %n, {0}"
        " %p = getelementptr i8, ptr inttoptr (i64 {0} to ptr), i64 %far %r = load i32, ptr %p"
    )
    assert value_of(body.format(-64), concrete=concrete) == 0
    assert run(body.format(0), concrete=concrete).status is not Status.RETURNED


def test_only_empty_assembly_runs():
    assert value_of('call void asm sideeffect "", "~{memory}"() %r = call i32 asm "", "=r,0"(i32 3)') == 3
    assert run('%r = call i32 asm "incl $0", "=r,0"(i32 3)').status is Status.UNSUPPORTED


def started(module, externals=None):
    process = Process(Memory(MEBIBYTE, target=module.target), FUZZ_LIMITS, None, externals or {})
    program = Program(process, module)
    program.symbols.initialise(module)
    return process, lambda: process.run(lambda: program.enter(module.functions["f"], []))


def volatile_log(body):
    process, call = started(module_of(body + " %r = add i32 0, 0"))
    call()
    return process.volatile_log


ONE, TWO_STORES = "store volatile i32 1, ptr @g ", "store volatile i32 1, ptr @g store volatile i32 2, ptr @g"
COPY = "call void @llvm.memcpy.p0.p0.i64(ptr @a, ptr @g, i64 4, i1 true)"


@pytest.mark.parametrize(("before", "after", "differ"), [
    (ONE, "store volatile <2 x i16> <i16 1, i16 0>, ptr @g", False),
    (COPY, "%v = load volatile i32, ptr @g store volatile i32 %v, ptr @a", False),
    ("%p = alloca [2 x i32] %q = getelementptr i32, ptr %p, i64 1 store volatile i32 1, ptr %q",
     "%q = alloca i32 store volatile i32 1, ptr %q", False),
    ("%q = alloca i32 store volatile i32 1, ptr %q", "%q = alloca i32 store i32 1, ptr %q", True),
    (TWO_STORES, "store volatile i32 2, ptr @g", True),
    (ONE + "load volatile i32, ptr @a", "load volatile i32, ptr @a " + ONE, True),
    (COPY, "%v = load i32, ptr @g store volatile i32 %v, ptr @a", True),
])  # fmt: skip
def test_volatile_accesses_are_compared_but_not_their_form(before, after, differ):
    assert bool(first_difference(volatile_log(before), volatile_log(after))) == differ


@pytest.mark.parametrize(("declared", "site", "answers"), [
    ("(ptr)", "", "rwhsuk"),
    ("(ptr readonly captures(none))", "nounwind", "rhs"),
    ("(ptr) memory(argmem: write) willreturn", "", "wuk"),
])  # fmt: skip
def test_a_declared_function_is_told_what_it_may_do(declared, site, answers):
    told = []

    def ask(pointer):
        reads, writes = (process.may_access(pointer, 4, write) for write in (False, True))
        others = (
            process.may_touch_hidden(True),
            process.may_stay(),
            process.may_unwind(),
            process.may_keep(pointer),
        )
        told.extend(letter for letter, may in zip("rwhsuk", (reads, writes, *others), strict=True) if may)
        if not writes:
            with pytest.raises(Undefined):
                process.memory.store(pointer, 0, 32)
        return 0

    module = module_of(f"%r = call i32 @ask(ptr @g) {site}", others=f"declare i32 @ask{declared}")
    process, call = started(module, {"ask": ask})
    call()
    assert "".join(told) == answers


def test_a_declared_function_gets_a_copy_of_what_is_passed_by_value():
    def swap(pointer):
        old = process.memory.load(pointer, 32)
        process.memory.store(pointer, 100, 32)
        return old

    body = """%p = alloca i32 store i32 3, ptr %p
              %old = tail call i32 @swap(ptr byval(i32) %p) ["deopt"(i32 1)]
              %new = load i32, ptr %p %r = add i32 %old, %new"""
    process, call = started(module_of(body, others="declare i32 @swap(ptr byval(i32))"), {"swap": swap})
    assert call() == 6
