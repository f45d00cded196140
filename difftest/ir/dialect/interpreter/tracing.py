"""What ran, and with which values."""

from dataclasses import dataclass, field

from difftest.ir.dialect import core
from difftest.ir.dialect.editing import Copies
from difftest.ir.dialect.interpreter.instance import Registers
from difftest.model.values import Value

VALUES_KEPT = 4


@dataclass(slots=True)
class Trace:
    ran: set[core.Operation] = field(default_factory=set)  # also one that stopped the run
    # The first few different values of each result and block argument that is a scalar or a vector, as
    # bits. So one value means that it never had another.
    values: dict[core.Value, list[Value]] = field(default_factory=dict)

    def move_to_originals(self, copies: Copies) -> None:
        """For when it was a copy that ran."""
        self.ran = {original for original, copy in copies.operations.items() if copy in self.ran}
        self.values = {it: self.values[copy] for it, copy in copies.values.items() if copy in self.values}

    def record(self, values: list[core.Value], registers: Registers) -> None:
        for value in values:
            seen = self.values.get(value, ())
            type_ = value.type
            if (
                len(seen) < VALUES_KEPT
                and value in registers
                and type_.is_modelled
                and type_.machine_shape.bits
            ):
                (bits,) = type_.to_outside(registers[value])
                if bits not in seen:
                    self.values.setdefault(value, []).append(bits)
