"""The options that choose routes, as `run`, `compare` and `reduce` take them."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from difftest.api.cases import names_in
from difftest.ir.language import language
from difftest.oracles.callables import function_oracle
from difftest.oracles.contract import OracleFunction
from difftest.routes.choice import RouteChoice
from difftest.routes.specs import OracleSpec
from difftest.routes.transforms import Transform, function_transform, parse_transform

OracleName: TypeAlias = str | OracleFunction
TransformName: TypeAlias = str | Callable[[Any], object]


def route_choice(
    ir: str, oracle: OracleName | None, via: Iterable[str] = (), transform: TransformName | None = None
) -> RouteChoice:
    stops = [language(name).name for name in names_in(via)]
    oracles = [] if oracle is None else [_spec(oracle, [ir, *stops][-1])]
    return RouteChoice(oracles, stops, [] if transform is None else [_transform(transform)])


def _spec(oracle: OracleName, ir: str) -> OracleSpec:
    spec = OracleSpec.named(oracle) if isinstance(oracle, str) else OracleSpec.of(function_oracle(oracle, ir))
    spec.oracle.prepare()
    return spec


def _transform(transform: TransformName) -> Transform:
    return parse_transform(transform) if isinstance(transform, str) else function_transform(transform)
