import random
import re
from pathlib import Path

import pytest

from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.errors import DifftestError, InvalidError, MalformedError, TooLargeError, UnsupportedError
from tests.ir.dialect.tools import checked, normalised
from tests.support import needs

SYNTAX, PROGRAMS = ((Path(__file__).parent / name).read_text() for name in ("syntax.mlir", "programs.mlir"))


def reprinted(text, *, generic=False):
    return dialect.format_module(checked(text).program, generic=generic)


def test_both_forms_read_back_as_the_same_module():
    text = reprinted(SYNTAX)
    assert reprinted(text) == reprinted(reprinted(text, generic=True)) == text
    changed = set(SYNTAX.splitlines()[1:]) - set(text.splitlines())
    assert changed == {
        line for line in SYNTAX.splitlines() if re.search(r"memref\.(global|copy)|arith\.select", line)
    }


def test_a_case_keeps_its_calls():
    case = checked(PROGRAMS)
    assert checked(LANGUAGE.format_case(case)).calls == case.calls


@needs("mlir-opt")
@pytest.mark.parametrize("text", [SYNTAX, PROGRAMS], ids=["syntax", "programs"])
def test_mlir_opt_and_we_read_each_other(text):
    theirs = normalised(text)
    assert normalised(reprinted(text)) == normalised(reprinted(text, generic=True)) == theirs
    for options in ([], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]):
        assert reprinted(normalised(text, *options)) == reprinted(text)


def test_line_ends_a_byte_order_mark_and_accents_change_nothing():
    text = 'func.func @"é"() {\n  vector.print str "à\\n" // déjà\n  return\n}\n// run: @"é"()\n'
    plain, saved = checked(text), checked("\ufeff" + text.replace("\n", "\r\n"))
    assert LANGUAGE.format_case(saved) == LANGUAGE.format_case(plain)
    assert checked(LANGUAGE.format_case(plain)).calls[0].function == "é"


@pytest.mark.parametrize(
    ("written", "bits"),
    [
        ("255 : i8", 255),
        ("-128 : i8", 128),
        ("-0.0 : f16", 0x8000),
        ("0x7F800001 : f32", 0x7F800001),
        ("1.00000005960464477539062500001 : f32", 0x3F800000),  # MLIR rounds to a double first
        ("0x3FFF0000000000000000000000000001 : f128", 0x3FFF0000000000000000000000000001),
        ("dense<7> : vector<2xi4>", (7, 7)),
        ('dense<"0x01000200"> : vector<2xi16>', (1, 2)),
    ],
)
def test_a_constant_keeps_its_bits(written, bits):
    (constant,) = checked(reprinted(f"%c = arith.constant {written}")).program.body.operations
    assert dialect.constant_value(constant.result) == bits


def test_unknown_operations_are_kept_as_they_are():
    text = """\
#map = #other.map<(d0) -> (d0 + 1)>
%0 = "other.loop"() <{kind = #other.kind<"a>b">}> ({
^bb0(%1: !other.token<3>):
  "other.jump"(%1)[^bb1] : (!other.token<3>) -> ()
^bb1:
  "other.end"() : () -> ()
}) {maps = [#map], "odd name" = 1.5 : bf16} : () -> tensor<?x4xbf16>
"""
    assert reprinted("#unused = 3\n" + text) == text
    assert "foreign" in LANGUAGE.features_of(checked(text).program)


def test_an_unknown_operation_in_custom_form_is_unsupported():
    with pytest.raises(UnsupportedError, match=r"omp\.parallel"):
        LANGUAGE.parse("func.func @f() { omp.parallel {} return }")


def test_an_invalid_module_is_printed_in_the_generic_form():
    text = LANGUAGE.format_program(dialect.parse_module("func.func @f() -> i8 { return }"))
    assert '"func.return"() : () -> ()' in text
    assert LANGUAGE.format_program(dialect.parse_module(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n  %a = arith.constant 1 : f32", "2:23: 1 is not a value of type f32"),
        ("%a = arith.constant dense<[1]> : vector<2xi8>", "1:27: the elements do not have the shape"),
        ("%a, %b = arith.constant true", "1:1: arith.constant has 1 results, but 2 are named"),
        ("func.func @f() {", "1:17: expected an operation, but found the end of the file"),
        ('vector.print str "\\q"', "1:18: unknown escape"),
        ('"a.b"() {x = #a.b<(>} : () -> ()', "1:20: unbalanced '>'"),
        ("retrun", "1:1: unknown operation 'retrun'"),
    ],
)
def test_a_syntax_error_has_its_place(text, message):
    with pytest.raises(MalformedError, match=re.escape(message)):
        LANGUAGE.parse(text)


@pytest.mark.parametrize("number", [256, -129])
def test_an_integer_that_does_not_fit_is_invalid(number):
    with pytest.raises(InvalidError, match="1:21: this integer does not fit i8"):
        LANGUAGE.parse(f"%a = arith.constant {number} : i8")


@pytest.mark.parametrize(
    "text",
    [
        '"a.b"() {x = ' + "[" * 5000,
        "%a = ub.poison : " + "(" * 5000,
        "%a = ub.poison : i70000",
        "%a = arith.constant " + "9" * 5000,
        "#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(40)),
        "!a0 = i8\n" + "".join(f"!a{n + 1} = !llvm.array<1 x !a{n}>\n" for n in range(100)),
    ],
    ids=["attributes", "types", "width", "digits", "wide aliases", "deep aliases"],
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(TooLargeError):
        LANGUAGE.parse(text)


def test_damaged_text_is_either_read_or_cleanly_refused():
    draws, accepted = random.Random(0), 0
    for _ in range(40):
        words = re.findall(r"[\w.%^@#!]+|\s+|.", SYNTAX)
        words[draws.randrange(len(words))] = draws.choice(["", " ", *draws.sample(words, 2)])
        try:
            text = reprinted("".join(words))
        except DifftestError:
            continue
        accepted += 1
        assert reprinted(text) == text
    assert 0 < accepted < 40
