"""Judges each access to memory by all the promises in force."""

from collections.abc import Collection
from typing import NamedTuple

from difftest.ir.llvm.instructions import Load
from difftest.ir.llvm.interpreter.promises.footprints import Use
from difftest.ir.llvm.interpreter.promises.invariants import InvariantGroups, Invariants
from difftest.ir.llvm.interpreter.promises.loans import Loan, loans_of
from difftest.ir.llvm.interpreter.promises.notes import Note
from difftest.ir.llvm.interpreter.promises.scopes import Claims, ScopedAccesses
from difftest.ir.llvm.interpreter.promises.type_tags import Tag, TypeTags, forget_types
from difftest.ir.llvm.interpreter.promises.watchers import Breach
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import READ, WRITE, Pointer, Scalar
from difftest.ir.machine.stops import Undefined, Undetermined


class Reach(NamedTuple):
    """What `memory(...)` allows, as masks of READ and WRITE."""

    arguments: int = READ | WRITE
    other: int = READ | WRITE
    hidden: int = READ | WRITE


class Gate(NamedTuple):
    """For reads or for writes: the allocations that no limit in force has anything against."""

    fresh: int  # all that are later than this
    passed: set[Allocation]  # and those that were found to be allowed


_OPEN_GATES = (Gate(-1, set()),) * 2
_SHUT_GATES = (Gate(1 << 62, set()),) * 2


class Limit:
    """What one call may do to the allocations up to `serial`, which were there before it.

    The stack objects after `barred` are those of a tail call's caller. A call with scopes has `claims`, and
    `scoped` is then its caller's record.
    """

    __slots__ = ("barred", "claims", "gates", "lent", "outer", "reach", "scoped", "serial")

    def __init__(
        self,
        outer: "Limit | None",
        serial: int,
        reach: Reach,
        lent: Collection[Allocation],
        barred: int,
        claims: Claims,
        scoped: ScopedAccesses,
    ) -> None:
        self.outer, self.serial, self.reach, self.lent = outer, serial, reach, lent
        self.barred, self.claims, self.scoped = barred, claims, scoped
        reads, writes = outer.gates if outer else _OPEN_GATES
        is_plain = barred == serial and not claims
        if not (is_plain and reach.other & READ):
            is_known = is_plain and reach.arguments & READ and reads.fresh < 0
            reads = Gate(serial, set(lent) if is_known else set())
        # Where it may only write, its gate is also the record of what it has written.
        if not (is_plain and reach.other == READ | WRITE):
            is_known = is_plain and reach.arguments == READ | WRITE and writes.fresh < 0
            writes = Gate(serial, set(lent) if is_known else set())
        self.gates: tuple[Gate, ...] = reads, writes

    def allowed(self, allocation: Allocation) -> int:
        return self.reach.other | (self.reach.arguments if allocation in self.lent else 0)

    def bars(self, allocation: Allocation) -> bool:
        return allocation.serial > self.barred and allocation.storage is Storage.STACK


class Monitor:
    """An access needs no look if its pointer has no `suspect` basis, and its allocation has no watchers or
    shadow, and the gate lets it through."""

    def __init__(self, *, is_concrete: bool) -> None:
        self._is_concrete = is_concrete
        self.limit: Limit | None = None
        (self.fresh_to_read, self.readable), (self.fresh_to_write, self.writable) = _OPEN_GATES
        self.scoped = ScopedAccesses()  # of the function that is making an access with claims
        self.note: Note | None = None  # of the instruction that is running, while it uses Memory's methods
        self.is_spoiled = False  # whether that instruction must give poison
        self.has_lent = False  # a pointer that must not be captured
        self.doubted: set[str] = set()
        self.types = TypeTags()
        self.groups = InvariantGroups()
        self.invariants: Invariants | None = None

    def track_changes(self) -> None:
        self.invariants = self.invariants or Invariants()
        self.set_limit(self.limit)

    def set_limit(self, limit: Limit | None) -> None:
        self.limit = limit
        gates = _SHUT_GATES if self.invariants else limit.gates if limit else _OPEN_GATES
        (self.fresh_to_read, self.readable), (self.fresh_to_write, self.writable) = gates

    def watch(self, pointer: Pointer, size: int, write: bool) -> None:
        allocation, note = pointer.allocation, self.note
        if (
            pointer.basis
            or self.limit
            or self.invariants
            or allocation.watchers
            or allocation.shadow
            or (note and (note.tag or note.claims))
        ) and not self.see(pointer, size, write, note):
            self.is_spoiled = True

    def see(self, pointer: Pointer, size: int, write: bool, note: Note | None) -> bool:
        """Of an access within bounds, before it happens. False if it is a load that must give poison."""
        allocation, basis = pointer.allocation, pointer.basis
        if allocation.storage is Storage.LIBRARY or not size:
            return True
        breaches = []
        if type(basis) is Loan and basis.suspect & (WRITE if write else READ):
            breaches.append(self._through_loans(basis, pointer.offset, size, write))
        if allocation.writable != -1:  # nothing can be said against reading a constant
            if allocation.serial <= (self.fresh_to_write if write else self.fresh_to_read):
                breaches.append(self._within_limits(pointer, size, write, note))
            if note and note.tag:
                breaches.append(self.types.see(allocation, pointer.offset, size, write, note.tag))
            elif write and allocation.shadow:
                forget_types(allocation, pointer.offset, size)
            for watcher in allocation.watchers:
                breaches.append(watcher.see(pointer, size, _use(write, note)))
            if note and note.claims:
                breaches.append(self.scoped.see(note.claims, pointer, size, _use(write, note)))
        if not any(breaches):
            return True
        is_spoiled = [self._settle(breach, allocation, write, note) for breach in breaches if breach]
        return not any(is_spoiled)

    def see_part_of_copy(self, start: Scalar, offset: int, size: int, write: bool, tag: Tag) -> None:
        """A copy also moves the fields that hold nothing yet, so no breach of it is sure."""
        if (
            not isinstance(start, Pointer)
            or not 0 <= start.offset + offset <= start.allocation.writable - size
        ):
            return
        if self.types.see(start.allocation, start.offset + offset, size, write, tag):
            self.doubt("!tbaa", start.allocation)

    def _settle(self, breach: Breach, allocation: Allocation, write: bool, note: Note | None) -> bool:
        """A load that may be speculated gives poison, which does no harm unless it is used."""
        if breach.is_sure and _use(write, note) is not Use.GUESS:
            raise Undefined(f"{'store' if write else 'load'} that {breach.promise} forbids")
        if breach.is_sure and note and isinstance(note.instruction, Load) and not note.instruction.type.depth:
            return True
        self.doubt(breach.promise, allocation)
        return False

    def doubt(self, promise: str, allocation: Allocation) -> None:
        """An input is easily replaced by another, so none is kept that leaves a doubt.

        A concrete run stands for a transform's output, and goes on to any breach that is sure.
        """
        if allocation.storage is Storage.OUTSIDE and not self._is_concrete:
            raise Undetermined(f"access that {promise} may forbid")
        self.doubted.add(promise)

    def _through_loans(self, basis: Loan, offset: int, size: int, write: bool) -> Breach | None:
        denied = 0
        for loan in basis.chain():
            if loan.extent is not None and not loan.extent.start <= offset <= loan.extent.stop - size:
                return Breach("inrange")
            if loan.denied & (WRITE if write else READ):
                if write or not loan.was_written or loan.denied != READ:
                    return Breach(loan.promise)
                self.doubted.add(loan.promise)  # it may read back what it wrote
            loan.was_written |= write
            denied |= loan.denied if loan.extent is None else READ | WRITE
        if write and not basis.has_ended:  # its parents do not end before it does
            basis.suspect = denied
        return None

    def _within_limits(self, pointer: Pointer, size: int, write: bool, note: Note | None) -> Breach | None:
        allocation, limit = pointer.allocation, self.limit
        if self.invariants and write:
            self.invariants.see_store(pointer, size)
        elif self.invariants and note and note.is_invariant:
            is_unchanged = self.invariants.see_invariant_load(pointer, size)
            return None if is_unchanged else Breach("!invariant.load")
        passing = []
        while (
            limit
            and allocation.serial <= (gate := limit.gates[write]).fresh
            and allocation not in gate.passed
        ):
            if limit.bars(allocation):
                return Breach("tail")
            if not limit.allowed(allocation) & (WRITE if write else READ):
                if write or allocation not in limit.gates[True].passed:
                    return Breach("memory")
                self.doubted.add("memory")  # it may read back what it wrote
            passing.append(gate)
            if limit.claims:
                passing.clear()
                if breach := limit.scoped.see(limit.claims, pointer, size, _use(write, note)):
                    return breach
            limit = limit.outer
        for gate in passing:
            gate.passed.add(allocation)
        return None

    def permits(self, pointer: Pointer, size: int, write: bool) -> bool:
        """Whether an access within bounds breaks nothing, now or by what may follow. Changes nothing."""
        allocation, access = pointer.allocation, WRITE if write else READ
        for loan in loans_of(pointer):
            is_outside = loan.extent and not loan.extent.start <= pointer.offset <= loan.extent.stop - size
            if loan.denied & access or is_outside:
                return False
        if allocation.storage is Storage.LIBRARY or allocation.is_constant:
            return True
        limit = self.limit
        while limit and allocation.serial <= limit.serial:
            if limit.bars(allocation) or limit.claims or not limit.allowed(allocation) & access:
                return False
            limit = limit.outer
        is_fixed = write and self.invariants is not None
        return not is_fixed and all(each.permits(pointer, size, write) for each in allocation.watchers)

    def against_freeing(self, pointer: Pointer) -> str:
        """To free is to write, as far as permission goes."""
        for loan in loans_of(pointer):
            if loan.denied & WRITE:
                return loan.promise
            if loan.forbids_free and not loan.has_ended:
                return "nofree"
        limit = self.limit
        while limit and pointer.allocation.serial <= limit.serial:
            if not limit.allowed(pointer.allocation) & WRITE:
                return "memory"
            limit = limit.outer
        return ""

    def see_address(self, pointer: Scalar) -> None:
        """Whether a look at an address is a capture depends on what becomes of the answer."""
        if any(loan.hides_address and not loan.has_ended for loan in loans_of(pointer)):
            self.doubted.add("captures")


def _use(write: bool, note: Note | None) -> Use:
    return Use.WRITE if write else note.reading if note else Use.READ
