"""A bug behind seven conditions. About one program in four meets each, whatever the generator is like."""

# ruff: noqa: SIM102

import re
import zlib


def transform(text: str) -> str:
    instructions = dict.fromkeys(re.sub(r"[%@][\w.]+", "", it) for it in re.findall(r" = (.*)", text))
    keys = {zlib.crc32(it.encode()) % 100 for it in list(instructions)[:30]}
    if 1 in keys:
        if 2 in keys:
            if 3 in keys:
                if 4 in keys and 5 in keys:
                    if 6 in keys and 7 in keys:
                        raise RuntimeError("the lock is open")
    return text
