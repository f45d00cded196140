"""`difftest run`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.inputs import Input, expand, open_input
from difftest.cli.output import ExitStatus, print_json, show_gaps
from difftest.cli.run_view import Comparison, comparison_record, show_comparison
from difftest.model.limits import RUN_LIMITS
from difftest.routes.choice import RouteChoice
from difftest.routes.expectations import unmet_expectations
from difftest.routes.sufficiency import gaps_of
from difftest.routes.trial import ReferenceRun


def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Programs, findings or campaigns.")],
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    transforms: options.TransformsOption = None,
    flavor: options.FlavorOption = "",
    features: options.TakenFeaturesOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Compare engines on programs, or replay findings. The outcomes are shown side by side."""
    tools = options.parse_transforms(transforms, flavor, features)
    choice = RouteChoice(options.parse_oracles(oracles), options.parse_irs(via), tools)
    inputs = [open_input(each, choice) for path in paths for each in expand(path)]
    comparisons = []
    for given in inputs:
        comparisons.append(_compare(given))
        if not as_json:
            show_comparison(comparisons[-1])
    if as_json:
        print_json({"cases": [comparison_record(comparison) for comparison in comparisons]})
    gaps = [gap for it in comparisons for gap in _gaps(it)] if comparisons else ["There is no finding here."]
    show_gaps(gaps, stderr=as_json)
    has_failures = any(it.unmet or any(trial.verdict.difference for trial in it.trials) for it in comparisons)
    raise typer.Exit(ExitStatus.of(has_failures=has_failures, has_gaps=bool(gaps)))


def _compare(given: Input) -> Comparison:
    reference = ReferenceRun(given.case, RUN_LIMITS, coverage=True, is_reproducer=given.is_reproducer)
    trials = [reference.follow(route) for route in given.routes]
    return Comparison(given.path, reference, trials, unmet_expectations(reference.case, reference.outcome))


def _gaps(comparison: Comparison) -> list[str]:
    return [f"{comparison.path}: {gap}" for gap in gaps_of(comparison.trials)]
