"""What a guided campaign leaves in its folder: its inputs, and how much code they reached."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Self

from difftest.findings.reach import Reach, merged_reach
from difftest.findings.records import read_record, write_document
from difftest.model.errors import MalformedError

INPUTS_FILE = "inputs.json"
MOST_INPUTS = 2000


@dataclass(frozen=True)
class Guidance:
    inputs: list[bytes] = field(default_factory=list)  # in the order in which to replay them
    # The rest are of the latest guided run, since code may have changed before it.
    replayed: int = 0
    branches: dict[str, int] = field(default_factory=dict)  # how many were reached, by package or engine
    reach: dict[str, Reach] = field(default_factory=dict)  # by engine

    @classmethod
    def merged(cls, parts: Sequence["Guidance"]) -> Self:
        names = dict.fromkeys(name for part in parts for name in part.branches)
        most = {name: max(part.branches.get(name, 0) for part in parts) for name in names}
        reach = merged_reach(part.reach for part in parts)
        most |= {name: it.count for name, it in reach.items() if it.count}
        return cls(in_turns(part.inputs for part in parts), sum(part.replayed for part in parts), most, reach)

    def __bool__(self) -> bool:
        return bool(self.inputs or self.branches)

    def record(self) -> dict[str, Any]:
        return {"inputs": len(self.inputs), "replayed": self.replayed, "branches": self.branches}

    def write_inputs(self, folder: Path) -> None:
        if self.inputs:
            write_document(folder / INPUTS_FILE, {"inputs": [data.hex() for data in self.inputs]})
        else:
            (folder / INPUTS_FILE).unlink(missing_ok=True)


@dataclass(frozen=True)
class _StoredInputs:
    inputs: list[str]


def read_inputs(folder: Path) -> list[bytes]:
    path = folder / INPUTS_FILE
    if not path.exists():
        return []
    try:
        return [bytes.fromhex(text) for text in read_record(path, _StoredInputs).inputs]
    except ValueError:
        raise MalformedError("its `inputs` must be a list of strings in hex", file=str(path)) from None


def in_turns(lists: Iterable[Sequence[bytes]]) -> list[bytes]:
    """The first of each list, then the second of each, and so on, as far as there is room."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))[:MOST_INPUTS]
