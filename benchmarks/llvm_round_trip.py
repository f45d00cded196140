"""Counts the .ll files that LLVM reads alike before and after difftest has read and printed them.

Needs LLVM 22's `opt` on PATH.
"""

import argparse
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

from difftest.ir import llvm
from difftest.model.errors import InputError, UnsupportedError

_NOT_COMPARED = re.compile(r"^(;|attributes |source_filename|declare .*@llvm\.).*| +; preds.*", re.MULTILINE)


def as_llvm_reads(text: str) -> list[str] | None:
    """Without names or debug information. None if LLVM refuses it."""
    command = ["opt", "-S", "-strip-debug", "-passes=strip"]
    done = subprocess.run(command, input=text, capture_output=True, errors="surrogateescape", check=False)
    if done.returncode:
        return None
    groups = dict(re.findall(r"^attributes (#\d+) = (.*)", done.stdout, re.MULTILINE))
    plain = re.sub(r"#\d+", lambda found: groups.get(found[0], found[0]), _NOT_COMPARED.sub("", done.stdout))
    lines = list(filter(None, re.sub(r'@"(\d+)"', r"@\1", plain).splitlines()))
    return sorted(lines, key=lambda line: line if line.startswith("declare") else "")


def outcome(text: str) -> str | None:
    if not re.search(r'^target (triple|datalayout) *= *"[^"]', text, re.MULTILINE):
        text = f'target datalayout = "{llvm.Module().target.data_layout}"\n' + text
    if "vscale x" in text or (expected := as_llvm_reads(text)) is None:
        return None
    try:
        module = llvm.parse_module(text)
        llvm.verify(module)
    except UnsupportedError:
        return "unsupported"
    except InputError:
        return "called invalid"
    actual = as_llvm_reads(llvm.format_module(module))
    return "same" if actual == expected else "print refused" if actual is None else "different"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    files = sorted(args.folder.rglob("*.ll"))
    counts: Counter[str] = Counter()
    for file in random.Random(args.seed).sample(files, min(args.count, len(files))):
        if result := outcome(file.read_text(encoding="utf-8", errors="surrogateescape")):
            counts[result] += 1
            if result != "same":
                print(f"{result}: {file}")
    print(f"{counts.total()} files: {dict(counts)}")


if __name__ == "__main__":
    main()
