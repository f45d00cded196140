"""The few bytes from which an example can be made again, reduced or not."""

import functools
import hashlib
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from difftest.generators.profile import Profile, generate
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.reducer.cases import reduce_case
from difftest.reducer.problem import Budget, OutOfBudgetError

MOST_RECIPE_BYTES = 512
_MOST_TESTS = 3000  # a bit each
_DIGEST_BYTES = 8


class Source(NamedTuple):
    ir: str
    profile: Profile


@dataclass(frozen=True)
class Recipe:
    """Generating and reducing are deterministic, so a seed and the verdicts so far name one candidate."""

    source: Source
    seed: bytes
    verdicts: tuple[bool, ...] = ()  # for each candidate in turn, whether the reducer kept it
    is_final: bool = False  # whether the reducer found nothing smaller

    @classmethod
    def seeded(cls, source: Source, data: bytes) -> "Recipe":
        return cls(source, _digest(data))

    def encode(self, key: bytes) -> bytes:
        """Sealed, so that neither random bytes nor a recipe under another key are taken for one."""
        number = int("".join(str(int(bit)) for bit in (True, self.is_final, *self.verdicts)), 2)
        content = self.seed + number.to_bytes((number.bit_length() + 7) // 8)
        return _digest(key + content) + content

    @classmethod
    def decode(cls, source: Source, key: bytes, data: bytes) -> "Recipe | None":
        seal, content = data[:_DIGEST_BYTES], data[_DIGEST_BYTES:]
        if seal != _digest(key + content):
            return None
        _, is_final, *verdicts = (digit == "1" for digit in f"{int.from_bytes(content[_DIGEST_BYTES:]):b}")
        return cls(source, content[:_DIGEST_BYTES], tuple(verdicts), is_final)

    def original(self) -> Case[Any]:
        return generate(self.source.ir, SeededChoices(self.seed.hex()), self.source.profile)

    def resume(self, ask: Callable[[Case[Any]], bool | None]) -> Case[Any]:
        """Reduces by the recorded verdicts, and then by those of `ask` until it gives None."""
        recorded = iter(self.verdicts)

        def is_interesting(candidate: Case[Any]) -> bool:
            verdict = next(recorded, None)
            if verdict is None and (verdict := ask(candidate)) is None:
                raise OutOfBudgetError
            return verdict

        return reduce_case(self.original(), is_interesting, Budget(_MOST_TESTS))


@dataclass(frozen=True, eq=False)
class Example:
    recipe: Recipe
    case: Case[Any]

    def __post_init__(self) -> None:
        _alive[self.recipe] = self


_alive: "weakref.WeakValueDictionary[Recipe, Example]" = weakref.WeakValueDictionary()


def example_of(recipe: Recipe) -> Example:
    """Hypothesis stores every step of a reduction, and retries some on each run.

    To replay them all would be slow, so a step that is no longer in memory stands for its original.
    """
    if example := _alive.get(recipe):
        return example
    return (
        _replayed(recipe)
        if recipe.is_final
        else Example(Recipe(recipe.source, recipe.seed), recipe.original())
    )


@functools.lru_cache(maxsize=4)
def _replayed(recipe: Recipe) -> Example:
    return Example(recipe, recipe.resume(lambda _: None))


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=_DIGEST_BYTES).digest()
