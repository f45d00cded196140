"""The `llvmlite` oracle: its options and its features by release."""

import difflib
import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from difftest.ir.llvm import Module
from difftest.ir.target import TARGET
from difftest.model.cases import Case
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, Outcome, Result, Status
from difftest.model.verdicts import Difference
from difftest.oracles.backends.oracle import BackEndOracle
from difftest.oracles.backends.settings import OPTIONS
from difftest.oracles.backends.table import BACK_ENDS, X86_64
from difftest.oracles.backends.toolchain import runnable_x86_levels
from difftest.oracles.engine import outcome_of
from difftest.oracles.llvmlite import passes
from difftest.oracles.llvmlite.engine import LlvmEngine
from difftest.oracles.llvmlite.linking import NOT_NATIVE, for_cpu, for_machine
from difftest.oracles.llvmlite.parts import part_of
from difftest.oracles.llvmlite.requests import case_request, program_request
from difftest.oracles.llvmlite.stock import stock_commands
from difftest.oracles.oracle import Halves, Option, Options, Oracle
from difftest.oracles.stock import Stock
from difftest.process.worker import Answer

NONE = "none"  # as a value of `opt` or `codegen`

_LLVM_FROM_RELEASE = {"0.48.0": 22, "0.45.0": 20, "0.44.0": 15, "0.43.0": 14}
_OLDEST_WITH_BACK_ENDS, _LLVM_OF_THE_TABLE = 20, 22
_UNLINKABLE = NOT_NATIVE | {"thread_locals"}
# LLVM 14 reads `ptr` only in an unfinished mode, which the driver turns on. These assertions are its gaps.
_OPAQUE_POINTER_GAPS = (
    "element type of opaque pointer",
    "replaceAllUses of value with new value of different type",
)
# LLVM 14's library has no parser of pipelines. These are its passes that llvmlite has a method to add.
# fmt: off
_LEGACY_METHODS = {
    "adce": "aggressive_dead_code_elimination", "aggressive-instcombine": "aggressive_instruction_combining",
    "always-inline": "always_inliner", "break-crit-edges": "break_critical_edges",
    "constmerge": "constant_merge", "dce": "dead_code_elimination", "deadargelim": "dead_arg_elimination",
    "dse": "dead_store_elimination", "function-attrs": "function_attrs", "globaldce": "global_dce",
    "globalopt": "global_optimizer", "gvn": "gvn", "inline": "function_inlining",
    "instcombine": "instruction_combining", "ipsccp": "ipsccp", "jump-threading": "jump_threading",
    "lcssa": "lcssa", "licm": "licm", "loop-deletion": "loop_deletion", "loop-reduce": "loop_strength_reduce",
    "loop-rotate": "loop_rotate", "loop-simplify": "loop_simplification", "loop-unroll": "loop_unroll",
    "lower-switch": "lower_switch", "memcpyopt": "memcpy_optimization", "mergefunc": "merge_functions",
    "reassociate": "reassociate_expressions", "sccp": "sccp", "simplifycfg": "cfg_simplification",
    "sink": "sink", "sroa": "sroa", "tailcallelim": "tail_call_elimination",
}
# fmt: on


class Llvmlite(LlvmEngine):
    """The passes, and x86-64 code that runs in the worker itself."""

    name = package = "llvmlite"
    summary = "LLVM's optimiser and back ends"
    oldest_release = "0.43.0"
    driver = Path(__file__).with_name("driver.py")
    screen_driver = driver.with_name("screen_driver.py")
    library = "binding/libllvmlite.so"
    _last_request: tuple[Case[Any], dict[str, Any]] | None = None
    _last_program: tuple[Module, dict[str, Any]] | None = None

    @functools.cached_property
    def options(self) -> Sequence[Option]:
        return (
            Option("opt", "the level of the IR passes", ("2", NONE, "0", "1", "3")),
            Option(
                "passes", "LLVM's passes, joined by +, to run instead", (passes.NO_PASSES,), free_form=True
            ),
            Option(
                "codegen",
                f"the level of the code generator; under `{NONE}` the optimised IR is interpreted",
                ("2", "0", "1", "3", NONE),
            ),
            Option("cpu", "the CPU to compile for", ("host", *runnable_x86_levels())),
            *(replace(option, is_varied=False) for option in OPTIONS),
        )

    def for_settings(self, settings: Options) -> Oracle:
        is_usual = all(settings.get(it.name, it.default) == it.default for it in OPTIONS)
        target = settings.get("target", X86_64)
        return self if is_usual or target not in BACK_ENDS else _back_end_of(self, target)

    @functools.cached_property
    def major(self) -> int:
        return next(major for release, major in _LLVM_FROM_RELEASE.items() if self.is_at_least(release))

    @functools.cached_property
    def _native_features(self) -> frozenset[str]:
        return self.readable_features - _UNLINKABLE

    def features(self, options: Options) -> frozenset[str]:
        return self.readable_features if self.only_rewrites(options) else self._native_features

    def conflict(self, options: Options) -> str | None:
        named = passes.split(options["passes"])
        if named and options["opt"] != self.options[0].default:
            return "`passes` run in place of the level `opt`, so give only one of them"
        if options["opt"] == options["codegen"] == NONE:
            return f"with opt={NONE} and codegen={NONE} there is nothing to test"
        return next(filter(None, (_complaint(self, each) for each in named)), None)

    def variations(self) -> Sequence[Options]:
        return (
            {"opt": "none"},
            {"codegen": NONE},
            {"opt": "0", "codegen": "0"},
            {"codegen": "0"},
            {"opt": "1", "codegen": "1"},
            {"opt": "3", "codegen": "3"},
            {"opt": "none", "cpu": "x86-64"},
            *({"cpu": level} for level in runnable_x86_levels()),
        )

    def part_of(self, symbol: str, source_file: str) -> str:
        return part_of(source_file)

    def quickest_settings(self) -> Sequence[Options]:
        return [{"opt": NONE, "codegen": "0"}]

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        """A bug is plainest with the fewest passes, so neither they nor the back end are brought back."""
        if option.name != "passes":
            return () if value == NONE else (option.default,)
        named = passes.split(value)
        shorter = [[*named[:at], *named[at + 1 :]] for at in range(len(named))]
        plainer = [[*named[:at], passes.name_of(it), *named[at + 1 :]] for at, it in enumerate(named)]
        return [it for it in map("+".join, shorter + plainer) if it not in ("", passes.NO_PASSES, value)]

    def portable_values(self, option: Option, value: str) -> Sequence[str]:
        return runnable_x86_levels() if (option.name, value) == ("cpu", "host") else ()

    def chosen_passes(self, options: Options) -> int | str | None:
        """A level or a pipeline, as the driver takes them."""
        chosen: int | str | None = None if options["opt"] == NONE else int(options["opt"])
        if named := passes.split(options["passes"]):
            is_legacy = self.major < 15
            chosen = ",".join(_LEGACY_METHODS[it] for it in named) if is_legacy else passes.pipeline_of(named)
            chosen = passes.without_fixpoint_check(chosen) if self.major >= 18 else chosen
        return chosen

    def _settings(self, options: Options) -> dict[str, Any]:
        codegen = None if options["codegen"] == NONE else int(options["codegen"])
        return {"passes": self.chosen_passes(options), "codegen": codegen, "cpu": options["cpu"]}

    def request(self, case: Case[Any], options: Options, *, readable: bool) -> dict[str, Any]:
        if self.only_rewrites(options):
            return self._rewriting_request(case.program, options)
        if readable:
            return self._settings(options) | case_request(case, self.major, readable=True)
        last = self._last_request  # a case runs under several options in a row
        if last is None or last[0] is not case:
            last = self._last_request = case, case_request(case, self.major, readable=False)
        return self._settings(options) | last[1]

    def _rewriting_request(self, program: Module, options: Options) -> dict[str, Any]:
        last = self._last_program
        if last is None or last[0] is not program:
            last = self._last_program = program, program_request(program, self.major)
        return self._settings(options) | last[1]

    def outcome_of(self, answer: Answer) -> Outcome:
        outcome = outcome_of(answer)
        message = outcome.results[COMPILE_STEP].detail
        if any(gap in message for gap in _OPAQUE_POINTER_GAPS) and not self.is_at_least("0.44.0"):
            return Outcome((Result(Status.UNSUPPORTED, reason="opaque pointers in LLVM 14", detail=message),))
        return outcome

    def only_rewrites(self, options: Options) -> bool:
        return options["codegen"] == NONE

    def rewrite(
        self, program: Module, options: Options, limits: Limits, pass_limit: int | None = None
    ) -> str | Result:
        request = self._rewriting_request(program, options)
        if pass_limit is None:
            answer = self.ask(request, limits)
        else:
            answer = self.ask_bisecting(request | {"pass_limit": pass_limit}, limits)
        ending = self.outcome_of(answer).results[-1]
        return str(answer.replies[0]["text"]) if ending.status is Status.RETURNED else ending

    def halves(self, settings: Options) -> Halves:
        back_end = {key: value for key, value in settings.items() if key != "passes"} | {"opt": NONE}
        return Halves(None if settings.get("opt") == NONE else {**settings, "codegen": NONE}, back_end)

    @functools.cached_property
    def build(self) -> dict[str, str]:
        """The "version" of its LLVM, and that LLVM's name for the "host"."""
        return dict(self.ask({"describe": True}, RUN_LIMITS).replies[0])

    def cpu_named(self, options: Options) -> str:
        return self.build["host"] if options["cpu"] == "host" else options["cpu"]

    def as_compiled(self, program: Module, options: Options) -> Module:
        cpu = self.cpu_named(options)
        if not self.only_rewrites(options):
            return for_machine(program, TARGET.triple, cpu)
        return for_cpu(program, cpu) if program.triple and program.target.architecture == X86_64 else program

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        return stock_commands(
            f"LLVM {self.build['version']}",
            _flag_of_opt(options),
            None if self.only_rewrites(options) else options["codegen"],
            self.cpu_named(options) if case.program.triple.startswith("x86_64") else "",
        )


class LlvmliteBackEnd(BackEndOracle):
    """The same wheel, for all that it does not run in its own process."""

    name = package = Llvmlite.name
    summary = Llvmlite.summary
    oldest_release = Llvmlite.oldest_release

    def __init__(self, wheel: Llvmlite, target: str) -> None:
        super().__init__(wheel.release, target)
        self._wheel = wheel

    @functools.cached_property
    def options(self) -> Sequence[Option]:
        return (*self._wheel.options[:2], *super().options)

    @property
    def major(self) -> int:
        return self._wheel.major

    @property
    def llvm_version(self) -> str:
        return self._wheel.build["version"]

    def ir_passes(self, options: Options) -> tuple[int | str | None, str]:
        return self._wheel.chosen_passes(options), _flag_of_opt(options)

    def conflict(self, options: Options) -> str | None:
        if self.major < _OLDEST_WITH_BACK_ENDS:
            return "that needs llvmlite 0.45 or later"
        return self._wheel.conflict(options) or super().conflict(options)

    def complaint_of(self, target: str, cpu: str) -> str:
        is_known = self.major >= _LLVM_OF_THE_TABLE and cpu in BACK_ENDS[target].cpus
        return "" if is_known else super().complaint_of(target, cpu)

    def variations(self) -> Sequence[Options]:
        return [
            {"opt": "3", "codegen": "3"},
            *({"opt": NONE, **it} for it in ({}, *super().variations())),
            *self.cpus,
        ]

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        is_of_passes = option.name in ("opt", "passes")
        return (
            self._wheel.simpler_values(option, value)
            if is_of_passes
            else super().simpler_values(option, value)
        )

    def halves(self, settings: Options) -> Halves:
        """The passes learn of the machine from the program, which `as_compiled` gives."""
        alone = self._wheel.halves(
            {key: settings[key] for key in ("opt", "passes") if key in settings}
        ).passes
        return Halves(alone, self._wheel.halves(settings).back_end)


_back_end_of = functools.cache(LlvmliteBackEnd)


def _flag_of_opt(options: Options) -> str:
    if named := passes.split(options["passes"]):
        return f"-passes={passes.pipeline_of(named)}"
    return "" if options["opt"] == NONE else f"-O{options['opt']}"


@functools.cache
def _complaint(oracle: Llvmlite, written: str) -> str:
    """Why a release cannot run one pass with its parameters, if it cannot."""
    if not passes.name_of(written):
        nearest = difflib.get_close_matches(written, passes.SCOPES, 1)
        hint = f"; did you mean {nearest[0]}?" if nearest else ""
        return f"{written!r} is not one of LLVM's passes that keep a program's meaning{hint}"
    if oracle.major < 15:
        return "" if written in _LEGACY_METHODS else f"llvmlite {oracle.version} cannot run {written!r} alone"
    made = oracle.rewrite(Module(), oracle.with_defaults({"passes": written, "codegen": NONE}), RUN_LIMITS)
    return "" if isinstance(made, str) else f"llvmlite {oracle.version}: {made.reason}: {made.detail}"
