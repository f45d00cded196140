"""Collects a corpus as one test per case. Every pytest run loads this file, so it imports the rest late."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from difftest.routes.transforms import Transform

_CORPORA = pytest.StashKey[list[Path]]()
_TRANSFORMS = pytest.StashKey["tuple[Transform, ...]"]()
_SETTINGS = {
    "corpus": ("DIR", "a corpus to collect; `shipped` is the one that comes with difftest"),
    "oracle": ("SPEC", "an oracle to replay the corpus on"),
    "transform": ("CMD", "a command or a function to put the corpus through"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, (metavar, help_) in _SETTINGS.items():
        parser.getgroup("difftest").addoption(
            f"--difftest-{name}", action="append", metavar=metavar, help=help_
        )
        parser.addini(f"difftest_{name}", f"{help_}; one a line", type="linelist")


def _setting(config: pytest.Config, name: str) -> tuple[str, ...]:
    return tuple(config.getoption(f"difftest_{name}") or config.getini(f"difftest_{name}"))


def _transforms(config: pytest.Config) -> "tuple[Transform, ...]":
    """Kept for the whole run, with what they learn of their tools."""
    from difftest.routes.transforms import parse_transform

    if _TRANSFORMS not in config.stash:
        config.stash[_TRANSFORMS] = tuple(map(parse_transform, _setting(config, "transform")))
    return config.stash[_TRANSFORMS]


def pytest_configure(config: pytest.Config) -> None:
    is_typed = bool(config.getoption("difftest_corpus"))
    base = config.invocation_params.dir if is_typed else config.rootpath
    corpora = config.stash[_CORPORA] = [_corpus_at(base, text) for text in _setting(config, "corpus")]
    if is_typed or config.args_source is not pytest.Config.ArgsSource.ARGS:
        collected = [(config.invocation_params.dir / arg).resolve() for arg in config.args]
        config.args += [str(path) for path in corpora if not any(map(path.is_relative_to, collected))]


def _corpus_at(base: Path, text: str) -> Path:
    if text == "shipped":
        from difftest.corpus.entries import shipped_corpus

        return shipped_corpus().resolve()
    if not (base / text).is_dir():
        raise pytest.UsageError(f"difftest: the corpus {base / text} is not a folder")
    return (base / text).resolve()


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if not any(file_path.resolve().is_relative_to(corpus) for corpus in parent.config.stash[_CORPORA]):
        return None
    from difftest.corpus.entries import is_case_file

    return CaseFile.from_parent(parent, path=file_path) if is_case_file(file_path) else None


class CaseFile(pytest.File):
    def collect(self) -> list[pytest.Item]:
        return [CaseItem.from_parent(self, name=self.path.stem)]


class CaseItem(pytest.Item):
    def runtest(self) -> None:
        from difftest.corpus.checking import Check, Grade, check_entry
        from difftest.corpus.entries import read_entry
        from difftest.model.errors import DifftestError
        from difftest.routes.specs import OracleSpec

        try:
            oracles = tuple(map(OracleSpec.named, _setting(self.config, "oracle")))
            check = Check(oracles, transforms=_transforms(self.config))
            marks = check_entry(read_entry(self.path), check).values()
        except DifftestError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        details = {grade: "\n".join(it.detail for it in marks if it.grade is grade) for grade in Grade}
        if details[Grade.FAIL]:
            pytest.fail(details[Grade.FAIL], pytrace=False)
        if details[Grade.KNOWN]:
            pytest.xfail(details[Grade.KNOWN])
        if all(mark.grade is Grade.SKIPPED for mark in marks):
            pytest.skip(details[Grade.SKIPPED])
        if any(mark.grade is Grade.FIXED for mark in marks):
            self.warn(pytest.PytestWarning("now fixed; name the release in a `fixed:` comment"))

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.name
