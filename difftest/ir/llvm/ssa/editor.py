"""Changing a copy of an LLVM case."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from operator import itemgetter
from typing import Any, cast

from difftest.ir import llvm
from difftest.ir.graphs import reachable
from difftest.ir.llvm import Block, Call, Function, Instruction, Module, Symbol, Type, Value, cfg, opcodes
from difftest.ir.llvm.attribute_rules import drop_unsuitable
from difftest.ir.llvm.attributes import NO_ATTRIBUTES
from difftest.ir.llvm.editing import Substitution, used_symbols
from difftest.ir.llvm.intrinsic_symbols import symbol_for
from difftest.ir.llvm.module import called_intrinsic
from difftest.ir.llvm.values import element_of
from difftest.ir.ssa.editor import Editor
from difftest.ir.ssa.view import View

_ALWAYS_LIVE = (llvm.AtomicRMW, llvm.CmpXchg, llvm.VaArg, llvm.LandingPad, llvm.Invoke)
_WHOLE_CONSTANTS = (llvm.AggregateConstant, llvm.ZeroConstant, llvm.Undef, llvm.Poison)


class LlvmEditor(Editor[Module]):
    first_call_argument = 1

    def __init__(self, view: View[Module]) -> None:
        super().__init__(view)
        self._twins = Substitution()
        self.module = llvm.clone_module(view.case.program, self._twins)

    def twin(self, node: Any) -> Any:
        if isinstance(node, Module):
            return self.module
        if isinstance(node, Block):
            return self._twins.blocks[node]
        return self._twins.value(node) if isinstance(node, Value) else node

    def constant(self, type_: Type, bits: int, near: Value) -> Value:
        return llvm.from_bits(type_, bits) if bits else llvm.zero(type_)

    def set_literal(self, operation: Instruction, position: int, type_: Type, bits: int) -> None:
        operation.operands[position] = llvm.from_bits(type_, bits)

    def replace_literal(self, operation: Instruction, position: int, new: Value) -> None:
        operation.operands[position] = new

    def set_operator(self, operation: Instruction, name: str) -> None:
        if isinstance(operation, Call):
            self._call_intrinsic(operation, llvm.INTRINSICS[name.removeprefix("llvm.")])
        else:
            operation.opcode = name
            operation.flags = operation.flags.intersection(opcodes.FLAGS.get(name, ()))

    def set_variant(self, operation: llvm.Compare | llvm.AtomicRMW, word: str) -> None:
        setattr(operation, "predicate" if isinstance(operation, llvm.Compare) else "operation", word)

    def swap_arms(self, comparison: Instruction) -> bool:
        users = [it for it in self.module.instructions() if comparison in it.operands]
        only_decides = all(
            isinstance(it, llvm.CondBr | llvm.Select) and comparison not in it.operands[1:] for it in users
        )
        if comparison.opcode != "icmp" or not only_decides:
            return False
        for user in users:
            if isinstance(user, llvm.CondBr):
                user.successors.reverse()
            else:
                user.operands[1:] = user.operands[:0:-1]
        return True

    def set_mask(self, operation: llvm.ShuffleVector, mask: Sequence[int]) -> None:
        operation.mask = tuple(None if lane == -1 else lane for lane in mask)

    def retype(self, retyped: Callable[[Type], Type], convert: Callable[[Type, int], int]) -> None:
        """A struct that is no parameter, such as an intrinsic's two results, follows its fields."""
        passed = {arg.type for function in self.view.functions for arg in function.args}

        def with_fields(old: Type) -> Type:
            if isinstance(old, llvm.StructType) and not old.name and old not in passed:
                return llvm.StructType(map(retyped, old.fields), old.packed)
            return retyped(old)

        super().retype(with_fields, convert)
        for it in list(self.module.instructions()):
            for at, operand in enumerate(it.operands):
                if isinstance(operand, llvm.Poison | llvm.Undef | llvm.ZeroConstant):
                    it.operands[at] = type(operand)(with_fields(operand.type))
            if isinstance(it, Call) and (intrinsic := called_intrinsic(it)):
                self._call_intrinsic(it, intrinsic)

    def keep_field(self, struct: llvm.StructType, kept: int) -> None:
        """Everywhere at once, that field takes the place of the struct."""
        first = sum(it.leaf_count for it in struct.fields[:kept])
        leaves = itemgetter(slice(first, first + struct.fields[kept].leaf_count))
        for function in map(self.twin, self.view.functions):
            for parameter in (it for it in function.args if it.type is struct):
                self._change_argument(function, parameter, leaves)
                parameter.type = struct.fields[kept]
        for original in self.view.places:
            it = self.twin(original)
            for at, operand in enumerate(it.operands):
                if operand.type is struct and isinstance(operand, _WHOLE_CONSTANTS):
                    it.operands[at] = element_of(operand, kept)
            if isinstance(it, llvm.InsertValue) and it.type is struct:
                self.replace(it, it.value if it.indices[0] == kept else it.aggregate)
            elif isinstance(it, llvm.ExtractValue) and original.aggregate.type is struct:
                if it.indices[0] == kept:
                    self.replace(it, it.aggregate)
                else:
                    self.make_constant(it, self.view.first_seen(original))
            elif it.type is struct:
                it.type = struct.fields[kept]

    def _call_intrinsic(self, call: Call, intrinsic: llvm.Intrinsic) -> None:
        with suppress(ValueError):  # the verifier will refuse the call as it is
            signature = llvm.FunctionType(call.type, [arg.type for arg in call.args])
            call.callee = self.module.declare(symbol_for(intrinsic, signature), signature)
            call.signature = signature

    def jump(self, block: Block, position: int) -> None:
        if isinstance(invoke := block.terminator, llvm.Invoke):
            self._jump_from_invoke(block, invoke, position)
        elif block.terminator.operands:
            _set_terminator(block, llvm.Br(block.successors[position]))

    def _jump_from_invoke(self, block: Block, invoke: llvm.Invoke, position: int) -> None:
        """It becomes a call, whose result is not used if it goes on as though it had thrown."""
        call = invoke.as_call()
        _set_terminator(block, llvm.Br(invoke.successors[position]))
        block.instructions.insert(-1, call)
        self.replace(invoke, call)
        if position and (pad := invoke.unwind.landingpad):
            self.erase(pad)

    def bypass(self, block: Block, position: int, onward: int) -> None:
        skipped = block.successors[position]
        beyond = skipped.successors[onward]
        if beyond not in block.successors:
            for phi in beyond.phis:
                phi.add_incoming(phi.value_from(skipped), block)
        block.successors[position] = beyond
        if skipped not in block.successors:
            for phi in skipped.phis:
                phi.remove_incoming(block)

    def absorb_successor(self, block: Block) -> None:
        follower = block.successors[0]
        for phi in follower.phis:
            self.replace(phi, phi.operands[0])
        block.instructions[-1:] = follower.instructions
        follower.instructions = [llvm.Unreachable()]
        _rename_predecessor(follower, block)

    def return_before(self, function: Function, block: Block, operation: Instruction, value: Value) -> None:
        del block.instructions[max(len(block.phis), block.instructions.index(operation)) : -1]
        for other in function.blocks:
            if isinstance(other.terminator, llvm.Ret):
                _set_terminator(other, llvm.Unreachable())
        _set_terminator(block, llvm.Ret(value))

    def drop_parameter(
        self, function: Function, parameter: llvm.Argument, calls: Iterable[Call] = ()
    ) -> None:
        gone, calls = (
            function.args.index(parameter),
            [it for it in calls if len(it.args) >= len(function.args)],
        )
        for call in calls:
            call.arg_attributes = {
                at - (at > gone): it for at, it in call.arg_attributes.items() if at != gone
            }
        super().drop_parameter(function, parameter, calls)

    def drop_call_result(self, call: Call, position: int) -> None:
        call.type, call.attributes, call.flags = llvm.VOID, NO_ATTRIBUTES, frozenset()

    def inline(self, function: Function, call: Call, caller: Function, block: Block) -> None:
        if isinstance(call, llvm.Invoke):
            self.jump(block, 0)
            call = cast(Call, block.instructions[-2])
        caller.personality = caller.personality or function.personality
        Substitution(dict(zip(function.args, call.args, strict=False))).apply(function.instructions())
        after, at, result = caller.add_block(), block.instructions.index(call), llvm.Phi(call.type)
        after.instructions = [*self.view.results(result), *block.instructions[at + 1 :]]
        _rename_predecessor(block, after)
        block.instructions[at:] = [llvm.Br(function.entry)]
        for inner in function.blocks:
            if isinstance(last := inner.terminator, llvm.Ret):
                result.add_incoming(last.value or llvm.Poison(call.type), inner)
                inner.instructions[-1] = llvm.Br(after)
        caller.blocks[-1:-1] = function.blocks
        self.replace(call, result)
        self.drop_symbol(function)

    def export(self, function: Function) -> None:
        function.linkage, function.convention = "external", ""

    def drop_symbol(self, symbol: Symbol) -> None:
        self.replace(symbol, llvm.zero(symbol.type))
        for symbols in (self.module.functions, self.module.globals, self.module.aliases):
            symbols.pop(symbol.name, None)

    def rename_symbols(self, names: Mapping[str, str]) -> None:
        for symbol in map(self.twin, self.view.symbols):
            symbol.name = names.get(symbol.name, symbol.name)
        self.module.functions = {it.name: it for it in self.module.functions.values()}
        self.module.globals = {it.name: it for it in self.module.globals.values()}
        self.module.aliases = {it.name: it for it in self.module.aliases.values()}

    def _append_parameter(self, function: Function, type_: Type) -> Value:
        function.args.append(llvm.Argument(type_))
        return function.args[-1]

    def _drop_unreachable_blocks(self) -> None:
        for function in (it for it in self.module.functions.values() if it.blocks):
            entered = set(cfg.reverse_postorder(function))
            for block in function.blocks:
                if block not in entered:
                    _set_terminator(block, llvm.Unreachable())
            function.blocks = [block for block in function.blocks if block in entered]

    def _rewire(self, replacements: Mapping[Value, Value]) -> None:
        self._drop_instructions(self.is_erased)
        Substitution(replacements).apply_to_module(self.module)

    def _sweep(self, kept: Set[Value]) -> set[Value]:
        live = live_values(self.module, kept)
        self._drop_instructions(lambda instruction: instruction not in live)
        once_used = {self.twin(it) for it in self.view.symbols if it.name in self.view.used_symbols}
        for symbol in once_used - used_symbols(self.module):
            if not symbol.is_public or (isinstance(symbol, Function) and symbol.is_declaration):
                self.drop_symbol(symbol)
        return live

    def _drop_instructions(self, goes: Callable[[Instruction], bool]) -> None:
        for function in self.module.functions.values():
            for block in function.blocks:
                if isinstance(block.terminator, Call) and goes(block.terminator):
                    _set_terminator(block, llvm.Br(block.successors[0]))
                block.instructions = [it for it in block.instructions if not goes(it)]

    def _update_signature(self, original: Function) -> None:
        function = self.twin(original)
        for end in self.view.returns(function)[:1]:
            function.result = end.value.type if end.value else llvm.VOID
        if function.result is not original.result:
            function.result_attributes = NO_ATTRIBUTES
        if function.signature is not original.signature:
            for call in map(self.twin, self.view.calls[original]):
                call.signature = function.signature
        drop_unsuitable(function)


def _set_terminator(block: Block, terminator: llvm.Terminator) -> None:
    for lost in set(block.successors) - set(terminator.successors):
        for phi in lost.phis:
            phi.remove_incoming(block)
    block.instructions[-1] = terminator


def _rename_predecessor(old: Block, new: Block) -> None:
    """After `new` has taken over the terminator of `old`."""
    for successor in new.successors:
        for phi in successor.phis:
            phi.blocks[:] = [new if block is old else block for block in phi.blocks]


def live_values(module: Module, kept: Set[Value] = frozenset()) -> set[Value]:
    def needs(value: Value) -> list[Value]:
        operands = value.operands if isinstance(value, Instruction) else ()
        return [operand for operand in operands if not isinstance(operand, llvm.Constant)]

    return reachable((it for it in module.instructions() if _has_effect(it) or it in kept), needs)


def _has_effect(instruction: Instruction) -> bool:
    if instruction.type is llvm.VOID or isinstance(instruction, _ALWAYS_LIVE):
        return True
    return isinstance(instruction, Call) and not called_intrinsic(instruction)
