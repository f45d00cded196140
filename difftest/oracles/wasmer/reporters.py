"""The modules that stand around the one under test, and print what happens through `spectest`.

All that crosses is an i64: a v128 is two, and a reference is 0 if it is null and otherwise 1.
"""

from collections.abc import Iterable, Sequence

from difftest.ir import wasm
from difftest.ir.wasm import F32, F64, I32, I64, V128, ExternKind, Function, Module, RefType, ValType
from difftest.ir.wasm.text.literals import format_string
from difftest.model.hosts import HOST_VALUES
from difftest.oracles.wasmer.callers import RESULT, holder_of
from difftest.oracles.wasmer.driver import HOST_CALL, RESULTS, STATE

_PRINT = '(import "spectest" "print_i64" (func $print (param i64)))'
_TO_WORD = {
    I32: "i64.extend_i32_u",
    I64: "",
    F32: "i32.reinterpret_f32 i64.extend_i32_u",
    F64: "i64.reinterpret_f64",
}
_PRINT_MEMORY = """\
(func $memory{index} (local $at i64) (local $size i64) (local $word i64) (local $before i64)
  (call $print (local.tee $size (i64.extend_i32_u (memory.size {index}))))
  (local.set $size (i64.shl (local.get $size) (i64.const 16)))
  (loop $words (if (i64.lt_u (local.get $at) (local.get $size)) (then
    (if (i64.ne (local.tee $word (i64.load {index} (i32.wrap_i64 (local.get $at)))) (local.get $before))
      (then (call $print (local.get $at)) (call $print (local.tee $before (local.get $word)))))
    (local.set $at (i64.add (local.get $at) (i64.const 8)))
    (br $words))))
  (call $print (local.get $size)))"""
_NEXT_HOST_VALUE = """\
(memory 1) (data (i32.const 0) "{data}") (global $used (mut i32) (i32.const 0))
(func $next (result i32)
  (i32.shl (i32.rem_u (global.get $used) (i32.const {count})) (i32.const 4))
  (global.set $used (i32.add (global.get $used) (i32.const 1))))""".format(
    data="".join(f"\\{byte:02x}" for value in HOST_VALUES for byte in value.to_bytes(16, "little")),
    count=len(HOST_VALUES),
)


def host_module(module: Module) -> str:
    """Exports each function that `module` imports, by position."""
    fields = [_PRINT, _NEXT_HOST_VALUE]
    for position, (_, _, item) in enumerate(module.imports()):
        if isinstance(item, Function):
            type_ = module.func_type(item.type)
            results = (
                f"ref.null {it.heap}" if isinstance(it, RefType) else f"call $next {it}.load"
                for it in type_.results
            )
            code = [_say(HOST_CALL), _say(position), *_print_all("local.get", type_.params), *results]
            fields.append(f'(func (export "{position}") {_signature(type_)} {" ".join(code)})')
    return _module(fields)


def viewer_module(module: Module, functions: Iterable[str]) -> str:
    """Exports `state`, and for each named function, by position, one that prints its last results."""
    indices = module.exported(ExternKind.FUNC)
    globals_ = {name: module.globals[index] for name, index in module.exported(ExternKind.GLOBAL).items()}
    memories = {name: module.memories[index] for name, index in module.exported(ExternKind.MEMORY).items()}
    state = [
        _say(STATE),
        *_print_all("global.get", [it.type for it in globals_.values()]),
        *(f"call $memory{index}" for index in range(len(memories))),
    ]
    fields = [f'(func $state (export "state") {" ".join(state)})']
    fields += (_PRINT_MEMORY.format(index=index) for index in range(len(memories)))
    for position, name in enumerate(functions):
        holders = list(map(holder_of, module.type_of_function(indices[name]).results))
        code = " ".join([_say(RESULTS), *_print_all("global.get", holders, len(globals_))])
        fields.append(f'(func (export "{position}") {code} call $state)')
        globals_ |= {RESULT.format(at, position): wasm.Global(it, True) for at, it in enumerate(holders)}
    imports = [
        (name, f"global (mut {it.type})" if it.mutable else f"global {it.type}")
        for name, it in globals_.items()
    ]
    imports += [
        (name, f"memory 0 {it.maximum} shared" if it.shared else "memory 0") for name, it in memories.items()
    ]
    return _module(
        [_PRINT, *(f'(import "case" {format_string(name)} ({item}))' for name, item in imports), *fields]
    )


def _print_all(getter: str, types: Sequence[ValType], first: int = 0) -> list[str]:
    return [
        f"{getter} {index} {to_word} call $print"
        for index, type_ in enumerate(types, first)
        for to_word in _to_words(type_)
    ]


def _to_words(type_: ValType) -> list[str]:
    if isinstance(type_, RefType):
        return ["ref.is_null i32.eqz i64.extend_i32_u"]
    return ["i64x2.extract_lane 0", "i64x2.extract_lane 1"] if type_ is V128 else [_TO_WORD[type_]]


def _say(number: int) -> str:
    return f"i64.const {number} call $print"


def _signature(type_: wasm.FuncType) -> str:
    return f"(param {' '.join(map(str, type_.params))}) (result {' '.join(map(str, type_.results))})"


def _module(fields: Iterable[str]) -> str:
    return "(module\n" + "\n".join(fields) + ")\n"
