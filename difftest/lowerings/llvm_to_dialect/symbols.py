"""A module's functions, globals, constructors and destructors."""

from difftest.ir import dialect, llvm
from difftest.ir.llvm.editing import constants_in
from difftest.ir.llvm.module import CONSTRUCTORS, DESTRUCTORS
from difftest.ir.llvm.values import element_of
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.lowerings.llvm_to_dialect.bodies import BodyLowering, convention_of
from difftest.lowerings.llvm_to_dialect.operations import OperationLowering
from difftest.lowerings.llvm_to_dialect.types import literal, lower_type, result_types
from difftest.model.errors import UnsupportedError

_STRUCTOR_KINDS = {CONSTRUCTORS: "ctors", DESTRUCTORS: "dtors"}


def lower_module(source: llvm.Module) -> dialect.Module:
    pointed_to = _used_as_pointers(source)
    _refuse_loose_calls(source, {function.signature for function in pointed_to})
    module = dialect.new_module()
    builder = dialect.Builder(module.body)
    functions: dict[llvm.Function, dialect.Operation] = {}
    for variable in source.globals.values():
        if variable.name in _STRUCTOR_KINDS:
            _add_structors(builder, variable)
        else:
            _add_global(builder, variable)
    for function in source.functions.values():
        if not intrinsic_name(function.name):
            fits_func = function not in pointed_to and _has_plain_calls(function)
            declare = _declare_in_func if fits_func else _declare_in_llvm
            functions[function] = declare(builder, function)
            if "noinline" in function.attributes:
                functions[function].attributes["no_inline"] = dialect.UNIT
    for function in functions:
        if function.blocks:
            BodyLowering(function, functions).run()
    return module


def _used_as_pointers(module: llvm.Module) -> set[llvm.Function]:
    used: list[llvm.Value] = [each.initializer for each in module.globals.values() if each.initializer]
    for instruction in module.instructions():
        used += instruction.operands[_is_plain_call(instruction) :]
    return {constant for constant in constants_in(used) if isinstance(constant, llvm.Function)}


def _has_plain_calls(function: llvm.Function) -> bool:
    """Whether `func` can say how it is called, and how it calls others."""
    tails = (each.tail for each in function.instructions() if isinstance(each, llvm.Call))
    return not function.variadic and not convention_of(function) and "musttail" not in tails


def _refuse_loose_calls(module: llvm.Module, callees: set[llvm.FunctionType]) -> None:
    """Old C calls through a pointer with only the arguments right. The dialect IR wants the type right."""
    calls = (
        each for each in module.instructions() if isinstance(each, llvm.Call) and not _is_plain_call(each)
    )
    for signature, given in {(call.signature, tuple(arg.type for arg in call.args)) for call in calls}:
        for callee in callees - {signature}:
            fixed = given[: len(callee.params)] if callee.variadic else given
            if fixed == callee.params and callee.result is signature.result:
                raise UnsupportedError("a call that may differ from its callee in being variadic")


def _is_plain_call(instruction: llvm.Instruction) -> bool:
    return (
        isinstance(instruction, llvm.Call)
        and isinstance(instruction.callee, llvm.Function)
        and instruction.signature is instruction.callee.signature
        and instruction.tail != "musttail"
    )


def _linkage(symbol: llvm.Symbol, *, is_defined: bool) -> str:
    if not is_defined:
        return "extern_weak" if symbol.linkage == "extern_weak" else "external"
    return "external" if symbol.is_public else "internal"


def _declare_in_func(builder: dialect.Builder, function: llvm.Function) -> dialect.Operation:
    params = [lower_type(arg.type) for arg in function.args]
    operation = builder.declare(function.name, params, result_types(function.result))
    if function.is_exported:
        del operation.properties["sym_visibility"]
    return operation


def _declare_in_llvm(builder: dialect.Builder, function: llvm.Function) -> dialect.Operation:
    return builder.op(
        "llvm.func",
        sym_name=function.name,
        function_type=lower_type(function.signature),
        linkage=_linkage(function, is_defined=bool(function.blocks)),
        CConv=convention_of(function) or "ccc",
    )


def _add_global(builder: dialect.Builder, variable: llvm.GlobalVariable) -> None:
    initializer = variable.initializer
    operation = builder.op(
        "llvm.mlir.global",
        sym_name=variable.name,
        global_type=lower_type(variable.content),
        linkage=_linkage(variable, is_defined=initializer is not None),
        constant=variable.constant,
        alignment=variable.align,
    )
    if initializer is None:
        return
    if (attribute := literal(initializer)) is not None:
        operation.properties["value"] = attribute
        return
    operation.regions[0].add_block()
    emitter = OperationLowering(operation.regions[0])
    value = emitter.value(initializer)
    emitter.builder.op("llvm.return", value)


def _add_structors(builder: dialect.Builder, table: llvm.GlobalVariable) -> None:
    rows = table.initializer.elements if isinstance(table.initializer, llvm.AggregateConstant) else ()
    names, priorities = [], []
    for row in rows:
        priority, function = llvm.bits_of(element_of(row, 0)), element_of(row, 1)
        if isinstance(function, llvm.Function) and priority is not None:
            names.append(dialect.SymbolAttr(function.name))
            priorities.append(dialect.NumberAttr(priority, dialect.I32))
        elif function != llvm.NULL:
            raise UnsupportedError("a constructor or a destructor that is not a function")
    kind = _STRUCTOR_KINDS[table.name]
    operation = builder.op(
        f"llvm.mlir.global_{kind}",
        priorities=dialect.ArrayAttr(tuple(priorities)),
        data=dialect.ArrayAttr((dialect.OpaqueAttr("#llvm.zero"),) * len(names)),
    )
    operation.properties[kind] = dialect.ArrayAttr(tuple(names))
