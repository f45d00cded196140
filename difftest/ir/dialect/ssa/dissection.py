"""What the traits of a program in the dialect IR have of their own: which types tell."""

from difftest.ir.dialect import INDEX, Like, Module, Operation, Type, VectorType
from difftest.ir.ssa.dissection import SsaDissection


class DialectDissection(SsaDissection[Module]):
    address_type = INDEX

    def _telling_types(self, it: Operation) -> list[Type]:
        firsts = (*it.operands[:1], *it.results[:1])
        types = [value.type for value in firsts if self._view.shape(value.type)]
        rules = it.definition.results.values()
        is_one = "predicate" not in it.properties and all(isinstance(rule, Like) for rule in rules)
        return types[-1:] if is_one else types

    def _lanes(self, type_: Type) -> int | None:
        return type_.count if isinstance(type_, VectorType) else None

    def _with_lanes(self, element: Type, count: int | None) -> Type:
        return element if count is None else VectorType(count, element)
