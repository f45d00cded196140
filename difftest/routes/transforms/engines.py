"""An engine's passes as a transform, for the options under which it runs nothing itself."""

from dataclasses import dataclass

from difftest.model.errors import UnsupportedError
from difftest.model.limits import Limits
from difftest.model.outcomes import Result, Status
from difftest.oracles.mlir.opt import MlirOpt
from difftest.routes.route import Route, interpreter_of
from difftest.routes.specs import OracleSpec
from difftest.routes.steps import StepError, ToolRun
from difftest.routes.transforms.formats import TEXT_SUFFIX
from difftest.routes.transforms.transform import Transform


@dataclass(frozen=True)
class EnginePasses(Transform):
    spec: OracleSpec
    pass_limit: int | None = None

    @classmethod
    def of(cls, spec: OracleSpec, pass_limit: int | None = None) -> "EnginePasses":
        return cls(spec.name, spec.oracle.ir, spec.oracle.ir, spec, pass_limit)

    @property
    def offered(self) -> frozenset[str]:
        return self.spec.features

    @property
    def own_mlir_opt(self) -> MlirOpt | None:
        opt = getattr(self.spec.oracle, "opt", None)
        return opt if isinstance(opt, MlirOpt) else None

    def run(self, program: object, limits: Limits) -> ToolRun:
        suffix = TEXT_SUFFIX[self.source]
        made = self.spec.oracle.rewrite(program, self.spec.options, limits, self.pass_limit)
        if not isinstance(made, Result):
            return ToolRun(output=made.encode(), suffix=suffix, program=None if made else program)
        if made.status is Status.UNSUPPORTED:
            raise UnsupportedError(made.reason, made.detail)
        raise StepError(made)


def as_judged(route: Route) -> Route:
    """Where a route's oracle only rewrites, that is really one more step, and an interpreter comes last."""
    spec = route.spec
    if not spec.oracle.only_rewrites(spec.options):
        return route
    return Route((*route.steps, EnginePasses.of(spec)), interpreter_of(spec.oracle.ir))
