"""A project's defaults: `[tool.difftest]` in the nearest pyproject.toml."""

import tomllib
from pathlib import Path
from typing import Any

from difftest.corpus.entries import known_folder
from difftest.model.errors import MalformedError
from difftest.routes.case_files import read_bytes, reading, text_of

COMMANDS = ("fuzz", "corpus", "triage")  # the others work on files that the user names, and take no defaults

_PARAMETERS = {
    "oracle": "oracles",
    "transform": "transforms",
    "max-findings": "max_findings",
    "from": "sources",
}
_REPEATED = ("ir", "oracle", "transform", "known", "instrument", "from")
_JOINED = ("via", "features")
_SINGLE = ("time", "cases", "max-findings", "seed", "jobs", "out", "shard", "cluster", "corpus", "flavor")
_SWITCHES = ("guided",)
_PATHS = ("from", "out", "corpus")


def project_defaults() -> dict[str, Any]:
    """By command and parameter, as Typer wants them."""
    files = (folder / "pyproject.toml" for folder in (Path.cwd(), *Path.cwd().parents))
    path = next(filter(Path.is_file, files), None)
    if path is None:
        return {}
    with reading(path):
        values = {
            _PARAMETERS.get(key, key): _value(key, value, path.parent)
            for key, value in _table_in(path).items()
        }
    where = {name: values[name] for name in values.keys() & {"corpus"}}
    checked = {
        name: values[name] for name in values.keys() & {"oracles", "transforms", "flavor", "via", "jobs"}
    }
    return {
        "fuzz": values,
        "triage": where,
        "corpus": {"add": where, "list": where, "check": where | checked},
    }


def _table_in(path: Path) -> dict[str, object]:
    try:
        tools = tomllib.loads(text_of(read_bytes(path))).get("tool")
    except tomllib.TOMLDecodeError as error:
        raise MalformedError(str(error)) from None
    table = tools.get("difftest", {}) if isinstance(tools, dict) else {}
    if not isinstance(table, dict):
        raise MalformedError("tool.difftest must be a table")
    return {key.replace("_", "-"): value for key, value in table.items()}


def _value(key: str, value: object, project: Path) -> bool | str | list[str]:
    if key not in (keys := _REPEATED + _JOINED + _SINGLE + _SWITCHES):
        raise MalformedError(f"[tool.difftest] has no key {key!r}; choose from {', '.join(sorted(keys))}")
    if key in _SWITCHES:
        if not isinstance(value, bool):
            raise MalformedError(f"in [tool.difftest], {key} must be true or false")
        return value
    items = value if isinstance(value, list) and key not in _SINGLE else [value]
    if not all(type(item) in (str, int) for item in items):
        wanted = "a string or a whole number" if key in _SINGLE else "a string or a list of strings"
        raise MalformedError(f"in [tool.difftest], {key} must be {wanted}")
    if key == "known":
        return [str(known_folder(str(item), project)) for item in items]
    texts = [str(project / str(item) if key in _PATHS else item) for item in items]
    return texts if key in _REPEATED else ",".join(texts)
