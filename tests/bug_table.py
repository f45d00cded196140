"""Writes docs/bugs.md from the corpus: python -m tests.bug_table"""

from itertools import groupby

from difftest.corpus.entries import read_corpus, shipped_corpus
from tests.feature_table import PAGE as FEATURES_PAGE

PAGE = FEATURES_PAGE.with_name("bugs.md")
HEAD = """# Bugs found

These are the reproducers in [the corpus](corpus.md) that difftest's own campaigns found, and that show on
the release that each names. A later patch release may fix some. The models that wrote difftest judged each
against its IR's specification. They grouped them by how they fail, without debugging the tool, so two rows
may still be one bug. None is claimed to be new, or to have been reported upstream. `python -m
tests.bug_table` writes this page.
"""
TITLES = {
    "binaryen": "Binaryen",
    "jsc": "JavaScriptCore",
    "llvm": "LLVM's tools",
    "llvmlite": "LLVM, through llvmlite",
    "mlir": "MLIR",
    "wasmer": "Wasmer",
    "xdsl": "xDSL",
}


def page():
    entries = [
        it for it in read_corpus([shipped_corpus()]) if "difftest" in it.header.origin and not it.header.fixed
    ]
    tools = {
        TITLES.get(folder, folder): _rows(group)
        for folder, group in groupby(entries, lambda it: it.path.parent.name)
    }
    counts = "".join(f"| {tool} | {len(rows)} |\n" for tool, rows in tools.items())
    sections = (
        f"\n## {tool}\n\n| Cause | Cases |\n|---|---|\n{''.join(rows)}" for tool, rows in tools.items()
    )
    return f"{HEAD}\n| Tool | Causes |\n|---|---|\n{counts}{''.join(sections)}"


def _rows(entries):
    causes = {}
    for entry in entries:
        causes.setdefault(entry.header.cause or entry.header.description, []).append(entry)
    return [f"| {_cell(cause)} | {', '.join(map(_link, cases))} |\n" for cause, cases in causes.items()]


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|").replace("<", "\\<")


def _link(entry):
    return f"[{entry.path.stem}](../corpus/{entry.name})"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
