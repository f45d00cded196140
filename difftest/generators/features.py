"""Sets of features, as users name them."""

from collections.abc import Iterable, Sequence

from difftest.ir.language import IR_NAMES, language
from difftest.model.errors import UsageError


def features_named(names: Iterable[str], irs: Sequence[str], *, exactly: bool = False) -> frozenset[str]:
    """A name is a feature, `all` or `none`, and a leading `-` takes it away. A string is split at commas.

    Unless `exactly`, a feature brings those without which it cannot be generated.
    """
    known = frozenset().union(*(language(ir).features for ir in irs or IR_NAMES))
    words = list(filter(None, map(str.strip, names.split(",") if isinstance(names, str) else names)))
    wanted = [_named(word, known) for word in words if not word.startswith("-")]
    unwanted = [_named(word[1:], known) for word in words if word.startswith("-")]
    chosen = known if unwanted and not wanted else frozenset().union(*wanted)
    if not exactly and "wasm" in (irs or IR_NAMES):
        from difftest.generators.wasm import with_prerequisites  # only those who use Wasm pay for loading it

        chosen = known & with_prerequisites(chosen)
    return chosen.difference(*unwanted)


def _named(word: str, known: frozenset[str]) -> frozenset[str]:
    if word in ("all", "none"):
        return known if word == "all" else frozenset()
    if found := frozenset(name for name in known if name.replace("-", "_") == word.replace("-", "_")):
        return found
    raise UsageError(f"unknown feature {word!r}; choose from {', '.join(sorted(known))}")
