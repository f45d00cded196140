"""Small modules that stand between JavaScript and the module under test, which stays as it is.

JavaScript loses the bits of a NaN and has no v128. So values cross as bytes, in the 16-byte slots of a
memory that only these modules import. A reference crosses as 0 if it is null, and otherwise as 1.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from difftest.ir import wasm
from difftest.ir.wasm import (
    I32,
    Export,
    ExternKind,
    Function,
    FuncType,
    Instr,
    Module,
    RefType,
    TypeDef,
    ValType,
    instr,
)
from difftest.model.errors import UnsupportedError

_SLOT_BYTES = 16
_GIVEN = wasm.Import("", "")  # the driver gives imports by position
_SLOTS = wasm.Memory(1, 1, imported=_GIVEN)


def host_wrapper(module: Module) -> Module:
    """Exports each function that `module` imports, by position. They report that position to JavaScript."""
    report = Function(len(module.types), imported=_GIVEN)
    functions, exports = [report], []
    for position, (_, _, item) in enumerate(module.imports()):
        if isinstance(item, Function):
            type_ = module.func_type(item.type)
            body = (
                *_store(type_.params, "local.get"),
                instr("i32.const", position),
                instr("call", 0),
                *_load(type_.results),
            )
            exports.append(Export(str(position), ExternKind.FUNC, len(functions)))
            functions.append(Function(item.type, body=body))
    types = (*module.types, TypeDef(FuncType((I32,))))
    return Module(types, tuple(functions), memories=(_SLOTS,), exports=tuple(exports))


def call_wrapper(module: Module, names: Iterable[str]) -> Module:
    """Exports a caller for each named function, by position, and `globals`, which stores exported globals."""
    indices = module.exported(ExternKind.FUNC)
    callees = [Function(module.functions[indices[name]].type, imported=_GIVEN) for name in names]
    globals_ = tuple(
        replace(module.globals[index], init=(), imported=_GIVEN)
        for index in module.exported(ExternKind.GLOBAL).values()
    )
    plain = len(module.types)
    own = {
        str(index): _caller(index, module.func_type(callee.type), plain)
        for index, callee in enumerate(callees)
    }
    own["globals"] = Function(plain, body=tuple(_store([each.type for each in globals_], "global.get")))
    return Module(
        (*module.types, TypeDef(FuncType())),
        (*callees, *own.values()),
        memories=(_SLOTS,),
        globals=globals_,
        exports=tuple(Export(name, ExternKind.FUNC, index) for index, name in enumerate(own, len(callees))),
    )


def _caller(callee: int, type_: FuncType, own_type: int) -> Function:
    keep = (instr("local.set", index) for index in reversed(range(len(type_.results))))
    body = (*_load(type_.params), instr("call", callee), *keep, *_store(type_.results, "local.get"))
    return Function(own_type, type_.results, body)


def _slot(index: int) -> wasm.MemArg:
    if index >= wasm.PAGE_BYTES // _SLOT_BYTES:
        raise UnsupportedError("thousands of values at once on a JavaScript engine")
    return wasm.MemArg(_SLOT_BYTES * index, 0, 0)


def _store(types: Sequence[ValType], getter: str) -> Iterable[Instr]:
    for index, type_ in enumerate(types):
        yield from (instr("i32.const", 0), instr(getter, index))
        if isinstance(type_, RefType):
            yield from (instr("ref.is_null"), instr("i32.eqz"), instr("i32.store", _slot(index)))
        else:
            yield instr(f"{type_}.store", _slot(index))


def _load(types: Sequence[ValType]) -> Iterable[Instr]:
    for index, type_ in enumerate(types):
        if not isinstance(type_, RefType):
            yield from (instr("i32.const", 0), instr(f"{type_}.load", _slot(index)))
        elif type_.nullable:
            yield instr("ref.null", type_.heap)
        else:  # the reference cannot finish such a call, so it is never made
            yield instr("unreachable")
