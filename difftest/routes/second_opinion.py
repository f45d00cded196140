"""Asks an IR's own verifier about output that difftest refuses, so that our gaps are never findings."""

import shutil
import tempfile
from pathlib import Path

from difftest.ir.language import IR_OF_SUFFIX
from difftest.model.errors import InputError, MalformedError
from difftest.model.limits import Limits
from difftest.process.commands import run_command
from difftest.process.worker import shared_worker

_DRIVER = Path(__file__).with_name("second_opinion_driver.py")


def is_accepted_upstream(program: bytes, suffix: str, our_error: InputError, limits: Limits) -> bool:
    if IR_OF_SUFFIX[suffix] != "dialect":
        return shared_worker(_DRIVER).ask((program, suffix), limits.engine_seconds).replies == [True]
    mlir_opt = shutil.which("mlir-opt-22") or shutil.which("mlir-opt")
    if mlir_opt is None:
        # MLIR has far more syntax than difftest reads, so without it only a typing error is certain.
        return isinstance(our_error, MalformedError)
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        file.write(program)
        file.flush()
        words = [mlir_opt, "--allow-unregistered-dialect", file.name]
        return run_command(words, limits.engine_seconds).exit_status == 0
