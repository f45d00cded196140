"""Under `--from`: which program a case is a mutant of, and which routes it takes."""

import functools
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from difftest.campaign.originals import Originals
from difftest.campaign.own_passes import with_own_passes
from difftest.campaign.policies import policy_for
from difftest.campaign.settings import Settings
from difftest.generators.mutation.mutants import Original
from difftest.ir.language import Change, language
from difftest.model.cases import Case
from difftest.model.choices import Choices, SeededChoices
from difftest.model.errors import UnsupportedError
from difftest.model.limits import FUZZ_LIMITS
from difftest.routes.route import Route
from difftest.routes.steps import StepError
from difftest.routes.transforms import Transform
from difftest.routes.transforms.engines import as_judged

_SHARE_BEYOND_OWN_PASSES = 0.3  # of the mutants of a test, which also take the routes of any other case
_SHARE_UNAIMED = 0.15  # since a test of what a pass must leave alone is one edit away from a wrong rewrite


class SeedPlan:
    def __init__(self, settings: Settings, routes: Mapping[str, Sequence[Route]]) -> None:
        self._settings, self._routes = settings, routes

    @property
    def _originals(self) -> Originals:
        assert self._settings.originals
        return self._settings.originals

    def original(self, choices: Choices, *, aims: bool) -> Original:
        """If it `aims`, mostly one that the tools under test change."""
        is_aimed = aims and not choices.chance(_SHARE_UNAIMED) and self._most_change
        return self._originals.pick(
            choices, self.obstacle_to, self._kinds, self._is_changed if is_aimed else lambda _: True
        )

    def routes_of(self, original: Original, choices: Choices) -> tuple[Sequence[Route], list[Route]]:
        """Those whose options are still open, and those that run the passes which its file asks for."""
        needs, open_routes, own = original.features, [], []
        for route in self._routes[original.ir]:
            asked = [it for it in with_own_passes(route, original.pipelines, choices) if needs <= it.features]
            own += [choices.pick(asked)] if asked else []
            is_taken = needs <= route.features | _settled(route).features
            if is_taken and (not asked or choices.chance(_SHARE_BEYOND_OWN_PASSES)):
                open_routes.append(route)
        return open_routes, own

    def obstacle_to(self, original: Original) -> str:
        """Why its mutants cannot be tried, if they cannot."""
        asked = self._settings.features
        if unasked := asked is not None and original.features - asked:
            return f"it needs {', '.join(sorted(unasked))}, which --features leaves out"
        if any(self.routes_of(original, SeededChoices("obstacle"))):
            return ""
        nearest = min(self._routes[original.ir], key=lambda route: len(original.features - route.features))
        lacking = ", ".join(sorted(original.features - nearest.features))
        return f"it needs {lacking}, which {nearest} does not take"

    def is_worth_trying(self, routes: Sequence[Route], program: Any) -> bool:
        """Asking a tool costs less than finding calls and judging them."""
        return (
            not _only_rewrite(routes)
            or not self._most_change
            or _change(routes, program) >= self._most_change
        )

    def _is_changed(self, original: Original) -> bool:
        routes = self._named_routes(original)
        return not _only_rewrite(routes) or self.is_worth_trying(routes, original.case().program)

    def _named_routes(self, original: Original) -> Sequence[Route]:
        """None for a test that brings its own passes: those that change much would crowd out the others."""
        open_routes, own = self.routes_of(original, SeededChoices("aim"))
        return [] if own else [*map(_settled, open_routes)]

    @functools.cached_property
    def _most_change(self) -> Change:
        """That the tools make to some originals. One that only reads and writes is not asked again."""
        most = Change.NONE

        def is_enough(original: Original) -> bool:
            nonlocal most
            open_routes, own = self.routes_of(original, SeededChoices("aim"))
            if _only_rewrite(routes := own or [*map(_settled, open_routes)]):
                most = max(most, _change(routes, original.case().program))
            return most is Change.SUBSTANCE

        self._originals.pick(SeededChoices("aim"), self.obstacle_to, self._kinds, is_enough)
        return most

    @functools.cached_property
    def _kinds(self) -> Mapping[str, int]:
        """The tests of a pass that a route names get most of the cases."""
        names = (f"{route.label} {route.spec}" for route in chain(*self._routes.values()))
        return self._originals.kinds_favouring(re.findall(r"\w[\w-]*", " ".join(names)))


def _settled(route: Route) -> Route:
    """With the options that the user's own imply, as when passes run with no back end."""
    spec = policy_for(route.spec.oracle).complete(route.spec, SeededChoices("settled"), frozenset())
    return route.with_spec(spec)


def _only_rewrite(routes: Sequence[Route]) -> bool:
    firsts = (as_judged(route).steps[:1] for route in routes)
    return bool(routes) and all(first and isinstance(first[0], Transform) for first in firsts)


def _change(routes: Sequence[Route], program: Any) -> Change:
    most = Change.NONE
    for step in dict.fromkeys(as_judged(route).steps[0] for route in routes):
        try:
            after = step.apply(Case(step.source, program), FUZZ_LIMITS).case.program
        except UnsupportedError:
            continue
        except StepError:  # which the trial will report
            return Change.SUBSTANCE
        if after is not program:
            most = max(most, language(step.source).change_between(program, after))
    return most
