"""Functions on integers: stdlib.h's, and those that compilers call for what a machine lacks."""

from functools import partial

from difftest.ir.libc.context import Context
from difftest.ir.libc.table import CallSite, Run, models, models_by_type
from difftest.ir.machine.casts import cast_operation
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.pointers import Scalar
from difftest.ir.machine.values import lift
from difftest.ir.numerics.integers import fits_signed
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

_POISON_AT_EDGE = frozenset(["poison"])


def _one_width(call: CallSite) -> int:
    if len({*call.params, *call.results}) > 1:
        raise UnsupportedError("a libc function with another type than C's")
    return call.params[0].bits


@models_by_type("abs", "i i")
@models_by_type("labs llabs imaxabs", "l l")
def _abs(libc: Context, call: CallSite) -> Run:
    """Old programs declare `int labs()`."""
    bits, wanted = call.params[0].bits, (call.results or call.params)[0].bits
    absolute = integer_operation("abs", bits, _POISON_AT_EDGE)
    resize = cast_operation("trunc" if wanted < bits else "zext", bits, wanted)
    return absolute if wanted == bits else lambda number: resize(absolute(number))


@models_by_type("div", "ii ii")
@models_by_type("ldiv lldiv imaxdiv", "ll ll")
def _div(libc: Context, call: CallSite) -> Run:
    operations = [integer_operation(name, call.params[0].bits) for name in ("sdiv", "srem")]
    return lambda left, right: [operation(left, right) for operation in operations]


@models_by_type("ffs", "i i")
@models_by_type("ffsl ffsll", "i l")
def _ffs(libc: Context, call: CallSite) -> Run:
    return lift(lambda number: (number & -number).bit_length(), (call.results or call.params)[0].bits)


@models_by_type("fls", "i i", native=False)
@models_by_type("flsl flsll", "i l", native=False)
def _fls(libc: Context, call: CallSite) -> Run:
    return lift(int.bit_length, (call.results or call.params)[0].bits)


@models_by_type("htonl htons ntohl ntohs", "i i")
def _to_network_order(libc: Context, call: CallSite) -> Run:
    bits = _one_width(call)
    return integer_operation("bswap", bits) if libc.memory.byte_order == "little" else lambda number: number


def _helper(operation: str, libc: Context, call: CallSite) -> Run:
    return integer_operation(operation, _one_width(call))


def _shift_helper(operation: str, libc: Context, call: CallSite) -> Run:
    return integer_operation(operation, call.params[0].bits)


def _counting_helper(operation: str, libc: Context, call: CallSite) -> Run:
    flags = frozenset() if operation == "ctpop" else _POISON_AT_EDGE
    count = integer_operation(operation, call.params[0].bits, flags)
    return lambda number: libc.decide(count(number))


def _add_helpers(make: Run, prototype: str, suffix: int, **operations: str) -> None:
    for stem, operation in operations.items():
        names = [f"__{stem}{mode}i{suffix}" for mode in "sdt"]
        models_by_type(names, prototype, native=False)(partial(make, operation))


_add_helpers(_helper, "l ll", 3, mul="mul", div="sdiv", udiv="udiv", mod="srem", umod="urem")
_add_helpers(_shift_helper, "l li", 3, ashl="shl", lshr="lshr", ashr="ashr")
_add_helpers(_counting_helper, "i l", 2, clz="ctlz", ctz="cttz", popcount="ctpop")


def _multiply_checked(libc: Context, left: int, right: int, overflow: Scalar, bits: int) -> Value:
    libc.store(overflow, not fits_signed(left * right, bits), libc.int_bits)
    return left * right


models("__mulodi4", "q qqp", native=False)(partial(_multiply_checked, bits=64))
models("__muloti4", "o oop", native=False)(partial(_multiply_checked, bits=128))
