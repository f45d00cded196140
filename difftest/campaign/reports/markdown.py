"""A Markdown summary, sized for a CI job's page."""

import re

from difftest.campaign.bug_report import FENCE_LANGUAGES, code_span, facts_of, fenced, title_of
from difftest.campaign.findings import Finding
from difftest.campaign.folder import CampaignFolder
from difftest.campaign.reports.wording import (
    guidance,
    headline,
    label_of,
    most_urgent_first,
    sightings,
    totals,
    warnings,
)

_FINDINGS_IN_FULL = 25
_REPRODUCER_LENGTH = 4000
_REASONS_SHOWN = 10


def job_summary(folder: CampaignFolder) -> str:
    tally, findings = folder.tally, most_urgent_first(folder)
    in_full = {name: it for name, it in findings[:_FINDINGS_IN_FULL] if it.fails_the_job}
    parts = [f"# difftest: {headline(folder)}", totals(folder), *(f"**{it}**" for it in warnings(folder))]
    parts += [_section(name, finding) for name, finding in in_full.items()]
    lists = {
        "Other findings" if in_full else "Findings": [
            f"{label_of(it)}: {_plain(title_of(it))}, {sightings(it)}: {code_span(name)}"
            for name, it in findings
            if name not in in_full
        ],
        "Operator coverage": [
            "{}: {generated} of {known} generated, {executed} executed".format(ir, **coverage)
            for ir, coverage in tally.coverage_by_ir().items()
        ],
        "Guidance": [_plain(line) for line in guidance(folder)],
        "Inconclusive": [
            f"{count:,} {code_span(reason)}"
            for reason, count in tally.inconclusive.most_common(_REASONS_SHOWN)
        ],
    }
    for heading, items in lists.items():
        parts += [f"## {heading}", "\n".join(f"- {item}" for item in items)] if items else []
    return "\n\n".join(parts) + "\n"


def _section(name: str, finding: Finding) -> str:
    program = finding.files.get(finding.reduced_name, "")
    parts = [
        f"## {label_of(finding).capitalize()}: {_plain(title_of(finding))}",
        f"{code_span(name)}, {sightings(finding)}",
        "\n".join(f"- {label}: {code_span(text)}" for label, text in facts_of(finding).items()),
        fenced(program, FENCE_LANGUAGES[finding.ir]) if 0 < len(program) <= _REPRODUCER_LENGTH else "",
        fenced(finding.message) if finding.message else "",
    ]
    return "\n\n".join(filter(None, parts))


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~!$:@]", r"\\\g<0>", " ".join(text.split()))
