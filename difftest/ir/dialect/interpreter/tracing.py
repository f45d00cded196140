"""What ran, and with which values."""

import math
from dataclasses import dataclass, field
from functools import partial

from difftest.ir.dialect import core
from difftest.ir.dialect.editing import Copies
from difftest.ir.dialect.interpreter.boundary import is_array
from difftest.ir.dialect.interpreter.instance import Registers
from difftest.ir.dialect.shaped import Buffer, Tensor
from difftest.ir.dialect.types import Type, element_of
from difftest.ir.literals import bits_of_number
from difftest.model.arrays import Array
from difftest.model.values import Value, witness

VALUES_KEPT = 4
_MOST_ELEMENTS = 4096


@dataclass(slots=True)
class Trace:
    ran: set[core.Operation] = field(default_factory=set)  # also one that stopped the run
    # The first few different values of each result and block argument that is a scalar or a vector, as
    # bits. So one value means that it never had another. Of a tensor or a memref, only the first, packed.
    values: dict[core.Value, list[Value]] = field(default_factory=dict)

    def move_to_originals(self, copies: Copies) -> None:
        """For when it was a copy that ran."""
        self.ran = {original for original, copy in copies.operations.items() if copy in self.ran}
        self.values = {it: self.values[copy] for it, copy in copies.values.items() if copy in self.values}

    def record(self, values: list[core.Value], registers: Registers) -> None:
        for value in values:
            seen = self.values.get(value, ())
            type_ = value.type
            if not seen and isinstance(array := registers.get(value), Tensor | Buffer) and is_array(type_):
                self.values[value] = _packed(array, element_of(type_))
            if (
                len(seen) < VALUES_KEPT
                and value in registers
                and type_.is_modelled
                and type_.machine_shape.bits
            ):
                (bits,) = type_.to_outside(registers[value])
                if bits not in seen:
                    self.values.setdefault(value, []).append(bits)


def _packed(array: Tensor | Buffer, element: Type) -> list[Value]:
    """A buffer's contents come and go, so it counts up from 1. There is nothing for a large one."""
    count = math.prod(array.sizes)
    if count > _MOST_ELEMENTS:
        return []
    if isinstance(array, Buffer):
        number = partial(bits_of_number, element.machine_shape)
        return [
            Array(array.sizes, [number(at + 1) for at in range(count)], is_buffer=True).packed(
                element.machine_shape
            )
        ]
    elements = [witness(bits) for each in array.elements for bits in element.to_outside(each)]
    return [Array(array.sizes, elements).packed(element.machine_shape)]
