"""Drives any xDSL from 0.70.0, in a worker and in `repro.py`. `oracles.engine` describes drivers.

With passes there is one reply, whose "text" is the program that they made.
"""

import functools
import io
import itertools
import math
import re
import struct
import traceback
from collections.abc import Iterator
from typing import Any

from xdsl.context import Context
from xdsl.dialects import arith, builtin, get_all_dialects
from xdsl.interpreter import Interpreter
from xdsl.interpreters.arith import ArithFunctions
from xdsl.interpreters.cf import CfFunctions
from xdsl.interpreters.func import FuncFunctions
from xdsl.interpreters.math import MathFunctions
from xdsl.interpreters.memref import MemRefFunctions
from xdsl.interpreters.scf import ScfFunctions
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.transforms import get_all_passes
from xdsl.utils.exceptions import VerifyException

DIALECTS = ("arith", "cf", "func", "math", "memref", "scf", "ub", "vector", "llvm")
INDEX_BITS = 64
FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}
NOT_BUILT = r"(?i)not (yet )?(implemented|supported)|unsupported|Could not find \w+ (function|implementation)"


@functools.cache
def context() -> Any:
    made = Context()
    for name, factory in get_all_dialects().items():
        made.register_dialect(name, factory)
    return made


@functools.lru_cache(maxsize=1)
def parse(text: str) -> Any:
    """Copying costs a small part of this, and one program is given to several passes."""
    module = Parser(context(), text).parse_module()
    module.verify()
    return module


def text_of(module: Any) -> str:
    """In the generic form, which shows what the passes made and tests no operation's own printer."""
    stream = io.StringIO()
    Printer(stream, print_generic_format=True).print_op(module)
    return stream.getvalue()


def message_of(error: Exception) -> str:
    lines = str(getattr(error, "msg", error)).strip().splitlines()
    return lines[0] if lines else type(error).__name__


def failure(error: Exception) -> dict[str, Any]:
    message = message_of(error)
    if isinstance(error, RecursionError | MemoryError):
        return {"status": "exhausted", "reason": "stack" if isinstance(error, RecursionError) else "memory"}
    if isinstance(error, NotImplementedError) or re.search(NOT_BUILT, message):
        return {"status": "unsupported", "reason": message}
    frames = "".join(traceback.format_tb(error.__traceback__))
    name = type(error).__name__
    return {"status": "crashed", "reason": name, "detail": f"{name}: {error}\n{frames}"}


def apply_passes(module: Any, names: list[str]) -> dict[str, Any]:
    for name in names:
        try:
            get_all_passes()[name]()().apply(context(), module)
        except Exception as error:
            return failure(error)
        try:
            module.verify()
        except (VerifyException, ValueError) as error:
            return {"status": "invalid-output", "reason": message_of(error), "detail": f"{name}: {error}"}
    return {"status": "returned", "text": text_of(module)}


def make_interpreter(module: Any) -> Any:
    interpreter = Interpreter(module, index_bitwidth=64)
    for functions in (
        ArithFunctions,
        CfFunctions,
        FuncFunctions,
        MathFunctions,
        MemRefFunctions,
        ScfFunctions,
    ):
        interpreter.register_implementations(functions())
    return interpreter


def width_of(type_: Any) -> int:
    if str(type_) not in FLOAT_FORMATS and not isinstance(type_, builtin.IntegerType | builtin.IndexType):
        raise NotImplementedError("an argument or a result that is not a number")
    return INDEX_BITS if isinstance(type_, builtin.IndexType) else int(type_.bitwidth)


def to_bits(value: Any, type_: Any) -> int:
    width = width_of(type_)
    number = value.value.data if hasattr(value, "value") else value
    if str(type_) not in FLOAT_FORMATS:
        return int(number) % (1 << width)
    try:
        return int.from_bytes(struct.pack(FLOAT_FORMATS[str(type_)], number), "little")
    except OverflowError:  # `struct` does not round to infinity
        return to_bits(math.copysign(math.inf, number), type_)


class Instance:
    def __init__(self, module: Any, host_values: list[int]) -> None:
        self.interpreter = make_interpreter(module)
        self.interpreter.call_external = self.call_host
        self.host_values = itertools.cycle(host_values)
        self.host_calls: list[tuple[str, list[int]]] = []

    def from_bits(self, bits: int, type_: Any) -> Any:
        """As a constant gives it: a Python number in older releases, and an attribute in newer ones."""
        width = width_of(type_)
        bits %= 1 << width
        attribute: Any
        if str(type_) in FLOAT_FORMATS:
            (number,) = struct.unpack(FLOAT_FORMATS[str(type_)], bits.to_bytes(width // 8, "little"))
            attribute = builtin.FloatAttr(number, type_)
        else:
            attribute = builtin.IntegerAttr(bits - (bits >> (width - 1) << width), type_)
        (value,) = self.interpreter.run_op(arith.ConstantOp(attribute))
        if to_bits(value, type_) != bits:
            raise NotImplementedError("a NaN that Python cannot hold")
        return value

    def call_host(self, name: str, function: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:
        type_ = function.function_type
        self.host_calls.append((name, list(map(to_bits, args, type_.inputs))))
        return tuple(self.from_bits(next(self.host_values), result) for result in type_.outputs)

    def call(self, name: str, args: list[int]) -> dict[str, Any]:
        self.host_calls = []
        type_ = self.interpreter.get_op_for_symbol(name).function_type
        try:
            results = self.interpreter.call_op(name, tuple(map(self.from_bits, args, type_.inputs)))
            values = list(map(to_bits, results, type_.outputs))
        except Exception as error:
            return failure(error)
        return {"status": "returned", "values": values, "host_calls": self.host_calls}


def interpret(module: Any, request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    instance = Instance(module, request.get("host_values", []))
    yield {"status": "returned"}
    for name, args in request["calls"]:
        reply = instance.call(name, args)
        yield reply
        if reply["status"] != "returned":
            break


def recheck(module: Any, request: dict[str, Any]) -> dict[str, Any]:
    """For `repro.py`, which lacks the interpreter that showed the output of the passes to be wrong."""
    before = text_of(module)
    reply = apply_passes(module, request["passes"])
    if reply["status"] != "returned":
        return reply
    print(reply["text"])
    if reply["text"].splitlines() == request["wrong_output"]:
        return {"status": "wrong", "reason": "the output is the one that was recorded as wrong"}
    if reply["text"] == before:
        return reply
    if "right" in request:
        *_, last = interpret(module, request["right"])
        if last.get("values") == request["right"]["values"]:
            return reply
    return {"status": "unsupported", "reason": "the output has changed, but only difftest can judge it"}


def describe() -> dict[str, Any]:
    dialects = [context().get_dialect(name) for name in DIALECTS if name in get_all_dialects()]
    return {
        "passes": list(get_all_passes()),
        "operations": [operation.name for dialect in dialects for operation in dialect.operations],
        "interpreted": [op.name for op in make_interpreter(builtin.ModuleOp([]))._impls._impl_dict],
    }


def run(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "describe" in request:
        yield describe()
        return
    try:
        module = parse(request["program"]).clone()
    except Exception as error:  # xDSL has only a part of MLIR, and refuses the rest in many ways
        yield {"status": "unsupported", "reason": "a program that xDSL cannot read", "detail": str(error)}
        return
    if "wrong_output" in request:
        yield recheck(module, request)
    elif "passes" in request:
        yield apply_passes(module, request["passes"])
    else:
        yield {"status": "returned"}
        yield from () if request["compile_only"] else interpret(module, request)


if __name__ != "__main__":
    describe()  # a worker loads the dialects and the interpreter now, and not again in each of its forks
