"""The words for attributes, calling conventions and qualifiers, and which release first read each."""

# fmt: off
TYPED_ATTRIBUTES = ("byval", "sret", "byref", "inalloca", "preallocated", "elementtype")
POINTER_ATTRIBUTES = frozenset((
    *TYPED_ATTRIBUTES, "align", "allocptr", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable",
    "dereferenceable_or_null", "initializes", "nest", "noalias", "nonnull", "readnone", "readonly",
    "swifterror", "writable", "writeonly",
))
VALUE_ATTRIBUTES = POINTER_ATTRIBUTES | {
    "alignstack", "allocalign", "immarg", "inreg", "nocapture", "noext", "nofpclass", "nofree", "noundef",
    "range", "returned", "signext", "swiftasync", "swiftself", "zeroext",
}
FUNCTION_ATTRIBUTES = frozenset((
    "alignstack", "allockind", "allocsize", "alwaysinline", "builtin", "cold", "convergent",
    "coro_elide_safe", "coro_only_destroy_when_complete", "denormal_fpenv",
    "disable_sanitizer_instrumentation", "fn_ret_thunk_extern", "hot", "hybrid_patchable", "inlinehint",
    "jumptable", "memory", "minsize", "mustprogress", "naked", "nobuiltin", "nocallback", "nocf_check",
    "nocreateundeforpoison", "nodivergencesource", "noduplicate", "nofree", "noimplicitfloat", "noinline",
    "nomerge", "nonlazybind", "noprofile", "norecurse", "noredzone", "noreturn", "nosanitize_bounds",
    "nosanitize_coverage", "nosync", "nounwind", "null_pointer_is_valid", "optdebug", "optforfuzzing",
    "optnone", "optsize", "preallocated", "presplitcoroutine", "returns_twice", "safestack",
    "sanitize_address", "sanitize_alloc_token", "sanitize_hwaddress", "sanitize_memory", "sanitize_memtag",
    "sanitize_numerical_stability", "sanitize_realtime", "sanitize_realtime_blocking", "sanitize_thread",
    "sanitize_type", "shadowcallstack", "skipprofile", "speculatable", "speculative_load_hardening", "ssp",
    "sspreq", "sspstrong", "strictfp", "uwtable", "vscale_range", "willreturn",
))
FLOAT_CLASSES = {
    "all": 1023, "nan": 3, "snan": 1, "qnan": 2, "inf": 516, "ninf": 4, "pinf": 512, "norm": 264, "nnorm": 8,
    "pnorm": 256, "sub": 144, "nsub": 16, "psub": 128, "zero": 96, "nzero": 32, "pzero": 64,
}

PORTABLE_CONVENTIONS = {0: "", 8: "fastcc", 9: "coldcc", 18: "tailcc"}  # by number; every target has these
CONVENTION_PREFIXES = ("aarch64_", "amdgpu_", "ptx_", "spir_")  # of those that do not end in "cc"

# A symbol's qualifiers, by where they are written and in that order.
VISIBILITIES = ("hidden", "protected")
LEADING_QUALIFIERS = ("dso_local", *VISIBILITIES, "dllimport", "dllexport")
SANITIZER_QUALIFIERS = ("no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag",
                        "sanitize_address_dyninit")

_WORDS_BY_RELEASE = {
    15: ("allocalign", "allockind", "allocptr", "async", "fn_ret_thunk_extern", "no_sanitize_address",
         "no_sanitize_hwaddress", "nosanitize_bounds", "presplitcoroutine", "sanitize_address_dyninit",
         "sync"),
    16: ("memory", "skipprofile"),
    17: ("nofpclass",),
    18: ("code_model", "coro_only_destroy_when_complete", "dead_on_unwind", "graalcc", "optdebug",
         "writable"),
    19: ("hybrid_patchable", "initializes", "inrange", "preserve_nonecc", "range", "riscv_vector_cc",
         "sanitize_numerical_stability"),
    20: ("coro_elide_safe", "nodivergencesource", "noext", "sanitize_realtime", "sanitize_realtime_blocking",
         "sanitize_type"),
    21: ("captures", "dead_on_return", "errnomem", "fmaximum", "fminimum"),
    22: ("nocreateundeforpoison", "ptrtoaddr", "sanitize_alloc_token", "target_mem0", "target_mem1"),
}
# fmt: on
OLDEST_RELEASE = 14
FIRST_RELEASE = {word: major for major, words in _WORDS_BY_RELEASE.items() for word in words}
