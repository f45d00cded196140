"""A case: a program in one IR, and the calls to make on it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic, Self, TypeVar

from difftest.model.outcomes import Result
from difftest.model.world import World

Program = TypeVar("Program")


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    args: tuple[int, ...] = ()  # inputs, as `world.py` describes them
    expected: Result | None = None  # what the case's file says the call gives, if it says
    world: World | None = None  # with one, the call starts a new instance of the program in it


@dataclass(frozen=True, slots=True)
class Case(Generic[Program]):
    """The calls run in order, and share the state of one instance until one of them brings a world.

    The calls on one instance are an *episode*. A lowering or an oracle gets one episode at a time.
    """

    ir: str
    program: Program
    calls: tuple[Call, ...] = ()
    uncalled: tuple[tuple[str, str], ...] = ()  # the functions for which no input was found, each with why

    @property
    def world(self) -> World | None:
        """That of the first episode."""
        return self.calls[0].world if self.calls else None

    def episodes(self) -> list[Self]:
        starts = [at for at, call in enumerate(self.calls) if call.world is not None and at]
        spans = pairwise([0, *starts, len(self.calls)])
        return [replace(self, calls=self.calls[start:stop], uncalled=()) for start, stop in spans]

    def in_world(self, world: World | None) -> Self:
        """With another one for the first episode."""
        return replace(self, calls=(*(replace(it, world=world) for it in self.calls[:1]), *self.calls[1:]))

    def with_episode(self, calls: Iterable[Call]) -> Self:
        """Other calls, in the world of the first episode."""
        worlds = iter([self.world])
        return replace(self, calls=tuple(replace(call, world=next(worlds, None)) for call in calls))

    def without_expectations(self) -> Self:
        """An edit of the program would make them wrong."""
        return replace(self, calls=tuple(replace(call, expected=None) for call in self.calls))
