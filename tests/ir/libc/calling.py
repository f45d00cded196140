"""Calling the library with no program around it."""

from difftest.ir.libc import FUNCTIONS
from difftest.ir.machine.allocations import Storage


def string(libc, text, size=None):
    """Any bytes after its end are unset."""
    pointer = libc.memory.allocate(size or len(text) + 1, 1, Storage.STACK)
    libc.write_string(pointer, text)
    return pointer


def call(libc, name, *args, extras=()):
    """`extras` are a variadic call's further arguments, each after the letter of its type."""
    row = FUNCTIONS[name]
    params = [libc.types[letter] for letter in (*row.params, *(letter for letter, _ in extras))]
    run = libc.function(name, params, [libc.types[letter] for letter in row.result])
    return run(*args, *(value for _, value in extras))


def formatted(libc, template, *extras):
    buffer = string(libc, b"", 400)
    length = call(libc, "snprintf", buffer, 400, string(libc, template), extras=extras)
    text = libc.memory.read_string(buffer)
    libc.memory.release(buffer.allocation)
    assert length == len(text)
    return text
