"""The ways in which a run stops short. None of them is a fault of the interpreter."""

from difftest.model.outcomes import Trap


class Stop(Exception):
    pass


class Trapped(Stop):
    """Holds the kind, and then any others whose conditions hold as well."""

    def __init__(self, *kinds: Trap) -> None:
        super().__init__(*kinds)
        self.kinds = kinds


class Undetermined(Stop):
    """What happens next depends on open bits. The message says what: "open branch"."""


class Exhausted(Stop):
    """The message names the limit: "fuel", "stack" or "memory"."""
