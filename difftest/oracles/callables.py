"""A user's Python function as an oracle: by name in a worker, or as an object in this process."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from difftest.ir.callables import Takes, interface_of, name_of, result_of_exception
from difftest.ir.features import parse_features
from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.model.errors import DifftestError, UnsupportedError, UsageError
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import STATUS_GLOBAL, Outcome, Result, Status
from difftest.model.values import Shape
from difftest.oracles.contract import Call, Exports, OracleFunction, calls_of, declaration_of, result_of
from difftest.oracles.oracle import Options, Oracle
from difftest.process.worker import shared_worker

_DRIVER = Path(__file__).with_name("callables_driver.py")
_IMPORTS = "import"
_NO_ANSWER = object()


class Abilities(NamedTuple):
    ir: str
    takes: Takes
    features: frozenset[str]


class Request(NamedTuple):
    program: object  # in the form that the function takes, or else as a Module's text or bytes
    calls: Sequence[Call]
    results: Sequence[Sequence[Shape]]
    exports: Exports


class FunctionOracle(Oracle):
    summary = "a Python function"

    def __init__(self, name: str, abilities: Abilities, function: OracleFunction | None = None) -> None:
        super().__init__()
        self.name, self.ir = name, abilities.ir
        self._abilities = abilities
        self._function = function

    def features(self, options: Options) -> frozenset[str]:
        return self._abilities.features

    def lacking_operators(self, options: Options) -> frozenset[str]:
        return frozenset({_IMPORTS})

    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        if case.ir == "wasm" and any(case.program.imports()):
            raise UnsupportedError(f"imports on {self.name}")
        if case.ir != "wasm" and STATUS_GLOBAL in language(case.ir).format_program(case.program):
            raise UnsupportedError(f"traps that are reported in a global on {self.name}")
        if compile_only or not case.calls:
            raise UnsupportedError(f"a case with no call to make on {self.name}")
        exports = language(case.ir).exports(case.program)
        calls = list(calls_of(case))
        shapes = [exports[call.function].results for call in calls]
        request = Request(self._argument(case), calls, shapes, _exported_state(case))
        if self._function:
            results = list(answers(self._function, request))
        else:
            answer = shared_worker(_DRIVER, Path.cwd()).ask(
                (self.name, self._abilities, request), limits.engine_seconds
            )
            results = [*map(_unless_error, answer.replies), *filter(None, [answer.death])]
        # The contract has no steps for compiling and starting, so a failure in them shows at the first call.
        return Outcome((Result(), Result(), *results))

    def _argument(self, case: Case[Any]) -> object:
        ir, takes = language(case.ir), self._abilities.takes
        if takes is Takes.MODULE and self._function:
            return ir.copy(case.program)
        if (takes is Takes.BYTES and case.ir == "llvm") or (takes is not Takes.TEXT and case.ir == "wasm"):
            return ir.encode(case.program)
        text = ir.format_program(case.program)
        return text.encode() if takes is Takes.BYTES else text


def _exported_state(case: Case[Any]) -> Exports:
    if case.ir != "wasm":
        return Exports({}, frozenset())
    from difftest.ir.wasm import ExternKind, shape_of  # an IR is loaded only when it is used

    module = case.program
    shapes = {
        name: shape_of(module.globals[at].type) for name, at in module.exported(ExternKind.GLOBAL).items()
    }
    return Exports(shapes, frozenset(module.exported(ExternKind.MEMORY)))


def function_oracle(function: OracleFunction, ir: str) -> Oracle:
    """Runs in this process. It is taken to run `ir`, unless it says otherwise."""
    name = name_of(function)
    return FunctionOracle(name, abilities_of(function, name, ir), function)


def named_oracle(name: str) -> Oracle:
    """`package.module:function` or an entry point. Only a worker imports it."""
    answer = shared_worker(_DRIVER, Path.cwd()).ask((name, None, None), RUN_LIMITS.engine_seconds)
    if answer.death:
        raise UsageError(f"cannot load {name}: {answer.death.reason}")
    return FunctionOracle(name, _unless_error(answer.replies[0]))


def _unless_error(reply: Any) -> Any:
    if isinstance(reply, DifftestError):
        raise reply
    return reply


def abilities_of(function: OracleFunction, name: str, default_ir: str = "") -> Abilities:
    declared, interface = declaration_of(function), interface_of(function, name, arguments=2)
    ir = declared.ir or interface.ir or default_ir
    if not ir:
        raise UsageError(f'say which IR {name} runs, by decorating it: @difftest.oracle("wasm")')
    names = "all" if declared.features is None else declared.features
    return Abilities(ir, interface.takes, parse_features(names, [ir]))


def answers(function: OracleFunction, request: Request) -> Iterator[Result]:
    """One for each call, until the function fails."""
    try:
        given = iter(function(request.program, request.calls))
        for shapes in request.results:
            yield (result := _checked(next(given, _NO_ANSWER), shapes, request.exports))
            if result.ends_run:
                return
    except UnsupportedError as error:
        yield Result(Status.UNSUPPORTED, reason=error.construct, detail=error.detail)
    except (Exception, SystemExit) as error:
        yield result_of_exception(error)


def _checked(answer: object, shapes: Sequence[Shape], exports: Exports) -> Result:
    try:
        if answer is _NO_ANSWER:
            raise ValueError("there are fewer of them than calls")
        return result_of(answer, shapes, exports)
    except ValueError as error:
        return Result(Status.CRASHED, reason="a malformed result", detail=f"in the oracle's results: {error}")
