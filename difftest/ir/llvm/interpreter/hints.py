"""Calls that only tell the optimiser something: some intrinsics, and empty inline assembly."""

from collections.abc import Callable, Sequence

from difftest.ir.llvm.attributes import Attributes
from difftest.ir.llvm.instructions import Call
from difftest.ir.llvm.interpreter.data import Datum, Operation
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.promises.scopes import DECLARATION, declared_domains
from difftest.ir.llvm.interpreter.promises.values import enforcer
from difftest.ir.llvm.types import StructType
from difftest.ir.llvm.values import InlineAsm, Value
from difftest.ir.machine.pointers import Pointer, Scalar, advance
from difftest.ir.machine.stops import Undefined
from difftest.model.errors import UnsupportedError

INVARIANT_START = "llvm.invariant.start"
CHECKED_BUNDLES = (
    "align",
    "nonnull",
    "noundef",
    "dereferenceable",
    "dereferenceable_or_null",
    "separate_storage",
)


def _declare_scope(process: Process, call: Call) -> Operation:
    domains = declared_domains(call)

    def declare(scopes: Datum) -> None:
        if scoped := process.frames[-1].scoped:
            for domain in domains:
                scoped.restart(domain)

    return declare


def _start_invariant(process: Process, call: Call) -> Operation:
    def start(size: int, pointer: Scalar) -> Scalar:
        if not isinstance(pointer, Pointer) or not process.monitor.invariants:
            return pointer
        return process.monitor.invariants.start(pointer, size)

    return start


def _end_invariant(process: Process, call: Call) -> Operation:
    invariants = process.monitor.invariants
    return lambda handle, size, pointer: invariants.end(handle) if invariants else None


def _new_group(process: Process, call: Call) -> Operation:
    return lambda pointer: pointer.moved(0) if isinstance(pointer, Pointer) else pointer


_HINTS: dict[str, Callable[[Process, Call], Operation]] = {
    DECLARATION: _declare_scope,
    INVARIANT_START: _start_invariant,
    "llvm.invariant.end": _end_invariant,
    "llvm.launder.invariant.group": _new_group,
    "llvm.strip.invariant.group": _new_group,
    "llvm.pseudoprobe": lambda process, call: lambda *args: None,
}


def hint(process: Process, name: str, call: Call) -> Operation | None:
    """None if the function of this name is not one of these."""
    make = _HINTS.get(name) or _HINTS.get(name.rpartition(".")[0])
    return make(process, call) if make else None


def barrier(call: Call, assembly: InlineAsm) -> Operation:
    """Assembly with no instructions. Each output must be tied to an input, which it then is."""
    if assembly.text.strip() or call.opcode != "call":
        raise UnsupportedError("inline assembly")
    constraints = assembly.constraints.split(",")
    results = [at for at, each in enumerate(constraints) if each.startswith("=") and "*" not in each]
    given = [each for at, each in enumerate(constraints) if at not in results and not each.startswith("~")]
    types = call.type.fields if isinstance(call.type, StructType) else [call.type][: len(results)]
    tied = [given.index(str(at)) if str(at) in given else None for at in results]
    if len(types) != len(tied) or not all(
        at is not None and at < len(call.args) and call.args[at].type is type and type.bits
        for at, type in zip(tied, types, strict=True)
    ):
        raise UnsupportedError("inline assembly")
    sources = [at for at in tied if at is not None]
    if call.type.is_aggregate:
        return lambda *args: tuple(args[at] for at in sources)
    return lambda *args: args[sources[0]] if sources else None


def assumption(process: Process, tag: str, values: Sequence[Value]) -> Operation | None:
    """For a bundle of `llvm.assume`. It takes the bundle's values."""
    memory = process.memory
    if tag not in CHECKED_BUNDLES or not values:
        return None

    def require(value: Datum, said: Attributes) -> None:
        enforce = enforcer(said, values[0].type, memory)
        try:
            if enforce:
                enforce(value)
        except Undefined:
            raise Undefined("false assumption") from None

    def check(value: Datum, amount: Datum = 0, offset: Datum = 0) -> None:
        defined = frozenset(["noundef"])
        if tag == "separate_storage":
            if (
                isinstance(value, Pointer)
                and isinstance(amount, Pointer)
                and value.allocation is amount.allocation
            ):
                raise Undefined("false assumption")
        elif tag in ("nonnull", "noundef"):
            require(value, Attributes(defined | {tag}))
        elif tag == "align":
            align, distance = (memory.decide(each, "assumption of") for each in (amount, offset))
            start = advance(value, distance, values[-1].type.bits, -1, frozenset()) if distance else value
            if align.bit_count() == 1:
                require(start, Attributes(defined, align=align))
            elif start != 0:  # only null has an alignment that is no power of two
                raise Undefined("false assumption")
        elif (size := memory.decide(amount, "assumption of")) and (tag == "dereferenceable" or value != 0):
            require(value, Attributes(dereferenceable=size))

    return check
