"""Asks an IR's own verifier about a program that difftest cannot judge."""

from pathlib import Path

from difftest.model.errors import InputError, MalformedError
from difftest.model.limits import RUN_LIMITS
from difftest.oracles.mlir.opt import best_reader
from difftest.process.worker import shared_worker

NOBODY_TO_ASK = "output that difftest cannot read, and mlir-opt is not installed to judge it"
_DRIVER = Path(__file__).with_name("second_opinion_driver.py")


def is_beyond_us(program: bytes, suffix: str, complaint: InputError) -> bool | None:
    """Whether a program that difftest refused is valid all the same. None if nobody can tell."""
    accepted = upstream_accepts(program, ".wat" if suffix == ".wast" else suffix)
    # MLIR has far more syntax than difftest reads, so with nobody to ask only a typing error is certain.
    return accepted if isinstance(complaint, MalformedError) else bool(accepted)


def llvm_refuses(text: str) -> bool:
    """LLVM's verifier knows more rules than difftest's, such as those of metadata."""
    return shared_worker(_DRIVER).ask((text.encode(), ".ll"), RUN_LIMITS.engine_seconds).replies == [False]


def upstream_accepts(program: bytes, suffix: str) -> bool | None:
    """wasmtime, LLVM or, if it is installed, mlir-opt. None if there is nobody to ask."""
    if suffix in (".wasm", ".wat", ".ll", ".bc"):
        return shared_worker(_DRIVER).ask((program, suffix), RUN_LIMITS.engine_seconds).replies == [True]
    reader = best_reader() if suffix == ".mlir" else None
    return reader.accepts(program.decode(errors="replace")) if reader else None
