"""What a sketch may use under a profile, and the operation that each of its operators becomes."""

from functools import lru_cache, partial

from difftest.generators.profile import Profile
from difftest.generators.ssa.grammar import Ability, Grammar
from difftest.generators.ssa.operators import MACHINE_MNEMONICS
from difftest.generators.ssa.sketch import Structure
from difftest.ir.dialect.dialects import arith, math
from difftest.ir.dialect.dialects.common import SameAs
from difftest.ir.dialect.features import FEATURE_OF_OPERATION
from difftest.lowerings import counterparts
from difftest.model.quirks import Quirk
from difftest.model.values import Shape

# The operation that is declared to mean each of the machine's.
_DECLARED = {
    definition.meaning.mnemonic: definition.name
    for definition in (*arith.DIALECT.operations, *math.DIALECT.operations)
    if isinstance(definition.meaning, SameAs)
}
REDUCTION_KINDS = {f"reduce.{name}": kind for name, kind in counterparts.OF_REDUCTION.items()}
# fmt: off
MNEMONICS = {
    **{name: _DECLARED[meaning] for name, meaning in MACHINE_MNEMONICS.items() if meaning in _DECLARED},
    **dict.fromkeys(REDUCTION_KINDS, "vector.reduction"),
    "select": "arith.select", "assume": "cf.assert",
    "splat": "vector.broadcast", "shufflevector": "vector.shuffle",
    "extractelement": "vector.extract", "insertelement": "vector.insert",
    "load": "memref.load", "store": "memref.store", "allocate": "memref.alloc",
}
# fmt: on
STRUCTURED = {Structure.CHOICE: "scf.if", Structure.FOR: "scf.for", Structure.WHILE: "scf.while"}
_FEATURES_OF_DIALECT = {
    "arith": (),
    "func": (),
    "vector": ("vector", "vectors", "index"),
    "memref": ("memref", "index"),
}
# Each theme's weight, and the operations that it is rich in.
_THEMES = {
    "peepholes": (8, ()),
    "sweeps": (2, ()),
    "chains": (2, ()),
    "tricks": (1, ()),
    "vectors": (1, ()),
    "literals": (8, ("arith.constant",)),
    "repeats": (3, ("arith.addi",)),
    "branches.any": (4, ("scf.if", "cf.cond_br")),
    "branches": (1, ("scf.if", "cf.cond_br")),
    "loops.any": (5, ("scf.for",)),
    "loops": (4, ("scf.for",)),
    "loops.promotions": (1, ("memref.load",)),
    "memory.any": (1, ("memref.load",)),
    "memory": (1, ("memref.load",)),
    "calls": (1, ("func.call",)),
    "programs": (3, ()),
    "programs.unoptimised": (1, ()),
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
def grammar_for(profile: Profile) -> Grammar:
    features = profile.features
    operators = {name for name, mnemonic in MNEMONICS.items() if allows(profile, mnemonic)}
    if not allows(profile, "memref.get_global", "memref.global", "memref.load", "memref.store"):
        operators -= {"load", "store", "allocate"}
    structures = {structure for structure, mnemonic in STRUCTURED.items() if allows(profile, mnemonic)}
    abilities = {
        Ability.ODD_WIDTHS: "odd-widths" in features,
        Ability.WIDE_INTEGERS: "wide-integers" in features,
        # Guards compare and select lane by lane.
        Ability.VECTORS: "mixed-vectors" in features
        and operators >= {"splat", "extractelement", "shufflevector"},
        Ability.C_FLOATS: "floats" in features,
        Ability.UNORDERED_COMPARES: True,
        Ability.SWITCHES: allows_branches(profile) or allows_index_switch(profile),
        Ability.UNSIGNED_FOR: "unsigned-loops" in features,
        Ability.SEVERAL_RESULTS: True,
        Ability.CALLS: allows(profile, "func.call"),
        Ability.HOST_CALLS: allows(profile, "func.call") and "host-calls" in features,
    }
    return Grammar(
        operators=frozenset(operators),
        favoured=frozenset(name for name in operators if MNEMONICS[name] in profile.favour),
        abilities=frozenset(ability for ability, holds in abilities.items() if holds),
        structures=frozenset(
            Structure if allows_branches(profile) else structures if Structure.CHOICE in structures else ()
        ),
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
