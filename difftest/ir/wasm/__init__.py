"""The Wasm IR: Wasm 3.0, threads, legacy exceptions, `memory.discard` and the atomic global operators.

The names in `__all__` are public. The others are here for the rest of difftest.
"""

from difftest.ir.wasm.binary import decode, encode, function_bodies
from difftest.ir.wasm.features import count_operators, features_of
from difftest.ir.wasm.instructions import (
    Arm,
    Block,
    Catch,
    End,
    Instr,
    InstrSeq,
    Label,
    MemArg,
    arm,
    block,
    instr,
    walk,
)
from difftest.ir.wasm.interpreter import interpret as interpret
from difftest.ir.wasm.interpreter import trace as trace
from difftest.ir.wasm.module import (
    FUNCTION_LIST,
    PAGE_BYTES,
    Custom,
    Data,
    Element,
    Export,
    ExternKind,
    Function,
    Global,
    Import,
    Memory,
    Module,
    Table,
    Tag,
)
from difftest.ir.wasm.operator_visitor import OperatorVisitor, visit_operators
from difftest.ir.wasm.operators import FEATURES, OPERATORS, Family, Imm, Operator
from difftest.ir.wasm.script import CutScript as CutScript
from difftest.ir.wasm.script import ScriptCase as ScriptCase
from difftest.ir.wasm.script import ScriptProblem as ScriptProblem
from difftest.ir.wasm.script import ScriptReport as ScriptReport
from difftest.ir.wasm.script import cut_script as cut_script
from difftest.ir.wasm.script import run_script as run_script
from difftest.ir.wasm.text.cases import format_case as format_case
from difftest.ir.wasm.text.cases import parse_case as parse_case
from difftest.ir.wasm.text.modules import parse_module
from difftest.ir.wasm.text.printer import format_module
from difftest.ir.wasm.types import (
    EXNREF,
    EXTERNREF,
    F32,
    F64,
    FUNCREF,
    I32,
    I64,
    V128,
    ArrayType,
    CompositeType,
    Field,
    FuncType,
    Heap,
    HeapType,
    NumType,
    PackedType,
    RefType,
    StorageType,
    StructType,
    TypeDef,
    ValType,
)
from difftest.ir.wasm.types import shape_of as shape_of
from difftest.ir.wasm.validation import Context, Typing, operand_types, validate
from difftest.ir.wasm.visitors import Rewriter, Visitor, dfs_in_order, rewrite, rewrite_module

__all__ = [
    "EXNREF",
    "EXTERNREF",
    "F32",
    "F64",
    "FEATURES",
    "FUNCREF",
    "FUNCTION_LIST",
    "I32",
    "I64",
    "OPERATORS",
    "PAGE_BYTES",
    "V128",
    "Arm",
    "ArrayType",
    "Block",
    "Catch",
    "CompositeType",
    "Context",
    "Custom",
    "Data",
    "Element",
    "End",
    "Export",
    "ExternKind",
    "Family",
    "Field",
    "FuncType",
    "Function",
    "Global",
    "Heap",
    "HeapType",
    "Imm",
    "Import",
    "Instr",
    "InstrSeq",
    "Label",
    "MemArg",
    "Memory",
    "Module",
    "NumType",
    "Operator",
    "OperatorVisitor",
    "PackedType",
    "RefType",
    "Rewriter",
    "StorageType",
    "StructType",
    "Table",
    "Tag",
    "TypeDef",
    "Typing",
    "ValType",
    "Visitor",
    "arm",
    "block",
    "count_operators",
    "decode",
    "dfs_in_order",
    "encode",
    "features_of",
    "format_module",
    "function_bodies",
    "instr",
    "operand_types",
    "parse_module",
    "rewrite",
    "rewrite_module",
    "validate",
    "visit_operators",
    "walk",
]
