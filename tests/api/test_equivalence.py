import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from difftest import InconclusiveError, InputError, UsageError, assert_equivalent, load
from difftest.ir import llvm, wasm


def function(*lines):
    return "\n  ".join(["define i8 @f(i8 %x) {", *lines]) + "\n}\n"


PLAIN = function("%y = add i8 %x, 1", "ret i8 %y")
PROMISING = function("%y = add nsw i8 %x, 1", "ret i8 %y")
UNDEFINED = function("unreachable")


def test_the_failure_shows_the_call_both_results_and_both_programs():
    with pytest.raises(AssertionError) as failure:
        assert_equivalent(load(PLAIN, calls=[("f", [4])]), PLAIN.replace("add", "sub"))
    message = str(failure.value)
    assert message.startswith("the programs differ at @f(4)\n  expected: 5\n  observed: 3\nbefore:\n")
    assert message.index("add i8") < message.index("\nafter:\n") < message.index("sub i8")


def test_it_checks_refinement_and_on_boundary_arguments():
    assert_equivalent(PROMISING, PLAIN)
    with pytest.raises(AssertionError, match=r"@f\(127\)\n  expected: -128\n  observed: poison"):
        assert_equivalent(PLAIN, PROMISING)


def test_an_undefined_boundary_call_does_not_hide_the_others():
    lines = [
        "%other = icmp ne i8 %x, 127",
        "br i1 %other, label %no, label %yes",
        "no: unreachable",
        "yes: ret i8 1",
    ]
    assert_equivalent(function(*lines), function("ret i8 1"))
    with pytest.raises(AssertionError, match=r"@f\(127\)"):
        assert_equivalent(function(*lines), function("ret i8 2"))


def test_state_is_compared():
    text = '(module (memory (export "m") 1) (func (export "f") (i32.store8 (i32.const 8) (i32.const 1))))'
    with pytest.raises(AssertionError, match="'m' at byte 8"):
        assert_equivalent(text, text.replace("const 1", "const 2"))


def emptied():
    module = llvm.parse_module(PLAIN)
    module.functions["f"].blocks[0].instructions.pop(0)
    return module


@pytest.mark.parametrize("after", [emptied(), PLAIN.replace("@f", "@g"), PLAIN.replace("ret i8", "ret"), ""])
def test_after_must_be_valid_and_keep_the_exports(after):
    with pytest.raises(AssertionError, match="`after` is not valid"):
        assert_equivalent(PLAIN, after)


def test_mistakes_of_the_caller_are_not_failures_of_the_pass():
    module = llvm.parse_module(PLAIN)
    with pytest.raises(UsageError, match="one Module"):
        assert_equivalent(module, module)
    with pytest.raises(UsageError, match="in the wasm IR"):
        assert_equivalent(module, wasm.Module())
    with pytest.raises(InputError):
        assert_equivalent(emptied(), module)


def test_a_wasm_pass_may_give_back_the_module_that_it_got():
    module = wasm.parse_module('(func (export "f"))')
    assert_equivalent(module, module)


def test_an_edit_in_place_is_seen():
    case = load(PLAIN)
    case.program.functions["f"].blocks[0].instructions[0].opcode = "sub"
    with pytest.raises(AssertionError, match="differ"):
        assert_equivalent(case, case.program)


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (UNDEFINED, PLAIN, "`before`: undefined"),
        ("(module (func))", "(module)", "no function to call"),
        (
            PLAIN,
            PLAIN.replace("  ret ", '  call void asm "nop", ""()\n  ret '),
            "unsupported: inline assembly",
        ),
    ],
)
def test_it_does_not_pass_when_nothing_was_compared(before, after, reason):
    with pytest.raises(InconclusiveError, match=reason):
        assert_equivalent(before, after)


def test_a_short_call_that_no_longer_ends_is_a_difference():
    with pytest.raises(AssertionError, match="hung"):
        assert_equivalent('(func (export "f"))', '(func (export "f") (loop (br 0)))')


def test_hypothesis_discards_an_inconclusive_example_but_not_all_of_them():
    def check(programs):
        @settings(database=None, deadline=None)
        @given(st.sampled_from(programs))
        def test(before):
            assert_equivalent(before, PLAIN)

        test()

    check([UNDEFINED, PROMISING])
    with pytest.raises(Unsatisfiable):
        check([UNDEFINED, UNDEFINED + "\n"])


def test_wasm_text_that_nobody_can_read_is_not_valid():
    before = '(module (func (export "f") (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1))))'
    with pytest.raises(AssertionError, match="`after` is not valid"):
        assert_equivalent(before, before.replace("shl", "lsl"))
