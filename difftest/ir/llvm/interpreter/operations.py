"""What each instruction computes from its operands, apart from calls and control flow."""

from functools import partial
from operator import itemgetter

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.data import Datum, Operation, leaf_span, loader, per_scalar, storer
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.types import I1, Type
from difftest.ir.llvm.values import bits_of
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine import scalars
from difftest.ir.machine.floats import with_fast_math
from difftest.ir.machine.instructions import POISON_LANE, AddressTerm, atomic_update, getelementptr, identity
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.sites import Site
from difftest.ir.machine.varargs import next_argument, slot_of
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.model.values import Value


def fast_math_check(type: Type, flags: frozenset[str]) -> Operation:
    """For a value that an instruction only hands on. Just nnan, ninf and nsz can change it."""
    promises = flags & {"nnan", "ninf", "nsz"}
    return per_scalar(
        lambda lane: with_fast_math(identity, promises, *[FORMAT_OF_WIDTH[lane.bits]] * 2), type
    )


class Operations(InstructionVisitor[Operation]):
    def __init__(self, process: Process) -> None:
        self.process = process
        self.memory = process.memory

    def _shared(self, instruction: ins.Instruction, *literals: object) -> Operation:
        shapes = [operand.type.shape for operand in instruction.operands]
        site = Site(instruction.opcode, shapes, instruction.type.shape, instruction.flags, literals)
        return prepare(site, self.process)

    visit_binary = visit_cast = visit_fneg = visit_extractelement = visit_insertelement = _shared

    def visit_compare(self, instruction: ins.Compare) -> Operation:
        return self._shared(instruction, instruction.predicate)

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> Operation:
        return self._shared(
            instruction, *(POISON_LANE if lane is None else lane for lane in instruction.mask)
        )

    def visit_freeze(self, instruction: ins.Unary) -> Operation:
        return per_scalar(lambda _: scalars.freeze, instruction.type)

    def visit_select(self, instruction: ins.Select) -> Operation:
        type = instruction.type
        select = partial(_select_aggregate, type) if type.is_aggregate else self._shared(instruction)
        if not instruction.flags:
            return select
        check = fast_math_check(type, instruction.flags)
        return lambda *operands: check(select(*operands))

    def visit_extractvalue(self, instruction: ins.ExtractValue) -> Operation:
        span = leaf_span(instruction.aggregate.type, instruction.indices)
        return itemgetter(span if instruction.type.is_aggregate else span.start)

    def visit_insertvalue(self, instruction: ins.InsertValue) -> Operation:
        span = leaf_span(instruction.type, instruction.indices)
        if instruction.value.type.is_aggregate:
            return lambda whole, part: (*whole[: span.start], *part, *whole[span.stop :])
        return lambda whole, part: (*whole[: span.start], part, *whole[span.stop :])

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> Operation:
        # A field is one step of its offset. Steps that are sure to be zero are left out.
        terms = [
            AddressTerm(stride, position, index.type.scalar.bits) if index else AddressTerm(stride, None)
            for position, (index, stride) in enumerate(instruction.terms())
            if (bits_of(index) != 0 if index else stride)
        ]
        return getelementptr(terms, instruction.flags, instruction.type.lanes)

    def visit_alloca(self, instruction: ins.Alloca) -> Operation:
        size, align, process = instruction.allocated.stride, instruction.align, self.process
        return lambda count=1: process.allocate_on_stack(size * self.memory.decide(count, "alloca of"), align)

    def visit_load(self, instruction: ins.Load) -> Operation:
        return loader(self.memory, instruction.type, instruction.align)

    def visit_store(self, instruction: ins.Store) -> Operation:
        return storer(self.memory, instruction.accessed, instruction.align)

    def visit_fence(self, instruction: ins.Fence) -> Operation:
        return lambda: None  # there is one thread

    def _accessors(self, access: ins.MemoryAccess) -> tuple[Operation, Operation]:
        shape, align = access.accessed.shape, access.align
        return self.memory.loader(shape, align), self.memory.storer(shape, align)

    def visit_atomicrmw(self, instruction: ins.AtomicRMW) -> Operation:
        update = atomic_update(instruction.operation, instruction.type.shape)
        load, store = self._accessors(instruction)

        def modify(pointer: Scalar, value: Datum) -> Datum:
            old = load(pointer)
            store(pointer, update(old, value))
            return old

        return modify

    def visit_cmpxchg(self, instruction: ins.CmpXchg) -> Operation:
        """A weak one may fail for no reason, but never does here."""
        shape = instruction.accessed.shape
        load, store = self._accessors(instruction)
        equal = prepare(Site("icmp", [shape, shape], I1.shape, literals=["eq"]))

        def exchange(pointer: Scalar, expected: Scalar, replacement: Scalar) -> Datum:
            old = load(pointer)
            matches = self.memory.decide(equal(old, expected), "cmpxchg of")
            store(pointer, replacement if matches else old)
            return old, matches

        return exchange

    def visit_va_arg(self, instruction: ins.VaArg) -> Operation:
        type = instruction.type
        slot, load = slot_of(type.shape, type.align), loader(self.memory, type)
        return lambda va_list: load(next_argument(self.memory, va_list, slot))


def _select_aggregate(type: Type, condition: Value, if_true: Datum, if_false: Datum) -> Datum:
    if isinstance(condition, int):
        return if_true if condition else if_false
    merge = per_scalar(lambda lane: partial(scalars.select, condition, width=lane.bits), type)
    return merge(if_true, if_false)
