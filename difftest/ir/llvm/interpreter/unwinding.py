"""Which landing pad takes an exception. Every personality is taken to read clauses as C++'s does."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

from difftest.ir.graphs import reachable
from difftest.ir.libc.cxx.exceptions import CATCH_ALL_ID, FIRST_TYPE_ID
from difftest.ir.libc.runtime import HostedProcess
from difftest.ir.llvm.instructions import Block, LandingPad
from difftest.ir.llvm.interpreter.data import Datum, filled
from difftest.ir.llvm.types import I32, StructType
from difftest.ir.machine.stops import Thrown, Undetermined
from difftest.ir.numerics.integers import ones
from difftest.model.values import Value


class LandingSite:
    """A selector is closed only for a caught type: inlining adds clauses, and renumbers filters."""

    def __init__(
        self, process: HostedProcess[Any], block: Block, pad: LandingPad, clauses: Sequence[Datum]
    ) -> None:
        self._libc, self._block, self._pad, self._clauses = process.libc, block, pad, clauses

    @cached_property
    def _can_resume(self) -> bool:
        """After inlining, a pad gets exceptions that it did not ask for, and must hand them on."""
        blocks = reachable([self._block], attrgetter("successors"))
        return any(block.instructions[-1].opcode == "resume" for block in blocks)

    def handler_selector(self, thrown: Thrown) -> Value | None:
        """Of the first clause that applies."""
        libc, exceptions = self._libc, self._libc.exceptions
        for clause in self._clauses:
            if isinstance(clause, tuple):  # a filter, which applies to the types that it does not list
                if not any(exceptions.is_caught_by(thrown, type) for type in clause):
                    return libc.some(ones(32), ones(31))
            elif exceptions.is_caught_by(thrown, clause):
                return (
                    libc.some(CATCH_ALL_ID, FIRST_TYPE_ID - 1) if clause == 0 else exceptions.type_id(clause)
                )
        return None

    def value_for(self, thrown: Thrown) -> Datum | None:
        """The pad's value, or None if the exception passes it by."""
        selector, type = self.handler_selector(thrown), self._pad.type
        if selector is None and not self._pad.is_cleanup:
            if not self._can_resume and not self._libc.memory.concrete:
                raise Undetermined("exception that passes a landing pad which inlining may lead it into")
            return None
        fields = type.fields if isinstance(type, StructType) else ()
        if len(fields) == 2 and fields[0].is_pointer and fields[1] is I32:
            return thrown.exception, self._libc.some(0, FIRST_TYPE_ID - 1) if selector is None else selector
        if type.is_pointer:
            return thrown.exception
        return filled(type, lambda bits: self._libc.some(0, ones(bits))) if type.leaf_count else ()


def resumed(process: HostedProcess[Any], value: Datum) -> Thrown:
    return process.libc.exceptions.resumed(value[0] if isinstance(value, tuple) and value else value)


def search(process: HostedProcess[Any], thrown: Thrown, pads: Iterable[LandingSite]) -> None:
    """An exception that must be caught and will not be ends the program before any cleanup has run."""
    exceptions = process.libc.exceptions
    if exceptions.must_be_caught and all(pad.handler_selector(thrown) is None for pad in pads):
        exceptions.terminate(thrown.exception)
