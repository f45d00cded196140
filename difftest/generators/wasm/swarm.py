"""What one case is about. Each uses a small random part of everything, so that rare pairs meet often."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from difftest.generators.idioms import Idiom, all_idioms, draw_alphabet, draw_identities
from difftest.generators.idioms.table import IDIOMS
from difftest.generators.profile import Profile
from difftest.generators.wasm.catalog import STRICT_OPCODES, VECTOR_VIEWS, Opcode, holder, lane_prefix
from difftest.ir.wasm import F32, F64, I32, I64, OPERATORS, V128, NumType, shape_of
from difftest.model.choices import Choices
from difftest.model.quirks import Quirk
from difftest.model.values import Kind, Shape


class Topic(Enum):
    """A group of rules that a case takes or leaves."""

    ALWAYS = auto()
    VARIABLES = auto()
    OPERATORS = auto()
    CONSTANTS = auto()
    IDIOMS = auto()
    IDENTITIES = auto()
    ALGEBRA = auto()
    SHUFFLES = auto()
    RELAXED = auto()
    CARRIES = auto()
    MEMORY = auto()
    LAST_BYTES = auto()  # of a memory
    BULK = auto()
    ATOMICS = auto()
    GLOBALS = auto()
    BRANCHES = auto()
    LOOPS = auto()
    CALLS = auto()
    PRESSURE = auto()
    PILES = auto()
    TABLES = auto()
    REFERENCES = auto()
    HEAP = auto()
    CONSTANT_OBJECTS = auto()  # made in constant expressions
    EXTERNAL_OBJECTS = auto()  # behind an externref
    SMALL_INTEGERS = auto()  # i31
    COLLECTION = auto()
    SMALL_LITTER = auto()  # brings on a collection by the number of objects, not by their size
    EXCEPTIONS = auto()


class AddressForm(Enum):
    """Arithmetic that an engine may fold into an access."""

    SUM = auto()
    RESIZED = auto()
    SCALED = auto()


class Sink(Enum):
    MEMORY = auto()
    GLOBAL = auto()
    CHECKSUM = auto()
    HOST = auto()


class _Subject(NamedTuple):
    """What a dense case is about."""

    topics: dict[Topic, int]
    needs: frozenset[str] = frozenset()  # features
    likes: tuple[str, ...] = ()  # features that it takes more often than other cases do
    operator_counts: tuple[int, ...] = (8, 16, 30, 200, 200)
    most_packing: int = 1000  # a small subject is soon exhausted


# fmt: off
# How often a case takes a feature, and the features that its use rests on.
_FEATURES: dict[str, tuple[float, tuple[str, ...]]] = {
    "sign_extension": (0.9, ()),
    "saturating_float_to_int": (0.9, ()),
    "multi_value": (0.7, ()),
    "simd": (0.36, ()),
    "relaxed_simd": (0.1, ("simd",)),
    "memory64": (0.2, ()),
    "multi_memory": (0.15, ()),
    "extended_const": (0.25, ()),
    "threads": (0.08, ()),
    "bulk_memory": (0.5, ()),
    "wide_arithmetic": (0.08, ()),
}
_PROGRAM_FEATURES: dict[str, tuple[float, tuple[str, ...]]] = {
    "reference_types": (0.4, ("bulk_memory",)),
    "function_references": (0.12, ("reference_types", "bulk_memory")),
    "gc": (0.33, ("function_references", "reference_types", "bulk_memory")),
    "tail_call": (0.3, ()),
    "exceptions": (0.2, ()),
    "legacy_exceptions": (0.15, ("exceptions",)),
    "memory_control": (0.08, ()),
    "shared_everything_threads": (0.1, ()),
}
# How often a program takes a topic, and the features of which it needs one.
_TOPICS: dict[Topic, tuple[float, tuple[str, ...]]] = {
    Topic.VARIABLES: (0.9, ()),
    Topic.IDIOMS: (0.25, ()),
    Topic.MEMORY: (0.5, ()),
    Topic.LAST_BYTES: (0.15, ()),
    Topic.BULK: (0.35, ()),
    Topic.ATOMICS: (1, ("threads", "shared_everything_threads")),
    Topic.CARRIES: (1, ("wide_arithmetic",)),
    Topic.GLOBALS: (0.35, ()),
    Topic.BRANCHES: (0.65, ()),
    Topic.LOOPS: (0.45, ()),
    Topic.CALLS: (0.55, ()),
    Topic.PRESSURE: (0.2, ()),
    Topic.PILES: (0.15, ()),
    Topic.TABLES: (0.35, ()),
    Topic.REFERENCES: (0.5, ("reference_types",)),
    Topic.HEAP: (1, ("gc",)),
    Topic.CONSTANT_OBJECTS: (0.5, ("gc",)),
    Topic.EXTERNAL_OBJECTS: (0.35, ("gc",)),
    Topic.SMALL_INTEGERS: (0.55, ("gc",)),
    Topic.COLLECTION: (0.42, ("gc",)),
    Topic.SMALL_LITTER: (0.3, ("gc",)),
    Topic.EXCEPTIONS: (1, ("exceptions",)),
}
# The weights of a subject's topics dwarf those of the rules that every case has.
_SWEEP = _Subject(
    {Topic.OPERATORS: 60, Topic.MEMORY: 6, Topic.ATOMICS: 6}, likes=tuple(_FEATURES), operator_counts=(1000,)
)
_SUBJECTS = {
    "operators": (_Subject({Topic.OPERATORS: 60}), 17),
    "constants": (_Subject({Topic.CONSTANTS: 60}, operator_counts=(200,), most_packing=10), 12),
    "idioms": (_Subject({Topic.IDIOMS: 60}), 33),
    "identities": (_Subject({Topic.IDENTITIES: 60}, likes=("simd",), most_packing=15), 20),
    "algebra": (_Subject({Topic.ALGEBRA: 60}), 7),
    "sweep": (_SWEEP, 7),
    # A wrong trap hides what comes after it, and an engine may have several. So these cases are narrow.
    "traps": (
        _Subject({Topic.OPERATORS: 60, Topic.LAST_BYTES: 5}, operator_counts=(2, 3, 6, 12), most_packing=3),
        20,
    ),
    "memory": (_Subject({Topic.MEMORY: 20, Topic.BULK: 3}, most_packing=6), 6),
    "atomics": (_Subject({Topic.ATOMICS: 30, Topic.MEMORY: 3}, frozenset({"threads"}), most_packing=6), 6),
    "shuffles": (_Subject({Topic.SHUFFLES: 30, Topic.OPERATORS: 10}, frozenset({"simd"}), most_packing=7), 3),
    "relaxed": (_Subject({Topic.RELAXED: 20}, frozenset({"simd", "relaxed_simd"}), most_packing=3), 3),
    "carries": (_Subject({Topic.CARRIES: 20}, frozenset({"wide_arithmetic"}), most_packing=4), 3),
}
_DENSE_SIZES = (0.5, 1, 1, 1.5)  # in typical sizes
_PROGRAM_SIZES = (0.3, 0.6, 0.6, 1, 1, 1, 1.2, 2.2)
# fmt: on
_DENSE_SHARE = 0.6
_STRESS = 6  # the weight of the topic that a kind of program is named for
_PROGRAM_WEIGHT = 4  # of each such kind, beside the weights of the subjects
_ON_ROWS = {Topic.IDIOMS, Topic.ALGEBRA}
_MIXERS = (("i64.rotl", "i64.rotr", "i64.mul"), ("i64.add", "i64.sub", "i64.xor"))
_FOR_EXCEPTION_REFERENCES = {"reference_types", "bulk_memory", "multi_value"}
_SCALAR_MIXES = ((I32,), (I32, I64), (I64,), (I32, I64), (F32,), (F64,), (F32, F64), (I32, F32), (I64, F64))
_SCALARS = (I32, I64, F32, F64)


class Swarm:
    """A dense case is a long line of small, independent peepholes. Any other is a structured program."""

    def __init__(self, choices: Choices, profile: Profile) -> None:
        if profile.kind:
            subject, stressed = _kinds(profile.features)[profile.kind][:2]
        else:
            is_dense, stressed = not choices.chance(1 - _DENSE_SHARE), None
            subjects = [entry for entry in _SUBJECTS.values() if entry[0].needs <= profile.features]
            subject = choices.weighted(subjects) if is_dense else None
        self.is_dense = subject is not None
        self.features = _draw_features(choices, profile.features, subject)
        self.features |= _features_for(stressed, profile.features) or frozenset()
        self.operators = _allowed_operators(self.features, profile.avoid)
        self.topics = self._dense_topics(choices, subject) if subject else self._draw_topics(choices)
        self.topics |= {stressed: _STRESS} if stressed else {}
        self.shares_globals = "mutable_globals" in profile.features
        self.has_host = "import" not in profile.avoid
        self.mixes_exceptions = Quirk.MIXED_EXCEPTIONS not in profile.quirks
        packing = min(profile.packing, subject.most_packing) if subject else 1
        self.size = int(profile.size * packing * choices.pick(_DENSE_SIZES if subject else _PROGRAM_SIZES))
        if Topic.LAST_BYTES in self.topics and choices.chance(0.6):
            self.operators -= {"select"}  # which otherwise is in every case, whatever its other operators

        self.views = self._all_views() if subject is _SWEEP else self._draw_views(choices)
        self.types: Sequence[NumType] = [holder(view) for view in self.views]
        self.opcodes = self._draw_opcodes(choices, subject.operator_counts if subject else (4, 8, 12, 24, 60))
        self.opcodes_of: dict[NumType, list[Opcode]] = {type_: [] for type_ in NumType}
        for opcode in self.opcodes:
            self.opcodes_of[opcode.row.results[0]].append(opcode)
        kinds = dict.fromkeys(view.kind for view in self.views)
        self.idioms = {kind: _draw_idioms(choices, kind) for kind in (Kind.INT, Kind.FLOAT)}
        self.identities = [draw_identities(choices) for _ in range(4 * (Topic.IDENTITIES in self.topics))]
        self.alphabets = {kind: draw_alphabet(choices, on_floats=kind is Kind.FLOAT) for kind in kinds}
        # What stirs a checksum, and what adds to it.
        self.mixers = [next(filter(self.has, names), names[0]) for names in _MIXERS]

        self.depth = 1 if self.is_dense else choices.pick((2, 2, 3))
        self.omission_chance = 0 if self.is_dense else choices.pick((0, 0.25, 0.5))
        self.literal_chance = choices.pick((0.3, 0.15, 0.5))
        self.splat_chance = choices.pick((0, 0.3))
        self.load_chance = choices.pick((0.1, 0.25, 0.5)) if Topic.MEMORY in self.topics else 0
        self.address_forms = [form for form in AddressForm if choices.chance(0.3)]
        self.reuse_chance = 0 if self.is_dense else choices.pick((0, 0.1, 0.25))
        self.use_chance = choices.pick((0, 0.15, 0.15, 0.6))  # of a further user, before a result is shown
        self.risks = choices.pick((0, 0, 1, 1, 2, 3))  # how many places in each export may trap
        self.sinks = [Sink.MEMORY] if self.is_dense else choices.sample(Sink, choices.between(1, 2))

    def _dense_topics(self, choices: Choices, subject: _Subject) -> dict[Topic, int]:
        topics = {Topic.ALWAYS: 1, **subject.topics}
        if choices.chance(0.4 if Topic.MEMORY in topics else 0.12):
            topics.setdefault(Topic.LAST_BYTES, 1)
        if choices.chance(0.2):
            topics[Topic.PILES] = 12
        return topics

    def _draw_topics(self, choices: Choices) -> dict[Topic, int]:
        """The topics that a program takes, and the weight of each."""
        topics = {Topic.ALWAYS: 1}
        for topic, (chance, features) in _TOPICS.items():
            if (not features or self.features.intersection(features)) and choices.chance(chance):
                topics[topic] = choices.pick((1, 1, 3))
        if "function_references" in self.features:
            topics.setdefault(Topic.REFERENCES, 1)
        if "tail_call" in self.features:
            topics.setdefault(Topic.CALLS, 1)
        return topics

    def _all_views(self) -> list[Shape]:
        return [*map(shape_of, _SCALARS), *(VECTOR_VIEWS if "simd" in self.features else ())]

    def _draw_views(self, choices: Choices) -> list[Shape]:
        """The shapes that most of the case computes on."""
        scalars = [shape_of(type_) for type_ in choices.pick((*_SCALAR_MIXES, _SCALARS))]
        lanes = VECTOR_VIEWS
        if Topic.CONSTANTS in self.topics:
            scalars = [*map(shape_of, _SCALARS)]
        elif Topic.LAST_BYTES in self.topics and self.is_dense and choices.chance(0.5):
            scalars = [shape_of(choices.pick((F32, F64)))]  # whose registers are wider than they are
        if Topic.IDENTITIES in self.topics or (self.topics.keys() & _ON_ROWS and choices.chance(0.6)):
            # Most rows are on integers. To Cranelift a plain v128 has byte lanes, and some rules need those.
            scalars = choices.sample(map(shape_of, (I32, I64)), choices.between(1, 2))
            lanes = (*VECTOR_VIEWS[:1] * 2, *(view for view in VECTOR_VIEWS if view.kind is Kind.INT))
        if "simd" not in self.features:
            return scalars
        vectors = choices.sample(lanes, choices.between(1, 3))
        return vectors + scalars[: choices.chance(0.2) if self.is_dense else choices.below(3)]

    def _draw_opcodes(self, choices: Choices, counts: Sequence[int]) -> list[Opcode]:
        fitting = [opcode for view in self.views for opcode in _OPCODES_ON[view] if self.has(opcode.row.name)]
        if Topic.CONSTANTS in self.topics:
            fitting = [opcode for opcode in fitting if len(opcode.views) == 2]
        return choices.sample(dict.fromkeys(fitting), choices.pick(counts))

    def has(self, operator: str) -> bool:
        return operator in self.operators


def _opcodes_on(view: Shape) -> tuple[Opcode, ...]:
    """Those that read such a value, and for a vector also those that make one or take any."""
    if view.lanes is None:
        return tuple(
            opcode for opcode in STRICT_OPCODES if opcode.views[0] == view and V128 not in opcode.row.results
        )
    prefixes = ("v128.", "i8x16.shuffle", lane_prefix(view))
    return tuple(
        opcode for opcode in STRICT_OPCODES if opcode.views[0] == view or opcode.row.name.startswith(prefixes)
    )


_OPCODES_ON = {view: _opcodes_on(view) for view in (*map(shape_of, _SCALARS), *VECTOR_VIEWS)}


def with_prerequisites(features: Iterable[str]) -> frozenset[str]:
    """The features, and those without which the generator cannot use them."""
    needs = {name: needed for name, (_, needed) in (_FEATURES | _PROGRAM_FEATURES).items()}
    return frozenset(each for name in features for each in (name, *needs.get(name, ())))


def kinds(profile: Profile) -> dict[str, int]:
    return {name: weight for name, (_, _, weight) in _kinds(profile.features).items()}


@lru_cache(maxsize=16)
def _kinds(offered: frozenset[str]) -> dict[str, tuple[_Subject | None, Topic | None, int]]:
    """A dense case's subject, or the topic that a program stresses."""
    dense = {name: (it, None, weight) for name, (it, weight) in _SUBJECTS.items() if it.needs <= offered}
    topics = (topic for topic in _TOPICS if _features_for(topic, offered) is not None)
    return {**dense, **{f"program.{it.name.lower()}": (None, it, _PROGRAM_WEIGHT) for it in topics}}


def _features_for(topic: Topic | None, offered: frozenset[str]) -> frozenset[str] | None:
    """None if it cannot be had."""
    wanted = _TOPICS[topic][1] if topic else ()
    options = (frozenset({name, *(_FEATURES | _PROGRAM_FEATURES)[name][1]}) for name in wanted)
    taken = next((it for it in options if it <= offered), None) if wanted else frozenset()
    is_full = taken and "exceptions" in taken and offered >= _FOR_EXCEPTION_REFERENCES
    return taken | _FOR_EXCEPTION_REFERENCES if taken and is_full else taken


def _draw_features(choices: Choices, offered: frozenset[str], subject: _Subject | None) -> frozenset[str]:
    taken = set(subject.needs if subject else ())
    for name, (chance, needs) in _FEATURES.items() if subject else (_FEATURES | _PROGRAM_FEATURES).items():
        often = 0.45 if subject and name in subject.likes else 0
        if name in offered and offered.issuperset(needs) and choices.chance(chance + often * (1 - chance)):
            taken.update((name, *needs))
    if "exceptions" in taken and offered >= _FOR_EXCEPTION_REFERENCES:
        taken |= _FOR_EXCEPTION_REFERENCES
    return frozenset(taken)


@lru_cache(maxsize=16)
def _operators_by_proposal(avoid: frozenset[str]) -> dict[str, frozenset[str]]:
    rows = [row for row in OPERATORS.values() if row.name not in avoid and row.mnemonic not in avoid]
    proposals = {row.proposal for row in rows}
    return {
        proposal: frozenset(row.name for row in rows if row.proposal == proposal) for proposal in proposals
    }


def _allowed_operators(features: frozenset[str], avoid: frozenset[str]) -> frozenset[str]:
    by_proposal = _operators_by_proposal(avoid)
    return frozenset().union(*(by_proposal.get(proposal, ()) for proposal in ("mvp", *features)))


def _draw_idioms(choices: Choices, kind: Kind) -> Sequence[Idiom]:
    """Every row, or the rows of a few groups."""
    rows = [idiom for idiom in all_idioms() if kind is Kind.INT or idiom.has_floats]
    groups = choices.sample(IDIOMS, 4 if choices.chance(0.5) else 0)
    return [idiom for idiom in rows if idiom.group in groups] or rows
