"""Vectors of fixed sizes, in any rank."""

from difftest.ir.dialect.declaration import Dialect
from difftest.ir.dialect.dialects.common import for_modelled_types
from difftest.ir.dialect.dialects.vector import (
    accesses,
    lanes,
    masks,
    printing,
    reductions,
    shapes,
    transfers,
)

_PARTS = (lanes, shapes, reductions, masks, accesses, transfers)
DIALECT = Dialect(
    "vector", for_modelled_types([*(it for part in _PARTS for it in part.OPERATIONS), printing.PRINT])
)
