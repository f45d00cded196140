"""`difftest lower`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from difftest.cli import options
from difftest.cli.output import print_json
from difftest.ir.language import language
from difftest.ir.llvm import format_mini
from difftest.ir.run_lines import format_run_lines
from difftest.model.cases import Case
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.process.files import write_atomically
from difftest.routes.case_files import dump_case, read_case
from difftest.routes.expectations import with_expectations
from difftest.routes.route import lowerings_through


class Flavor(StrEnum):
    LLVM = "llvm"
    MINI = "mini"


def lower(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    to: Annotated[str, typer.Option(metavar="IR", help="wasm, llvm or dialect.")],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT", help="Its suffix picks text or binary.")],
    via: options.ViaOption = "",
    flavor: Annotated[Flavor, typer.Option(help="`mini` prints the .ll that mini-llvm reads.")] = Flavor.LLVM,
    as_json: options.JsonOption = False,
) -> None:
    """Translate a program, and its calls, to another IR."""
    if flavor is Flavor.MINI and (to, out.suffix) != ("llvm", ".ll"):
        raise UsageError("--flavor mini needs --to llvm and a .ll file")
    case = read_case(path)
    has_results = any(call.expected for call in case.calls)
    steps = list(lowerings_through([case.ir, *options.parse_irs(via), language(to).name]))
    for step in steps:
        case = step.apply(case, RUN_LIMITS).case
    if has_results and steps:
        case = with_expectations(case, language(to).interpret(case, RUN_LIMITS))
    write_atomically(out, _mini_text(case) if flavor is Flavor.MINI else dump_case(case, out.suffix))
    if as_json:
        print_json({"file": str(out), "lowerings": [step.name for step in steps]})


def _mini_text(case: Case[Any]) -> str:
    ir = language(case.ir)
    return format_mini(case.program) + format_run_lines(case.calls, ir.comment, ir.exports(case.program))
