"""The optional parts of the IR. With none of them, a program has i1, i8, i16, i32, i64, pointers and
arrays in memory, and mini-llvm's integer, memory and control instructions."""

SYNTAX_RELEASES = (15, 16, 18, 19, 20, 21, 22)  # LLVM 17 added only nofpclass, which is a feature of its own
# fmt: off
FEATURES: dict[str, str] = {
    "floats": "any floating-point type or operation",
    "half": "the type half",
    "fp128": "the type fp128",
    "bfloat": "the type",
    "x86_fp80": "the type",
    "odd_widths": "an integer type other than i1, i8, i16, i32, i64 and i128",
    "wide_integers": "an integer type of more than 64 bits",
    "vectors": "any vector type",
    "pointer_vectors": "a vector of pointers",
    "structs": "a struct type, if only in memory",
    "aggregates": "a struct or an array as a value",
    "varargs": "a variadic definition, va_arg, or a va_list intrinsic",
    "atomics": "an atomic access or a fence",
    "volatile": "a volatile access",
    "unaligned": "an access with less than its type's alignment",
    "dynamic_alloca": "an alloca with a count or outside the entry block; stacksave and stackrestore",
    "switch": "the instruction",
    "indirectbr": "the instruction, or a block's address",
    "unreachable": "the instruction",
    "freeze": "the instruction",
    "undef": "the constant",
    "unordered_compares": "an fcmp other than oeq, one, olt, ole, ogt and oge",
    "poison_flags": "nsw, nuw, exact or inbounds, where every release has them",
    "fast_math": "a fast-math flag",
    "attributes": "an attribute of a parameter, an argument or a result, or such a promise on a load",
    "metadata": "metadata on an instruction or a symbol, or a call that only annotates the program",
    "tail_calls": "musttail, or a calling convention other than C's",
    "constant_expressions": "a constant expression",
    "constructors": "llvm.global_ctors or llvm.global_dtors",
    "thread_locals": "a thread-local global",
    "libc": "a use of a declared symbol that is neither an intrinsic nor a host function",
    "host_calls": "a use of a host function",
    "trap": "llvm.trap",
    "bit_intrinsics": "ctpop, ctlz, cttz, bswap, bitreverse, funnel shifts",
    "minmax_intrinsics": "abs, and integer min and max",
    "overflow_intrinsics": "*.with.overflow",
    "saturating_intrinsics": "*.sat",
    "float_intrinsics": "fabs, sqrt, rounding, copysign, minnum, maxnum, fma, fmuladd",
    "minimum_intrinsics": "minimum, maximum",
    "reduction_intrinsics": "vector.reduce.*",
    "memory_intrinsics": "memcpy, memmove, memset",
    "masked_intrinsics": "masked loads, stores, gathers and scatters",
    "pointer_intrinsics": "ptrmask, load.relative",
    "lifetime_intrinsics": "lifetime.start and lifetime.end",
    "hint_intrinsics": "assume, expect, donothing, sideeffect",
    "math_intrinsics": "sin, cos, exp, exp2, log, log2, log10, pow, powi",
    "rare_intrinsics": "objectsize, annotations, fixed-point division and other rare ones",
    "unlowered_intrinsics": "matrices, guards and ssa.copy, which a pass must replace before any back end",
    "newer_intrinsics": "tan, sincos, vector.insert, vp.* and others that LLVM 15 lacks or spells otherwise",
    "unknown_intrinsics": "an intrinsic that is not modelled",
    "disjoint": "the flag",
    "nneg": "the flag",
    "samesign": "the flag",
    "trunc_flags": "nuw or nsw on trunc",
    "gep_flags": "nuw or nusw on getelementptr",
    "cast_fast_math": "a fast-math flag on fptrunc or fpext",
    "range_attributes": "range or nofpclass, as an attribute; !range on a vector",
    "compare_intrinsics": "scmp, ucmp",
    "search_intrinsics": "experimental.cttz.elts, with which a vectorised loop finds where it left early",
    "newer_float_intrinsics": "minimumnum, maximumnum, reduce.fm*imum, is.fpclass, ldexp, frexp",
    "newer_atomics": "atomicrmw fmax, fmin, uinc_wrap, udec_wrap or usub_*, or on a pointer; atomic vectors",
    "wide_division": "dividing an integer of more than 128 bits, or converting one to or from a float",
    "wide_layout": "a layout that rests on an integer of more than 64 bits being aligned to 16 bytes",
    "exceptions": "invoke, landingpad or resume",
    "aliases": "an alias, dso_local_equivalent or no_cfi",
    "linker_lists": "llvm.used, llvm.compiler.used or llvm.global.annotations",
    "operand_bundles": "an operand bundle",
    "address_spaces": "a pointer to another address space than 0",
    "tokens": "the type token",
    "inline_assembly": "inline or module-level assembly, a naked function, or prefix or prologue data",
    "special_arguments": "inalloca, preallocated or swifterror",
    "target_conventions": "a calling convention other than C's, fastcc, coldcc and tailcc",
    "subnormal_flushing": "a function whose denormal-fp-math is not ieee",
    "startup_sections": "constructors or destructors that are listed in a section such as .init_array",
    "foreign_layout": "a byte order, a pointer width or a used type's layout that is not x86-64's",
    "foreign_triple": "a triple that names another machine than x86-64, or another system than Linux",
    "foreign_abi": "a C function declared with a long, size_t or long double not the target's; a personality"
                   " that is no function or is Windows's; a landing pad that gives no pair",
    "constant_products": "mul as a constant expression, which LLVM 21 dropped",
    **{f"llvm_{major}_syntax": f"an attribute or a word that LLVM {major} was the first to read"
       for major in SYNTAX_RELEASES},
}
# The lowerings and the mini flavour refuse these.
UNTRANSLATED_FEATURES = frozenset({
    "bfloat", "x86_fp80", "exceptions", "address_spaces", "tokens", "inline_assembly", "special_arguments",
    "subnormal_flushing", "startup_sections", "foreign_layout", "unlowered_intrinsics",
})
# The features that LLVM 14 and 15 cannot read, cannot compile for x86-64, or give another meaning.
LLVM_20_FEATURES = frozenset({
    "disjoint", "nneg", "samesign", "trunc_flags", "gep_flags", "cast_fast_math", "range_attributes",
    "compare_intrinsics", "newer_float_intrinsics", "newer_atomics", "wide_division", "wide_layout",
    "search_intrinsics", "thread_locals", "bfloat", "newer_intrinsics",
    *(f"llvm_{major}_syntax" for major in SYNTAX_RELEASES if 15 < major <= 20),
})
# fmt: on
# Their results are often open, or few engines have them. Nothing generates them or mutates into them.
UNGENERATED_FEATURES = frozenset(
    {"math_intrinsics", "rare_intrinsics", "newer_intrinsics", "unlowered_intrinsics"}
)
MINI_FEATURES = frozenset({"floats", "libc", "host_calls"})


def features_of_release(major: int) -> frozenset[str]:
    """What a major release of LLVM, from 14 on, is sure to have."""
    lacking = {f"llvm_{later}_syntax" for later in SYNTAX_RELEASES if later > major}
    lacking |= LLVM_20_FEATURES - {f"llvm_{each}_syntax" for each in SYNTAX_RELEASES} if major < 20 else set()
    return frozenset(FEATURES) - lacking - ({"constant_products"} if major > 20 else set())


def oldest_release(features: frozenset[str]) -> int:
    """The first major release that is sure to have these."""
    return next((major for major in range(14, 22) if features <= features_of_release(major)), 22)
