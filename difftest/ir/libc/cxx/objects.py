"""What the language itself calls: operators new and delete, the guards of statics, and pure virtuals."""

from functools import partial
from itertools import product
from typing import Any, NoReturn

from difftest.ir.libc.context import Context
from difftest.ir.libc.cxx.errors import throw_error
from difftest.ir.libc.cxx.exceptions import runtime
from difftest.ir.libc.heap import free, malloc
from difftest.ir.libc.table import variable
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Abort, Undefined

# The optional parameters as they are mangled, and their letters.
_ALIGNED = {"": "", "St11align_val_t": "z"}
_NOTHROW = {"": "", "RKSt9nothrow_t": "p"}
_HOT_OR_COLD = {"": "", "12__hot_cold_t": "c"}


def _new(libc: Context, size: int, *hints: Any, is_aligned: bool, throws: bool) -> Scalar:
    pointer = malloc(libc, size, hints[0] if is_aligned else 1)
    if pointer == 0 and throws:
        throw_error(libc, "bad_alloc")
    return pointer


for _aligned, _nothrow in product(_ALIGNED, _NOTHROW):
    _mangled, _letters = _aligned + _nothrow, _ALIGNED[_aligned] + _NOTHROW[_nothrow]
    for _hint, _letter in _HOT_OR_COLD.items():
        _names = [f"_Zn{form}{size}{_mangled}{_hint}" for form in "wa" for size in "jm"]
        runtime(_names, f"p z{_letters}{_letter}")(
            partial(_new, is_aligned=bool(_aligned), throws=not _nothrow)
        )
    for _size in ("", "j", "m"):
        runtime([f"_Zd{form}Pv{_size}{_mangled}" for form in "la"], f"v p{'z' * bool(_size)}{_letters}")(free)

# As Microsoft mangles them, for 32 and for 64 bits.
for _pointer, _size in (("PAX", "I"), ("PEAX", "_K")):
    runtime([f"??{form}@YA{_pointer}{_size}@Z" for form in ("2", "_U")], "p z")(
        partial(_new, is_aligned=False, throws=True)
    )
    runtime([f"??{form}@YAX{_pointer}@Z" for form in ("3", "_V")], "v p")(free)
    runtime([f"??{form}@YAX{_pointer}{_size}@Z" for form in ("3", "_V")], "v pz")(free)

variable("_ZSt7nothrow", lambda libc: libc.constant(b"\0"), native=False)


def _single_threaded(libc: Context) -> Pointer:
    """With this set, the headers count references without atomics."""
    return libc.constant(b"\1")


variable("__libc_single_threaded", _single_threaded, native=False)


def _initialising(libc: Context) -> set[int]:
    """The addresses of the guards that are held."""
    return set()


@runtime("__cxa_guard_acquire", "i p")
def _acquire(libc: Context, guard: Scalar) -> int:
    if libc.load(guard, 8):
        return 0
    held, address = libc.state(_initialising), libc.at(guard, 0).bits
    if address in held:
        raise Undefined("initialisation of a static that depends on itself")
    held.add(address)
    return 1


@runtime("__cxa_guard_abort", "v p")
def _abandon(libc: Context, guard: Scalar) -> None:
    libc.state(_initialising).discard(libc.at(guard, 0).bits)


@runtime("__cxa_guard_release", "v p")
def _release(libc: Context, guard: Scalar) -> None:
    _abandon(libc, guard)
    libc.store(guard, 1, 8)


@runtime("__cxa_pure_virtual __cxa_deleted_virtual", "v ...")
def _pure_virtual(libc: Context, arguments: object) -> NoReturn:
    """LLVM takes it that this is never called."""
    raise Abort if libc.memory.concrete else Undefined("call of a pure virtual function")


@runtime("_ZSt21__glibcxx_assert_failPKciS0_S0_", "v pipp")
def _failed_assertion(libc: Context, *message: Any) -> NoReturn:
    raise Abort
