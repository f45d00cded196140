"""Gives a route the passes that a test's `RUN:` lines ask for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from difftest.campaign.policies import policy_for
from difftest.model.choices import Choices
from difftest.routes.route import Route
from difftest.routes.transforms.templates import CommandTemplate


def with_own_passes(route: Route, pipelines: Sequence[str], choices: Choices) -> Iterator[Route]:
    """The route under each pipeline that it can run. What the user fixed stays as it is."""
    if not route.steps:
        policy, fixed = policy_for(route.spec.oracle), dict(route.spec.settings)
        for preset in filter(None, map(policy.options_for, pipelines)):
            spec = policy.complete(route.spec, choices, frozenset(), preset)
            if fixed.keys().isdisjoint(preset) and preset.items() <= spec.options.items():
                yield route.with_spec(spec)
    elif isinstance(command := route.steps[0], CommandTemplate):
        for filled in filter(None, map(command.running, pipelines)):
            yield replace(route, steps=(filled, *route.steps[1:]))
