"""Writes what both mini-llvm and LLVM read."""

from difftest.ir.llvm.features import MINI_FEATURES
from difftest.ir.llvm.mini.legalise import legalised
from difftest.ir.llvm.module import Module
from difftest.ir.llvm.text.floats import spell_float_bits
from difftest.ir.llvm.text.printer import Printer
from difftest.ir.llvm.types import FloatType
from difftest.ir.llvm.usage import features_of
from difftest.ir.llvm.values import ScalarConstant
from difftest.model.errors import UnsupportedError


def format_mini(module: Module) -> str:
    """Rewrites a copy of a valid module in mini-llvm's terms. Raises UnsupportedError where it cannot."""
    simple = legalised(module)
    if missing := features_of(simple) - MINI_FEATURES:
        raise UnsupportedError(f"{min(missing).replace('_', ' ')} in the mini flavour")
    return _MiniPrinter().module(simple)


class _MiniPrinter(Printer):
    def target(self, module: Module) -> list[str]:
        return []

    def align(self, align: int) -> str:
        return ""

    def scalar(self, constant: ScalarConstant) -> str:
        type = constant.type
        return (
            spell_float_bits(constant.bits, type) if isinstance(type, FloatType) else super().scalar(constant)
        )
