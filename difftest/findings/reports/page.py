"""One HTML page that needs no other file, no script and no network."""

from collections import Counter
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pygments import highlight, token
from pygments.formatters import HtmlFormatter
from pygments.lexer import RegexLexer
from pygments.lexers import get_lexer_by_name

from difftest.findings.finding import Finding
from difftest.findings.folder import CampaignFolder
from difftest.findings.reach import Reach
from difftest.findings.reports import wording
from difftest.findings.titles import title_of
from difftest.ir.language import language

_LEXERS = {"wasm": "wast", "llvm": "llvm"}
_LINES_SHOWN = 300


class _MlirLexer(RegexLexer):
    """Pygments has none."""

    tokens = {  # noqa: RUF012 - as Pygments declares it
        "root": [
            (r"//.*", token.Comment),
            (r'"(\\.|[^"\\])*"', token.String),
            (r"[%^][\w.$#-]+", token.Name.Variable),
            (r"@[\w.$-]+", token.Name.Function),
            (r"([if]\d+|index|vector|memref)\b", token.Keyword.Type),
            (r"-?\d[\w.+-]*", token.Number),
            (r"\w+\.[\w.]+", token.Keyword),
            (r"\w+|[\s\S]", token.Text),
        ]
    }


@dataclass(frozen=True)
class _Sighting:
    """Where a finding sits on the chart, in per cent from its top left corner."""

    x: float
    y: float
    name: str
    finding: Finding


def html_page(folder: CampaignFolder) -> str:
    environment = Environment(
        loader=PackageLoader(__name__.rpartition(".")[0], "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "reproducer": _reproducer, "title_of": title_of}
    tally = folder.tally
    return environment.get_template("page.html").render(
        folder=folder,
        tally=tally,
        wording=wording,
        findings=wording.most_urgent_first(folder),
        timeline=_timeline(folder),
        curve_of=_curve_of,
        never_executed={
            ir: sorted(language(ir).generated_operators - tally.operators_executed.get(ir, Counter()).keys())
            for ir in tally.coverage_by_ir()
        },
        light_syntax=_syntax_colours("default"),
        dark_syntax=_syntax_colours("github-dark"),
    )


def _reproducer(finding: Finding) -> Markup:
    lines = finding.files.get(finding.reduced_name, "").splitlines()
    if len(lines) > _LINES_SHOWN:
        lines[_LINES_SHOWN:] = [f"{language(finding.ir).comment} {finding.reduced_name} has the rest"]
    lexer = _MlirLexer() if finding.ir == "dialect" else get_lexer_by_name(_LEXERS[finding.ir])
    return Markup(highlight("\n".join(lines), lexer, HtmlFormatter(nowrap=True)))


def _syntax_colours(style: str) -> Markup:
    """Without the style for errors: Pygments does not know the newer instructions."""
    rules = HtmlFormatter(style=style).get_style_defs("pre").splitlines()  # type: ignore[no-untyped-call]
    return Markup("\n".join(rule for rule in rules if rule.startswith("pre .") and " .err " not in rule))


def _curve_of(reach: Reach) -> list[tuple[float, float]]:
    """In per cent from the chart's top left corner."""
    (_, least), (length, most) = reach.timeline[0], reach.timeline[-1]
    return [
        (round(100 * seconds / max(length, 1), 2), round(100 * (most - count) / max(most - least, 1), 2))
        for seconds, count in reach.timeline
    ]


def _timeline(folder: CampaignFolder) -> list[_Sighting]:
    seen = sorted(
        (item for item in folder.findings.items() if item[1].count), key=lambda item: item[1].campaign_seconds
    )
    length = max([folder.progress.seconds, 1.0, *(finding.campaign_seconds for _, finding in seen)])
    return [
        _Sighting(
            round(100 * it.campaign_seconds / length, 2), round(100 - 100 * rank / len(seen), 2), name, it
        )
        for rank, (name, it) in enumerate(seen, 1)
    ]
