"""malloc and its kin."""

from typing import Any

from difftest.ir.libc.context import EINVAL, ENOMEM, Context
from difftest.ir.libc.table import models
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined

_PAGE = 4096
_ADDRESS_SPACE = 1 << 47


def allocate(libc: Context, size: int, align: int = 1, *, zeroed: bool = False) -> Pointer:
    if align.bit_count() != 1:
        raise Undefined("alignment that is not a power of two")
    memory = libc.memory
    pointer = memory.allocate(size, max(align, memory.target.malloc_align), Storage.HEAP, zeroed=zeroed)
    libc.host.charge_for(size)
    return pointer


def surely_fails(libc: Context, size: int) -> bool:
    """Only one execution can be said to: LLVM may remove any allocation, and take it to have succeeded."""
    return libc.memory.concrete and size >= min(_ADDRESS_SPACE, 1 << libc.size_bits - 1)


@models("malloc", "p z")
@models("vec_malloc __kmpc_alloc_shared", "p z", native=False)
def malloc(libc: Context, size: int, align: int = 1, *, zeroed: bool = False) -> Scalar:
    if surely_fails(libc, size):
        libc.set_errno(ENOMEM)
        return 0
    return allocate(libc, size, align, zeroed=zeroed)


@models("calloc", "p zz")
@models("vec_calloc", "p zz", native=False)
def _calloc(libc: Context, count: int, size: int) -> Scalar:
    if count * size >> libc.size_bits:  # which C makes a failure in every execution
        libc.set_errno(ENOMEM, is_certain=False)
        return 0
    return malloc(libc, count * size, zeroed=True)


@models("aligned_alloc memalign", "p zz")
def _aligned_alloc(libc: Context, align: int, size: int) -> Scalar:
    return malloc(libc, size, align)


@models("valloc", "p z")
def _valloc(libc: Context, size: int) -> Scalar:
    return malloc(libc, size, _PAGE)


@models("pvalloc", "p z")
def _pvalloc(libc: Context, size: int) -> Scalar:
    return malloc(libc, size + -size % _PAGE, _PAGE)


@models("posix_memalign", "i pzz")
def _posix_memalign(libc: Context, result: Scalar, align: int, size: int) -> int:
    if align.bit_count() != 1 or align < libc.pointer_bytes:
        return EINVAL
    if surely_fails(libc, size):
        return ENOMEM
    libc.store_pointer(result, allocate(libc, size, align))
    return 0


@models("realloc", "p pz")
@models("reallocf vec_realloc", "p pz", native=False)
def realloc(libc: Context, old: Scalar, size: int) -> Scalar:
    if old != 0 and not size:
        if not libc.memory.concrete:
            raise Undefined("realloc to no bytes")
        libc.memory.free(old)
        return 0
    new = malloc(libc, size)
    if old != 0 and new != 0:
        libc.copy(new, old, min(size, libc.memory.resolve(old, "realloc").allocation.size))
        libc.memory.free(old)
    return new


@models("reallocarray", "p pzz")
def _reallocarray(libc: Context, old: Scalar, count: int, size: int) -> Scalar:
    return realloc(libc, old, count * size)


@models("free", "v p")
@models("vec_free", "v p", native=False)
@models("__kmpc_free_shared", "v pz", native=False)
def free(libc: Context, pointer: Scalar, *hints: Any) -> None:
    libc.memory.free(pointer)
