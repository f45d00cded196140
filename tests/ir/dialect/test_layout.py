"""A module's attributes decide its target, and its promises can be taken off."""

import pytest

from difftest.ir.dialect.language import LANGUAGE
from difftest.model.errors import InvalidError
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import Status

# The greatest index, the size of a pointer, the offset of an i64 after an i8, and the first byte of 0x0102.
PROBE = """
  func.func @probe() -> (i64, i64, i64, i8) {
    %all = arith.constant -1 : index
    %greatest = arith.index_castui %all : index to i64
    %null = llvm.mlir.zero : !llvm.ptr
    %second = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
    %size = llvm.ptrtoint %second : !llvm.ptr to i64
    %field = llvm.getelementptr %null[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    %offset = llvm.ptrtoint %field : !llvm.ptr to i64
    %one = llvm.mlir.constant(1 : i32) : i32
    %cell = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
    %number = llvm.mlir.constant(258 : i16) : i16
    llvm.store %number, %cell : i16, !llvm.ptr
    %first = llvm.load %cell : !llvm.ptr -> i8
    return %greatest, %size, %offset, %first : i64, i64, i64, i8
  }
"""
USUAL = (2**64 - 1, 8, 8, 2)


def read(text):
    case = LANGUAGE.parse(text)
    LANGUAGE.verify(case.program)
    return case


def last_result(text):
    return LANGUAGE.interpret(read(text), RUN_LIMITS).results[-1]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('llvm.target_triple = "x86_64-pc-linux-gnu"', USUAL),
        (
            'dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>, "dlti.endianness" = "little">',
            USUAL,
        ),
        ("dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>", (2**32 - 1, 8, 8, 2)),
        ("dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 16>>", (2**16 - 1, 8, 8, 2)),
        ("dlti.dl_spec = #spec", (2**32 - 1, 8, 8, 1)),
        (
            "dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<16> : vector<4xi64>,"
            " !llvm.ptr = dense<32> : vector<4xi64>, i64 = dense<[32, 64]> : vector<2xi64>>",
            (2**64 - 1, 4, 4, 2),
        ),
        ('llvm.data_layout = "E-p:32:32-i64:64"', (2**64 - 1, 4, 8, 1)),
        ('llvm.target_triple = "i686-unknown-linux-gnu"', (2**64 - 1, 4, 4, 2)),
    ],
)
def test_attributes_decide_the_layout(attributes, expected):
    alias = '#spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "big">'
    text = f"{alias}\nmodule attributes {{{attributes}}} {{{PROBE}}}\n// run: @probe()"
    assert last_result(text).values == expected
    assert last_result(LANGUAGE.format_case(read(text))).values == expected
    assert ("foreign-layout" in LANGUAGE.features_of(read(text).program)) == (expected != USUAL)


def test_a_narrow_index_is_narrow_in_calls_loops_and_memory():
    text = """
    module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
      func.func @f(%x: index) -> index {
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %buffer = memref.alloc(%one) : memref<?xindex>
        scf.for %i = %x to %one step %one { memref.store %x, %buffer[%zero] : memref<?xindex> }
        %y = memref.load %buffer[%zero] : memref<?xindex>
        %r = arith.addi %y, %y : index
        return %r : index
      }
    }
    // run: @f(-2)"""
    assert LANGUAGE.exports(read(text).program)["f"].params[0].bits == 32
    assert last_result(text).values == (2**32 - 4,)


def test_a_malformed_layout_is_refused():
    with pytest.raises(InvalidError, match="data layout"):
        read('module attributes {llvm.data_layout = "p:33:3"} {}')


def test_a_load_from_an_unset_memref_is_poison():
    result = last_result("""
    func.func @f() -> i32 {
      %cell = memref.alloca() : memref<i32>
      %v = memref.load %cell[] : memref<i32>
      return %v : i32
    }
    // run: @f()""")
    assert result.status is Status.RETURNED
    assert result.values[0].poison == 2**32 - 1


def test_promises_can_be_taken_off():
    program = read("""
    llvm.func @f(%p: !llvm.ptr {llvm.noalias}) -> (i8 {llvm.signext, llvm.noundef}) attributes {will_return} {
      %v = llvm.load %p {alignment = 1 : i64, invariant} : !llvm.ptr -> i8
      llvm.return %v : i8
    }""").program
    bare, names = LANGUAGE.without_unchecked_promises(program, ())
    assert names == ["invariant", "llvm.noalias", "llvm.noundef", "will_return"]
    text = LANGUAGE.format_program(bare)
    assert "llvm.signext" in text
    assert "alignment" in text
    assert LANGUAGE.without_unchecked_promises(read(text).program, ()) is None
