"""Oracle specs, `NAME[@RELEASE][:KEY=VALUE,...]`, and filling in the options that they leave open."""

import re
from dataclasses import dataclass, field, replace

from difftest.model.errors import UsageError
from difftest.oracles.callables import named_oracle
from difftest.oracles.oracle import Options, Oracle
from difftest.oracles.registry import (
    command_in,
    load_oracle,
    names_a_command,
    names_a_compiler,
    names_a_function,
)

_BETWEEN_OPTIONS = re.compile(r",(?![^{]*\})")  # a pass's own options are in braces


@dataclass(frozen=True)
class OracleSpec:
    name: str
    release: str | None = None
    settings: tuple[tuple[str, str], ...] = ()  # sorted
    # An oracle that runs the user's own code. A spec that is read from a stored file never has one.
    given: Oracle | None = field(default=None, compare=False)

    @classmethod
    def of(cls, oracle: Oracle) -> "OracleSpec":
        return cls(oracle.name, given=oracle)

    @classmethod
    def named(cls, text: str) -> "OracleSpec":
        """As the user typed it, so it may be a command or a function of theirs."""
        if names_a_command(text.strip()):
            from difftest.oracles.cmd.compiler import CompilerOracle  # they load two IRs
            from difftest.oracles.cmd.oracle import CommandOracle

            kind = CompilerOracle if names_a_compiler(text.strip()) else CommandOracle
            return cls.of(kind(command_in(text.strip())))
        return cls.of(named_oracle(text.strip())) if names_a_function(text.strip()) else cls.parse(text)

    @classmethod
    def parse(cls, text: str, *, check: bool = True) -> "OracleSpec":
        """Safe for the text of a stored file."""
        is_whole = names_a_command(text) or (":" in text and names_a_function(text))
        spec = cls(text) if is_whole else cls._with_options(text)
        if check:
            spec.check()
        return spec

    @classmethod
    def _with_options(cls, text: str) -> "OracleSpec":
        head, _, tail = text.strip().partition(":")
        name, at, release = head.partition("@")
        if at and not release:
            raise UsageError(f"{text!r} names no release after the @")
        pairs = [item.partition("=") for item in _BETWEEN_OPTIONS.split(tail) if item.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise UsageError(f"{text!r} is not of the form NAME[@RELEASE][:KEY=VALUE,...]")
        return cls(name, release or None).with_settings(
            {key.strip(): value.strip() for key, _, value in pairs}
        )

    def __str__(self) -> str:
        release = f"@{self.release}" if self.release else ""
        settings = ",".join(f"{key}={value}" for key, value in self.settings)
        return f"{self.name}{release}:{settings}".removesuffix(":")

    @property
    def oracle(self) -> Oracle:
        return self.given or load_oracle(self.name, self.release).for_settings(dict(self.settings))

    @property
    def options(self) -> Options:
        return self.oracle.with_defaults(dict(self.settings))

    @property
    def features(self) -> frozenset[str]:
        return self.oracle.features(self.options)

    def check(self) -> None:
        options = {option.name: option for option in self.oracle.options}
        here = f"{self.name} {self.oracle.version}"
        for key, value in self.settings:
            if key not in options:
                raise UsageError(f"{here} has no option {key!r}; it has {', '.join(options) or 'none'}")
            if value not in options[key].values and not options[key].free_form:
                raise UsageError(f"{here} has no {key}={value}; choose from {', '.join(options[key].values)}")
        if all(it.oracle.conflict(it.options) for it in self.alternatives()):
            raise UsageError(f"{self}: {self.oracle.conflict(self.options)}")

    def with_settings(self, settings: Options) -> "OracleSpec":
        return replace(self, settings=tuple(sorted(settings.items())))

    def matrix(self, needs: frozenset[str] = frozenset()) -> list["OracleSpec"]:
        """Itself, and the oracle's standard variations of the options that it leaves open."""
        parts = [it for it in self.alternatives() if it.suits(needs)] or [self]
        variations = (part.filled(variation) for part in parts for variation in part.oracle.variations())
        return list(dict.fromkeys([*parts, *(spec for spec in variations if spec.suits(needs))]))

    def alternatives(self) -> list["OracleSpec"]:
        """One for each part of the engine that it stands for, such as a target. Mostly it is the only one."""
        given = dict(self.settings)
        return [self.with_settings({**given, **it}) for it in self.oracle.alternatives(given)] or [self]

    def filled(self, values: Options) -> "OracleSpec":
        """With these values for the options that it leaves open."""
        defaults = self.oracle.with_defaults({})
        changed = {key: value for key, value in values.items() if value != defaults[key]}
        return self.with_settings(changed | dict(self.settings))

    def suits(self, needs: frozenset[str]) -> bool:
        return not self.oracle.conflict(self.options) and needs <= self.features
