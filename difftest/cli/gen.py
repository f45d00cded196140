"""`difftest gen`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.destinations import check_generated_file, sealed
from difftest.cli.output import print_json
from difftest.findings.reports.wording import counted
from difftest.generators.profile import Profile, generate
from difftest.ir.language import flavor_named, language
from difftest.model.choices import SeededChoices
from difftest.model.limits import FUZZ_LIMITS
from difftest.process.files import write_atomically
from difftest.routes.expectations import with_expectations
from difftest.routes.route import default_features
from difftest.routes.transforms.formats import ProgramFormat


def gen(
    out: Annotated[Path, typer.Option("-o", "--out", metavar="DIR")],
    ir: Annotated[
        str, typer.Option(metavar="IR", help="wasm, llvm or dialect. [default: wasm]", show_default=False)
    ] = "",
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    count: Annotated[int, typer.Option(min=1, metavar="N")] = 1,
    features: options.FeaturesOption = None,
    flavor: options.FlavorOption = "",
    as_json: options.JsonOption = False,
) -> None:
    """Write random cases as text, with their calls and results."""
    printing = flavor_named(flavor, ir) if flavor else None
    ir = printing.ir if printing else ir or "wasm"
    target = language(ir)
    asked = options.parse_features(features, [ir])
    wanted = default_features(ir) if asked is None else asked
    profile = Profile(wanted & printing.features if printing else wanted)
    out.mkdir(parents=True, exist_ok=True)
    paths = [out / f"{seed}-{index:0{len(str(count - 1))}}{target.case_suffix}" for index in range(count)]
    for index, path in enumerate(paths):
        case = generate(ir, SeededChoices(seed, index), profile)
        case = with_expectations(case, target.interpret(case, FUZZ_LIMITS))
        text = (
            ProgramFormat(target.case_suffix, flavor).dump_case(case)
            if flavor
            else target.format_case(case).encode()
        )
        check_generated_file(path, text, target.comment)
        write_atomically(path, sealed(text, target.comment))
    if as_json:
        print_json({"files": list(map(str, paths))})
    else:
        print(f"wrote {counted(count, 'case')} to {out}")
