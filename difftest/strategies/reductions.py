"""A reduction that someone else paces."""

import threading
import weakref
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, TypeAlias

from difftest.model.cases import Case
from difftest.strategies.recipes import Example, Recipe

_Candidates: TypeAlias = SimpleQueue[Case[Any] | Exception | None]  # None: there are no more
_Verdicts: TypeAlias = SimpleQueue[bool | None]  # None: nobody is left to ask


class Reduction:
    """Offers one candidate at a time, and is then told whether the test failed on it.

    The reducer expects to call the test, and so does hypothesis. So the reducer lives in a thread of its
    own, which runs only while the caller of `offer` waits for it.
    """

    def __init__(self, start: Example) -> None:
        self.best = start
        self.is_over = False
        self._recipe = replace(start.recipe, is_final=False)
        self._offered: Example | None = None
        self._queues: tuple[_Candidates, _Verdicts] | None = None

    def offer(self) -> Example:
        """The candidate that awaits its verdict, or the best one when there are no more."""
        if not (self._offered or self.is_over):
            if case := self._next_candidate():
                self._offered = Example(self._after(True), case)
            else:
                self.is_over = True
                self.best = Example(replace(self.best.recipe, is_final=True), self.best.case)
        return self._offered or self.best

    def hear(self, best: Recipe) -> bool:
        """Takes the verdict from which example is the best now. False if that is none of this reduction's."""
        if self._offered and best in (self._offered.recipe, self.best.recipe):
            is_kept = best == self._offered.recipe
            self.best = self._offered if is_kept else self.best
            self._recipe, self._offered = self._after(is_kept), None
        return replace(best, is_final=self.is_over) == self.best.recipe

    def _after(self, verdict: bool) -> Recipe:
        return replace(self._recipe, verdicts=(*self._recipe.verdicts, verdict))

    def _next_candidate(self) -> Case[Any] | None:
        if self._queues:
            candidates, verdicts = self._queues
            verdicts.put(self._recipe.verdicts[-1])
        else:
            candidates, verdicts = self._queues = SimpleQueue(), SimpleQueue()
            weakref.finalize(self, verdicts.put, None)
            threading.Thread(target=_reduce, args=(self._recipe, candidates, verdicts), daemon=True).start()
        candidate = candidates.get()
        if isinstance(candidate, Exception):
            self.is_over = True
            raise candidate
        return candidate


def _reduce(recipe: Recipe, candidates: _Candidates, verdicts: _Verdicts) -> None:
    def ask(candidate: Case[Any]) -> bool | None:
        candidates.put(candidate)
        return verdicts.get()

    try:
        recipe.resume(ask)
    except Exception as error:
        candidates.put(error)
    else:
        candidates.put(None)
