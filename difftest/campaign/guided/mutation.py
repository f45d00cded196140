"""Changes to an input, each of which redraws or replaces one part of its case."""

from dataclasses import dataclass
from random import Random

from difftest.campaign.guided.draws import Recipe, Site, new_seed

_COPY_SHARE = 0.15  # of mutations, those that repeat another part of the same case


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
    """It picks a line of the generator first, or the lines that draw most often would get every change."""
    site = random.choice(list(parent.seeds))
    donor = mate or (parent if random.random() < _COPY_SHARE else None)
    inherited: dict[int, int] = {}
    if donor and site in donor.seeds:
        inherited, theirs = donor.recipe.replacements, random.choice(donor.seeds[site])
        seed = inherited.get(theirs, theirs)
    else:
        seed = new_seed(random)
    change = {random.choice(parent.seeds[site]): seed}
    return Recipe(parent.recipe.root, inherited | parent.recipe.replacements | change)
