"""`difftest exec`"""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from difftest.cli.output import ExitStatus
from difftest.ir.language import language
from difftest.model.limits import Limits
from difftest.model.outcomes import Status
from difftest.model.values import witness
from difftest.routes.case_files import read_case

_LIMITS = Limits(fuel=10**12, call_depth=100_000)
_ABORTED = 128 + signal.SIGABRT  # as a shell reports it


def execute(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARG...]", help="For `main`.")] = None,
) -> None:
    """Run a program's `main` on the built-in interpreter. The output and the exit status are its own."""
    case = read_case(path)
    argv = [str(path), *(arguments or ())]
    result = language(case.ir).execute(case.program, argv, _LIMITS, sys.stdout.buffer.write)
    sys.stdout.flush()
    if result.status is Status.EXITED:
        raise typer.Exit(witness(result.values[0]) & 0xFF)
    cause = ": ".join(filter(None, [str(result.status), *result.traps[:1], result.reason]))
    print(f"difftest: {path}: {cause}{f' ({result.detail})' * bool(result.detail)}", file=sys.stderr)
    if result.status.is_defined:
        raise typer.Exit(_ABORTED)
    raise typer.Exit(ExitStatus.FAILED if result.status is Status.UNDEFINED else ExitStatus.NO_ANSWER)
