"""The operations of arith, math and vector that say the same as one of LLVM's, for both lowerings.

The dialects' declarations say this too. It is written again here so that the two can be checked against each
other.
"""

# fmt: off
OF_OPCODE = {opcode: f"arith.{name}" for opcode, name in {
    "add": "addi", "sub": "subi", "mul": "muli", "sdiv": "divsi", "udiv": "divui", "srem": "remsi",
    "urem": "remui", "and": "andi", "or": "ori", "xor": "xori",
    "shl": "shli", "lshr": "shrui", "ashr": "shrsi",
    "fadd": "addf", "fsub": "subf", "fmul": "mulf", "fdiv": "divf", "frem": "remf",
    "trunc": "trunci", "sext": "extsi", "zext": "extui", "fptrunc": "truncf", "fpext": "extf",
    **{name: name for name in ("sitofp", "uitofp", "fptosi", "fptoui", "bitcast")},
}.items()}
# None of these operations has the intrinsic's literal argument, which only adds poison.
OF_INTRINSIC = {
    "smin": "arith.minsi", "smax": "arith.maxsi", "umin": "arith.minui", "umax": "arith.maxui",
    "minnum": "arith.minnumf", "maxnum": "arith.maxnumf",
    "minimum": "arith.minimumf", "maximum": "arith.maximumf",
    "abs": "math.absi", "fabs": "math.absf",
    **{name: f"math.{name}" for name in ("ctpop", "ctlz", "cttz", "sqrt", "copysign", "fma")},
    **{name: f"math.{name}" for name in ("floor", "ceil", "trunc", "round", "roundeven")},
}
# The kind of `vector.reduction` for each `llvm.vector.reduce`.
OF_REDUCTION = {
    "add": "add", "mul": "mul", "and": "and", "or": "or", "xor": "xor",
    "smin": "minsi", "smax": "maxsi", "umin": "minui", "umax": "maxui",
    "fadd": "add", "fmul": "mul", "fmin": "minnumf", "fmax": "maxnumf",
    "fminimum": "minimumf", "fmaximum": "maximumf",
}
# fmt: on
