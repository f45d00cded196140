"""Gives inputs to a program that was written to be compiled, and never to be run."""

from collections.abc import Collection, Sequence

from difftest.ir import llvm
from difftest.ir.graphs import strongly_connected_components
from difftest.ir.llvm import Function, GlobalVariable, Instruction, Module, Type, Value, cfg
from difftest.ir.llvm.editing import used_symbols
from difftest.ir.llvm.metadata import Node, nodes_in
from difftest.ir.llvm.module import called_intrinsic, needs_its_literals
from difftest.ir.llvm.types import pointer_type

CPU_ATTRIBUTES = ("target-cpu", "target-features", "tune-cpu")
_MOST_PARAMETERS = 24
_LONG_COUNTS, _PERIOD = range(200, 1 << 30), 48
_HINTS_WITH_A_BIT = ("llvm.loop.distribute.enable", "llvm.loop.vectorize.enable")
_FILLED_IN_LATER = (llvm.InsertElement, llvm.InsertValue, llvm.ShuffleVector)


def repair(module: Module) -> None:
    """An operand that makes every run undefined, or says "anything", becomes an input."""
    called = used_symbols(module)
    for function in list(module.functions.values()):
        inputs = Inputs(module, function, is_called=function in called)
        for block in function.blocks:
            for it in list(block.instructions):
                fixed = fixed_operands(module, it)
                for at, operand in enumerate(it.operands):
                    if at not in fixed and _is_placeholder(function, it, at):
                        it.operands[at] = inputs.new(operand.type)
                    elif at not in fixed and isinstance(it, _FILLED_IN_LATER):
                        it.operands[at] = _without_undef(operand)


def return_where_unreachable(module: Module) -> None:
    """For a function that has no other way out: a reduced test often ends just after its point."""
    for function in module.functions.values():
        ends = [block for block in function.blocks if not block.successors]
        is_stuck = all(isinstance(block.terminator, llvm.Unreachable) for block in ends)
        for block in ends if is_stuck and "noreturn" not in function.attributes else ():
            block.instructions[-1] = llvm.Ret(
                None if function.result is llvm.VOID else llvm.zero(function.result)
            )


def complete_loop_hints(module: Module) -> None:
    """Some tests leave out the bit that the LangRef asks for, and a pass that reads the hint asserts it."""
    for hint in nodes_in(it.metadata.get("llvm.loop") for it in module.instructions()):
        if len(hint.operands) == 1 and hint.operands[0] in _HINTS_WITH_A_BIT:
            hint.operands = (*hint.operands, llvm.TRUE)


def add_loop_hints(module: Module, hints: Sequence[tuple[str, int]]) -> None:
    """To each loop that has none."""
    nodes = [Node([name, llvm.const(llvm.I32, count)]) for name, count in hints]
    for function in (it for it in module.functions.values() if it.blocks and nodes):
        dominators = cfg.dominators(function)
        for block in cfg.reverse_postorder(function):
            end = block.terminator
            if any(dominators.dominates(it, block) for it in block.successors) and not end.metadata:
                loop = Node(distinct=True)
                loop.operands = (loop, *nodes)
                end.metadata = end.metadata.attach("llvm.loop", loop)


def shorten_loops(module: Module) -> None:
    """A count keeps its remainders, so that a step still meets it, and an unrolled loop has the same tail."""
    for function in module.functions.values():
        groups = strongly_connected_components(function.blocks, lambda block: block.successors)
        for loop in (set(it) for it in groups if len(it) > 1 or it[0] in it[0].successors):
            ends = (block.terminator for block in loop if isinstance(block.terminator, llvm.CondBr))
            tests = [it.condition for it in ends if isinstance(it.condition, llvm.Compare)]
            counted = {operand for it in tests for operand in it.operands if isinstance(operand, Instruction)}
            counted |= {it for step in counted for it in step.operands if isinstance(it, llvm.Phi)}
            for it in (*tests, *(phi for phi in counted if isinstance(phi, llvm.Phi))):
                it.operands[:] = map(_shortened, it.operands)


def _shortened(count: Value) -> Value:
    if isinstance(count, llvm.ScalarConstant) and count.type.is_integer and count.signed in _LONG_COUNTS:
        return llvm.const(count.type, _PERIOD + count.bits % _PERIOD)
    return count


def fixed_operands(module: Module, it: Instruction) -> Collection[int]:
    """Where it has a field's index, an intrinsic's literal, a callee, a clause, or a bundle's value."""
    if isinstance(it, llvm.GetElementPtr):
        return [at for at, (index, _) in enumerate(it.terms(module.target), 1) if index is None]
    if isinstance(it, llvm.LandingPad | llvm.Alloca) or needs_its_literals(it):
        return [at for at, operand in enumerate(it.operands) if isinstance(operand, llvm.Constant)]
    if not isinstance(it, llvm.Call):
        return []
    intrinsic, in_bundles = called_intrinsic(it), range(len(it.args), len(it.operands) - 1)
    if intrinsic and intrinsic.feature == "lifetime_intrinsics":
        return range(len(it.operands))
    return [0, *(at + 1 for at in (*(intrinsic.immediates if intrinsic else ()), *in_bundles))]


class Inputs:
    """New values that the search for calls is free to choose."""

    def __init__(self, module: Module, function: Function, *, is_called: bool) -> None:
        self._module, self._function = module, function
        self._takes_more = not is_called and not function.variadic and function.name != "main"

    def new(self, type: Type) -> Value:
        module, function = self._module, self._function
        if self._takes_more and len(function.args) < _MOST_PARAMETERS:
            function.args.append(llvm.Argument(type))
            return function.args[-1]
        align = type.layout(module.target).align
        variable = GlobalVariable(module.unused_name("input"), type, align=align)
        variable.type = pointer_type(module.target, module.target.global_space)
        module.globals[variable.name] = variable
        function.entry.instructions.insert(0, load := llvm.Load(type, variable, align))
        return load


def _is_placeholder(function: Function, it: Instruction, at: int) -> bool:
    operand = it.operands[at]
    if not isinstance(operand, llvm.Constant) or not operand.type.bits:
        return False
    intrinsic = called_intrinsic(it)
    is_address = (at == 0 and isinstance(it, llvm.MemoryAccess | llvm.GetElementPtr)) or bool(
        intrinsic and intrinsic.feature == "memory_intrinsics" and operand.type.is_pointer
    )
    if is_address and llvm.bits_of(operand) == 0:
        return "null_pointer_is_valid" not in function.attributes
    if isinstance(operand, llvm.Undef):
        return not isinstance(it, _FILLED_IN_LATER) or operand.type is not it.operands[0].type
    is_decisive = isinstance(it, llvm.CondBr | llvm.Switch | llvm.Store | llvm.Compare | llvm.GetElementPtr)
    is_divisor = at == 1 and it.opcode.endswith(("div", "rem"))
    return isinstance(operand, llvm.Poison) and (is_address or is_decisive or is_divisor)


def _without_undef(value: Value) -> Value:
    return llvm.Poison(value.type) if isinstance(value, llvm.Undef) else value
