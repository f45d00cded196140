"""What the traits of a program in the dialect IR have of their own: which types tell, arrays, and details."""

from collections.abc import Iterator

from difftest.ir.dialect import INDEX, Like, Module, Operation, Type, VectorType
from difftest.ir.dialect.shaped import RankedType
from difftest.ir.dialect.ssa.details import details_of
from difftest.ir.dialect.ssa.editor import DialectEditor
from difftest.ir.dialect.types import with_element
from difftest.ir.dissection import Part, Retyping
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
    _editor: DialectEditor

    def _parts_of(self, function: Operation, it: Operation) -> Iterator[Part]:
        for part in super()._parts_of(function, it):
            yield part._replace(remove=None) if part.operator in _INDISPENSABLE else part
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

    def _elements(self) -> list[tuple[Type, int | None]]:
        return super()._elements() + [(it, None) for it in self._array_elements()]

    def _array_elements(self) -> list[Type]:
        elements = (it.type.element for it in self._view.values if isinstance(it.type, RankedType))
        return [it for it in dict.fromkeys(elements) if (shape := self._view.shape(it)) and not shape.lanes]

    def _retyped(self, retyping: Retyping[Type], old: Type) -> Type:
        """An array keeps its sizes, and so does a vector of several dimensions."""
        if isinstance(old, RankedType) or (isinstance(old, VectorType) and len(old.shape) != 1):
            return with_element(old, retyping(old.element, 0)[0])
        retyped: Type = super()._retyped(retyping, old)
        return retyped

    def _retype(self, retyping: Retyping[Type]) -> None:
        pairs = ((it, retyping(it, 0)[0]) for it in self._array_elements())
        self._editor.convert_contents({old: new for old, new in pairs if new is not old})
        super()._retype(retyping)
