"""Renders the body of a sketch's function: its control flow and calls."""

from collections.abc import Sequence

from difftest.generators.llvm.frame import Frame, type_of
from difftest.generators.llvm.hints import branch_weights, loop_hints
from difftest.generators.llvm.library import call_library
from difftest.generators.llvm.operations import render_operation
from difftest.generators.llvm.symbols import alias_of, personality
from difftest.generators.ssa import sketch
from difftest.generators.ssa.sketch import (
    Flow,
    Invocation,
    Jump,
    Operation,
    Statement,
    Structure,
    walk,
)
from difftest.ir import llvm

_EXCEPTION = llvm.StructType((llvm.PTR, llvm.I32))
_REGROUPED = ("fadd", "fsub", "fmul", "fma", "fmuladd")
_VA_LIST = llvm.StructType((llvm.I32, llvm.I32, llvm.PTR, llvm.PTR))


def _without_empty_latch(flow: Flow) -> Flow:
    """A loop pass knows a rotated loop by a latch that also leaves it."""
    if flow.structure is not Structure.WHILE or flow.blocks[1].statements:
        return flow
    head, latch = flow.blocks
    head.jump.edges[0] = latch.jump.edges[0]
    return Flow(Structure.GRAPH, flow.entry, [head], flow.exit)


def _can_replace(caller: llvm.Function, call: llvm.Call) -> bool:
    """Whether the callee can take over the caller's frame."""
    callee = call.callee
    if not isinstance(callee, llvm.Function) or callee.is_declaration or callee.variadic:
        return False
    if (callee.signature, callee.convention) != (caller.signature, caller.convention):
        return False
    has_locals = any(isinstance(it, llvm.Alloca) for it in caller.instructions())
    return not (has_locals or any(it.attributes.byval for it in (*caller.args, *callee.args)))


class Body:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._builder = frame.builder
        self._style = frame.style
        self._blocks: dict[sketch.Block, llvm.Block] = {}
        self._has_float_sums = False
        self._pad: llvm.Block | None = None

    def render(self, function: sketch.Function) -> None:
        frame, builder = self._frame, self._builder
        args: list[llvm.Value] = list(builder.function.args)
        if builder.function.variadic:
            args += self._read_variadic(function.params[len(args) :])
        frame.values.update(zip(function.params, args, strict=True))
        self._has_float_sums = any(
            isinstance(each, Operation) and each.name in _REGROUPED for each in walk(function.statements)
        )
        self._statements(function.statements)
        last = function.statements[-1] if function.statements else None
        if isinstance(last, Flow) and not frame.epilogue and self._style.wants("early returns", 0.8):
            self._return_early([frame[result] for result in function.results])
            return
        results = [frame[result] for result in function.results]
        for write in reversed(frame.epilogue):
            write()
        self._return(results)

    def _return(self, results: Sequence[llvm.Value]) -> None:
        builder = self._builder
        if len(results) > 1:
            results = [builder.aggregate(builder.function.result, results)]
        for call in builder.block.instructions[-1:]:
            if (
                isinstance(call, llvm.Call)
                and [call] == list(results)
                and _can_replace(builder.function, call)
            ):
                call.tail = "musttail" if self._style.wants("sure tail calls", 0.8) else call.tail
        builder.ret(*results)

    def _return_early(self, results: Sequence[llvm.Value]) -> None:
        """A block that could only go on to the last one returns by itself."""
        builder, last = self._builder, self._builder.block
        sources = [block for block in builder.function.blocks if last in block.successors]
        for block in sources[1:] if last.instructions == last.phis else ():
            if isinstance(block.terminator, llvm.Br):
                passed: dict[llvm.Value, llvm.Value] = {phi: phi.value_from(block) for phi in last.phis}
                for phi in last.phis:
                    phi.remove_incoming(block)
                block.instructions.pop()
                builder.block = block
                self._return([passed.get(result, result) for result in results])
        builder.block = last
        self._return(results)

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
                pending = len(self._frame.epilogue)
                self._flow(statement)
                del self._frame.epilogue[pending:]  # what a branch allocated does not dominate the return

    def _call(self, invocation: Invocation) -> None:
        frame, builder, style = self._frame, self._builder, self._style
        callee = builder.module.functions[invocation.callee.name]
        args = [frame[operand] for operand in invocation.operands]
        address: llvm.Value = callee
        if invocation.rival:
            selector, rival = invocation.rival
            address = self._either(frame[selector], builder.module.functions[rival.name], callee)
        elif style.wants("indirect calls"):
            slot = builder.alloca(llvm.PTR)
            builder.store(callee, slot)
            address = builder.load(llvm.PTR, slot, *["volatile"] * style.wants("volatile", 1))
        elif callee.blocks and not callee.is_public and style.wants("aliases"):
            address = alias_of(builder.module, callee)
        call: llvm.Call
        if style.wants("invokes", 0.8):
            call = self._invoke(callee.signature, address, args)
        else:
            call = builder.call_indirect(callee.signature, address, args)
        call.convention = callee.convention
        call.arg_attributes = {
            at: arg.attributes for at, arg in enumerate(callee.args) if arg.attributes.names
        }
        if (
            call.opcode == "call"
            and not any(arg.type is llvm.PTR for arg in args)
            and style.wants("conventions")
        ):
            call.tail = "tail"
        for position, result in enumerate(invocation.results):
            frame.values[result] = (
                call if len(invocation.results) == 1 else builder.extractvalue(call, position)
            )

    def _invoke(self, signature: llvm.FunctionType, callee: llvm.Value, args: list[llvm.Value]) -> llvm.Call:
        """Nothing throws, but an optimiser must allow for it. Calls may share their landing pad."""
        builder, here = self._builder, self._builder.block
        if self._pad is None or self._style.choices.chance(0.5):
            builder.function.personality = personality(builder.module)
            builder.block = self._pad = builder.add_block()
            builder.resume(builder.landingpad(_EXCEPTION, cleanup=True))
            builder.block = here
        onward = builder.add_block()
        call = builder.insert(llvm.Invoke(signature, callee, args, onward, self._pad))
        builder.block = onward
        return call

    def _either(self, selector: llvm.Value, rival: llvm.Function, callee: llvm.Function) -> llvm.Value:
        """Picked directly, or from a table."""
        builder, module = self._builder, self._builder.module
        if not self._style.wants("constant functions", 0.8):
            return builder.select(selector, rival, callee)
        entries = llvm.AggregateConstant(llvm.ArrayType(llvm.PTR, 2), (callee, rival))
        is_constant = self._style.choices.chance(0.7)
        table = module.add_global(
            module.unused_name("table"), entries, constant=is_constant, linkage="internal"
        )
        return builder.load(llvm.PTR, builder.gep(entries.type, table, [0, builder.zext(selector, llvm.I64)]))

    def _flow(self, flow: Flow) -> None:
        builder, flow = self._builder, _without_empty_latch(flow)
        for block in (*flow.blocks, flow.exit):
            phis = [llvm.Phi(type_of(param.shape)) for param in block.params]
            self._frame.values.update(zip(block.params, phis, strict=True))
            self._blocks[block] = llvm.Block()
            self._blocks[block].instructions += phis
        self._jump(flow.entry)
        for position, block in enumerate(flow.blocks):
            self._enter(block)
            self._statements(block.statements)
            is_unused_arm = flow.structure is Structure.CHOICE and flow.exit.reached and not block.reached
            if not (is_unused_arm and self._give_up()):
                self._jump(block.jump, flow.exit if flow.structure is Structure.GRAPH else None)
                is_latch = position == len(flow.blocks) - 1 and any(
                    edge.target is flow.blocks[0] for edge in block.jump.edges
                )
                if is_latch and self._style.wants("loop hints", 0.8):
                    latch = builder.block.terminator
                    hints = loop_hints(self._style.choices, has_float_sums=self._has_float_sums)
                    latch.metadata = latch.metadata.attach("llvm.loop", hints)
        if self._style.wants("orphan blocks"):
            self._add_orphan(self._blocks[self._style.choices.pick([*flow.blocks, flow.exit])])
        self._enter(flow.exit)

    def _give_up(self) -> bool:
        """May end a block that no call reaches."""
        builder, style = self._builder, self._style
        if style.wants("traps"):
            is_plain = style.choices.chance(0.5)
            builder.intrinsic("trap" if is_plain else "ubsantrap", *[1] * (not is_plain))
        elif style.wants("aborts"):
            call_library(self._frame, "abort", [], llvm.VOID)
        elif not style.wants("unreachable"):
            return False
        builder.unreachable()
        return True

    def _add_orphan(self, target: llvm.Block) -> None:
        """A block that nothing jumps to."""
        orphan = self._builder.add_block()
        orphan.instructions.append(llvm.Br(target))
        for phi in target.phis:
            phi.add_incoming(llvm.Poison(phi.type), orphan)

    def _enter(self, block: sketch.Block) -> None:
        self._builder.block = self._blocks[block]
        self._builder.function.blocks.append(self._builder.block)
        if self._style.wants("hints", 0.1):
            self._builder.intrinsic(self._style.choices.pick(("donothing", "sideeffect")))

    def _jump(self, jump: Jump, way_out: sketch.Block | None = None) -> None:
        builder, style = self._builder, self._style
        targets = self._targets(jump, way_out if way_out and style.wants("own exits", 0.8) else None)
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
            branch = builder.cond_br(selector, *targets)
            if style.wants("branch weights") or builder.function.metadata.get("prof"):
                branch.metadata = branch.metadata.attach("prof", branch_weights(style.choices))

    def _targets(self, jump: Jump, way_out: sketch.Block | None) -> list[llvm.Block]:
        """Feeds the phis. An edge out, or a second to a block with other values, gets a block of its own."""
        builder, targets = self._builder, []
        passed: dict[sketch.Block, list[sketch.Value]] = {}
        for block, arguments in jump.edges:
            source, target = builder.block, self._blocks[block]
            if passed.get(block) == arguments and block is not way_out:
                targets.append(target)
                continue
            if block in passed or block is way_out:
                source = builder.add_block()
                source.instructions.append(llvm.Br(target))
            passed.setdefault(block, arguments)
            for phi, argument in zip(target.phis, arguments, strict=True):
                phi.add_incoming(self._frame[argument], source)
            targets.append(target if source is builder.block else source)
        return targets
