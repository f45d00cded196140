"""The JSON files that difftest stores, as typed records. docs/formats.md describes them."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from difftest.model.errors import MalformedError
from difftest.process.files import write_atomically
from difftest.routes.case_files import read_bytes, reading, text_of

FORMAT = 1
Record = TypeVar("Record")


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise MalformedError(error.msg, f"{error.lineno}:{error.colno}") from None


def as_record(document: object, type_: type[Record]) -> Record:
    try:
        return msgspec.convert(document, type_, dec_hook=_counter)
    except msgspec.ValidationError as error:
        raise MalformedError(str(error)) from None


def _counter(_: type, counts: object) -> Counter[str]:
    return Counter(msgspec.convert(counts, dict[str, int]))


def as_document(record: object) -> dict[str, Any]:
    document: dict[str, Any] = msgspec.to_builtins(record)
    return document


def read_record(path: Path, type_: type[Record]) -> Record:
    """Keys that the type lacks are ignored."""
    with reading(path):
        document = parse_json(text_of(read_bytes(path)))
        if not isinstance(document, dict) or not isinstance(document.get("format"), int):
            raise MalformedError("this is not one of difftest's files: it has no format number")
        if document["format"] > FORMAT:
            raise MalformedError(
                f"format {document['format']} needs a newer difftest; this one reads {FORMAT}"
            )
        return as_record(document, type_)


def write_document(path: Path, document: dict[str, Any]) -> None:
    write_atomically(path, json.dumps({"format": FORMAT} | document, indent=1) + "\n")
