"""The operators that a sketch computes with. Each IR's grammar says which of them it has."""

from collections.abc import Iterator
from typing import NamedTuple

from difftest.ir.machine.instructions import INSTRUCTIONS
from difftest.ir.machine.intrinsics import ROWS
from difftest.model.values import Kind

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
ORDERED_PREDICATES = ("oeq", "one", "olt", "ole", "ogt", "oge")
UNORDERED_PREDICATES = ("ueq", "une", "ult", "ule", "ugt", "uge", "ord", "uno", "true", "false")
OPPOSITES = {"slt": "sge", "sle": "sgt", "ult": "uge", "ule": "ugt", "ne": "eq"}
OPPOSITES |= {opposite: predicate for predicate, opposite in OPPOSITES.items()}

SHIFTS = frozenset(("shl", "lshr", "ashr", "sshl.sat", "ushl.sat"))
SIGNED_DIVISIONS = frozenset(("sdiv", "srem", "ceildivsi", "floordivsi"))
DIVISIONS = SIGNED_DIVISIONS | {"udiv", "urem", "ceildivui"}
# The second operand of these is an index, below the operation's one number.
INDEXED = frozenset(("load", "store", "slice", "atomicrmw", "cmpxchg", "extractelement", "insertelement")) | {
    f"masked.{access}" for access in ("load", "store", "gather", "scatter")
}


class Operator(NamedTuple):
    name: str
    group: str  # a swarm takes or leaves a group as a whole, and then thins it out
    kind: Kind | None  # of the operands; None for either
    signature: str  # how the shapes of its operands and result go together
    weight: int


# How many cases in a hundred use each group. What old releases often fail to compile is rare, since one
# crash hides the rest of its module.
GROUP_SHARES = {
    "basic": 100,
    "division": 45,
    "extremes": 45,
    "bits": 45,
    "funnels": 40,
    "overflow": 45,
    "saturation": 35,
    "rounding": 50,
    "signs": 60,
    "float extremes": 50,
    "ieee extremes": 30,
    "library": 20,
    "float parts": 15,
}

_INT, _FLOAT = Kind.INT, Kind.FLOAT
# fmt: off
_ROWS = (
    ("basic", _INT, "binary", 4, "add sub and or xor"),
    ("basic", _INT, "binary", 3, "mul shl lshr ashr"),
    ("basic", _INT, "compare", 8, "icmp"),
    ("basic", _INT, "wider", 4, "zext sext"),
    ("basic", _INT, "narrower", 5, "trunc"),
    ("basic", _INT, "to float", 2, "sitofp uitofp"),
    ("basic", None, "select", 6, "select"),
    ("basic", None, "bitcast", 3, "bitcast"),
    ("basic", None, "unary", 1, "freeze"),
    ("division", _INT, "binary", 3, "sdiv udiv srem urem ceildivsi ceildivui floordivsi"),
    ("extremes", _INT, "binary", 2, "smin smax umin umax"),
    ("extremes", _INT, "unary", 3, "abs"),
    ("extremes", _INT, "order", 1, "scmp ucmp"),
    ("bits", _INT, "unary", 3, "ctpop ctlz cttz bswap bitreverse"),
    ("funnels", _INT, "funnel", 6, "fshl fshr"),
    ("overflow", _INT, "overflow", 3, "sadd.with.overflow uadd.with.overflow ssub.with.overflow "
                                      "usub.with.overflow smul.with.overflow umul.with.overflow"),
    ("overflow", _INT, "product", 2, "smul.high umul.high"),
    ("saturation", _INT, "binary", 3, "sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat"),

    ("basic", _FLOAT, "binary", 4, "fadd fsub fmul fdiv"),
    ("basic", _FLOAT, "unary", 2, "fneg"),
    ("basic", _FLOAT, "compare", 8, "fcmp"),
    ("basic", _FLOAT, "wider", 2, "fpext"),
    ("basic", _FLOAT, "narrower", 2, "fptrunc"),
    ("basic", _FLOAT, "to integer", 2, "fptosi fptoui"),
    ("saturation", _FLOAT, "to integer", 3, "fptosi.sat fptoui.sat"),
    ("rounding", _FLOAT, "unary", 1, "floor ceil ftrunc round roundeven rint nearbyint sqrt"),
    ("signs", _FLOAT, "unary", 3, "fabs"),
    ("signs", _FLOAT, "binary", 3, "copysign"),
    ("float extremes", _FLOAT, "binary", 3, "minnum maxnum"),
    ("ieee extremes", _FLOAT, "binary", 3, "minimum maximum minimumnum maximumnum"),
    ("library", _FLOAT, "binary", 3, "frem"),
    ("library", _FLOAT, "ternary", 2, "fma fmuladd"),
    ("library", _FLOAT, "to long", 1, "lround llround lrint llrint"),
    ("float parts", _FLOAT, "classify", 6, "is.fpclass"),
    ("float parts", _FLOAT, "scale", 2, "ldexp"),
    ("float parts", _FLOAT, "unary", 1, "canonicalize frexp"),

    ("basic", None, "extract", 3, "extractelement"),
    ("basic", None, "insert", 3, "insertelement"),
    ("basic", None, "shuffle", 6, "shufflevector"),
    ("basic", None, "splat", 2, "splat"),
    ("basic", _INT, "reduce", 1, "reduce.add reduce.mul reduce.and reduce.or reduce.xor"),
    ("extremes", _INT, "reduce", 1, "reduce.smin reduce.smax reduce.umin reduce.umax"),
    ("basic", _FLOAT, "reduce", 1, "reduce.fadd reduce.fmul"),
    ("float extremes", _FLOAT, "reduce", 1, "reduce.fmin reduce.fmax"),
    ("ieee extremes", _FLOAT, "reduce", 1, "reduce.fminimum reduce.fmaximum"),
)
# fmt: on

_TUNED = {
    name: Operator(name, group, kind, signature, weight)
    for group, kind, signature, weight, names in _ROWS
    for name in names.split()
}
# An intrinsic from T to T that is not listed above is drawn too. Its feature gives it a group.
_GROUP_OF_FEATURE = {
    "bit_intrinsics": "bits",
    "minmax_intrinsics": "extremes",
    "saturating_intrinsics": "saturation",
    "float_intrinsics": "library",
    "newer_float_intrinsics": "float parts",
}
_UNIFORM_SIGNATURES = {1: "unary", 2: "binary", 3: "ternary"}
_RESPELLED = {"ftrunc": "llvm.trunc", "smul.high": "smul_lohi", "umul.high": "umul_lohi"}


def _mnemonic(name: str) -> str:
    if name in _RESPELLED or name in INSTRUCTIONS or name == "splat":
        return _RESPELLED.get(name, name)
    return f"llvm.vector.{name}" if name.startswith("reduce.") else f"llvm.{name}"


def _from_rows() -> Iterator[Operator]:
    listed = set(map(_mnemonic, _TUNED))
    for name, row in ROWS.items():
        slots = [slot for at, slot in enumerate(row.params) if at not in row.immediates]
        is_uniform = {*slots, row.result} == {"T"} and row.domains[0] in ("int", "float")
        if is_uniform and row.feature in _GROUP_OF_FEATURE and f"llvm.{name}" not in listed:
            kind = _INT if row.domains[0] == "int" else _FLOAT
            yield Operator(name, _GROUP_OF_FEATURE[row.feature], kind, _UNIFORM_SIGNATURES[len(slots)], 2)


FROM_ROWS = {operator.name: operator for operator in _from_rows()}
OPERATORS = _TUNED | FROM_ROWS
MACHINE_MNEMONICS = {name: _mnemonic(name) for name in OPERATORS}  # what the machine calls each
CAST_SIGNATURES = frozenset(("wider", "narrower", "to float", "to integer"))
LANE_SIGNATURES = frozenset(("extract", "insert", "shuffle", "reduce"))  # these take only vectors
