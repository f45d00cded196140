"""The binary format."""

from difftest.ir.wasm.binary.decoder import decode, function_bodies
from difftest.ir.wasm.binary.encoder import encode

__all__ = ["decode", "encode", "function_bodies"]
