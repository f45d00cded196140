"""Edits of a whole program. Each changes the module in place, or gives another; it still needs verifying."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from difftest.generators.mutation.mutator import Draws
from difftest.ir import llvm
from difftest.ir.llvm import Attributes, Module, Type
from difftest.ir.llvm.attribute_rules import drop_unsuitable
from difftest.ir.llvm.attributes import CAPTURES_NONE, without_attributes
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.ir.llvm.stripping import decorations
from difftest.ir.llvm.world.scope import is_outside
from difftest.ir.numerics import lanes
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import ones, sign_bit, signed, wrap
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS

_WIDTHS = (8, 16, 32, 64, 8, 16, 32, 64, 128, 1, 2, 3, 4, 7, 12, 24, 33, 65)
_FLOATS = (llvm.FLOAT, llvm.DOUBLE, llvm.HALF)
# fmt: off
_FUNCTION_WORDS = ("nounwind", "willreturn", "mustprogress", "nofree", "nosync", "memory(none)",
                   "memory(read)", "memory(argmem: readwrite)", "memory(argmem: read)", "memory(write)",
                   "memory(inaccessiblemem: readwrite)")
_POINTER_WORDS = (*(Attributes(frozenset([it])) for it in ("noalias", "nonnull", "readonly", "noundef")),
                  *(Attributes(dereferenceable=size) for size in (1, 4, 8, 16, 64)),
                  Attributes(dereferenceable_or_null=8), Attributes(align=4), Attributes(align=16),
                  Attributes(captures=CAPTURES_NONE))
# fmt: on


def retyped(module: Module, draws: Draws) -> Module | None:
    """One integer or float type becomes another everywhere, or all scalars become vectors."""
    view, choices = LlvmView(Case("llvm", module), FUZZ_LIMITS), draws.choices
    old = draws.other(dict.fromkeys(it.scalar for it in view.number_types), llvm.I1)
    if old is None:
        return None
    is_plain = all(isinstance(it, _LANE_BY_LANE) for it in view.places)
    if is_plain and not any(it.lanes for it in view.number_types) and choices.chance(0.4):
        return _changed(view, _vectors_of(choices.pick((2, 2, 3, 4))))
    options: Iterable[Type] = _FLOATS if old.is_float else map(llvm.IntType, _WIDTHS)
    new = draws.other(options, old) or old
    return _changed(view, lambda type: type.with_scalar(new) if type.scalar is old else type)


_LANE_BY_LANE = (llvm.Binary, llvm.Unary, llvm.Cast, llvm.Compare, llvm.Select, llvm.Call, llvm.Ret)


def _vectors_of(count: int) -> Callable[[Type], Type]:
    return lambda type: llvm.VectorType(type, count) if type.is_integer or type.is_float else type


def _changed(view: LlvmView, change: Callable[[Type], Type]) -> Module:
    def convert(old: Type, bits: int) -> int:
        new = change(old)
        parts = [
            _lane(it, old.scalar, new.scalar) for it in lanes.split(bits, old.scalar.bits, old.lanes or 1)
        ]
        return lanes.join(parts * ((new.lanes or 1) // len(parts)), new.scalar.bits)

    editor = view.editor(view)
    editor.retype(change, convert)
    module = editor.finished().program
    for it in list(module.instructions()):
        if isinstance(it, llvm.Switch):
            it.keys = tuple(wrap(key, it.value.type.bits) for key in it.keys)
        elif isinstance(it, llvm.Call) and isinstance(it.callee, llvm.Function) and not it.callee.blocks:
            signature = llvm.FunctionType(it.type, [arg.type for arg in it.args])
            if signature is not it.signature and not it.signature.variadic:
                name = module.unused_name(f"other.{it.callee.name}")
                it.callee, it.signature = module.declare(name, signature), signature
    return module


def _lane(bits: int, old: Type, new: Type) -> int:
    """It keeps its role: the width less one, the sign bit, the greatest number."""
    if old.is_float:
        before, after = format_of(old.shape), format_of(new.shape)
        magnitudes = {0: 0, before.one: after.one, before.infinity: after.infinity, before.nan: after.nan}
        magnitude = magnitudes.get(before.absolute(bits), after.compose(bits % 7 + 2, -1))
        return magnitude if before.absolute(bits) == bits else after.negate(magnitude)

    def roles(width: int) -> list[int]:
        return [sign_bit(width), sign_bit(width) - 1, width - 1, width, width // 2, ones(width // 2)]

    kept = dict(zip(roles(old.bits), roles(new.bits), strict=True)) if old.bits >= 8 else {}
    return wrap(kept.get(bits, signed(bits, old.bits)), new.bits)


def with_other_constant(module: Module, draws: Draws) -> Module | None:
    """In all its places, since a pattern often needs the same one twice."""
    places = [
        (it, at)
        for it in module.instructions()
        if isinstance(it, llvm.Binary | llvm.Compare | llvm.Select)
        for at, operand in enumerate(it.operands)
        if llvm.bits_of(operand) is not None and not operand.type.is_pointer
    ]
    if not (old := draws.other(it.operands[at] for it, at in places)):
        return None
    lane = draws.other_bits(old.type.scalar.shape, wrap(llvm.bits_of(old) or 0, old.type.scalar.bits))
    for it, at in places:
        if it.operands[at] == old:
            it.operands[at] = llvm.const(old.type, lane)
    return module


def without_a_decoration(module: Module, draws: Draws) -> Module | None:
    """A pass that was right only because of it must notice that it has gone."""
    removable = (
        it
        for it in decorations(module)
        if it.kind in ("attribute", "metadata")
        and not isinstance(it.owner, Module)
        and it.name not in _PART_OF_THE_ABI
    )
    if decoration := draws.other(removable):
        decoration.remove(decoration.owner)
    return module if decoration else None


# fmt: off
_PART_OF_THE_ABI = ("byval", "sret", "byref", "inalloca", "preallocated", "inreg", "signext", "zeroext",
                    "nest", "immarg", "returns_twice", "target-cpu", "target-features")
# fmt: on


def with_an_attribute(module: Module, draws: Draws) -> Module | None:
    """Of the program's edge, where the search for calls can keep it: a parameter, or a declared function."""
    functions = (it for it in module.functions.values() if it.is_exported or is_outside(it))
    if not (function := draws.other(functions)):
        return None
    arg = draws.other(it for it in function.args if isinstance(it.type, llvm.PointerType))
    if arg and not arg.attributes.types and (function.blocks or draws.choices.chance(0.5)):
        said = draws.choices.pick(_POINTER_WORDS)
        stated = {name: getattr(said, name) for name in said.names if hasattr(said, name)}
        arg.attributes = replace(arg.attributes, flags=arg.attributes.flags | said.flags, **stated)
    elif function.is_declaration:
        word = draws.choices.pick(_FUNCTION_WORDS)
        function.attributes = without_attributes(function.attributes, [word.partition("(")[0]]) | {word}
    else:
        return None
    drop_unsuitable(function)
    return module
