"""Buffers that know their shape. An index outside its dimension is undefined."""

from difftest.ir.dialect.declaration import Dialect
from difftest.ir.dialect.dialects.common import for_modelled_types, needing
from difftest.ir.dialect.dialects.memref import accesses, buffers, views
from difftest.ir.dialect.dialects.memref.layouts import read_type

_OPERATIONS = [
    *buffers.OPERATIONS,
    *accesses.OPERATIONS,
    *views.OPERATIONS,
    *needing("memref-views", *views.VIEWS),
]
DIALECT = Dialect("memref", for_modelled_types(_OPERATIONS), {"memref": read_type})
