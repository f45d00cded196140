"""A bug behind four conditions: about one program in four meets each outer one, and one in 32 the last."""

# ruff: noqa: SIM102

import re
import zlib


def transform(text: str) -> str:
    instructions = dict.fromkeys(re.sub(r"[%@][\w.]+", "", it) for it in re.findall(r" = (.*)", text))
    keys = {zlib.crc32(it.encode()) % 100 for it in list(instructions)[:30]}
    if 1 in keys:
        if 2 in keys:
            if 3 in keys:
                if zlib.crc32(text.encode()) % 32 == 0:
                    raise RuntimeError("the lock is open")
    return text
