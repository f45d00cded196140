"""POSIX's file descriptors, on the same files as the streams. The flags have Linux's values."""

from functools import partial

from difftest.ir.libc.arguments import Arguments
from difftest.ir.libc.context import EACCES, EINVAL, ENOENT, EOF, Context
from difftest.ir.libc.files import failure, open_path, read_memory, seek
from difftest.ir.libc.printing import write_memory
from difftest.ir.libc.streams import Streams, stream_numbered
from difftest.ir.libc.table import models
from difftest.ir.machine.pointers import Scalar
from difftest.model.errors import UnsupportedError

_emulated = partial(models, native=False)  # a real process would reach real files

_WRITE_ONLY, _READ_WRITE, _CREATE, _EXCLUSIVE, _TRUNCATE, _APPEND = 1, 2, 0x40, 0x80, 0x200, 0x400
_CLOSE_ON_EXEC = 0x80000
_KNOWN_FLAGS = _WRITE_ONLY | _READ_WRITE | _CREATE | _EXCLUSIVE | _TRUNCATE | _APPEND | _CLOSE_ON_EXEC
_MAY_EXECUTE, _EVERY_PERMISSION = 1, 7


@_emulated("open open64", "i pi...")
def _open(libc: Context, path: Scalar, flags: int, permissions: Arguments | None = None) -> int:
    if flags & ~_KNOWN_FLAGS:
        raise UnsupportedError("opening a file with such flags")
    stream = open_path(
        libc,
        libc.read_string(path),
        creates=bool(flags & _CREATE),
        must_be_new=bool(flags & _CREATE and flags & _EXCLUSIVE),
        truncates=bool(flags & _TRUNCATE),
        mode=("a" if flags & _APPEND else "w") + "+" * bool(flags & _READ_WRITE)
        if flags & (_WRITE_ONLY | _READ_WRITE)
        else "r",
    )
    if stream is None:
        return EOF
    stream.position = 0  # even to append
    return stream.descriptor


_emulated("creat creat64", "i pi")(lambda libc, path, _: _open(libc, path, _WRITE_ONLY | _CREATE | _TRUNCATE))
_emulated("fdopen", "p ip")(lambda libc, descriptor, mode: stream_numbered(libc, descriptor).pointer)


@_emulated("close", "i i")
def _close(libc: Context, descriptor: int) -> int:
    libc.state(Streams).close(stream_numbered(libc, descriptor))
    return 0


@_emulated("access", "i pi")
def _access(libc: Context, path: Scalar, wanted: int) -> int:
    libc.change_hidden_state()
    exists = libc.read_string(path) in libc.state(Streams).files
    if wanted & ~_EVERY_PERMISSION:
        return failure(libc, EINVAL)
    return failure(libc, ENOENT) if not exists else failure(libc, EACCES) if wanted & _MAY_EXECUTE else 0


@_emulated("read", "z ipz")
def _read(libc: Context, descriptor: int, buffer: Scalar, size: int) -> int:
    stream = stream_numbered(libc, descriptor)
    return read_memory(libc, stream, buffer, size) if stream.allows(write=False) else EOF


@_emulated("write", "z ipz")
def _write(libc: Context, descriptor: int, data: Scalar, size: int) -> int:
    return size if write_memory(libc, stream_numbered(libc, descriptor), data, size) else EOF


@_emulated("lseek lseek64", "l ili")
def _lseek(libc: Context, descriptor: int, offset: int, whence: int) -> int:
    stream = stream_numbered(libc, descriptor)
    return seek(libc, stream, offset, whence) or stream.position
