"""Between tensors and buffers.

Once a program is bufferized, a tensor lives in the buffer that it came from, or that was made of it. So what
a program does to such a buffer meanwhile is left open, and the buffer of a tensor is a constant.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from difftest.ir.dialect.constraints import ANY, ANY_MEMREF, ANY_TENSOR, TENSOR
from difftest.ir.dialect.core import Operation, Value
from difftest.ir.dialect.declaration import Dialect, Like, OpDefinition, Symbols, Variadic, require
from difftest.ir.dialect.dialects.common import for_modelled_types, require_types
from difftest.ir.dialect.dialects.memref.accesses import copier
from difftest.ir.dialect.dialects.memref.buffers import new_buffer
from difftest.ir.dialect.dialects.slices import (
    RECENT,
    check_compatible_shapes,
    check_dynamic_sizes,
    check_same_elements,
    check_sizes,
    verify_compatible,
)
from difftest.ir.dialect.dialects.tensor import making_empty
from difftest.ir.dialect.interpreter.bodies import left_open, may_write
from difftest.ir.dialect.interpreter.instance import Instance, Registers
from difftest.ir.dialect.interpreter.views import (
    buffer_of,
    count_elements,
    spend,
    tensor_of,
    unspecified,
    viewing,
)
from difftest.ir.dialect.properties import SEGMENTS, Marker, Property
from difftest.ir.dialect.shaped import (
    AnyMemRefType,
    AnyTensorType,
    Buffer,
    MemRefType,
    Tensor,
    TensorType,
    UnrankedTensorType,
)
from difftest.ir.dialect.syntax.formats import Directive, Draft, Format
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.traits import FUNCTION, PURE
from difftest.ir.dialect.types import I1, INDEX, Type, element_of
from difftest.ir.dialect.visitor import walk
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.sites import Function
from difftest.ir.machine.stops import Undefined

_MATERIALIZE, _TO_TENSOR = "bufferization.materialize_in_destination", "bufferization.to_tensor"
_TO_BUFFER = ("bufferization.to_buffer", "bufferization.to_memref")  # the second until MLIR 21
_ALLOCATIONS = ("memref.alloc", "memref.alloca")


def _has_tensor(values: Sequence[Value]) -> bool:
    return any(isinstance(value.type, AnyTensorType) for value in values)


def _while_tensors_live(start: Operation) -> list[Operation]:
    """The operations of its function that may run after it, up to the last that may read a tensor."""
    top = start
    while (parent := top.parent_operation) and not parent.has(FUNCTION):
        top = parent
    assert top.parent and top.parent_region
    blocks, later = top.parent_region.blocks, top.parent.operations
    tops = (
        later[later.index(top) :] if len(blocks) == 1 else [it for block in blocks for it in block.operations]
    )
    groups = [[inner for inner in walk(each) if inner is not start] for each in tops]
    if len(blocks) == 1 and not any(inner.name in _TO_BUFFER for group in groups for inner in group):
        while groups and not any(_has_tensor(inner.operands) for inner in groups[-1]):
            groups.pop()
    return [inner for group in groups for inner in group]


def _written_by(operation: Operation, *, is_last: bool) -> Iterator[Value]:
    """The memrefs that it may write or free."""
    if operation.name == _MATERIALIZE:
        is_written = operation["restrict"] or not is_last
    else:
        is_written = operation["writable"] if operation.name == _TO_TENSOR else may_write(operation)
    if is_written:
        operands = operation.definition.groups(operation).get("outputs") if operation.regions else None
        operands = operands or operation.operands[operation.name == "memref.copy" :]
        yield from (each for each in operands if isinstance(each.type, AnyMemRefType))


def _may_lie_in(memref: Value, allocation: Allocation, registers: Registers) -> bool:
    while isinstance(maker := memref.owner, Operation) and maker.definition.dialect == "memref":
        if maker.name in _ALLOCATIONS and memref not in registers:
            return False
        if memref in registers or not maker.has(PURE) or not maker.operands:
            break
        memref = maker.operands[0]
    buffer = registers.get(memref)
    return type(buffer) is not Buffer or buffer.base.allocation is allocation


def _to_tensor(operation: Operation, instance: Instance) -> Function:
    open_, later = viewing(operation.operands[0].type, instance), _while_tensors_live(operation)
    written = [memref for each in later for memref in _written_by(each, is_last=each is later[-1])]
    calls = any(each.name.startswith("func.call") for each in later)
    may_be_reused = operation["writable"] and (calls or any(_has_tensor(each.results) for each in later))

    def to_tensor(memref: Any) -> Tensor:
        view, allocation = open_(memref), buffer_of(memref).base.allocation
        check_sizes(view.sizes, operation.result.type)
        spend(instance, count_elements(instance, view.sizes))
        registers = instance.frames[-1].registers
        if any(_may_lie_in(each, allocation, registers) for each in written):
            left_open(instance, "a write to a buffer while a tensor may live in it")
        if allocation.storage is Storage.GLOBAL and calls and not allocation.is_constant:
            left_open(instance, "a call while a tensor may live in a global")
        elements = view.elements()
        if may_be_reused and not instance.memory.concrete:
            view.assign([unspecified(element_of(operation.result.type))] * len(elements))
        return Tensor(view.sizes, elements)

    return to_tensor


def _to_buffer(operation: Operation, instance: Instance) -> Function:
    type_ = operation.result.type
    open_ = viewing(type_, instance)

    def to_buffer(tensor: Any) -> Buffer:
        sizes, elements = tensor_of(tensor)
        check_sizes(sizes, type_)
        spend(instance, len(elements))
        buffer = new_buffer(instance, type_, sizes)
        open_(buffer).assign(elements)
        if operation["read_only"] or not instance.memory.concrete:
            buffer.base.allocation.make_constant()
            buffer.base.allocation.storage = Storage.GLOBAL
        return buffer

    return to_buffer


def _materializing(operation: Operation, instance: Instance) -> Function:
    open_ = viewing(operation.operands[1].type, instance)

    def materialize(source: Any, dest: Any) -> Tensor:
        (sizes, elements), view = tensor_of(source), open_(dest)
        if sizes != view.sizes:
            raise Undefined("copy between different shapes")
        if not operation.results:
            spend(instance, len(elements))
            view.assign(elements)
        return Tensor(sizes, elements)

    return materialize


def _allocating_tensor(operation: Operation, instance: Instance) -> Function:
    groups, empty = operation.definition.groups(operation), making_empty(operation, instance)
    return lambda *operands: operands[0] if groups["copy"] else empty(*operands[: len(groups["sizes"])])


def _cloning(operation: Operation, instance: Instance) -> Function:
    copy = copier(element_of(operation.result.type), instance)

    def clone(memref: Any) -> Buffer:
        left_open(instance, "whether a clone is a copy")
        copy(memref, new := new_buffer(instance, operation.result.type, buffer_of(memref).sizes))
        return new

    return clone


def _deallocating(operation: Operation, instance: Instance) -> Function:
    count = len(operation.definition.groups(operation)["memrefs"])

    def deallocate(*operands: Any) -> Any:
        pairs = zip(operands[:count], operands[count : 2 * count], strict=True)
        bases = [
            buffer_of(memref).base for memref, owns in pairs if instance.memory.decide(owns, "branch on")
        ]
        owned = {base.allocation: base for base in bases}
        retained = [buffer_of(memref).base.allocation for memref in operands[2 * count :]]
        for allocation, base in owned.items():
            if allocation not in retained:
                instance.memory.free(base)
        ownership = tuple(int(allocation in owned) for allocation in retained)
        return ownership[0] if len(ownership) == 1 else ownership

    return deallocate


def _verify_materialization(operation: Operation, symbols: Symbols) -> None:
    source, dest = operation.operands
    require(
        isinstance(dest.type, AnyTensorType | AnyMemRefType), "the destination must be a tensor or a memref"
    )
    check_same_elements(operation, source, dest)
    check_compatible_shapes(source, dest)
    is_buffer = isinstance(dest.type, AnyMemRefType)
    require_types(operation.results, [dest.type] * (not is_buffer), "the results")
    require(operation["writable"] == is_buffer, "must be 'writable' just if the destination is a memref")


def _verify_allocation(operation: Operation, symbols: Symbols) -> None:
    groups = operation.definition.groups(operation)
    if groups["copy"]:
        require(not groups["sizes"], "a copy takes no sizes")
    else:
        check_dynamic_sizes(groups["sizes"], operation.result)


def _verify_deallocation(operation: Operation, symbols: Symbols) -> None:
    groups = operation.definition.groups(operation)
    require(len(groups["memrefs"]) == len(groups["conditions"]), "needs one condition for each memref")
    require_types(operation.results, [I1] * len(groups["retained"]), "the results")


def _tensor_for(memref: Type) -> Type:
    return (
        TensorType(memref.shape, memref.element)
        if isinstance(memref, MemRefType)
        else UnrankedTensorType(element_of(memref))
    )


def _conversion(name: str, source: str, target: str, *markers: str, **declared: Any) -> OpDefinition:
    def parse_types(parser: Parser, draft: Draft) -> bool:
        """MLIR 19 gives only the memref's."""
        first = parser.type()
        types = (
            {target: parser.type(), source: first}
            if parser.accept("to")
            else {"tensor": _tensor_for(first), "buffer": first}
        )
        draft.types |= {name: [type_] for name, type_ in types.items()}
        return True

    types = Directive(parse_types, lambda _, op, groups: f"{op.operands[0].type} to {op.result.type}")
    kinds = {"tensor": ANY_TENSOR, "buffer": ANY_MEMREF}
    return OpDefinition(
        name,
        operands={source: kinds[source]},
        results={target: kinds[target]},
        properties=list(map(Marker, markers)),
        syntax=Format(
            f"${source} {' '.join(f'${each}' for each in markers)} attr-dict : types",
            printed_if=lambda op: op.name != _TO_BUFFER[1],
            types=types,
        ),
        verify=verify_compatible,
        feature="" if name == _TO_BUFFER[1] else RECENT,
        **declared,
    )


def _parse_ownership(parser: Parser, draft: Draft) -> bool:
    draft.types["ownership"] = [I1] * len(draft.operands.get("retained", ()))
    return True


_OPERATIONS = [
    _conversion(_TO_TENSOR, "buffer", "tensor", "restrict", "writable", meaning=_to_tensor),
    *(
        _conversion(name, "tensor", "buffer", "read_only", traits=[PURE], meaning=_to_buffer)
        for name in _TO_BUFFER
    ),
    OpDefinition(
        _MATERIALIZE,
        operands={"source": ANY_TENSOR, "dest": ANY},
        results={"result": Variadic(ANY_TENSOR, most=1)},
        properties=[Marker("restrict"), Marker("writable")],
        syntax=Format("$source in $restrict $writable $dest attr-dict : signature"),
        verify=_verify_materialization,
        meaning=_materializing,
    ),
    OpDefinition(
        "bufferization.alloc_tensor",
        operands={
            "sizes": Variadic(INDEX),
            "copy": Variadic(Like("result"), 1),
            "size_hint": Variadic(INDEX, 1),
        },
        results={"result": TENSOR},
        properties=[SEGMENTS, Property("memory_space", optional=True)],
        traits=[PURE],
        syntax=Format(
            "( $sizes ) (? copy ( $copy ) ?) (? size_hint = $size_hint ?) attr-dict : type($result)"
        ),
        verify=_verify_allocation,
        meaning=_allocating_tensor,
    ),
    OpDefinition(
        "bufferization.dealloc_tensor",
        operands={"tensor": ANY_TENSOR},
        syntax=Format("$tensor attr-dict : type($tensor)"),
        meaning=lambda op, instance: lambda _: left_open(instance, "which tensors share a freed buffer"),
    ),
    OpDefinition(
        "bufferization.clone",
        operands={"input": ANY_MEMREF},
        results={"output": ANY_MEMREF},
        syntax=Format("$input attr-dict : type($input) to type($output)"),
        verify=verify_compatible,
        meaning=_cloning,
    ),
    OpDefinition(
        "bufferization.dealloc",
        operands={
            "memrefs": Variadic(ANY_MEMREF),
            "conditions": Variadic(I1),
            "retained": Variadic(ANY_MEMREF),
        },
        results={"ownership": Variadic(I1)},
        properties=[SEGMENTS],
        syntax=Format(
            """(? ( $memrefs : type($memrefs) ) if ( $conditions ) ?)
            (? retain ( $retained : type($retained) ) ?) attr-dict ownership""",
            ownership=Directive(_parse_ownership, lambda *_: ""),
        ),
        verify=_verify_deallocation,
        meaning=_deallocating,
    ),
]
DIALECT = Dialect("bufferization", for_modelled_types(_OPERATIONS))
