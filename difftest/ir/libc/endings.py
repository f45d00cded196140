"""The ways in which a C program ends itself."""

from difftest.ir.machine.stops import Stop
from difftest.model.outcomes import Result, Status, Trap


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
