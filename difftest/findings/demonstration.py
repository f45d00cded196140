"""Gives a reduced finding what its tool's maintainers need: one pass, a whole program and a stock command."""

import re
from dataclasses import replace
from pathlib import PurePath

from difftest.findings.finding import Demonstration, Finding
from difftest.findings.replay import finding_of
from difftest.ir.language import language
from difftest.ir.libc import is_library_name
from difftest.ir.numerics.floats import format_of
from difftest.model.outcomes import FIRST_CALL_STEP
from difftest.model.values import witness
from difftest.model.verdicts import Failure, Part
from difftest.reducer.divergences import reduce_divergence, self_contained, without_needless_ub
from difftest.reducer.problem import Budget
from difftest.routes.blame import Divergence
from difftest.routes.narrowing import with_one_pass
from difftest.routes.stock import Showing, StockTrial, try_stock

_REDUCTION_TESTS = 1000  # of a case that is small already
_OPERATIONS_NAMED = 3
# Nearly every program has these, so they say least of a bug.
_COMMON = frozenset({"add", "br", "call", "getelementptr", "icmp", "load", "phi", "store", "alloca"})
# With one operation, a type like this is most of the bug.
_ODD_TYPE = re.compile(
    r"<\d+ x \w+>|vector<\w+>|(?<= )(i(?!(1|8|16|32|64)\b)\d+|half|bfloat|fp128|x86_fp80)\b"
)


def demonstrated(finding: Finding, divergence: Divergence, deadline: float) -> Finding:
    """A transform's finding stays on the user's own command, which is what later nights replay.

    So its guilty pass gets files of its own.
    """
    divergence = self_contained(without_needless_ub(divergence))
    files = finding.files | _files_of(divergence, "reduced", "output")
    shown = with_one_pass(divergence) if finding.transform else divergence
    stems = ("reduced", "output") if shown is divergence else ("before", "after")
    if shown is not divergence:
        shown = without_needless_ub(reduce_divergence(shown, Budget(_REDUCTION_TESTS, deadline)).divergence)
        files |= _files_of(shown, *stems)
    case_file = stems[0] + language(finding.ir).case_suffix
    stock, seen = try_stock(shown, case_file), finding_of(shown, 0, 0, "")
    demonstration = Demonstration(
        case_file, seen.kind, seen.place, *_sides(shown, seen), _operations(shown, finding)
    )
    if stock:
        files = _with_files_of(stock, files, stems[1])
        demonstration = replace(
            demonstration,
            commands=stock.commands,
            showing=stock.showing,
            version=stock.version,
            tool=stock.tool,
            message=stock.message,
        )
    return replace(finding, demonstration=demonstration, files=files)


def _sides(divergence: Divergence, seen: Finding) -> tuple[str, str]:
    """With no words of difftest's own for a value that is partly open."""
    expected, observed = (
        re.sub(r"\(open bits (\w+)\)", r"(the bits \1 may differ)", it)
        for it in (seen.expected, seen.observed)
    )
    if seen.kind == Failure.UNDEFINED and (where := re.search(r"\((.*)\)", seen.message)):
        observed += f", at {where[1]}"
    return "a NaN" if _only_needs_a_nan(divergence) else expected, observed


def _only_needs_a_nan(divergence: Divergence) -> bool:
    """Whether a NaN was due and none came, so that its bits are beside the point."""
    case, difference = divergence.reference.case, divergence.difference
    right, wrong = difference.expected_value, difference.observed_value
    if difference.part is not Part.VALUE or right is None or wrong is None:
        return False
    call = case.calls[difference.step - FIRST_CALL_STEP]
    shapes = language(case.ir).exports(case.program)[call.function].results
    # A memref argument's last contents follow the results, of which there may be none.
    if len(shapes) != 1 or difference.index or shapes[0].lanes or not shapes[0].is_float:
        return False
    is_nan = format_of(shapes[0]).is_nan
    return is_nan(witness(right)) and (difference.failure is Failure.UNDEFINED or not is_nan(witness(wrong)))


def _files_of(divergence: Divergence, before: str, after: str) -> dict[str, str]:
    stems = {"reduced": before, "output": after}
    files = {PurePath(name): text for name, text in finding_of(divergence, 0, 0, "").files.items()}
    return {stems[it.stem] + it.suffix: text for it, text in files.items() if it.stem in stems}


def _with_files_of(stock: StockTrial, files: dict[str, str], after: str) -> dict[str, str]:
    """The oracle's own output stays, and a stock tool that got it right has none to show."""
    is_wrong = stock.showing is Showing.SHOWS
    theirs = {name: text for name, text in stock.files.items() if is_wrong or not name.startswith("output.")}
    return {name.replace("output", after): text for name, text in theirs.items()} | files


def _operations(divergence: Divergence, finding: Finding) -> list[str]:
    """Those that say most of the bug: it was shown to need them, the pass removed them, or they are rare."""
    case, run = divergence.reference.case, divergence.trial.run
    ir, needs = language(case.ir), finding.trigger.needs if finding.trigger else []
    parts = [it for it in ir.dissect(case).parts if it.operator]
    parts = [it for it in parts if not it.is_plumbing or (it.trait in needs and it.operator != "ret")]
    needed = [it for it in parts if it.trait in needs]
    names = [
        *dict.fromkeys(it.operator for it in (parts if {it.operator for it in needed} <= _COMMON else needed))
    ]
    names += filter(
        is_library_name, re.findall(r"(?m)^declare [^@]*@(\w+)\(", ir.format_program(case.program))
    )
    counts = ir.count_operators(case.program)
    removed = counts - ir.count_operators(run.program) if run and run.program else counts
    telling = sorted(names, key=lambda name: (name in counts and name not in removed, name in _COMMON))[
        :_OPERATIONS_NAMED
    ]
    named = [name for name in names if name in telling]
    odd_type = _ODD_TYPE.search(ir.format_program(case.program)) if len(named) == 1 else None
    return [f"{named[0]} of {odd_type[0]}"] if odd_type else named
