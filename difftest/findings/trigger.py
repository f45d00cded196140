"""A bug's trigger: what its reduced case was shown to need, and what else was shown to fail like it."""

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from difftest.ir.language import language
from difftest.model.cases import Case
from difftest.reducer.passes.catalogue import is_valid

DEFAULT = ""  # stands for an option's default value, which a spec leaves out
_NUMBERS = ("literal ", "lane ", "mask ", "offset ")


@dataclass(frozen=True)
class Trigger:
    needs: list[str]  # traits, as `difftest.ir.dissection` words them
    patterns: list[str]  # one for each need: a word may be "a|b" or a glob, for the neighbours that fail too
    spared: list[str] = field(default_factory=list)  # traits that do not fail, even if a pattern matches them
    spared_options: dict[str, list[str]] = field(default_factory=dict)  # values under which it does not fail
    control: str = ""  # the reduced program as a case, with calls that come out right
    is_complete: bool = True  # False if time ran out, so that it is narrower than the bug

    @property
    def structure(self) -> list[str]:
        """The patterns but those of numbers, which a larger case may compute instead of stating."""
        return [pattern for pattern in self.patterns if not pattern.startswith(_NUMBERS)]

    def allows(self, settings: Mapping[str, str]) -> bool:
        return not any(settings.get(key, DEFAULT) in spared for key, spared in self.spared_options.items())

    def covers(self, needs: Sequence[str]) -> bool:
        """Whether these are its own needs or their neighbours: no more of them, and no fewer."""
        return not self._strangers(needs) and are_present(self.patterns, needs)

    def is_in(self, traits: Collection[str], *, with_numbers: bool = True) -> bool:
        patterns = self.patterns if with_numbers else self.structure
        return are_present(patterns, set(traits).difference(self.spared))

    def rules_out(self, needs: Sequence[str]) -> bool:
        """Whether just these were seen not to fail: its own less one, or with one changed."""
        strangers = self._strangers(needs)
        return len(strangers) <= 1 and set(strangers) <= set(self.spared) and not self.covers(needs)

    def shares_any(self, needs: Sequence[str]) -> bool:
        return any(not it.startswith("literal ") for it in set(needs).difference(self._strangers(needs)))

    def _strangers(self, needs: Sequence[str]) -> list[str]:
        return [
            it for it in needs if it in self.spared or not any(matches(each, it) for each in self.patterns)
        ]


@functools.lru_cache(maxsize=1 << 16)
def matches(pattern: str, trait: str) -> bool:
    choices, words = pattern.split(), trait.split()
    return len(choices) == len(words) and all(
        any(word == choice or fnmatchcase(word, choice) for choice in each.split("|"))
        for each, word in zip(choices, words, strict=True)
    )


def are_present(patterns: Iterable[str], traits: Collection[str]) -> bool:
    return all(any(matches(pattern, trait) for trait in traits) for pattern in patterns)


def widened(pattern: str, trait: str) -> str:
    """A pattern that matches the trait too."""
    choices, words = pattern.split(), trait.split()
    if len(choices) != len(words):
        return pattern
    return " ".join(
        old if matches(old, new) else f"{old}|{new}" for old, new in zip(choices, words, strict=True)
    )


def traits_of(case: Case[Any]) -> set[str]:
    return {part.trait for part in language(case.ir).dissect(case).parts}


def shape_of(case: Case[Any]) -> frozenset[str]:
    """The kinds of operation that it has, less those that only move values."""
    ir = language(case.ir)
    return frozenset(
        ir.kind_of(it.operator) for it in ir.dissect(case).parts if it.operator and not it.is_plumbing
    )


def taken_out(case: Case[Any], pattern: str, spared: Collection[str] = ()) -> Case[Any] | None:
    """The case with something else wherever the pattern matches; None if that is not valid.

    Another operator is preferred to none, so that the values which flow through it still matter.
    """

    def is_matched(trait: str) -> bool:
        return trait not in spared and matches(pattern, trait)

    ir = language(case.ir)
    dissection = ir.dissect(case)
    matched = set(filter(is_matched, {part.trait for part in dissection.parts}))
    parts = [part for part in dissection.parts if part.trait in matched]
    for part in parts:
        edit = next((it.apply for it in part.alternatives() if not is_matched(it.trait)), part.remove)
        if edit is None:
            return None
        edit()
    if not parts:
        return case
    edited = dissection.finished()
    is_usable = is_valid(edited) and ir.features_of(edited.program) <= ir.features_of(case.program)
    return edited if is_usable else None
