"""Names and strings as LLVM's text writes them."""

import re

_BARE_NAME = re.compile(r"[A-Za-z$._][A-Za-z$._0-9]*")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_SPELLING = tuple(
    chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in range(256)
)


def spell_string(data: bytes) -> str:
    return '"' + "".join([_SPELLING[byte] for byte in data]) + '"'


def spell_text(text: str) -> str:
    return spell_string(text.encode(errors="surrogateescape"))


def spell_name(name: str) -> str:
    """What follows `%` or `@`."""
    return name if _BARE_NAME.fullmatch(name) else spell_text(name)


def read_string(quoted: str) -> bytes:
    raw = quoted[1:-1].encode(errors="surrogateescape")
    return _ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), raw)


def read_name(spelled: str) -> str:
    return read_string(spelled).decode(errors="surrogateescape") if spelled.startswith('"') else spelled
