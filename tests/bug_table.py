"""Writes docs/bugs.md from the corpus: python -m tests.bug_table"""

from itertools import groupby

from difftest.corpus.entries import read_corpus, shipped_corpus
from tests.feature_table import PAGE as FEATURES_PAGE

PAGE = FEATURES_PAGE.with_name("bugs.md")
HEAD = """# Bugs found

These are the reproducers in [the corpus](corpus.md) that difftest's own campaigns found, and that no known
release fixes. The models that wrote difftest judged each against its IR's specification. Some share a cause.
None is claimed to be new, or to have been reported upstream. `python -m tests.bug_table` writes this page.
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
    sections = [
        f"\n## {TITLES.get(folder, folder)}\n\n| Case | What is wrong |\n|---|---|\n"
        + "".join(map(_row, group))
        for folder, group in groupby(entries, lambda entry: entry.path.parent.name)
    ]
    return HEAD + "".join(sections)


def _row(entry):
    text = " ".join(entry.header.description.split()).replace("|", "\\|").replace("<", "\\<")
    return f"| [{entry.path.stem}](../corpus/{entry.name}) | {text} |\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
