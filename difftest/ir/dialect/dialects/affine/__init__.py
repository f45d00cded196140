"""Loops, conditions and accesses whose bounds and subscripts are affine expressions."""

from difftest.ir.dialect.declaration import Dialect
from difftest.ir.dialect.dialects.affine import accesses, arithmetic, control, parallel
from difftest.ir.dialect.dialects.common import for_modelled_types

_OPERATIONS = [*arithmetic.OPERATIONS, *accesses.OPERATIONS, *control.OPERATIONS, parallel.PARALLEL]
DIALECT = Dialect("affine", for_modelled_types(_OPERATIONS))
