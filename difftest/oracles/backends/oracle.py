"""What the `llvmlite` and `llc` oracles share: any target, under any selector, run or only compiled."""

import functools
import re
import shlex
from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from difftest.ir.llvm import Module
from difftest.model.cases import Case
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import COMPILE_STEP, Outcome, Result, Status
from difftest.model.verdicts import Difference
from difftest.oracles.backends import requests
from difftest.oracles.backends.deviations import first_met
from difftest.oracles.backends.misemulated import has_known_faults, misemulated_in
from difftest.oracles.backends.refusals import with_limits_excused
from difftest.oracles.backends.settings import NO, OPTIONS, YES, Setting, quirks_of
from difftest.oracles.backends.table import BACK_ENDS, X86_64, Selector
from difftest.oracles.backends.toolchain import (
    Toolchain,
    missing_packages,
    runnable_x86_levels,
    runs_natively,
    toolchain_of,
)
from difftest.oracles.engine import outcome_of
from difftest.oracles.llvmlite.engine import LlvmEngine
from difftest.oracles.llvmlite.linking import for_machine
from difftest.oracles.oracle import Option, Options
from difftest.oracles.repro import standalone_script
from difftest.oracles.stock import Stock
from difftest.process.emulators import advice_to_install
from difftest.process.worker import Answer

_CPU_NAME = re.compile(r"\w[\w.-]*(\+\w[\w.-]*)*", re.ASCII)
_OUR_OWN_CODE = "a failure to compile difftest's own calls of the case"


class BackEndOracle(LlvmEngine):
    """There is one for each target, since each has CPUs and selectors of its own."""

    driver = Path(__file__).with_name("driver.py")
    _last_case: tuple[Case[Any], bool, dict[str, Any]] | None = None

    def __init__(self, release: str | None = None, target: str = X86_64) -> None:
        super().__init__(release)
        self.back_end = BACK_ENDS[target]
        self.quirks = quirks_of(self.back_end)

    @property
    def options(self) -> Sequence[Option]:
        return (
            Option("codegen", "the level of the code generator", ("2", "0", "1", "3")),
            Option(
                "cpu",
                "one of these or of LLVM's, with any +feature or +no-feature",
                [*self.back_end.cpus],
                free_form=True,
            ),
            *OPTIONS,
        )

    @property
    @abstractmethod
    def llvm_version(self) -> str: ...

    @property
    def llc(self) -> str:
        """The program that compiles, unless llvmlite does."""
        return ""

    def ir_passes(self, options: Options) -> tuple[int | str | None, str]:
        """Those to run first: as the driver takes them, and as a flag of `opt`."""
        return None, ""

    def features(self, options: Options) -> frozenset[str]:
        return self.readable_features & Setting.of(options).features

    def lacking_operators(self, options: Options) -> frozenset[str]:
        return frozenset(self.back_end.avoids.split())

    def triple(self, options: Options) -> str:
        return self.back_end.triple

    def only_compiles(self, options: Options) -> bool:
        return not Setting.of(options).runs

    def variant(self, options: Options) -> str:
        target = options["target"]
        return f"{target}, compiled only" if self.only_compiles(options) else target * (target != X86_64)

    def emulation(self, options: Options) -> str:
        return "" if self.only_compiles(options) else _toolchain(Setting.of(options)).emulation

    def conflict(self, options: Options) -> str | None:
        if not _CPU_NAME.fullmatch(options["cpu"]):
            return (
                f"{options['cpu']!r} is not a CPU's name, with any features after it as in sve2+sme+no-bf16"
            )
        setting, target = Setting.of(options), options["target"]
        back_end = setting.back_end
        if setting.selector not in (Selector.AUTO, *back_end.selectors):
            return f"{target} has no isel={setting.selector}; choose from {', '.join(back_end.selectors)}"
        if setting.verifies and not back_end.is_verifier_clean:
            return f"LLVM says that the code for {target} does not pass the machine verifier yet"
        if complaint := self.complaint_of(target, options["cpu"]):
            return complaint
        if not setting.runs:
            return None
        if not setting.cpu.runs or (runs_natively(back_end) and _is_beyond_this_machine(setting.cpu.name)):
            return f"code for cpu={options['cpu']} cannot run here; add run=no to compile it only"
        if missing := missing_packages(back_end):
            return f"{advice_to_install(f'running {target} code', missing)}\nOr add run=no, to compile only"
        return None

    def complaint_of(self, target: str, cpu: str) -> str:
        """Why this LLVM cannot compile for that, if it cannot."""
        return _complaint_of(self, target, cpu)

    def variations(self) -> Sequence[Options]:
        verify = {"verify": YES} if self.back_end.is_verifier_clean else {}
        selections = [
            (it.value, level) for it in self.back_end.selectors for level in self.back_end.levels_of(it)
        ]
        return [*({"isel": it, "codegen": level, **verify} for it, level in selections), *self.cpus]

    @property
    def cpus(self) -> Sequence[Options]:
        return [{"cpu": it} for it in self.back_end.cpus]

    def alternatives(self, settings: Options) -> Sequence[Options]:
        """Code that is only compiled is compiled for every target, unless the user names one."""
        is_open = settings.get("run") == NO and "target" not in settings
        return [{"target": it} for it in BACK_ENDS] if is_open else ()

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        if option.name == "cpu" and "+" in value:
            return option.default, value.rpartition("+")[0]
        return super().simpler_values(option, value)

    def request(self, case: Case[Any], options: Options, *, readable: bool) -> dict[str, Any]:
        setting = Setting.of(options)
        last = self._last_case  # a case runs under several options in a row
        if last is None or last[0] is not case or last[1] != setting.runs:
            last = self._last_case = case, setting.runs, requests.of_case(case, setting, self.major)
        request = requests.of_setting(setting, self.llc) | {"passes": self.ir_passes(options)[0]}
        return request | last[2] | (requests.of_toolchain(_toolchain(setting)) if setting.runs else {})

    def outcome_of(self, answer: Answer) -> Outcome:
        """The case runs in another process, so a driver that dies later was compiling our own code."""
        if answer.death and answer.replies:
            ending = Result(Status.UNSUPPORTED, reason=_OUR_OWN_CODE, detail=answer.death.detail)
            return Outcome((Result(), ending))
        return with_limits_excused(outcome_of(answer))

    def excuse(
        self,
        case: Case[Any],
        options: Options,
        limits: Limits,
        difference: Difference,
        is_right: Callable[[Outcome], bool],
    ) -> str:
        setting = Setting.of(options)
        if difference.step == COMPILE_STEP:
            return ""
        toolchain = _toolchain(setting)
        may_be_illegal = difference.observed.reason == "SIGILL" or difference.observed.traps
        if may_be_illegal and setting.cpu not in setting.back_end.cpus.values():
            return "an instruction that this machine or its emulator may lack"
        if met := first_met((*setting.back_end.deviations, *toolchain.deviations), case, limits):
            return met
        request = self.request(case, options, readable=False) | {"compile_only": False}
        for name, runner in toolchain.other_runners.items():
            if is_right(self.outcome_of(self.ask(request | {"runner": runner}, limits))):
                return f"a fault of the emulator: the same code is right on {name}"
        return self._known_fault(request, limits) if toolchain.emulation else ""

    def _known_fault(self, request: dict[str, Any], limits: Limits) -> str:
        guest = self.back_end.guest
        if guest is None or not has_known_faults(guest.qemu):
            return ""
        replies = self.ask(request | {"assembly": True}, limits).replies
        found = misemulated_in(replies[0]["assembly"], guest.qemu, guest.emulator_release) if replies else ""
        return found and f"code with {found}, which qemu {guest.emulator_release} gets wrong"

    def as_compiled(self, program: Module, options: Options) -> Module:
        setting = Setting.of(options)
        return for_machine(program, setting.back_end.triple, setting.cpu.name, setting.cpu.features)

    def stock(self, case: Case[Module], options: Options, difference: Difference) -> Sequence[Stock]:
        setting, ir_passes = Setting.of(options), self.ir_passes(options)[1]
        opt = f"opt {shlex.join([ir_passes, *setting.machine_words])} -S {{in.ll}} -o {{out.ll}} && "
        llc = f"{opt * bool(ir_passes)}llc {shlex.join(setting.llc_words)}"
        source = "{out.ll}" if ir_passes else "{in.ll}"
        runs = setting.runs and difference.step != COMPILE_STEP
        exactly = " -relocation-model=pic" * setting.back_end.is_position_independent
        exactly += " -filetype=obj" * (setting.back_end.emits_objects and not runs)
        return [
            Stock(
                f"LLVM {self.llvm_version}",
                compile=f"{llc}{way} {source} -o -",
                run=f"{llc}{way} -filetype=obj {source} -o {{out.o}} && {_toolchain(setting).stock}"
                if runs
                else "",
                triple=setting.back_end.triple,
            )
            for way in dict.fromkeys(["", exactly])
        ]

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        request, requirement = self.request(case, options, readable=True), f"{self.package}=={self.version}"
        needs = f"that package, and the programs that REQUEST names: pip install {requirement}"
        return standalone_script(
            requirement, self.driver, request, difference, needs * (difference.step != COMPILE_STEP)
        )


def _toolchain(setting: Setting) -> Toolchain:
    return toolchain_of(setting.back_end, setting.cpu.vector_bits)


def _is_beyond_this_machine(cpu: str) -> bool:
    return cpu.startswith("x86-64") and cpu not in runnable_x86_levels()


@functools.cache
def _complaint_of(oracle: BackEndOracle, target: str, cpu: str) -> str:
    setting = Setting.of(oracle.with_defaults({"target": target, "cpu": cpu}))
    answer = oracle.ask(requests.of_setting(setting, oracle.llc) | {"probe": True}, RUN_LIMITS)
    said = (answer.replies[0]["complaints"] if answer.replies else "it crashes").strip().partition("\n")[0]
    listed = ", ".join(setting.back_end.cpus)
    return (
        said
        and f"{oracle.name} cannot compile for {target} and cpu={cpu}: {said}. Its CPUs here are {listed}"
    )
