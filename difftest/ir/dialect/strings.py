"""MLIR's string literals. They hold any bytes, which we keep in `str` with surrogate escapes."""

import re

BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")
_NEEDS_ESCAPE = re.compile(rb"[^ !#-\[\]-~]")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)", re.DOTALL)
_SHORT_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def quote(text: str) -> str:
    return '"' + _NEEDS_ESCAPE.sub(lambda found: b"\\%02X" % found[0][0], to_bytes(text)).decode() + '"'


def quote_if_needed(name: str) -> str:
    return name if BARE_NAME.fullmatch(name) else quote(name)


def unquote(literal: str) -> str:
    """Raises ValueError for an unknown escape."""
    return from_bytes(_ESCAPE.sub(_unescaped, to_bytes(literal[1:-1])))


def _unescaped(found: re.Match[bytes]) -> bytes:
    return _SHORT_ESCAPES.get(found[1]) or bytes.fromhex(found[1].decode())
