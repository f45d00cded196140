"""Passes that make a small case easier to read, and that make duplicates look alike."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from difftest.ir import llvm
from difftest.ir.llvm import Function, GlobalVariable, Instruction, Type
from difftest.ir.llvm.intrinsics import INTRINSICS, Intrinsic
from difftest.ir.llvm.module import called_intrinsic, mnemonic
from difftest.ir.llvm.values import NO_ATTRIBUTES
from difftest.ir.numerics import lanes
from difftest.ir.numerics.integers import wrap
from difftest.reducer.driver import Stride
from difftest.reducer.passes.arguments import simpler_values
from difftest.reducer.passes.kin import kin_of
from difftest.reducer.passes.llvm.draft import Draft, Edit, Proposals, View

_PLAIN_FIELDS: dict[str, object] = {
    "flags": frozenset(),
    "result_attributes": NO_ATTRIBUTES,
    "tail": "",
    "unnamed_addr": False,
    "ordering": "",
}
_LANES_TRIED = 8


def _setting(owner: llvm.Value, field: str, value: object) -> Edit:
    return lambda draft: setattr(draft.twin(owner), field, value)


def drop_annotations(view: View) -> Proposals:
    """Flags, attributes, orderings and the target."""
    symbols = [*view.module.globals.values(), *view.module.functions.values()]
    owners = [
        *symbols,
        *(arg for function in view.module.functions.values() for arg in function.args),
        *view.places,
    ]
    edits: list[Edit] = [lambda draft: setattr(draft.module, "triple", "")]
    for owner in owners:
        plain = _PLAIN_FIELDS | {"attributes": frozenset() if isinstance(owner, Function) else NO_ATTRIBUTES}
        edits += [
            _setting(owner, field, value)
            for field, value in plain.items()
            if getattr(owner, field, value) != value
        ]
        if isinstance(owner, llvm.Call) and owner.arg_attributes:
            edits.append(_setting(owner, "arg_attributes", {}))
        if isinstance(owner, Instruction) and len(owner.flags) > 1:
            edits += [_setting(owner, "flags", owner.flags - {flag}) for flag in sorted(owner.flags)]
    return view.proposing(edits, Stride.BOLD)


def simplify_constants(view: View) -> Proposals:
    def put(instruction: Instruction, position: int, bits: int, draft: Draft) -> None:
        draft.twin(instruction).operands[position] = llvm.from_bits(instruction.operands[position].type, bits)

    edits = (
        partial(put, instruction, position, simpler)
        for instruction in view.places
        for position, operand in enumerate(instruction.operands)
        if (bits := llvm.bits_of(operand))
        for simpler in simpler_values(bits, operand.type.shape)
    )
    return view.proposing(edits, Stride.SINGLE)


def use_kin(view: View) -> Proposals:
    def put(instruction: Instruction, name: str, draft: Draft) -> None:
        twin = draft.twin(instruction)
        if isinstance(twin, llvm.Call):
            _redeclare(twin, draft.module, INTRINSICS[name.removeprefix("llvm.")])
        else:
            twin.opcode = name

    edits = (partial(put, it, name) for it in view.places for name in kin_of("llvm", mnemonic(it)))
    return view.proposing(edits, Stride.SINGLE)


def simplify_globals(view: View) -> Proposals:
    def zeroed(variable: GlobalVariable) -> Edit:
        return _setting(variable, "initializer", llvm.zero(variable.content))

    return view.proposing((zeroed(it) for it in view.module.globals.values() if it.initializer), Stride.BOLD)


def narrow_types(view: View) -> Proposals:
    """Everywhere at once: vectors to one of their lanes, or one integer width to a smaller one."""
    types = dict.fromkeys(
        value.type for instruction in view.places for value in (instruction, *instruction.operands)
    )
    return view.proposing(
        (partial(_retype, *change) for type_ in types for change in _narrowings(type_)), Stride.SINGLE
    )


_Retyping = Callable[[Type], Type]
_Converting = Callable[[Type, int], int]


def _narrowings(old: Type) -> Iterator[tuple[_Retyping, _Converting]]:
    def one_lane(lane: int, type_: Type, bits: int) -> int:
        return lanes.extract(bits, type_.scalar.bits, lane)

    def low_bits(width: int, _: Type, bits: int) -> int:
        return wrap(bits, width)

    def narrowed(width: int, type_: Type) -> Type:
        return llvm.IntType(width) if type_ is old else type_

    for lane in range(min(old.lanes or 0, _LANES_TRIED)):
        yield (lambda type_: type_.scalar if type_.lanes == old.lanes else type_), partial(one_lane, lane)
    for width in (8, 32) if old.is_integer and not old.lanes else ():
        if width < old.bits:
            yield partial(narrowed, width), partial(low_bits, width)


def _retype(retyped: _Retyping, convert: _Converting, draft: Draft) -> None:
    def converted(type_: Type, bits: int) -> int:
        return bits if retyped(type_) is type_ else convert(type_, bits)

    for function in [function for function in draft.module.functions.values() if function.blocks]:
        if all(arg.type.bits for arg in function.args):
            draft.change_arguments(function, partial(map, converted, [arg.type for arg in function.args]))
        function.result = retyped(function.result)
        for value in _locals_of(function):
            value.type = retyped(value.type)
    for instruction in list(draft.module.instructions()):
        instruction.operands[:] = [
            it
            if (bits := llvm.bits_of(it)) is None
            else llvm.from_bits(retyped(it.type), converted(it.type, bits))
            for it in instruction.operands
        ]
        if isinstance(instruction, llvm.Call):
            _redeclare(instruction, draft.module, called_intrinsic(instruction))


def _locals_of(function: Function) -> list[llvm.Argument | Instruction]:
    return [*function.args, *function.instructions()]


def _redeclare(call: llvm.Call, module: llvm.Module, intrinsic: Intrinsic | None) -> None:
    params = [arg.type for arg in call.args]
    if intrinsic:
        overloads = intrinsic.overloads(params, call.type)
        if intrinsic.accepts(*overloads):
            call.callee = module.declare_intrinsic(intrinsic.name, *overloads)
    if isinstance(call.callee, Function):
        call.signature = call.callee.signature


def rename(view: View) -> Proposals:
    def unname_values(draft: Draft) -> None:
        for function in draft.module.functions.values():
            for value in _locals_of(function):
                value.name = ""
            for block in function.blocks:
                block.name = ""

    def rename_symbols(draft: Draft) -> None:
        module = draft.module
        names = {it.name: f"f{number or ''}" for number, it in enumerate(view.functions) if it.name != "main"}
        names |= {
            name: f"g{number or ''}"
            for number, name in enumerate(module.globals)
            if not name.startswith("llvm.")
        }
        for symbol in (*module.functions.values(), *module.globals.values()):
            symbol.name = names.get(symbol.name, symbol.name)
        module.functions = {it.name: it for it in module.functions.values()}
        module.globals = {it.name: it for it in module.globals.values()}
        draft.calls = [
            replace(call, function=names.get(call.function, call.function)) for call in draft.calls
        ]

    return view.proposing([unname_values, rename_symbols], Stride.BOLD)
