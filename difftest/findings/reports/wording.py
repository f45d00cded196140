"""What every view of a campaign says alike."""

from collections import Counter

from difftest.findings.finding import Finding, Standing
from difftest.findings.folder import CampaignFolder
from difftest.findings.tally import Tally
from difftest.model.verdicts import Agreement
from difftest.routes.sufficiency import Comparisons

_FLAKY = "flaky"
_LABELS = (Standing.REGRESSED.value, Standing.NEW.value, _FLAKY, Standing.KNOWN.value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def label_of(finding: Finding) -> str:
    return _FLAKY if finding.is_flaky and finding.fails_the_job else str(finding.status)


def most_urgent_first(folder: CampaignFolder) -> list[tuple[str, Finding]]:
    return sorted(folder.findings.items(), key=lambda item: (_LABELS.index(label_of(item[1])), item[0]))


def headline(folder: CampaignFolder) -> str:
    """Such as "3 findings: 1 new, 2 known"."""
    labels = Counter(label_of(finding) for _, finding in most_urgent_first(folder))
    total = counted(labels.total(), "finding")
    kinds = ", ".join(f"{count:,} {label}" for label, count in labels.items())
    return f"{total}: {kinds}" if labels.keys() - {Standing.NEW} else total


def conclusion(folder: CampaignFolder) -> str:
    """The headline, and why the job fails if that does not say so."""
    if any(finding.fails_the_job for finding in folder.findings.values()):
        return headline(folder)
    if folder.suspects:
        return f"{headline(folder)}; {len(folder.suspects):,} not examined"
    return headline(folder) + "; not a pass" * bool(folder.gaps)


def totals(folder: CampaignFolder) -> str:
    tally, seconds = folder.tally, folder.progress.seconds
    verdicts = ", ".join(f"{tally.verdicts[agreement]:,} {agreement}" for agreement in Agreement)
    return f"{counted(tally.cases, 'case')} in {seconds:.0f}s; verdicts: {verdicts}"


def comparisons(counts: Comparisons) -> str:
    changed = "" if counts.changed is None else f", {counts.changed:,} changed by the transform"
    return f"{counts.compared:,} of {counts.tried:,} compared, {counts.diverged:,} diverged{changed}"


def screening(tally: Tally) -> list[str]:
    calls, judged, diverged = (tally.screened[key] for key in ("calls", "judged", "diverged"))
    found = f"{judged:,} of them judged, {counted(diverged, 'case')} diverged"
    return [f"screened: {counted(calls, 'further call')} on two builds, {found}"] * bool(calls)


def sightings(finding: Finding) -> str:
    if not finding.count:
        return "its stored case still fails"
    return "seen once" if finding.count == 1 else f"seen {finding.count:,} times"


def remarks(folder: CampaignFolder, name: str) -> list[str]:
    """What else a reader should know of a finding."""
    finding = folder.findings[name]
    alike = [
        (it.fails_the_job, it.instructions, other)
        for other, it in folder.findings.items()
        if it.resembles(finding)
    ]
    senior = min(alike)[-1] if alike else name
    notes = [
        (finding.decision, str(finding.decision)),
        (finding.rule, f"covered by the rule {finding.rule}"),
        (finding.is_flaky, "it did not repeat in a fresh worker"),
        (finding.fails_the_job and senior != name, f"probably the same as {senior}"),
    ]
    return [text for applies, text in notes if applies]


def rules(folder: CampaignFolder) -> list[str]:
    """What each of the user's rules swallowed."""
    lines = []
    for name, reason in folder.progress.rules.items():
        counts = [it.count for it in folder.findings.values() if it.rule == name]
        lines.append(f"{name} ({reason}): {counted(len(counts), 'finding')}, {counted(sum(counts), 'case')}")
    return lines


def guidance(folder: CampaignFolder) -> list[str]:
    """What a guided campaign reached; nothing for a blind one."""
    guided = folder.guidance
    reached = [f"{name}: {count:,} branches reached" for name, count in guided.branches.items()]
    kept = f"inputs kept: {len(guided.inputs):,}; earlier inputs replayed: {guided.replayed:,}"
    return [*reached, kept] if guided else []


def unexamined(folder: CampaignFolder) -> list[str]:
    waiting = len(folder.suspects)
    text = f"Divergences not examined yet, and so taken for new: {waiting:,}, in suspects/."
    return [f"{text} The same --out takes them up."] * bool(waiting)


def warnings(folder: CampaignFolder) -> list[str]:
    """What fails a job though it is no finding."""
    return unexamined(folder) + folder.gaps
