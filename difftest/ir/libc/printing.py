"""Writing to streams, and printf in all its forms."""

from collections.abc import Callable
from typing import Any, TypeVar

from difftest.ir.libc.arguments import Arguments
from difftest.ir.libc.context import EOF, Context, errno_location
from difftest.ir.libc.formatting import Formatter, read_wide
from difftest.ir.libc.heap import allocate
from difftest.ir.libc.streams import Stream, standard_stream, stream_at, stream_numbered
from difftest.ir.libc.strings import error_text, require_room
from difftest.ir.libc.table import Run, models
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.stops import Undefined, Undetermined
from difftest.ir.machine.values import assume
from difftest.ir.numerics.integers import ones
from difftest.model.values import Open, Value, witness

_Run = TypeVar("_Run", bound=Run)


def _printf_like(names: str, params: str, *, native: bool = True) -> Callable[[_Run], _Run]:
    """Models these, and the twins that take a va_list. Both take a template after `params`."""
    twins = [f"__v{name[2:]}" if name.startswith("__") else f"v{name}" for name in names.split()]
    return lambda run: models(twins, f"i {params}pV", native=native)(
        models(names, f"i {params}p...", native=native)(run)
    )


def _print(libc: Context, stream: Stream, template: bytes, arguments: Arguments) -> Value:
    formatter = Formatter(libc, is_compared=stream.is_compared)
    text = formatter.format(template, arguments)
    if not stream.write(text):
        return EOF
    return libc.some(len(text), ones(libc.int_bits - 1) * formatter.has_guessed)


@_printf_like("printf", "")
@models("iprintf __small_printf", "i p...", native=False)
def _printf(libc: Context, template: Scalar, arguments: Arguments) -> Value:
    return _print(libc, standard_stream(libc, "stdout"), libc.read_string(template), arguments)


@_printf_like("fprintf", "p")
@models("fiprintf __small_fprintf", "i pp...", native=False)
def _fprintf(libc: Context, stream: Scalar, template: Scalar, arguments: Arguments) -> Value:
    return _print(libc, stream_at(libc, stream), libc.read_string(template), arguments)


@_printf_like("wprintf", "", native=False)
def _wprintf(libc: Context, template: Scalar, arguments: Arguments) -> Value:
    return _print(libc, standard_stream(libc, "stdout"), read_wide(libc, template).encode(), arguments)


@_printf_like("dprintf", "i", native=False)
def _dprintf(libc: Context, descriptor: int, template: Scalar, arguments: Arguments) -> Value:
    return _print(libc, stream_numbered(libc, descriptor), libc.read_string(template), arguments)


@_printf_like("snprintf", "pz")
def _snprintf(libc: Context, buffer: Scalar, size: int, template: Scalar, arguments: Arguments) -> int:
    formatter, conversions = Formatter(libc), libc.read_string(template)
    text = formatter.format(conversions, arguments)
    if size:
        for other in ((template, len(conversions) + 1), *formatter.touched):
            libc.require_apart(buffer, min(len(text) + 1, size), *other)
        libc.write_string(buffer, text[: size - 1])
    return len(text)


@_printf_like("sprintf", "p")
@models("siprintf __small_sprintf", "i pp...", native=False)
def _sprintf(libc: Context, buffer: Scalar, template: Scalar, arguments: Arguments) -> int:
    return _snprintf(libc, buffer, ones(64), template, arguments)


@_printf_like("asprintf", "p")
def _asprintf(libc: Context, result: Scalar, template: Scalar, arguments: Arguments) -> int:
    text = Formatter(libc).format(libc.read_string(template), arguments)
    buffer = allocate(libc, len(text) + 1)
    libc.write_string(buffer, text)
    libc.store_pointer(result, buffer)
    return len(text)


_printf_like("__printf_chk", "i")(lambda libc, level, *rest: _printf(libc, *rest))
_printf_like("__fprintf_chk", "pi")(lambda libc, stream, level, *rest: _fprintf(libc, stream, *rest))
_printf_like("__asprintf_chk", "pi")(lambda libc, result, level, *rest: _asprintf(libc, result, *rest))


@_printf_like("__sprintf_chk", "pir")
def _sprintf_chk(libc: Context, buffer: Scalar, level: int, room: int, *rest: Any) -> int:
    length = _snprintf(libc, buffer, room, *rest)
    require_room(libc, length + 1, room)
    return length


@_printf_like("__snprintf_chk", "pzir")
def _snprintf_chk(libc: Context, buffer: Scalar, size: int, level: int, room: int, *rest: Any) -> Any:
    require_room(libc, size, room)
    return _snprintf(libc, buffer, size, *rest)


@models("puts", "i p")
def _puts(libc: Context, text: Scalar) -> Value:
    """C promises only that the result is not negative."""
    line = libc.read_string(text) + b"\n"
    return (
        libc.some(len(line), ones(libc.int_bits - 1)) if standard_stream(libc, "stdout").write(line) else EOF
    )


@models("fputs fputs_unlocked", "i pp")
def _fputs(libc: Context, text: Scalar, stream: Scalar) -> Value:
    return (
        libc.some(1, ones(libc.int_bits - 1))
        if stream_at(libc, stream).write(libc.read_string(text))
        else EOF
    )


def _put(libc: Context, stream: Stream, byte: Value) -> Value:
    bits = Formatter(libc, is_compared=stream.is_compared).decide(byte)
    return byte if stream.write(bytes([bits])) else EOF


@models("putchar putchar_unlocked", "i c")
def _putchar(libc: Context, byte: Value) -> Value:
    return _put(libc, standard_stream(libc, "stdout"), byte)


@models("fputc putc fputc_unlocked putc_unlocked _IO_putc", "i cp")
def _fputc(libc: Context, byte: Value, stream: Scalar) -> Value:
    return _put(libc, stream_at(libc, stream), byte)


models("__overflow", "i pc")(lambda libc, stream, byte: _fputc(libc, byte, stream))


def write_memory(libc: Context, stream: Stream, data: Scalar, size: int) -> bool:
    """Only standard output needs every byte to be decided."""
    try:
        return stream.write(libc.memory.read_bytes(data, libc.host.charge_for(size)))
    except (Undefined, Undetermined):
        if stream.sink and stream.is_compared:
            raise
    values = list(libc.walk(data, size))
    if size == 1:  # LLVM makes this an fputc, whose argument is noundef
        assume(values[0], "printing of")
    # What is read back is some byte, and no longer unset.
    open_bytes: dict[int, Value] = {
        at: Open(it.bits, it.mask) for at, it in enumerate(values) if isinstance(it, Open)
    }
    return stream.write(bytes(map(witness, values)), open_bytes)


@models("fwrite fwrite_unlocked", "z pzzp")
def _fwrite(libc: Context, data: Scalar, size: int, count: int, stream: Scalar) -> int:
    return count if size * count and write_memory(libc, stream_at(libc, stream), data, size * count) else 0


@models("perror", "v p")
def _perror(libc: Context, prefix: Scalar) -> None:
    text = b"" if prefix == 0 else libc.read_string(prefix)
    code = witness(libc.memory.load(libc.state(errno_location), libc.int_bits))
    standard_stream(libc, "stderr").write(text + b": " * bool(text) + error_text(code) + b"\n")
