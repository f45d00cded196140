"""`difftest triage`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.corpus_view import entry_record
from difftest.cli.destinations import check_campaign_folder
from difftest.cli.output import console, print_json
from difftest.corpus.adding import annotate, draft_of_finding, store
from difftest.corpus.entries import Entry, is_corpus_file
from difftest.findings.finding import Decision, Ruling, Standing
from difftest.findings.folder import SUMMARY_FILE, CampaignFolder
from difftest.findings.reports import write_reports
from difftest.findings.rules import RULES_FILE
from difftest.findings.store import RECORD_FILE, read_finding, write_record
from difftest.model.errors import UsageError


def triage(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FINDING...", help="Findings, or files of the corpus.")
    ],
    reported: Annotated[
        str, typer.Option(metavar="URL", help="It is reported there.", show_default=False)
    ] = "",
    accepted: Annotated[
        bool, typer.Option("--accepted", help="It is a bug that you will live with.")
    ] = False,
    false_alarm: Annotated[bool, typer.Option("--false-alarm", help="It is no bug of the tool.")] = False,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Your reason.", show_default=False)] = "",
    corpus: options.CorpusOption = options.OWN_CORPUS,
    as_json: options.JsonOption = False,
) -> None:
    """Record what you decided about a finding. It is kept in the corpus, for `fuzz --known`."""
    given = {Ruling.REPORTED: reported.strip(), Ruling.ACCEPTED: accepted, Ruling.FALSE_ALARM: false_alarm}
    rulings = [ruling for ruling, is_given in given.items() if is_given]
    if len(rulings) != 1:
        raise UsageError("give one of --reported URL, --accepted and --false-alarm")
    decision = Decision(rulings[0], " ".join(f"{reported} {note}".split()))
    entries = [_record(decision, path.parent if path.name == RECORD_FILE else path, corpus) for path in paths]
    if as_json:
        print_json({"cases": [entry_record(entry) for entry in entries]})
        return
    for entry in entries:
        console().print(f"{entry.path}: {decision}", soft_wrap=True)


def _record(decision: Decision, path: Path, corpus: Path) -> Entry:
    if path.is_file() and is_corpus_file(path):
        return annotate(path, decision)
    if not (path / RECORD_FILE).is_file():
        raise UsageError(f"{path}: this is neither a finding's folder nor a file of a corpus")
    draft = draft_of_finding(path)
    entry = store(replace(draft, header=replace(draft.header, decision=decision)), corpus, may_rename=True)
    _note_in_campaign(decision, path.resolve())
    return entry


def _note_in_campaign(decision: Decision, path: Path) -> None:
    finding, campaign = (
        replace(read_finding(path), decision=decision, status=Standing.KNOWN, rule=""),
        path.parent.parent,
    )
    if finding.is_flaky:
        console(stderr=True).print(
            f"A flaky finding cannot be replayed, so only a rule in {RULES_FILE} covers it."
        )
    if path.parent.name != "findings" or not (campaign / SUMMARY_FILE).is_file():
        write_record(finding, path)
        return
    check_campaign_folder(campaign)
    with CampaignFolder(campaign) as folder:
        folder.update_finding(path.name, finding)
        folder.write_summary()
        write_reports(folder)
