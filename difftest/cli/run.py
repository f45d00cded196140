"""`difftest run`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.output import ExitStatus, print_json
from difftest.cli.run_view import Comparison, comparison_record, show_comparison
from difftest.cli.targets import Target, expand, open_target
from difftest.model.limits import RUN_LIMITS
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.verdicts import Agreement
from difftest.routes.choice import RouteChoice
from difftest.routes.expectations import unmet_expectations
from difftest.routes.trial import Subject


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
    targets = [open_target(each, choice) for path in paths for each in expand(path)]
    comparisons = []
    for target in targets:
        comparisons.append(_compare(target))
        if not as_json:
            show_comparison(comparisons[-1])
    if as_json:
        print_json({"cases": [comparison_record(comparison) for comparison in comparisons]})
    raise typer.Exit(_exit_status(comparisons))


def _compare(target: Target) -> Comparison:
    subject = Subject(target.case, RUN_LIMITS)
    trials = [subject.follow(route) for route in target.routes]
    return Comparison(target.path, subject, trials, unmet_expectations(subject.case, subject.reference))


def _exit_status(comparisons: list[Comparison]) -> ExitStatus:
    verdicts = [trial.verdict for comparison in comparisons for trial in comparison.trials]
    if any(it.unmet for it in comparisons) or any(it.agreement is Agreement.DIVERGE for it in verdicts):
        return ExitStatus.FAILED
    compared = any(it.agreement is Agreement.AGREE or it.steps_compared > FIRST_CALL_STEP for it in verdicts)
    return ExitStatus.OK if compared else ExitStatus.NO_ANSWER
