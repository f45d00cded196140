"""Calls a user's function on a program. This happens in a worker, or else in the caller's process."""

from collections.abc import Callable
from typing import Any

from difftest.ir.callables import Takes, crash_of, result_of_exception
from difftest.ir.language import language
from difftest.model.errors import InputError, MalformedError, UnsupportedError
from difftest.routes.case_files import load_case
from difftest.routes.steps import StepError, ToolRun, invalid_output
from difftest.routes.transforms.formats import TEXT_SUFFIX, ProgramFormat

ENTRY_POINT_GROUP = "difftest.transforms"
Function = Callable[[Any], object]


def argument_from(data: bytes, suffix: str, takes: Takes) -> object:
    if takes is Takes.MODULE:
        return load_case(data, suffix).program
    return data.decode() if takes is Takes.TEXT else data


def call(function: Function, argument: object, form: ProgramFormat) -> object:
    """Gives a valid program, or the bytes that the function wrote. Raises StepError or UnsupportedError."""
    try:
        returned = function(argument)
    except UnsupportedError:
        raise
    except RecursionError as error:  # unlike an interpreter, a pass does not recurse because its program does
        raise StepError(crash_of(error)) from error
    except (Exception, SystemExit) as error:
        raise StepError(result_of_exception(error)) from error
    if isinstance(returned, str | bytes):
        return returned.encode() if isinstance(returned, str) else returned
    if returned is None and (isinstance(argument, str | bytes) or form.ir == "wasm"):  # cannot be edited
        raise StepError(invalid_output(MalformedError("the function returned nothing")))
    return verified(argument if returned is None else returned, form)


def verified(program: object, form: ProgramFormat) -> object:
    ir = language(form.ir)
    if not isinstance(program, ir.program_class):
        cause = f"the function returned a {type(program).__name__}, and not a {ir.name} Module"
        raise StepError(invalid_output(MalformedError(cause)))
    try:
        ir.verify(program)
    except UnsupportedError:
        raise
    except Exception as error:  # edited by hand, a program can be broken in ways that no reader lets through
        complaint = error if isinstance(error, InputError) else MalformedError(f"a broken Module: {error!r}")
        raise StepError(invalid_output(complaint), _printed(program, form.ir)) from error
    return program


def _printed(program: object, ir: str) -> ToolRun | None:
    try:
        return ToolRun(output=language(ir).format_program(program).encode(), suffix=TEXT_SUFFIX[ir])
    except Exception:  # too broken to print
        return None
