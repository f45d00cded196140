"""Finds the meaning of an instruction or an intrinsic."""

from functools import partial
from typing import Any

from difftest.ir.machine.fast_math import without_latitude
from difftest.ir.machine.instructions import INSTRUCTIONS
from difftest.ir.machine.intrinsics import ROWS
from difftest.ir.machine.process import Process
from difftest.ir.machine.sites import Effect, Function, Site

_MEANINGS = INSTRUCTIONS | {f"llvm.{name}": row.meaning for name, row in ROWS.items()}


def prepare(site: Site, process: Process[Any] | None = None) -> Function:
    """Without a process, it must have no effect, and is as on x86-64 in a run that is not concrete."""
    if process:
        memory = process.memory
        flags = without_latitude(site.flags) if memory.concrete else site.flags
        site = site._replace(
            flags=flags, target=memory.target, concrete=memory.concrete, witnesses=memory.witnesses
        )
    meaning = _MEANINGS[site.mnemonic]
    return partial(meaning.run, process, site) if isinstance(meaning, Effect) else meaning(site)
