"""The typing rules."""

from difftest.ir.wasm.validation.code import Typing, operand_types
from difftest.ir.wasm.validation.context import Context
from difftest.ir.wasm.validation.items import validate

__all__ = ["Context", "Typing", "operand_types", "validate"]
