import pickle
import random
from dataclasses import replace

import pytest

from difftest.ir import wasm
from difftest.ir.wasm.language import LANGUAGE
from difftest.model.cases import Call, Case
from difftest.model.errors import InputError, InvalidError, MalformedError, TooLargeError
from difftest.model.limits import FUZZ_LIMITS
from difftest.model.values import Open

EVERYTHING = """\
(module
  (rec
    (type $t0 (sub (struct (field (mut i8) (ref null $t1)))))
    (type $t1 (array (mut f64))))
  (type $t2 (func (param i32) (result i32)))
  (type $t3 (func))
  (func $f0 (import "env" "caf\\c3\\a9") (type $t3))
  (memory $m0 (export "m") i64 1 2 shared)
  (table $table0 2 funcref)
  (tag $tag0 (type $t3))
  (global $g0 (mut f32) (f32.const -nan:0x1))
  (func $f1 (export "f") (type $t2) (param i32) (result i32)
    (local (ref null $t0))
    block $l1
      try_table (catch $tag0 $l1)
        local.get 0
        if
          throw $tag0
          nop
        else
          i32.const 0
          call_indirect (type $t3)
        end
      end
    end
    struct.new_default $t0
    struct.get_s $t0 0
    br 0
    i64.const -1
    i32.load offset=4 align=1)
  (start $f0)
  (elem $e0 (i32.const 0) func $f0)
  (data $d0 (i64.const 8) "a\\00\\22")
  (@custom "notes" (after data) "kept"))
"""


def test_text_and_binary_lose_nothing():
    module = wasm.parse_module(EVERYTHING)
    wasm.validate(module)
    assert wasm.format_module(wasm.decode(wasm.encode(module))) == EVERYTHING
    assert wasm.format_module(pickle.loads(pickle.dumps(module))) == EVERYTHING


def test_plain_types_are_left_implicit():
    text = '(module\n  (func $f0 (export "f") (result f64)\n    f64.const 0.1))\n'
    assert wasm.format_module(wasm.parse_module(text)) == text


def test_a_file_as_users_save_it():
    text = "\ufeff;; café (\r\n(; (; nested ;) ;)\r\n" + EVERYTHING.replace("\n", "\r\n")
    assert LANGUAGE.format_case(LANGUAGE.parse(text)) == EVERYTHING


def test_folded_legacy_try():
    text = """(tag $e) (func (export "f") (result i32)
        (i32.eqz (try (result i32) (do (try (do (throw $e)) (delegate 0)) (i32.const 1))
          (catch $e (i32.const 0)))))"""
    assert wasm.interpret(Case("wasm", wasm.parse_module(text), (Call("f"),))).calls[0].values == (1,)


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("", MalformedError, "1:1: there is no module"),
        (";; note\n (module\n  (func i32.foo))", MalformedError, "3:9: unknown operator"),
        (";; note\n (module (func br $x))", MalformedError, "2:19: unknown label"),
        ("(module\n  (func", MalformedError, "2:3: this '(' is never closed"),
        ('(module (data "x))', MalformedError, "1:15: this string is never closed"),
        ("(module))", MalformedError, "1:9: expected '('"),
        ("(module)\n(module)", MalformedError, "2:1: a case has one module"),
        ('(module)\n(invoke "f")', InvalidError, "2:1: the module exports no function 'f'"),
        (
            '(module (func (export "f") (param i32)))\n(invoke "f" (i64.const 1))',
            InvalidError,
            "2:1: 'f' takes (i32)",
        ),
        (
            '(module (func (export "f") (param i32)))\n(invoke "f" (i32.const x))',
            MalformedError,
            "2:13: cannot read",
        ),
        ('(module (export "f" (func 3)))\n(invoke "f")', InvalidError, "export 0: unknown func 3"),
        (
            "(module (func) (func i32.const 0 i64.eqz))",
            InvalidError,
            "function 1, instruction 1 (i64.eqz): type mismatch: expected i64, found i32",
        ),
    ],
)
def test_errors_are_one_line_with_a_place(text, kind, message):
    with pytest.raises(kind) as caught:
        LANGUAGE.verify(LANGUAGE.parse(text).program)
    assert str(caught.value).startswith(message)
    assert "\n" not in str(caught.value)


def test_too_many_locals_are_refused_before_they_are_made():
    binary = b"\0asm\1\0\0\0\1\4\1\x60\0\0\3\2\1\0\x0a\x0a\1\x08\1\xff\xff\xff\xff\x07\x7f\x0b"
    with pytest.raises(TooLargeError, match="locals"):
        wasm.decode(binary)


def test_damaged_binaries_are_refused_or_run():
    rng, binary, accepted = random.Random(3), wasm.encode(wasm.parse_module(EVERYTHING)), 0
    for _ in range(700):
        damaged = bytearray(binary)
        damaged[rng.randrange(8, len(binary))] = rng.choice([0, 1, 2, 0x40, 0x7F, rng.randrange(256)])
        try:
            module = wasm.decode(damaged)
            wasm.validate(module)
        except InputError:
            continue
        calls = tuple(Call(name, (0,) * len(each.params)) for name, each in LANGUAGE.exports(module).items())
        case = Case("wasm", module, calls)
        again = LANGUAGE.parse(LANGUAGE.format_case(case))
        assert wasm.interpret(again, FUZZ_LIMITS) == wasm.interpret(case, FUZZ_LIMITS)
        accepted += 1
    assert accepted > 50


@pytest.mark.parametrize(
    ("type_", "code", "line"),
    [
        ("f32", "(f32.sqrt (f32.const -1))", '(assert_return (invoke "f") (f32.const nan:canonical))'),
        ("f64", "(f64.sqrt (f64.const nan:0x1))", '(assert_return (invoke "f") (f64.const nan:arithmetic))'),
        (
            "v128",
            "(f64x2.sqrt (v128.const f64x2 -1 4))",
            '(assert_return (invoke "f") (v128.const f64x2 nan:canonical 2.0))',
        ),
        (
            "v128",
            "(i8x16.relaxed_swizzle (v128.const i64x2 5 0) (v128.const i64x2 -240 -1))",
            '(assert_return (invoke "f") '
            "(either (v128.const i32x4 0 0 0 0) (v128.const i32x4 0x00000005 0 0 0)))",
        ),
        ("i32", "(i32.reinterpret_f32 (f32.sqrt (f32.const -1)))", '(invoke "f")'),
        (
            "funcref anyref",
            "ref.func 0 ref.null any",
            '(assert_return (invoke "f") (ref.func) (ref.null any))',
        ),
        ("i32", "unreachable", '(assert_trap (invoke "f") "unreachable")'),
        ("i32", "throw 0", '(assert_exception (invoke "f"))'),
    ],
)
def test_a_case_says_what_it_expects(type_, code, line):
    case = Case("wasm", wasm.parse_module(f'(tag) (func (export "f") (result {type_}) {code})'), (Call("f"),))
    (result,) = wasm.interpret(case).calls
    text = LANGUAGE.format_case(replace(case, calls=(Call("f", (), result),)))
    assert text.splitlines()[-1] == line
    assert LANGUAGE.format_case(LANGUAGE.parse(text)) == text
    assert wasm.run_script(text).failed == 0


def test_literals_in_calls_keep_their_bits():
    case = LANGUAGE.parse("""(module (func (export "f") (param f32 f64 i64 v128) (result f32) unreachable))
        (assert_return (invoke "f" (f32.const -nan:0x1) (f64.const 0x1.8p-1074) (i64.const -1_0)
          (v128.const i16x8 -1 0 0 0 0 0 0 0x10)) (f32.const nan:canonical))""")
    assert case.calls[0].args == (0xFF800001, 2, 2**64 - 10, 0x10 << 112 | 0xFFFF)
    assert case.calls[0].expected.values == (Open(0x7FC00000, 0x80000000),)


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("(table 1 funcref) (elem (i32.const 0) 0) (memory 1) (func (call_indirect (i32.const 0)))", ""),
        ("(func (local v128))", "simd"),
        ("(func i32.const 0 (block (param i32) drop))", "multi_value"),
        ("(memory i64 1) (memory 1 1 shared)", "memory64 multi_memory threads"),
        ("(global i32 (i32.add (i32.const 1) (i32.const 1)))", "extended_const"),
        ("(global i32 (i32.const 1)) (global i32 (global.get 0))", "gc"),
        ("(type (sub (func)))", "gc"),
        ("(type (func)) (func (drop (ref.null 0)))", "function_references reference_types"),
        ("(table 1 funcref) (table 1 funcref)", "reference_types"),
        ('(data "")', "bulk_memory"),
        ("(tag)", "exceptions"),
    ],
)
def test_features(text, features):
    assert wasm.features_of(wasm.parse_module(text)) == set(features.split())


def test_a_bare_extern_pattern_takes_any_reference_but_null():
    line = '(assert_return (invoke "f") (ref.extern))'
    case = LANGUAGE.parse(f'(module (func (export "f") (result externref) unreachable)) {line}')
    (expected,) = case.calls[0].expected.values
    assert [expected.allows(reference) for reference in (0, 1, 2, 40)] == [False, True, True, True]
    assert LANGUAGE.format_case(case).splitlines()[-1] == line
