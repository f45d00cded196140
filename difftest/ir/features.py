"""Sets of features, as users name them."""

from collections.abc import Callable, Iterable, Sequence

from difftest.ir.language import IR_NAMES, language
from difftest.model.errors import UsageError


def parse_features(
    names: Iterable[str], irs: Sequence[str], widen: Callable[[frozenset[str]], frozenset[str]] = frozenset
) -> frozenset[str]:
    """A name is a feature, `all` or `none`, and a leading `-` takes it away. A string is split at commas.

    `widen` may add to the chosen features, before any is taken away.
    """
    known = frozenset().union(*(language(ir).features for ir in irs or IR_NAMES))
    words = list(filter(None, map(str.strip, names.split(",") if isinstance(names, str) else names)))
    wanted = [_named(word, known) for word in words if not word.startswith("-")]
    unwanted = [_named(word[1:], known) for word in words if word.startswith("-")]
    chosen = known if unwanted and not wanted else frozenset().union(*wanted)
    return (known & widen(chosen)).difference(*unwanted)


def _named(word: str, known: frozenset[str]) -> frozenset[str]:
    if word in ("all", "none"):
        return known if word == "all" else frozenset()
    if found := frozenset(name for name in known if name.replace("-", "_") == word.replace("-", "_")):
        return found
    raise UsageError(f"unknown feature {word!r}; choose from {', '.join(sorted(known))}")
