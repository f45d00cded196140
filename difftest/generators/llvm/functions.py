"""Renders a sketch's functions: their signatures, control flow and calls."""

from collections.abc import Sequence

from difftest.generators.llvm.accesses import add_variable
from difftest.generators.llvm.frame import Frame, Style, type_of
from difftest.generators.llvm.operations import render_operation
from difftest.generators.profile import Profile
from difftest.generators.ssa import sketch
from difftest.generators.ssa.sketch import (
    Flow,
    Invocation,
    Jump,
    Operation,
    Role,
    Sketch,
    Statement,
    Structure,
)
from difftest.ir import llvm
from difftest.ir.numerics.integers import signed, wrap
from difftest.ir.target import TARGET
from difftest.model.cases import Call
from difftest.model.choices import Choices

_VARIADIC_TYPES = (llvm.I32, llvm.I64, llvm.DOUBLE, llvm.PTR)
_VA_LIST = llvm.StructType((llvm.I32, llvm.I32, llvm.PTR, llvm.PTR))
_EXTENDED_TYPES = (llvm.I1, llvm.I8, llvm.I16)


def render(program: Sketch, calls: Sequence[Call], choices: Choices, profile: Profile) -> llvm.Module:
    module, style = llvm.Module(), Style(choices, profile)
    # With no triple, `opt` has no costs to vectorise by.
    module.triple = TARGET.triple if choices.chance(0.85) else ""
    variables = {array: add_variable(module, array, style) for array in program.globals}
    for function in program.functions:
        rendered = _declare(module, function, style)
        if function.role is Role.EXPORT:
            _promise_ranges(rendered, [call.args for call in calls if call.function == function.name], style)
    for function in program.functions:
        if function.role is not Role.HOST:
            _Body(Frame(llvm.Builder(module, module.functions[function.name]), style, variables)).render(
                function
            )
    return module


def _declare(module: llvm.Module, function: sketch.Function, style: Style) -> llvm.Function:
    params = [type_of(param.shape) for param in function.params]
    results = [type_of(result.shape) for result in function.results] or [llvm.VOID]
    fixed, is_helper = len(params), function.role is Role.HELPER
    if is_helper and all(param.bits <= llvm.I128.bits for param in params) and style.wants("varargs"):
        while fixed > 1 and params[fixed - 1] in _VARIADIC_TYPES:
            fixed -= 1
    result = results[0] if len(results) == 1 else llvm.StructType(results)
    signature = llvm.FunctionType(result, params[:fixed], fixed < len(params))
    rendered = module.add_function(function.name, signature, linkage="internal" if is_helper else "external")
    if function.role is not Role.HOST and style.wants("size", 0.7):
        rendered.attributes = frozenset(style.choices.pick((["optsize"], ["minsize", "optsize"])))
    if is_helper:
        _vary_helper(rendered, style)
    return rendered


def _vary_helper(helper: llvm.Function, style: Style) -> None:
    choices = style.choices
    if choices.chance(0.5):
        helper.attributes |= {"noinline"}
    if not helper.variadic and style.wants("conventions"):
        helper.convention = "fastcc"
    for arg in helper.args:
        if style.wants("attributes"):
            extension = [choices.pick(("signext", "zeroext"))] if arg.type in _EXTENDED_TYPES else []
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


class _Body:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._builder = frame.builder
        self._style = frame.style
        self._blocks: dict[sketch.Block, llvm.Block] = {}

    def render(self, function: sketch.Function) -> None:
        frame, builder = self._frame, self._builder
        args: list[llvm.Value] = list(builder.function.args)
        if builder.function.variadic:
            args += self._read_variadic(function.params[len(args) :])
        frame.values.update(zip(function.params, args, strict=True))
        self._statements(function.statements)
        results = [frame[result] for result in function.results]
        for name, operands in reversed(frame.epilogue):
            builder.intrinsic(name, *operands)
        builder.ret(results[0] if len(results) == 1 else builder.aggregate(builder.function.result, results))

    def _read_variadic(self, params: Sequence[sketch.Value]) -> list[llvm.Value]:
        builder = self._builder
        lists = [builder.alloca(_VA_LIST)]
        builder.intrinsic("va_start", lists[0])
        values: list[llvm.Value] = []
        for param in params:
            if self._style.choices.chance(0.15):
                lists.append(builder.alloca(_VA_LIST))
                builder.intrinsic("va_copy", lists[-1], lists[-2])
            values.append(builder.va_arg(lists[-1], type_of(param.shape)))
        for each in lists:
            builder.intrinsic("va_end", each)
        return values

    def _statements(self, statements: list[Statement]) -> None:
        for statement in statements:
            if isinstance(statement, Operation):
                render_operation(self._frame, statement)
            elif isinstance(statement, Invocation):
                self._call(statement)
            else:
                self._flow(statement)

    def _call(self, invocation: Invocation) -> None:
        frame, builder, style = self._frame, self._builder, self._style
        callee = builder.module.functions[invocation.callee.name]
        args = [frame[operand] for operand in invocation.operands]
        address: llvm.Value = callee
        if style.wants("indirect calls"):
            slot = builder.alloca(llvm.PTR)
            builder.store(callee, slot)
            address = builder.load(llvm.PTR, slot, *["volatile"] * style.wants("volatile", 1))
        call = builder.call_indirect(callee.signature, address, args)
        call.convention = callee.convention
        call.arg_attributes = {
            at: arg.attributes for at, arg in enumerate(callee.args) if arg.attributes.flags
        }
        if not any(arg.type is llvm.PTR for arg in args) and style.wants("conventions"):
            call.tail = "tail"
        for position, result in enumerate(invocation.results):
            frame.values[result] = (
                call if len(invocation.results) == 1 else builder.extractvalue(call, position)
            )

    def _flow(self, flow: Flow) -> None:
        builder = self._builder
        for block in (*flow.blocks, flow.exit):
            phis = [llvm.Phi(type_of(param.shape)) for param in block.params]
            self._frame.values.update(zip(block.params, phis, strict=True))
            self._blocks[block] = llvm.Block()
            self._blocks[block].instructions += phis
        self._jump(flow.entry)
        for block in flow.blocks:
            self._enter(block)
            self._statements(block.statements)
            is_unused_arm = flow.structure is Structure.CHOICE and flow.exit.reached and not block.reached
            if is_unused_arm and self._style.wants("traps"):
                builder.intrinsic("ubsantrap", 1) if self._style.choices.chance(0.5) else builder.intrinsic(
                    "trap"
                )
                builder.unreachable()
            elif is_unused_arm and self._style.wants("unreachable"):
                builder.unreachable()
            else:
                self._jump(block.jump)
        self._enter(flow.exit)

    def _enter(self, block: sketch.Block) -> None:
        self._builder.block = self._blocks[block]
        self._builder.function.blocks.append(self._builder.block)
        if self._style.wants("hints", 0.1):
            self._builder.intrinsic(self._style.choices.pick(("donothing", "sideeffect")))

    def _jump(self, jump: Jump) -> None:
        builder, style = self._builder, self._style
        targets = self._targets(jump)
        if jump.selector is None:
            builder.br(targets[0])
            return
        selector = self._frame[jump.selector]
        if style.wants("hints"):
            selector = builder.intrinsic("expect", selector, style.choices.below(2))
        if jump.keys:
            builder.switch(selector, targets[0], zip(jump.keys, targets[1:], strict=True))
        elif style.wants("indirectbr"):
            if_true, if_false = (llvm.BlockAddress(builder.function, target) for target in targets)
            builder.indirectbr(builder.select(selector, if_true, if_false), targets)
        else:
            builder.cond_br(selector, *targets)

    def _targets(self, jump: Jump) -> list[llvm.Block]:
        """Feeds the phis. A second edge to a block, with other values, gets a block of its own."""
        builder, targets = self._builder, []
        passed: dict[sketch.Block, list[sketch.Value]] = {}
        for block, arguments in jump.edges:
            source, target = builder.block, self._blocks[block]
            if passed.get(block) == arguments:
                targets.append(target)
                continue
            if block in passed:
                source = builder.add_block()
                source.instructions.append(llvm.Br(target))
            passed.setdefault(block, arguments)
            for phi, argument in zip(target.phis, arguments, strict=True):
                phi.add_incoming(self._frame[argument], source)
            targets.append(target if source is builder.block else source)
        return targets
