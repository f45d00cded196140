"""The promises that are about single bytes of one allocation, for the time of a call."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

from difftest.ir.llvm.interpreter.promises.footprints import ByteSet, Footprint, Use
from difftest.ir.llvm.interpreter.promises.loans import Loan, is_based
from difftest.ir.machine.allocations import POISON, UNINITIALISED, Allocation
from difftest.ir.machine.pointers import Pointer


class Breach(NamedTuple):
    promise: str
    is_sure: bool = True  # if not, LLVM's own passes or a defined C program may do this


class Watcher(ABC):
    __slots__ = ("allocation", "loan")

    def __init__(self, allocation: Allocation, loan: Loan) -> None:
        self.allocation, self.loan = allocation, loan
        allocation.watchers += (self,)

    @abstractmethod
    def see(self, pointer: Pointer, size: int, use: Use) -> Breach | None: ...

    def permits(self, pointer: Pointer, size: int, write: bool) -> bool:
        """Whether such an access is safe, whatever follows it."""
        return True

    def finish(self, *, has_returned: bool) -> None:
        """The call has returned, or else unwound."""
        self.leave()

    def leave(self) -> None:
        self.allocation.watchers = tuple(each for each in self.allocation.watchers if each is not self)

    def _overwrite(self, spans: ByteSet, tag: int) -> None:
        if self.allocation.writable >= 0:
            for offset, size in spans.runs():
                self.allocation.set_tag(offset, size, tag)


class Exclusive(Watcher):
    """`noalias`: no byte that is written is accessed both through the argument and otherwise."""

    __slots__ = ("_footprints", "_writable")

    def __init__(self, pointer: Pointer, loan: Loan, writable: int) -> None:
        """`writable` bytes count as written on entry. IPSCCP ignores that when it puts a global in the
        argument's place."""
        super().__init__(pointer.allocation, loan)
        self._writable = range(pointer.offset, pointer.offset + writable)
        self._footprints = Footprint(), Footprint()  # by whether the pointer is based on the argument

    def see(self, pointer: Pointer, size: int, use: Use) -> Breach | None:
        based = is_based(pointer, self.loan)
        if based is None:
            return Breach("noalias", is_sure=False) if self._meets_any(pointer, size, use) else None
        self._footprints[based].add(pointer.offset, size, use)
        earlier = self._footprints[not based].dependence(pointer.offset, size, use is Use.WRITE)
        if earlier is not None:
            return Breach("noalias", earlier is not Use.GUESS)
        start, stop = self._writable.start, self._writable.stop
        is_reserved = not based and max(start, pointer.offset) < min(stop, pointer.offset + size)
        return Breach("noalias", is_sure=False) if is_reserved else None

    def _meets_any(self, pointer: Pointer, size: int, use: Use) -> bool:
        return all(
            it.dependence(pointer.offset, size, use is Use.WRITE) is not None for it in self._footprints
        )

    def permits(self, pointer: Pointer, size: int, write: bool) -> bool:
        is_based_on_it = bool(is_based(pointer, self.loan))
        return is_based_on_it and self._footprints[0].dependence(pointer.offset, size, write) is None


class Initialising(Watcher):
    """`initializes`: the bytes are poison through the argument until written, and undef if they never are."""

    __slots__ = ("_unset",)

    def __init__(self, pointer: Pointer, loan: Loan, ranges: Iterable[tuple[int, int]]) -> None:
        super().__init__(pointer.allocation, loan)
        self._unset = ByteSet()
        for low, high in ranges:
            start, end = max(pointer.offset + low, 0), min(pointer.offset + high, pointer.allocation.size)
            if start < end:
                self._unset.add(start, end - start)

    def see(self, pointer: Pointer, size: int, use: Use) -> Breach | None:
        if use is not Use.WRITE:
            return None if self.permits(pointer, size, write=False) else Breach("initializes")
        self._unset.discard(pointer.offset, size)
        if not self._unset:
            self.leave()
        return None

    def permits(self, pointer: Pointer, size: int, write: bool) -> bool:
        return write or not (self._unset.overlaps(pointer.offset, size) and is_based(pointer, self.loan))

    def finish(self, *, has_returned: bool) -> None:
        if has_returned:
            self._overwrite(self._unset, UNINITIALISED)
        self.leave()


class Dying(Watcher):
    """`dead_on_unwind` and `dead_on_return`: what was written through the argument becomes poison."""

    __slots__ = ("_on_return", "_written")

    def __init__(self, allocation: Allocation, loan: Loan, *, on_return: bool) -> None:
        super().__init__(allocation, loan)
        self._written, self._on_return = ByteSet(), on_return

    def see(self, pointer: Pointer, size: int, use: Use) -> None:
        if use is Use.WRITE and is_based(pointer, self.loan):
            self._written.add(pointer.offset, size)

    def finish(self, *, has_returned: bool) -> None:
        if self._on_return or not has_returned:
            self._overwrite(self._written, POISON)
        self.leave()
