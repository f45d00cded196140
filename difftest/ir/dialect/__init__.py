"""An MLIR-style IR: dialects of operations with regions, in MLIR's own syntax.

The names in `__all__` are public. The others are here for the rest of difftest.
"""

from difftest.ir.dialect import constraints, properties, traits
from difftest.ir.dialect.attributes import (
    UNIT,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseAttr,
    DictionaryAttr,
    NumberAttr,
    OpaqueAttr,
    StringAttr,
    SymbolAttr,
    TypeAttr,
    UnitAttr,
)
from difftest.ir.dialect.builder import Builder, new_module
from difftest.ir.dialect.context import Context, default_context
from difftest.ir.dialect.core import Block, Module, Operation, Region, Successor, Value, types_of
from difftest.ir.dialect.declaration import (
    Computed,
    Constraint,
    Dialect,
    Like,
    OpDefinition,
    Trait,
    Variadic,
    Violation,
)
from difftest.ir.dialect.dialects.common import constant_value, on_bits
from difftest.ir.dialect.dialects.llvm.memory import DYNAMIC_INDEX
from difftest.ir.dialect.dialects.llvm.types import (
    POINTER,
    ArrayType,
    LLVMFunctionType,
    PointerType,
    StructType,
)
from difftest.ir.dialect.dialects.vector.lanes import DYNAMIC_LANE
from difftest.ir.dialect.editing import Copies, clone, clone_operation, count_uses, replace_uses
from difftest.ir.dialect.interpreter.running import interpret as interpret
from difftest.ir.dialect.interpreter.tracing import Trace as Trace
from difftest.ir.dialect.shaped import MemRefType, Strided, TensorType
from difftest.ir.dialect.syntax.formats import Format
from difftest.ir.dialect.text import format_module, parse_module
from difftest.ir.dialect.types import (
    F16,
    F32,
    F64,
    F128,
    I1,
    I8,
    I16,
    I32,
    I64,
    I128,
    INDEX,
    ContainerType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    OpaqueType,
    Type,
    VectorType,
    element_of,
    width_of,
    with_element,
)
from difftest.ir.dialect.verifier import verify
from difftest.ir.dialect.visitor import Visitor, walk

__all__ = [
    "DYNAMIC_INDEX",
    "DYNAMIC_LANE",
    "F16",
    "F32",
    "F64",
    "F128",
    "I1",
    "I8",
    "I16",
    "I32",
    "I64",
    "I128",
    "INDEX",
    "POINTER",
    "UNIT",
    "ArrayAttr",
    "ArrayType",
    "Attribute",
    "Block",
    "Builder",
    "Computed",
    "Constraint",
    "ContainerType",
    "Context",
    "Copies",
    "DenseArrayAttr",
    "DenseAttr",
    "Dialect",
    "DictionaryAttr",
    "FloatType",
    "Format",
    "FunctionType",
    "IndexType",
    "IntegerType",
    "LLVMFunctionType",
    "Like",
    "MemRefType",
    "Module",
    "NumberAttr",
    "OpDefinition",
    "OpaqueAttr",
    "OpaqueType",
    "Operation",
    "PointerType",
    "Region",
    "Strided",
    "StringAttr",
    "StructType",
    "Successor",
    "SymbolAttr",
    "TensorType",
    "Trait",
    "Type",
    "TypeAttr",
    "UnitAttr",
    "Value",
    "Variadic",
    "VectorType",
    "Violation",
    "Visitor",
    "clone",
    "clone_operation",
    "constant_value",
    "constraints",
    "count_uses",
    "default_context",
    "element_of",
    "format_module",
    "new_module",
    "on_bits",
    "parse_module",
    "properties",
    "replace_uses",
    "traits",
    "types_of",
    "verify",
    "walk",
    "width_of",
    "with_element",
]
