"""Turns bitcode into text and back. It runs in a worker, since LLVM may abort on a damaged file."""

from collections.abc import Iterator

import llvmlite.binding as llvm


def run(request: str | bytes) -> Iterator[tuple[bool, str | bytes]]:
    """Yields whether it worked, and the other form or LLVM's message."""
    context = llvm.create_context()
    try:
        if isinstance(request, bytes):
            yield True, str(llvm.parse_bitcode(request, context))
        else:
            yield True, llvm.parse_assembly(request, context).as_bitcode()
    except (RuntimeError, UnicodeDecodeError) as error:
        yield False, str(error)
