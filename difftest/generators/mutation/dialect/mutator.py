"""What mutation must know of the dialect IR. Declarations say what can stand in for what."""

import functools
from collections.abc import Sequence

from difftest.generators.mutation.ssa import OFTEN_UNDEFINED, SsaMutation, SsaMutator
from difftest.ir import dialect
from difftest.ir.dialect import Constraint, Like, Module, OpDefinition, Operation, Type, Value
from difftest.ir.dialect.ssa.view import DialectView
from difftest.ir.dialect.traits import PURE
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS


def mutator(case: Case[Module]) -> SsaMutator[Module]:
    return SsaMutator(DialectView(case, FUZZ_LIMITS), _Mutation)


class _Mutation(SsaMutation[Module]):
    it: Operation

    def is_allowed(self, operator: str) -> bool:
        home = operator.partition(".")[0]
        return self.draws.allows(operator, None if home in ("arith", self.it.definition.dialect) else home)

    def possible_flags(self) -> Sequence[str]:
        return sorted(self.it.definition.flags)

    def operation_on(self, value: Value) -> Value | None:
        new = self.draws.other(it for it in _uniform_on(value.type) if self.is_allowed(it.name))
        if not new:
            return None
        others = [self.value_like(value) for _ in range(len(new.operands) - 1)]
        return dialect.Builder(self.block, self.position()).value(new.name, value, *others)


@functools.lru_cache(maxsize=256)
def _uniform_on(type_: Type) -> list[OpDefinition]:
    """Those of `arith` and `math` whose operands and one result all have this type."""
    found = []
    known = dialect.default_context().operations.values()
    for it in (it for it in known if PURE in it.traits and it.meaning and it.operands and not it.regions):
        (name, first), *others = [*it.operands.items(), *it.results.items()]
        is_uniform = len(it.results) == 1 and all(rule == Like(name) for _, rule in others)
        is_safe = it.dialect in ("arith", "math") and not any(word in it.name for word in OFTEN_UNDEFINED)
        if is_uniform and is_safe and isinstance(first, Constraint) and first.accepts(type_):
            found.append(it)
    return found
