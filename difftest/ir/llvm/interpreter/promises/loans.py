"""A pointer argument, lent to a call on the terms of its attributes."""

from difftest.ir.machine.pointers import ANY_BASIS, READ, WRITE, Basis, Pointer, Scalar, provenance


class Loan(Basis):
    """Every pointer that is based on the argument carries it, and leads on to the loans of outer calls.

    Accesses are masks of READ and WRITE.
    """

    __slots__ = (
        "_ever",
        "denied",
        "denied_later",
        "extent",
        "forbids_free",
        "has_ended",
        "hides_address",
        "parent",
        "promise",
        "was_written",
    )
    denied: int
    has_ended: bool

    def __init__(self, parent: Basis | None, denied: int = 0, later: int = 0, promise: str = "") -> None:
        while type(parent) is Loan and parent.has_ended and not parent.denied:
            parent = parent.parent
        self.parent: Basis | None = parent
        self.denied = denied
        self.denied_later = later  # once the call has ended
        self.promise = promise  # the name of what denies it
        self.extent: range | None = None  # the offsets that may be accessed, if not all
        self.has_ended = self.forbids_free = self.hides_address = self.was_written = False
        # Of a pointer that may only be written, it matters whether it was.
        self.suspect = denied | (WRITE if denied == READ else 0)
        self._ever: int = self.suspect | later
        if type(parent) is Loan:
            self.suspect |= parent.suspect
            self._ever |= parent._ever

    def confine(self, extent: range) -> None:
        self.extent = extent
        self.suspect = self._ever = READ | WRITE

    def end(self, *, is_forgiven: bool = False) -> None:
        self.has_ended, self.promise = True, "captures"
        self.denied = self.denied_later = 0 if is_forgiven else self.denied_later
        self.suspect = self.denied | (self.parent._ever if type(self.parent) is Loan else 0)

    def chain(self) -> "list[Loan]":
        """It and its parents."""
        found = [self]
        while type(parent := found[-1].parent) is Loan:
            found.append(parent)
        return found


def loans_of(value: Scalar | None) -> list[Loan]:
    pointer = value if value is None or isinstance(value, Pointer) else provenance(value)
    return pointer.basis.chain() if pointer and type(pointer.basis) is Loan else []


def is_based(pointer: Pointer, loan: Loan) -> bool | None:
    """None if the pointer was made from an integer, so that it may be."""
    basis = pointer.basis
    while basis is not loan and type(basis) is Loan:
        basis = basis.parent
    return None if basis is ANY_BASIS else basis is loan


def within(pointer: Scalar, low: int, high: int) -> Scalar:
    """The result of a getelementptr with `inrange`."""
    if not isinstance(pointer, Pointer):
        return pointer
    loan = Loan(pointer.basis)
    loan.confine(range(pointer.offset + low, pointer.offset + high))
    return Pointer(pointer.allocation, pointer.offset, loan)
