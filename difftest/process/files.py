"""Writing files so that a kill or a full disk leaves either the old one or the new one."""

import os
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)  # the caller knows nothing of the partial file
        raise
    finally:
        partial.unlink(missing_ok=True)
