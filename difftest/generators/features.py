"""The features to generate, as users name them."""

from collections.abc import Iterable, Sequence

from difftest.ir.features import parse_features


def features_named(names: Iterable[str], irs: Sequence[str]) -> frozenset[str]:
    """A feature brings those without which it cannot be generated."""
    if irs and "wasm" not in irs:
        return parse_features(names, irs)
    from difftest.generators.wasm import with_prerequisites  # only those who use Wasm pay for loading it

    return parse_features(names, irs, with_prerequisites)
