"""Changes to an input: parts of its case are drawn anew, or taken from another case."""

from dataclasses import dataclass
from random import Random

from difftest.campaign.guided.draws import Recipe, Site, new_seed

_CHANGE_COUNTS = (2, 3, 4, 8)  # about half of all changes leave the case as it was
_CALL_WEIGHT = 3  # of a whole part, against a single draw
_COPY_SHARE = 0.15  # of mutations, those that repeat other parts of the same case


@dataclass(frozen=True)
class Anatomy:
    """An input, and the seeds of the parts that its case has."""

    recipe: Recipe
    seeds: dict[Site, list[int]]

    @classmethod
    def of(cls, recipe: Recipe, seeds: dict[Site, list[int]]) -> "Anatomy":
        """Without replacements for parts that the case no longer has."""
        present = set().union(*seeds.values())
        replacements = {old: new for old, new in recipe.replacements.items() if old in present}
        return cls(Recipe(recipe.root, replacements), seeds)


def mutate(parent: Anatomy, mate: Anatomy | None, random: Random) -> Recipe:
    """It picks lines of the generator first, or the lines that draw most often would get every change."""
    sites = list(parent.seeds)
    weights = [_CALL_WEIGHT if is_call else 1 for _, _, is_call in sites]
    donor = mate or (parent if random.random() < _COPY_SHARE else None)
    inherited = donor.recipe.replacements if donor else {}
    changes = {}
    for site in random.choices(sites, weights, k=random.choice(_CHANGE_COUNTS)):
        seed = random.choice(donor.seeds[site]) if donor and site in donor.seeds else new_seed(random)
        changes[random.choice(parent.seeds[site])] = inherited.get(seed, seed)
    return Recipe(parent.recipe.root, inherited | parent.recipe.replacements | changes)
