"""The kinds of case: what each is about, how often it comes, and the features that it takes."""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from difftest.generators.profile import Profile
from difftest.model.choices import Choices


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
    BOTTOM_TYPES = auto()
    HELD_EXCEPTIONS = auto()  # exnref as a type like any other
    LIVENESS = auto()  # of references, across places where a collector may run
    ALLOCATIONS = auto()  # objects that never leave their function
    UNIFORM_FIELDS = auto()  # each has one value, or two
    EFFECTS = auto()  # reads and writes of a few cells, also through calls
    ONCE = auto()  # functions that run only when first called
    TWINS = auto()  # code that is there twice
    WIDTHS = auto()  # narrow values, and what widens and narrows them
    DISPATCH = auto()  # tables whose contents an optimiser can know
    SEGMENTS = auto()
    DEAD_CODE = auto()
    EXTREMES = auto()  # counts
    TRAPS = auto()  # at many edges, one in each call
    HOSTS = auto()  # that fail or call back


class Form(Enum):
    DENSE = auto()  # a long line of small, independent peepholes
    THEME = auto()  # a few short functions, with little arithmetic, about one or two topics
    PROGRAM = auto()  # of any topics


class Subject(NamedTuple):
    """What a kind of case is about."""

    topics: Mapping[Topic, int]
    needs: frozenset[str] = frozenset()  # features
    likes: tuple[str, ...] = ()  # features that it takes more often than other cases do
    operator_counts: tuple[int, ...] = (8, 16, 30, 200, 200)
    most_packing: int = 1000  # a small subject is soon exhausted
    form: Form = Form.DENSE


def _theme(topics: str, needs: str, likes: str) -> Subject:
    weights = {Topic[name.upper()]: int(weight) for name, weight in (it.split("=") for it in topics.split())}
    return Subject(
        weights, with_prerequisites(needs.split()), tuple(likes.split()), (2, 4, 8, 24), 1, Form.THEME
    )


def _program(topics: Mapping[Topic, int], needs: frozenset[str] = frozenset()) -> Subject:
    return Subject(topics, needs, (), (4, 8, 12, 24, 60), 1, Form.PROGRAM)


def with_prerequisites(features: Iterable[str]) -> frozenset[str]:
    """The features, and those without which the generator cannot use them."""
    needs = {name: needed for name, (_, needed) in (_FEATURES | _PROGRAM_FEATURES).items()}
    return frozenset(each for name in features for each in (name, *needs.get(name, ())))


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
    "threads": (0.12, ()),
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
    "embedder": (0.06, ()),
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
    Topic.BOTTOM_TYPES: (0.2, ("gc",)),
    Topic.HELD_EXCEPTIONS: (0.35, ("exceptions",)),
    Topic.LIVENESS: (0.25, ("gc",)),
    Topic.ALLOCATIONS: (0.2, ("gc",)),
    Topic.UNIFORM_FIELDS: (0.1, ("gc",)),
    Topic.EFFECTS: (0.2, ()),
    Topic.TWINS: (0.2, ()),
    Topic.WIDTHS: (0.08, ()),
    Topic.DISPATCH: (0.15, ("reference_types",)),
    Topic.SEGMENTS: (0.08, ()),
    Topic.DEAD_CODE: (0.25, ()),
    Topic.EXTREMES: (0.04, ()),
    Topic.TRAPS: (0.08, ()),
    Topic.HOSTS: (1, ("embedder",)),
}
# The weights of a subject's topics dwarf those of the rules that every case has.
SWEEP = Subject(
    {Topic.OPERATORS: 60, Topic.MEMORY: 6, Topic.ATOMICS: 6}, likes=tuple(_FEATURES), operator_counts=(1000,)
)
_DENSE = {
    "operators": (Subject({Topic.OPERATORS: 60}), 17),
    "constants": (Subject({Topic.CONSTANTS: 60}, operator_counts=(200,), most_packing=10), 12),
    "idioms": (Subject({Topic.IDIOMS: 60}), 33),
    "identities": (Subject({Topic.IDENTITIES: 60}, likes=("simd",), most_packing=15), 20),
    "algebra": (Subject({Topic.ALGEBRA: 60}), 7),
    "sweep": (SWEEP, 7),
    # A wrong trap hides what comes after it, and an engine may have several. So these cases are narrow.
    "traps": (
        Subject({Topic.OPERATORS: 60, Topic.LAST_BYTES: 5}, operator_counts=(2, 3, 6, 12), most_packing=3),
        20,
    ),
    "memory": (Subject({Topic.MEMORY: 20, Topic.BULK: 3}, most_packing=6), 6),
    "atomics": (Subject({Topic.ATOMICS: 30, Topic.MEMORY: 3}, frozenset({"threads"}), most_packing=6), 6),
    "narrow": (Subject({Topic.WIDTHS: 60}, likes=("sign_extension",), most_packing=6), 5),
    "shuffles": (Subject({Topic.SHUFFLES: 30, Topic.OPERATORS: 10}, frozenset({"simd"}), most_packing=7), 3),
    "relaxed": (Subject({Topic.RELAXED: 20}, frozenset({"simd", "relaxed_simd"}), most_packing=3), 3),
    "carries": (Subject({Topic.CARRIES: 20}, frozenset({"wide_arithmetic"}), most_packing=4), 3),
}
# By name: the weight; the topics, with theirs; the features that it needs; and those that it likes.
_THEMES = {
    "effects": (8, "effects=6 calls=1 variables=2 branches=2", "", "exceptions"),
    "globals": (8, "effects=12 globals=1", "", ""),
    "once": (2, "once=10 effects=2", "", ""),
    "locals": (5, "variables=6 branches=2 loops=2", "", "exceptions"),
    "invariants": (4, "loops=6 variables=5 effects=2", "", ""),
    "calls": (8, "calls=8 effects=1 twins=1 variables=2 branches=1", "", "tail_call exceptions"),
    "twins": (7, "twins=8 effects=2 calls=1 variables=2 branches=1", "", "exceptions"),
    "widths": (5, "widths=20", "", "sign_extension threads"),
    "dispatch": (7, "dispatch=15", "reference_types", "function_references tail_call"),
    "tables": (6, "tables=6 references=1 pressure=2", "reference_types", "memory64"),
    "segments": (6, "segments=10 bulk=2", "", "bulk_memory multi_memory memory64"),
    "edges": (6, "traps=1 tables=1 memory=1 bulk=1 dispatch=1", "reference_types", "gc memory64 threads"),
    "dead_code": (9, "dead_code=6 loops=1 calls=1 variables=1 branches=1", "", "exceptions"),
    "stacks": (7, "pressure=6 branches=4 calls=2 loops=1 bulk=1", "", ""),
    "crowded_atomics": (5, "atomics=3 pressure=6 widths=1", "threads", "memory64"),
    "extremes": (4, "extremes=10 calls=1", "", "multi_value tail_call simd"),
    "handlers": (6, "exceptions=5 calls=2 effects=1 variables=2 branches=1", "exceptions", "tail_call"),
    "hosts": (6, "hosts=8 effects=2 bulk=1", "embedder", "tail_call exceptions"),
    "liveness": (16, "liveness=8 loops=4 calls=1 variables=1 branches=1 references=2", "gc", "exceptions"),
    "barriers": (8, "liveness=5 collection=1 tables=2 effects=2 heap=2 references=2", "gc", ""),
    "exception_references": (
        4, "held_exceptions=1 liveness=5 exceptions=3 references=2", "exceptions reference_types", ""),
    "allocations": (6, "allocations=10 heap=1 references=1", "gc", "exceptions"),
    "hierarchies": (7, "uniform_fields=1 heap=6 references=3 calls=2", "gc", ""),
    "casts": (5, "heap=4 references=4 effects=1 calls=1 variables=2 branches=1", "gc", ""),
    "bottom_types": (7, "bottom_types=4 traps=1 tables=5 globals=2 heap=1 references=1", "gc", ""),
}
# fmt: on
_SHARES = {Form.DENSE: 44, Form.THEME: 43, Form.PROGRAM: 13}  # of the cases; a dense one is far longer
_STEPS = 1000  # in each of those percents
_STRESS = 6  # the weight of the topic that a kind of program is named for
_FOR_EXCEPTION_REFERENCES = {"reference_types", "bulk_memory", "multi_value"}
_RARER_IN_A_THEME = 0.35  # the other topics


def kinds(profile: Profile) -> dict[str, int]:
    return {name: weight for name, (_, weight) in _kinds(profile.features).items()}


@lru_cache(maxsize=16)
def _kinds(offered: frozenset[str]) -> dict[str, tuple[Subject, int]]:
    themes = {name: (_theme(*row), weight) for name, (weight, *row) in _THEMES.items()}
    found = {name: entry for name, entry in (_DENSE | themes).items() if entry[0].needs <= offered}
    for topic, (_, wanted) in _TOPICS.items():
        options = [with_prerequisites([name]) for name in wanted] or [frozenset()]
        if (needs := next((it for it in options if it <= offered), None)) is not None:
            found[f"program.{topic.name.lower()}"] = _program({topic: _STRESS}, needs), 1
    found["program"] = _program({}), len(_TOPICS)
    totals = {form: sum(weight for it, weight in found.values() if it.form is form) for form in Form}
    return {
        name: (it, _STEPS * _SHARES[it.form] * weight // totals[it.form])
        for name, (it, weight) in found.items()
    }


def draw_subject(choices: Choices, profile: Profile) -> Subject:
    offered = _kinds(profile.features)
    return offered[profile.kind][0] if profile.kind else choices.weighted(list(offered.values()))


def draw_features(choices: Choices, offered: frozenset[str], subject: Subject) -> frozenset[str]:
    taken = set(subject.needs)
    for name, (chance, needs) in (
        _FEATURES if subject.form is Form.DENSE else _FEATURES | _PROGRAM_FEATURES
    ).items():
        if subject.form is Form.THEME and chance < 0.5:
            chance *= 0.5
        often = 0.45 if name in subject.likes else 0
        if name in offered and offered.issuperset(needs) and choices.chance(chance + often * (1 - chance)):
            taken.update((name, *needs))
    if "exceptions" in taken and offered >= _FOR_EXCEPTION_REFERENCES:
        taken |= _FOR_EXCEPTION_REFERENCES
    return frozenset(taken)


def draw_topics(choices: Choices, features: frozenset[str], subject: Subject) -> dict[Topic, int]:
    """The topics that a case takes, and the weight of each."""
    topics = {Topic.ALWAYS: 1}
    if subject.form is Form.DENSE:
        topics |= subject.topics
        if choices.chance(0.4 if Topic.MEMORY in topics else 0.12):
            topics.setdefault(Topic.LAST_BYTES, 1)
        if "wide_arithmetic" in features:
            topics.setdefault(Topic.CARRIES, 4)
        return topics | ({Topic.PILES: 12} if choices.chance(0.2) else {})
    is_theme = subject.form is Form.THEME
    for topic, (chance, wanted) in _TOPICS.items():
        if is_theme and chance < 1 and (not wanted or topic is Topic.COLLECTION):
            chance *= _RARER_IN_A_THEME
        if (not wanted or features.intersection(wanted)) and choices.chance(chance):
            topics[topic] = choices.pick((2, 2, 4) if is_theme else (1, 1, 3))
    topics |= {topic: weight * (1 + 2 * is_theme) for topic, weight in subject.topics.items()}
    if "function_references" in features or (
        Topic.HELD_EXCEPTIONS in topics and "reference_types" in features
    ):
        topics.setdefault(Topic.REFERENCES, 1)
    if "tail_call" in features:
        topics.setdefault(Topic.CALLS, 1)
    return topics
