"""The modules that stand around the one under test in a script: its host, and a view of each memory."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from difftest.ir import wasm
from difftest.ir.wasm import I32, Export, ExternKind, Function, FuncType, Instr, Module, RefType, instr
from difftest.ir.wasm.text.literals import format_string
from difftest.model.errors import UnsupportedError
from difftest.model.hosts import HOST_VALUES
from difftest.model.state import HostCall, Region
from difftest.model.values import NULL_REFERENCE, Open, witness

_Item = TypeVar("_Item", Function, wasm.Table, wasm.Memory, wasm.Global, wasm.Tag)

HOST, ITEMS = "host", "items"  # the modules that give functions, and everything else
LOG, LOG_END = "log", "end"  # the host's exports: a memory, and how much of it is filled

# The log starts with the host's values. Then each call takes a slot for its name, and one for each argument.
_SLOT_BYTES = 16
_VALUES = b"".join(value.to_bytes(_SLOT_BYTES, "little") for value in HOST_VALUES)
_END_GLOBAL, _NEXT_VALUE_GLOBAL = 0, 1

_VIEW = """\
(module {id}
  (memory (import "{module}" {name}) {limits})
  (func (export "size") (result {address}) (memory.size))
  (func (export "load") (param $at {address}) (param $mask i64) (result i64)
    (i64.and (i64.load (local.get $at)) (local.get $mask)))
  (func (export "keep") (param $at {address}) (param $mask i64)
    (i64.store (local.get $at) (i64.and (i64.load (local.get $at)) (local.get $mask))))
  (func (export "digest") (param $page {address}) (result i64)
    (local $at i64) (local $word i64) (local $sum i64)
    (loop $words
      (local.set $word (i64.load ({address}.add (local.get $page) {offset})))
      (local.set $word (i64.xor (local.get $word) (i64.shr_u (local.get $word) (i64.const 32))))
      (local.set $sum
        (i64.add (local.get $sum) (i64.mul (local.get $word) (i64.or (local.get $at) (i64.const 1)))))
      (br_if $words (i64.ne (local.tee $at (i64.add (local.get $at) (i64.const 8))) (i64.const 65536))))
    (local.get $sum)))
"""


def view_module(identifier: str, module: str, name: str, memory: wasm.Memory) -> str:
    """Reads the memory that another module exports."""
    is_wide = memory.address is not I32
    limits = ["i64" * is_wide, "0", f"{memory.maximum} shared" * memory.shared]
    return _VIEW.format(
        id=identifier,
        module=module,
        name=format_string(name),
        limits=" ".join(filter(None, limits)),
        address=memory.address,
        offset="(local.get $at)" if is_wide else "(i32.wrap_i64 (local.get $at))",
    )


def digest_term(address: int, word: int) -> int:
    """What a word adds to its page's digest."""
    return (word ^ word >> 32) * (address % wasm.PAGE_BYTES | 1)


def importing_by_position(module: Module) -> Module:
    """Two imports may have one name and different types, which no module could export."""
    positions = itertools.count()

    def renamed(items: Sequence[_Item], origin: str) -> tuple[_Item, ...]:
        return tuple(
            replace(it, imported=wasm.Import(origin, str(next(positions)))) if it.imported else it
            for it in items
        )

    return replace(  # in the order of `Module.imports`
        module,
        functions=renamed(module.functions, HOST),
        tables=renamed(module.tables, ITEMS),
        memories=renamed(module.memories, ITEMS),
        globals=renamed(module.globals, ITEMS),
        tags=renamed(module.tags, ITEMS),
    )


class Host:
    """Its functions log their calls to a memory, which the script then checks like any other."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._types: dict[str, FuncType] = {}
        for name, _, item in module.imports():
            type_ = module.func_type(item.type) if isinstance(item, Function) else None
            if type_ and self._types.setdefault(str(name), type_) != type_:
                raise UnsupportedError("two host functions of one name and different types")
        self._numbers = {name: number for number, name in enumerate(self._types, 1)}
        self._log = bytearray(_VALUES)
        self._open_bits: dict[int, int] = {}

    @property
    def is_needed(self) -> bool:
        return bool(self._types)

    def log(self, calls: Sequence[HostCall]) -> Region:
        """The filled part of the log, once these further calls are in it."""
        for name, args in calls:
            self._log += self._numbers[name].to_bytes(_SLOT_BYTES, "little")
            for value, type_ in zip(args, self._types[name].params, strict=True):
                if isinstance(value, Open):
                    masks = value.mask.to_bytes(_SLOT_BYTES, "little")
                    self._open_bits |= {at: mask for at, mask in enumerate(masks, len(self._log)) if mask}
                bits = int(value == NULL_REFERENCE) if isinstance(type_, RefType) else witness(value)
                self._log += bits.to_bytes(_SLOT_BYTES, "little")
        return Region.of(self._log, self._open_bits)

    @property
    def memory(self) -> wasm.Memory:
        """It has room for all that `log` was given, and for a call too many."""
        return wasm.Memory(len(self._log) // wasm.PAGE_BYTES + 2)

    def module(self) -> Module:
        functions: list[Function] = []
        exports = [Export(LOG, ExternKind.MEMORY, 0), Export(LOG_END, ExternKind.GLOBAL, 0)]
        for position, (name, _, item) in enumerate(self._module.imports()):
            if isinstance(item, Function):
                body = _host_body(self._numbers[str(name)], self._types[str(name)])
                exports.append(Export(str(position), ExternKind.FUNC, len(functions)))
                functions.append(Function(item.type, body=tuple(body)))
        return Module(
            self._module.types,
            tuple(functions),
            memories=(self.memory,),
            globals=tuple(wasm.Global(I32, True, (instr("i32.const", it),)) for it in (len(_VALUES), 0)),
            exports=tuple(exports),
            datas=(wasm.Data(_VALUES, (instr("i32.const", 0),)),),
        )


def _host_body(number: int, type_: FuncType) -> Iterator[Instr]:
    def stored(slot: int, value: Sequence[Instr], as_type: wasm.ValType) -> Iterator[Instr]:
        yield from (instr("global.get", _END_GLOBAL), *value)
        yield instr(f"{as_type}.store", wasm.MemArg(slot * _SLOT_BYTES, 0, 0))

    yield from stored(0, [instr("i32.const", number)], I32)
    for index, param in enumerate(type_.params):
        if isinstance(param, RefType):
            yield from stored(1 + index, [instr("local.get", index), instr("ref.is_null")], I32)
        else:
            yield from stored(1 + index, [instr("local.get", index)], param)
    yield from _advanced(_END_GLOBAL, _SLOT_BYTES * (1 + len(type_.params)))
    for result in type_.results:
        if isinstance(result, RefType):
            # The reference cannot finish a call that needs a non-null one, so it is never made.
            yield instr("ref.null", result.heap) if result.nullable else instr("unreachable")
        else:
            yield from (instr("global.get", _NEXT_VALUE_GLOBAL), instr("i32.const", len(_VALUES)))
            yield from (instr("i32.rem_u"), instr(f"{result}.load", wasm.MemArg(0, 0, 0)))
            yield from _advanced(_NEXT_VALUE_GLOBAL, _SLOT_BYTES)


def _advanced(global_: int, by: int) -> Iterator[Instr]:
    yield from (instr("global.get", global_), instr("i32.const", by), instr("i32.add"))
    yield instr("global.set", global_)
