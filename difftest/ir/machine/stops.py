"""The ways in which a run stops without returning."""

from typing import TYPE_CHECKING

from difftest.model.outcomes import Result, Status, Trap

if TYPE_CHECKING:
    from difftest.ir.machine.pointers import Pointer


class Stop(Exception):
    """`reason` is free of names and numbers. The interpreter that catches this knows the place."""

    status: Status

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def result(self, place: str = "") -> Result:
        return Result(self.status, reason=self.reason, detail=place)


class Undefined(Stop):
    status = Status.UNDEFINED


class Undetermined(Stop):
    status = Status.UNDETERMINED


class Exhausted(Stop):
    status = Status.EXHAUSTED


class Exit(Stop):
    """The interpreter that catches this runs the exit handlers and the destructors, if it `is_orderly`."""

    status = Status.EXITED

    def __init__(self, code: int, *, is_orderly: bool = True) -> None:
        super().__init__("exit")
        self.code = code & 0xFFFFFFFF  # as it was passed; the system keeps only the low byte
        self.is_orderly = is_orderly

    def result(self, place: str = "") -> Result:
        return Result(self.status, (self.code,))


class Abort(Stop):
    status = Status.TRAPPED

    def __init__(self) -> None:
        super().__init__("abort")

    def result(self, place: str = "") -> Result:
        return Result(self.status, traps=(Trap.ABORT,), detail=place)


class Thrown(Stop):
    """An exception on its way up the stack. `exception` is the pointer that a landing pad is given."""

    status = Status.THREW

    def __init__(self, exception: "Pointer") -> None:
        super().__init__("exception")
        self.exception = exception

    def result(self, place: str = "") -> Result:
        return Result(self.status, detail=place)
