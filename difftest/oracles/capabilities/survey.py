"""Group testing: a tool that takes one program with many features lacks none of them."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.oracles.capabilities import dialect, llvm, wasm


class Reception(Enum):
    TAKEN = auto()
    REFUSED = auto()  # in an orderly way
    BROKE = auto()


# Each has PLAIN, a sample that needs no feature, and SAMPLES by feature. Where a feature has several
# operators, no one is in all its samples.
TABLES = {"wasm": wasm, "llvm": llvm, "dialect": dialect}


def case_of_samples(ir: str, samples: Iterable[str]) -> Case[Any]:
    """One program of them all, with no calls. In a sample, every name of its own begins with NAME."""
    text = "\n".join(sample.replace("NAME", f"p{number}") for number, sample in enumerate(samples))
    return language(ir).parse(f"(module {text})" if ir == "wasm" else text)


class Survey:
    """A feature is refused if all its samples are, while a plain program is taken. Answers are kept.

    With `in_part`, a feature is refused if any of its samples is.
    """

    def __init__(self, ir: str, receive: Callable[[Case[Any]], Reception], *, in_part: bool = False) -> None:
        self._in_part = in_part
        self._ir = ir
        self._receive = receive
        self._is_refused: dict[str, bool] = {}

    def refused(self, features: frozenset[str]) -> frozenset[str]:
        samples = TABLES[self._ir].SAMPLES
        unknown = [name for name in samples if name in features and name not in self._is_refused]
        groups = [unknown] if unknown and self.takes_plain_programs else []
        enough, most = (any, None) if self._in_part else (all, 1)
        while groups:
            group = groups.pop()
            if len(group) == 1:
                self._is_refused[group[0]] = enough(
                    self._reception([sample]) is Reception.REFUSED for sample in samples[group[0]]
                )
            elif self._reception([it for name in group for it in samples[name][:most]]) is Reception.TAKEN:
                self._is_refused |= dict.fromkeys(group, False)
            else:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
        return frozenset(name for name in features if self._is_refused.get(name))

    @property
    def plain_case(self) -> Case[Any]:
        return case_of_samples(self._ir, [TABLES[self._ir].PLAIN])

    @cached_property
    def takes_plain_programs(self) -> bool:
        return self._receive(self.plain_case) is Reception.TAKEN

    def _reception(self, samples: Sequence[str]) -> Reception:
        return self._receive(case_of_samples(self._ir, samples))
