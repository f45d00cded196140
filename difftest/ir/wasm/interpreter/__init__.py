"""The reference interpreter: each function is translated once into register steps, which one loop runs."""

from difftest.ir.wasm.interpreter.running import execute, interpret, trace

__all__ = ["execute", "interpret", "trace"]
