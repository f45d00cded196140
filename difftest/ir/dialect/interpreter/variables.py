"""Giving a module's globals and functions their addresses, and the globals their first values."""

from collections.abc import Callable
from typing import NamedTuple

from difftest.ir.dialect.interpreter.boundary import is_public
from difftest.ir.dialect.interpreter.instance import Instance
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.pointers import Pointer


class Variable(NamedTuple):
    """A global that an operation defines."""

    size: int
    padding: int  # allocated after it, and not observed
    align: int
    is_constant: bool
    initialise: Callable[[Instance, Pointer], None]  # once every symbol has an address; it starts as zeros


def place_symbols(instance: Instance) -> None:
    memory, addresses, defined = instance.memory, instance.addresses, {}
    for name, symbol in instance.symbols.items():
        describe = symbol.definition.variable
        if describe and (variable := describe(symbol)):
            defined[name], size = variable, variable.size + variable.padding
            addresses[name] = memory.allocate(size, variable.align, Storage.GLOBAL, zeroed=True)
            is_unnamed = symbol.properties.get("unnamed_addr", "none") != "none"
            addresses[name].allocation.may_merge = variable.is_constant and is_unnamed
            if is_public(symbol) and not variable.is_constant:
                instance.observed[name] = variable.size
        elif describe and (address := instance.libc.variable(name)):
            addresses[name] = address
        elif symbol.has(FUNCTION):
            addresses[name] = memory.allocate_function(symbol)
    for name, variable in defined.items():
        variable.initialise(instance, addresses[name])
        if variable.is_constant:
            addresses[name].allocation.make_constant()
