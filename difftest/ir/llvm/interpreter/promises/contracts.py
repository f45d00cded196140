"""What a call site and its callee promise together, and the keeping of it while the call runs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes, Capture, memory_effects
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum
from difftest.ir.llvm.interpreter.promises.loans import Loan, is_based, loans_of
from difftest.ir.llvm.interpreter.promises.monitor import Limit, Monitor, Reach
from difftest.ir.llvm.interpreter.promises.scopes import Claims
from difftest.ir.llvm.interpreter.promises.watchers import Dying, Exclusive, Initialising, Watcher
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.types import Type
from difftest.ir.machine.allocations import Allocation, Storage
from difftest.ir.machine.pointers import READ, WRITE, Pointer, provenance
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError

_DENIALS = {"readnone": READ | WRITE, "readonly": WRITE, "writeonly": READ}
_MOST_WATCHERS = 32  # of one allocation, as each access is shown to them all


class Terms(NamedTuple):
    """On which a pointer argument is lent."""

    denied: int = 0
    promise: str = ""  # that denies it
    hides_address: bool = False
    denied_later: int = 0
    returned: Capture = Capture.ALL  # what of it the result may have
    flags: frozenset[str] = frozenset()  # noalias, nofree, dead_on_return, dead_on_unwind
    initializes: tuple[tuple[int, int], ...] = ()
    writable: int = 0  # bytes that count as written on entry


_NO_TERMS = Terms()
_TERM_FLAGS = frozenset(("noalias", "nofree", "dead_on_return", "dead_on_unwind"))


def _terms(both: Sequence[Attributes], reach: Reach, *, may_unwind: bool) -> Terms:
    flags = both[0].flags | both[1].flags
    denied, promise = 0, ""
    # What may be done to other memory, and not to the arguments', must be told apart by the pointer.
    for name, access in (("memory", reach.other & ~reach.arguments), *_DENIALS.items()):
        if access and (name in flags or name == "memory"):
            denied, promise = denied | access, name
    if any(said.byval for said in both):  # the call site speaks of the original, and the callee of its copy
        # The copy belongs to the caller, so it is argument memory.
        denied = (READ | WRITE) & ~reach.arguments
        if both[0].flags & {"readonly", "readnone"}:
            return Terms(denied | WRITE, "memory" if denied else "readonly")
        return Terms(denied, "memory") if denied else _NO_TERMS
    kept, returned = (ours & theirs for ours, theirs in zip(*(said.captures for said in both), strict=True))
    writable = max(said.dereferenceable for said in both) if "writable" in flags else 0
    flags &= _TERM_FLAGS if may_unwind else _TERM_FLAGS - {"dead_on_unwind"}
    initializes = both[0].initializes + both[1].initializes
    hides, later = Capture.ADDRESS not in kept, _denied_after(kept)
    return Terms(denied, promise, hides, later, returned | kept, flags, initializes, writable)


def _denied_after(capture: Capture) -> int:
    if Capture.PROVENANCE in capture:
        return 0
    return WRITE if Capture.READ_PROVENANCE in capture else READ | WRITE


class Contract:
    """There is no `call` when the outside makes it."""

    def __init__(self, callee: Function, call: Call | None, claims: Claims = ()) -> None:
        self.callee = callee
        stated = callee.attributes, call.function_attributes if call else frozenset()
        self.flags = stated[0] | stated[1]
        effects = memory_effects(stated[0]) & memory_effects(stated[1])
        self.reach = Reach(int(effects.argmem), int(effects.other), int(effects.inaccessiblemem))
        self.is_tail = call is not None and call.tail == "tail"
        self.claims = claims
        self.is_limited = self.reach != Reach() or bool(claims)
        self.terms: list[tuple[int, Terms]] = []  # by the argument's position
        self.returned: int | None = None
        self.copied: dict[int, tuple[Attributes, Type]] = {}  # the byval arguments
        for index, arg in enumerate(call.args if call else callee.args):
            both = (
                callee.args[index].attributes if index < len(callee.args) else NO_ATTRIBUTES,
                call.arg_attributes.get(index, NO_ATTRIBUTES) if call else NO_ATTRIBUTES,
            )
            if by_value := next((said for said in both if said.byval), None):
                self.copied[index] = by_value, arg.type
            elif any("returned" in said.flags for said in both):
                if arg.type is not (call.type if call else callee.result):
                    raise UnsupportedError("`returned` on an argument of another type than the result")
                self.returned = index
            if arg.type.is_pointer and not arg.type.lanes and not callee.intrinsic:
                terms = _terms(both, self.reach, may_unwind="nounwind" not in self.flags)
                if terms != _NO_TERMS:
                    self.terms.append((index, terms))
        results = callee.result_attributes.flags | (call.attributes.flags if call else frozenset())
        self.allocates = "noalias" in results
        self.checks_result = self.allocates or self.returned is not None or "noreturn" in self.flags
        self.needs_pledge = self.is_limited or self.checks_result or bool(self.terms)


class Pledge:
    """One call's contract, in force. It puts the lent pointers into `args`."""

    __slots__ = ("_args", "_contract", "_loans", "_monitor", "_outer", "_serial", "_watchers")

    def __init__(
        self, contract: Contract, monitor: Monitor, args: list[Datum], serial: int, barred: int | None
    ) -> None:
        """Allocations after `serial` are the call's own. Those after `barred` are its caller's."""
        self._contract, self._monitor, self._args, self._serial = contract, monitor, args, serial
        self._outer = monitor.limit
        self._loans: list[tuple[Loan, Terms]] = []
        self._watchers: list[Watcher] = []
        for index, terms in contract.terms:
            if type(pointer := args[index]) is Pointer:
                args[index] = self._lend(pointer, terms)
        if contract.is_limited or barred is not None:
            reach = contract.reach
            lent = set(_pointed_at(args)) if reach.arguments & ~reach.other else ()
            barred = serial if barred is None else barred
            monitor.set_limit(
                Limit(self._outer, serial, reach, lent, barred, contract.claims, monitor.scoped)
            )

    def _lend(self, pointer: Pointer, terms: Terms) -> Pointer:
        loan = Loan(pointer.basis, terms.denied, terms.denied_later, terms.promise)
        if terms.hides_address:
            loan.hides_address = self._monitor.has_lent = True
        self._loans.append((loan, terms))
        lent = Pointer(pointer.allocation, pointer.offset, loan)
        if terms.flags or terms.initializes:
            loan.forbids_free = "nofree" in terms.flags
            if len(pointer.allocation.watchers) >= _MOST_WATCHERS:
                self._monitor.doubted.update(terms.flags, ["initializes"])
            elif not pointer.allocation.is_constant:
                self._watch(lent, loan, terms)
        return lent

    def _watch(self, pointer: Pointer, loan: Loan, terms: Terms) -> None:
        allocation, on_return = pointer.allocation, "dead_on_return" in terms.flags
        if "noalias" in terms.flags:
            self._watchers.append(Exclusive(pointer, loan, terms.writable))
        if terms.initializes:
            self._watchers.append(Initialising(pointer, loan, terms.initializes))
        if on_return or "dead_on_unwind" in terms.flags:
            self._watchers.append(Dying(allocation, loan, on_return=on_return))

    def returning(self, result: Datum) -> Datum:
        """Gives the result as the caller gets it."""
        contract = self._contract
        if contract.checks_result:
            self._check(result)
        if self._loans and result is not None and type(result) is not int:
            result = self._handed_back(result)
        self.end(has_returned=True)
        return result

    def _check(self, result: Datum) -> None:
        contract = self._contract
        if "noreturn" in contract.flags:
            raise Undefined("return from a noreturn function")
        if contract.returned is not None and _surely_differ(result, self._args[contract.returned]):
            raise Undefined("the result is not the argument that is marked returned")
        if contract.allocates and type(result) is Pointer and result.allocation.serial <= self._serial:
            is_argument = any(type(arg) is Pointer and arg.bits == result.bits for arg in self._args)
            if result.allocation.storage is Storage.LIBRARY:
                return
            if is_argument or result.allocation.storage is Storage.STACK or contract.callee.is_declaration:
                raise Undefined("a noalias result that the caller could already reach")
            self._monitor.doubt("noalias", result.allocation)  # it may be from a pool

    def _handed_back(self, result: Datum) -> Datum:
        if type(result) is tuple:
            return tuple(map(self._handed_back, result))
        pointer = result if type(result) is Pointer else provenance(result)
        for loan, terms in self._loans if pointer else ():
            if pointer and terms.denied_later and is_based(pointer, loan):
                if not terms.returned:
                    raise Undefined("return of a pointer that captures forbids")
                if pointer is result:
                    kept = Loan(loan.parent, later=_denied_after(terms.returned))
                    kept.end()
                    return Pointer(pointer.allocation, pointer.offset, kept if kept.denied else kept.parent)
        return result

    def end(self, *, has_returned: bool) -> None:
        for loan, _ in self._loans:
            loan.end()
        for watcher in self._watchers:
            watcher.finish(has_returned=has_returned)
        if self._monitor.limit is not self._outer:
            self._monitor.set_limit(self._outer)

    def abandon(self) -> None:
        """For a call that neither returns nor unwinds."""
        for loan, _ in self._loans:
            loan.end(is_forgiven=True)
        for watcher in self._watchers:
            watcher.leave()
        self._monitor.set_limit(self._outer)


def require_no_captives(allocations: Sequence[Allocation]) -> None:
    """In memory that the outside can see, no pointer may be left by a call that said it would keep none."""
    for allocation in allocations:
        if allocation.storage is Storage.OUTSIDE or getattr(allocation.owner, "is_public", False):
            for pointer in allocation.stored_values():
                if any(loan.hides_address and loan.denied == READ | WRITE for loan in loans_of(pointer)):
                    raise Undefined("store of a pointer that captures forbids")


def _pointed_at(values: Sequence[Datum]) -> Iterator[Allocation]:
    for value in values:
        if type(value) is Pointer:
            yield value.allocation
        elif type(value) is tuple:  # an aggregate's leaves, or a vector's lanes
            yield from _pointed_at(value)


def _surely_differ(one: Datum, other: Datum) -> bool:
    if type(one) is tuple and type(other) is tuple:
        return len(one) == len(other) and any(map(_surely_differ, one, other))
    if not isinstance(one, int | Pointer) or not isinstance(other, int | Pointer):
        return False
    first, second = (each if isinstance(each, int) else each.bits for each in (one, other))
    return first != second
