"""What the traits of a program in the dialect IR have of their own: which types tell, and details."""

from collections.abc import Iterator
from dataclasses import replace

from difftest.ir.dialect import INDEX, Like, Module, Operation, Type, VectorType
from difftest.ir.dialect.ssa.details import details_of
from difftest.ir.dissection import Part
from difftest.ir.ssa.dissection import SsaDissection

# To take all of one of these out of a case would leave whole passes nothing to do, and hide their other bugs.
_INDISPENSABLE = (
    "affine.for",
    "affine.load",
    "affine.store",
    "affine.parallel",
    "scf.parallel",
    "linalg.generic",
)


class DialectDissection(SsaDissection[Module]):
    address_type = INDEX

    def _parts_of(self, function: Operation, it: Operation) -> Iterator[Part]:
        for part in super()._parts_of(function, it):
            yield replace(part, remove=None) if part.operator in _INDISPENSABLE else part
            if part.operator and it.definition.is_known:
                yield from (Part(f"detail {word}", remove=part.remove) for word in details_of(it))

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
