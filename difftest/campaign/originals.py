"""The programs to mutate. Users' files are only listed at the start, and each is read when it is picked."""

import contextlib
import functools
import json
import math
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from difftest.campaign.seed_files import Obstacle, SeedFile, passes_asked, seed_file
from difftest.generators.mutation.mutants import Original
from difftest.ir.language import IR_OF_SUFFIX
from difftest.model.choices import Choices, SeededChoices
from difftest.model.errors import InputError, TooLargeError, UnsupportedError, UsageError
from difftest.model.limits import MEBIBYTE
from difftest.routes.case_files import read_bytes, reading

MOST_FILE_BYTES = 8 * MEBIBYTE
MOST_FILES_SURVEYED = 40
_MOST_NAMED_KINDS = 64  # of files that are in no folder of their own
_PARTS_SURVEYED = 8  # of one file
_MOST_PICKS, _MOST_PICKS_WANTED = 50, 25
_FILES_ASKED = 5  # of a kind, for the passes that it is about
_FAVOUR = 3
_SHARE_SPLICED = 0.2
_NOTHING = "--from names no program that this campaign can use"

Note = Callable[[str], object]
_delivered: dict[str, bytes] = {}  # by path, in a worker on another machine


class _File(NamedTuple):
    name: str  # as the user would write it
    path: str
    kind: str
    weight: int


@dataclass(frozen=True)
class Originals:
    """It is small, since it goes to a worker with each batch of cases."""

    listing: bytes = field(repr=False)
    irs: tuple[str, ...]
    last_resort: Original | None = None  # one that the survey found usable

    @property
    def kinds(self) -> Mapping[str, int]:
        """With their weights. A kind is a folder, or one of a few files."""
        return {kind: sum(it.weight for it in files) for kind, files in _by_kind(self.listing).items()}

    def kinds_favouring(self, passes: Collection[str]) -> Mapping[str, int]:
        """Those whose files mostly ask for one of these passes outweigh all others."""
        kinds = self.kinds
        if not passes or len(kinds) == 1:
            return kinds

        def names_one(file: _File) -> bool:
            try:
                text = _contents(file).decode(errors="replace")
            except InputError:
                return False
            return not passes_asked(text, _suffix(file)).isdisjoint(passes)

        asked = {kind: _sample(files, _FILES_ASKED) for kind, files in _by_kind(self.listing).items()}
        named = [kind for kind, files in asked.items() if 2 * sum(map(names_one, files)) > len(files)]
        factor = 1 + _FAVOUR * sum(kinds.values()) // (sum(kinds[it] for it in named) or 1)
        return {kind: weight * (factor if kind in named else 1) for kind, weight in kinds.items()}

    def pick(
        self,
        choices: Choices,
        obstacle: Obstacle,
        kinds: Mapping[str, int] | None = None,
        is_wanted: Callable[[Original], bool] = lambda _: True,
    ) -> Original:
        """One that has no obstacle, and that is wanted if such a one is soon found."""
        by_kind, weighted = _by_kind(self.listing), [*(kinds or self.kinds).items()]
        verdicts: dict[Original, bool] = {}
        for turn in range(_MOST_PICKS):
            files = by_kind[choices.weighted(weighted)]
            file = choices.weighted([(it, it.weight) for it in files])
            try:
                found = _unhindered(file, None, choices, obstacle)
                if turn < _MOST_PICKS_WANTED and found not in verdicts:
                    verdicts[found] = is_wanted(found)
                if turn < _MOST_PICKS_WANTED and not verdicts[found]:
                    continue
                found.study()
            except (InputError, UnsupportedError):
                continue
            if found.ir == "llvm" and choices.chance(_SHARE_SPLICED):
                found = replace(found, donor=_donor(choices.pick((file, choices.pick(files))), choices))
            return found
        if self.last_resort is None:
            raise UsageError(_NOTHING)
        return self.last_resort

    def surveyed(self, obstacle: Obstacle, note: Note) -> "Originals":
        """Tries a few files, and more only until one is usable. `note` is told which are not, and why."""
        files = _files(self.listing)
        is_few = len(files) <= MOST_FILES_SURVEYED
        usable: list[Original] = []
        skipped: dict[_File, InputError] = {}
        for file in files if is_few else _sample(files, len(files)):
            if usable and len(usable) + len(skipped) >= MOST_FILES_SURVEYED:
                break
            try:
                usable.append(_surveyed(file, obstacle))
            except InputError as error:
                skipped[file] = error
        for line in (
            map(str, skipped.values()) if is_few else _summary(skipped.values(), len(usable), len(files))
        ):
            note(line)
        if not usable:
            raise UsageError(_NOTHING)
        return replace(_listed([it for it in files if it not in skipped]), last_resort=usable[0])

    def parcel(self) -> dict[str, bytes]:
        """The files' contents, for `deliver` on another machine."""
        contents = {}
        for file in _files(self.listing):
            with contextlib.suppress(InputError):  # there too, it will not be picked
                contents[file.path] = zlib.compress(_contents(file), 1)
        return contents


def deliver(parcel: Mapping[str, bytes]) -> None:
    _delivered.update(parcel)
    _opened.cache_clear()


def find_originals(paths: Sequence[Path], irs: Sequence[str], note: Note) -> Originals:
    """A folder stands for the programs in it, at any depth, that are in the IRs asked for."""
    found: dict[str, _File] = {}
    for root in paths:
        files = list(_files_in(root, irs, note))
        is_few = sum(root in (file, file.parent) for file in files) * len(paths) <= _MOST_NAMED_KINDS
        for file in files:
            first, *deeper = file.relative_to(root).parts or (file.name,)
            size = file.stat().st_size if file.exists() else 0
            name, kind = (
                os.fsencode(it).decode(errors="replace") for it in (file, first if deeper or is_few else root)
            )
            # A larger file has more programs, but they are more alike.
            weight = 1 + math.isqrt(min(size, MOST_FILE_BYTES) >> 8)
            found.setdefault(path := str(file.absolute()), _File(name, path, kind, weight))
    if not found:
        raise UsageError(_NOTHING)
    _opened.cache_clear()
    return _listed(list(found.values()))


def _files_in(path: Path, irs: Sequence[str], note: Note) -> Iterator[Path]:
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder")
    wanted = [suffix for suffix, ir in IR_OF_SUFFIX.items() if ir in irs or not irs]
    if not path.is_dir():
        if path.suffix.lower() in wanted:
            yield path
        else:
            note(f"{path}: the name must end in {', '.join(wanted)}")
        return
    for folder, folders, names in os.walk(path, onerror=lambda it: note(f"{it.filename}: {it.strerror}")):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in wanted)


def _listed(files: Sequence[_File]) -> Originals:
    irs = dict.fromkeys(IR_OF_SUFFIX[_suffix(it)] for it in files)
    return Originals(zlib.compress(json.dumps(files).encode()), tuple(irs))


def _suffix(file: _File) -> str:
    return Path(file.path).suffix.lower()


@functools.lru_cache(maxsize=4)
def _files(listing: bytes) -> list[_File]:
    return [_File(*fields) for fields in json.loads(zlib.decompress(listing))]


@functools.lru_cache(maxsize=4)
def _by_kind(listing: bytes) -> dict[str, list[_File]]:
    kinds = defaultdict(list)
    for file in _files(listing):
        kinds[file.kind].append(file)
    return dict(kinds)


def _sample(files: Sequence[_File], count: int) -> list[_File]:
    return SeededChoices("files").sample(files, count)


def _contents(file: _File) -> bytes:
    if file.path in _delivered:
        return zlib.decompress(_delivered[file.path])
    with reading(Path(file.name)):
        if Path(file.path).stat().st_size > MOST_FILE_BYTES:
            raise TooLargeError(f"--from takes files of at most {MOST_FILE_BYTES // MEBIBYTE} MiB")
        return read_bytes(Path(file.path))


@functools.lru_cache(maxsize=64)
def _opened(file: _File) -> SeedFile:
    return seed_file(file.name, _contents(file), _suffix(file))


def _unhindered(file: _File, part: int | None, choices: Choices, obstacle: Obstacle) -> Original:
    """Raises InputError or UnsupportedError."""
    opened = _opened(file)
    found = opened.original(choices.below(opened.count) if part is None else part, choices, obstacle)
    if why := obstacle(found):
        raise InputError(why)
    return found


def _usable(file: _File, part: int, choices: Choices, obstacle: Obstacle) -> Original:
    (found := _unhindered(file, part, choices, obstacle)).study()
    return found


def _donor(file: _File, choices: Choices) -> Original | None:
    try:
        opened = _opened(file)
        found = opened.original(choices.below(opened.count), choices, lambda _: "")
    except (InputError, UnsupportedError):
        return None
    return found if found.ir == "llvm" else None


def _surveyed(file: _File, obstacle: Obstacle) -> Original:
    """Raises InputError, for the last part that it tried."""
    choices = SeededChoices("survey")
    try:
        with reading(Path(file.name)):
            *others, last = choices.sample(range(_opened(file).count), _PARTS_SURVEYED)
            for part in others:
                with contextlib.suppress(InputError, UnsupportedError):
                    return _usable(file, part, choices, obstacle)
            return _usable(file, last, choices, obstacle)
    except UnsupportedError as error:
        raise InputError(f"unsupported: {error.construct}", file=file.name) from None


def _summary(errors: Collection[InputError], usable: int, total: int) -> Iterator[str]:
    causes = Counter("it cannot be read" if it.place else it.cause for it in errors)
    if errors:
        commonest = "; ".join(f"{cause} ({count})" for cause, count in causes.most_common(3))
        yield f"{len(errors)} of the first {len(errors) + usable} files tried, of {total:,}: {commonest}"
