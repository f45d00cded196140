"""What a sketch may use under a profile, and the operation that each of its operators becomes."""

from functools import lru_cache, partial

from difftest.generators.profile import Profile
from difftest.generators.ssa.sketch import Form
from difftest.generators.ssa.target import Ability, Target, Theme
from difftest.ir.dialect.features import FEATURE_OF_OPERATION
from difftest.model.quirks import Quirk
from difftest.model.values import Shape

# fmt: off
_SPELLINGS = {
    "arith": {
        "add": "addi", "sub": "subi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori",
        "sdiv": "divsi", "udiv": "divui", "srem": "remsi", "urem": "remui",
        "ceildivsi": "ceildivsi", "ceildivui": "ceildivui", "floordivsi": "floordivsi",
        "shl": "shli", "lshr": "shrui", "ashr": "shrsi",
        "smin": "minsi", "smax": "maxsi", "umin": "minui", "umax": "maxui",
        "uadd.with.overflow": "addui_extended", "smul.high": "mulsi_extended", "umul.high": "mului_extended",
        "icmp": "cmpi", "fcmp": "cmpf", "select": "select",
        "fadd": "addf", "fsub": "subf", "fmul": "mulf", "fdiv": "divf", "frem": "remf", "fneg": "negf",
        "minnum": "minnumf", "maxnum": "maxnumf", "minimum": "minimumf", "maximum": "maximumf",
        "zext": "extui", "sext": "extsi", "trunc": "trunci", "fpext": "extf", "fptrunc": "truncf",
        "sitofp": "sitofp", "uitofp": "uitofp", "fptosi": "fptosi", "fptoui": "fptoui", "bitcast": "bitcast",
    },
    "math": {
        "abs": "absi", "ctlz": "ctlz", "cttz": "cttz", "ctpop": "ctpop", "fabs": "absf",
        "ceil": "ceil", "floor": "floor", "round": "round", "roundeven": "roundeven", "ftrunc": "trunc",
        "sqrt": "sqrt", "fma": "fma", "copysign": "copysign",
    },
    "vector": {
        "splat": "broadcast", "extractelement": "extract", "insertelement": "insert",
        "shufflevector": "shuffle",
    },
    "memref": {"load": "load", "store": "store", "allocate": "alloc"},
    "cf": {"assume": "assert"},
}
REDUCTION_KINDS = {
    "reduce.add": "add", "reduce.mul": "mul", "reduce.and": "and", "reduce.or": "or", "reduce.xor": "xor",
    "reduce.smin": "minsi", "reduce.smax": "maxsi", "reduce.umin": "minui", "reduce.umax": "maxui",
    "reduce.fadd": "add", "reduce.fmul": "mul", "reduce.fmin": "minnumf", "reduce.fmax": "maxnumf",
    "reduce.fminimum": "minimumf", "reduce.fmaximum": "maximumf",
}
# fmt: on
MNEMONICS = {
    **{name: f"{dialect}.{word}" for dialect, words in _SPELLINGS.items() for name, word in words.items()},
    **dict.fromkeys(REDUCTION_KINDS, "vector.reduction"),
}
STRUCTURED = {Form.CHOICE: "scf.if", Form.FOR: "scf.for", Form.WHILE: "scf.while"}
_FEATURES_OF_DIALECT = {
    "arith": (),
    "func": (),
    "vector": ("vector", "vectors", "index"),
    "memref": ("memref", "index"),
}
# Each theme's weight, and the operations that it is rich in.
_THEMES = {
    Theme.PROBES: (8, ()),
    Theme.SWEEPS: (2, ()),
    Theme.LITERALS: (8, ("arith.constant",)),
    Theme.REPEATS: (3, ("arith.addi",)),
    Theme.BRANCHES: (4, ("scf.if", "cf.cond_br")),
    Theme.LOOPS: (5, ("scf.for",)),
    Theme.MEMORY: (2, ("memref.load",)),
    Theme.SMALL_FUNCTIONS: (2, ()),
    Theme.PROGRAM: (2, ()),
}
_FAVOUR = 40
_FLOAT_FEATURES = {32: "floats", 64: "floats", 16: "f16", 128: "f128"}
_FLAGS = (
    ("overflow-flags", ("add", "sub", "mul", "shl"), ("nsw", "nuw")),
    ("trunc-flags", ("trunc",), ("nsw", "nuw")),
    ("exact-flags", ("sdiv", "udiv", "lshr", "ashr"), ("exact",)),
    ("fast-math", ("fadd", "fsub", "fmul", "fdiv", "fneg"), ("nnan", "ninf", "nsz", "reassoc")),
    ("fast-math", ("fcmp", "minimum", "maximum"), ("nnan", "ninf")),
)


def allows(profile: Profile, *mnemonics: str) -> bool:
    dialects = (mnemonic.partition(".")[0] for mnemonic in mnemonics)
    features = (feature for dialect in dialects for feature in _FEATURES_OF_DIALECT.get(dialect, (dialect,)))
    own = filter(None, map(FEATURE_OF_OPERATION.get, mnemonics))
    return profile.features.issuperset((*features, *own)) and profile.avoid.isdisjoint(mnemonics)


def allows_branches(profile: Profile) -> bool:
    return allows(profile, "cf.br", "cf.cond_br")


def allows_index_switch(profile: Profile) -> bool:
    return "index" in profile.features and allows(profile, "scf.index_switch", "arith.index_cast")


@lru_cache(maxsize=64)
def target_for(profile: Profile) -> Target:
    features = profile.features
    operators = {name for name, mnemonic in MNEMONICS.items() if allows(profile, mnemonic)}
    if not allows(profile, "memref.get_global", "memref.global", "memref.load", "memref.store"):
        operators -= {"load", "store", "allocate"}
    forms = {form for form, mnemonic in STRUCTURED.items() if allows(profile, mnemonic)}
    abilities = {
        Ability.ODD_WIDTHS: "odd-widths" in features,
        Ability.WIDE_INTEGERS: "wide-integers" in features,
        # Guards compare and select lane by lane.
        Ability.VECTORS: "mixed-vectors" in features
        and operators >= {"splat", "extractelement", "shufflevector"},
        Ability.UNORDERED_COMPARES: True,
        Ability.SWITCHES: allows_branches(profile) or allows_index_switch(profile),
        Ability.UNSIGNED_FOR: "unsigned-loops" in features,
        Ability.SEVERAL_RESULTS: True,
        Ability.CALLS: allows(profile, "func.call"),
        Ability.HOST_CALLS: allows(profile, "func.call") and "host-calls" in features,
    }
    return Target(
        operators=frozenset(operators),
        favoured=frozenset(name for name in operators if MNEMONICS[name] in profile.favour),
        abilities=frozenset(ability for ability, holds in abilities.items() if holds),
        forms=frozenset(Form if allows_branches(profile) else forms if Form.CHOICE in forms else ()),
        float_widths=tuple(width for width, name in _FLOAT_FEATURES.items() if features >= {name, "floats"}),
        flags={name: flags for feature, names, flags in _FLAGS if feature in features for name in names},
        accepts=partial(_accepts, profile),
        stray_poison=0.1,
        special_floats=0.1 if Quirk.HEX_FLOATS in profile.quirks else 1,
        themes={
            theme: weight * (_FAVOUR if profile.favour.intersection(mnemonics) else 1)
            for theme, (weight, mnemonics) in _THEMES.items()
        },
        block_share=0,
        movable_share=0.45,
        for_weight=60 if "scf.for" in profile.favour else 20,
    )


def _accepts(profile: Profile, name: str, source: Shape, result: Shape) -> bool:
    if name in ("load", "store"):
        same_lanes = (source.kind, source.lane_bits) == (result.kind, result.lane_bits)
        return same_lanes and (result.lanes is None or allows(profile, f"vector.{name}"))
    if name == "bitcast" and source.lanes != result.lanes:
        return None not in (source.lanes, result.lanes) and allows(profile, "vector.bitcast")
    return True
