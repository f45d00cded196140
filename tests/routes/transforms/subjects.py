"""Functions under test, by name."""

import ctypes
import os
import sys

from difftest import UnsupportedError
from difftest.ir import wasm


def keeps(module):
    print("a function may print, and has no input to wait for", sys.stdin.read())
    return module


def forgets_to_return(module):
    wasm.rewrite_module(wasm.Rewriter(), module)


def unsigns(text: str):
    return text.replace("shr_s", "shr_u")


def raises(module: wasm.Module):
    return {}["rule"]


def recurses(module):
    return recurses(module)


def declines(module):
    raise UnsupportedError("shifts")


def exits(module):
    os._exit(3)


def segfaults(module):
    ctypes.string_at(0)


def spins(module):
    while True:
        pass
