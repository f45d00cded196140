"""Bitcode, by way of llvmlite."""

from pathlib import Path

from difftest.model.errors import MalformedError
from difftest.process.worker import shared_worker

_DRIVER = Path(__file__).with_name("bitcode_driver.py")
_CPU_SECONDS = 60.0


def bitcode_to_text(data: bytes) -> str:
    return str(_convert(data, "LLVM cannot read this bitcode"))


def text_to_bitcode(text: str) -> bytes:
    data = _convert(text, "LLVM cannot read this module")
    assert isinstance(data, bytes)
    return data


def _convert(request: str | bytes, failure: str) -> object:
    answer = shared_worker(_DRIVER).ask(request, _CPU_SECONDS)
    if answer.death:
        raise MalformedError(f"{failure}: it ended with {answer.death.reason}")
    [(has_worked, reply)] = answer.replies
    if not has_worked:
        raise MalformedError(f"{failure}: {' '.join(reply.split())}")
    return reply
