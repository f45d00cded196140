"""Draws pipelines of MLIR, in which each pass has something to work on after those before it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from difftest.model.choices import Choices
from difftest.oracles.mlir.pipelines import joined, name_of, split


class _Pass(NamedTuple):
    """`needs`, `unless` and `removes` list how the names of operations begin. `makes` lists whole names."""

    forms: str  # separated by |
    weight: int
    needs: str = ""  # any one of these
    unless: str = ""  # it is not meant for a program that has one of these
    removes: str = ""
    makes: str = ""


def _with(name: str, *options: str) -> str:
    return " | ".join(f"{name}{{{it}}}" if it else name for it in options)


_TILES = "parallel-loop-tile-sizes=2,3"
_LOOPS = "scf.for affine.for scf.while scf.parallel"
_ONE_BLOCK = "affine. linalg. tensor. memref.alloca_scope"  # whose regions cannot hold branches
_BOUNDARIES = "bufferize-function-boundaries allow-return-allocs-from-loops"
_BUFFERIZING = ("", " analysis-heuristic=top-down", " function-boundary-type-conversion=identity-layout-map")
_VECTOR_WAYS = (
    "vector-contract-lowering=outerproduct",
    "vector-contract-lowering=parallelarith",
    "vector-transpose-lowering=shuffle1d",
)
_ACCESSES = "memref.alloc memref.load memref.store memref.subview"
_VIEWS = "memref.subview memref.expand_shape memref.collapse_shape memref.reinterpret_cast"

# Left out are those that trust their user about dependences, as affine-loop-unroll-jam does, those that
# round otherwise, and those that change a public function's type.
_OPTIMISING = (
    _Pass("canonicalize", 10),
    _Pass(_with("canonicalize", "top-down=false", "region-simplify=aggressive"), 6),
    _Pass("cse", 3),
    _Pass("sccp", 2),
    _Pass("remove-dead-values", 2),
    _Pass("int-range-optimizations", 3),
    _Pass("arith-unsigned-when-equivalent | arith-int-range-narrowing{int-bitwidths-supported=8,16,32}", 2),
    _Pass("inline", 3, "func.call"),
    _Pass("control-flow-sink", 2, "scf.if scf.index_switch affine.if"),
    _Pass("loop-invariant-code-motion", 3, _LOOPS),
    _Pass("mem2reg | sroa+mem2reg", 3, "memref.alloca llvm.alloca"),
    _Pass(
        "lift-cf-to-scf", 3, "cf.cond_br cf.switch", removes="cf.cond_br cf.switch", makes="scf.if scf.while"
    ),
    _Pass(_with("scf-for-loop-peeling", "", "peel-front"), 2, "scf.for", makes="affine.apply"),
    _Pass(
        "scf-for-loop-range-folding | scf-for-loop-canonicalization | scf-for-loop-specialization",
        3,
        "scf.for",
    ),
    _Pass("scf-parallel-loop-fusion", 6, "scf.parallel"),
    _Pass(
        _with("scf-parallel-loop-tiling", _TILES, f"{_TILES} no-min-max-bounds"),
        3,
        "scf.parallel",
        makes="affine.min",
    ),
    _Pass(
        _with("affine-loop-fusion", "", "maximal", "mode=producer", "mode=sibling maximal"), 10, "affine.for"
    ),
    _Pass(_with("affine-loop-tile", "tile-size=2", "tile-size=3 separate"), 5, "affine.for"),
    _Pass(
        _with("affine-loop-unroll", "", "unroll-factor=2 cleanup-unroll", "unroll-factor=-1"), 3, "affine.for"
    ),
    _Pass(_with("affine-loop-normalize", "", "promote-single-iter"), 3, "affine.for affine.parallel"),
    _Pass("affine-loop-invariant-code-motion", 5, "affine.for"),
    _Pass("affine-loop-coalescing", 3, "affine.for scf.for", makes="affine.apply"),
    _Pass(_with("affine-parallelize", "", "parallel-reductions"), 3, "affine.for", makes="affine.parallel"),
    _Pass("affine-super-vectorize{virtual-vector-size=4}", 2, "affine.for", makes="vector.transfer_read"),
    _Pass("affine-data-copy-generate{generate-dma=false fast-mem-space=0}", 2, "affine.for"),
    _Pass("affine-scalrep", 8, "affine.store"),
    _Pass("affine-simplify-structures", 3, "affine."),
    _Pass("affine-simplify-min-max", 2, "affine.min affine.max"),
    _Pass("affine-raise-from-memref", 1, "affine.for"),
    _Pass("fold-memref-alias-ops", 6, _VIEWS, makes="affine.apply"),
    _Pass("affine-fold-memref-alias-ops", 2, _VIEWS),
    _Pass("buffer-hoisting | buffer-loop-hoisting", 2, "memref.alloc", unless="memref.dealloc"),
    _Pass("promote-buffers-to-stack", 1, "memref.alloc", unless="memref.dealloc", makes="memref.alloca"),
    _Pass("optimize-allocation-liveness", 2, "memref.dealloc"),
    _Pass(
        "linalg-fuse-elementwise-ops | linalg-generalize-named-ops+linalg-fuse-elementwise-ops", 12, "linalg."
    ),
    _Pass(_with("linalg-fold-unit-extent-dims", "", "use-rank-reducing-slices"), 5, "linalg."),
    _Pass("linalg-generalize-named-ops | linalg-specialize-generic-ops", 4, "linalg."),
    _Pass("linalg-block-pack-matmul{block-factors=2,3,2}", 3, "linalg.matmul linalg.batch_matmul", "memref."),
    _Pass("linalg-inline-scalar-operands", 1, "linalg."),
    _Pass(
        "linalg-morph-ops{named-to-category}+linalg-fold-into-elementwise",
        2,
        "linalg.",
    ),
    _Pass("fold-tensor-subset-ops", 4, "tensor.extract_slice tensor.insert_slice", makes="affine.apply"),
    _Pass("loop-invariant-subset-hoisting", 3, "tensor.insert_slice vector.transfer_write"),
    _Pass("resolve-shaped-type-result-dims | reify-result-shapes", 3, "tensor.dim tensor.pad memref.dim"),
    _Pass("eliminate-empty-tensors", 3, "tensor.empty", unless="bufferization.to_"),
    _Pass("generate-runtime-verification", 2, "memref. tensor. linalg.", makes="cf.assert"),
)
# Each takes a part of the program one step down, in another way than the oracle's final passes would.
_LOWERING = (
    _Pass("convert-tensor-to-linalg", 2, "tensor.pad", makes="linalg.fill tensor.insert_slice"),
    _Pass(
        _with("one-shot-bufferize", *(_BOUNDARIES + more for more in _BUFFERIZING)),
        20,
        "tensor.",
        removes="tensor. bufferization.",
        makes=_ACCESSES,
    ),
    _Pass(
        "buffer-deallocation-pipeline",
        3,
        "memref.alloc",
        unless="memref.dealloc tensor. cf.",
        makes="memref.dealloc",
    ),
    _Pass("convert-linalg-to-loops", 3, "linalg.", "tensor.", "linalg.", f"scf.for {_ACCESSES}"),
    _Pass("convert-linalg-to-affine-loops", 6, "linalg.", "tensor.", "linalg.", "affine.for affine.store"),
    _Pass("convert-linalg-to-parallel-loops", 3, "linalg.", "tensor.", "linalg.", "scf.parallel"),
    _Pass("expand-strided-metadata", 3, _VIEWS, makes="affine.apply"),
    _Pass(
        "affine-expand-index-ops | affine-expand-index-ops-as-affine",
        4,
        "affine.delinearize affine.linearize",
    ),
    _Pass("lower-affine", 4, "affine.", removes="affine.", makes=f"scf.for {_ACCESSES}"),
    _Pass("scf-forall-to-for | scf-forall-to-parallel", 4, "scf.forall", "tensor.", "scf.forall", "scf.for"),
    _Pass("scf-parallel-for-to-nested-fors", 2, "scf.parallel", makes="scf.for"),
    _Pass("scf-for-to-while", 2, "scf.for", makes="scf.while"),
    _Pass("lower-vector-mask", 4, "vector.mask"),
    _Pass(
        _with("lower-vector-multi-reduction", "", "lowering-strategy=inner-reduction"),
        6,
        "vector.multi_reduction",
    ),
    _Pass("lower-vector-to-from-elements-to-shuffle-tree", 2, "vector.from_elements"),
    _Pass(
        _with("convert-vector-to-scf", "", "full-unroll"),
        6,
        "vector.transfer",
        "vector.mask",
        makes="scf.if",
    ),
    _Pass("arith-expand", 2, "arith.ceildiv arith.floordiv arith.max arith.min"),
    _Pass("math-expand-ops{ops=ceil,round,roundeven,ctlz}", 2, "math.ceil math.round math.ctlz"),
    _Pass("convert-scf-to-cf", 3, "scf.", _ONE_BLOCK, "scf.", "cf.cond_br"),
)
# After one of these, only the final passes understand the program.
_LAST = (
    _Pass(
        _with("convert-vector-to-llvm", *(f"force-32bit-vector-indices=false {it}" for it in _VECTOR_WAYS)),
        1,
        "vector.contract vector.transpose",
        "tensor. linalg. affine. vector.transfer vector.multi_reduction",
    ),
    _Pass("convert-math-to-funcs{convert-ctlz}", 1, "math.ctlz"),
)
_LENGTHS = (1, 1, 1, 2, 2, 3, 4, 6)
_LOWERING_SHARE = 0.3  # of the passes


class Pipelines:
    def __init__(self, operations: Iterable[str], is_offered: Callable[[str], bool]) -> None:
        self._operations = frozenset(operations)
        self._is_offered = is_offered

    def draw(self, choices: Choices, *, is_lowered: bool = False) -> str:
        """`is_lowered` says that the oracle's final passes follow."""
        present, passes = self._operations, list[str]()
        for _ in range(choices.pick(_LENGTHS)):
            lowers = choices.chance(_LOWERING_SHARE * (1 + is_lowered))
            rows = self._fitting(_LOWERING * lowers, present) or self._fitting(_OPTIMISING, present)
            row = choices.weighted([(it, it.weight) for it in rows])
            form = choices.pick(_forms(row))
            if self._is_offered(form) and [name_of(form)] != [*map(name_of, passes[-1:])]:
                passes.append(form)
                present = present.difference(_among(present, row.removes)).union(row.makes.split())
        if is_lowered and (last := self._fitting(_LAST, present)) and choices.chance(0.5):
            passes += filter(self._is_offered, [choices.pick(_forms(choices.pick(last)))])
        return joined(passes)

    @staticmethod
    def _fitting(rows: Iterable[_Pass], present: frozenset[str]) -> list[_Pass]:
        suited = (row for row in rows if not row.needs or _among(present, row.needs))
        return [row for row in suited if not _among(present, row.unless)]


def every_form() -> list[str]:
    return [form for row in (*_OPTIMISING, *_LOWERING, *_LAST) for form in _forms(row)]


def drawn_form_of(written: str) -> str | None:
    """Of a pass that a test names. Other passes, and other options, need not keep a program's meaning."""
    forms = (it for row in (*_OPTIMISING, *_LOWERING) for form in _forms(row) for it in split(form))
    alike = [it for it in forms if name_of(it) == name_of(written)]
    return written if written in alike else next(iter(alike), None)


def _forms(row: _Pass) -> list[str]:
    return row.forms.split(" | ")


def _among(operations: frozenset[str], starts: str) -> list[str]:
    beginnings = tuple(starts.split())
    return [name for name in operations if name.startswith(beginnings)]
