"""What many operations have in common. Those with no check of their own steer the verifier or a pass."""

from collections import Counter

from difftest.ir.dialect.core import Operation
from difftest.ir.dialect.declaration import Trait, Violation, require
from difftest.ir.dialect.shaped import TensorType, may_equal
from difftest.ir.dialect.types import I1, with_element


def _is_last(operation: Operation) -> None:
    require(operation.parent and operation.parent.terminator is operation, "must be the last in its block")


def _has_single_blocks(operation: Operation) -> None:
    require(all(len(region.blocks) <= 1 for region in operation.regions), "a region has more than one block")


def _has_distinct_symbols(operation: Operation) -> None:
    names = Counter(
        child.properties.get("sym_name")
        for block in operation.regions[0].blocks
        for child in block.operations
    )
    for name, count in names.items():
        if count > 1 and isinstance(name, str):
            raise Violation(f"@{name} is defined more than once")


def _is_in_symbol_table(operation: Operation) -> None:
    parent = operation.parent_operation
    require(not parent or parent.has(SYMBOL_TABLE) or not parent.definition.is_known, "must be in a module")


def _has_one_shape(operation: Operation) -> None:
    first, *others = (with_element(value.type, I1) for value in operation.operands + operation.results)
    is_same = all(
        other is first
        or (
            isinstance(first, TensorType)
            and isinstance(other, TensorType)
            and may_equal(first.shape, other.shape)
        )
        for other in others
    )
    require(is_same, "the operands and the result must have the same shape")


TERMINATOR = Trait("terminator", _is_last)
NO_TERMINATOR = Trait("no terminator")  # its blocks need none
SINGLE_BLOCK = Trait("single block", _has_single_blocks)
GRAPH_REGIONS = Trait("graph regions", _has_single_blocks)  # a use may come before its definition
ISOLATED = Trait("isolated from above")
SYMBOL_TABLE = Trait("symbol table", _has_distinct_symbols)
SYMBOL = Trait("symbol", _is_in_symbol_table)
FUNCTION = Trait(
    "function"
)  # has `sym_name`, `function_type` and one region, which is empty in a declaration
PURE = Trait("pure")  # reads and writes nothing, though it may be undefined, as a division may
STRUCTURED = Trait("structured")  # does nothing but run its regions, which see the values around it
# Each result is what a region's terminator passes in that position.
YIELDS_RESULTS = Trait("yields results")
# A loop whose last operands start the last arguments of its body, which its terminator renews for the next
# turn. They are its results in the end.
CARRIES_RESULTS = Trait("carries results")
CONSTANT = Trait("constant")  # pure, with no operands
ELEMENTWISE = Trait("elementwise")  # on tensors, it does to each element what it does to scalars
SAME_SHAPE = Trait("same shape", _has_one_shape)


def has_parent(*names: str) -> Trait:
    def check(operation: Operation) -> None:
        parent = operation.parent_operation
        require(parent and parent.name in names, f"must be directly inside {' or '.join(names)}")

    return Trait("has parent", check)
