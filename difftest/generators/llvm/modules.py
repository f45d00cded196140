"""Renders a sketch as a module: its target, its symbols and their attributes."""

from collections.abc import Sequence

from difftest.generators.llvm.addresses import add_variables, object_type
from difftest.generators.llvm.frame import Frame, Style, type_of
from difftest.generators.llvm.functions import Body
from difftest.generators.llvm.hints import entry_count, module_flags
from difftest.generators.llvm.spaces import fitted_to, with_one_space
from difftest.generators.llvm.unoptimised import keep_variables_in_memory
from difftest.generators.profile import Profile
from difftest.generators.ssa import sketch
from difftest.generators.ssa.sketch import Array, Exposure, Invocation, Role, Sketch, walk
from difftest.ir import llvm
from difftest.ir.llvm.module import CONSTRUCTORS
from difftest.ir.llvm.stripping import MODULE_FLAGS
from difftest.ir.numerics.integers import signed, wrap
from difftest.ir.target import TARGET
from difftest.model.cases import Call
from difftest.model.choices import Choices

_VARIADIC_TYPES = (llvm.I32, llvm.I64, llvm.DOUBLE, llvm.PTR)
_EXTENDED_TYPES = (llvm.I1, llvm.I8, llvm.I16)
_CPUS = ("x86-64-v3", "x86-64-v3", "x86-64-v4", "x86-64-v2", "znver3", "skylake", "icelake-server")
_DEFAULT_PRIORITY = 65535


def render(program: Sketch, calls: Sequence[Call], choices: Choices, profile: Profile) -> llvm.Module:
    module, style = llvm.Module(), Style(choices, profile)
    # With no triple, `opt` has no costs to vectorise by.
    module.triple = with_one_space(profile.triple) or (TARGET.triple if choices.chance(0.95) else "")
    if style.wants("module flags", 1):
        is_offloaded = not profile.triple and style.wants("offloading", 1)
        module.named_metadata[MODULE_FLAGS] = module_flags(is_offloaded=is_offloaded)
    has_cpu = profile.cpus and module.triple and not profile.triple and choices.chance(0.75)
    cpu = {f'"target-cpu"="{choices.pick(_CPUS)}"'} if has_cpu else set()
    variables, invocations = add_variables(module, program.globals, style), _invocations(program)
    callees = {it.callee for it in invocations}
    rivals = {function for it in invocations if it.rival for function in (it.callee, it.rival[1])}
    defined = [function for function in program.functions if function.role is not Role.HOST]
    for function in program.functions:
        rendered = _declare(module, function, style, is_plain=function in rivals)  # they are called alike
        if function.role is Role.EXPORT and function not in callees:
            _promise_ranges(rendered, [call.args for call in calls if call.function == function.name], style)
    for function in defined:
        rendered = module.functions[function.name]
        rendered.attributes |= cpu
        if style.wants("profiles", 0.9):
            rendered.metadata = rendered.metadata.attach("prof", entry_count(choices))
        Body(Frame(llvm.Builder(module, rendered), style, variables)).render(function)
        if program.is_unoptimised:
            in_globals = function.role is Role.EXPORT and choices.chance(0.4)  # no export calls itself
            keep_variables_in_memory(module, rendered, in_globals=in_globals)
    _list_constructors(
        module, [module.functions[it.name] for it in defined if it.role is Role.CONSTRUCTOR], choices
    )
    return fitted_to(profile.triple, module) if profile.triple else module


def _invocations(program: Sketch) -> list[Invocation]:
    statements = (statement for function in program.functions for statement in walk(function.statements))
    return [statement for statement in statements if isinstance(statement, Invocation)]


def _list_constructors(module: llvm.Module, constructors: Sequence[llvm.Function], choices: Choices) -> None:
    if not constructors:
        return
    row, first = llvm.StructType((llvm.I32, llvm.PTR, llvm.PTR)), _DEFAULT_PRIORITY + 1 - len(constructors)
    rows = tuple(
        llvm.AggregateConstant(row, (llvm.const(llvm.I32, priority), function, llvm.NULL))
        for priority, function in choices.sample(enumerate(constructors, first), len(constructors))
    )
    module.add_global(
        CONSTRUCTORS, llvm.AggregateConstant(llvm.ArrayType(row, len(rows)), rows), linkage="appending"
    )


def _declare(
    module: llvm.Module, function: sketch.Function, style: Style, *, is_plain: bool
) -> llvm.Function:
    params = [type_of(param.shape) for param in function.params]
    results = [type_of(result.shape) for result in function.results] or [llvm.VOID]
    is_public = function.role in (Role.EXPORT, Role.HOST) or function.exposure is Exposure.PUBLIC
    copies = {at: it for at, it in enumerate(function.params) if isinstance(it, Array) and it.is_copy}
    fixed, is_free = len(params), function.role is Role.HELPER and not (is_public or is_plain or copies)
    if is_free and all(param.bits <= llvm.I128.bits for param in params) and style.wants("varargs"):
        while fixed > 1 and params[fixed - 1] in _VARIADIC_TYPES:
            fixed -= 1
    result = results[0] if len(results) == 1 else llvm.StructType(results)
    signature = llvm.FunctionType(result, params[:fixed], fixed < len(params))
    rendered = module.add_function(function.name, signature, linkage="external" if is_public else "internal")
    if function.role is not Role.HOST and style.wants("size", 0.6):
        rendered.attributes = frozenset(
            style.choices.pick((["optsize"], ["optsize"], ["minsize", "optsize"]))
        )
    if function.role is Role.HELPER:
        rendered.attributes |= _inlining(function.exposure, style.choices)
    if function.role is Role.HELPER and not is_public and style.wants("linkages"):
        rendered.linkage, rendered.unnamed_addr = "private", True
    if is_free:
        _vary_helper(rendered, style)
    for position, array in copies.items():
        whole = object_type(style, array)
        rendered.args[position].attributes = llvm.Attributes(byval=whole, align=array.alignment)
    return rendered


def _inlining(exposure: Exposure, choices: Choices) -> set[str]:
    if exposure is Exposure.INLINABLE:
        return (
            {choices.pick(("alwaysinline", "alwaysinline", "inlinehint"))} if choices.chance(0.2) else set()
        )
    if choices.chance(0.05):
        return {"cold", "noinline"}
    return {"noinline"} if exposure is not Exposure.ANY or choices.chance(0.5) else set()


def _vary_helper(helper: llvm.Function, style: Style) -> None:
    if not helper.variadic and style.wants("conventions"):
        helper.convention = style.choices.pick(style.conventions)
    for arg in helper.args:
        if style.wants("attributes"):
            extension = [style.choices.pick(("signext", "zeroext"))] if arg.type in _EXTENDED_TYPES else []
            arg.attributes = llvm.Attributes(frozenset(["noundef", *extension]))


def _promise_ranges(export: llvm.Function, arguments: Sequence[Sequence[int]], style: Style) -> None:
    """The tightest range that holds on the case's calls."""
    for arg, seen in zip(export.args, zip(*arguments, strict=True), strict=False):
        if isinstance(arg.type, llvm.IntType) and style.wants("ranges"):
            width = arg.type.bits
            numbers = [signed(bits, width) for bits in seen] if style.choices.chance(0.5) else seen
            low, high = wrap(min(numbers), width), wrap(max(numbers) + 1, width)
            arg.attributes = llvm.Attributes(ranges=((low, high),) if low != high else ())
        elif style.wants("attributes"):
            arg.attributes = llvm.Attributes(frozenset(["noundef"]))
