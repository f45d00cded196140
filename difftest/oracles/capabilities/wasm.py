"""Samples of Wasm's features."""


def _function(params: str, results: str, code: str, items: str = "") -> str:
    """Its code starts with the parameters on the stack."""
    gets = " ".join(f"local.get {index}" for index in range(len(params.split())))
    return f'{items} (func $NAME (export "NAME") (param {params}) (result {results}) {gets} {code})'


_MEMORY, _TAG = "(memory $NAME 1)", "(tag $NAME)"
_CALLEE = "(type $NAME (func)) (func $NAME_callee) (elem declare func $NAME_callee)"

PLAIN = _function("i32", "i32", "")
# fmt: off
SAMPLES = {
    "mutable_globals": ['(global (export "NAME") (mut i32) (i32.const 0))'],
    "sign_extension": [_function("i32", "i32", "i32.extend8_s"), _function("i64", "i64", "i64.extend32_s")],
    "saturating_float_to_int": [
        _function("f32", "i32", "i32.trunc_sat_f32_s"), _function("f64", "i64", "i64.trunc_sat_f64_u")],
    "multi_value": [_function("i32 i64", "i32 i64", "")],
    "bulk_memory": [
        _function("i32 i32 i32", "", "memory.fill $NAME", _MEMORY),
        _function("i32 i32 i32", "", "memory.copy $NAME $NAME", _MEMORY)],
    "reference_types": [
        _function("externref", "i32", "ref.is_null"), _function("", "externref", "ref.null extern")],
    "simd": [_function("i32", "v128", "i32x4.splat"), _function("v128", "v128", "v128.not")],
    "relaxed_simd": [
        _function("v128 v128", "v128", "f32x4.relaxed_min"),
        _function("v128 v128", "v128", "i8x16.relaxed_swizzle"),
        _function("v128 v128", "v128", "i16x8.relaxed_dot_i8x16_i7x16_s")],
    "tail_call": [
        _function("", "", "return_call $NAME_callee", "(func $NAME_callee)"),
        _function("i32", "", "return_call_indirect $NAME", "(table $NAME 1 funcref)")],
    "extended_const": [
        '(global (export "NAME") i32 (i32.add (i32.const 1) (i32.const 2)))',
        '(global (export "NAME") i64 (i64.mul (i64.const 1) (i64.const 2)))'],
    "threads": [
        _function("i32", "i32", "i32.atomic.load $NAME", "(memory $NAME 1 1 shared)"),
        _function("i32 i64", "", "i64.atomic.store $NAME", "(memory $NAME 1 1 shared)")],
    "memory64": [
        _function("i64", "i32", "i32.load $NAME", "(memory $NAME i64 1)"),
        _function("", "i64", "memory.size $NAME", "(memory $NAME i64 1)"),
        _function("", "i64", "table.size $NAME", "(table $NAME i64 1 funcref)")],
    "multi_memory": ['(memory (export "NAME") 1) (memory (export "NAME_other") 1)'],
    "function_references": [
        _function("", "", "ref.func $NAME_callee call_ref $NAME", _CALLEE),
        _function("funcref", "(ref func)", "ref.as_non_null")],
    "gc": [
        _function("i32", "anyref", "struct.new $NAME", "(type $NAME (struct (field i32)))"),
        _function("i32", "anyref", "array.new_default $NAME", "(type $NAME (array i32))")],
    # `throw` alone would not tell: the legacy proposal has it too.
    "exceptions": [
        _function("", "", "block try_table (catch $NAME 0) throw $NAME end end", _TAG),
        _function("exnref", "", "throw_ref")],
    "legacy_exceptions": [_function("", "", "try throw $NAME catch $NAME end", _TAG)],
    "wide_arithmetic": [
        _function("i64 i64 i64 i64", "i64", "i64.add128 drop"),
        _function("i64 i64", "i64", "i64.mul_wide_s drop")],
    "memory_control": [_function("i32 i32", "", "memory.discard $NAME", _MEMORY)],
    "shared_everything_threads": [
        _function("", "i32", "global.atomic.get seqcst $NAME", "(global $NAME (mut i32) (i32.const 0))"),
        _function("i32", "", "global.atomic.set seqcst $NAME", "(global $NAME (mut i32) (i32.const 0))")],
}
# fmt: on
