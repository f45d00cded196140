"""What the traits of an LLVM program have of their own: attributes, and which types tell."""

from collections.abc import Iterator

from difftest.ir import llvm
from difftest.ir.dissection import Part
from difftest.ir.llvm import Function, Instruction, Module, Type
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.ssa.dissection import SsaDissection


class LlvmDissection(SsaDissection[Module]):
    address_type = llvm.PTR

    def _attributes(self, node: Function | Instruction) -> Iterator[Part]:
        if isinstance(node, Function):
            for attribute in sorted(node.attributes):
                yield Part(f"attribute {attribute}", remove=self._edit(_drop_attribute, node, attribute))
            for attributes in (node.result_attributes, *(arg.attributes for arg in node.args)):
                yield from _promises(attributes)
        else:
            yield from _promises(getattr(node, "attributes", NO_ATTRIBUTES))
            if ordering := getattr(node, "ordering", ""):
                yield Part(f"ordering {ordering}")

    def _telling_types(self, it: Instruction) -> list[Type]:
        inputs = [each.type for each in it.operands if self._view.shape(each.type)]
        if isinstance(it, llvm.Cast):
            types = [it.value.type, it.type]
        elif isinstance(it, llvm.Call):
            types = [*inputs[:1], it.type]
        elif isinstance(it, llvm.Compare | llvm.ExtractElement | llvm.ShuffleVector):
            types = [it.operands[0].type]
        else:
            types = inputs[:1] if not it.type.bits else [it.type]
        return [each for each in types if each.bits]

    def _lanes(self, type_: Type) -> int | None:
        return type_.lanes

    def _with_lanes(self, element: Type, count: int | None) -> Type:
        return element if count is None else llvm.VectorType(element, count)


def _promises(attributes: Attributes) -> Iterator[Part]:
    yield from (Part(f"attribute {name}".replace("range", "ranges")) for name in attributes.names)


def _drop_attribute(_: object, function: Function, attribute: str) -> None:
    function.attributes -= {attribute}
