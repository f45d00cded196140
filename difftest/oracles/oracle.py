"""What an oracle is. It says what it supports; `campaign.policies` says how to fuzz it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import Limits
from difftest.model.outcomes import Outcome, Result
from difftest.model.quirks import Quirk
from difftest.model.screens import Screen
from difftest.model.verdicts import Difference
from difftest.oracles.stock import Stock

Options: TypeAlias = Mapping[str, str]
ROUND_TRIP = "the parser or the printer"  # which is blamed for what goes wrong under no pass at all


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    values: Sequence[str]  # the default first
    free_form: bool = False  # whether values beyond those listed are allowed
    is_varied: bool = True  # if not, only the user sets it: no campaign draws it, and no reduction drops it

    @property
    def default(self) -> str:
        return self.values[0]


class Build(NamedTuple):
    case: Case[Any]
    options: Options


class Halves(NamedTuple):
    """The settings under which only one half of a compiler runs."""

    passes: Options | None  # None if it runs none
    back_end: Options


class Oracle(ABC):
    """One release of something that runs cases.

    Methods that take `options` get a value for every option, as `with_defaults` gives them.
    """

    name: str
    ir: str
    summary: str
    quirks: frozenset[Quirk] = frozenset()
    takes_worlds = False  # whether it can run an episode whose world has anything in it
    is_engine = False  # whether a stored file may name its release and set its options
    is_on_path = False  # whether it is a program of the user's, two builds of which may share a version
    cases_at_once = 1  # that a campaign should `foresee`

    def __init__(self, release: str | None = None) -> None:
        if release is not None:
            raise UsageError(f"{self.name} has no releases")
        self.release: str | None = None  # as the user pinned it

    @property
    def version(self) -> str:
        """The release that really runs, if it has releases. Raises UsageError if it is not installed."""
        return ""

    @property
    def options(self) -> Sequence[Option]:
        """Those that this release has on this machine, with the values that it has."""
        return ()

    def for_settings(self, settings: Options) -> "Oracle":
        """Itself, or a namesake with other options, where these settings choose another part of an engine."""
        return self

    @abstractmethod
    def features(self, options: Options) -> frozenset[str]:
        """The features of its IR that it has under these options. It never gets a case that needs more."""

    @abstractmethod
    def run(self, case: Case[Any], options: Options, limits: Limits, *, compile_only: bool) -> Outcome:
        """Runs a valid case, all of whose calls the reference has finished. May raise UnsupportedError."""

    def prepare(self) -> None:
        """Installs whatever it needs, or raises UsageError."""
        _ = self.version

    def foresee(self, runs: Sequence[tuple[Case[Any], Options]], limits: Limits) -> None:
        """These are about to be asked for, so an oracle that is slow to start can do their work at once."""
        return

    def can_screen(self, options: Options) -> bool:
        return False

    def screen(self, builds: Sequence[Build], screens: Sequence[Screen], limits: Limits) -> list[list[bytes]]:
        """The digests of each screen on each build, or none at all. May raise UnsupportedError."""
        return []

    def quickest_settings(self) -> Sequence[Options]:
        """Those that compile a screen's other build with least work, the best first."""
        return ()

    def conflict(self, options: Options) -> str | None:
        """Why these options cannot be used together, if they cannot."""
        return None

    def lacking_operators(self, options: Options) -> frozenset[str]:
        """Those that it lacks although it has their features. The generator leaves them out."""
        return frozenset()

    def variations(self) -> Sequence[Options]:
        """What `run` tries besides the defaults: a few settings that cover each kind of configuration."""
        return ()

    def alternatives(self, settings: Options) -> Sequence[Options]:
        """If the user's settings stand for several parts of the engine, what to add to them for each."""
        return ()

    def simpler_values(self, option: Option, value: str) -> Sequence[str]:
        """What the reducer may try in place of a value, simplest first."""
        return (option.default,) if option.is_varied else ()

    def portable_values(self, option: Option, value: str) -> Sequence[str]:
        """If the value stands for this machine: those that mean the same on any, the plainest first."""
        return ()

    def triple(self, options: Options) -> str:
        """The machine in whose layout an LLVM case is made and judged; "" for the one that the case names."""
        return ""

    def only_compiles(self, options: Options) -> bool:
        """Then a case agrees if it is compiled, and none of its calls is made."""
        return False

    def variant(self, options: Options) -> str:
        """Words for what is tested under these options, if that is to be counted apart."""
        return "compiled only" * self.only_compiles(options)

    def emulation(self, options: Options) -> str:
        """How its code runs, if not on this machine's own processor: "emulated by qemu-aarch64 7.2"."""
        return ""

    def excuse(
        self,
        case: Case[Any],
        options: Options,
        limits: Limits,
        difference: Difference,
        is_right: Callable[[Outcome], bool],
    ) -> str:
        """Why a divergence may be no fault of the engine's, which makes it inconclusive."""
        return ""

    def stricter_reference(self, case: Case[Any], options: Options, limits: Limits) -> Outcome | None:
        """The outcome to expect, if under these options the engine promises more than the IR does."""
        return None

    def only_rewrites(self, options: Options) -> bool:
        """Whether it runs nothing under these options. Then `rewrite` is judged as a transform is."""
        return False

    def rewrite(
        self, program: Any, options: Options, limits: Limits, pass_limit: int | None = None
    ) -> str | Result:
        """The text that its passes make, or their first so many; "" if that is the same; or how it failed."""
        raise NotImplementedError

    def passes_run(self, case: Case[Any], options: Options, limits: Limits) -> list[str]:
        """The passes that a `pass_limit` counts, up to the one that crashes if one does."""
        return []

    def halves(self, settings: Options) -> Halves | None:
        """If its passes and its back end can each run alone. `settings` are a spec's, without defaults."""
        return None

    def as_compiled(self, program: Any, options: Options) -> Any:
        """The program with what the oracle adds to it, such as a target, for other tools to see."""
        return program

    def blame(
        self, case: Case[Any], options: Options, limits: Limits, is_wrong: Callable[[Outcome], bool]
    ) -> str:
        """The part of the engine that first causes a divergence, such as a pass; "" if it cannot tell."""
        return ""

    def stock(self, case: Case[Any], options: Options, difference: Difference) -> Sequence[Stock]:
        """The ways to show a divergence with the project's own tools, the shortest first."""
        return ()

    def repro_script(self, case: Case[Any], options: Options, difference: Difference) -> str | None:
        """A script that shows the divergence without difftest, if there can be one."""
        return None

    def with_defaults(self, options: Options) -> Options:
        return {option.name: options.get(option.name, option.default) for option in self.options}

    def offered(self, options: Options) -> Options:
        """Those of the settings that this release has on this machine."""
        values = {option.name: option.values for option in self.options}
        return {name: value for name, value in options.items() if value in values.get(name, ())}
