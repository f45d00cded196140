"""`difftest corpus add|list|check`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.corpus_view import check_record, entry_record, show_check, show_entries
from difftest.cli.inputs import expand
from difftest.cli.output import ExitStatus, console, print_json, show_gaps
from difftest.corpus.adding import Draft, draft_of_file, draft_of_finding, store
from difftest.corpus.checking import Check, Grade, check_corpus, gaps_in
from difftest.corpus.entries import NOT_YET, Entry, read_corpus, shipped_corpus, stored_spec
from difftest.model.errors import UsageError
from difftest.process.pool import WorkerPool, usable_cores

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Keep and replay a regression corpus.")

_Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH...]", help="Corpora or files. [default: --corpus, or else the shipped one]"
    ),
]
_Shipped = Annotated[bool, typer.Option("--shipped", help="Include the corpus that comes with difftest.")]


@app.command()
def add(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Findings, campaigns or programs.")],
    corpus: options.CorpusOption = options.OWN_CORPUS,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="For the new file.")] = None,
    origin: Annotated[str | None, typer.Option(metavar="TEXT", help="Such as the upstream report.")] = None,
    fixed: Annotated[
        str | None, typer.Option(metavar=f"NAME@RELEASE|'{NOT_YET}'", help="The first release that is right.")
    ] = None,
    oracles: options.OraclesOption = None,
    transform: Annotated[
        str, typer.Option(metavar="CMD", help="Note that this command gets it wrong.", show_default=False)
    ] = "",
    as_json: options.JsonOption = False,
) -> None:
    """Store findings or programs with their expected results. A program is tried on each --oracle."""
    specs = options.parse_oracles(oracles)
    sources = [each for path in paths for each in expand(path)]
    if name and len(sources) != 1:
        raise UsageError("--name needs exactly one finding or program")
    drafts = [draft_of_finding(path) if path.is_dir() else draft_of_file(path, specs) for path in sources]
    entries = [store(_annotated(draft, name, origin, fixed, transform), corpus) for draft in drafts]
    if as_json:
        print_json({"cases": [entry_record(entry) for entry in entries]})
        return
    for entry in entries:
        fails = " ".join(map(str, entry.header.fails))
        console().print(f"{entry.path}{f': fails on {fails}' * bool(fails)}")


def _annotated(
    draft: Draft, name: str | None, origin: str | None, fixed: str | None, transform: str
) -> Draft:
    header = replace(
        draft.header, origin=origin or draft.header.origin, transform=transform or draft.header.transform
    )
    if fixed == NOT_YET:
        header = replace(header, fixed=(), is_open=True)
    elif fixed:
        header = replace(header, fixed=(stored_spec(fixed, needs_release=True),), is_open=False)
    return replace(draft, name=name or draft.name, header=header)


@app.command("list")
def list_(
    paths: _Paths = None,
    corpus: options.CorpusOption = options.OWN_CORPUS,
    shipped: _Shipped = False,
    as_json: options.JsonOption = False,
) -> None:
    """Show each case, the releases that fail it, and where it came from."""
    entries = _entries(paths, corpus, shipped)
    if as_json:
        print_json({"cases": [entry_record(entry) for entry in entries]})
    else:
        show_entries(entries)


@app.command()
def check(
    paths: _Paths = None,
    corpus: options.CorpusOption = options.OWN_CORPUS,
    shipped: _Shipped = False,
    oracles: options.OraclesOption = None,
    via: options.ViaOption = "",
    transforms: options.TransformsOption = None,
    flavor: options.FlavorOption = "",
    features: options.TakenFeaturesOption = None,
    jobs: options.JobsOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Replay every case, with a column for each --oracle and --transform. Known failures are let through."""
    entries = _entries(paths, corpus, shipped)
    tools = options.parse_transforms(transforms, flavor, features)
    asked = Check(options.parse_oracles(oracles), options.parse_irs(via), options.surveyed(tools))
    pool = WorkerPool(jobs or usable_cores())
    try:
        rows = list(zip(entries, check_corpus(entries, asked, pool), strict=True))
    finally:
        pool.shutdown(cancel_futures=True)
    if as_json:
        print_json(check_record(rows))
    else:
        show_check(rows)
    gaps = gaps_in([marks for _, marks in rows], is_asked=asked != Check())
    show_gaps(gaps, stderr=as_json)
    has_failures = any(mark.grade is Grade.FAIL for _, marks in rows for mark in marks.values())
    raise typer.Exit(ExitStatus.of(has_failures=has_failures, has_gaps=bool(gaps)))


def _entries(paths: list[Path] | None, corpus: Path, shipped: bool) -> list[Entry]:
    own = paths or ([corpus] if corpus.exists() or corpus != options.OWN_CORPUS else [])
    return read_corpus([*own, shipped_corpus()] if shipped or not own else own)
