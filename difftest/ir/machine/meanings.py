"""Finds the meaning of an instruction or an intrinsic."""

from functools import partial
from typing import Any

from difftest.ir.machine.instructions import INSTRUCTIONS
from difftest.ir.machine.intrinsics import ROWS
from difftest.ir.machine.process import Process
from difftest.ir.machine.sites import Effect, Function, Site

_MEANINGS = INSTRUCTIONS | {f"llvm.{name}": row.meaning for name, row in ROWS.items()}


def prepare(site: Site, process: Process[Any] | None = None) -> Function:
    """Only an operation with an effect needs the process."""
    meaning = _MEANINGS[site.mnemonic]
    return partial(meaning.run, process, site) if isinstance(meaning, Effect) else meaning(site)
