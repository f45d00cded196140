"""What every Wasm engine's driver is told about a case."""

import functools
from typing import Any

from difftest.ir import wasm
from difftest.ir.wasm import ExternKind, FuncType, Module, RefType
from difftest.ir.wasm.embedder import acts_of, has_callback
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_VALUES

WASM_2 = frozenset(
    {"mutable_globals", "sign_extension", "saturating_float_to_int", "multi_value"}
    | {"bulk_memory", "reference_types", "simd"}
)
WASM_3 = (
    WASM_2
    | {"extended_const", "tail_call", "exceptions", "multi_memory", "memory64"}
    | {"function_references", "gc", "relaxed_simd"}
)
REFERENCE = "ref"
_encode = functools.lru_cache(maxsize=2)(wasm.encode)  # a case runs under several options in a row


def wasm_request(case: Case[Module], *, readable: bool) -> dict[str, Any]:
    """Types are given as "i32", "i64", "f32", "f64", "v128" or "ref"."""
    module = case.program
    dump = wasm.format_module if readable else _encode
    functions = module.exported(ExternKind.FUNC)
    request: dict[str, Any] = {
        "program": dump(module),
        "features": sorted(wasm.features_of(module)),
        "calls": [(call.function, list(call.args)) for call in case.calls],
        "functions": {
            call.function: _signature(module.type_of_function(functions[call.function]))
            for call in case.calls
        },
        "globals": {
            name: _type_name(module.globals[index].type)
            for name, index in module.exported(ExternKind.GLOBAL).items()
        },
        "memories": list(module.exported(ExternKind.MEMORY)),
    }
    imports = list(module.imports())
    if imports:
        request["host_values"] = list(HOST_VALUES)
        # A host function has a signature. Every other import is the provider's export of that position.
        request["imports"] = [
            (list(name), _signature(module.func_type(item.type)) if isinstance(item, wasm.Function) else None)
            for name, _, item in imports
        ]
    if acts_of(module):
        request["has_callback"] = has_callback(module)
    if any(kind is not ExternKind.FUNC for _, kind, _ in imports):
        request["provider"] = dump(provider_of(module))
    return request


def _type_name(type_: wasm.ValType) -> str:
    return REFERENCE if isinstance(type_, RefType) else type_.value


def _signature(type_: FuncType) -> tuple[list[str], list[str]]:
    return [_type_name(param) for param in type_.params], [_type_name(result) for result in type_.results]


def provider_of(module: Module) -> Module:
    """A module that defines what `module` imports, apart from functions: all zero, at its least size."""
    counts = dict.fromkeys(ExternKind, 0)
    exports = []
    for position, (_, kind, _) in enumerate(module.imports()):
        if kind is not ExternKind.FUNC:
            exports.append(wasm.Export(str(position), kind, counts[kind]))
            counts[kind] += 1
    tables = [table for table in module.tables if table.imported]
    if not all(table.element.nullable for table in tables):
        raise UnsupportedError("an import that cannot be null")
    return Module(
        types=module.types,
        tables=tuple(wasm.Table(it.element, it.minimum, it.maximum, it.address) for it in tables),
        memories=tuple(
            wasm.Memory(it.minimum, it.maximum, it.address, it.shared)
            for it in module.memories
            if it.imported
        ),
        globals=tuple(
            wasm.Global(it.type, it.mutable, (_zero(it.type),)) for it in module.globals if it.imported
        ),
        tags=tuple(wasm.Tag(it.type) for it in module.tags if it.imported),
        exports=tuple(exports),
    )


def _zero(type_: wasm.ValType) -> wasm.Instr:
    if not isinstance(type_, RefType):
        return wasm.instr(f"{type_}.const", 0)
    if not type_.nullable:
        raise UnsupportedError("an import that cannot be null")
    return wasm.instr("ref.null", type_.heap)
