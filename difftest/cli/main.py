"""The `difftest` command, and the one place where an error becomes a message and an exit status."""

import errno
import importlib.metadata
import signal
import sys
import traceback
from typing import Annotated

import typer

from difftest.cli import (
    bisect,
    check,
    corpus,
    defaults,
    execute,
    fuzz,
    gen,
    lower,
    oracles,
    reduce,
    report,
    run,
    triage,
    wast,
)
from difftest.cli.output import ExitStatus
from difftest.model.errors import DifftestError, UnsupportedError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
app.command()(fuzz.fuzz)
app.command()(run.run)
app.command()(check.check)
app.command()(reduce.reduce)
app.command()(gen.gen)
app.command()(lower.lower)
app.command("exec", context_settings={"allow_interspersed_args": False})(execute.execute)
app.command()(wast.wast)
app.command()(triage.triage)
app.add_typer(corpus.app, name="corpus")
app.command()(bisect.bisect)
app.command()(report.report)
app.command()(oracles.oracles)


def _show_version(asked: bool) -> None:
    if asked:
        print("difftest", importlib.metadata.version("difftest"))
        raise typer.Exit


@app.callback()
def _difftest(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Differential testing and fuzzing across Wasm, LLVM and MLIR.

    Exit status: 0 all agreed; 1 a divergence or a failed check; 2 bad usage or input; 3 too little was
    tested, or difftest itself failed.
    """
    if context.invoked_subcommand in defaults.COMMANDS:
        context.default_map = defaults.project_defaults()


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwinding stops the commands that are running
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        app(prog_name="difftest")
    except DifftestError as error:
        print(f"difftest: {error}", file=sys.stderr)
        sys.exit(ExitStatus.NO_ANSWER if isinstance(error, UnsupportedError) else ExitStatus.BAD_INPUT)
    except OSError as error:
        print(f"difftest: {error.filename or 'cannot go on'}: {error.strerror or error}", file=sys.stderr)
        is_users_file = error.filename and error.errno not in _NO_ROOM
        sys.exit(ExitStatus.BAD_INPUT if is_users_file else ExitStatus.NO_ANSWER)
    except Exception:
        traceback.print_exc()
        print("difftest: this is a fault of difftest, not of your input", file=sys.stderr)
        sys.exit(ExitStatus.NO_ANSWER)
