"""A running campaign's account of its bugs: which of them may explain a divergence, and which are news."""

from collections.abc import Sequence
from dataclasses import replace

from difftest.campaign.examination import Examination
from difftest.campaign.known import FixedBug, KnownBugReplay
from difftest.campaign.schedule import Replay
from difftest.corpus.entries import Entry
from difftest.findings.filing import file_finding
from difftest.findings.finding import Finding, Standing
from difftest.findings.folder import CampaignFolder
from difftest.findings.rules import Rule


class Ledger:
    def __init__(self, folder: CampaignFolder, rules: Sequence[Rule]) -> None:
        self._folder, self._rules = folder, rules
        self._fixed: list[FixedBug] = []
        self.news: list[Finding] = []  # this run's findings that fail the job
        self.replayed: set[str] = set()  # the bugs of `--known` that still show
        folder.progress.rules = {rule.name: rule.reason for rule in rules}
        for name, finding in list(folder.findings.items()):
            self._reconsider(name, finding)
        # An earlier run's findings need a replay first, if they would excuse anything or lack a trigger.
        self.unproven = [
            name
            for name, it in folder.findings.items()
            if it.is_reduced and not (it.fails_the_job and it.trigger)
        ]

    def _reconsider(self, name: str, finding: Finding) -> None:
        """An earlier run may have had other rules, or too little time for a reduction."""
        if finding.rule or finding.status is Standing.NEW:
            judged = self._judged(replace(finding, status=Standing.NEW, rule=""))
            if (judged.status, judged.rule) != (finding.status, finding.rule):
                self._folder.update_finding(name, finding := judged)
        if finding.fails_the_job and finding.count and not (finding.is_reduced or finding.is_flaky):
            self._folder.add_suspect(finding)
            self._folder.remove_finding(name)

    @property
    def bugs(self) -> dict[str, Finding]:
        """Those that may explain a divergence, the known ones first. Workers need none of their files."""
        findings = sorted(self._folder.findings.items(), key=lambda item: item[1].fails_the_job)
        return {name: replace(it, files={}) for name, it in findings if name not in self.unproven}

    @property
    def is_sure_to_fail(self) -> bool:
        """Whether the job fails, whatever else comes of it."""
        findings, suspects = self._folder.findings.values(), self._folder.suspects.values()
        places = {(it.blame, it.site) for it in findings}
        is_unlike_any = not self._rules and any((it.blame, it.site) not in places for it in suspects)
        return is_unlike_any or any(it.fails_the_job for it in findings)

    def note_replay(self, report: KnownBugReplay, task: Replay) -> None:
        self._fixed += report.fixed
        folder, own = self._folder, self._folder.findings.get(task.name)
        for shown in report.findings:
            if not task.name:
                self.replayed.add(name := self._file(shown))
                # A finding's copy of a corpus's decision may be out of date.
                if isinstance(task.bug, Entry) and shown.decision:
                    folder.update_finding(name, replace(folder.findings[name], decision=shown.decision))
            elif own and task.name in self.unproven and own.blame == shown.blame:
                folder.update_finding(task.name, replace(own, trigger=shown.trigger, site=shown.site))
                self.unproven.remove(task.name)

    def note_examination(self, report: Examination, suspect: str) -> str:
        """Gives the name of the bug that the suspect repeats, or else of one that it has within it."""
        name, news = report.repeat_of, len(self.news)
        if report.findings:
            name = self._file(self._judged(report.findings[0]))
        elif name in self._folder.findings:
            self._folder.count_again(name, self._folder.suspects[suspect])
        else:
            return name  # a plainer example has replaced that finding, so the suspect is examined again
        self._folder.remove_suspect(suspect)
        return name if len(self.news) == news else self._bug_within(name)

    def _bug_within(self, name: str) -> str:
        new, findings = self._folder.findings[name], self._folder.findings
        within = (
            other
            for other, it in findings.items()
            if other != name and it.fails_the_job and it.group == new.group
            if it.trigger and new.trigger and it.trigger.structure
            if it.trigger.allows(new.settings) and it.trigger.is_in(new.trigger.needs, with_numbers=False)
        )
        return min(within, key=lambda other: findings[other].plainness, default="")

    def _judged(self, finding: Finding) -> Finding:
        if any(bug.is_back_as(finding) for bug in self._fixed):
            return replace(finding, status=Standing.REGRESSED)
        rule = next((rule.name for rule in self._rules if rule.covers(finding)), "")
        return replace(finding, status=Standing.KNOWN, rule=rule) if rule else finding

    def _file(self, finding: Finding) -> str:
        name, is_news = file_finding(self._folder, finding, self.bugs)
        if is_news and finding.fails_the_job:
            self.news.append(self._folder.findings[name])
        return name
