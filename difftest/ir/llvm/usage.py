"""What a module uses: its types, and from those and its instructions, its features."""

import re
from collections.abc import Iterable, Iterator

from difftest.ir.libc import has_other_widths
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes, attribute_argument
from difftest.ir.llvm.editing import metadata_constants, module_constants
from difftest.ir.llvm.instructions import ConstantExpression, Instruction
from difftest.ir.llvm.keywords import OLDEST_RELEASE, PORTABLE_CONVENTIONS
from difftest.ir.llvm.module import (
    ANNOTATIONS,
    CONSTRUCTORS,
    DESTRUCTORS,
    BlockAddress,
    Function,
    GlobalVariable,
    Module,
    Symbol,
    SymbolWrapper,
    called_intrinsic,
)
from difftest.ir.llvm.releases import needs_of, release_of
from difftest.ir.llvm.types import (
    BFLOAT,
    FP128,
    HALF,
    TOKEN,
    X86_FP80,
    ArrayType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from difftest.ir.llvm.values import Constant, InlineAsm, ScalarConstant, Undef
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.ir.target import TARGET, Target

_NAMING_OPCODES = ("getelementptr", "alloca", "call", "invoke", "callbr")
_OWN_TRIPLE = re.compile(r"|(x86_64|amd64)(-.*linux.*|(-(unknown|pc|none)?)*)")
_STARTUP_SECTION = re.compile(r"^\.((pre)?init_array|fini_array|ctors|dtors|CRT\$)|__mod_(init|term)_func")
_PLAIN_WIDTHS = (1, 8, 16, 32, 64, 128)
MINI_PREDICATES = ("oeq", "one", "olt", "ole", "ogt", "oge")
_NEWER_UPDATES = ("fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat")
_DIVISIONS_AND_CONVERSIONS = ("sdiv", "udiv", "srem", "urem", "sitofp", "uitofp", "fptosi", "fptoui")
_FEATURE_OF_OPCODE = {
    **{opcode: opcode for opcode in ("switch", "indirectbr", "unreachable", "freeze")},
    **dict.fromkeys(("atomicrmw", "cmpxchg", "fence"), "atomics"),
    **dict.fromkeys(("invoke", "landingpad", "resume"), "exceptions"),
    "callbr": "llvm_15_syntax",
    "ptrtoaddr": "llvm_22_syntax",
    "va_arg": "varargs",
}


def _attributes_of(instruction: Instruction) -> Iterable[Attributes]:
    if isinstance(instruction, ins.Call):
        return instruction.attributes, *instruction.arg_attributes.values()
    return (instruction.attributes,) if isinstance(instruction, ins.Load) else ()


def _declared_attributes(module: Module) -> Iterator[Attributes]:
    for function in module.functions.values():
        yield function.result_attributes
        yield from (arg.attributes for arg in function.args)


def _named_types(instruction: Instruction) -> Iterable[Type | None]:
    """Those that it names, beside the types of its result and operands."""
    if isinstance(instruction, ins.GetElementPtr):
        return (instruction.source,)
    if isinstance(instruction, ins.Alloca):
        return (instruction.allocated,)
    named = [type for said in _attributes_of(instruction) for type in said.types]
    return [*named, instruction.signature] if isinstance(instruction, ins.Call) else named


def _parts(type: Type) -> Iterable[Type]:
    if isinstance(type, ArrayType | VectorType):
        return (type.element,)
    if isinstance(type, FunctionType):
        return type.result, *type.params
    return type.fields if isinstance(type, StructType) else ()


def _with_parts(types: Iterable[Type]) -> list[Type]:
    found = list(dict.fromkeys(types))
    seen = set(found)
    for type in found:
        new = [part for part in dict.fromkeys(_parts(type)) if part not in seen]
        seen.update(new)
        found += new
    return found


def types_in(module: Module) -> list[Type]:
    """Every type, each after those that it is made of."""
    return _types_in(module, module_constants(module))


def _types_in(module: Module, used: Iterable[Constant]) -> list[Type]:
    constants = [*used, *metadata_constants(module)]
    instructions = list(module.instructions())
    instructions += [each.instruction for each in constants if isinstance(each, ConstantExpression)]
    direct: list[Type | None] = [it.content for it in module.globals.values()]
    direct += [it.content for it in module.aliases.values()]
    direct += [symbol.type for symbol in module.symbols()]
    direct += [function.signature for function in module.functions.values()]
    direct += [type for said in _declared_attributes(module) for type in said.types]
    direct += [value.type for value in (*constants, *instructions)]
    direct += [type for each in instructions if each.opcode in _NAMING_OPCODES for type in _named_types(each)]
    found = _with_parts(filter(None, dict.fromkeys(direct)))
    return sorted(found, key=lambda type: (type.depth, type.name if isinstance(type, StructType) else ""))


def features_of(module: Module) -> frozenset[str]:
    # All that one number or symbol can say, it says once.
    once = {it.type if isinstance(it, ScalarConstant) else id(it): it for it in module_constants(module)}
    types = _types_in(module, once.values())
    found = set(_module_features(module, types))
    for symbol in module.symbols():
        found.update(_definition_features(symbol))
    for type in types:
        found.update(_type_features(type))
    for constant in once.values():
        found.update(_constant_features(constant))
    for function in module.functions.values():
        found.update(_function_features(function))
        if _has_foreign_abi(function, module.target):
            found.add("foreign_abi")
    for instruction in module.instructions():
        found.update(_instruction_features(instruction))
    found.update(feature for said in _declared_attributes(module) for feature in _attribute_features(said))
    for variable in module.globals.values():
        if variable.name in (CONSTRUCTORS, DESTRUCTORS):
            found.add("constructors")
        if variable.content.is_aggregate and _has_wide_layout(variable.content):
            found.add("wide_layout")
        if variable.thread_local:
            found.add("thread_locals")
    return frozenset(found)


def _module_features(module: Module, types: list[Type]) -> Iterator[str]:
    target = module.target
    if target is not TARGET:
        if not _lay_out_alike(target, TARGET, types):
            yield "foreign_layout"
        if not _OWN_TRIPLE.fullmatch(module.triple):
            yield "foreign_triple"
    if module.aliases:
        yield "aliases"
    if module.assembly:
        yield "inline_assembly"
    yield from _syntax_features(module)


def lays_out_alike(module: Module, target: Target) -> bool:
    """Whether it means the same on that target as on its own."""
    return module.target is target or _lay_out_alike(module.target, target, types_in(module))


def _lay_out_alike(target: Target, other: Target, types: list[Type]) -> bool:
    """Alignments count only where they move something, since every access states its own."""

    def basics(of: Target) -> object:
        pointer = of.pointer()
        return (
            of.byte_order,
            pointer.bits,
            pointer.index_bits,
            of.alloca_space,
            of.global_space,
            of.program_space,
        )

    layouts = ((type.layout(target), type.layout(other)) for type in types)
    return basics(target) == basics(other) and all(
        (ours.stride, ours.offsets) == (usual.stride, usual.offsets) for ours, usual in layouts
    )


def _syntax_feature(release: int) -> list[str]:
    return [f"llvm_{release}_syntax"] if release > OLDEST_RELEASE else []


def _syntax_features(owner: object) -> Iterator[str]:
    for name, release in needs_of(owner):
        if name in ("inalloca", "preallocated", "swifterror"):
            yield "special_arguments"
        elif name not in ("range", "nofpclass"):  # they have a feature of their own
            yield from _syntax_feature(release)


def _definition_features(symbol: Symbol) -> Iterator[str]:
    yield from _syntax_features(symbol)
    if symbol.metadata:
        yield "metadata"
    if _STARTUP_SECTION.search(symbol.section):
        yield "startup_sections"
    if isinstance(symbol, GlobalVariable) and symbol.is_for_linker:
        yield "linker_lists"


def _convention_features(convention: str) -> Iterator[str]:
    if convention:
        yield "tail_calls"
        if convention not in PORTABLE_CONVENTIONS.values():
            yield "target_conventions"
            yield from _syntax_feature(release_of(convention))


def _is_wide(type: Type) -> bool:
    return isinstance(type, IntType) and type.bits > 64


def _type_features(type: Type) -> Iterator[str]:
    if isinstance(type, IntType):
        if type.bits not in _PLAIN_WIDTHS:
            yield "odd_widths"
        if _is_wide(type):
            yield "wide_integers"
    elif isinstance(type, VectorType):
        yield from ["vectors", "pointer_vectors"] if type.is_pointer else ["vectors"]
    elif type.is_float:
        yield from ["floats", str(type)] if type in (HALF, FP128, BFLOAT, X86_FP80) else ["floats"]
    elif isinstance(type, PointerType) and type.space:
        yield "address_spaces"
    elif type is TOKEN:
        yield "tokens"
    elif isinstance(type, StructType):
        yield "structs"


def _has_wide_layout(type: Type) -> bool:
    """Whether LLVM 14 and 15, which align wide integers to 8 bytes, may lay it out differently."""
    if type.bits <= 64 and not type.depth:
        return False
    parts = _with_parts([type])
    wide = [part for part in parts if _is_wide(part)]
    in_struct = bool(wide) and any(isinstance(part, StructType) for part in parts)
    return in_struct or any(it.stride - it.size >= 8 for it in (part.layout(TARGET) for part in wide))


def _constant_features(constant: Constant) -> Iterator[str]:
    if isinstance(constant, Undef):
        yield "undef"
    elif isinstance(constant, BlockAddress):
        yield "indirectbr"
    elif isinstance(constant, ConstantExpression):
        yield "constant_expressions"
        inner = constant.instruction
        yield from _instruction_features(inner)
        if inner.opcode == "mul":
            yield "constant_products"
        elif isinstance(inner, ins.GetElementPtr) and inner.inrange:
            yield from _syntax_feature(release_of("inrange"))
    elif isinstance(constant, InlineAsm):
        yield "inline_assembly"
    elif isinstance(constant, SymbolWrapper):
        yield from ("aliases", "llvm_15_syntax")  # LLVM 14 cannot read one that comes before its symbol
    elif isinstance(constant, Symbol):
        yield from _symbol_features(constant)


def _symbol_features(symbol: Symbol) -> Iterator[str]:
    if isinstance(symbol, GlobalVariable) and symbol.initializer is None:
        yield "libc"
    elif isinstance(symbol, Function) and symbol.is_declaration:
        if symbol.name in ANNOTATIONS:
            yield "metadata"
        elif intrinsic_name(symbol.name):
            yield symbol.intrinsic.feature if symbol.intrinsic else "unknown_intrinsics"
        else:
            yield "host_calls" if symbol.is_host else "libc"


def flushes_subnormals(function: Function) -> bool:
    names = ("denormal-fp-math", "denormal-fp-math-f32", "denormal_fpenv")
    modes = (attribute_argument(function.attributes, name) or "" for name in names if function.attributes)
    return any(set(mode.split(",")) - {"", "ieee"} for mode in modes)


def _function_features(function: Function) -> Iterator[str]:
    if function.variadic and function.blocks:
        yield "varargs"
    yield from _convention_features(function.convention)
    if function.prefix or function.prologue or "naked" in function.attributes:
        yield "inline_assembly"
    if function.blocks and flushes_subnormals(function):
        yield "subnormal_flushing"
    for arg in function.args:
        yield from _syntax_features(arg)
    if function.result.is_aggregate or any(arg.type.is_aggregate for arg in function.args):
        yield "aggregates"
    for block in function.blocks[1:]:
        if any(isinstance(instruction, ins.Alloca) for instruction in block.instructions):
            yield "dynamic_alloca"


def _has_foreign_abi(function: Function, target: Target) -> bool:
    """Tests of passes take these liberties, which the verifier allows and machine code does not."""
    if function.is_declaration:
        results = [function.result.shape] if function.result.bits else []
        return has_other_widths(function.name, [arg.type.shape for arg in function.args], results, target)
    if (personality := function.personality) is None:
        return False
    pads = (block.landingpad.type for block in function.blocks if block.landingpad)
    is_itanium = isinstance(personality, Function) and "handler" not in personality.name.lower()
    return not is_itanium or not all(isinstance(it, StructType) and len(it.fields) == 2 for it in pads)


def _attribute_features(said: Attributes) -> Iterator[str]:
    if said is not NO_ATTRIBUTES and said != NO_ATTRIBUTES:
        yield "attributes"
        if said.ranges or said.nofpclass:
            yield "range_attributes"


def flag_feature(opcode: str, flag: str) -> str:
    if flag in opcodes.FAST_MATH:
        return "cast_fast_math" if opcode in opcodes.CASTS else "fast_math"
    if opcode == "alloca":
        return "special_arguments"
    if flag in ("disjoint", "nneg", "samesign", "volatile"):
        return flag
    if opcode == "getelementptr" and flag != "inbounds":
        return "gep_flags"
    return "trunc_flags" if opcode == "trunc" else "atomics" if flag == "weak" else "poison_flags"


def _instruction_features(instruction: Instruction) -> Iterator[str]:
    opcode, values = instruction.opcode, (instruction, *instruction.operands)
    for flag in instruction.flags:
        yield flag_feature(opcode, flag)
    if instruction.metadata:
        yield "metadata"
    if opcode in _FEATURE_OF_OPCODE:
        yield _FEATURE_OF_OPCODE[opcode]
    for value in values:
        if value.type.depth and not value.type.lanes:
            yield "aggregates"
    if opcode in _DIVISIONS_AND_CONVERSIONS and any(value.type.scalar.bits > 128 for value in values):
        yield "wide_division"
    if isinstance(instruction, ins.MemoryAccess):
        yield from _access_features(instruction)
    elif isinstance(instruction, ins.Call):
        yield from _call_features(instruction)
    elif isinstance(instruction, ins.Alloca | ins.GetElementPtr):
        yield from _layout_features(instruction)
    elif (
        isinstance(instruction, ins.Compare)
        and opcode == "fcmp"
        and instruction.predicate not in MINI_PREDICATES
    ):
        yield "unordered_compares"


def _layout_features(instruction: ins.Alloca | ins.GetElementPtr) -> Iterator[str]:
    if isinstance(instruction, ins.GetElementPtr):
        if _has_wide_layout(instruction.source):
            yield "wide_layout"
        return
    if instruction.count:
        yield "dynamic_alloca"
    if (instruction.count or instruction.allocated.is_aggregate) and _has_wide_layout(instruction.allocated):
        yield "wide_layout"


def _access_features(access: ins.MemoryAccess) -> Iterator[str]:
    if access.ordering:
        yield "atomics"
    if access.align < access.accessed.layout(TARGET).align:
        yield "unaligned"
    if access.accessed.is_aggregate and _has_wide_layout(access.accessed):
        yield "wide_layout"
    is_new_update = isinstance(access, ins.AtomicRMW) and (
        access.operation in _NEWER_UPDATES or access.type.is_pointer
    )
    if is_new_update or (access.ordering and access.accessed.lanes):
        yield "newer_atomics"
    if isinstance(access, ins.AtomicRMW):
        yield from _syntax_feature(release_of(access.operation))
    if isinstance(access, ins.Load) and access.attributes != NO_ATTRIBUTES:
        yield "attributes"
        if access.attributes.ranges and access.type.lanes:
            yield "range_attributes"


def _call_features(call: ins.Call) -> Iterator[str]:
    yield from _convention_features(call.convention)
    yield from _syntax_features(call)
    if call.tail == "musttail":
        yield "tail_calls"
    if call.bundle_sizes:
        yield "operand_bundles"
    for said in _attributes_of(call):
        yield from _attribute_features(said)
    intrinsic = called_intrinsic(call)
    name = intrinsic.name if intrinsic else ""
    if name == "ptrmask" and call.type.lanes:
        yield "llvm_18_syntax"
    if name.startswith("fpto") and call.type.scalar.bits > 128:
        yield "wide_division"
    if name in ("lround", "llround", "lrint", "llrint") and call.type.lanes:
        yield "newer_float_intrinsics"
