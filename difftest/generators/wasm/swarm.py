"""What one case is about. Each uses a small random part of everything, so that rare pairs meet often."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache

from difftest.generators.choices import Choices
from difftest.generators.idioms import Idiom, all_idioms
from difftest.generators.profile import Profile
from difftest.generators.wasm.catalog import STRICT_FORMS, VECTOR_VIEWS, Form, lane_prefix
from difftest.ir.wasm import F32, F64, I32, I64, OPERATORS, V128, NumType, shape_of
from difftest.model.values import Kind, Shape


class Style(Enum):
    OPERATORS = auto()  # straight lines of one or two operators each, on dense arguments
    IDIOMS = auto()  # straight lines of one idiom each
    PROGRAM = auto()


class Topic(Enum):
    """A group of rules that a case takes or leaves."""

    ALWAYS = auto()
    VARIABLES = auto()
    IDIOMS = auto()
    SHUFFLES = auto()
    MEMORY = auto()
    BULK = auto()
    ATOMICS = auto()
    GLOBALS = auto()
    BRANCHES = auto()
    LOOPS = auto()
    CALLS = auto()
    PRESSURE = auto()
    TABLES = auto()
    REFERENCES = auto()
    HEAP = auto()
    COLLECTION = auto()
    EXCEPTIONS = auto()


class Sink(Enum):
    MEMORY = auto()
    GLOBAL = auto()
    CHECKSUM = auto()
    HOST = auto()


# fmt: off
# How often a case takes a feature, and the features that its use rests on.
_FEATURES: dict[str, tuple[float, tuple[str, ...]]] = {
    "sign_extension": (0.9, ()),
    "saturating_float_to_int": (0.9, ()),
    "multi_value": (0.7, ()),
    "simd": (0.42, ()),
    "relaxed_simd": (0.1, ("simd",)),
    "memory64": (0.2, ()),
    "multi_memory": (0.15, ()),
    "extended_const": (0.25, ()),
    "threads": (0.14, ()),
}
_PROGRAM_FEATURES: dict[str, tuple[float, tuple[str, ...]]] = {
    "bulk_memory": (0.5, ()),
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
    Topic.IDIOMS: (0.45, ()),
    Topic.MEMORY: (0.5, ()),
    Topic.BULK: (0.35, ()),
    Topic.ATOMICS: (1, ("threads", "shared_everything_threads")),
    Topic.GLOBALS: (0.35, ()),
    Topic.BRANCHES: (0.65, ()),
    Topic.LOOPS: (0.45, ()),
    Topic.CALLS: (0.55, ()),
    Topic.PRESSURE: (0.2, ()),
    Topic.TABLES: (0.35, ()),
    Topic.REFERENCES: (0.5, ("reference_types",)),
    Topic.HEAP: (1, ("gc",)),
    Topic.COLLECTION: (0.45, ("gc",)),
    Topic.EXCEPTIONS: (1, ("exceptions",)),
}
# In typical sizes. A straight line is cheap to compile, and most of the cost of a case is fixed.
_SIZES = {
    Style.OPERATORS: (0.5, 1, 1.5, 2),
    Style.IDIOMS: (0.5, 2, 3, 3),
    Style.PROGRAM: (0.3, 0.6, 0.6, 1, 1, 1, 1.2, 2.2),
}
# fmt: on
_FOR_EXCEPTION_REFERENCES = {"reference_types", "bulk_memory", "multi_value"}
_SCALAR_MIXES = ((I32,), (I32, I64), (I64,), (I32, I64), (F32,), (F64,), (F32, F64), (I32, F32), (I64, F64))
_SCALARS = (I32, I64, F32, F64)


class Swarm:
    def __init__(self, choices: Choices, profile: Profile) -> None:
        self.style = choices.weighted(((Style.OPERATORS, 24), (Style.IDIOMS, 32), (Style.PROGRAM, 44)))
        is_program = self.style is Style.PROGRAM
        self.features = _draw_features(choices, profile.features, is_program)
        self.operators = _allowed_operators(self.features, profile.avoid)
        self.shares_globals = "mutable_globals" in profile.features
        self.topics = self._draw_topics(choices)
        self.size = int(profile.size * choices.pick(_SIZES[self.style]))

        self.views = self._draw_views(choices)
        self.forms = self._draw_forms(choices)
        self.forms_of: dict[NumType, list[Form]] = {type_: [] for type_ in NumType}
        for form in self.forms:
            self.forms_of[form.row.results[0]].append(form)
        self.idioms = _draw_idioms(choices) if Topic.IDIOMS in self.topics else ()
        self.types: Sequence[NumType] = [V128 if view.lanes else _scalar_type(view) for view in self.views]

        self.depth = choices.pick((2, 2, 3)) if is_program else choices.pick((1, 1, 2))
        self.literal_chance = choices.pick((0.3, 0.15, 0.5))
        self.load_chance = choices.pick((0.1, 0.25, 0.5)) if Topic.MEMORY in self.topics else 0
        self.reuse_chance = choices.pick((0, 0.1, 0.25) if is_program else (0, 0, 0.15))
        self.risks = choices.pick((0, 0, 1, 1, 2, 3))  # how many places in each export may trap
        self.sinks = choices.sample(Sink, choices.between(1, 2))
        if not is_program and choices.chance(0.7):
            self.sinks = [Sink.MEMORY] * 5 + self.sinks[:1]  # it takes the fewest instructions

    def _draw_topics(self, choices: Choices) -> dict[Topic, int]:
        """The topics that the case takes, and the weight of each."""
        topics = {Topic.ALWAYS: 1}
        if "simd" in self.features and choices.chance(0.25):
            topics[Topic.SHUFFLES] = 1
        if self.style is not Style.PROGRAM:
            if self.style is Style.IDIOMS:
                topics[Topic.IDIOMS] = 1
            if choices.chance(0.45 if self.style is Style.OPERATORS else 0.2):
                topics[Topic.MEMORY] = 1
            if "threads" in self.features:
                topics[Topic.ATOMICS] = 2
            return topics
        for topic, (chance, features) in _TOPICS.items():
            if (not features or self.features.intersection(features)) and choices.chance(chance):
                topics[topic] = choices.pick((1, 1, 3))
        if "function_references" in self.features:
            topics.setdefault(Topic.REFERENCES, 1)
        if "tail_call" in self.features:
            topics.setdefault(Topic.CALLS, 1)
        return topics

    def _draw_views(self, choices: Choices) -> list[Shape]:
        """The shapes that most of the case computes on."""
        scalars = [shape_of(type_) for type_ in choices.pick((*_SCALAR_MIXES, _SCALARS))]
        if self.style is Style.IDIOMS and choices.chance(0.5):
            scalars = [shape_of(choices.pick((I32, I64)))]
        if "simd" not in self.features:
            return scalars
        vectors = choices.sample(VECTOR_VIEWS, choices.between(1, 3))
        return vectors + scalars[: choices.below(2 + (self.style is Style.PROGRAM))]

    def _draw_forms(self, choices: Choices) -> list[Form]:
        fitting = [form for view in self.views for form in _FORMS_ON[view] if self.has(form.row.name)]
        return choices.sample(dict.fromkeys(fitting), choices.pick((4, 8, 12, 24, 60, 200)))

    def has(self, operator: str) -> bool:
        return operator in self.operators


def _scalar_type(view: Shape) -> NumType:
    return NumType(f"{'f' if view.kind is Kind.FLOAT else 'i'}{view.bits}")


def _forms_on(view: Shape) -> tuple[Form, ...]:
    """Those that read such a value, and for a vector also those that make one or take any."""
    if view.lanes is None:
        return tuple(form for form in STRICT_FORMS if form.views[0] == view and V128 not in form.row.results)
    prefixes = ("v128.", "i8x16.shuffle", lane_prefix(view))
    return tuple(form for form in STRICT_FORMS if form.views[0] == view or form.row.name.startswith(prefixes))


_FORMS_ON = {view: _forms_on(view) for view in (*map(shape_of, _SCALARS), *VECTOR_VIEWS)}


def with_prerequisites(features: Iterable[str]) -> frozenset[str]:
    """The features, and those without which the generator cannot use them."""
    needs = {name: needed for name, (_, needed) in (_FEATURES | _PROGRAM_FEATURES).items()}
    return frozenset(each for name in features for each in (name, *needs.get(name, ())))


def _draw_features(choices: Choices, offered: frozenset[str], is_program: bool) -> frozenset[str]:
    taken: set[str] = set()
    for name, (chance, needs) in (_FEATURES | _PROGRAM_FEATURES if is_program else _FEATURES).items():
        if name in offered and offered.issuperset(needs) and choices.chance(chance):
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


def _draw_idioms(choices: Choices) -> Sequence[Idiom]:
    """Every row, or the rows of a few groups."""
    if not choices.chance(0.4):
        return all_idioms()
    groups = {choices.pick(all_idioms()).group for _ in range(3)}
    return [idiom for idiom in all_idioms() if idiom.group in groups]
