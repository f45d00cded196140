"""Lowers a module: its functions, its table, the first contents of its memory, and its exports."""

from collections.abc import Iterator

from difftest.ir import llvm, wasm
from difftest.ir.target import TARGET
from difftest.ir.wasm.libc import ALLOCATE_EXPORT, FINISH_EXPORT, STDOUT
from difftest.lowerings.llvm_to_wasm import library, memory, storage
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Exit, Routine
from difftest.lowerings.llvm_to_wasm.expressions import ExpressionLowering
from difftest.lowerings.llvm_to_wasm.functions import FunctionLowering, define_declared
from difftest.lowerings.llvm_to_wasm.layout import Layout
from difftest.lowerings.llvm_to_wasm.representation import to_bits
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int
from difftest.lowerings.llvm_to_wasm.unit import Unit, wasm_type
from difftest.model.errors import UnsupportedError

_LIBRARY_VARIABLES = {"stdout": STDOUT, "__dso_handle": 0}
_LONGEST_GAP = 16  # of zeros within one data segment


def lower_module(module: llvm.Module) -> tuple[wasm.Module, Unit]:
    unit = Unit(module, Layout(module))
    layout, assembly = unit.layout, unit.assembly
    for function in dict.fromkeys([*layout.frames, *layout.table]):
        unit.routines[function] = assembly.add_routine(*wasm_type(function.signature))
    if layout.table:
        assembly.table = [unit.routines[function] for function in layout.table]
    for function in unit.routines:
        if function.is_declaration:
            define_declared(unit, function)
        else:
            FunctionLowering(unit, function).lower()
    _initialise(unit)
    _export(unit)
    return assembly.finish(layout.initial_bytes), unit


def _export(unit: Unit) -> None:
    module, assembly = unit.module, unit.assembly
    assembly.exports = {f.name: routine for f, routine in unit.routines.items() if f.is_exported}
    if not all(name.encode(errors="replace").decode() == name for name in [*assembly.exports, *unit.hosts]):
        raise UnsupportedError("a name that is not UTF-8")
    if "main" in assembly.exports and library.has_exit_work(unit):
        assembly.exports.setdefault(FINISH_EXPORT, library.exit_work(unit))
    if unit.layout.takes_argv:
        assembly.exports.setdefault(ALLOCATE_EXPORT, _allocator(unit))
    if any(variable.is_observed for variable in module.globals.values()):
        assembly.memory_name = module.unused_name("memory")


def _allocator(unit: Unit) -> Routine:
    code = Code(unit.assembly, unit.assembly.add_routine([wasm.I64], [wasm.I64]))
    code.leave(Exit.RETURN, storage.malloc(Int(code, 64, code.routine.params), unit.layout.stack_end).limbs)
    return code.routine


def _initialise(unit: Unit) -> None:
    """What can be worked out now goes in data segments. The start function stores the rest."""
    assembly = unit.assembly
    code = Code(assembly, Routine(()))
    expressions = ExpressionLowering(unit, code)
    segments: list[tuple[int, bytearray]] = []
    for address, constant in _initial_parts(unit):
        if isinstance(constant, llvm.BytesConstant):
            _append(segments, address, constant.data)
            continue
        bits = llvm.bits_of(constant)
        if bits is None:
            value = to_bits(code, expressions.value(constant))
            if (bits := value.bits) is None:
                memory.store_bits(value, Int.literal(code, 64, address))
        if bits:
            _append(segments, address, bits.to_bytes(constant.type.default_layout.size, "little"))
    assembly.datas = [wasm.Data(bytes(data), (wasm.instr("i32.const", start),)) for start, data in segments]
    library.call_structors(unit, code, unit.structors("llvm.global_ctors"))
    if code.node.effects:
        code.leave(Exit.RETURN)
        assembly.set_start(code.routine)


def _initial_parts(unit: Unit) -> Iterator[tuple[int, llvm.Constant]]:
    """The scalars, vectors and strings that globals start with, by rising address."""
    for variable, start in unit.layout.addresses.items():
        if not isinstance(variable, llvm.GlobalVariable):
            continue
        pending = [(start, variable.initializer or _library_variable(variable))]
        while pending:
            address, constant = pending.pop()
            type = constant.type
            if isinstance(constant, llvm.AggregateConstant) and isinstance(
                type, llvm.ArrayType | llvm.StructType
            ):
                pending += [
                    (address + type.offset(i, TARGET), constant.elements[i])
                    for i in reversed(range(type.count))
                ]
            elif not isinstance(constant, llvm.ZeroConstant | llvm.Undef | llvm.Poison):
                yield address, constant


def _library_variable(variable: llvm.GlobalVariable) -> llvm.Constant:
    if variable.name not in _LIBRARY_VARIABLES:
        raise UnsupportedError("a use of an unknown global", variable.name)
    return llvm.const(llvm.I64, _LIBRARY_VARIABLES[variable.name])


def _append(segments: list[tuple[int, bytearray]], address: int, data: bytes) -> None:
    gap = address - segments[-1][0] - len(segments[-1][1]) if segments else -1
    if 0 <= gap <= _LONGEST_GAP:
        segments[-1][1].extend(bytes(gap) + data)
    else:
        segments.append((address, bytearray(data)))
