"""Modules to and from MLIR's text."""

from difftest.ir.dialect.context import Context, default_context
from difftest.ir.dialect.core import Module
from difftest.ir.dialect.syntax.parser import Parser
from difftest.ir.dialect.syntax.printer import Printer
from difftest.ir.dialect.verifier import verify
from difftest.model.errors import InvalidError, UnsupportedError


def parse_module(text: str, context: Context | None = None) -> Module:
    """Does not verify. Raises InputError, or UnsupportedError for an unknown operation in custom form."""
    return Parser(text, context or default_context()).module()


def format_module(module: Module, *, generic: bool = False) -> str:
    """A module that does not verify comes out in the generic form, which alone can show what is wrong."""
    return Printer(generic=generic or not _is_valid(module)).module(module)


def _is_valid(module: Module) -> bool:
    try:
        verify(module)
    except (InvalidError, UnsupportedError):
        return False
    return True
