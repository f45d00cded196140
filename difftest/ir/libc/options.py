"""getopt, as POSIX has it: options end at the first word that is none."""

from functools import partial

from difftest.ir.libc.context import Context
from difftest.ir.libc.table import models, variable
from difftest.ir.machine.pointers import Pointer, Scalar


def _integer(first: int, libc: Context) -> Pointer:
    libc.store(place := libc.record(0), first, libc.int_bits)
    return place


for _name, _first in (("optind", 1), ("opterr", 1), ("optopt", ord("?")), ("optarg", 0)):
    variable(_name, partial(_integer, _first), native=False)


class _Progress:
    def __init__(self, libc: Context) -> None:
        self.letters_read = 0  # of the word that optind names


@models("getopt __posix_getopt", "i ipp", native=False)
def _getopt(libc: Context, count: int, words: Scalar, options: Scalar) -> int:
    optind, optopt, optarg = (libc.variable(name) or 0 for name in ("optind", "optopt", "optarg"))
    index, progress = max(libc.load(optind, libc.int_bits), 1), libc.state(_Progress)
    word = libc.read_string(libc.load_pointer(words, index)) if index < count else b""
    if word == b"--" or not word.startswith(b"-") or len(word) <= progress.letters_read + 1:
        libc.store(optind, index + (word == b"--"), libc.int_bits)
        return -1
    known, rest = libc.read_string(options), progress.letters_read + 2
    result = letter = word[rest - 1]
    argument: Scalar = 0
    if letter == ord(":") or letter not in known:
        result = ord("?")
    elif bytes([letter]) + b":" in known:
        if rest < len(word):
            argument, rest = libc.at(libc.load_pointer(words, index), rest), len(word)
        elif index + 1 < count:
            argument = libc.load_pointer(words, index := index + 1)
        else:
            result = ord(":" if known.startswith(b":") else "?")
    progress.letters_read = rest - 1 if rest < len(word) else 0
    libc.store(optind, index + (not progress.letters_read), libc.int_bits)
    libc.store(optopt, letter, libc.int_bits)
    libc.store_pointer(optarg, argument)
    return result
