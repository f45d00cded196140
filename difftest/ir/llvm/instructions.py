"""Instructions. Every value that one uses is in `operands`, and every block that it leads to is in
`successors`; both are lists to edit in place. The named properties are views of them."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes, promised_by
from difftest.ir.llvm.metadata import NO_METADATA
from difftest.ir.llvm.types import (
    I1,
    PTR,
    VOID,
    ArrayType,
    FunctionType,
    StructType,
    Type,
    VectorType,
    member_type,
)
from difftest.ir.llvm.values import Constant, Value, bits_of
from difftest.ir.target import Target

NO_FLAGS: frozenset[str] = frozenset()


class Operand:
    """Names one position of `operands`."""

    def __init__(self, index: int) -> None:
        self._index = index

    def __get__(self, instruction: "Instruction", owner: object = None) -> Value:
        return instruction.operands[self._index]

    def __set__(self, instruction: "Instruction", value: Value) -> None:
        instruction.operands[self._index] = value


class Instruction(Value):
    """It is also the value that it computes, and compares by identity. Names need not be set or unique."""

    __slots__ = ("flags", "line", "metadata", "name", "opcode", "operands", "type")

    def __init__(
        self, opcode: str, type: Type, operands: list[Value], flags: Iterable[str] = NO_FLAGS
    ) -> None:
        self.opcode = opcode
        self.type = type
        self.operands = operands
        self.flags = frozenset(flags)
        self.metadata = NO_METADATA
        self.name = ""
        self.line = 0  # in the text that it was read from

    def copy(self) -> Self:
        """A twin with the same operands and successors, in lists of its own."""
        twin = copy.copy(self)
        twin.operands = list(self.operands)
        return twin

    def __repr__(self) -> str:
        return f"<{self.opcode} {self.type}{self.name and ' %'}{self.name}>"


class Block:
    """Phis, then other instructions, then one terminator."""

    __slots__ = ("instructions", "name")

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.instructions: list[Instruction] = []

    @property
    def is_terminated(self) -> bool:
        return bool(self.instructions) and isinstance(self.instructions[-1], Terminator)

    @property
    def terminator(self) -> "Terminator":
        last = self.instructions[-1] if self.instructions else None
        if not isinstance(last, Terminator):
            raise ValueError(f"{self} has no terminator")
        return last

    @property
    def successors(self) -> "list[Block]":
        return self.terminator.successors if self.is_terminated else []

    @property
    def phis(self) -> "list[Phi]":
        found = []
        for instruction in self.instructions:
            if not isinstance(instruction, Phi):
                break
            found.append(instruction)
        return found

    @property
    def landingpad(self) -> "LandingPad | None":
        first = next((it for it in self.instructions if not isinstance(it, Phi)), None)
        return first if isinstance(first, LandingPad) else None

    def __repr__(self) -> str:
        return f"<block {self.name}>"


@dataclass(frozen=True, slots=True, eq=False)
class ConstantExpression(Constant):
    """Holds an instruction that is in no block and has only constant operands. Do not edit it."""

    instruction: Instruction
    type: Type

    @classmethod
    def of(cls, instruction: Instruction) -> "ConstantExpression":
        return cls(instruction, instruction.type)


class Binary(Instruction):
    __slots__ = ()
    left, right = Operand(0), Operand(1)

    def __init__(self, opcode: str, left: Value, right: Value, flags: Iterable[str] = NO_FLAGS) -> None:
        super().__init__(opcode, left.type, [left, right], flags)


class Unary(Instruction):
    """`fneg` or `freeze`."""

    __slots__ = ()
    value = Operand(0)

    def __init__(self, opcode: str, value: Value, flags: Iterable[str] = NO_FLAGS) -> None:
        super().__init__(opcode, value.type, [value], flags)


class Cast(Instruction):
    __slots__ = ()
    value = Operand(0)

    def __init__(self, opcode: str, value: Value, type: Type, flags: Iterable[str] = NO_FLAGS) -> None:
        super().__init__(opcode, type, [value], flags)


class Compare(Instruction):
    """`icmp` or `fcmp`."""

    __slots__ = ("predicate",)
    left, right = Operand(0), Operand(1)

    def __init__(
        self, opcode: str, predicate: str, left: Value, right: Value, flags: Iterable[str] = NO_FLAGS
    ) -> None:
        super().__init__(opcode, left.type.with_scalar(I1), [left, right], flags)
        self.predicate = predicate


class Select(Instruction):
    __slots__ = ()
    condition, if_true, if_false = Operand(0), Operand(1), Operand(2)

    def __init__(
        self, condition: Value, if_true: Value, if_false: Value, flags: Iterable[str] = NO_FLAGS
    ) -> None:
        super().__init__("select", if_true.type, [condition, if_true, if_false], flags)


class Phi(Instruction):
    """`operands[i]` comes from `blocks[i]`. A predecessor is listed once, however many edges it has here."""

    __slots__ = ("blocks",)

    def __init__(self, type: Type, flags: Iterable[str] = NO_FLAGS) -> None:
        super().__init__("phi", type, [], flags)
        self.blocks: list[Block] = []

    @property
    def incoming(self) -> list[tuple[Value, Block]]:
        return list(zip(self.operands, self.blocks, strict=True))

    def add_incoming(self, value: Value, block: Block) -> None:
        self.operands.append(value)
        self.blocks.append(block)

    def remove_incoming(self, block: Block) -> None:
        index = self.blocks.index(block)
        del self.operands[index], self.blocks[index]

    def value_from(self, block: Block) -> Value:
        return self.operands[self.blocks.index(block)]

    def copy(self) -> Self:
        twin = super().copy()
        twin.blocks = list(self.blocks)
        return twin


class Call(Instruction):
    """Its operands are the callee, then the arguments, then the values of its bundles."""

    __slots__ = (
        "arg_attributes",
        "attributes",
        "bundle_sizes",
        "convention",
        "function_attributes",
        "signature",
        "tail",
    )
    callee = Operand(0)

    def __init__(
        self, signature: FunctionType, callee: Value, args: Iterable[Value], flags: Iterable[str] = NO_FLAGS
    ) -> None:
        Instruction.__init__(self, "call", signature.result, [callee, *args], flags)
        self.signature = signature
        self.attributes = NO_ATTRIBUTES  # of the result
        self.arg_attributes: dict[int, Attributes] = {}  # by position among the arguments
        self.function_attributes: frozenset[str] = frozenset()  # as a Function's `attributes`
        self.bundle_sizes: tuple[tuple[str, int], ...] = ()  # each bundle's tag, and how many values it has
        self.convention = ""  # "fastcc", "tailcc"; C's if empty
        self.tail = ""  # "tail", "musttail" or "notail"

    @property
    def args(self) -> list[Value]:
        if not self.bundle_sizes:
            return self.operands[1:]
        return self.operands[1 : len(self.operands) - sum(size for _, size in self.bundle_sizes)]

    @property
    def bundles(self) -> list[tuple[str, list[Value]]]:
        found, start = [], 1 + len(self.args)
        for tag, size in self.bundle_sizes:
            found.append((tag, self.operands[start : start + size]))
            start += size
        return found

    def set_bundles(self, bundles: Sequence[tuple[str, Sequence[Value]]]) -> None:
        self.operands[1 + len(self.args) :] = [value for _, values in bundles for value in values]
        self.bundle_sizes = tuple((tag, len(values)) for tag, values in bundles)

    def copy(self) -> Self:
        twin = super().copy()
        twin.arg_attributes = dict(self.arg_attributes)
        return twin


class VaArg(Instruction):
    __slots__ = ()
    pointer = Operand(0)

    def __init__(self, pointer: Value, type: Type) -> None:
        super().__init__("va_arg", type, [pointer])


class Alloca(Instruction):
    __slots__ = ("align", "allocated")

    def __init__(self, allocated: Type, count: Value | None = None, align: int = 0, type: Type = PTR) -> None:
        super().__init__("alloca", type, [] if count is None else [count])
        self.allocated = allocated
        self.align = align or allocated.default_layout.align

    @property
    def count(self) -> Value | None:
        return self.operands[0] if self.operands else None


class MemoryAccess(Instruction):
    """Its first operand is the address. An `align` of 0 given to a constructor means x86-64's natural one."""

    __slots__ = ("align", "ordering", "scope")
    pointer = Operand(0)
    align: int
    ordering: str  # one of ORDERINGS; empty unless it is atomic

    def __init__(self, opcode: str, type: Type, operands: list[Value], flags: Iterable[str]) -> None:
        super().__init__(opcode, type, operands, flags)
        self.scope = ""  # its syncscope; the whole system's if empty

    @property
    def accessed(self) -> Type:
        return self.operands[1].type if len(self.operands) > 1 else self.type


class Load(MemoryAccess):
    __slots__ = ()

    def __init__(
        self, type: Type, pointer: Value, align: int = 0, flags: Iterable[str] = NO_FLAGS, ordering: str = ""
    ) -> None:
        super().__init__("load", type, [pointer], flags)
        self.align = align or type.default_layout.align
        self.ordering = ordering

    @property
    def attributes(self) -> Attributes:
        """What its metadata says of the value."""
        return promised_by(self.metadata)


class Store(MemoryAccess):
    __slots__ = ()
    value = Operand(1)

    def __init__(
        self,
        value: Value,
        pointer: Value,
        align: int = 0,
        flags: Iterable[str] = NO_FLAGS,
        ordering: str = "",
    ) -> None:
        super().__init__("store", VOID, [pointer, value], flags)
        self.align = align or value.type.default_layout.align
        self.ordering = ordering


class AtomicRMW(MemoryAccess):
    __slots__ = ("operation",)
    value = Operand(1)

    def __init__(
        self,
        operation: str,
        pointer: Value,
        value: Value,
        ordering: str = "seq_cst",
        align: int = 0,
        flags: Iterable[str] = NO_FLAGS,
    ) -> None:
        super().__init__("atomicrmw", value.type, [pointer, value], flags)
        self.operation = operation
        self.align = align or value.type.default_layout.align
        self.ordering = ordering


class CmpXchg(MemoryAccess):
    __slots__ = ("failure_ordering",)
    expected, replacement = Operand(1), Operand(2)

    def __init__(
        self,
        pointer: Value,
        expected: Value,
        replacement: Value,
        orderings: tuple[str, str] = ("seq_cst", "seq_cst"),
        align: int = 0,
        flags: Iterable[str] = NO_FLAGS,
    ) -> None:
        super().__init__("cmpxchg", StructType((expected.type, I1)), [pointer, expected, replacement], flags)
        self.align = align or expected.type.default_layout.align
        self.ordering, self.failure_ordering = orderings


class Fence(Instruction):
    __slots__ = ("ordering", "scope")

    def __init__(self, ordering: str = "seq_cst") -> None:
        super().__init__("fence", VOID, [])
        self.ordering = ordering
        self.scope = ""


class GetElementPtr(Instruction):
    __slots__ = ("inrange", "source")
    pointer = Operand(0)

    def __init__(
        self, source: Type, pointer: Value, indices: Iterable[Value], flags: Iterable[str] = NO_FLAGS
    ) -> None:
        operands = [pointer, *indices]
        widest = next((operand.type for operand in operands if operand.type.lanes), pointer.type)
        super().__init__("getelementptr", widest.with_scalar(pointer.type.scalar), operands, flags)
        self.source = source
        self.inrange: tuple[int, int] | None = None  # of a constant: the offsets from it that may be accessed

    @property
    def indices(self) -> list[Value]:
        return self.operands[1:]

    def terms(self, target: Target) -> list[tuple[Value | None, int]]:
        """What each index adds to the address: (index, stride), or (None, offset) for a struct's field.

        An index is signed. Raises ValueError if the indices do not fit the source type.
        """
        found: list[tuple[Value | None, int]] = []
        type: Type = ArrayType(self.source, 0)
        for index in self.operands[1:]:
            if isinstance(type, ArrayType | VectorType):
                type = type.element
                found.append((index, type.layout(target).stride))
                continue
            field = bits_of(index)
            if field is None or index.type.scalar.bits != 32 or not isinstance(type, StructType):
                raise ValueError(f"{type} cannot be indexed by this {index.type}")
            field &= 0xFFFFFFFF
            struct, type = type, member_type(type, [field])
            found.append((None, struct.offset(field, target)))
        return found


class ExtractElement(Instruction):
    __slots__ = ()
    vector, index = Operand(0), Operand(1)

    def __init__(self, vector: Value, index: Value) -> None:
        super().__init__("extractelement", vector.type.scalar, [vector, index])


class InsertElement(Instruction):
    __slots__ = ()
    vector, value, index = Operand(0), Operand(1), Operand(2)

    def __init__(self, vector: Value, value: Value, index: Value) -> None:
        super().__init__("insertelement", vector.type, [vector, value, index])


class ShuffleVector(Instruction):
    __slots__ = ("mask",)
    left, right = Operand(0), Operand(1)

    def __init__(self, left: Value, right: Value, mask: Sequence[int | None]) -> None:
        super().__init__("shufflevector", VectorType(left.type.scalar, len(mask)), [left, right])
        self.mask = tuple(mask)  # None gives a poison lane


class ExtractValue(Instruction):
    __slots__ = ("indices",)
    aggregate = Operand(0)

    def __init__(self, aggregate: Value, indices: Sequence[int]) -> None:
        super().__init__("extractvalue", member_type(aggregate.type, indices), [aggregate])
        self.indices = tuple(indices)


class InsertValue(Instruction):
    __slots__ = ("indices",)
    aggregate, value = Operand(0), Operand(1)

    def __init__(self, aggregate: Value, value: Value, indices: Sequence[int]) -> None:
        super().__init__("insertvalue", aggregate.type, [aggregate, value])
        self.indices = tuple(indices)


class LandingPad(Instruction):
    """Its operands are its clauses: a pointer is a `catch`, and an array a `filter`."""

    __slots__ = ("is_cleanup",)

    def __init__(self, type: Type, clauses: Iterable[Value] = (), *, is_cleanup: bool = False) -> None:
        super().__init__("landingpad", type, list(clauses))
        self.is_cleanup = is_cleanup


class Terminator(Instruction):
    """It has no slots, so that an Invoke can be a Call too."""

    def __init__(self, opcode: str, operands: list[Value], successors: list[Block]) -> None:
        super().__init__(opcode, VOID, operands)
        self.successors = successors

    def copy(self) -> Self:
        twin = super().copy()
        twin.successors = list(self.successors)
        return twin


class Ret(Terminator):
    __slots__ = ()

    def __init__(self, value: Value | None = None) -> None:
        super().__init__("ret", [] if value is None else [value], [])

    @property
    def value(self) -> Value | None:
        return self.operands[0] if self.operands else None


class Br(Terminator):
    __slots__ = ()

    def __init__(self, target: Block) -> None:
        super().__init__("br", [], [target])

    @property
    def target(self) -> Block:
        return self.successors[0]


class CondBr(Terminator):
    __slots__ = ()
    condition = Operand(0)

    def __init__(self, condition: Value, if_true: Block, if_false: Block) -> None:
        super().__init__("br", [condition], [if_true, if_false])

    @property
    def if_true(self) -> Block:
        return self.successors[0]

    @property
    def if_false(self) -> Block:
        return self.successors[1]


class Switch(Terminator):
    """`successors` is the default, then a block for each of `keys`, which are unsigned bits."""

    __slots__ = ("keys",)
    value = Operand(0)

    def __init__(self, value: Value, default: Block, cases: Iterable[tuple[int, Block]] = ()) -> None:
        pairs = list(cases)
        super().__init__("switch", [value], [default, *(block for _, block in pairs)])
        self.keys = tuple(key & ((1 << value.type.bits) - 1) for key, _ in pairs)

    @property
    def default(self) -> Block:
        return self.successors[0]

    @property
    def cases(self) -> list[tuple[int, Block]]:
        return list(zip(self.keys, self.successors[1:], strict=True))


class IndirectBr(Terminator):
    __slots__ = ()
    address = Operand(0)

    def __init__(self, address: Value, targets: Iterable[Block]) -> None:
        super().__init__("indirectbr", [address], list(targets))


class Invoke(Call, Terminator):
    """Its value exists only along the edge to `normal`."""

    def __init__(
        self, signature: FunctionType, callee: Value, args: Iterable[Value], normal: Block, unwind: Block
    ) -> None:
        super().__init__(signature, callee, args)
        self.opcode = "invoke"
        self.successors = [normal, unwind]

    @property
    def normal(self) -> Block:
        return self.successors[0]

    @property
    def unwind(self) -> Block:
        return self.successors[1]

    def as_call(self) -> Call:
        call, twin = Call(self.signature, self.callee, ()), self.copy()
        for field in (*Instruction.__slots__, *Call.__slots__):
            setattr(call, field, getattr(twin, field))
        call.opcode, call.metadata = "call", self.metadata.without(["prof"])
        return call


class CallBr(Call, Terminator):
    """Inline assembly that may jump. Its first successor is where it goes if it does not."""

    def __init__(
        self, signature: FunctionType, callee: Value, args: Iterable[Value], targets: list[Block]
    ) -> None:
        super().__init__(signature, callee, args)
        self.opcode = "callbr"
        self.successors = targets


class Resume(Terminator):
    __slots__ = ()
    value = Operand(0)

    def __init__(self, value: Value) -> None:
        super().__init__("resume", [value], [])


class Unreachable(Terminator):
    __slots__ = ()

    def __init__(self) -> None:
        super().__init__("unreachable", [], [])
