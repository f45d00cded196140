"""Group testing: a tool that takes one program with many features lacks none of them."""

import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Any, Protocol

from difftest.ir.language import language
from difftest.model.cases import Case


class Reception(Enum):
    TAKEN = auto()
    REFUSED = auto()  # in an orderly way
    BROKE = auto()


class ProbeTable(Protocol):
    """A probe is some top-level text, in which every name of its own begins with NAME."""

    PLAIN: str  # needs no feature
    PROBES: Mapping[str, Sequence[str]]  # where a feature has several operators, no one is in all its probes


def probes_of(ir: str) -> ProbeTable:
    table: ProbeTable = importlib.import_module(f"difftest.generators.probes.{ir}")
    return table


def probe_case(ir: str, probes: Iterable[str]) -> Case[Any]:
    """One program of them all, with no calls."""
    text = "\n".join(probe.replace("NAME", f"p{number}") for number, probe in enumerate(probes))
    return language(ir).parse(f"(module {text})" if ir == "wasm" else text)


class Survey:
    """A feature is refused if all its probes are, while a plain program is taken. Answers are kept.

    With `in_part`, a feature is refused if any of its probes is.
    """

    def __init__(self, ir: str, receive: Callable[[Case[Any]], Reception], *, in_part: bool = False) -> None:
        self._in_part = in_part
        self._ir = ir
        self._receive = receive
        self._is_refused: dict[str, bool] = {}

    def refused(self, features: frozenset[str]) -> frozenset[str]:
        probes = probes_of(self._ir).PROBES
        unknown = [name for name in probes if name in features and name not in self._is_refused]
        groups = [unknown] if unknown and self.takes_plain_programs else []
        enough, most = (any, None) if self._in_part else (all, 1)
        while groups:
            group = groups.pop()
            if len(group) == 1:
                self._is_refused[group[0]] = enough(
                    self._reception([probe]) is Reception.REFUSED for probe in probes[group[0]]
                )
            elif self._reception([it for name in group for it in probes[name][:most]]) is Reception.TAKEN:
                self._is_refused |= dict.fromkeys(group, False)
            else:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
        return frozenset(name for name in features if self._is_refused.get(name))

    @cached_property
    def takes_plain_programs(self) -> bool:
        return self._reception([probes_of(self._ir).PLAIN]) is Reception.TAKEN

    def _reception(self, probes: Sequence[str]) -> Reception:
        return self._receive(probe_case(self._ir, probes))
