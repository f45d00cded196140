"""The optional parts of the IR. With none of them, a program has i1, i8, i16, i32, i64, pointers and
arrays in memory, and mini-llvm's integer, memory and control instructions."""

# fmt: off
FEATURES: dict[str, str] = {
    "floats": "any floating-point type or operation",
    "half": "the type half",
    "fp128": "the type fp128",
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
    "attributes": "an attribute of a parameter, an argument or a result, or metadata on a load",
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
    "unknown_intrinsics": "an intrinsic that is not modelled",
    "disjoint": "the flag",
    "nneg": "the flag",
    "samesign": "the flag",
    "trunc_flags": "nuw or nsw on trunc",
    "gep_flags": "nuw or nusw on getelementptr",
    "cast_fast_math": "a fast-math flag on fptrunc or fpext",
    "range_attributes": "range or nofpclass, as an attribute",
    "compare_intrinsics": "scmp, ucmp",
    "search_intrinsics": "experimental.cttz.elts, with which a vectorised loop finds where it left early",
    "newer_float_intrinsics": "minimumnum, maximumnum, reduce.fm*imum, is.fpclass, ldexp, frexp",
    "newer_atomics": "atomicrmw fmax, fmin, uinc_wrap, udec_wrap or usub_*, or on a pointer; atomic vectors",
    "wide_division": "dividing an integer of more than 128 bits, or converting one to or from a float",
    "wide_layout": "a layout that rests on an integer of more than 64 bits being aligned to 16 bytes",
}
# The features that LLVM 14 and 15 cannot read, cannot compile for x86-64, or give another meaning.
LLVM_20_FEATURES = frozenset({
    "disjoint", "nneg", "samesign", "trunc_flags", "gep_flags", "cast_fast_math", "range_attributes",
    "compare_intrinsics", "newer_float_intrinsics", "newer_atomics", "wide_division", "wide_layout",
    "search_intrinsics", "thread_locals",
})
# fmt: on
MINI_FEATURES = frozenset({"floats", "libc", "host_calls"})


def features_of_release(major: int) -> frozenset[str]:
    """What a major release of LLVM, from 14 on, is sure to have."""
    return frozenset(FEATURES) - (LLVM_20_FEATURES if major < 20 else frozenset())
