"""What a sketch may use so that its LLVM module keeps to a profile."""

from functools import lru_cache, partial

from difftest.generators.profile import Profile
from difftest.generators.ssa.grammar import Ability, Grammar
from difftest.generators.ssa.memory import NEWER_UPDATES
from difftest.generators.ssa.operators import DIVISIONS, LANE_SIGNATURES, MACHINE_MNEMONICS, OPERATORS
from difftest.generators.ssa.sketch import Structure
from difftest.ir.llvm.intrinsics import INTRINSICS
from difftest.ir.llvm.opcodes import CASTS, FLAGS, OPCODES
from difftest.model.quirks import Quirk
from difftest.model.values import Kind, Shape

_WIDEST_NATIVE_DIVISION = 128
# The sketch's operators that are intrinsics, and their names as such.
INTRINSIC_OF = {
    **{name: it.removeprefix("llvm.") for name, it in MACHINE_MNEMONICS.items() if it.startswith("llvm.")},
    **{name: name for name in INTRINSICS if name.startswith("masked.")},
    "align": "ptrmask",
    "assume": "assume",
    "copy": "memmove",
    "fill": "memset",
}
# The sketch's other operators: an instruction that each becomes, and the features that it needs.
_INSTRUCTIONS: dict[str, tuple[str, tuple[str, ...]]] = {
    **{
        name: (name, ("vectors",) * (row.signature in LANE_SIGNATURES))
        for name, row in OPERATORS.items()
        if name in OPCODES
    },
    **{name: (name, ()) for name in ("load", "store")},
    **dict.fromkeys(NEWER_UPDATES, ("atomicrmw", ("atomics", "newer_atomics"))),
    "atomicrmw": ("atomicrmw", ("atomics",)),
    "cmpxchg": ("cmpxchg", ("atomics", "aggregates", "structs")),
    "allocate": ("alloca", ()),
    "distance": ("ptrtoint", ()),
    "freeze": ("freeze", ("freeze",)),
    "splat": ("shufflevector", ("vectors",)),
}
_ALSO_NEEDED = {
    **{
        name: ("aggregates", "structs")
        for name in INTRINSIC_OF
        if name.endswith("overflow") or name == "frexp"
    },
    **dict.fromkeys(("masked.load", "masked.store"), ("vectors",)),
    **dict.fromkeys(("masked.gather", "masked.scatter"), ("vectors", "pointer_vectors")),
}
_ABILITIES = {
    Ability.ODD_WIDTHS: ("odd_widths",),
    Ability.WIDE_INTEGERS: ("wide_integers",),
    Ability.C_FLOATS: ("floats",),
    Ability.VECTORS: ("vectors",),
    Ability.UNORDERED_COMPARES: ("unordered_compares",),
    Ability.SWITCHES: ("switch",),
    Ability.SEVERAL_RESULTS: ("aggregates", "structs"),
    Ability.HOST_CALLS: ("host_calls",),
    Ability.UNSIGNED_FOR: (),
    Ability.CALLS: (),
    Ability.POINTERS: (),
    Ability.VIEWS: ("unaligned",),
    Ability.COPIED_ARGUMENTS: ("attributes",),
    Ability.CONSTRUCTORS: ("constructors", "structs"),
    Ability.LIBRARY: ("libc",),
}
_THEMES = {
    "peepholes": 19,
    "sweeps": 8,
    "chains": 6,
    "tricks": 1,
    "literals": 1,
    "repeats": 1,
    "vectors": 2,
    "branches": 4,
    "loops": 25,
    "memory": 17,
    "lanes": 5,
    "calls": 10,
    "programs": 2,
}
_FLOAT_FEATURES = {32: "floats", 64: "floats", 16: "half", 128: "fp128"}
# Those that need no call of the C library on fp128.
_QUAD_OPERATORS = frozenset(
    ("fadd", "fsub", "fmul", "fdiv", "fneg", "fabs", "copysign", "fcmp", "select", "freeze", *CASTS)
)
_FAST_MATH_INTRINSICS = ("sqrt", "fabs", "minnum", "maxnum", "minimum", "maximum", "fma", "floor", "copysign")


@lru_cache(maxsize=64)
def grammar_for(profile: Profile) -> Grammar:
    features = profile.features
    needs = dict(_INSTRUCTIONS)
    for name, intrinsic in INTRINSIC_OF.items():
        needs[name] = f"llvm.{intrinsic}", (INTRINSICS[intrinsic].feature, *_ALSO_NEEDED.get(name, ()))
    abilities = {ability for ability, needed in _ABILITIES.items() if features.issuperset(needed)}
    if "switch" in profile.avoid:
        abilities.discard(Ability.SWITCHES)
    if profile.worlds:
        abilities.add(Ability.WORLDS)
    return Grammar(
        operators=frozenset(
            name
            for name, (mnemonic, needed) in needs.items()
            if features.issuperset(needed) and mnemonic not in profile.avoid
        ),
        favoured=frozenset(name for name, (mnemonic, _) in needs.items() if mnemonic in profile.favour),
        abilities=frozenset(abilities),
        structures=frozenset(Structure),
        float_widths=tuple(width for width, name in _FLOAT_FEATURES.items() if features >= {name, "floats"}),
        flags=_flags(features),
        accepts=partial(_accepts, profile),
        stray_poison=0.8,
        special_floats=1,
        themes=_THEMES,
        block_share=0.7,  # FastISel gives up on a whole block for one instruction that it cannot select
        movable_share=0.12,
        for_weight=3,
        spares_x87=Quirk.X87_RESULTS in profile.quirks,
    )


def _flags(features: frozenset[str]) -> dict[str, tuple[str, ...]]:
    rows = (
        ("poison_flags", ("add", "sub", "mul", "shl", "sdiv", "udiv", "lshr", "ashr")),
        ("disjoint", ("or",)),
        ("nneg", ("zext", "uitofp")),
        ("samesign", ("icmp",)),
        ("trunc_flags", ("trunc",)),
        ("fast_math", ("fadd", "fsub", "fmul", "fdiv", "frem", "fneg")),
    )
    flags = {name: FLAGS[name] for feature, names in rows if feature in features for name in names}
    if "fast_math" in features:
        flags |= dict.fromkeys((*_FAST_MATH_INTRINSICS, "fcmp"), ("nnan", "ninf"))
    return flags | dict.fromkeys(("abs", "ctlz", "cttz"), ("poison",))


def _accepts(profile: Profile, name: str, source: Shape, result: Shape) -> bool:
    features = profile.features
    if name in ("load", "store"):
        return source == result or "unaligned" in features
    if name == "bswap":
        return INTRINSICS[name].is_defined_for([source])
    shapes = (source, result)
    floats = [shape.lane_bits for shape in shapes if shape.kind is Kind.FLOAT]
    is_wide = any(shape.kind is Kind.INT and shape.lane_bits > 64 for shape in shapes)
    if Quirk.WIDE_FLOAT_CALLS in profile.quirks and floats and is_wide and name != "bitcast":
        return False
    if Quirk.RARE_FLOAT_CALLS in profile.quirks:
        if 128 in floats and name not in _QUAD_OPERATORS:
            return False
        if 16 in floats and name in OPERATORS and OPERATORS[name].signature == "to long":
            return False
    if max(source.lane_bits, result.lane_bits) <= _WIDEST_NATIVE_DIVISION or "wide_division" in features:
        return True
    return name not in DIVISIONS and (not floats or name == "bitcast")
