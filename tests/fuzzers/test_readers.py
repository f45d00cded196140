"""The fuzzers' properties, on what has broken them and on faults that must break them."""

from pathlib import Path

import pytest

from difftest.ir.language import language
from difftest.model.errors import InvalidError
from tests.fuzzers.properties import BrokenPropertyError, check
from tests.fuzzers.seeds import paragraphs

HEADER = b"\0asm\1\0\0\0"
ONE_FUNCTION = HEADER + bytes.fromhex("01 04 01 60 00 00  03 02 01 00")
# fmt: off
FOUND = {
    "line end in a message": (".ll", b'target datalayout = "E\\0A\\1B"', False),
    "undeclared unknown intrinsic": (".ll", b"""define void @f() {
        call void @llvm.donothing()
        call void @llvm.unheard.of()
        ret void }""", True),
}
# fmt: on


def with_code(hexadecimal):
    body = bytes.fromhex(f"00 {hexadecimal} 0b")
    return ONE_FUNCTION + bytes([10, len(body) + 2, 1, len(body)]) + body


@pytest.mark.parametrize(("suffix", "data", "is_accepted"), FOUND.values(), ids=FOUND)
def test_what_the_fuzzers_found_is_fixed(suffix, data, is_accepted):
    assert check(data, suffix) is is_accepted


@pytest.mark.parametrize("suffix", [".ll", ".mlir"])
def test_rare_syntax_reads_back_the_same(suffix):
    text = Path(__file__).with_name(f"rare_syntax{suffix}").read_text(encoding="utf-8")
    assert [seed for seed in paragraphs(text) if not check(seed, suffix)] == []


def test_a_proposal_or_a_limit_of_one_side_is_no_disagreement():
    legacy_try = with_code("06 40 0b")
    many_params = HEADER + bytes.fromhex("01 d5 0f 01 60 d0 0f") + b"\x7f" * 2000 + b"\0"
    assert [check(data, ".wasm") for data in (legacy_try, many_params)] == [True, True]


def test_a_validator_that_is_too_lax_or_too_strict_is_caught(monkeypatch):
    def refuse(module):
        raise InvalidError("no")

    monkeypatch.setattr(language("wasm"), "verify", lambda module: None)
    with pytest.raises(BrokenPropertyError, match="wasmtime refuses"):
        check(with_code("1a"), ".wasm")
    monkeypatch.setattr(language("wasm"), "verify", refuse)
    with pytest.raises(BrokenPropertyError, match="wasmtime accepts"):
        check(with_code("01"), ".wasm")


def test_a_printer_that_loses_something_is_caught(monkeypatch):
    ir = language("llvm")
    monkeypatch.setattr(ir, "format_case", lambda case: ir.format_program(case.program).replace("add", "xor"))
    with pytest.raises(BrokenPropertyError, match="other instructions"):
        check(b"define i8 @f(i8 %x) { %y = add i8 %x, 1 ret i8 %y }", ".ll")
