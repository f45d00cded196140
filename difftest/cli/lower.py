"""`difftest lower`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.destinations import check_output_file
from difftest.cli.output import print_json
from difftest.model.errors import UsageError
from difftest.process.files import write_atomically
from difftest.routes.case_files import dump_case, read_case
from difftest.routes.route import lowerings_through
from difftest.routes.transforms.formats import ProgramFormat
from difftest.routes.translation import translate


def lower(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    to: Annotated[str, typer.Option(metavar="IR", help="wasm, llvm or dialect.")],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT", help="Its suffix picks text or binary.")],
    via: options.ViaOption = "",
    flavor: options.FlavorOption = "",
    as_json: options.JsonOption = False,
) -> None:
    """Translate a program, and its calls, to another IR."""
    check_output_file(out, path)
    form = ProgramFormat(out.suffix, flavor) if flavor else None
    if form and form.ir != to:
        raise UsageError(f"--flavor {flavor} needs --to {form.ir}")
    source, stops = read_case(path), [*options.parse_irs(via), to]
    case = translate(source, stops)
    write_atomically(out, form.dump_case(case) if form else dump_case(case, out.suffix))
    if as_json:
        print_json(
            {"file": str(out), "lowerings": [step.name for step in lowerings_through([source.ir, *stops])]}
        )
