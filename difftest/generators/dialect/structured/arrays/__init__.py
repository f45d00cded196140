"""Kernels on tensors and buffers: chains of operations, each of which takes up what the last ones made."""

from collections.abc import Mapping

from difftest.generators.dialect.structured.arrays.buffers import Buffers
from difftest.generators.dialect.structured.arrays.control import Control
from difftest.generators.dialect.structured.writer import Writer

Mix = Mapping[str, int]  # how often each method of the writer is called

# fmt: off
FUSION: Mix = {
    "elementwise": 24, "reduction": 5, "expand": 3, "collapse": 3, "fill": 1, "cast": 1, "pad": 1,
    "transpose": 1,
}
NAMED: Mix = {
    "pointwise": 8, "contraction": 6, "convolution": 2, "transpose": 6, "broadcast": 6, "map": 2,
    "reduce": 3, "fill": 4, "copy": 2, "lookalike": 9, "arithmetic": 2, "cast": 2, "elementwise": 2,
    "extract": 1,
}
SLICES: Mix = {
    "extract_slice": 10, "insert_slice": 8, "update_slice": 5, "pad": 6, "concat": 3, "cast": 3, "fill": 3,
    "extract": 4, "insert": 3, "measure": 2, "elementwise": 1, "collapse": 1, "expand": 1,
}
RESHAPES: Mix = {
    "expand": 10, "collapse": 10, "reshape": 3, "cast": 4, "extract": 3, "measure": 3, "extract_slice": 2,
    "pad": 2, "elementwise": 3, "transpose": 2, "broadcast": 2, "fill": 1,
}
PACKS: Mix = {
    "pack": 10, "unpack": 8, "transpose": 3, "pad": 3, "cast": 3, "elementwise": 3, "fill": 2,
    "extract_slice": 2, "collapse": 1, "expand": 1, "measure": 1,
}
UPDATES: Mix = {
    "update": 14, "extract_slice": 5, "update_slice": 4, "extract": 4, "elementwise": 4, "select": 2,
    "call": 3, "collapse": 2, "expand": 2, "cast": 1, "reshape": 1, "concat": 1, "pad": 1, "transpose": 1,
    "contraction": 1, "materialize": 2,
}
LOOPS: Mix = {
    "loop": 10, "branch": 7, "update": 6, "extract": 3, "extract_slice": 2, "cast": 2, "select": 1,
    "call": 1,
}
VIEWS: Mix = {
    "subview": 12, "cast": 5, "turn": 3, "expand": 5, "collapse": 5, "reinterpret": 3, "reshape": 1,
    "rebuild": 2, "select": 1, "load": 8, "store": 8, "move": 4, "measure": 3, "fill": 1, "alias": 3,
}
KERNELS: Mix = {
    "elementwise": 14, "reduction": 4, "contraction": 3, "convolution": 1, "pointwise": 3, "lookalike": 8,
    "transpose": 2, "broadcast": 2, "map": 1, "reduce": 1, "fill": 3, "copy": 3, "subview": 6, "cast": 2,
    "move": 2, "load": 2, "store": 2,
}
# fmt: on


def on_tensors(writer: Writer, mix: Mix) -> None:
    Control(writer).write(mix)


def on_buffers(writer: Writer, mix: Mix) -> None:
    Buffers(writer).write(mix)
