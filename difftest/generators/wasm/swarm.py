"""What one case is about. Each uses a small random part of everything, so that rare pairs meet often."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from difftest.generators.idioms import Idiom, all_idioms, draw_alphabet, draw_identities
from difftest.generators.idioms.table import IDIOMS
from difftest.generators.profile import Profile
from difftest.generators.wasm.catalog import STRICT_OPCODES, VECTOR_VIEWS, Opcode, holder, lane_prefix
from difftest.generators.wasm.kinds import SWEEP, Form, Topic, draw_features, draw_subject, draw_topics
from difftest.ir.wasm import F32, F64, FUNCREF, I32, I64, OPERATORS, V128, NumType, RefType, shape_of
from difftest.model.choices import Choices
from difftest.model.quirks import Quirk
from difftest.model.values import Kind, Shape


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
    LOCAL = (
        auto()
    )  # a checksum that is shown when its function ends, so that the code has no effect until then


# In typical sizes.
_SIZES = {
    Form.DENSE: (0.5, 1, 1, 1.5),
    Form.THEME: (0.2, 0.4, 0.6, 0.6, 1, 1.2),
    Form.PROGRAM: (0.3, 0.6, 0.6, 1, 1, 1, 1.2, 2.2),
}
_ON_ROWS = {Topic.IDIOMS, Topic.ALGEBRA}
_MIXERS = (("i64.rotl", "i64.rotr", "i64.mul"), ("i64.add", "i64.sub", "i64.xor"))
_SCALAR_MIXES = ((I32,), (I32, I64), (I64,), (I32, I64), (F32,), (F64,), (F32, F64), (I32, F32), (I64, F64))
_SCALARS = (I32, I64, F32, F64)


class Swarm:
    def __init__(self, choices: Choices, profile: Profile) -> None:
        subject = draw_subject(choices, profile)
        self.is_dense, self.is_theme = subject.form is Form.DENSE, subject.form is Form.THEME
        self.features = draw_features(choices, profile.features, subject)
        self.operators = _allowed_operators(self.features, profile.avoid)
        self.topics = draw_topics(choices, self.features, subject)
        self.shares_globals = "mutable_globals" in profile.features
        self.has_host = "import" not in profile.avoid
        self.has_externref = "externref" not in profile.avoid
        self._has_object_tables = "table of objects" not in profile.avoid
        self.imports_tags = "imported tag" not in profile.avoid
        self.throws_exnref = "thrown exnref" not in profile.avoid
        self.mixes_exceptions = Quirk.MIXED_EXCEPTIONS not in profile.quirks
        packing = min(profile.packing, subject.most_packing)
        self.size = int(profile.size * packing * choices.pick(_SIZES[subject.form]))
        if Topic.LAST_BYTES in self.topics and choices.chance(0.6):
            self.operators -= {"select"}  # which otherwise is in every case, whatever its other operators

        self.views = self._all_views() if subject is SWEEP else self._draw_views(choices)
        self.types: Sequence[NumType] = [holder(view) for view in self.views]
        self.opcodes = self._draw_opcodes(choices, subject.operator_counts)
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
        self.risks += 4 * (Topic.TRAPS in self.topics)
        self.sinks = [Sink.MEMORY] if self.is_dense else choices.sample(Sink, choices.between(1, 2))

        # An optimiser does more where it sees more, and where there is less to see.
        self.is_terse = not self.is_dense and choices.chance(0.8 if self.is_theme else 0.15)
        self.opaque_chance = choices.pick((0, 0.1, 0.5)) if self.is_terse else 0.5
        self.recomputes = choices.chance(0.4 if self.is_terse else 0.1)  # a value that is used twice
        self.glances = choices.chance(0.7 if self.is_terse else 0.15)  # at an object, instead of a digest
        self.keeps_private = choices.chance(0.7 if self.is_terse else 0.2)  # globals, and perhaps memories
        # Some tools cannot read a table's initial value, and would see nothing else of such a case.
        self.initialises_tables = "function_references" in self.features and choices.chance(0.3)
        self.most_cells = choices.pick((2, 3, 12))  # with many, each has few uses, which may all be alike
        if self.is_terse:
            self.depth = choices.pick((1, 2, 2))
            self.sinks += [Sink.LOCAL] * choices.pick((0, 0, 4))

    def has_table_of(self, element: RefType) -> bool:
        return (self._has_object_tables or element == FUNCREF) and (
            element.nullable or self.initialises_tables
        )

    @property
    def has_exception_references(self) -> bool:
        has_operators = self.has("throw_ref") and self.has("try_table") and not self.has("try")
        return has_operators and self.features >= {"reference_types", "multi_value"}

    def _all_views(self) -> list[Shape]:
        return [*map(shape_of, _SCALARS), *(VECTOR_VIEWS if "simd" in self.features else ())]

    def _draw_views(self, choices: Choices) -> list[Shape]:
        """The shapes that most of the case computes on."""
        scalars = [shape_of(type_) for type_ in choices.pick((*_SCALAR_MIXES, _SCALARS))]
        if self.is_theme and choices.chance(0.6):  # so that the same few variables and cells come up again
            scalars = [shape_of(I32), *scalars[: choices.below(2)]]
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
        vectors = choices.sample(lanes, 1 if self.is_theme else choices.between(1, 3))
        return vectors + scalars[: choices.chance(0.2) if self.is_dense else choices.below(3) + self.is_theme]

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
