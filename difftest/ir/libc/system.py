"""The process: its end, its environment, its clocks, errno, signals, and jumps out of functions."""

from itertools import count
from typing import Any, NamedTuple, NoReturn

from difftest.ir.libc.context import Context, errno_location
from difftest.ir.libc.strings import strdup
from difftest.ir.libc.table import CallSite, Run, models, models_by_type, variable
from difftest.ir.machine.casts import conversion
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Abort, Exit, Undefined
from difftest.ir.numerics.integers import ones
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

RETURNS_TWICE = ("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp")
_START_OF_TIME = 1_700_000_000  # seconds
_TICK = 10_000  # the microseconds that pass between two looks at a clock
_MICROSECONDS = 10**6
_SIGABRT, _SIG_IGN = 6, 1


@models("exit", "v i")
def _exit(libc: Context, status: int) -> NoReturn:
    raise Exit(status)


@models("_exit _Exit", "v i")
def _exit_at_once(libc: Context, status: int) -> NoReturn:
    raise Exit(status, is_orderly=False)


@models("abort __stack_chk_fail __chk_fail", "v")
def _abort(libc: Context) -> NoReturn:
    raise Abort


@models("__assert_fail", "v ppip")
def _assert_fail(libc: Context, condition: Scalar, file: Scalar, line: int, function: Scalar) -> NoReturn:
    if libc.memory.concrete and isinstance(condition, Pointer) and isinstance(file, Pointer):
        place = b"%s:%d" % (libc.read_string(file), line)
        libc.host.write_error(b"%s: Assertion `%s' failed.\n" % (place, libc.read_string(condition)))
    raise Abort


@models("atexit", "i p")
@models("__cxa_atexit", "i ppp")
@models("__cxa_thread_atexit", "i ppp", native=False)
def _atexit(libc: Context, handler: Scalar, *argument_and_library: Scalar) -> int:
    libc.exit_handlers.append((handler, argument_and_library[:1]))
    return 0


variable("__dso_handle", lambda libc: libc.record(0))
models("__errno_location __error __errno", "p", native=False)(lambda libc: libc.state(errno_location))


def _environment(libc: Context) -> dict[bytes, Scalar]:
    """It starts empty."""
    return {}


@models("getenv secure_getenv", "p p", native=False)
def _getenv(libc: Context, name: Scalar) -> Scalar:
    return libc.state(_environment).get(libc.read_string(name), 0)


@models("setenv", "i ppi", native=False)
def _setenv(libc: Context, name: Scalar, value: Scalar, overwrite: int) -> int:
    libc.change_hidden_state()
    if overwrite or _getenv(libc, name) == 0:
        libc.state(_environment)[libc.read_string(name)] = strdup(libc, value)
    return 0


@models("unsetenv", "i p", native=False)
def _unsetenv(libc: Context, name: Scalar) -> int:
    libc.change_hidden_state()
    libc.state(_environment).pop(libc.read_string(name), None)
    return 0


@models("setlocale", "p ip", native=False)
def _setlocale(libc: Context, category: int, name: Scalar) -> Scalar:
    if name != 0 and libc.read_string(name) not in (b"", b"C", b"POSIX"):
        raise UnsupportedError("a locale other than C")
    return libc.constant(b"C\0")


def _ticks(libc: Context) -> "count[int]":
    return count(_TICK, _TICK)


def _now(libc: Context) -> tuple[Value, int]:
    """The seconds, which are open, and the microseconds of the execution at hand."""
    seconds, microseconds = divmod(next(libc.state(_ticks)), _MICROSECONDS)
    return libc.some(_START_OF_TIME + seconds, ones(min(libc.long_bits - 1, 40))), microseconds


@models("clock", "l")
def _clock(libc: Context) -> Value:
    return libc.some(next(libc.state(_ticks)), ones(min(libc.long_bits - 1, 48)))


@models([f"_ZNSt6chrono3_V212{kind}_clock3nowEv" for kind in ("steady", "system")], "q", native=False)
def _nanoseconds(libc: Context) -> Value:
    return libc.some((_START_OF_TIME * _MICROSECONDS + next(libc.state(_ticks))) * 1000, ones(62))


@models("time", "l p")
def _time(libc: Context, result: Scalar) -> Value:
    seconds, _ = _now(libc)
    if result != 0:
        libc.memory.store(result, seconds, libc.long_bits)
    return seconds


@models("gettimeofday", "i pp")
def _gettimeofday(libc: Context, result: Scalar, zone: Scalar, per_microsecond: int = 1) -> int:
    seconds, microseconds = _now(libc)
    fraction = libc.some(microseconds * per_microsecond, ones((_MICROSECONDS * per_microsecond).bit_length()))
    for index, field in enumerate((seconds, fraction)):
        libc.memory.store(libc.at(result, index * libc.long_bits // 8), field, libc.long_bits)
    return 0


models("clock_gettime", "i ip")(lambda libc, clock, result: _gettimeofday(libc, result, 0, 1000))


@models_by_type("difftime", "d ll")
def _difftime(libc: Context, call: CallSite) -> Run:
    bits = call.params[0].bits
    subtract, convert = integer_operation("sub", bits), conversion("sitofp", call.params[0], libc.types["d"])
    return lambda end, start: convert(subtract(end, start))


def _signal_handlers(libc: Context) -> dict[int, Scalar]:
    return {}


@models("signal __sysv_signal", "p ip", native=False)
def _signal(libc: Context, number: int, handler: Scalar) -> Scalar:
    """Only `raise` sends one: what would fault is undefined."""
    libc.change_hidden_state()
    handlers = libc.state(_signal_handlers)
    old, handlers[number] = handlers.get(number, 0), handler
    return old


@models("raise", "i i", native=False)
def _raise(libc: Context, number: int) -> int:
    handler = libc.state(_signal_handlers).get(number, 0)
    if handler == 0:
        raise Abort if number == _SIGABRT else UnsupportedError("a signal that has no handler")
    if handler != _SIG_IGN:
        libc.call_back(handler, [number], params="i")
    return 0


class _Mark(NamedTuple):
    call: object


@models("setjmp _setjmp", "i p", native=False)
@models("sigsetjmp __sigsetjmp", "i pi", native=False)
def _setjmp(libc: Context, buffer: Scalar, *saves_signals: Any) -> int:
    """The buffer holds a pointer that stands for the mark, so that a program may copy it."""
    token = libc.allocate(0)
    token.allocation.owner = _Mark(libc.host.mark())
    libc.store_pointer(buffer, token)
    return 0


@models("longjmp _longjmp siglongjmp __longjmp_chk", "v pi", native=False)
def _longjmp(libc: Context, buffer: Scalar, value: int) -> NoReturn:
    mark = libc.memory.resolve(libc.load_pointer(buffer), "longjmp").allocation.owner
    if not isinstance(mark, _Mark):
        raise Undefined("longjmp to a buffer that setjmp did not fill")
    libc.host.jump(mark.call, value & ones(libc.int_bits) or 1)


@models("__atomic_load", "v zppi", native=False)
def _atomic_load(libc: Context, size: int, source: Scalar, result: Scalar, order: int) -> None:
    libc.copy(result, source, size, may_overlap=True)


@models("__atomic_store", "v zppi", native=False)
def _atomic_store(libc: Context, size: int, destination: Scalar, value: Scalar, order: int) -> None:
    libc.copy(destination, value, size, may_overlap=True)
