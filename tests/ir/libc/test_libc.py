import pytest

from difftest.ir.libc import Host, Libc, is_library_name, runs_natively
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.integers import integer_comparison
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.stops import Exhausted, Undefined, Undetermined
from difftest.ir.machine.values import is_poison, poison
from difftest.ir.numerics.floats import F64
from difftest.ir.target import target_for
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Open, Shape
from tests.ir.libc.calling import call, formatted, string

INT, LONG, POINTER = Shape(Kind.INT, 32), Shape(Kind.INT, 64), Shape(Kind.ADDRESS, 64)


@pytest.fixture
def libc():
    return Libc(Memory(1 << 20), Host())


def test_printf_of_text(libc):
    extras = [("i", 2**32 - 4), ("i", 2), ("p", string(libc, b"abc")), ("i", 0x1E9), ("p", 0)]
    assert formatted(libc, b"%*.*s|%2c|%%|%p", *extras) == b"ab  | \xe9|%|(nil)"


@pytest.mark.parametrize(
    ("template", "extras", "stop"),
    [
        (b"%d", [], Undefined),
        (b"%f", [("i", 1)], Undefined),
        (b"%y", [], Undefined),
        (b"%s", [("p", 0)], Undefined),
        (b"%d", [("i", Open(0, 1))], Undetermined),
        (b"%1$d", [("i", 0)], UnsupportedError),
    ],
)
def test_printf_never_guesses(libc, template, extras, stop):
    with pytest.raises(stop):
        formatted(libc, template, *extras)


def test_only_the_sign_of_a_comparison_is_fixed(libc):
    order = call(libc, "strcmp", string(libc, b"az"), string(libc, b"ab"))
    assert [order.allows(number) for number in (1, 24, 0, 2**32 - 1)] == [True, True, False, False]
    assert [integer_comparison(test, 32)(order, 0) for test in ("eq", "sgt", "slt")] == [0, 1, 0]


def test_strings_stay_inside_their_allocations(libc):
    buffer = string(libc, b"ab", 5)
    call(libc, "strcat", buffer, string(libc, b"cd"))
    assert call(libc, "strchr", buffer, ord("d")).offset == 3
    with pytest.raises(Undefined, match="out-of-bounds store"):
        call(libc, "strcat", buffer, string(libc, b"e"))


def test_realloc_keeps_the_bytes_and_ends_the_old_allocation(libc):
    old = call(libc, "strdup", string(libc, b"kept"))
    assert libc.memory.read_string(call(libc, "realloc", old, 64)) == b"kept"
    with pytest.raises(Undefined, match="dangling"):
        call(libc, "strlen", old)


@pytest.mark.parametrize("name", ["strncmp", "memcmp", "bcmp"])
def test_unset_bytes_after_the_first_difference_do_not_matter(libc, name):
    order = call(libc, name, string(libc, b"C", 16), string(libc, b"hello"), 6)
    assert integer_comparison("eq", 32)(order, 0) == 0


def test_a_search_reads_no_further_than_what_it_finds(libc):
    unterminated = libc.memory.allocate(8, 1, Storage.STACK)
    libc.memory.write_bytes(unterminated, b"ab")
    assert call(libc, "strchr", unterminated, ord("b")).offset == 1
    assert call(libc, "memchr", unterminated, ord("b"), 100).offset == 1
    assert call(libc, "memchr", unterminated, poison(32), 0).poison
    assert call(libc, "strstr", unterminated, string(libc, b"ab")).offset == 0


def test_an_open_byte_opens_only_the_results_that_it_could_change(libc):
    text = string(libc, b"a?z")
    libc.memory.store(text.moved(1), Open(0x41, 0x02), 8)  # A or C
    assert call(libc, "strlen", text) == 3
    assert call(libc, "strchr", text, ord("z")).offset == 2
    assert integer_comparison("slt", 32)(call(libc, "strcmp", text, string(libc, b"ab")), 0) == 1
    assert all(map(call(libc, "strcmp", text, string(libc, b"aAz")).allows, (0, 1, 2**32 - 1)))
    assert call(libc, "strchr", text, ord("C")).mask == 2**64 - 1
    libc.memory.store(text.moved(1), poison(8), 8)
    assert is_poison(call(libc, "strcmp", text, string(libc, b"ab")))
    assert call(libc, "strcmp", text, string(libc, b"b")).allows(2**32 - 1)


def test_structs_that_hold_the_same_pointer_compare_equal(libc):
    shared = string(libc, b"")
    assert call(libc, "memcmp", libc.record(shared, 5), libc.record(shared, 5), 16) == 0


def test_wcslen_needs_an_aligned_pointer(libc):
    text = libc.constant(b"a\0\0\0" + bytes(8))
    assert call(libc, "wcslen", text) == 1
    with pytest.raises(Undefined, match="misaligned"):
        call(libc, "wcslen", text.moved(1))


def test_a_float_with_open_last_bits_prints_while_they_do_not_show(libc):
    sine = call(libc, "sin", F64.from_float(2.0))
    assert formatted(libc, b"%f", ("d", sine)) == b"0.909297"
    with pytest.raises(Undetermined):
        formatted(libc, b"%.17f", ("d", sine))


def test_what_depends_on_the_time_is_open(libc):
    assert call(libc, "rand") == 1804289383
    call(libc, "srand", Open(7, 2**32 - 1))
    assert isinstance(call(libc, "rand"), Open)
    assert isinstance(call(libc, "time", 0), Open)


def test_files_are_never_real(libc, tmp_path):
    (real := tmp_path / "real").write_text("kept")
    path = string(libc, bytes(real))
    assert call(libc, "fopen", path, string(libc, b"r")) == 0
    stream = call(libc, "fopen", path, string(libc, b"w"))
    call(libc, "fputs", string(libc, b"new"), stream)
    call(libc, "fclose", stream)
    assert call(libc, "fgetc", call(libc, "fopen", path, string(libc, b"r"))) == ord("n")
    assert call(libc, "remove", path) == 0
    assert real.read_text() == "kept"
    with pytest.raises(Undefined, match="closed"):
        call(libc, "fgetc", stream)
    assert not any(map(runs_natively, ("fopen", "remove", "rename", "getchar", "stdin", "system", "rand")))


def test_types_follow_the_target():
    libc = Libc(Memory(1 << 20, target=target_for("powerpc-unknown-linux-gnu")), Host())
    assert call(libc, "strtol", string(libc, b"99999999999"), 0, 10) == 2**31 - 1
    assert formatted(libc, b"%ld", ("l", 2**32 - 1)) == b"-1"
    assert call(libc, "htonl", 0x01020304) == 0x01020304


def test_a_name_means_something_only_with_a_type_that_it_could_have():
    assert all(
        map(
            is_library_name,
            (
                "qsort",
                "getpwnam",
                "__exp2f_finite",
                "__llvm_profile_instrument_target",
                "\x01??2@YAPEAX_K@Z",
                "_ZnwmSt11align_val_t",
                "toupper",
            ),
        )
    )
    assert not any(map(is_library_name, ("use", "_Z3foov", "_ZN3Foo3barEv")))


def test_a_call_needs_types_that_could_be_c_s(libc):
    for result in (LONG, INT):  # the second as old programs declare it
        assert callable(libc.function("strlen", [POINTER], [result]))
    with pytest.raises(UnsupportedError, match="another type"):
        libc.function("log", [INT], [])


def test_only_an_overflow_makes_an_allocation_fail_in_every_execution(libc):
    assert call(libc, "calloc", 2**40, 2**40) == 0
    with pytest.raises(Exhausted):  # LLVM may remove it, and take it to have succeeded
        call(libc, "malloc", 2**63)
    assert call(Libc(Memory(1 << 20, concrete=True), Host()), "malloc", 2**63) == 0


@pytest.mark.parametrize(
    "overlapping",
    [
        lambda libc, text: call(libc, "strcpy", text, text),
        lambda libc, text: call(
            libc, "strncpy", text, text.moved(4), 5
        ),  # only its padding reaches the source
        lambda libc, text: call(libc, "strcat", text, text.moved(4)),
        lambda libc, text: call(libc, "strxfrm", text.moved(4), text, 1),
        lambda libc, text: call(libc, "sprintf", text, string(libc, b"%s"), extras=[("p", text)]),
        lambda libc, text: call(libc, "snprintf", text.moved(4), 9, text),
    ],
)
def test_restrict_pointers_must_not_overlap(libc, overlapping):
    with pytest.raises(Undefined, match="overlapping"):
        overlapping(libc, string(libc, b"text", 32))


def test_what_llvm_assumes_of_a_pointer_is_required(libc):
    text = string(libc, b"12", 32)
    with pytest.raises(Undefined, match="misaligned"):
        call(libc, "strtol", text, libc.allocate(16).moved(1), 10)
    with pytest.raises(Undefined, match="out-of-bounds"):
        call(libc, "strstr", text.moved(32), string(libc, b""))
    with pytest.raises(Undefined, match="poison"):
        call(libc, "snprintf", poison(64), 0, text)


def test_errno_after_mathematics_is_open(libc):
    call(libc, "sqrt", F64.from_float(-1.0))
    errno = libc.memory.load(call(libc, "__errno_location"), 32)
    assert [errno.allows(code) for code in (0, 33, 34)] == [True, True, False]
    with pytest.raises(Undetermined):  # LLVM may branch on the operand
        call(libc, "sqrt", poison(64))
    assert is_poison(call(libc, "fabs", poison(64)))
