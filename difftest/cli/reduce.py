"""`difftest reduce`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.output import ExitStatus, console, counted, print_json
from difftest.cli.targets import RouteChoice, Target, open_target
from difftest.ir.language import language
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS
from difftest.process.files import write_atomically
from difftest.reduce.divergences import reduce_divergence
from difftest.reduce.problem import Budget
from difftest.routes.blame import Divergence, divergence_on
from difftest.routes.case_files import dump_case
from difftest.routes.expectations import with_expectations
from difftest.routes.trial import Subject


def reduce(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A program or a finding.")],
    out: Annotated[Path, typer.Option("-o", "--out", metavar="OUT", help="Always holds the best so far.")],
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    transforms: options.TransformsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Shrink a case while it diverges in the same way."""
    if out.exists() and out.samefile(path):
        raise UsageError(f"{out}: the input is never changed; name another file")
    choice = RouteChoice(options.parse_oracles(oracles), options.parse_irs(via), transforms or ())
    divergence = _first_divergence(open_target(path, choice))

    def save(best: Divergence, _: int = 0) -> None:
        write_atomically(
            out, dump_case(with_expectations(best.subject.case, best.trial.expected), out.suffix)
        )

    save(divergence)
    reduction = reduce_divergence(divergence, Budget(), save)
    save(reduction.divergence)
    before, after, route = _size(divergence), _size(reduction.divergence), reduction.divergence.trial.route
    if as_json:
        print_json({"before": before, "after": after, "tests": reduction.tests, "route": str(route)})
    else:
        console().print(
            f"{out}: {before} to {counted(after, 'instruction')} in {reduction.tests} tests, on {route}"
        )
    raise typer.Exit(ExitStatus.OK)


def _first_divergence(target: Target) -> Divergence:
    subject = Subject(target.case, RUN_LIMITS)
    for route in target.routes:
        if divergence := divergence_on(subject, route):
            return divergence
    raise UsageError(
        f"{target.path}: nothing diverges on {target.routes[0]}; `difftest run` shows the outcomes"
    )


def _size(divergence: Divergence) -> int:
    case = divergence.subject.case
    return language(case.ir).count_operators(case.program).total()
