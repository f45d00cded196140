"""Opening, reading and moving in streams."""

from functools import partial
from typing import Any

from difftest.ir.libc.context import EEXIST, EINVAL, ENOENT, EOF, ESPIPE, Context
from difftest.ir.libc.heap import realloc
from difftest.ir.libc.streams import STANDARD_STREAMS, File, Stream, Streams, standard_stream, stream_at
from difftest.ir.libc.table import models
from difftest.ir.machine.pointers import Scalar
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

_emulated = partial(models, native=False)  # a real process would reach real files, or the real input


def failure(libc: Context, code: int, result: int = EOF) -> int:
    libc.set_errno(code)
    return result


def _streams(libc: Context) -> Streams:
    libc.change_hidden_state()
    return libc.state(Streams)


@_emulated("fopen fopen64", "p pp")
def _fopen(libc: Context, path: Scalar, mode_text: Scalar) -> Scalar:
    name, mode = libc.read_string(path), libc.read_string(mode_text).decode("latin-1")
    if not mode.startswith(("r", "w", "a")):
        return failure(libc, EINVAL, 0)
    stream = open_path(
        libc, name, mode, creates=mode[0] != "r", must_be_new="x" in mode, truncates=mode[0] == "w"
    )
    return stream.pointer if stream else 0


def open_path(
    libc: Context, name: bytes, mode: str, *, creates: bool, must_be_new: bool, truncates: bool
) -> Stream | None:
    streams = _streams(libc)
    if name.startswith(b"/dev/"):
        return _open_device(streams, name.removeprefix(b"/dev/").decode("latin-1"), mode)
    exists = name in streams.files
    if not name or (must_be_new if exists else not creates):
        libc.set_errno(EEXIST if exists else ENOENT)
        return None
    file = streams.files.setdefault(name, File())
    if truncates:
        file.data.clear()
        file.open_bytes.clear()
    return streams.open(file, mode)


def _open_device(streams: Streams, name: str, mode: str) -> Stream:
    if name not in ("null", *STANDARD_STREAMS):
        raise UnsupportedError("opening a device", name)
    stream = streams.open(File(), mode)
    stream.sink = len if name == "null" else streams.standard(STANDARD_STREAMS.index(name)).sink
    return stream


@_emulated("tmpfile tmpfile64", "p")
def _tmpfile(libc: Context) -> Scalar:
    return _streams(libc).open(File(), "w+").pointer


@_emulated("fclose", "i p")
def _fclose(libc: Context, stream: Scalar) -> int:
    _streams(libc).close(stream_at(libc, stream))
    return 0


@_emulated("remove unlink", "i p")
def _remove(libc: Context, path: Scalar) -> int:
    return 0 if _streams(libc).files.pop(libc.read_string(path), None) else failure(libc, ENOENT)


@_emulated("rename", "i pp")
def _rename(libc: Context, old: Scalar, new: Scalar) -> int:
    files = _streams(libc).files
    if (name := libc.read_string(old)) not in files:
        return failure(libc, ENOENT)
    files[libc.read_string(new)] = files.pop(name)
    return 0


@models("fflush fflush_unlocked flockfile funlockfile ftrylockfile", "i p")
@_emulated("setlinebuf", "i p")
@_emulated("setbuf", "i pp")
@_emulated("setvbuf", "i ppiz")
def _unbuffered(libc: Context, stream: Scalar, *settings: Any) -> int:
    if stream != 0:
        stream_at(libc, stream)
    return 0


models("fileno fileno_unlocked", "i p")(lambda libc, stream: stream_at(libc, stream).descriptor)
models("feof feof_unlocked", "i p")(lambda libc, stream: int(libc.state(Streams).at(stream).is_at_end))
models("ferror ferror_unlocked", "i p")(lambda libc, stream: int(libc.state(Streams).at(stream).has_failed))
_emulated("isatty", "i i")(lambda libc, descriptor: 0)


@models("clearerr clearerr_unlocked", "v p")
def _clearerr(libc: Context, stream: Scalar) -> None:
    stream_at(libc, stream).set_flags(is_at_end=False, has_failed=False)


@_emulated("ftell ftello ftello64", "l p")
def _ftell(libc: Context, pointer: Scalar) -> int:
    stream = libc.state(Streams).at(pointer)
    return failure(libc, ESPIPE) if stream.sink else stream.position - len(stream.pushed_back)


@_emulated("fseek fseeko fseeko64", "i pli")
def _fseek(libc: Context, pointer: Scalar, offset: int, whence: int) -> int:
    return seek(libc, stream_at(libc, pointer), offset, whence)


def seek(libc: Context, stream: Stream, offset: int, whence: int) -> int:
    if stream.sink:
        return failure(libc, ESPIPE)
    origins = (0, _ftell(libc, stream.pointer), len(stream.file.data))
    if whence not in range(len(origins)) or origins[whence] + offset < 0:
        return failure(libc, EINVAL)
    stream.position, stream.pushed_back = origins[whence] + offset, b""
    stream.set_flags(is_at_end=False, has_failed=stream.has_failed)
    return 0


@_emulated("rewind", "v p")
def _rewind(libc: Context, stream: Scalar) -> None:
    _fseek(libc, stream, 0, 0)
    _clearerr(libc, stream)


@_emulated("fgetpos fgetpos64", "i pp")
def _fgetpos(libc: Context, stream: Scalar, position: Scalar) -> int:
    libc.store(position, offset := _ftell(libc, stream), libc.long_bits)
    return min(offset, 0)


@_emulated("fsetpos fsetpos64", "i pp")
def _fsetpos(libc: Context, stream: Scalar, position: Scalar) -> int:
    return _fseek(libc, stream, libc.load_signed(position, libc.long_bits), 0)


def _next_byte(stream: Stream) -> Value:
    data, open_bytes = stream.read_raw(1)
    return open_bytes.get(0, data[0]) if data else EOF


_emulated("getchar getchar_unlocked", "i")(lambda libc: _next_byte(standard_stream(libc, "stdin")))
_emulated("fgetc getc fgetc_unlocked getc_unlocked _IO_getc __uflow", "i p")(
    lambda libc, stream: _next_byte(stream_at(libc, stream))
)


@_emulated("ungetc", "i ip")
def _ungetc(libc: Context, character: int, pointer: Scalar) -> int:
    stream = stream_at(libc, pointer)
    if character == EOF:
        return EOF
    stream.pushed_back = bytes([character & 0xFF]) + stream.pushed_back
    stream.set_flags(is_at_end=False, has_failed=stream.has_failed)
    return character & 0xFF


@_emulated("fgets fgets_unlocked", "p pip")
def _fgets(libc: Context, buffer: Scalar, size: int, stream: Scalar) -> Scalar:
    line = stream_at(libc, stream).read_through(ord("\n"), max(size - 1, 0))
    if not line and size != 1:
        return 0
    libc.write_string(buffer, line)
    return buffer


@_emulated("gets", "p p")
def _gets(libc: Context, buffer: Scalar) -> Scalar:
    if line := standard_stream(libc, "stdin").read_through(ord("\n")):
        libc.write_string(buffer, line.removesuffix(b"\n"))
    return buffer if line else 0


@_emulated("getdelim __getdelim", "z ppip")
def _getdelim(libc: Context, buffer: Scalar, room: Scalar, last: int, stream: Scalar) -> int:
    line, old = stream_at(libc, stream).read_through(last & 0xFF), libc.load_pointer(buffer)
    if old == 0 or libc.load(room, libc.size_bits) <= len(line):
        libc.store_pointer(buffer, realloc(libc, old, len(line) + 1))
        libc.store(room, len(line) + 1, libc.size_bits)
    if line:
        libc.write_string(libc.load_pointer(buffer), line)
    return len(line) or EOF


_emulated("getline", "z ppp")(lambda libc, buffer, room, stream: _getdelim(libc, buffer, room, 10, stream))


@_emulated("fread fread_unlocked", "z pzzp")
def _fread(libc: Context, buffer: Scalar, size: int, count: int, stream: Scalar) -> int:
    return size * count and read_memory(libc, stream_at(libc, stream), buffer, size * count) // size


def read_memory(libc: Context, stream: Stream, buffer: Scalar, size: int) -> int:
    data, open_bytes = stream.read_raw(size)
    libc.memory.write_bytes(buffer, data)
    for offset, byte in open_bytes.items():
        libc.memory.store(libc.at(buffer, offset), byte, 8)
    return len(data)


_emulated("__fgets_chk", "p prip")(lambda libc, buffer, room, *rest: _fgets(libc, buffer, *rest))
_emulated("__fread_chk", "z przzp")(lambda libc, buffer, room, *rest: _fread(libc, buffer, *rest))
