"""Rewrites what mini-llvm lacks, where its own instructions can say the same or something more defined."""

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.builder import Builder
from difftest.ir.llvm.cfg import reverse_postorder
from difftest.ir.llvm.editing import clone_module, replace_uses, split_edge, used_symbols
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.intrinsics import Intrinsic
from difftest.ir.llvm.mini.expansions import EXPANSIONS, call_libc, compare_floats
from difftest.ir.llvm.mini.storage import flatten, is_plain, storage_type
from difftest.ir.llvm.module import LOCAL_LINKAGES, Function, Module, Symbol
from difftest.ir.llvm.plain import plain_module
from difftest.ir.llvm.stripping import decorations
from difftest.ir.llvm.types import I64, PTR, VOID, ArrayType
from difftest.ir.llvm.values import Poison, Undef, Value, bits_of, const, zero
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.ir.target import TARGET
from difftest.model.errors import UnsupportedError

_KEPT = ("noinline", "alwaysinline", "thread_local")


def legalised(original: Module) -> Module:
    """What cannot be rewritten is left as it is."""
    module = clone_module(plain_module(original, "in the mini flavour"))
    for decoration in list(decorations(module)):
        if decoration.name == "byval":
            raise UnsupportedError("byval in the mini flavour")
        if decoration.name not in _KEPT:
            decoration.remove(decoration.owner)
    module.triple = module.data_layout = ""
    for variable in module.globals.values():
        _simplify_linkage(variable)
        flatten(variable)
    for function in list(module.functions.values()):
        _simplify_linkage(function)
        if function.blocks:
            _Rewriter(module, function).rewrite()
    used = used_symbols(module)
    module.functions = {
        name: function
        for name, function in module.functions.items()
        if function in used or not intrinsic_name(name)
    }
    return module


def _simplify_linkage(symbol: Symbol) -> None:
    if symbol.linkage not in (*LOCAL_LINKAGES, "appending"):
        symbol.linkage = "external" if symbol.is_public or symbol.linkage == "extern_weak" else "internal"


class _Rewriter(InstructionVisitor[Value | None]):
    """A visit builds what takes an instruction's place, and gives the value that does."""

    def __init__(self, module: Module, function: Function) -> None:
        self._function = function
        self._builder = Builder(module, function)

    def rewrite(self) -> None:
        function = self._function
        replacements: dict[Value, Value] = {}
        self._expand_constants()
        # A replacement may be an operand, so in this order its own replacement is known already.
        for block in dict.fromkeys([*reverse_postorder(function), *function.blocks]):
            old, block.instructions, self._builder.block = block.instructions, [], block
            for instruction in old:
                instruction.flags = ins.NO_FLAGS
                instruction.operands = [
                    replacements.get(operand, operand) for operand in instruction.operands
                ]
                new = self.visit(instruction)
                if new is not None and new is not instruction:
                    replacements[instruction] = new
        replace_uses(function, replacements)
        for block in list(function.blocks):
            # LLVM wants a phi entry for each edge, and mini-llvm one for each predecessor.
            if len(set(block.successors)) < len(block.successors):
                split_edge(function, block, 0)

    def _expand_constants(self) -> None:
        """Constant expressions cannot trap, so they can all be computed on entry."""
        computed: list[Instruction] = []

        def expand(value: Value) -> Value:
            if not isinstance(value, ConstantExpression):
                return zero(value.type) if isinstance(value, Undef) else value
            twin = value.instruction.copy()
            twin.operands = list(map(expand, twin.operands))
            computed.append(twin)
            return twin

        for instruction in self._function.instructions():
            instruction.operands = list(map(expand, instruction.operands))
        self._function.entry.instructions[:0] = computed

    def visit_instruction(self, instruction: Instruction) -> Value | None:
        return self._builder.insert(instruction)

    def visit_fcmp(self, instruction: ins.Compare) -> Value:
        return compare_floats(self._builder, instruction.predicate, *instruction.operands)

    def visit_indirect_call(self, instruction: ins.Call) -> Value:
        return self._builder.call_indirect(instruction.signature, instruction.callee, instruction.args)

    def visit_call(self, instruction: ins.Call, callee: Function) -> Value:
        signature = callee.signature
        given = tuple(arg.type for arg in instruction.args)[: len(callee.args) if callee.variadic else None]
        if given != signature.params or instruction.type is not signature.result:
            raise UnsupportedError("a call with another type than its callee's in the mini flavour")
        instruction.signature = signature
        return self.visit_indirect_call(instruction)

    def visit_intrinsic(self, instruction: ins.Call, intrinsic: Intrinsic) -> Value | None:
        if intrinsic.name not in EXPANSIONS:
            raise UnsupportedError(f"llvm.{intrinsic.name} in the mini flavour")
        if not all(is_plain(arg.type) for arg in instruction.args):
            return self._builder.insert(instruction)  # and so it is refused for its type
        return EXPANSIONS[intrinsic.name](self._builder, *instruction.args)

    def visit_alloca(self, instruction: ins.Alloca) -> Value:
        count = bits_of(instruction.count) if instruction.count else 1
        if count is None:
            return self._builder.insert(instruction)
        type = instruction.allocated if count == 1 else ArrayType(instruction.allocated, count)
        return self._builder.insert(ins.Alloca(storage_type(type, instruction.align)))

    def visit_load(self, instruction: ins.Load) -> Value:
        builder, type, pointer = self._builder, instruction.type, instruction.pointer
        if instruction.align < type.default_layout.align:
            pointer = builder.alloca(type)
            call_libc(
                builder, "memcpy", PTR, pointer, instruction.pointer, const(I64, type.default_layout.size)
            )
        return builder.load(type, pointer)

    def visit_store(self, instruction: ins.Store) -> None:
        builder, type = self._builder, instruction.accessed
        pointer = (
            builder.alloca(type) if instruction.align < type.default_layout.align else instruction.pointer
        )
        builder.store(instruction.value, pointer)
        if pointer is not instruction.pointer:
            call_libc(
                builder, "memcpy", PTR, instruction.pointer, pointer, const(I64, type.default_layout.size)
            )

    def visit_fence(self, instruction: ins.Fence) -> None:
        """There is one thread."""

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> Value:
        builder, pointer = self._builder, instruction.pointer
        if is_plain(instruction.source) or instruction.type.lanes:
            return builder.insert(instruction)
        for index, stride in instruction.terms(TARGET):
            distance = builder.mul(builder.resize(index, I64, signed=True), stride) if index else stride
            pointer = builder.offset(pointer, distance)
        return pointer

    def visit_unreachable(self, instruction: ins.Unreachable) -> None:
        call_libc(self._builder, "abort", VOID)
        self._builder.ret(None if self._function.result is VOID else Poison(self._function.result))

    def visit_switch(self, instruction: ins.Switch) -> None:
        builder, origin = self._builder, self._builder.block
        sources: dict[Block, list[Block]] = {target: [] for target in instruction.successors}
        for key, target in instruction.cases:
            sources[target].append(builder.block)
            following = builder.add_block()
            builder.cond_br(builder.icmp("eq", instruction.value, key), target, following)
            builder.block = following
        sources[instruction.default].append(builder.block)
        builder.br(instruction.default)
        for target, blocks in sources.items():
            for phi in target.phis:
                value = phi.value_from(origin)
                phi.remove_incoming(origin)
                for block in blocks:
                    phi.add_incoming(value, block)
