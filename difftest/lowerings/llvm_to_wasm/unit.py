"""What the functions of one module share while it is lowered."""

from dataclasses import dataclass, field
from typing import NamedTuple

from difftest.ir import llvm
from difftest.ir.wasm import I64, NumType
from difftest.lowerings.llvm_to_wasm.backend.assembly import Assembly
from difftest.lowerings.llvm_to_wasm.backend.graph import Routine
from difftest.lowerings.llvm_to_wasm.layout import Layout
from difftest.lowerings.llvm_to_wasm.representation import word_types


class Host(NamedTuple):
    """What an import stands for."""

    name: str
    params: tuple[llvm.Type, ...]


@dataclass
class Unit:
    module: llvm.Module
    layout: Layout
    assembly: Assembly = field(default_factory=Assembly)
    routines: dict[llvm.Function, Routine] = field(default_factory=dict)
    hosts: dict[str, Host] = field(default_factory=dict)  # by the name under which their calls are logged

    def structors(self, name: str) -> list[llvm.Function]:
        """The functions in `llvm.global_ctors` or `llvm.global_dtors`, by rising priority."""
        variable = self.module.globals.get(name)
        rows = getattr(variable and variable.initializer, "elements", ())
        pairs = [row.elements[:2] for row in rows if isinstance(row, llvm.AggregateConstant)]
        pairs.sort(key=lambda pair: llvm.bits_of(pair[0]) or 0)
        return [function for _, function in pairs if isinstance(function, llvm.Function)]


def wasm_type(signature: llvm.FunctionType) -> tuple[tuple[NumType, ...], tuple[NumType, ...]]:
    """The parameters and the results."""
    params = [word for type in signature.params for word in word_types(type)]
    return (*params, *[I64] * signature.variadic), word_types(signature.result)
