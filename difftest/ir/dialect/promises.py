"""What the llvm dialect's attributes promise. The interpreter checks none of it."""

from difftest.ir.dialect.attributes import ArrayAttr, Attribute, DictionaryAttr
from difftest.ir.dialect.core import Module
from difftest.ir.dialect.editing import clone
from difftest.ir.dialect.syntax.signatures import SIGNATURE_ATTRIBUTE_NAMES
from difftest.ir.dialect.visitor import walk

_OF_VALUES = """align allocalign dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null
    allocptr noalias nocapture nofree nonnull noundef range readnone readonly returned writable writeonly"""
_OF_OPERATIONS = """access_groups alias_scopes noalias_scopes tbaa invariant invariantGroup dereferenceable
    loop_annotation memory_effects no_unwind noreturn will_return passthrough fp_contract unsafe_fp_math
    no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math approx_func_fp_math denormal_fp_math
    denormal_fp_math_f32"""
_PROMISES = frozenset([*(f"llvm.{name}" for name in _OF_VALUES.split()), *_OF_OPERATIONS.split()])


def without_promises(module: Module) -> tuple[Module, list[str]] | None:
    """A copy that makes none, and their names. None if the module makes none."""
    copy, found = clone(module), set[str]()

    def kept(entries: dict[str, Attribute]) -> dict[str, Attribute]:
        found.update(_PROMISES & entries.keys())
        return {name: value for name, value in entries.items() if name not in _PROMISES}

    def of_value(said: Attribute) -> Attribute:
        return (
            DictionaryAttr(tuple(kept(dict(said.entries)).items()))
            if isinstance(said, DictionaryAttr)
            else said
        )

    for operation in walk(copy):
        if operation.definition.dialect in ("llvm", "func"):
            operation.attributes = kept(operation.attributes)
            for name in SIGNATURE_ATTRIBUTE_NAMES:
                if isinstance(listed := operation.properties.get(name), ArrayAttr):
                    operation.properties[name] = ArrayAttr(tuple(map(of_value, listed.items)))
    return (copy, sorted(found)) if found else None
