"""The `xdsl` oracle: xDSL's passes, judged by our interpreter, or xDSL's own interpreter."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from difftest.ir.dialect import Module, format_module, parse_module, walk
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.cases import Case
from difftest.model.errors import InputError, InvalidError, UnsupportedError, UsageError
from difftest.model.hosts import HOST_VALUES
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, FIRST_CALL_STEP, Outcome, Result, Status
from difftest.model.quirks import Quirk
from difftest.model.values import witness
from difftest.model.verdicts import Difference, Failure, Part
from difftest.oracles.engine import Engine, outcome_of
from difftest.oracles.oracle import ROUND_TRIP, Option, Options
from difftest.oracles.repro import standalone_script
from difftest.oracles.stock import Stock

NO_PASSES = "none"

_UNROLL = "scf-for-loop-unroll"
_TO_VARITH, _FROM_VARITH = "convert-arith-to-varith", "convert-varith-to-arith"
# Those for arith, cf, scf and memref.
_PASSES = (
    "canonicalize",
    "cse",
    "dce",
    "constant-fold-interp",
    "control-flow-hoist",
    "licm",
    "loop-hoist-memref",
    "scf-for-loop-flatten",
    "scf-for-loop-range-folding",
    _UNROLL,
    "convert-scf-to-cf",
    # We cannot run what is between these.
    f"{_TO_VARITH}+{_FROM_VARITH}",
    f"{_TO_VARITH}+varith-fuse-repeated-operands+{_FROM_VARITH}",
)

# It keeps every float in a Python float, which is too narrow for f128.
_LACKING = {
    *("tensor", "bufferization", "linalg", "memref-views", "recent-tensors"),
    *(
        "affine",
        "index-dialect",
        "linearize",
        "parallel",
        "nd-vectors",
        "to-elements",
        "retired-vectors",
        "bf16",
    ),
    "foreign-layout",
    "exact-flags",
    "trunc-flags",
    "mixed-vectors",
    "unsigned-loops",
    "indirect-calls",
    "f128",
    "foreign",
}
_FEATURES = LANGUAGE.features - _LACKING
_INTERPRETER_FEATURES = _FEATURES - {"vector", "vectors", "ub", "llvm", "libc"}


class Xdsl(Engine):
    name = package = extra = "xdsl"
    ir = "dialect"
    summary = "xDSL's passes, and its interpreter"
    quirks = frozenset({Quirk.HEX_FLOATS})
    oldest_release = "0.70.0"
    driver = Path(__file__).with_name("driver.py")

    @cached_property
    def _catalogue(self) -> dict[str, frozenset[str]]:
        """What this release has: "passes", "operations", and those that are "interpreted"."""
        answer = self.ask({"describe": True}, RUN_LIMITS)
        if answer.death:
            raise UsageError(f"xdsl {self.version} does not start: {answer.death.reason}")
        return {kind: frozenset(names) for kind, names in answer.replies[0].items()}

    @property
    def options(self) -> Sequence[Option]:
        help_ = f"any of xDSL's passes, joined by +; `{NO_PASSES}` runs its interpreter instead"
        return (Option("passes", help_, (*_PASSES, NO_PASSES), free_form=True),)

    def conflict(self, options: Options) -> str | None:
        unknown = [name for name in _passes(options["passes"]) if name not in self._catalogue["passes"]]
        return f"xdsl {self.version} has no pass {unknown[0]!r}" if unknown else None

    def features(self, options: Options) -> frozenset[str]:
        return _INTERPRETER_FEATURES if options["passes"] == NO_PASSES else _FEATURES

    def lacking_operators(self, options: Options) -> frozenset[str]:
        kind = "interpreted" if options["passes"] == NO_PASSES else "operations"
        return LANGUAGE.operators - self._catalogue[kind]

    def variations(self) -> Sequence[Options]:
        return [{"passes": value} for value in (NO_PASSES, *_PASSES)]

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        names = _passes(value)
        shorter = ("+".join(names[:index] + names[index + 1 :]) for index in range(len(names)))
        return list(dict.fromkeys(filter(None, shorter)))

    def request(self, case: Case[Module], options: Options, *, readable: bool) -> dict[str, Any]:
        if options["passes"] != NO_PASSES:
            return _pass_request(case, _passes(options["passes"]))
        # Its interpreter keeps no globals that could be read.
        unobserved = [name for name, it in case.program.symbols().items() if it.name == "memref.global"]
        return {"program": _text_of(case.program), **_calls_of(case), "unobserved": unobserved}

    def run(self, case: Case[Module], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        if options["passes"] == NO_PASSES:
            return super().run(case, options, limits, compile_only=compile_only)
        return self._run_passes(case, _passes(options["passes"]), limits, compile_only=compile_only)

    def _run_passes(
        self, case: Case[Module], names: list[str], limits: Limits, *, compile_only: bool = False
    ) -> Outcome:
        made = self._apply(case, names, limits)
        if not isinstance(made, Result):
            return Outcome((Result(),)) if compile_only else LANGUAGE.interpret(made, limits)
        if made.status is Status.HUNG and _UNROLL in names:  # it is meant to unroll loops of any length
            made = Result(Status.EXHAUSTED, reason="unrolling")
        elif made.status is Status.INVALID_OUTPUT and isinstance(self._apply(case, [], limits), Result):
            made = _unreadable(made.detail)  # no pass did it: xDSL spells something in its own way
        return Outcome((made,))

    def _apply(self, case: Case[Module], names: list[str], limits: Limits) -> Case[Module] | Result:
        """The valid case that the passes make, or why there is none."""
        answer = self.ask(_pass_request(case, names), limits)
        ending = outcome_of(answer).results[-1]
        if ending.status is not Status.RETURNED:
            return ending
        try:
            module = _valid_module(answer.replies[0]["text"])
        except InvalidError as error:
            return Result(Status.INVALID_OUTPUT, reason=error.cause, detail=str(error))
        except (InputError, UnsupportedError) as error:
            return _unreadable(str(error))
        if "foreign" in LANGUAGE.features_of(module):
            return _unreadable("operations of another dialect")
        if not LANGUAGE.exports(case.program).items() <= LANGUAGE.exports(module).items():
            return Result(Status.INVALID_OUTPUT, reason="an export changed")
        return replace(case, program=module)

    def blame(
        self, case: Case[Module], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        names = _passes(options["passes"])
        cleared = 0
        for count in range(len(names) + 1) if names else ():
            outcome = self._run_passes(case, names[:count], limits)
            if is_wrong(outcome):
                return "+".join(names[cleared:count]) or ROUND_TRIP
            if outcome.results[COMPILE_STEP].status is Status.RETURNED:
                cleared = count
        return ""

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        names = ",".join(_passes(options["passes"]))
        return [Stock(rewrite=f"xdsl-opt -p {shlex.quote(names)} {{in.mlir}}")] if names else []

    def repro_script(self, case: Case[Module], options: Options, difference: Difference) -> str | None:
        if options["passes"] == NO_PASSES:
            return super().repro_script(case, options, difference)
        request = self.request(case, options, readable=True)
        if difference.failure not in (Failure.CRASH, Failure.HANG):
            texts = [reply["text"] for reply in self.ask(request, RUN_LIMITS).replies if "text" in reply]
            request |= {"wrong_output": texts[0].splitlines()} if texts else {}
        if difference.failure is Failure.WRONG_RESULT and difference.part is Part.VALUE:
            until_wrong = replace(case, calls=case.calls[: difference.step - FIRST_CALL_STEP + 1])
            request["right"] = _calls_of(until_wrong) | {
                "values": [*map(witness, difference.expected.values)]
            }
        while_compiling = Difference(difference.failure, COMPILE_STEP, Result(), difference.observed)
        return standalone_script(f"{self.package}=={self.version}", self.driver, request, while_compiling)


def _passes(value: str) -> list[str]:
    return [] if value == NO_PASSES else [name.strip() for name in value.split("+")]


@lru_cache(maxsize=4)
def _valid_module(text: str) -> Module:
    """Passes that find nothing to do all give the same text."""
    module = parse_module(text)
    LANGUAGE.verify(module)
    return module


def _text_of(module: Module) -> str:
    # xDSL reads vector.print only in the generic form.
    return format_module(module, generic=any(each.name == "vector.print" for each in walk(module)))


def _pass_request(case: Case[Module], names: list[str]) -> dict[str, Any]:
    return {"program": _text_of(case.program), "passes": names}


def _calls_of(case: Case[Module]) -> dict[str, Any]:
    calls = {"calls": [(call.function, list(call.args)) for call in case.calls]}
    has_host = "host-calls" in LANGUAGE.features_of(case.program)
    return calls | {"host_values": list(HOST_VALUES)} if has_host else calls


def _unreadable(detail: str) -> Result:
    return Result(Status.UNSUPPORTED, reason="output that difftest cannot read", detail=detail)
