"""`difftest lower`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.output import print_json
from difftest.ir.language import language
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.process.files import write_atomically
from difftest.routes.case_files import dump_case, read_case
from difftest.routes.expectations import with_expectations
from difftest.routes.route import lowerings_through
from difftest.routes.transforms.forms import Form


def lower(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    to: Annotated[str, typer.Option(metavar="IR", help="wasm, llvm or dialect.")],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT", help="Its suffix picks text or binary.")],
    via: options.ViaOption = "",
    flavor: options.FlavorOption = "",
    as_json: options.JsonOption = False,
) -> None:
    """Translate a program, and its calls, to another IR."""
    form = Form(out.suffix, flavor) if flavor else None
    if form and form.ir != to:
        raise UsageError(f"--flavor {flavor} needs --to {form.ir}")
    case = read_case(path)
    has_results = any(call.expected for call in case.calls)
    steps = list(lowerings_through([case.ir, *options.parse_irs(via), language(to).name]))
    for step in steps:
        case = step.apply(case, RUN_LIMITS).case
    if has_results and steps:
        case = with_expectations(case, language(to).interpret(case, RUN_LIMITS))
    write_atomically(out, form.dump_case(case) if form else dump_case(case, out.suffix))
    if as_json:
        print_json({"file": str(out), "lowerings": [step.name for step in steps]})
