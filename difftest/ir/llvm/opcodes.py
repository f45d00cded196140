"""The opcodes, and the predicates, orderings and flags that go with them."""

# fmt: off
INTEGER_BINARY = ("add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "and", "or", "xor",
                  "shl", "lshr", "ashr")
FLOAT_BINARY = ("fadd", "fsub", "fmul", "fdiv", "frem")
CASTS = ("trunc", "sext", "zext", "fptrunc", "fpext", "sitofp", "uitofp", "fptosi", "fptoui",
         "ptrtoint", "inttoptr", "bitcast", "addrspacecast", "ptrtoaddr")
INTEGER_PREDICATES = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
FLOAT_PREDICATES = ("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                    "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true")
INTEGER_UPDATES = ("xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
                   "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat")
FLOAT_UPDATES = ("xchg", "fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum")
ORDERINGS = ("unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
FAST_MATH = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")  # "fast" is read as all of them
# The flags that each opcode may have, in the order in which they are printed.
FLAGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nuw", "nsw")),
    **dict.fromkeys(("sdiv", "udiv", "lshr", "ashr"), ("exact",)),
    **dict.fromkeys(("zext", "uitofp"), ("nneg",)),
    **dict.fromkeys((*FLOAT_BINARY, "fneg", "fcmp", "fptrunc", "fpext", "select", "phi", "call"), FAST_MATH),
    **dict.fromkeys(("load", "store", "atomicrmw"), ("volatile",)),
    "alloca": ("inalloca", "swifterror"),
    "or": ("disjoint",),
    "icmp": ("samesign",),
    "getelementptr": ("inbounds", "nusw", "nuw"),
    "cmpxchg": ("weak", "volatile"),
}
OPCODES = (
    *INTEGER_BINARY, *FLOAT_BINARY, *CASTS, "fneg", "icmp", "fcmp", "select", "freeze", "phi", "call",
    "va_arg", "alloca", "load", "store", "getelementptr", "atomicrmw", "cmpxchg", "fence",
    "extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue",
    "ret", "br", "switch", "indirectbr", "unreachable", "invoke", "landingpad", "resume",
    "callbr",
)
# fmt: on
# The opcodes that every release of LLVM from 14 to 22 takes in a constant expression.
CONSTANT_OPCODES = ("add", "sub", "xor", "trunc", "ptrtoint", "inttoptr", "bitcast", "getelementptr")
# Those that some release from 19 to 22 takes. LLVM 21 dropped `mul`.
EXPRESSION_OPCODES = (
    *CONSTANT_OPCODES, "mul", "addrspacecast", "ptrtoaddr", "extractelement", "insertelement",
    "shufflevector",
)  # fmt: skip
