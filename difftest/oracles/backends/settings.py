"""The options of a back end, and the flags of `llc` that they stand for."""

import functools
from dataclasses import dataclass

from difftest.ir.llvm.features import FEATURES
from difftest.ir.target import target_for
from difftest.model.quirks import LLVM_ON_X86, Quirk
from difftest.oracles.backends.table import BACK_ENDS, X86_64, BackEnd, Cpu, Selector
from difftest.oracles.llvmlite.linking import NOT_NATIVE
from difftest.oracles.oracle import Option, Options

YES, NO = "yes", "no"
OPTIONS = (
    Option("target", "the machine to compile for", tuple(BACK_ENDS), is_varied=False),
    Option("isel", "SelectionDAG, FastISel or GlobalISel; `auto` is llc's choice", tuple(map(str, Selector))),
    Option("verify", "whether the machine verifier runs after each pass", (NO, YES)),
    Option(
        "run", "whether the code runs; if not, only a failure to compile can show", (YES, NO), is_varied=False
    ),
)
_ONLY_ON_X86_64 = frozenset({"x86_fp80", "varargs"})  # the reference and the generator know only its va_list
_OF_FLOATS = frozenset(name for name in FEATURES if "float" in name) | {"half", "fp128", "minimum_intrinsics"}
_SELECTOR_FLAGS = {
    Selector.DAG: ("-fast-isel=0", "-global-isel=0"),
    Selector.FAST: ("-fast-isel=1", "-global-isel=0"),
    Selector.GLOBAL: ("-fast-isel=0", "-global-isel=1"),
}


@functools.cache
def features_of(back_end: BackEnd, provided: str = "", *, runs: bool) -> frozenset[str]:
    lacking = {*back_end.lacks.split(), *NOT_NATIVE} - {"foreign_layout", *back_end.has.split()}
    lacking |= _OF_FLOATS if "floats" in lacking else set()
    lacking |= set() if back_end is BACK_ENDS[X86_64] else _ONLY_ON_X86_64 | {"bfloat"}
    if runs:
        lacking |= {"thread_locals", "exceptions", *back_end.library_lacks.split()} - {*provided.split()}
    return frozenset(FEATURES) - lacking


def quirks_of(back_end: BackEnd) -> frozenset[Quirk]:
    """libgcc has routines on 128-bit integers only for 64-bit machines."""
    is_narrow = back_end.guest is not None and target_for(back_end.triple).pointer_bits < 64
    return LLVM_ON_X86 | {Quirk.WIDE_FLOAT_CALLS} if is_narrow else LLVM_ON_X86


@dataclass(frozen=True)
class Setting:
    back_end: BackEnd
    cpu: Cpu
    level: int
    selector: Selector
    verifies: bool
    runs: bool

    @classmethod
    def of(cls, options: Options) -> "Setting":
        back_end = BACK_ENDS[options["target"]]
        cpu, level = back_end.cpu(options["cpu"]), int(options["codegen"])
        runs = options["run"] == YES and back_end.runs
        return cls(back_end, cpu, level, Selector(options["isel"]), options["verify"] == YES, runs)

    @property
    def features(self) -> frozenset[str]:
        return features_of(self.back_end, self.cpu.provides, runs=self.runs)

    @property
    def _usual_selector(self) -> Selector:
        return self.back_end.selectors[0] if self.level else self.back_end.unoptimised_selector

    @property
    def flags(self) -> list[str]:
        """Nothing is left to a default, since in a worker a flag stays as the last case set it."""
        selector = self._usual_selector if self.selector is Selector.AUTO else self.selector
        verifier = f"-verify-machineinstrs={self.verifies:d}"
        return [*self.cpu.flags, *_SELECTOR_FLAGS[selector], self._fallback, verifier]

    @property
    def _fallback(self) -> str:
        """GlobalISel is unfinished on every target, and leaves to SelectionDAG what it cannot select."""
        return f"-global-isel-abort={Selector.DAG not in self.back_end.selectors:d}"

    @property
    def plain_flags(self) -> list[str]:
        return [*_SELECTOR_FLAGS[Selector.DAG], "-verify-machineinstrs=0"]

    @property
    def machine_words(self) -> list[str]:
        """What `opt` and `llc` are told of the machine."""
        named = {"-mtriple": self.back_end.triple, "-mcpu": self.cpu.name, "-mattr": self.cpu.features}
        return [*(f"{flag}={value}" for flag, value in named.items() if value), *self.cpu.flags]

    @property
    def llc_words(self) -> list[str]:
        """As few as a person would type."""
        selector = {
            Selector.DAG: [] if self.level else ["-fast-isel=0", "-global-isel=0"],
            Selector.FAST: ["-fast-isel"],
            Selector.GLOBAL: ["-global-isel", self._fallback],
        }.get(self.selector, [])
        return [f"-O{self.level}", *self.machine_words, *selector, *["-verify-machineinstrs"] * self.verifies]
