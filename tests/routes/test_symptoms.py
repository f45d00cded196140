import pytest

from difftest.model.outcomes import COMPILE_STEP, Result, Status
from difftest.model.verdicts import Difference, Failure
from difftest.routes.symptoms import crash_site, is_invalid_output


@pytest.mark.parametrize(
    ("message", "site"),
    [
        ("thread '<unnamed>' panicked at cranelift/codegen/src/egraph.rs:12:9:\nboom 7", "src/egraph.rs:12"),
        ("thread 'x' panicked at 'no rule for v3', /build/src/isle.rs:80:1", "src/isle.rs:80"),
        (
            "python3: /b/llvm/ADT/APInt.h:127: llvm::APInt::APInt(unsigned): Assertion `x' failed.",
            "APInt.h:127",
        ),
        (
            'Traceback:\n  File "/a/b.py", line 1, in f\n  File "/a/c.py", line 9, in g\nKeyError',
            "c.py, line 9, in g",
        ),
        (
            'File "/x/core.py", line 1, in parse\n  File "/x/generic_parser.py", line 9, in raise_error',
            "core.py, line 1, in parse",
        ),
        ('PLEASE submit a bug report\nStack dump:\n0. opt\n1. Running pass "gvn" on @f', "Running pass gvn"),
        ("PLEASE submit a bug report\nStack dump:\n0. Program arguments: opt", ""),
        ("LLVM ERROR: Cannot select: t4: f32 = fmaximum t2, ConstantFP:f32<1.0>", "fmaximum"),
        (
            "error while executing at wasm backtrace:\n    0: 0x39 - f\n\nCaused by:\n    alignment of 16",
            "alignment of _",
        ),
        ("", ""),
    ],
)
def test_a_crash_site_is_read_from_the_message(message, site):
    assert crash_site(message) == site


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("000008e: error: bad section", "00001fa: error: bad section", "000008e: error: bad opcode"),
        (
            "Cannot select: 0x55a1: f32 = fmaximum",
            "Cannot select: 0x7f0c: f64 = fmaximum",
            "Cannot select: 0x1: f32 = frem",
        ),
        ("'%v1' is unused in @f", "'%sum' is unused in @main", "'%v1' is undefined in @f"),
    ],
)
def test_names_and_numbers_do_not_tell_messages_apart(one, same, other):
    assert crash_site(one) == crash_site(same) != crash_site(other)


def test_a_place_does_not_depend_on_the_sizes_in_a_type():
    sites = {crash_site(f"error: cannot fold tensor<{it}xi8>") for it in ("?x?", "4x?", "2")}
    assert sites == {"error: cannot fold tensor<_>"}


@pytest.mark.parametrize(
    ("message", "is_invalid"),
    [
        ("Invalid operands for select!\nLLVM ERROR: Broken module found, compilation aborted!", True),
        ("[wasm-validator error in function 0] bad type\nFatal: error after opts", True),
        ("opt: in.ll: error: input module is broken!", False),
        ("Fatal: error validating input", False),
    ],
)
def test_a_tool_that_refuses_its_own_output_has_made_an_invalid_program(message, is_invalid):
    crash = Difference(
        Failure.CRASH, COMPILE_STEP, Result(Status.RETURNED), Result(Status.CRASHED, detail=message)
    )
    assert is_invalid_output(crash) == is_invalid
