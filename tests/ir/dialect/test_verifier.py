import re

import pytest

from difftest.model.errors import InvalidError, UnsupportedError
from tests.ir.dialect.tools import checked, mlir_opt
from tests.support import needs


def in_function(body):
    params = "%a: i8, %c: i1, %i: index, %v: vector<2xi8>, %m: memref<2xi8>, %p: !llvm.ptr"
    return f"func.func @f({params}) {{\n{body}\nreturn }}"


BROKEN_BODIES = {
    "%x = arith.addi %y, %a : i8  %y = arith.addi %a, %a : i8": "does not dominate",
    "%x = arith.addi %x, %a : i8": "does not dominate",
    "cf.cond_br %c, ^t, ^e ^t: %x = ub.poison : i8 cf.br ^e ^e: vector.print %x : i8": "does not dominate",
    "%x = scf.execute_region -> i8 { scf.yield %x : i8 }": "does not dominate",
    "vector.print %x : i8 scf.if %c { %x = arith.addi %a, %a : i8 }": "not defined in a region",
    "vector.print %a : i16": "%a has type i8, but is used as i16",
    "%a = arith.constant 1 : i8": "%a is defined twice",
    "cf.br ^missing ^next:": "^missing is not a block",
    "cf.br ^next(%a : i8) ^next:": "passes (i8) to a block that takes ()",
    "return": "must be the last in its block",
    "%x = arith.addf %a, %a : i8": "'lhs' must be a float",
    '%x = "arith.addi"(%a, %c) : (i8, i1) -> i8': "'rhs' must be i8, but is i1",
    '%x = "arith.addi"(%a) : (i8) -> i8': "expected 2 operands",
    '%x = "arith.cmpi"(%a, %a) : (i8, i8) -> i1': "needs the attribute 'predicate'",
    "%x = arith.extsi %a : i8 to i8": "must be wider",
    "%x = arith.extsi %v : vector<2xi8> to i32": "same shape",
    "%x = arith.index_cast %a : i8 to i16": "between an integer and index",
    "func.call @g() : () -> ()": "@g is not a func.func",
    "func.call @f() : () -> ()": "the arguments must be",
    "%x = scf.if %c -> i8 { scf.yield %a : i8 }": "needs an else region",
    "scf.for %k = %i to %i step %i { scf.yield %a : i8 }": "the yielded values must be ()",
    "scf.index_switch %i case 1 { scf.yield } case 1 { scf.yield } default {}": "given twice",
    "%x = memref.load %m[%i, %i] : memref<2xi8>": "needs 1 indices",
    "%x = memref.alloc() : memref<?xi8>": "needs 1 sizes",
    "%x = vector.extract %v[2] : i8 from vector<2xi8>": "out of range",
    "%x = vector.shuffle %v, %v [4] : vector<2xi8>, vector<2xi8>": "out of range",
    "%x = vector.reduction <minimumf>, %v : vector<2xi8> into i8": "does not apply",
    "%x = llvm.getelementptr %p[0, %a] : (!llvm.ptr, i8) -> !llvm.ptr, !llvm.struct<(i8)>": "constant index",
    "%x = llvm.mlir.addressof @f : !llvm.ptr": "@f is not a llvm.mlir.global",
    "%x = llvm.load %p : !llvm.ptr -> index": "a type that LLVM has",
}
BROKEN = {in_function(body): message for body, message in BROKEN_BODIES.items()} | {
    "func.func @f()": "a declaration cannot be public",
    "func.func private @f() func.func private @f()": "@f is defined more than once",
    "func.func @f() { %x = arith.constant true }": "does not end in a terminator",
    "func.func @f() { ^entry: cf.br ^entry }": "entry block cannot be a successor",
    "%x = arith.constant true func.func @f() -> i1 { return %x : i1 }": "%x is not defined here",
    'llvm.mlir.global @g("abc") : !llvm.array<2 x i8>': "the string has type",
}
VALID = [
    "%x = arith.addi %y, %y : i8  %y = arith.addi %x, %x : i8",
    in_function("return ^dead: %x = arith.addi %y, %y : i8 cf.br ^also ^also: %y = arith.addi %a, %a : i8"),
    in_function(
        "cf.br ^second ^first: vector.print %x : i8 return ^second: %x = ub.poison : i8 cf.br ^first ^z:"
    ),
]


@pytest.mark.parametrize(("text", "message"), BROKEN.items(), ids=BROKEN.values())
def test_a_broken_rule_is_named_with_its_place(text, message):
    with pytest.raises(InvalidError, match=re.escape(message)) as caught:
        checked(text)
    assert caught.value.place or "more than once" in message


@pytest.mark.parametrize("text", VALID)
def test_order_does_not_matter_in_a_graph_in_dead_code_or_between_blocks(text):
    assert checked(text).program.body.operations


@needs("mlir-opt")
def test_mlir_opt_judges_these_as_we_do():
    texts = [*BROKEN, *VALID]
    done = mlir_opt("\n// -----\n".join(texts), "--split-input-file")
    assert ["module" in output for output in done.stdout.split("// -----")] == [
        text in VALID for text in texts
    ]


def test_a_scalable_vector_is_unsupported_and_not_invalid():
    with pytest.raises(UnsupportedError):
        checked(in_function("%x = vector.broadcast %a : i8 to vector<[2]xi8>"))
