"""Which attributes and metadata LLVM's verifier allows where."""

from collections.abc import Callable, Iterator

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attributes import (
    NO_ATTRIBUTES,
    Access,
    Attributes,
    attribute_argument,
    memory_effects,
    without_attributes,
)
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.keywords import POINTER_ATTRIBUTES, VALUE_ATTRIBUTES
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.module import Function
from difftest.ir.llvm.types import I64, VOID, ArrayType, IntType, PointerType, StructType, Type
from difftest.ir.llvm.values import ScalarConstant

# fmt: off
_ONLY_OF_PARAMETERS = VALUE_ATTRIBUTES - {
    "align", "alignstack", "dereferenceable", "dereferenceable_or_null", "inreg", "noalias", "noext",
    "nofpclass", "nonnull", "noundef", "range", "signext", "zeroext",
}
_EXCLUSIVE = (("readnone", "readonly", "writeonly"), ("readnone", "readonly", "writable"),
              ("signext", "zeroext", "noext"), ("byval", "sret", "byref", "inalloca", "preallocated", "nest"))
# fmt: on


def holds_floats(type: Type) -> bool:
    while isinstance(type, ArrayType):
        type = type.element
    return all(field.is_float for field in type.fields) if isinstance(type, StructType) else type.is_float


def _suits(name: str, said: Attributes, type: Type) -> bool:
    if name == "align":
        return type.is_pointer
    if name == "range":
        bounds = [bound for pair in said.ranges for bound in pair]
        is_full = any(low == high != 0 for low, high in said.ranges)
        return type.is_integer and not is_full and not max(bounds) >> type.scalar.bits
    if name == "nofpclass":
        return holds_floats(type)
    if name in ("signext", "zeroext", "allocalign"):
        return isinstance(type, IntType)
    if name in POINTER_ATTRIBUTES and name != "writeonly":
        return isinstance(type, PointerType)
    return type is not VOID or name != "noundef"


def unsuitable_for_result(said: Attributes, type: Type) -> list[str]:
    names = said.names if said is not NO_ATTRIBUTES else []
    return [name for name in names if name in _ONLY_OF_PARAMETERS or not _suits(name, said, type)]


def unsuitable_for_parameter(said: Attributes, type: Type, result: Type, around: frozenset[str]) -> list[str]:
    """`result` and `around` are the type and the attributes of the function or the call."""
    if said is NO_ATTRIBUTES:
        return []
    names = said.names
    found = [name for name in names if not _suits(name, said, type)]
    found += [name for group in _EXCLUSIVE for name in [it for it in names if it in group][1:]]
    is_alike = type is result or (type.lanes and result.lanes and type.bits == result.bits)
    found += ["returned"] * ("returned" in names and not is_alike)
    found += ["writable"] * ("writable" in names and Access.WRITE not in memory_effects(around).argmem)
    return found


def unsuitable_for_function(said: frozenset[str], params: tuple[Type, ...]) -> list[str]:
    if not said:
        return []
    sizes = (attribute_argument(said, "allocsize") or "").split(",")
    integers = {str(at) for at, type in enumerate(params) if isinstance(type, IntType)}
    broken = {
        "allocsize": not integers.issuperset(filter(None, sizes)),
        "optnone": "optnone" in said
        and ("noinline" not in said or not said.isdisjoint({"optsize", "minsize"})),
        "alwaysinline": {"noinline", "alwaysinline"} <= said,
    }
    return [name for name, is_broken in broken.items() if is_broken]


def _is_range(node: Node, instruction: Instruction) -> bool:
    bounds, lane = node.operands, instruction.type.scalar
    return (
        isinstance(instruction, ins.Load | ins.Call)
        and isinstance(lane, IntType)
        and len(bounds) % 2 == 0 < len(bounds)
        and all(isinstance(bound, ScalarConstant) and bound.type is lane for bound in bounds)
        and all(low != high for low, high in zip(bounds[::2], bounds[1::2], strict=True))
    )


def _is_of_loaded_pointer(node: Node, instruction: Instruction) -> bool:
    return instruction.opcode in ("load", "inttoptr") and isinstance(instruction.type, PointerType)


def _is_size_of_pointer(node: Node, instruction: Instruction) -> bool:
    sizes = [each for each in node.operands if isinstance(each, ScalarConstant) and each.type is I64]
    return _is_of_loaded_pointer(node, instruction) and len(sizes) == len(node.operands) == 1


def _is_profile(node: Node, instruction: Instruction) -> bool:
    if node.operands[:1] != ("branch_weights",):
        return True
    count = sum(not isinstance(each, str) for each in node.operands)
    if isinstance(instruction, ins.Terminator):
        return count == len(instruction.successors) or (count == 1 and isinstance(instruction, ins.Invoke))
    return count == {"call": 1, "select": 2}.get(instruction.opcode)


_METADATA_RULES: dict[str, Callable[[Node, Instruction], bool]] = {
    "range": _is_range,
    "nonnull": _is_of_loaded_pointer,
    **dict.fromkeys(("align", "dereferenceable", "dereferenceable_or_null"), _is_size_of_pointer),
    "prof": _is_profile,
    "fpmath": lambda _, it: holds_floats(it.type),
    "nofpclass": lambda _, it: holds_floats(it.type),
    "tbaa": lambda _, it: isinstance(it, ins.MemoryAccess | ins.Call | ins.VaArg),
    "invariant.group": lambda _, it: isinstance(it, ins.Load | ins.Store),
}


def unsuitable_metadata(instruction: Instruction) -> list[str]:
    rules = _METADATA_RULES
    return [
        kind for kind, node in instruction.metadata if kind in rules and not rules[kind](node, instruction)
    ]


def header_faults(function: Function) -> Iterator[str]:
    result, said = function.result, function.attributes
    for name in unsuitable_for_result(function.result_attributes, result):
        yield f"the attribute {name} does not suit a result of type {result}"
    for at, arg in enumerate(function.args, 1):
        for name in unsuitable_for_parameter(arg.attributes, arg.type, result, said):
            yield f"the attribute {name} does not suit parameter {at}"
        if arg.attributes.sret and (result is not VOID or at > 2):
            yield "sret is for the first or second parameter of a function with no result"
    for name in unsuitable_for_function(said, function.signature.params) if said else ():
        yield f"the attribute {name} does not suit its parameters or its other attributes"


def call_faults(call: ins.Call) -> Iterator[str]:
    args = call.args
    for name in unsuitable_for_result(call.attributes, call.type):
        yield f"the attribute {name} does not suit a result of type {call.type}"
    for at, said in call.arg_attributes.items():
        if at >= len(args):
            yield "it has attributes for a missing argument"
            continue
        for name in unsuitable_for_parameter(said, args[at].type, call.type, call.function_attributes):
            yield f"the attribute {name} does not suit argument {at + 1}"
    for name in unsuitable_for_function(call.function_attributes, call.signature.params):
        yield f"the attribute {name} does not suit its arguments or its other attributes"


def drop_unsuitable(function: Function) -> None:
    """After an edit has changed types: removes the attributes and metadata that no longer suit them."""
    result, params = function.result, function.signature.params
    function.result_attributes = _less(function.result_attributes, unsuitable_for_result, result)
    for arg in function.args:
        arg.attributes = _less(
            arg.attributes, unsuitable_for_parameter, arg.type, result, function.attributes
        )
    if "allocsize" in unsuitable_for_function(function.attributes, params):
        function.attributes = without_attributes(function.attributes, ["allocsize"])
    for it in function.instructions():
        if it.metadata:
            it.metadata = it.metadata.without(unsuitable_metadata(it))
        if isinstance(it, ins.Call):
            it.attributes = _less(it.attributes, unsuitable_for_result, it.type)
            it.arg_attributes = {
                at: _less(
                    it.arg_attributes[at], unsuitable_for_parameter, arg.type, it.type, it.function_attributes
                )
                for at, arg in enumerate(it.args)
                if at in it.arg_attributes
            }


def _less(said: Attributes, unsuitable: Callable[..., list[str]], *context: object) -> Attributes:
    names = unsuitable(said, *context)
    return said.without(names) if names else said
