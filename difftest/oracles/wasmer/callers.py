"""Adds a caller for each function that a case calls, since a script cannot show the bits of a result.

They go at the end of the module itself. From another module they would pass through the engine's code for
imports, whose bugs would then be blamed on any case.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from difftest.ir import wasm
from difftest.ir.wasm import F32, F64, I32, I64, V128, ExternKind, Instr, Module, RefType, ValType, instr
from difftest.oracles.wasmer.driver import CALLER, word_count

RESULT = "difftest result {} of {}"  # an exported global
_FROM_WORD = {
    I32: ["i32.wrap_i64"],
    I64: [],
    F32: ["i32.wrap_i64", "f32.reinterpret_i32"],
    F64: ["f64.reinterpret_i64"],
}


def holder_of(type_: ValType) -> wasm.NumType:
    return I32 if isinstance(type_, RefType) else type_


def with_callers(module: Module, names: Iterable[str]) -> Module:
    """Each takes its arguments as i64s, and leaves the results in globals."""
    types, functions, globals_ = list(module.types), list(module.functions), list(module.globals)
    exports, indices = list(module.exports), module.exported(ExternKind.FUNC)
    for position, name in enumerate(names):
        type_ = module.type_of_function(indices[name])
        body = [*_arguments(type_.params), instr("call", indices[name])]
        for index, result in reversed(list(enumerate(type_.results))):
            holder = holder_of(result)
            body += [instr("ref.is_null"), instr("i32.eqz")] * isinstance(result, RefType)
            body.append(instr("global.set", len(globals_)))
            exports.append(wasm.Export(RESULT.format(index, position), ExternKind.GLOBAL, len(globals_)))
            globals_.append(wasm.Global(holder, True, (instr(f"{holder}.const", 0),)))
        exports.append(wasm.Export(CALLER.format(position), ExternKind.FUNC, len(functions)))
        functions.append(wasm.Function(len(types), body=tuple(body)))
        types.append(wasm.TypeDef(wasm.FuncType((I64,) * sum(word_count(str(it)) for it in type_.params))))
    return replace(
        module,
        types=tuple(types),
        functions=tuple(functions),
        globals=tuple(globals_),
        exports=tuple(exports),
    )


def _arguments(params: Sequence[ValType]) -> Iterator[Instr]:
    word = 0
    for param in params:
        if isinstance(param, RefType):
            yield instr("ref.null", param.heap)
        elif param is V128:
            yield from (instr("local.get", word), instr("i64x2.splat"))
            yield from (instr("local.get", word + 1), instr("i64x2.replace_lane", 1))
        else:
            yield from (instr("local.get", word), *map(instr, _FROM_WORD[param]))
        word += word_count(str(param))
