"""Which case to make at each index of a campaign, and which routes it takes."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from difftest.campaign.aim import Aim
from difftest.campaign.policies import policy_for
from difftest.campaign.seed_plan import SeedPlan
from difftest.campaign.settings import Settings
from difftest.campaign.steering import Avoidance, drawn, operators_to_avoid, steered
from difftest.generators.mutation.mutants import Original, mutate
from difftest.generators.profile import DEFAULT_SIZE, Profile, generate, kinds_of
from difftest.ir.language import IR_NAMES, language
from difftest.model.cases import Case
from difftest.model.choices import Choices, SeededChoices
from difftest.model.errors import UsageError
from difftest.oracles.oracle import Options
from difftest.routes.foresight import cases_at_once
from difftest.routes.pipelines import pipeline_on
from difftest.routes.route import Route, default_routes, interpreter_of, routes_for
from difftest.routes.transforms.engines import as_judged

_LOWERING_COST = 4.0  # in the units of `Policy.cost`
_CASE_BUDGET = 3.0  # what one route may cost a case, on average
_PACKING = 24  # of a case whose routes are as quick as an interpreter
_NATIVE_WEIGHT = 8  # of an IR that a named oracle reads, against one that must be lowered to it
# Calls to screen. To start a screen costs as much as the fewest.
_SCREENED_PER_INSTRUCTION = {"wasm": 1.2, "llvm": 160}
_FEWEST_SCREENED, _MOST_SCREENED = 2400, 20_000
_FOR_A_TRANSFORM = 3  # times as many, since its cases cost more, and so does starting their screens
_MUTANTS_IN_A_ROW = 3  # of one original, since to study it costs as much as to mutate it


@dataclass(frozen=True)
class PlannedCase:
    case: Case[Any]
    routes: tuple[Route, ...]
    mutated_from: str = ""
    kind: str = ""  # if the campaign aims

    def calls_to_screen(self, choices: Choices) -> int:
        """So that screening takes a small part of the time, whatever the case's size and its routes."""
        size = language(self.case.ir).count_operators(self.case.program).total()
        calls = int(size * _SCREENED_PER_INSTRUCTION.get(self.case.ir, 0))
        factor = _FOR_A_TRANSFORM if all(as_judged(route).steps for route in self.routes) else 1
        is_screened = choices.chance((factor * calls / _FEWEST_SCREENED) ** 2)
        return factor * max(_FEWEST_SCREENED, min(calls, _MOST_SCREENED)) if is_screened else 0


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.routes = {
            ir: routes_for(ir, settings.oracles, settings.via, settings.transforms)
            or default_routes(ir, everywhere=True)
            for ir in settings.irs or _irs_of_transforms(settings) or _irs_of_oracles(settings)
        }
        self.seeds = SeedPlan(settings, self.routes)
        native = {spec.oracle.ir for spec in settings.oracles}
        self._ir_weights = [(ir, _NATIVE_WEIGHT if ir in native else 1) for ir in self.routes]
        # Routes that the user named are always taken. The default ones are, as far as they are cheap.
        self._takes_every_route = bool(settings.oracles or settings.via or settings.transforms)

    def prepare(self) -> None:
        """Raises UsageError for anything that would stop every case."""
        for routes in self.routes.values():
            for route in routes:
                route.spec.oracle.prepare()

    @functools.cached_property
    def cases_at_once(self) -> int:
        return max(map(cases_at_once, chain(*self.routes.values())))

    def routes_with_named_passes(self) -> list[str]:
        """Their labels. Unlike a tool that only reads and prints, these are there to change programs."""

        def names_passes(route: Route) -> bool:
            pipeline = pipeline_on(route) if route.steps else None
            is_named = dict(route.spec.settings).get("passes", "none") != "none"
            return is_named or bool(pipeline and pipeline.only_pass)

        return [route.label for route in chain(*self.routes.values()) if names_passes(route)]

    def named_routes(self) -> dict[str, list[str]]:
        """By each oracle and transform that the user asked for, the labels of its routes."""
        named: dict[str, list[str]] = {}
        for route in chain(*self.routes.values()) if self._takes_every_route else ():
            for tool in route.tools if self.settings.oracles else route.tools[:-1]:
                named.setdefault(tool, []).extend(
                    route.with_spec(it).label for it in route.spec.alternatives()
                )
        return named

    def case_at(
        self, index: int, avoidances: Sequence[Avoidance] = (), aim: Aim | None = None
    ) -> PlannedCase:
        seed = self.settings.seed
        picks = SeededChoices(seed, index // _MUTANTS_IN_A_ROW, "original")
        original = self.seeds.original(picks, aims=True) if self.settings.originals else None
        choices = SeededChoices(seed, index, "routes")
        return self.case_from(choices, SeededChoices(seed, index), avoidances, aim=aim, original=original)

    def case_from(
        self,
        choices: Choices,
        case_choices: Choices,
        avoidances: Sequence[Avoidance],
        most_size: int | None = None,
        aim: Aim | None = None,
        original: Original | None = None,
    ) -> PlannedCase:
        """`most_size` keeps a case small, whatever size its routes would take."""
        is_aimed = original is not None
        if self.settings.originals and not original:
            original = self.seeds.original(choices, aims=False)
        ir = original.ir if original else choices.weighted(self._ir_weights)
        needs = original.features if original else frozenset()
        open_routes, own = self.seeds.routes_of(original, choices) if original else (self.routes[ir], [])
        open_routes = self._choose(open_routes, choices) if open_routes else []
        routes = [
            _completed(route, choices, needs if route.spec.oracle.ir == ir else frozenset())
            for route in open_routes
        ]
        triple = _triple_among(routes, choices)
        if not original:  # a case is written for one machine
            kept = [at for at, route in enumerate(routes) if route.triple in ("", triple)]
            open_routes, routes = [open_routes[at] for at in kept], [routes[at] for at in kept]
        features = self._features(ir, own + routes, choices)
        avoided = drawn(avoidances, [*own, *open_routes], choices)
        features -= {it.feature for it in avoided} - needs
        profile = _suiting(ir, own + routes, features, operators_to_avoid(avoided, choices))
        profile = replace(profile, triple="" if original else triple)
        if most_size:
            profile = replace(profile, size=min(profile.size, most_size), packing=1)
        if aim and not original and (kinds := kinds_of(ir, profile)):
            profile = replace(profile, kind=aim.draw(ir, kinds, choices))
        if original:
            is_wanted = functools.partial(self.seeds.is_worth_trying, own + routes if is_aimed else ())
            case = mutate(original, case_choices, profile, is_wanted)
        else:
            case = generate(ir, case_choices, profile)
        case = steered(case, avoided, choices)
        if all(route.only_compiles for route in own + routes):
            case = Case(ir, case.program)
        needs = language(ir).features_of(case.program)
        routes += [
            _completed(route, choices, needs, preset)
            for route, first in zip(open_routes, routes, strict=True)
            if not route.steps
            for preset in policy_for(route.spec.oracle).further_options(case, first.spec.options, choices)
        ]
        suited = dict.fromkeys(route for route in own + routes if needs <= route.features)
        return PlannedCase(
            case, tuple(suited or own + routes), original.name if original else "", profile.kind
        )

    def _choose(self, routes: Sequence[Route], choices: Choices) -> Sequence[Route]:
        if self._takes_every_route:
            return routes
        chosen = [route for route in routes if not route.steps or choices.chance(_CASE_BUDGET / _cost(route))]
        return chosen or [choices.pick(routes)]

    def _features(self, ir: str, routes: Sequence[Route], choices: Choices) -> frozenset[str]:
        """What the routes share. Features that the user named are also made where only one route has them."""
        asked = self.settings.features
        if asked is None:
            return frozenset.intersection(*(route.features for route in routes))
        return asked & (choices.pick(routes).features if choices.chance(0.9) else language(ir).features)


@functools.cache
def plan_of(settings: Settings) -> Plan:
    return Plan(settings)


def _irs_of_transforms(settings: Settings) -> list[str]:
    if unbound := [transform.name for transform in settings.transforms if not transform.source]:
        raise UsageError(f"say with --ir which IR {unbound[0]} takes, or annotate it with that IR's Module")
    return list(dict.fromkeys(transform.source for transform in settings.transforms))


def _irs_of_oracles(settings: Settings) -> Sequence[str]:
    """A lowering writes only for x86-64, so an oracle of another machine gets only cases of its own IR."""
    foreign = [it.oracle.ir for it in settings.oracles if it.oracle.triple(it.options) and not settings.via]
    return foreign[:1] or IR_NAMES


def _triple_among(routes: Sequence[Route], choices: Choices) -> str:
    triples = list(dict.fromkeys(route.triple for route in routes))
    return choices.pick(triples) if len(triples) > 1 else "".join(triples)


def _completed(route: Route, choices: Choices, needs: frozenset[str], preset: Options | None = None) -> Route:
    return route.with_spec(policy_for(route.spec.oracle).complete(route.spec, choices, needs, preset))


def _cost(route: Route) -> float:
    return policy_for(route.spec.oracle).cost + _LOWERING_COST * len(route.steps)


def _stays_in(ir: str, route: Route) -> bool:
    return all(step.target == ir for step in route.steps)


def _suiting(ir: str, routes: Sequence[Route], features: frozenset[str], avoid: frozenset[str]) -> Profile:
    """For the oracles that read this IR. The others see only what a lowering makes of the case."""
    specs = [route.spec for route in routes if route.spec.oracle.ir == ir]
    return Profile(
        features,
        min((policy_for(spec.oracle).case_size for spec in specs), default=DEFAULT_SIZE),
        avoid.union(*(spec.oracle.lacking_operators(spec.options) for spec in specs)),
        frozenset().union(*(policy_for(spec.oracle).favoured_operators(spec.options) for spec in specs)),
        packing=max(1, round(_PACKING / max(map(_cost, routes)))),
        quirks=frozenset().union(*(route.spec.oracle.quirks for route in routes)),
        worlds=all(_stays_in(ir, route) and route.spec.oracle.takes_worlds for route in routes),
        cpus=all(_stays_in(ir, route) and route.spec.name == interpreter_of(ir).name for route in routes),
    )
