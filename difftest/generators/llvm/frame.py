"""The state of rendering one function, and the harmless variations that a case has drawn."""

from collections.abc import Callable
from functools import cache

from difftest.generators.llvm.symbols import alias_of
from difftest.generators.profile import Profile
from difftest.generators.ssa import sketch
from difftest.ir import llvm
from difftest.ir.llvm.types import type_of_shape
from difftest.ir.target import target_for
from difftest.model.choices import Choices

type_of = cache(type_of_shape)

# Ways to write the same thing: the share of cases that use each, and the features and operators it needs.
_VARIATIONS: dict[str, tuple[float, tuple[str, ...], tuple[str, ...]]] = {
    "inbounds": (0.8, ("poison_flags",), ()),
    "unsigned offsets": (0.3, ("gep_flags",), ()),
    "byte offsets": (0.25, (), ()),
    "structs": (0.3, ("structs",), ()),
    "constant addresses": (0.3, ("constant_expressions",), ()),
    "records": (0.5, ("structs",), ()),
    "whole moves": (0.2, ("structs", "aggregates", "unaligned"), ()),
    "short sizes": (0.1, (), ()),
    "packed": (0.12, ("unaligned",), ()),
    "full alignment": (0.4, (), ()),
    "allocators": (0.8, ("attributes", "llvm_15_syntax"), ()),
    "integer addresses": (0.07, (), ("ptrtoint", "inttoptr")),
    "constant bases": (0.6, ("constant_expressions",), ()),
    "masked addresses": (0.03, ("pointer_intrinsics",), ("llvm.ptrmask",)),
    "volatile": (0.06, ("volatile",), ()),
    "atomic": (0.05, ("atomics",), ("fence",)),
    "lifetimes": (0.4, ("lifetime_intrinsics",), ("llvm.lifetime.start", "llvm.lifetime.end")),
    "dynamic stack": (0.08, ("dynamic_alloca",), ("llvm.stacksave", "llvm.stackrestore")),
    "memcpy": (0.8, ("memory_intrinsics",), ("llvm.memcpy",)),
    "inline memcpy": (0.2, ("memory_intrinsics",), ("llvm.memcpy.inline",)),
    "unreachable": (0.25, ("unreachable",), ("unreachable",)),
    "traps": (0.1, ("trap", "unreachable"), ("llvm.trap", "llvm.ubsantrap", "unreachable")),
    "indirectbr": (0.03, ("indirectbr",), ("indirectbr",)),
    "hints": (0.06, ("hint_intrinsics",), ("llvm.expect", "llvm.donothing", "llvm.sideeffect")),
    "spills": (0.06, (), ("alloca",)),
    "aggregates": (0.06, ("aggregates", "structs"), ("insertvalue", "extractvalue")),
    "undef": (0.2, ("undef",), ()),
    "attributes": (0.4, ("attributes",), ()),
    "ranges": (0.3, ("attributes", "range_attributes"), ()),
    "conventions": (0.3, ("tail_calls",), ()),
    "indirect calls": (0.08, (), ()),
    "varargs": (0.15, ("varargs", "structs"), ("va_arg", "llvm.va_start", "llvm.va_end", "llvm.va_copy")),
    "size": (0.3, (), ()),
    "early returns": (0.4, (), ()),
    "loop hints": (0.5, ("metadata",), ()),
    "branch weights": (0.15, ("metadata",), ()),
    "module flags": (0.7, ("metadata",), ()),
    "constant functions": (0.3, (), ()),
    "nested indices": (0.3, (), ()),
    "opaque values": (0.6, ("volatile",), ()),
    "aborts": (0.1, ("libc", "unreachable"), ("unreachable",)),
    "orphan blocks": (0.05, (), ()),
    "own exits": (0.3, (), ()),
    "invokes": (0.1, ("exceptions", "aggregates", "structs"), ("invoke", "landingpad", "resume")),
    "aliases": (0.08, ("aliases",), ()),
    "linkages": (0.25, (), ()),
    "misfit types": (0.25, ("structs", "floats", "vectors", "odd_widths"), ()),
    "sure tail calls": (0.3, ("tail_calls",), ()),
    "profiles": (0.08, ("metadata",), ()),
    "assumed alignment": (0.05, ("operand_bundles", "hint_intrinsics"), ("llvm.assume",)),
    "offloading": (0.04, ("metadata",), ()),
}


class Style:
    def __init__(self, choices: Choices, profile: Profile) -> None:
        self.choices = choices
        self.conventions = ("fastcc", "fastcc", "fastcc" if "tailcc" in profile.avoid else "tailcc")
        self._pointers_in_a_slot = sketch.ADDRESS.bits // target_for(profile.triple).pointer_bits
        self._drawn = {
            name
            for name, (share, features, operators) in _VARIATIONS.items()
            if choices.chance(share)
            and profile.features.issuperset(features)
            and profile.avoid.isdisjoint(operators)
        }

    def wants(self, variation: str, share: float = 0.5) -> bool:
        return variation in self._drawn and self.choices.chance(share)

    def element_of(self, array: sketch.Array) -> llvm.Type:
        """A slot for a pointer has the size that the sketch gives it, so it may hold several."""
        if array.element == sketch.ADDRESS and self._pointers_in_a_slot > 1:
            return llvm.ArrayType(llvm.PTR, self._pointers_in_a_slot)
        return type_of(array.element)


class Frame:
    def __init__(
        self, builder: llvm.Builder, style: Style, variables: dict[sketch.Global, llvm.GlobalVariable]
    ) -> None:
        self.builder = builder
        self.style = style
        self.variables = variables
        self.size_type = llvm.IntType(builder.module.target.pointer_bits)  # C's size_t and long
        self.values: dict[sketch.Value, llvm.Value] = {}
        self.pairs: dict[sketch.Value, llvm.Value] = {}  # the struct that a value was taken from
        self.epilogue: list[Callable[[], object]] = []  # each writes something before the return

    def __getitem__(self, value: sketch.Value) -> llvm.Value:
        if isinstance(value, sketch.Constant):
            return llvm.from_bits(type_of(value.shape), value.bits)
        if isinstance(value, sketch.Global):
            return self._address(value, self.variables[value])
        return self.values[value]

    def _address(self, array: sketch.Global, variable: llvm.GlobalVariable) -> llvm.Value:
        if variable.content.layout(self.builder.module.target).stride == array.length * array.stride:
            return alias_of(self.builder.module, variable) if self.style.wants("aliases", 0.3) else variable
        field = llvm.GetElementPtr(
            variable.content, variable, [llvm.const(llvm.I32, index) for index in (0, 1)]
        )
        return (
            llvm.ConstantExpression.of(field)
            if self.style.wants("constant addresses")
            else self.builder.insert(field)
        )

    def blank(self, type_: llvm.Type) -> llvm.Value:
        """A value of which every part is overwritten or ignored."""
        return llvm.Undef(type_) if self.style.wants("undef") else llvm.Poison(type_)
