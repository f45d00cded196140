"""The promises that an optimiser may rely on, and that a run does not fully check."""

from collections.abc import Collection

from difftest.ir.libc import is_modelled
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attributes import attribute_argument
from difftest.ir.llvm.editing import clone_module, replace_uses
from difftest.ir.llvm.interpreter.hints import CHECKED_BUNDLES
from difftest.ir.llvm.interpreter.promises.type_tags import read_tag
from difftest.ir.llvm.keywords import FUNCTION_ATTRIBUTES, VALUE_ATTRIBUTES
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import Argument, Function, Module, Symbol, called_intrinsic
from difftest.ir.llvm.stripping import Decoration, decorations
from difftest.ir.llvm.values import FALSE, NULL, TRUE
from difftest.ir.machine.intrinsics.rows import intrinsic_name

# fmt: off
# These are true of the library's functions and of intrinsics, and are not checked of any other.
_OF_KNOWN_FUNCTIONS = ("alloc-family", "allocalign", "allockind", "allocptr", "allocsize",
                       "nocreateundeforpoison", "speculatable")
_HINT_ATTRIBUTES = (
    "correctly-rounded-divide-sqrt-fp-math", "denormal-fp-math", "denormal-fp-math-f32", "disable-tail-calls",
    "frame-pointer", "function-inline-cost", "min-legal-vector-width", "no-builtins", "no-frame-pointer-elim",
    "no-frame-pointer-elim-non-leaf", "no-jump-tables", "no-trapping-math", "prefer-vector-width",
    "probe-stack", "stack-protector-buffer-size", "target-abi", "target-cpu", "target-features", "tune-cpu",
    "use-soft-float",
)
_CHECKED_METADATA = (
    "alias.scope", "align", "callees", "dereferenceable", "dereferenceable_or_null", "invariant.group",
    "noalias", "nofpclass", "nonnull", "noundef", "range", "tbaa.struct",
)
_HINT_METADATA = (
    "alloc_token", "annotation", "associated", "callsite", "exclude", "func_sanitize", "heapallocsite",
    "implicit.ref", "irr_loop", "kcfi_type", "make.implicit", "memprof", "nontemporal", "nosanitize",
    "pcsections", "prof", "section_prefix", "srcloc", "unpredictable",
)
# fmt: on
# What a run answers to these calls. An optimiser may answer otherwise.
_ANSWERS = {"is.constant": FALSE, "experimental.widenable.condition": TRUE, "invariant.start": NULL}
_HINT_BUNDLES = ("cold", "ignore")
_ALLOWS_REORDERING = ("llvm.loop.vectorize.enable", "llvm.loop.vectorize.width")  # of float operations
_DOUBTED_WITH = {"!tbaa.struct": "!tbaa", "!alias.scope": "!noalias"}


def without_unchecked(module: Module, doubted: Collection[str] = ()) -> tuple[Module, list[str]] | None:
    """A copy with no such promise, and their names; None if it has none.

    `doubted` names those that a run has left in doubt, as `Process.doubted` does.
    """
    if not _unchecked(module, doubted) and not any(map(_questions, module.functions.values())):
        return None
    copy = clone_module(module)
    found = _unchecked(copy, doubted)
    for decoration in found:
        decoration.remove(decoration.owner)
    names = set(map(_spelling, found))
    for function in copy.functions.values():
        if questions := _questions(function):
            names |= {f"llvm.{name}" for name in questions.values()}
            replace_uses(function, {each: _ANSWERS[name] for each, name in questions.items()})
            for block in function.blocks:
                block.instructions[:] = [each for each in block.instructions if each not in questions]
    return copy, sorted(names)


def _questions(function: Function) -> dict[ins.Instruction, str]:
    """What `invariant.start` gives means something only to `invariant.end`, so it is open to any other."""
    names = {each: _intrinsic_called(each) for each in function.instructions()}
    used = {operand for each, name in names.items() if name != "invariant.end" for operand in each.operands}
    return {
        each: name
        for each, name in names.items()
        if name in _ANSWERS and (name != "invariant.start" or each in used)
    }


def _intrinsic_called(instruction: ins.Instruction) -> str:
    callee = instruction.operands[0] if instruction.opcode == "call" else None
    return intrinsic_name(callee.name) if isinstance(callee, Function) else ""


def _spelling(decoration: Decoration) -> str:
    return f"!{decoration.name}" if decoration.kind == "metadata" else decoration.name


def _unchecked(module: Module, doubted: Collection[str]) -> list[Decoration]:
    functions: dict[object, Function] = {}  # of each parameter and instruction
    for function in module.functions.values():
        functions |= dict.fromkeys((*function.args, *function.instructions()), function)
    found = []
    for decoration in decorations(module):
        kind, name, owner, _ = decoration
        if isinstance(owner, Module) or (getattr(owner, "tail", "") == "musttail" and kind == "field"):
            continue
        spelling = _spelling(decoration)
        if (
            _DOUBTED_WITH.get(spelling, spelling) in doubted
            or (kind == "attribute" and not _is_checked_attribute(name, owner, functions.get(owner)))
            or (kind == "metadata" and not _is_checked_metadata(name, owner, functions.get(owner)))
            or (kind == "bundle" and _is_assumption(owner) and name not in CHECKED_BUNDLES + _HINT_BUNDLES)
        ):
            found.append(decoration)
    return found


def _is_assumption(owner: object) -> bool:
    return isinstance(owner, ins.Call) and getattr(called_intrinsic(owner), "name", "") == "assume"


def _is_checked_attribute(
    name: str, owner: Symbol | Argument | ins.Instruction, parent: Function | None
) -> bool:
    """Or else a hint."""
    about = owner.callee if isinstance(owner, ins.Call) else parent or owner
    is_declared = isinstance(about, Function) and about.is_declaration
    if name in _OF_KNOWN_FUNCTIONS:
        return (
            isinstance(about, Function) and is_declared and (bool(about.intrinsic) or is_modelled(about.name))
        )
    if name == "noalias" and isinstance(owner, Function):
        return is_declared  # a definition might also leave its result somewhere else
    if name in FUNCTION_ATTRIBUTES or name in VALUE_ATTRIBUTES or name in _HINT_ATTRIBUTES:
        return True
    stated = owner.function_attributes if isinstance(owner, ins.Call) else getattr(owner, "attributes", None)
    is_off = isinstance(stated, frozenset) and attribute_argument(stated, name) == "false"
    return is_off or name.startswith("no-builtin-")


def _is_checked_metadata(
    kind: str, owner: Symbol | Argument | ins.Instruction, parent: Function | None
) -> bool:
    """Or else a hint."""
    node = None if isinstance(owner, Argument) else owner.metadata.get(kind)
    if node is None:
        return True
    if kind == "invariant.load":
        return isinstance(owner, ins.Load)
    if kind == "tbaa":
        tag, intrinsic = read_tag(node), called_intrinsic(owner) if isinstance(owner, ins.Call) else None
        is_access = isinstance(owner, ins.MemoryAccess) or bool(
            intrinsic and intrinsic.name.startswith("mem")
        )
        return is_access and tag is not None and (isinstance(owner, ins.Load) or not tag.is_immutable)
    if kind == "llvm.loop":
        hints = (hint.operands[0] for hint in node.operands if isinstance(hint, Node) and hint.operands)
        is_forced = any(hint in _ALLOWS_REORDERING for hint in hints)
        return not (is_forced and parent and any(each.type.is_float for each in parent.instructions()))
    return kind in _CHECKED_METADATA or kind in _HINT_METADATA
