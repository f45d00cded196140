"""The tools whose passes can be cut short or run alone."""

from collections.abc import Callable

from difftest.process.command_lines import program_of
from difftest.routes.pipelines.listed import MlirOpt, WasmOpt, XdslOpt
from difftest.routes.pipelines.llvm import EnginePipeline, Opt
from difftest.routes.pipelines.mlir import MlirPipeline
from difftest.routes.pipelines.pipeline import Pipeline
from difftest.routes.route import Route, interpreter_of
from difftest.routes.transforms.commands import CommandTransform

_STOCK_TOOLS: dict[str, Callable[[CommandTransform], Pipeline | None]] = {
    "opt": Opt.of,
    "mlir-opt": MlirOpt.of,
    "wasm-opt": WasmOpt.of,
    "xdsl-opt": XdslOpt.of,
}


def stock_tool_of(command: str) -> str:
    """Such as `opt` for `/usr/bin/opt-22 -O2 {in.ll}`; "" for any other program, or for several."""
    return program_of(command) if program_of(command) in _STOCK_TOOLS and "&&" not in command else ""


def pipeline_on(route: Route) -> Pipeline | None:
    """That of a route on which one tool rewrites a case, and an interpreter judges it."""
    if not route.steps:
        kind = MlirPipeline if route.spec.name == "mlir" else EnginePipeline
        return kind(route.spec) if route.spec.oracle.only_rewrites(route.spec.options) else None
    step, *others = route.steps
    if others or not isinstance(step, CommandTransform) or route.spec != interpreter_of(step.target):
        return None
    return _STOCK_TOOLS[tool](step) if (tool := stock_tool_of(step.text)) else None
