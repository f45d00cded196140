"""A corpus, and the result of checking it, as tables or as JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from rich import box
from rich.table import Table
from rich.text import Text

from difftest.cli.output import console
from difftest.corpus.checking import Grade, Mark
from difftest.corpus.entries import NOT_YET, Entry
from difftest.findings.reports.wording import counted

Rows: TypeAlias = Sequence[tuple[Entry, Mapping[str, Mark]]]

_STYLES = {
    Grade.FAIL: "bold red",
    Grade.KNOWN: "yellow",
    Grade.FIXED: "bold green",
    Grade.PASS: "green",
    Grade.SKIPPED: "dim",
}


def entry_record(entry: Entry) -> dict[str, Any]:
    header = entry.header
    return {
        "name": entry.name,
        "path": str(entry.path),
        "ir": entry.ir,
        "origin": header.origin,
        "fails": [*map(str, header.fails)],
        "fixed": [*map(str, header.fixed), *[NOT_YET] * header.is_open],
        "decision": str(header.decision or ""),
        "description": header.description,
    }


def show_entries(entries: Sequence[Entry]) -> None:
    table = _table("case", "fails", "fixed", "decision", "origin")
    for record in map(entry_record, entries):
        cells = record["name"], *("\n".join(record[key]) for key in ("fails", "fixed"))
        table.add_row(*cells, record["decision"], record["origin"])
    console().print(table, counted(len(entries), "case"))


def check_record(rows: Rows) -> dict[str, Any]:
    cases = [
        entry_record(entry)
        | {"results": {name: {"result": it.grade, "detail": it.detail} for name, it in marks.items()}}
        for entry, marks in rows
    ]
    return {"cases": cases, "totals": _totals(rows)}


def show_check(rows: Rows) -> None:
    screen, totals = console(), _totals(rows)
    table = _table("case", *totals)
    for entry, marks in rows:
        cells = {name: Text(mark.grade.value, _STYLES[mark.grade]) for name, mark in marks.items()}
        table.add_row(entry.name, *(cells.get(name, "") for name in totals))
    screen.print(table)
    for grade in (Grade.SKIPPED, Grade.FAIL):
        for entry, marks in rows:
            for detail in dict.fromkeys(mark.detail for mark in marks.values() if mark.grade is grade):
                screen.print(f"{grade}: {entry.name}: {detail}", style=_STYLES[grade], soft_wrap=True)
    for name, counts in totals.items():
        summary = ", ".join(f"{count} {grade}" for grade, count in counts.items() if count)
        screen.print(f"{name}: {summary}", style="bold")


def _totals(rows: Rows) -> dict[str, dict[str, int]]:
    totals: dict[str, Counter[Grade]] = {}
    for _, marks in rows:
        for name, mark in marks.items():
            totals.setdefault(name, Counter())[mark.grade] += 1
    return {name: {grade.value: counts[grade] for grade in Grade} for name, counts in totals.items()}


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    return table
