"""A Markdown summary, sized for a CI job's page."""

from difftest.findings.bug_report import FENCE_LANGUAGES, code_span, facts_of, fenced, plain
from difftest.findings.folder import CampaignFolder
from difftest.findings.reports import wording
from difftest.findings.titles import title_of

_FINDINGS_IN_FULL = 25
_REPRODUCER_LENGTH = 4000
_REASONS_SHOWN = 10


def job_summary(folder: CampaignFolder) -> str:
    tally, findings = folder.tally, wording.most_urgent_first(folder)
    in_full = [name for name, it in findings[:_FINDINGS_IN_FULL] if it.fails_the_job]
    parts = [f"# difftest: {wording.conclusion(folder)}", wording.totals(folder)]
    parts += [f"**{plain(warning)}**" for warning in wording.warnings(folder)]
    parts += [_section(folder, name) for name in in_full]
    lists = {
        "Other findings" if in_full else "Findings": [
            f"{wording.label_of(it)}: {plain(title_of(it))}: {_notes(folder, name)}"
            for name, it in findings
            if name not in in_full
        ],
        "Rules": [plain(line) for line in wording.rules(folder)],
        "Routes": [
            f"{code_span(route)}: {wording.comparisons(counts)}"
            for route, counts in sorted(tally.comparisons.items())
        ],
        "Operator coverage": [
            "{}: {generated} of {known} generated, {executed} executed".format(ir, **coverage)
            for ir, coverage in tally.coverage_by_ir().items()
        ],
        "Guidance": [plain(line) for line in wording.guidance(folder)],
        "Inconclusive": [
            f"{count:,} {code_span(reason)}"
            for reason, count in tally.inconclusive.most_common(_REASONS_SHOWN)
        ],
    }
    for heading, items in lists.items():
        parts += [f"## {heading}", "\n".join(f"- {item}" for item in items)] if items else []
    return "\n\n".join(parts) + "\n"


def _notes(folder: CampaignFolder, name: str) -> str:
    notes = [wording.sightings(folder.findings[name]), *wording.remarks(folder, name)]
    return f"{code_span(name)}, {plain('; '.join(notes))}"


def _section(folder: CampaignFolder, name: str) -> str:
    finding = folder.findings[name]
    program = finding.files.get(finding.reduced_name, "")
    parts = [
        f"## {wording.label_of(finding).capitalize()}: {plain(title_of(finding))}",
        _notes(folder, name),
        "\n".join(f"- {label}: {code_span(text)}" for label, text in facts_of(finding).items()),
        fenced(program, FENCE_LANGUAGES[finding.ir]) if 0 < len(program) <= _REPRODUCER_LENGTH else "",
        fenced(finding.message) if finding.message else "",
    ]
    return "\n\n".join(filter(None, parts))
