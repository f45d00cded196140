"""Giving a module's globals and functions their addresses, and the globals their first values."""

from collections.abc import Mapping
from typing import Any

from difftest.ir.dialect.attributes import UNIT, DenseAttr
from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.interpreter.boundary import is_public
from difftest.ir.dialect.interpreter.data import constant_of, storer
from difftest.ir.dialect.interpreter.instance import Instance, Registers
from difftest.ir.dialect.interpreter.steps import step_of
from difftest.ir.dialect.layout import layout_of
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import element_count
from difftest.ir.libc import Libc
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer
from difftest.model.errors import UnsupportedError
from difftest.model.state import Region


def is_defined_global(symbol: Operation) -> bool:
    if symbol.name == "memref.global":
        return symbol["initial_value"] is not None
    return symbol.name == "llvm.mlir.global" and (
        symbol["value"] is not None or bool(symbol.regions[0].blocks)
    )


def is_observed(symbol: Operation) -> bool:
    """Whether its bytes are part of the state after each step."""
    return is_defined_global(symbol) and is_public(symbol) and not symbol["constant"]


def place_symbols(symbols: Mapping[str, Operation], instance: Instance, libc: Libc) -> None:
    defined = {name: symbol for name, symbol in symbols.items() if is_defined_global(symbol)}
    for name, symbol in symbols.items():
        if name in defined:
            instance.addresses[name] = _allocate(symbol, instance.memory)
        elif symbol.has(FUNCTION):
            instance.addresses[name] = instance.memory.allocate_function(symbol)
        elif symbol.name == "llvm.mlir.global" and (address := libc.variable(name)):
            instance.addresses[name] = address
    for name, symbol in defined.items():
        address = instance.addresses[name]
        if symbol.name == "memref.global":
            _fill_buffer(symbol, address, instance.memory)
        else:
            store = storer(symbol["global_type"], instance.memory, into_zeros=True)
            store(address, _initial_value(symbol, instance), 1)
        if symbol["constant"]:
            address.allocation.make_constant()


def snapshot(symbol: Operation, address: Pointer) -> Region:
    """Leaves out the padding after a scalar."""
    region = address.allocation.snapshot()
    size = region.size if symbol.name == "memref.global" else layout_of(symbol["global_type"]).size
    return region if size == region.size else region.cut(0, size)


def _allocate(symbol: Operation, memory: Memory) -> Pointer:
    is_buffer = symbol.name == "memref.global"
    type_ = symbol["type" if is_buffer else "global_type"]
    if not type_.is_modelled:
        raise UnsupportedError("a type that is not modelled", type_.text)
    layout = layout_of(type_.element if is_buffer else type_)
    size = layout.stride * (element_count(type_) or 0) if is_buffer else layout.stride
    return memory.allocate(size, symbol["alignment"] or layout.align, Storage.GLOBAL, zeroed=True)


def _fill_buffer(symbol: Operation, address: Pointer, memory: Memory) -> None:
    initial, element, allocation = symbol["initial_value"], symbol["type"].element, address.allocation
    if initial == UNIT:
        memory.forget(address, allocation.size)
        return
    if not isinstance(initial, DenseAttr):
        raise UnsupportedError("a constant of this kind", str(initial)[:40])
    if not allocation.size or not any(initial.elements):
        return
    store, stride = storer(element, memory), layout_of(element).stride
    for index, bits in enumerate(initial.elements):
        store(Pointer(allocation, index * stride), bits, 1)
    done = len(initial.elements) * stride
    while done < allocation.size:  # one value for all
        memory.copy(Pointer(allocation, done), address, min(done, allocation.size - done))
        done *= 2


def _initial_value(symbol: Operation, instance: Instance) -> Any:
    if symbol["value"] is not None:
        return constant_of(symbol["value"], symbol["global_type"])
    registers: Registers = {}
    *operations, last = symbol.regions[0].entry.operations
    for operation in operations:
        step_of(operation, instance)(registers)
    return registers[last.operands[0]]
