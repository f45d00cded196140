"""Walking operations, with an explicit stack, and visitors that dispatch on their names."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from difftest.ir.dialect.core import Block, Module, Operation, Region
from difftest.model.errors import UnsupportedError

Returned = TypeVar("Returned")


def children(operation: Operation) -> list[Operation]:
    return [child for region in operation.regions for block in region.blocks for child in block.operations]


def walk(root: Module | Operation) -> Iterator[Operation]:
    """The root and all that it holds, in the order of the text. What was just yielded may be changed."""
    stack = [root.operation if isinstance(root, Module) else root]
    while stack:
        operation = stack.pop()
        yield operation
        if operation.regions:
            stack += reversed(children(operation))


class Visitor(Generic[Returned]):
    """`visit` calls `visit_arith_addi` for `arith.addi`, or else `visit_arith`, or else `visit_operation`,
    which refuses the operation by name."""

    def visit(self, operation: Operation) -> Returned:
        method = getattr(self, "visit_" + operation.name.replace(".", "_"), None) or getattr(
            self, "visit_" + operation.definition.dialect, None
        )
        result: Returned = (method if method and operation.definition.is_known else self.visit_operation)(
            operation
        )
        return result

    def visit_operation(self, operation: Operation) -> Returned:
        raise UnsupportedError(operation.name, operation.place)

    def enter_region(self, region: Region) -> None:
        pass

    def enter_block(self, block: Block) -> None:
        pass

    def leave_region(self, region: Region) -> None:
        pass

    def leave_operation(self, operation: Operation) -> None:
        """Called only for an operation that has regions."""

    def traverse(self, root: Module | Operation) -> None:
        """For `scf.if`: visit; then for each region enter_region, enter_block, the operations, leave_region;
        then leave_operation."""
        stack: list[tuple[Operation | Region | Block, bool]] = [
            (root.operation if isinstance(root, Module) else root, False)
        ]
        while stack:
            node, is_leaving = stack.pop()
            if isinstance(node, Block):
                self.enter_block(node)
                stack += ((operation, False) for operation in reversed(node.operations))
            elif isinstance(node, Region):
                (self.leave_region if is_leaving else self.enter_region)(node)
                if not is_leaving:
                    stack += [(node, True), *((block, False) for block in reversed(node.blocks))]
            elif is_leaving:
                self.leave_operation(node)
            else:
                self.visit(node)
                if node.regions:
                    stack += [(node, True), *((region, False) for region in reversed(node.regions))]
