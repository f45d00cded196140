"""Routes: lowerings and transforms, then an oracle."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from difftest.ir.language import IR_NAMES, language
from difftest.lowerings.lowering import DIRECTIONS
from difftest.routes.specs import OracleSpec
from difftest.routes.steps import LoweringStep, Reprint, Step
from difftest.routes.transforms import Transform

HUB = "llvm"
_NEAREST_ENGINE = {"wasm": "wasmtime", "llvm": "llvmlite", "dialect": "llvmlite"}


@dataclass(frozen=True)
class Route:
    steps: tuple[Step, ...]
    spec: OracleSpec

    def __str__(self) -> str:
        return " > ".join([*(step.name for step in self.steps), str(self.spec)])

    @property
    def label(self) -> str:
        """Its name without the oracle's options, under which it is counted."""
        variant = self.spec.oracle.variant(self.spec.options)
        oracle = str(self.spec.with_settings({})) + f" ({variant})" * bool(variant)
        return " > ".join([*(step.label for step in self.steps), oracle])

    @property
    def only_compiles(self) -> bool:
        return self.spec.oracle.only_compiles(self.spec.options)

    @property
    def triple(self) -> str:
        """The machine that its case must be for, if any. A lowering writes for x86-64 whatever follows it."""
        is_lowered = any(step.source != step.target for step in self.steps)
        return "" if is_lowered else self.spec.oracle.triple(self.spec.options)

    @property
    def tools(self) -> list[str]:
        """What is under test: its oracle, and any transform."""
        return [
            *(it.label for it in self.steps if isinstance(it, Transform)),
            str(self.spec.with_settings({})),
        ]

    @property
    def ir(self) -> str:
        return self.steps[0].source if self.steps else self.spec.oracle.ir

    @property
    def features(self) -> frozenset[str]:
        """Those of its first IR that it takes. What a lowering makes of them is only known afterwards."""
        features = language(self.ir).features
        for step in self.steps:
            features &= step.features
            if step.source != step.target:
                return features
        return features & self.spec.features

    def with_spec(self, spec: OracleSpec) -> "Route":
        return replace(self, spec=spec)


def interpreter_of(ir: str) -> OracleSpec:
    return OracleSpec(f"interp-{ir}")


def routes_for(
    ir: str, oracles: Sequence[OracleSpec], via: Sequence[str], transforms: Sequence[Transform]
) -> list[Route]:
    """One route per oracle and transform. With no oracle, a route ends in its last IR's interpreter."""
    if not (oracles or via or transforms):
        return []
    steps: Sequence[Transform | None] = [transform.on([ir, *via][-1]) for transform in transforms]
    return [
        plan_route(ir, spec, via, transform)
        for transform in steps or [None]
        for spec in oracles or [interpreter_of(transform.target if transform else via[-1])]
    ]


def default_routes(ir: str, *, everywhere: bool) -> list[Route]:
    """To the engine that is nearest to an IR, or to every engine and every other IR's interpreter."""
    if not everywhere:
        return [plan_route(ir, OracleSpec(_NEAREST_ENGINE[ir]))]
    engines = map(OracleSpec, dict.fromkeys(_NEAREST_ENGINE.values()))
    return [
        plan_route(ir, spec)
        for spec in (*engines, *(interpreter_of(other) for other in IR_NAMES if other != ir))
    ]


def default_features(ir: str) -> frozenset[str]:
    """What to generate when nothing else is said: all that the nearest engine runs."""
    return default_routes(ir, everywhere=False)[0].features


def plan_route(
    ir: str, spec: OracleSpec, via: Sequence[str] = (), transform: Transform | None = None
) -> Route:
    """The shortest way from an IR through those of `via`, then through the transform, to the oracle."""
    transform = transform and transform.on([ir, *via][-1])
    steps: list[Step] = list(lowerings_through([ir, *via, *([transform.source] if transform else [])]))
    steps += [transform] if transform else []
    steps += lowerings_through([steps[-1].target if steps else ir, spec.oracle.ir])
    if not steps and spec == interpreter_of(ir):
        steps.append(Reprint(ir, ir))
    return Route(tuple(steps), spec)


def lowerings_through(stops: Sequence[str]) -> Iterator[LoweringStep]:
    for source, target in pairwise(stops):
        language(target)
        if (source, target) in DIRECTIONS:
            yield LoweringStep(source, target)
        elif source != target:
            yield from (LoweringStep(source, HUB), LoweringStep(HUB, target))
