"""The kinds of structured case. Most are what one or two of MLIR's passes work on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from difftest.generators.dialect.structured import (
    arrays,
    indices,
    nests,
    parallel,
    ranges,
    regions,
    transfers,
    vectors,
)
from difftest.generators.dialect.structured.nests import Style
from difftest.generators.dialect.structured.writer import Writer
from difftest.generators.profile import Profile
from difftest.ir.dialect.dialects.slices import RECENT


class Recipe(NamedTuple):
    write: Callable[[Writer], None]  # one export
    weight: int  # beside the other kinds of the dialect IR, which weigh about 4,500 in all
    share: float  # of the case's size that its functions take. With 0 there is one
    needs: tuple[str, ...]  # features


_FAVOUR = 5  # which makes these four cases in five
_AFFINE = ("affine", "index", "scf")
_NESTS = (*_AFFINE, "memref")
_PARALLEL = (*_NESTS, "parallel")
_VECTORS = ("vector", "vectors", "nd-vectors", "mixed-vectors", "index")


def _nests(write: Callable[[Writer, Style], None], weight: int, style: Style) -> Recipe:
    return Recipe(lambda writer: write(writer, style), weight, 0.15, _NESTS)


def _tensors(mix: arrays.Mix, weight: int, *needs: str) -> Recipe:
    return Recipe(
        partial(arrays.on_tensors, mix=mix), weight, 0.25, ("tensor", "linalg", "index", "scf", *needs)
    )


def _buffers(mix: arrays.Mix, weight: int) -> Recipe:
    return Recipe(
        partial(arrays.on_buffers, mix=mix), weight, 0.25, ("memref", "memref-views", "linalg", "index")
    )


KINDS = {
    "nests.perfect": _nests(nests.perfect, 110, Style()),
    "nests.imperfect": _nests(nests.imperfect, 90, Style()),
    "nests.pipelines": _nests(nests.pipeline, 150, Style(reuse=0.1, invariance=0))._replace(share=0.35),
    "nests.forwarding": _nests(nests.forwarding, 90, Style(reuse=0.65, scf_share=0.1)),
    "nests.invariants": _nests(nests.imperfect, 70, Style(invariance=0.6, odd_bounds=0.5, scf_share=0.3)),
    "nests.aliases": _nests(nests.forwarding, 25, Style(reuse=0.5, aliasing=0.6, hiding=0.4)),
    "nests.aliased_pipelines": _nests(
        nests.pipeline, 50, Style(reuse=0.1, invariance=0, aliasing=0.3, hiding=0.4)
    )._replace(share=0.35),
    "nests.strips": _nests(nests.strips, 40, Style(invariance=0, scf_share=0.7)),
    "nests.scf": _nests(nests.perfect, 40, Style(odd_bounds=0.4, scf_share=1)),
    "indices.maps": Recipe(indices.maps, 90, 0.25, _AFFINE),
    "indices.loops": Recipe(indices.in_loops, 80, 0.25, _AFFINE),
    "indices.dialect": Recipe(indices.index_dialect, 30, 0.25, ("index", "index-dialect")),
    "parallel.scf": Recipe(partial(parallel.sequence, name="scf.parallel"), 70, 0.15, _PARALLEL),
    "parallel.affine": Recipe(partial(parallel.sequence, name="affine.parallel"), 30, 0.15, _NESTS),
    "parallel.forall": Recipe(partial(parallel.sequence, name="scf.forall"), 20, 0.15, _PARALLEL),
    "parallel.tiles": Recipe(parallel.tiles, 30, 0.15, (*_PARALLEL, "tensor")),
    "regions": Recipe(regions.regions, 300, 0.8, ("scf",)),
    "regions.buffers": Recipe(regions.with_buffers, 80, 0.3, ("scf", "memref", "index")),
    "ranges": Recipe(ranges.ranges, 150, 0.5, ("scf", "index", "index-castui")),
    "ranks.shapes": Recipe(vectors.shapes, 220, 0.3, _VECTORS),
    "ranks.reductions": Recipe(vectors.reductions, 90, 0.2, _VECTORS),
    "ranks.buffers": Recipe(transfers.on_buffers, 90, 0.2, (*_VECTORS, *_NESTS)),
    "ranks.tensors": Recipe(transfers.on_tensors, 70, 0.2, (*_VECTORS, *_AFFINE, "tensor")),
    "linalg.fusion": _tensors(arrays.FUSION, 220)._replace(share=0.45),
    "linalg.named": _tensors(arrays.NAMED, 120),
    "linalg.packs": _tensors(arrays.PACKS, 50, RECENT),
    "linalg.buffers": _buffers(arrays.KERNELS, 110),
    "tensors.slices": _tensors(arrays.SLICES, 110),
    "tensors.reshapes": _tensors(arrays.RESHAPES, 100),
    "tensors.updates": _tensors(arrays.UPDATES, 130),
    "tensors.control": _tensors(arrays.LOOPS, 110)._replace(share=0.1),
    "buffers.views": _buffers(arrays.VIEWS, 130),
}


def possible_kinds(profile: Profile) -> dict[str, int]:
    factor = _FAVOUR if any(it.startswith(("affine.", "linalg.")) for it in profile.favour) else 1
    possible = ((kind, it) for kind, it in KINDS.items() if profile.features.issuperset(it.needs))
    return {kind: recipe.weight * factor for kind, recipe in possible}
