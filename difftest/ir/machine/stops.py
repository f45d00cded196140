"""The ways in which a run stops without returning."""

from difftest.model.outcomes import Result, Status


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
