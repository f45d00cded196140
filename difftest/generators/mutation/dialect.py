"""What mutation must know of the dialect IR. Declarations say what can stand in for what."""

import functools
from collections.abc import Iterable, Sequence

from difftest.generators.mutation.ssa import OFTEN_UNDEFINED, SsaMutation, SsaMutator
from difftest.ir import dialect
from difftest.ir.dialect import Constraint, Like, Module, OpDefinition, Operation, Type, Value, VectorType
from difftest.ir.dialect.properties import Choice
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.dialect.traits import PURE
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS

_CHOSEN_BY_WORD = ("predicate", "kind")


def mutator(case: Case[Module]) -> SsaMutator[Module]:
    return SsaMutator(DialectView(case, FUZZ_LIMITS), _Mutation)


class _Mutation(SsaMutation[Module]):
    it: Operation

    def fitting_operators(self) -> Iterable[str]:
        return filter(self.draws.allows, _alike(self.it.definition))

    def possible_flags(self) -> Sequence[str]:
        return sorted(self.it.definition.flags)

    def detail(self) -> bool:
        it = self.it
        for declared in it.definition.properties:
            old = it.properties.get(declared.name)
            if isinstance(declared, Choice) and declared.name in _CHOSEN_BY_WORD:
                it.properties[declared.name] = self.draws.other(declared.words, old)
                return True
            if declared.name == "mask" and old and isinstance(source := it.operands[0].type, VectorType):
                at = self.choices.below(len(old))
                it.properties["mask"] = (*old[:at], self.choices.below(source.count + 1), *old[at + 1 :])
                return True
        if not it.name.endswith(".cond_br"):
            return False
        it.successors.reverse()
        return True

    def operation_on(self, value: Value) -> Value | None:
        new = self.draws.other(filter(self.can_use, _uniform_on(value.type)))
        if not new:
            return None
        others = [self.value_like(value) for _ in range(len(new.operands) - 1)]
        return dialect.Builder(self.block, self.position()).value(new.name, value, *others)

    def can_use(self, definition: OpDefinition) -> bool:
        feature = None if definition.dialect == "arith" else definition.dialect
        return self.draws.allows(definition.name, feature)


def _computations() -> list[OpDefinition]:
    known = dialect.default_context().operations.values()
    return [it for it in known if PURE in it.traits and it.meaning and it.operands and not it.regions]


def _typing(definition: OpDefinition) -> object:
    required = [it for it in definition.properties if it.is_required]
    types = [*definition.operands.values()], [*definition.results.values()]
    return definition.dialect, types, required, definition.verify


@functools.cache
def _alike(old: OpDefinition) -> list[str]:
    return [it.name for it in _computations() if PURE in old.traits and _typing(it) == _typing(old)]


@functools.lru_cache(maxsize=256)
def _uniform_on(type_: Type) -> list[OpDefinition]:
    """Those of `arith` and `math` whose operands and one result all have this type."""
    found = []
    for it in _computations():
        (name, first), *others = [*it.operands.items(), *it.results.items()]
        is_uniform = len(it.results) == 1 and all(rule == Like(name) for _, rule in others)
        is_safe = it.dialect in ("arith", "math") and not any(word in it.name for word in OFTEN_UNDEFINED)
        if is_uniform and is_safe and isinstance(first, Constraint) and first.accepts(type_):
            found.append(it)
    return found
