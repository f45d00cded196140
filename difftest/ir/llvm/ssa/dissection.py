"""What the traits of an LLVM program have of their own: attributes, and which types tell."""

from collections.abc import Iterator

from difftest.ir import llvm
from difftest.ir.dissection import Part
from difftest.ir.llvm import Function, Instruction, Module, Type
from difftest.ir.llvm.keywords import FUNCTION_ATTRIBUTES, VALUE_ATTRIBUTES
from difftest.ir.llvm.stripping import Decoration, instruction_decorations, symbol_decorations
from difftest.ir.llvm.types import pointer_type
from difftest.ir.ssa.dissection import SsaDissection
from difftest.ir.ssa.view import View


class LlvmDissection(SsaDissection[Module]):
    def __init__(self, view: View[Module]) -> None:
        self.address_type = pointer_type(view.case.program.target)
        super().__init__(view)
        used = (it for it in view.symbols if it.is_declaration and it.name in view.used_symbols)
        self.parts = [
            *self.parts,
            *(part for it in used if isinstance(it, Function) for part in self._attributes(it)),
        ]

    def _attributes(self, node: Function | Instruction) -> Iterator[Part]:
        found = symbol_decorations(node) if isinstance(node, Function) else instruction_decorations(node)
        for decoration in found:
            if decoration.kind in ("attribute", "metadata", "bundle"):
                yield Part(_trait(decoration), remove=self._edit(_remove, decoration.owner, decoration))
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


def _trait(decoration: Decoration) -> str:
    """Stored findings hold these words, so they must not change."""
    kind, name = decoration.kind, "_".join(decoration.name.split())
    if kind == "metadata" and name in VALUE_ATTRIBUTES - {"noalias"}:  # the same promise, made by a load
        kind = "attribute"
    if kind == "attribute" and name not in VALUE_ATTRIBUTES | FUNCTION_ATTRIBUTES:
        name = f'"{name}"'
    return f"{kind} {'ranges' if name == 'range' else name}"


def _remove(_: object, owner: object, decoration: Decoration) -> None:
    decoration.remove(owner)
