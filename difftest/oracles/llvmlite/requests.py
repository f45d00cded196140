"""A case as plain data for the driver."""

from dataclasses import replace
from typing import Any

from difftest.ir.language import language
from difftest.ir.llvm import Function, Module
from difftest.ir.llvm.features import features_of_release, oldest_release
from difftest.ir.llvm.releases import for_release
from difftest.ir.llvm.types import leaf_types
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.cases import Case
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_VALUES
from difftest.oracles.llvmlite import harness
from difftest.oracles.llvmlite.linking import linkable
from difftest.oracles.llvmlite.staging import Staging


def case_request(case: Case[Module], major: int, triple: str = "", *, readable: bool) -> dict[str, Any]:
    program, ir = linkable(case.program, major, triple), language("llvm")
    # Only a script meets a release that nobody has checked the case against.
    oldest = oldest_release(ir.features_of(program)) if readable or program is not case.program else 14
    world, calls, logged = Module(), case.calls, dict[str, str]()
    world.triple = triple
    if case.world is not None:
        staging = Staging(replace(case, program=program), world)
        calls, logged = staging.calls, staging.hosts
    functions = {**program.functions, **world.functions}
    called = {call.function: functions[call.function] for call in calls}
    hosts = [function for function in functions.values() if function.is_host]
    bodies = {name: harness.thunk_body(function) for name, function in called.items()}
    thunks = {body: f"difftest.call.{index}" for index, body in enumerate(dict.fromkeys(bodies.values()))}
    parts = [
        harness.struct_definitions([*called.values(), *hosts]),
        *(harness.thunk_definition(name, body) for body, name in thunks.items()),
        *(harness.host_definition(function, index) for index, function in enumerate(hosts)),
        harness.HOST_DECLARATION if hosts else "",
    ]
    return {
        "program": ir.format_program(program),
        "world": ir.format_program(world) if world.functions else "",
        "oldest_llvm": oldest,
        "calls": [(call.function, list(call.args)) for call in calls],
        "functions": {
            name: (function.name, thunks[bodies[name]], *_layouts(function))
            for name, function in called.items()
        },
        "globals": {
            name: (variable.name, variable.content.layout(program.target).size)
            for module in (program, world)
            for name, variable in module.globals.items()
            if variable.is_observed
        },
        "hosts": [
            (
                logged.get(host.name, host.name),
                *_layouts(host),
                [leaf.is_pointer for leaf in leaf_types(host.result)],
            )
            for host in hosts
        ],
        "host_values": list(HOST_VALUES) if hosts else [],
        "own_process": any(map(_reaches_the_process, functions.values())),
        "harness": "".join(parts),
    }


def program_request(program: Module, major: int) -> dict[str, Any]:
    """For the passes alone. Nothing is linked, so it keeps its names, its target and its CPU."""
    ir = language("llvm")
    if not (features := ir.features_of(program)) <= features_of_release(major):
        program = for_release(program, major)
        features = ir.features_of(program)
    if missing := features - features_of_release(major):
        raise UnsupportedError(f"{min(missing)} on llvmlite")
    return {"program": ir.format_program(program), "oldest_llvm": major}


def _layouts(function: Function) -> tuple[harness.Layout, harness.Layout]:
    return harness.layout_of(function.signature.params), harness.layout_of([function.result])


def _reaches_the_process(function: Function) -> bool:
    """Whether calling it may print, leak, or end the process."""
    if not function.is_declaration or function.is_host:
        return False
    return intrinsic_name(function.name) in ("", "trap", "ubsantrap")
