"""What mutators have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from difftest.generators.profile import Profile
from difftest.generators.values import ValuePool, related_value
from difftest.model.cases import Case, Program
from difftest.model.choices import Choices
from difftest.model.values import Literal, Shape

Site = TypeVar("Site")
T = TypeVar("T")


class Draws:
    """The draws for one mutant."""

    def __init__(
        self, choices: Choices, profile: Profile, literals: Iterable[Literal], donor: Any = None
    ) -> None:
        self.donor = donor  # another program, from which code may be taken
        self.choices = choices
        self.profile = profile
        self.pool = ValuePool(choices, literals)

    def other(self, options: Iterable[T], old: object = None) -> T | None:
        others = [option for option in options if option != old]
        return self.choices.pick(others) if others else None

    def other_bits(self, shape: Shape, old: int) -> int:
        """A neighbour, a boundary value or one that the program has."""
        new = related_value(self.choices, shape, old)
        new = new if new != old else self.pool.draw(shape)
        return new if new != old else old ^ 1

    def allows(self, operator: str, feature: str | None = None) -> bool:
        return operator not in self.profile.avoid and (feature is None or feature in self.profile.features)

    def first_that_applies(self, edits: Sequence[tuple[Callable[[], T | None], int]]) -> T | None:
        """Tries weighted edits until one gives something."""
        left = list(edits)
        while left:
            edit = self.choices.weighted(left)
            if result := edit():
                return result
            left = [pair for pair in left if pair[0] is not edit]
        return None


class Mutator(ABC, Generic[Program, Site]):
    """Studies one valid case, which it never changes."""

    case: Case[Program]
    sites: Sequence[Site]  # every instruction
    sites_run: Sequence[Site]  # those that the case's calls reach
    literals: Sequence[Literal]  # values that were seen as it ran
    fuel = 0  # that the case's calls use
    has_undefined_behaviour = False  # in its IR

    @abstractmethod
    def edited(self, sites: Iterable[Site], count: int, draws: Draws) -> Program:
        """A copy with an edit at the first `count` sites that have one. It still needs verifying."""

    def with_calls(self, program: Program, draws: Draws) -> Case[Program] | None:
        """For an edited program, if this mutator finds calls of its own."""
        return None

    def finished(self, mutant: Case[Program], draws: Draws) -> Case[Program]:
        """After any edits that rest on the calls."""
        return mutant
