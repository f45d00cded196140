"""Imported functions, as calls of LLVM host functions."""

from difftest.ir import llvm, wasm
from difftest.lowerings.wasm_to_llvm.code import Code
from difftest.lowerings.wasm_to_llvm.instance import Instance, plain_name
from difftest.lowerings.wasm_to_llvm.representation import REFERENCE, signature_of, types_of
from difftest.model.hosts import HOST_PREFIX


def host_symbol(source: wasm.Module, index: int) -> str:
    return f"{HOST_PREFIX}{index}_{plain_name(str(source.functions[index].imported))}"


def lower_import(instance: Instance, index: int) -> None:
    """The host is not asked for references: they are null, and use up none of its values."""
    type_ = instance.source.type_of_function(index)
    numbers = tuple(result for result in type_.results if isinstance(result, wasm.NumType))
    signature = signature_of(wasm.FuncType(type_.params, numbers))
    host = instance.module.add_function(host_symbol(instance.source, index), signature)
    code = Code(instance.module, instance.functions[index])
    given = iter(code.results_of(code.call(host, code.function.args), types_of(numbers)))
    code.leave([next(given) if result in numbers else llvm.zero(REFERENCE) for result in type_.results])
    code.finish()
