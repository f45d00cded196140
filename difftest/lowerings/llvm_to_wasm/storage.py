"""The stack and the heap, at run time. Memory grows only as far as they reach."""

from difftest.ir.machine.pointers import POINTER_BITS
from difftest.ir.wasm import I32, I64, PAGE_BYTES
from difftest.lowerings.llvm_to_wasm import memory
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Exit, Routine
from difftest.lowerings.llvm_to_wasm.layout import STACK_ALIGN, Frame, Layout
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int
from difftest.lowerings.llvm_to_wasm.scalars.routines import return_if, routine, when
from difftest.lowerings.llvm_to_wasm.scalars.wide import bit_length, multiply

_TOO_MANY_BYTES = 1 << 31
_WORD_BYTES = 8
# A block's size is a power of two. The two words before it hold that size, and a link while it is free.
_HEADER_BYTES = 2 * _WORD_BYTES
_FREE_LISTS_BYTES = 34 * _WORD_BYTES  # one for each size, at the start of the heap


class Register:
    """A global that holds a pointer. A module has it only if it is used."""

    def __init__(self, code: Code, name: str, initial: int) -> None:
        self._code = code
        self._index = code.assembly.once(name, lambda: code.assembly.add_global(initial))

    def get(self) -> Int:
        return Int(self._code, POINTER_BITS, [self._code.read("global.get", I64, immediates=(self._index,))])

    def set(self, value: Int) -> None:
        self._code.effect("global.set", value.word, immediates=(self._index,))


def _exhaust_if(condition: Int) -> None:
    """Runs out of Wasm's own stack, which every engine reports as exhaustion and never as a trap."""
    assembly = condition.code.assembly

    def endless() -> Routine:
        code = Code(assembly, assembly.add_routine(()))
        code.call(code.routine)
        code.leave(Exit.TRAP)
        return code.routine

    with when(condition):
        condition.code.call(assembly.once(endless.__name__, endless))
        condition.code.trap()


@routine
def _reach(end: Int, limit: int) -> Int:
    """Makes sure that memory goes up to `end`, and gives that back."""
    code = end.code
    _exhaust_if(end.compare("ugt", limit))
    pages = ((end + (PAGE_BYTES - 1)) >> (PAGE_BYTES.bit_length() - 1)).resize(32)
    missing = pages - Int(code, 32, [code.read("memory.size", I32, immediates=(0,))])
    with when(missing.compare("sgt", 0)):
        before = code.effect("memory.grow", missing.word, immediates=(0,), results=[I32])
        _exhaust_if(Int(code, 32, before).eq(-1))
    return end


def _aligned(address: Int, align: int) -> Int:
    return (address + (align - 1)) & -align


def _byte_count(count: Int, each: Int | int) -> Int:
    """A product that stays too large, however large it is."""

    def capped(number: Int) -> Int:
        return (
            number.resize(max(number.width, POINTER_BITS)).pick("ult", _TOO_MANY_BYTES).resize(POINTER_BITS)
        )

    return multiply(capped(count), capped(each) if isinstance(each, Int) else min(each, _TOO_MANY_BYTES))


class Stack:
    """One function's use of the stack, which grows upwards."""

    def __init__(self, code: Code, layout: Layout, frame: Frame) -> None:
        self._layout = layout
        self._code = code
        self._caller_top = None
        self.base = Int.literal(code, POINTER_BITS, 0)
        if frame.size or frame.is_dynamic:
            self._caller_top = self.base = self.top.get()
            if frame.align > STACK_ALIGN:
                self.base = _aligned(self.base, frame.align)
            self._raise_top(self.base + frame.size)

    @property
    def top(self) -> Register:
        return Register(self._code, "stack top", self._layout.stack_start)

    def allocate(self, count: Int, stride: int, align: int) -> Int:
        start = _aligned(self.top.get(), align)
        self._raise_top(_aligned(start + _byte_count(count, stride).pick("ugt", 1), STACK_ALIGN))
        return start

    def release(self) -> None:
        if self._caller_top:
            self.top.set(self._caller_top)

    def _raise_top(self, top: Int) -> None:
        self.top.set(top if self._layout.is_stack_bounded else _reach(top, self._layout.stack_end))


def _free_list(size: Int, heap: int) -> Int:
    return (bit_length(size).resize(POINTER_BITS) << 3) + heap


@routine
def allocate(size: Int, align: Int, heap: int) -> Int:
    """A heap block. It never gives null: a program that does not fit is exhausted, as on the interpreter."""
    _exhaust_if((size | align).compare("uge", _TOO_MANY_BYTES))
    size = size.like(1) << bit_length(size.pick("ugt", _HEADER_BYTES) - 1)
    top = Register(size.code, "heap top", heap + _FREE_LISTS_BYTES)
    end = _reach(top.get(), _TOO_MANY_BYTES)
    free_list = _free_list(size, heap)
    used = memory.load_bits(POINTER_BITS, free_list)
    with when(used.ne(0) & (used & (align - 1)).eq(0)):
        memory.store_bits(memory.load_bits(POINTER_BITS, used - _WORD_BYTES), free_list)
        size.code.leave(Exit.RETURN, used.limbs)
    block = (end + _HEADER_BYTES + (align - 1)) & -align
    top.set(_reach(block + size, _TOO_MANY_BYTES))
    memory.store_bits(size, block - _HEADER_BYTES)
    return block


def malloc(size: Int, heap: int) -> Int:
    return allocate(size, size.like(_HEADER_BYTES), heap)


def calloc(count: Int, each: Int, heap: int) -> Int:
    size = _byte_count(count, each)
    block = malloc(size, heap)
    memory.fill(block, size.like(0), size)
    return block


@routine
def free(block: Int, heap: int) -> Int:
    return_if(block.eq(0), block)
    free_list = _free_list(memory.load_bits(POINTER_BITS, block - _HEADER_BYTES), heap)
    memory.store_bits(memory.load_bits(POINTER_BITS, free_list), block - _WORD_BYTES)
    memory.store_bits(block, free_list)
    return block


@routine
def realloc(old: Int, size: Int, heap: int) -> Int:
    with when(old.eq(0)):
        old.code.leave(Exit.RETURN, malloc(size, heap).limbs)
    room = memory.load_bits(POINTER_BITS, old - _HEADER_BYTES)
    return_if(size.compare("ule", room), old)
    new = malloc(size, heap)
    memory.copy(new, old, room)
    free(old, heap)
    return new
