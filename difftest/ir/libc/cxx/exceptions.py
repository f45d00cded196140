"""Throwing and catching. The interpreter unwinds the stack, and asks here which clause takes an exception."""

from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from difftest.ir.libc.context import Context
from difftest.ir.libc.cxx.types import caught_as
from difftest.ir.libc.table import models
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Abort, Thrown, Undefined
from difftest.model.errors import UnsupportedError

CATCH_ALL_ID = 1
FIRST_TYPE_ID = 1 << 30  # a selector below it is surely no type's
runtime = partial(models, native=False)  # a real process may not have loaded a C++ library


@dataclass(slots=True)
class _Object:
    pointer: Pointer
    type: Scalar
    destructor: Scalar
    references: int = 0


@dataclass(slots=True, eq=False)
class _Flight:
    """One throw of an object, until its last handler ends. A foreign exception has no object."""

    header: Pointer  # what landing pads are given
    object: _Object | None
    caught_as: Scalar
    handlers: int = 0
    is_rethrown: bool = False


class Exceptions:
    def __init__(self, libc: Context) -> None:
        self._libc = libc
        self.must_be_caught = False  # whether one that nothing catches ends the program
        self.terminate_handler: Scalar = 0
        self.uncaught = 0
        self.objects: dict[Allocation, _Object] = {}
        self._flights: dict[Allocation, _Flight] = {}
        self._caught: list[_Flight] = []
        self._type_ids: dict[tuple[Allocation, int], int] = {}

    def throw(self, thrown: _Object | None) -> Thrown:
        header = self._libc.allocate(1)
        self._flights[header.allocation] = _Flight(header, thrown, thrown.pointer if thrown else header)
        if thrown:
            thrown.references += 1
        self.uncaught += 1
        return Thrown(header)

    def foreign(self) -> Thrown:
        """An exception of a type that the program does not know."""
        return self.throw(None)

    def resumed(self, header: Scalar) -> Thrown:
        """Hand-written IR resumes with anything at all, and means the exception that it was handling."""
        if isinstance(header, Pointer) and header.allocation in self._flights:
            return Thrown(header)
        return Thrown(next(reversed(self._flights.values())).header) if self._flights else self.foreign()

    def type_id(self, type: Scalar) -> int:
        if not isinstance(type, Pointer):
            return CATCH_ALL_ID
        return self._type_ids.setdefault((type.allocation, type.offset), FIRST_TYPE_ID + len(self._type_ids))

    def is_caught_by(self, thrown: Thrown, type: Scalar) -> bool:
        """If so, the next handler gets it as that type. Null stands for every type."""
        flight = self.flight(thrown.exception)
        if type == 0 or not flight.object:
            return type == 0
        with self._libc.memory.unwatched():
            found = caught_as(self._libc, flight.object.type, flight.object.pointer, type)
        if found is not None:
            flight.caught_as = found
        return found is not None

    def flight(self, header: Scalar) -> _Flight:
        if not isinstance(header, Pointer) or header.allocation not in self._flights:
            raise UnsupportedError("an exception that was not thrown")
        return self._flights[header.allocation]

    @property
    def current(self) -> _Object | None:
        return self._caught[-1].object if self._caught else None

    def begin_catch(self, header: Scalar) -> Scalar:
        flight = self.flight(header)
        if flight not in self._caught:
            self._caught.append(flight)
        flight.handlers, flight.is_rethrown = flight.handlers + 1, False
        self.uncaught -= 1
        return flight.caught_as

    def end_catch(self) -> None:
        if not self._caught:
            return
        flight = self._caught[-1]
        flight.handlers -= 1
        if flight.handlers:
            return
        self._caught.pop()
        if flight.object and not flight.is_rethrown:
            del self._flights[flight.header.allocation]
            self._libc.memory.release(flight.header.allocation)
            self.release(flight.object)

    def release(self, thrown: _Object) -> None:
        thrown.references -= 1
        if not thrown.references:
            if thrown.destructor != 0:
                self._libc.call_back(thrown.destructor, [thrown.pointer])
            del self.objects[thrown.pointer.allocation]
            _free_exception(self._libc, thrown.pointer)

    def rethrow(self) -> NoReturn:
        if not self._caught:
            self.terminate()
        self._caught[-1].is_rethrown = True
        self.uncaught += 1
        raise Thrown(self._caught[-1].header)

    def terminate(self, cause: Scalar | None = None) -> NoReturn:
        if cause is not None:
            self.begin_catch(cause)
        handler, self.terminate_handler = self.terminate_handler, 0
        if handler != 0:
            self._libc.call_back(handler, [])
        elif self._libc.memory.concrete and self.current:
            name = self._libc.read_string(self._libc.load_pointer(self.current.type, 1))
            self._libc.host.write_error(b"terminate called after throwing an instance of %s\n" % name)
        raise Abort

    def object_at(self, pointer: Scalar) -> _Object:
        if not isinstance(pointer, Pointer) or pointer.allocation not in self.objects:
            raise UnsupportedError("an exception that was not thrown")
        return self.objects[pointer.allocation]


@runtime("__cxa_allocate_exception", "p z")
def allocate_exception(libc: Context, size: int) -> Pointer:
    return libc.memory.allocate(size, 16, Storage.LIBRARY)


@runtime("__cxa_free_exception", "v p")
def _free_exception(libc: Context, pointer: Scalar) -> None:
    allocation = libc.memory.resolve(pointer, "free").allocation
    if allocation.storage is not Storage.LIBRARY or not allocation.is_live:
        raise Undefined("free of something that was not allocated")
    libc.memory.release(allocation)


@runtime("__cxa_init_primary_exception", "p ppp")
def _register(libc: Context, pointer: Scalar, type: Scalar, destructor: Scalar) -> Pointer:
    place = libc.memory.resolve(pointer, "throw")
    libc.state(Exceptions).objects[place.allocation] = _Object(place, type, destructor)
    return place


@runtime("__cxa_throw", "v ppp")
def throw(libc: Context, pointer: Scalar, type: Scalar, destructor: Scalar) -> NoReturn:
    exceptions = libc.state(Exceptions)
    if not isinstance(pointer, Pointer) or not isinstance(type, Pointer):
        raise exceptions.foreign()  # hand-written IR throws null
    raise exceptions.throw(exceptions.object_at(_register(libc, pointer, type, destructor)))


runtime("__cxa_begin_catch", "p p")(lambda libc, header: libc.state(Exceptions).begin_catch(header))
runtime("__cxa_end_catch", "v")(lambda libc: libc.state(Exceptions).end_catch())
runtime("__cxa_rethrow", "v")(lambda libc: libc.state(Exceptions).rethrow())
runtime("__cxa_get_exception_ptr", "p p")(
    lambda libc, header: libc.state(Exceptions).flight(header).caught_as
)
runtime("_ZSt9terminatev", "v")(lambda libc: libc.state(Exceptions).terminate())
runtime("__cxa_call_unexpected __cxa_call_terminate", "v p")(
    lambda libc, header: libc.state(Exceptions).terminate(header)
)
runtime("_ZSt19uncaught_exceptionsv", "i")(lambda libc: libc.state(Exceptions).uncaught)
runtime("_ZSt18uncaught_exceptionv", "i")(lambda libc: int(libc.state(Exceptions).uncaught > 0))


@runtime("_Unwind_Resume _Unwind_Resume_or_Rethrow", "v p")
def _resume(libc: Context, header: Scalar) -> NoReturn:
    raise libc.state(Exceptions).resumed(header)


@runtime("_ZSt13set_terminatePFvvE", "p p")
def _set_terminate(libc: Context, handler: Scalar) -> Scalar:
    exceptions = libc.state(Exceptions)
    old, exceptions.terminate_handler = exceptions.terminate_handler, handler
    return old


@runtime("_ZSt17current_exceptionv", "v p")
def _current_exception(libc: Context, result: Scalar) -> None:
    current = libc.state(Exceptions).current
    libc.store_pointer(result, current.pointer if current else 0)
    _add_reference(libc, result)


@runtime("_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE", "v p")
def _rethrow_exception(libc: Context, holder: Scalar) -> NoReturn:
    exceptions = libc.state(Exceptions)
    raise exceptions.throw(exceptions.object_at(libc.load_pointer(holder)))


@runtime("_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv", "v p")
def _add_reference(libc: Context, holder: Scalar) -> None:
    if (held := libc.load_pointer(holder)) != 0:
        libc.state(Exceptions).object_at(held).references += 1


@runtime("_ZNSt15__exception_ptr13exception_ptrC1EPv", "v pp")
def _hold(libc: Context, holder: Scalar, held: Scalar) -> None:
    libc.store_pointer(holder, held)
    _add_reference(libc, holder)


@runtime("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv", "v p")
def drop_reference(libc: Context, holder: Scalar) -> None:
    if (held := libc.load_pointer(holder)) != 0:
        exceptions = libc.state(Exceptions)
        exceptions.release(exceptions.object_at(held))
        libc.store_pointer(holder, 0)
