"""What each instruction computes from its operands, apart from calls and control flow."""

from functools import partial
from operator import itemgetter

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.data import Datum, Operation, leaf_span, loader, per_scalar, storer
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.promises.loans import within
from difftest.ir.llvm.types import I1, PointerType, Type, pointer_type
from difftest.ir.llvm.values import bits_of
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine import scalars
from difftest.ir.machine.fast_math import with_fast_math
from difftest.ir.machine.instructions import POISON_LANE, AddressTerm, atomic_update, getelementptr, identity
from difftest.ir.machine.meanings import prepare
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.sites import Site
from difftest.ir.machine.varargs import next_argument, slot_of
from difftest.ir.numerics.floats import format_of
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value


def fast_math_check(type: Type, flags: frozenset[str]) -> Operation:
    """For a value that an instruction only hands on. Just nnan, ninf and nsz can change it."""
    promises = flags & {"nnan", "ninf", "nsz"}
    return per_scalar(lambda lane: with_fast_math(identity, promises, *[format_of(lane.shape)] * 2), type)


class Operations(InstructionVisitor[Operation]):
    def __init__(self, process: Process) -> None:
        self.process = process
        self.memory = process.memory

    def _shared(self, instruction: ins.Instruction, *literals: object) -> Operation:
        shapes = [operand.type.shape for operand in instruction.operands]
        site = Site(instruction.opcode, shapes, instruction.type.shape, instruction.flags, literals)
        return prepare(site, self.process)

    visit_binary = visit_cast = visit_fneg = visit_extractelement = visit_insertelement = _shared

    def visit_ptrtoint(self, instruction: ins.Cast) -> Operation:
        convert, monitor = self._shared(instruction), self.process.monitor

        def reveal(pointer: Datum) -> Datum:
            if type(pointer) is Pointer and pointer.basis:
                monitor.see_address(pointer)
            return convert(pointer)

        return reveal

    visit_ptrtoaddr = visit_ptrtoint

    def visit_compare(self, instruction: ins.Compare) -> Operation:
        compare, monitor = self._shared(instruction, instruction.predicate), self.process.monitor
        if not isinstance(instruction.left.type, PointerType) or instruction.predicate[0] == "s":
            return compare
        is_plain = not instruction.flags

        def compare_pointers(left: Scalar, right: Scalar) -> Datum:
            """Within one allocation, or beside null, the offsets tell as much as the addresses."""
            if type(left) is Pointer and type(right) is Pointer:
                if left.allocation is not right.allocation:
                    monitor.see_address(left)
                    monitor.see_address(right)
                elif is_plain and left.is_in_bounds and right.is_in_bounds:
                    return compare(left.offset, right.offset)
            elif type(left) is Pointer and right == 0 and is_plain and left.is_in_bounds:
                return compare(1, 0)
            return compare(left, right)

        return compare_pointers

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> Operation:
        return self._shared(
            instruction, *(POISON_LANE if lane is None else lane for lane in instruction.mask)
        )

    def visit_freeze(self, instruction: ins.Unary) -> Operation:
        return per_scalar(
            lambda lane: prepare(Site("freeze", [lane.shape], lane.shape), self.process), instruction.type
        )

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

    def address_terms(self, instruction: ins.GetElementPtr) -> list[AddressTerm]:
        """A field is one step of its offset. Steps that are sure to be zero are left out."""
        terms = []
        for position, (index, stride) in enumerate(instruction.terms(self.memory.target)):
            if index is None:
                terms += [AddressTerm(stride, None)] if stride else []
            elif (constant := bits_of(index)) != 0:
                is_known = constant is not None and not index.type.lanes
                operand = None if is_known else position
                terms.append(AddressTerm(stride, operand, index.type.scalar.bits, constant or 1))
        return terms

    def addressing(self, instruction: ins.GetElementPtr, terms: list[AddressTerm]) -> Operation:
        space = self.memory.target.pointer(getattr(instruction.type.scalar, "space", 0))
        address = getelementptr(terms, instruction.flags, instruction.type.lanes, space)
        if inrange := instruction.inrange:
            return lambda *operands: within(address(*operands), *inrange)
        if instruction.type != pointer_type(self.memory.target):
            return address

        def from_a_number_too(pointer: Scalar, *indices: Value) -> Scalar:
            # An earlier step may have taken a number into an allocation, whose bounds then count.
            if isinstance(pointer, int) and pointer and "inbounds" in instruction.flags:
                pointer = self.memory.integer_to_pointer(pointer)
            result: Scalar = address(pointer, *indices)
            return self.memory.without_provenance(result) if pointer == 0 else result

        return from_a_number_too

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> Operation:
        return self.addressing(instruction, self.address_terms(instruction))

    def visit_alloca(self, instruction: ins.Alloca) -> Operation:
        size, align = instruction.allocated.layout(self.memory.target).stride, instruction.align
        allocate, space = self.process.allocate_on_stack, getattr(instruction.type, "space", 0)
        return lambda count=1: allocate(size * self.memory.decide(count, "alloca of"), align, space)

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
        type, target = instruction.type, self.memory.target
        if not target.is_x86_64_abi:
            raise UnsupportedError("variadic arguments on a target other than x86-64")
        slot, load = slot_of(type.shape, type.layout(target).align), loader(self.memory, type)
        return lambda va_list: load(next_argument(self.memory, va_list, slot))


def _select_aggregate(type: Type, condition: Value, if_true: Datum, if_false: Datum) -> Datum:
    if isinstance(condition, int):
        return if_true if condition else if_false
    merge = per_scalar(lambda lane: partial(scalars.select, condition, width=lane.bits), type)
    return merge(if_true, if_false)
