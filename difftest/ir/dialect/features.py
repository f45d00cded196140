"""The optional parts of the dialect IR. What needs no feature is builtin, func and arith on i1 to i64."""

from difftest.ir.dialect.core import Module, Operation
from difftest.ir.dialect.dialects import BUILT_IN
from difftest.ir.dialect.layout import target_of
from difftest.ir.dialect.traits import FUNCTION
from difftest.ir.dialect.types import Type, VectorType
from difftest.ir.dialect.visitor import walk
from difftest.ir.machine.fast_math import FAST_MATH_FLAGS
from difftest.ir.target import TARGET
from difftest.model.hosts import HOST_PREFIX

# fmt: off
_DESCRIPTIONS = {
    "vectors":        "vector types",
    "mixed-vectors":  "an arith operation on vectors of two types: a cast, a comparison or a select by lanes",
    "memref-views":   "memrefs with a layout, a memory space or no rank, and operations that make views",
    "nd-vectors":     "vectors of any rank but one, and what works on them: transfers, masks, contractions",
    "recent-tensors": "linalg.pack, unpack, map, contract and elementwise; to_tensor and to_buffer",
    "index":          "the index type",
    "floats":         "any float type",
    "f16":            "that type",
    "bf16":           "that type",
    "f128":           "that type",
    "odd-widths":     "integers of up to 64 bits other than i1, i8, i16, i32 and i64",
    "wide-integers":  "integers of more than 64 bits",
    "overflow-flags": "nsw and nuw on arith operations other than trunci",
    "trunc-flags":    "nsw and nuw on arith.trunci",
    "exact-flags":    "exact on arith operations",
    "fast-math":      "fast-math flags",
    "unsigned-loops": "scf.for unsigned",
    "parallel":       "scf.parallel and scf.forall",
    "linearize":      "affine.linearize_index and affine.delinearize_index",
    "to-elements":    "vector.to_elements",
    "retired-vectors": "vector.splat, vector.extractelement and vector.insertelement, which MLIR 22 lacks",
    "remf":           "arith.remf",
    "index-castui":   "arith.index_castui",
    "indirect-calls": "func.constant and func.call_indirect",
    "host-calls":     "declarations of difftest_host_* functions",
    "libc":           "other function declarations",
    "foreign":        "operations of any other dialect, and types that are not modelled",
    "foreign-layout": "attributes that give index, pointers or memory another layout than x86-64's",
}
# fmt: on
# Each other built-in dialect is a feature too, for its operations and its types.
_OF_DIALECT = {
    each.name: None if each.name in ("builtin", "func", "arith") else each.name for each in BUILT_IN
} | {"index": "index-dialect"}
FEATURES = frozenset(filter(None, (*_DESCRIPTIONS, *_OF_DIALECT.values())))

FEATURE_OF_OPERATION = {it.name: it.feature for each in BUILT_IN for it in each.operations if it.feature}
_OF_FLAG = {
    "nsw": "overflow-flags",
    "nuw": "overflow-flags",
    "exact": "exact-flags",
    "unsigned": "unsigned-loops",
}


def features_of(module: Module) -> frozenset[str]:
    found: set[str | None] = set()
    types: set[Type] = set()
    for operation in walk(module):
        found |= _of_operation(operation)
        types.update(value.type for value in operation.results)
        types.update(
            value.type for region in operation.regions for b in region.blocks for value in b.arguments
        )
        types.update(value for value in operation.properties.values() if isinstance(value, Type))
    if target_of(module) is not TARGET:
        found.add("foreign-layout")
    pending = list(types)
    while pending:
        type_ = pending.pop()
        found.update(type_.features if type_.is_modelled else ["foreign"])
        pending += set(type_.parts) - types
        types.update(type_.parts)
    return FEATURES & found


def _of_operation(operation: Operation) -> set[str | None]:
    definition = operation.definition
    found = {_OF_DIALECT.get(definition.dialect, "foreign") if definition.is_known else "foreign"}
    if operation.flags & FAST_MATH_FLAGS:
        found.add("fast-math")
    if definition.dialect != "llvm":
        found.update(
            "trunc-flags" if operation.name == "arith.trunci" else _OF_FLAG.get(flag)
            for flag in operation.flags
        )
    if definition.dialect == "arith" and _mixes_vectors(operation):
        found.add("mixed-vectors")
    found.add(FEATURE_OF_OPERATION.get(definition.name))
    if operation.has(FUNCTION) and not operation.regions[0].blocks:
        if operation["sym_name"].startswith("printMemref"):  # only the interpreter has these
            found.add("foreign")
        found.add("host-calls" if operation["sym_name"].startswith(HOST_PREFIX) else "libc")
    return found


def _mixes_vectors(operation: Operation) -> bool:
    values = (*operation.operands, *operation.results)
    return len({value.type for value in values if isinstance(value.type, VectorType)}) > 1
