"""What each instruction computes from its operands, apart from calls and control flow."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter

from difftest.ir.libc.varargs import Passing, Slot, next_argument
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.interpreter.data import (
    Datum,
    Operation,
    filled,
    leaf_span,
    loader,
    per_lane,
    per_scalar,
    storer,
)
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.types import PTR, Type
from difftest.ir.llvm.values import bits_of
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine import scalars
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.floats import float_comparison, float_operation, with_fast_math
from difftest.ir.machine.integers import integer_comparison, integer_operation
from difftest.ir.machine.pointers import POINTER_BITS, Scalar, advance, pointer_to_integer
from difftest.ir.machine.values import derived, field, is_poison, lift, pack, poison, unpack
from difftest.ir.numerics.floats import FORMAT_OF_WIDTH
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value, witness

_ORDINARY_UPDATES = {"max": "smax", "min": "smin", "usub_sat": "usub.sat", "fmax": "maxnum", "fmin": "minnum"}
_WRAPPING_UPDATES: dict[str, Callable[[int, int], int]] = {
    "nand": lambda old, value: ~(old & value),
    "uinc_wrap": lambda old, value: 0 if old >= value else old + 1,
    "udec_wrap": lambda old, value: value if not old or old > value else old - 1,
    "usub_cond": lambda old, value: old - value if old >= value else old,
}


def identity(value: Datum) -> Datum:
    return value


def fast_math_check(type: Type, flags: frozenset[str]) -> Operation:
    """For a value that an instruction only hands on. Just nnan, ninf and nsz can change it."""
    promises = flags & {"nnan", "ninf", "nsz"}
    return per_scalar(
        lambda lane: with_fast_math(identity, promises, *[FORMAT_OF_WIDTH[lane.bits]] * 2), type
    )


def resize(from_width: int, to_width: int) -> Operation:
    if from_width == to_width:
        return identity
    return cast_operation("zext" if from_width < to_width else "trunc", from_width, to_width)


def variadic_slot(type: Type) -> Slot:
    if type.is_aggregate or type.size > 16:
        raise UnsupportedError("a variadic argument that is an aggregate or wider than 128 bits")
    passing = Passing.VECTOR if type.is_float or type.lanes else Passing.INTEGER
    return Slot(passing, type.size, max(type.align, 8))


class Operations(InstructionVisitor[Operation]):
    def __init__(self, process: Process) -> None:
        self.process = process
        self.memory = process.memory

    def visit_binary(self, instruction: ins.Binary) -> Operation:
        type = instruction.type
        make = float_operation if type.is_float else integer_operation
        return per_lane(make(instruction.opcode, type.scalar.bits, instruction.flags), type)

    def visit_fneg(self, instruction: ins.Unary) -> Operation:
        return per_lane(
            float_operation("fneg", instruction.type.scalar.bits, instruction.flags), instruction.type
        )

    def visit_freeze(self, instruction: ins.Unary) -> Operation:
        return per_scalar(lambda _: scalars.freeze, instruction.type)

    def visit_compare(self, instruction: ins.Compare) -> Operation:
        type, predicate = instruction.left.type, instruction.predicate
        if type.is_pointer:
            return per_lane(scalars.pointer_comparison(predicate, instruction.flags), type)
        make = float_comparison if type.is_float else integer_comparison
        return per_lane(make(predicate, type.scalar.bits, instruction.flags), type)

    def visit_cast(self, instruction: ins.Cast) -> Operation:
        source, target = instruction.value.type.scalar, instruction.type.scalar
        operation = cast_operation(instruction.opcode, source.bits, target.bits, instruction.flags)
        return per_lane(operation, instruction.type)

    def visit_ptrtoint(self, instruction: ins.Cast) -> Operation:
        fit = resize(POINTER_BITS, instruction.type.scalar.bits)
        return per_lane(lambda pointer: fit(pointer_to_integer(pointer)), instruction.type)

    def visit_inttoptr(self, instruction: ins.Cast) -> Operation:
        fit, find = resize(instruction.value.type.scalar.bits, POINTER_BITS), self.memory.integer_to_pointer
        return per_lane(lambda address: find(fit(address)), instruction.type)

    def visit_bitcast(self, instruction: ins.Cast) -> Operation:
        source, target = instruction.value.type, instruction.type
        from_width, to_width, lanes = source.scalar.bits, target.scalar.bits, target.lanes
        if source.lanes == lanes:
            return identity
        if from_width == to_width:
            return (lambda scalar: (scalar,)) if lanes else (lambda vector: vector[0])
        if lanes is None:
            return lambda vector: field(pack(vector, from_width), 0, to_width)
        if source.lanes is None:
            return lambda scalar: unpack(scalar, to_width, lanes)
        return lambda vector: unpack(pack(vector, from_width), to_width, lanes)

    def visit_select(self, instruction: ins.Select) -> Operation:
        type = instruction.type

        def select(condition: Value, if_true: Datum, if_false: Datum) -> Datum:
            if isinstance(condition, int):
                return if_true if condition else if_false
            merge = per_scalar(lambda lane: partial(scalars.select, condition, width=lane.bits), type)
            return merge(if_true, if_false)

        by_lane = instruction.condition.type.lanes
        operation = per_lane(partial(scalars.select, width=type.scalar.bits), type) if by_lane else select
        if not instruction.flags:
            return operation
        check = fast_math_check(type, instruction.flags)
        return lambda *operands: check(operation(*operands))

    def visit_extractelement(self, instruction: ins.ExtractElement) -> Operation:
        width = instruction.type.bits

        def extract(vector: tuple[Scalar, ...], index: Value) -> Scalar:
            if is_poison(index) or witness(index) >= len(vector):
                return poison(width)
            lane = vector[witness(index)]
            return lane if isinstance(index, int) else _opened(lane, index, width)

        return extract

    def visit_insertelement(self, instruction: ins.InsertElement) -> Operation:
        type = instruction.type

        def insert(vector: tuple[Scalar, ...], lane: Scalar, index: Value) -> Datum:
            at = witness(index)
            if is_poison(index) or at >= len(vector):
                return filled(type, poison)
            result = (*vector[:at], lane, *vector[at + 1 :])
            return (
                result
                if isinstance(index, int)
                else tuple(_opened(x, index, type.scalar.bits) for x in result)
            )

        return insert

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> Operation:
        picks = [-1 if lane is None else lane for lane in instruction.mask]
        missing = (poison(instruction.type.scalar.bits),)
        return lambda left, right: tuple(map((left + right + missing).__getitem__, picks))

    def visit_extractvalue(self, instruction: ins.ExtractValue) -> Operation:
        span = leaf_span(instruction.aggregate.type, instruction.indices)
        return itemgetter(span if instruction.type.is_aggregate else span.start)

    def visit_insertvalue(self, instruction: ins.InsertValue) -> Operation:
        span = leaf_span(instruction.type, instruction.indices)
        if instruction.value.type.is_aggregate:
            return lambda whole, part: (*whole[: span.start], *part, *whole[span.stop :])
        return lambda whole, part: (*whole[: span.start], part, *whole[span.stop :])

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> Operation:
        flags, lanes = instruction.flags, instruction.type.lanes
        # A field is one step of its offset. Steps that are sure to be zero are left out.
        terms = [
            (position if index else None, index.type.scalar.bits if index else POINTER_BITS, stride)
            for position, (index, stride) in enumerate(instruction.terms())
            if (bits_of(index) != 0 if index else stride)
        ]

        def address(pointer: Scalar, *indices: Value) -> Scalar:
            for position, width, stride in terms:
                pointer = advance(pointer, 1 if position is None else indices[position], width, stride, flags)
            return pointer

        if lanes is None:
            return address
        return lambda *operands: tuple(
            map(address, *(x if type(x) is tuple else (x,) * lanes for x in operands))
        )

    def visit_alloca(self, instruction: ins.Alloca) -> Operation:
        size, align, process = instruction.allocated.stride, instruction.align, self.process
        return lambda count=1: process.allocate_on_stack(size * self.memory.decide(count, "alloca of"), align)

    def visit_load(self, instruction: ins.Load) -> Operation:
        return loader(self.memory, instruction.type, instruction.align)

    def visit_store(self, instruction: ins.Store) -> Operation:
        return storer(self.memory, instruction.accessed, instruction.align)

    def visit_fence(self, instruction: ins.Fence) -> Operation:
        return lambda: None  # there is one thread

    def visit_atomicrmw(self, instruction: ins.AtomicRMW) -> Operation:
        type, update = instruction.type, _update(instruction.operation, instruction.type)
        load, store = (
            loader(self.memory, type, instruction.align),
            storer(self.memory, type, instruction.align),
        )

        def modify(pointer: Scalar, value: Datum) -> Datum:
            old = load(pointer)
            store(pointer, update(old, value))
            return old

        return modify

    def visit_cmpxchg(self, instruction: ins.CmpXchg) -> Operation:
        """A weak one may fail for no reason, but never does on x86-64."""
        type = instruction.accessed
        load, store = (
            loader(self.memory, type, instruction.align),
            storer(self.memory, type, instruction.align),
        )
        equal: Operation = (
            scalars.pointer_comparison("eq") if type is PTR else integer_comparison("eq", type.bits)
        )

        def exchange(pointer: Scalar, expected: Scalar, replacement: Scalar) -> Datum:
            old = load(pointer)
            matches = self.memory.decide(equal(old, expected), "cmpxchg of")
            store(pointer, replacement if matches else old)
            return old, matches

        return exchange

    def visit_va_arg(self, instruction: ins.VaArg) -> Operation:
        slot, load = variadic_slot(instruction.type), loader(self.memory, instruction.type)
        return lambda va_list: load(next_argument(self.memory, va_list, slot))


def _opened(lane: Scalar, index: Value, width: int) -> Scalar:
    """A lane that another choice of an open index may have changed."""
    number = pointer_to_integer(lane)
    return lane if is_poison(lane) else derived(witness(number), ones(width), (number, index))


def _update(name: str, type: Type) -> Operation:
    width = type.scalar.bits
    if name == "xchg":
        return lambda old, value: value
    if name in _WRAPPING_UPDATES:
        return lift(lambda old, value: _WRAPPING_UPDATES[name](old, value) & ones(width), width)
    make = float_operation if type.is_float else integer_operation
    return per_lane(make(_ORDINARY_UPDATES.get(name, name), width), type)
