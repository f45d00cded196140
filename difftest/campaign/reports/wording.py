"""What every view of a campaign says alike."""

from collections import Counter

from difftest.campaign.findings import Finding, Standing
from difftest.campaign.folder import CampaignFolder
from difftest.model.verdicts import Agreement

_FLAKY = "flaky"
_LABELS = (Standing.REGRESSED.value, Standing.NEW.value, _FLAKY, Standing.KNOWN.value)
_NEVER_RAN = (
    "No Python code of {} ran in a case, so it guided nothing. Coverage comes from oracles and from"
    " --transform package.module:function, and never from a command or from native code."
)


def label_of(finding: Finding) -> str:
    return _FLAKY if finding.is_flaky else str(finding.status)


def most_urgent_first(folder: CampaignFolder) -> list[tuple[str, Finding]]:
    return sorted(folder.findings.items(), key=lambda item: (_LABELS.index(label_of(item[1])), item[0]))


def headline(folder: CampaignFolder) -> str:
    """Such as "3 findings: 1 new, 2 known"."""
    labels = Counter(label_of(finding) for _, finding in most_urgent_first(folder))
    total = f"{labels.total():,} finding{'s' * (labels.total() != 1)}"
    kinds = ", ".join(f"{count:,} {label}" for label, count in labels.items())
    return f"{total}: {kinds}" if labels.keys() - {Standing.NEW} else total


def totals(folder: CampaignFolder) -> str:
    tally = folder.tally
    verdicts = ", ".join(f"{tally.verdicts[agreement]:,} {agreement}" for agreement in Agreement)
    return f"{tally.cases:,} case{'s' * (tally.cases != 1)} in {folder.seconds:.0f}s; verdicts: {verdicts}"


def sightings(finding: Finding) -> str:
    if not finding.count:
        return "its stored case still fails"
    return "seen once" if finding.count == 1 else f"seen {finding.count:,} times"


def guidance(folder: CampaignFolder) -> list[str]:
    """What a guided campaign reached; nothing for a blind one."""
    guided = folder.guidance
    reached = [f"{name}: {count:,} branches reached" for name, count in guided.branches.items()]
    kept = f"inputs kept: {len(guided.inputs):,}; earlier inputs replayed: {guided.replayed:,}"
    return [*reached, kept] if guided else []


def warnings(folder: CampaignFolder) -> list[str]:
    """What fails a job though it is no finding, or makes it less than was asked for."""
    waiting, faults = len(folder.open_suspects), folder.tally.fault_count
    notes = [
        (waiting, f"Divergences not reduced yet: {waiting:,}, in suspects/. The same --out takes them up."),
        (faults, f"Cases on which difftest itself failed: {faults:,}. See summary.json."),
        (folder.compared_nothing, "Nothing could be compared."),
        *((not count, _NEVER_RAN.format(name)) for name, count in folder.guidance.branches.items()),
    ]
    return [text for applies, text in notes if applies]
