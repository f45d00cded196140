"""Lets hypothesis' shrinker drive difftest's reducer, whatever the property is.

An example is drawn as bytes. First comes a *ticket*: while generating, the program's seed. Lowering its
bytes could only give unrelated programs. So once a test has failed, a ticket that the shrinker has lowered a
little buys the reducer's next candidate instead, and the test's outcome is that candidate's verdict. If it
fails, hypothesis keeps the ticket, since it is smaller, and goes on from there.

The last draw is then forced to the candidate's *recipe*. With it the example stands alone, so that the
database and `@reproduce_failure` give the reduced case in a process that never saw the reduction.

This module alone knows more of hypothesis than its manual tells: `do_draw`, a forced draw, and of a test
case its `interesting_origin` and the `_random` that all cases of one run share.
"""

from dataclasses import dataclass, field
from operator import ne
from typing import TYPE_CHECKING, NamedTuple

from hypothesis import reject
from hypothesis.strategies import SearchStrategy

from difftest.api.cases import Case
from difftest.api.under_hypothesis import untraced
from difftest.strategies.recipes import MOST_RECIPE_BYTES, Example, Recipe, Source, example_of
from difftest.strategies.reductions import Reduction

if TYPE_CHECKING:
    from hypothesis.internal.conjecture.data import ConjectureData

# Each candidate that is kept uses up a byte or two. As a draw of its own, the rest can then go in one step.
_TICKET_BYTES = (4, 380)
_NEAR_BYTES = 2  # a ticket that is lowered in more places would use up too many
_PATIENCE = 40  # the shrinker gives up after 200 attempts in vain, so it gets a success this often


class _Draw(NamedTuple):
    ticket: bytes
    example: Example
    reduction: Reduction  # the one that offered the example, or else one that starts from it


@dataclass
class _Run:
    """What is known of one run of one test."""

    failures: dict[object, list[_Draw]] = field(default_factory=dict)  # the smallest of each distinct error
    # Hypothesis requires the same draws to follow the same choices, so a ticket keeps its meaning.
    unsold: set[bytes] = field(default_factory=set)
    seeds: set[bytes] = field(default_factory=set)
    sold: dict[tuple[Source, bytes], _Draw] = field(default_factory=dict)
    latest: "ConjectureData | None" = None
    draws: list[_Draw] = field(default_factory=list)  # those of the latest test case
    attempts: int = 0  # test cases since the last smaller failure

    def enter(self, data: "ConjectureData") -> None:
        if data is not self.latest:
            self._conclude(self.latest and self.latest.interesting_origin)
            self.latest, self.draws = data, []

    def _conclude(self, error: object) -> None:
        self.attempts += 1
        known = self.failures.get(error, [])
        reductions = [draw.reduction for draw in known]
        for draw in self.draws:
            draw.reduction.hear(draw.example, is_kept=draw.reduction in reductions)
        if error is not None and self.draws and (not known or _order(self.draws) < _order(known)):
            self.attempts = 0
            by_best = {reduction.best: reduction for reduction in reductions}
            self.failures[error] = [
                draw._replace(reduction=by_best.get(draw.example) or Reduction(draw.example))
                for draw in self.draws
            ]

    def sell(self, source: Source, ticket: bytes) -> _Draw | None:
        if (source, ticket) not in self.sold and ticket not in self.unsold:
            if draw := self._offer(source, ticket):
                self.sold[source, ticket] = draw
            else:
                self.unsold.add(ticket)
        return self.sold.get((source, ticket))

    def _offer(self, source: Source, ticket: bytes) -> _Draw | None:
        """From the reduction of the failure that the ticket was lowered from."""
        failing = (draw for draws in self.failures.values() for draw in draws)
        parents = [draw for draw in failing if draw.example.recipe.source == source and draw.ticket > ticket]
        if not parents:
            return None
        parent = min(parents, key=lambda draw: _distance(draw.ticket, ticket))
        reduction = parent.reduction
        if not reduction.is_over and _distance(parent.ticket, ticket) > _NEAR_BYTES:
            return None
        return _Draw(ticket, reduction.best if self.attempts >= _PATIENCE else reduction.offer(), reduction)


def _order(draws: list[_Draw]) -> tuple[int, list[bytes]]:
    return len(draws), [draw.ticket for draw in draws]


def _distance(one: bytes, other: bytes) -> int:
    return sum(map(ne, one, other))


def _run_of(data: "ConjectureData") -> _Run:
    """A lone replay has no randomness, and gets a run of its own."""
    shared = getattr(data, "_random", None)
    run: _Run = vars(data if shared is None else shared).setdefault("_difftest_run", _Run())
    return run


class CaseStrategy(SearchStrategy[Case]):
    def __init__(self, name: str, source: Source) -> None:
        super().__init__()
        self._name = name
        self._source = source

    def __repr__(self) -> str:
        return self._name

    def do_draw(self, data: "ConjectureData") -> Case:
        with untraced():
            run = _run_of(data)
            run.enter(data)
            ticket = b"".join([data.draw_bytes(size, size) for size in _TICKET_BYTES])
            if draw := run.sell(self._source, ticket):
                data.draw_bytes(0, MOST_RECIPE_BYTES, forced=draw.example.recipe.encode(ticket))
            else:
                example = self._unsold(run, ticket, data.draw_bytes(0, MOST_RECIPE_BYTES))
                draw = _Draw(ticket, example, Reduction(example))
            run.draws.append(draw)
            return Case(draw.example.case)

    def _unsold(self, run: _Run, ticket: bytes, encoded: bytes) -> Example:
        if recipe := Recipe.decode(self._source, ticket, encoded):
            return example_of(recipe)
        if not run.failures and ticket.count(0) < len(ticket) // 2:  # or it could hardly be lowered
            run.seeds.add(ticket)
        if ticket not in run.seeds:  # another failing program would only replace the one being reduced
            reject()
        return example_of(Recipe.seeded(self._source, ticket))
