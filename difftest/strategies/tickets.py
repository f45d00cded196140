"""Lets hypothesis' shrinker drive difftest's reducer, whatever the property is.

An example is two draws. The first is a *ticket* of random bytes, which seeds the program. The second is a
*recipe*, which names one candidate of that program's reduction. In a new example it is only noise.

The shrinker makes each attempt by lowering a draw of the best failing example so far, and keeps the attempt
if the test fails again. Its attempts on the ticket are used in pairs:

1. The first is rejected. But it carries the best example's recipe, which tells whether the reducer's last
   candidate was kept.
2. The second gets the next candidate. Its recipe is drawn from a range of one number, so the example stands
   alone: the database and `@reproduce_failure` give it again in a process that never saw the reduction.
"""

import threading
from collections import deque
from operator import ne

from hypothesis import reject
from hypothesis import strategies as st

from difftest.api.cases import Case
from difftest.api.under_hypothesis import untraced
from difftest.strategies.recipes import Example, Recipe, Source, digest, example_of, stored_example
from difftest.strategies.reductions import Reduction

_TICKET_BYTES = 384  # each candidate that is kept uses up a byte or two
_NEAR_BYTES = 4  # a ticket that is lowered in more places would use up too many
_PATIENCE = 50  # the shrinker gives up after 200 attempts in vain, so it gets a success this often
_ORIGINALS_KEPT = 16  # hypothesis replays a failing example just before it shrinks it
_TICKETS, _NUMBERS = st.binary(min_size=_TICKET_BYTES, max_size=_TICKET_BYTES), st.integers(0)


class Tickets(threading.local):
    """What the tickets of one strategy stand for."""

    def __init__(self, source: Source) -> None:
        self._source = source
        # By each ticket's digest. Hypothesis requires the same range to follow the same ticket.
        self._recipes: dict[bytes, Recipe | None] = {}
        self._spent: set[bytes] = set()  # the digests of those that came with a recipe
        self._originals: deque[bytes] = deque(maxlen=_ORIGINALS_KEPT)
        self._reduction: Reduction | None = None
        self._first_of_pair: bytes | None = None
        self._pairs_in_vain = 0

    def draw(self, draw: st.DrawFn) -> Case:
        with untraced():
            ticket = draw(_TICKETS)
            key = digest(ticket)
            if key not in self._recipes:
                self._recipes[key] = self._next_recipe(ticket)
            if recipe := self._recipes[key]:
                draw(st.integers(number := recipe.encode(key), number))
                return Case(example_of(recipe).case)
            return Case((self._read(ticket, draw(_NUMBERS)) or reject()).case)

    def _next_recipe(self, ticket: bytes) -> Recipe | None:
        """If this is the second attempt of a pair."""
        first, self._first_of_pair = self._first_of_pair, None
        if not (first and self._reduction) or _distance(first, ticket) > _NEAR_BYTES:
            return None
        if self._pairs_in_vain < _PATIENCE:
            return self._reduction.offer().recipe
        self._pairs_in_vain = 0
        return self._reduction.best.recipe

    def _read(self, ticket: bytes, number: int) -> Example | None:
        """The example that the draws stand for, unless they are an attempt of the shrinker."""
        if not (decoded := Recipe.decode(self._source, number)):
            # Hypothesis tries its early tickets twice, first with 0.
            return self._original(ticket) if number else None
        recipe, key = decoded
        self._spent.add(digest(ticket))
        # A final recipe goes with any ticket, so that the shrinker is soon done with it.
        if recipe.is_final or key == digest(ticket):
            return stored_example(recipe)
        self._begin_pair(ticket, recipe)
        return None

    def _original(self, ticket: bytes) -> Example | None:
        """None for what the shrinker has made: a new failing program would replace the reduced one."""
        if digest(ticket) in self._spent or ticket.count(0) > _TICKET_BYTES // 2:
            return None
        original = next((it for it in self._originals if _is_derived(ticket, it)), None)
        recipe = Recipe(self._source, digest(original or ticket))
        if not original:
            self._originals.append(ticket)
        elif original != ticket:
            self._begin_pair(ticket, recipe)
            return None
        return example_of(recipe)

    def _begin_pair(self, ticket: bytes, best: Recipe) -> None:
        is_as_before = self._reduction and self._reduction.best.recipe == best
        self._pairs_in_vain = self._pairs_in_vain + 1 if is_as_before else 0
        if not (self._reduction and self._reduction.hear(best)):
            self._reduction = Reduction(stored_example(best))
        self._first_of_pair = ticket


def _distance(one: bytes, other: bytes) -> int:
    return sum(map(ne, one, other))


def _is_derived(ticket: bytes, original: bytes) -> bool:
    """The shrinker lowers bytes, and sorts them."""
    return _distance(ticket, original) < _TICKET_BYTES // 2 or sorted(ticket) == sorted(original)
