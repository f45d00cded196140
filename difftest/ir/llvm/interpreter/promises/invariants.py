"""Memory that is said not to change. A store of the bytes that were there already is no change."""

from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.promises.footprints import ByteSet
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Undefined


def _contents(pointer: Pointer, size: int) -> tuple[bytes, bytes]:
    allocation, span = pointer.allocation, slice(pointer.offset, pointer.offset + size)
    return bytes(allocation.data[span]), bytes(size) if allocation.tags is None else bytes(
        allocation.tags[span]
    )


class Invariants:
    """Is told of each store before it happens, so it sees what the store did only when next used."""

    def __init__(self) -> None:
        self._pending: tuple[Pointer, int, tuple[bytes, bytes]] | None = None
        self._changed: dict[Allocation, ByteSet] = {}
        self._for_good: dict[Allocation, ByteSet] = {}  # by !invariant.load
        self._for_now: dict[Pointer, tuple[Pointer, int]] = {}  # by what llvm.invariant.start gave

    def see_store(self, pointer: Pointer, size: int) -> None:
        self.settle()
        self._pending = pointer, size, _contents(pointer, size)

    def settle(self) -> None:
        pending, self._pending = self._pending, None
        if pending is None or not pending[0].allocation.is_live:
            return
        pointer, size, old = pending
        new, allocation = _contents(pointer, size), pointer.allocation
        if new == old:
            return
        changes = ByteSet()
        if allocation in self._for_good:
            for at in range(size):
                if (old[0][at], old[1][at]) != (new[0][at], new[1][at]):
                    changes.add(pointer.offset + at, 1)
        else:
            changes.add(pointer.offset, size)
        for offset, count in changes.runs():
            if promise := self._holding(allocation, offset, count):
                raise Undefined(f"store that {promise} forbids")
            self._changed.setdefault(allocation, ByteSet()).add(offset, count)

    def _holding(self, allocation: Allocation, offset: int, size: int) -> str:
        if allocation in self._for_good and self._for_good[allocation].overlaps(offset, size):
            return "!invariant.load"
        for start, count in self._for_now.values():
            if start.allocation is allocation and -size < offset - start.offset < count:
                return "llvm.invariant.start"
        return ""

    def see_invariant_load(self, pointer: Pointer, size: int) -> bool:
        """Whether the bytes have been the same so far."""
        self.settle()
        self._for_good.setdefault(pointer.allocation, ByteSet()).add(pointer.offset, size)
        changed = self._changed.get(pointer.allocation)
        return changed is None or not changed.overlaps(pointer.offset, size)

    def start(self, pointer: Pointer, size: int) -> Pointer:
        self.settle()
        handle = pointer.moved(0)
        self._for_now[handle] = pointer, size
        return handle

    def end(self, handle: Datum) -> None:
        self.settle()
        self._for_now.pop(handle, None)

    def forget(self, pointer: Datum) -> None:
        """At the start of a lifetime."""
        self.settle()
        allocation = getattr(pointer, "allocation", None)
        if allocation is None:
            return
        self._changed.pop(allocation, None)
        self._for_good.pop(allocation, None)
        self._for_now = {key: it for key, it in self._for_now.items() if it[0].allocation is not allocation}


class InvariantGroups:
    """`!invariant.group`. Two pointers are the same, as LLVM means it, when they are one object here."""

    def __init__(self) -> None:
        self._bytes: dict[tuple[Pointer, int], tuple[bytes, bytes]] = {}

    def see(self, pointer: Datum, size: int) -> None:
        """After the access."""
        if isinstance(pointer, Pointer):
            now = _contents(pointer, size)
            if self._bytes.setdefault((pointer, size), now)[0] != now[0]:
                raise Undefined("access that !invariant.group forbids")
