"""Calls of `difftest_host_*` functions, which become imports."""

from collections.abc import Sequence

from difftest.ir import llvm
from difftest.ir.llvm.types import leaf_types
from difftest.ir.wasm import V128, Import, NumType
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Routine, Word
from difftest.lowerings.llvm_to_wasm.representation import Held, flatten, from_bits, literal, to_bits
from difftest.lowerings.llvm_to_wasm.scalars.limbs import LIMB_BITS, Int, limb_types
from difftest.lowerings.llvm_to_wasm.unit import Host, Unit

_MODULE = "env"
_WHOLE_VECTOR = llvm.VectorType(llvm.I64, 2)


def call_host(unit: Unit, code: Code, name: str, args: Sequence[Held], result: llvm.Type) -> Held:
    """Each part of the result is one Wasm value, since the host hands out one of its values for each."""
    host, words = Host(name, tuple(arg.type for arg in args)), flatten(args)
    parts = leaf_types(result)

    def declare() -> Routine:
        # A variadic function has an import for each list of types that it is called with.
        imported = Import(_MODULE, name)
        while str(imported) in unit.hosts:
            imported = Import(_MODULE, f"{imported.name}'")
        unit.hosts[str(imported)] = host
        return unit.assembly.add_routine([word.type for word in words], list(map(_carrier, parts)), imported)

    handed = code.call(unit.assembly.once((host, result), declare), words)
    return Held(result, flatten([_unload(code, *pair) for pair in zip(parts, handed, strict=True)]))


def _carrier(type: llvm.Type) -> NumType:
    return V128 if type.bits > LIMB_BITS else limb_types(type.bits)[0]


def _unload(code: Code, type: llvm.Type, carrier: Word) -> Held:
    if type.is_pointer:
        return literal(type, 0)
    if carrier.type is V128:
        bits = to_bits(code, Held(_WHOLE_VECTOR, (carrier,)))
    else:
        bits = Int(code, carrier.type.bits, [carrier])
    return from_bits(type, bits.resize(type.bits))
