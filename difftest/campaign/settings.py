"""What the user asked of a campaign. It is plain data, since it goes to every worker."""

import re
from dataclasses import dataclass

from difftest.campaign.originals import Originals
from difftest.model.errors import UsageError
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import Transform


@dataclass(frozen=True)
class Settings:
    """Together with a case's index and the bugs to avoid, this decides a case and its routes."""

    seed: int
    irs: tuple[str, ...] = ()  # none: whichever suit the oracles and transforms
    oracles: tuple[OracleSpec, ...] = ()  # none: the default ones
    via: tuple[str, ...] = ()
    transforms: tuple[Transform, ...] = ()
    features: frozenset[str] | None = None  # None: all that a case's routes share
    originals: Originals | None = None  # to mutate; with none, cases are generated

    @property
    def names_passes(self) -> bool:
        """As a transform, or as an oracle's option."""
        return bool(self.transforms) or any("passes" in dict(spec.settings) for spec in self.oracles)


@dataclass(frozen=True)
class Shard:
    """Every `count`-th case. Shards may be numbered from 0 or from 1."""

    number: int = 0
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
        if not found or int(found[2]) < max(1, int(found[1])):
            raise UsageError(f"{text!r} is not a shard, such as 1/4 for the first of four")
        return cls(int(found[1]), int(found[2]))

    def __str__(self) -> str:
        return f"{self.number % self.count}/{self.count}"

    def indices(self, start: int, stop: int) -> range:
        return range(start + (self.number - start) % self.count, stop, self.count)


@dataclass(frozen=True)
class Bounds:
    """When to stop: at whichever comes first."""

    seconds: float | None = None
    cases: int | None = None  # of all shards together
    findings: int | None = None
