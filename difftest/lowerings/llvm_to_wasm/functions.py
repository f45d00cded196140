"""Lowers a function: its control flow, its calls and its use of memory."""

from collections.abc import Sequence

from difftest.ir import llvm
from difftest.ir.llvm.cfg import reverse_postorder
from difftest.ir.machine.pointers import POINTER_BITS
from difftest.ir.wasm import FuncType
from difftest.lowerings.llvm_to_wasm import library, memory, varargs
from difftest.lowerings.llvm_to_wasm.backend.code import Code
from difftest.lowerings.llvm_to_wasm.backend.graph import Edge, Exit, Node, Words, variables
from difftest.lowerings.llvm_to_wasm.expressions import ExpressionLowering
from difftest.lowerings.llvm_to_wasm.hosts import call_host
from difftest.lowerings.llvm_to_wasm.intrinsics import lower_intrinsic
from difftest.lowerings.llvm_to_wasm.operations import apply
from difftest.lowerings.llvm_to_wasm.representation import Held, flatten, from_scalar, take, word_types
from difftest.lowerings.llvm_to_wasm.scalars.limbs import Int
from difftest.lowerings.llvm_to_wasm.scalars.routines import when
from difftest.lowerings.llvm_to_wasm.storage import Stack
from difftest.lowerings.llvm_to_wasm.switches import switch
from difftest.lowerings.llvm_to_wasm.unit import Unit, wasm_type
from difftest.model.errors import UnsupportedError

# The operation behind each kind of atomicrmw, where its name is another.
_UPDATES = {
    "max": "smax",
    "min": "smin",
    "usub_sat": "usub.sat",
    "fmax": "maxnum",
    "fmin": "minnum",
    "fmaximum": "maximum",
    "fminimum": "minimum",
}


def define_declared(unit: Unit, function: llvm.Function) -> None:
    """Gives a body to a host or library function, so that the table can hold it."""
    code = Code(unit.assembly, unit.routines[function])
    if not function.is_host:
        _require_same_type(function.signature, library.signature_of(function.name))
        results = library.call_library(unit, code, function.name, code.routine.params)
    elif function.variadic:
        raise UnsupportedError("the address of a variadic host function", function.name)
    else:
        args = list(take(function.signature.params, code.routine.params))
        results = call_host(unit, code, function.name, args, function.result).words
    code.leave(Exit.RETURN, results)


def _require_same_type(used: llvm.FunctionType, declared: llvm.FunctionType) -> None:
    if used is not declared:
        raise UnsupportedError("a call whose type is not its callee's", f"{used} for {declared}")


def _type_used(call: llvm.Call, named: int | None, result: llvm.Type) -> llvm.FunctionType:
    """The type of a callee with `named` parameters before its extra ones that the call's arguments fit."""
    return llvm.FunctionType(result, [arg.type for arg in call.args[:named]], named is not None)


class FunctionLowering(ExpressionLowering):
    """There is one thread, so an atomic access is a plain one."""

    def __init__(self, unit: Unit, function: llvm.Function) -> None:
        super().__init__(unit, Code(unit.assembly, unit.routines[function]))
        self._function = function
        self._frame = unit.layout.frames[function]
        self._stack = Stack(self.code, unit.layout, self._frame)
        self._block = function.entry
        self._nodes = {function.entry: self.code.node}
        self._incoming: dict[tuple[llvm.Block, llvm.Block], list[tuple[llvm.Phi, llvm.Value]]] = {}

    def lower(self) -> None:
        self._receive_arguments()
        blocks = reverse_postorder(self._function)
        for block in blocks[1:]:
            self._nodes[block] = Node()
            for phi in block.phis:
                self.values[phi] = Held(phi.type, variables(word_types(phi.type)))
                for value, source in phi.incoming:
                    self._incoming.setdefault((source, block), []).append((phi, value))
        for block in blocks:
            self._block, self.code.node = block, self._nodes[block]
            for instruction in block.instructions:
                if (result := self.visit(instruction)) is not None:
                    self.values[instruction] = result

    def _receive_arguments(self) -> None:
        function = self._function
        self.values.update(
            zip(function.args, take(function.signature.params, self.code.routine.params), strict=True)
        )
        for arg in function.args:
            if copied := arg.attributes.byval:
                own = self._stack.base + self._frame.offsets[arg]
                memory.copy(own, self.scalar(arg), own.like(copied.default_layout.size))
                self.values[arg] = from_scalar(llvm.PTR, own)

    def visit_phi(self, instruction: llvm.Phi) -> None:
        """The edges into its block assign it."""

    def _edge(self, target: llvm.Block) -> Edge:
        moves = (
            move
            for phi, value in self._incoming.get((self._block, target), ())
            for move in zip(self.values[phi].words, self.value(value).words, strict=True)
        )
        return Edge(self._nodes[target], tuple(moves))

    def visit_br(self, instruction: llvm.Br) -> None:
        self.code.jump(self._edge(instruction.target))

    def visit_cond_br(self, instruction: llvm.CondBr) -> None:
        edges = [self._edge(target) for target in instruction.successors]
        self.code.leave(Exit.BRANCH, self.value(instruction.condition).words, edges)

    def visit_switch(self, instruction: llvm.Switch) -> None:
        edges = {target: self._edge(target) for target in dict.fromkeys(instruction.successors)}
        cases = [(key, edges[target]) for key, target in instruction.cases]
        switch(self.scalar(instruction.value), cases, edges[instruction.default])

    def visit_indirectbr(self, instruction: llvm.IndirectBr) -> None:
        addresses = self.unit.layout.addresses
        cases = [
            (addresses[address], self._edge(target))
            for target in dict.fromkeys(instruction.successors)
            if (address := llvm.BlockAddress(self._function, target)) in addresses
        ]
        nowhere = Node()
        nowhere.exit = Exit.TRAP
        switch(self.scalar(instruction.address), cases, Edge(nowhere))

    def visit_ret(self, instruction: llvm.Ret) -> None:
        results = flatten(self.operands(instruction))
        self._stack.release()
        self.code.leave(Exit.RETURN, results)

    def visit_unreachable(self, instruction: llvm.Unreachable) -> None:
        self.code.leave(Exit.TRAP)

    def visit_alloca(self, instruction: llvm.Alloca) -> Held:
        base = self._stack.base
        if instruction in self._frame.offsets:
            return from_scalar(llvm.PTR, base + self._frame.offsets[instruction])
        count = base.like(1) if instruction.count is None else self.scalar(instruction.count)
        return from_scalar(
            llvm.PTR,
            self._stack.allocate(count, instruction.allocated.default_layout.stride, instruction.align),
        )

    def visit_load(self, instruction: llvm.Load) -> Held:
        return memory.load(instruction.type, self.scalar(instruction.pointer))

    def visit_store(self, instruction: llvm.Store) -> None:
        pointer, value = self.scalar(instruction.pointer), instruction.value
        if isinstance(value, llvm.ZeroConstant):
            memory.fill(pointer, pointer.like(0), pointer.like(value.type.default_layout.size))
        else:
            memory.store(self.value(value), pointer)

    def visit_atomicrmw(self, instruction: llvm.AtomicRMW) -> Held:
        pointer, new = self.scalar(instruction.pointer), self.value(instruction.value)
        old, operation = memory.load(instruction.type, pointer), instruction.operation
        if operation != "xchg":
            new = apply(self.code, _UPDATES.get(operation, operation), [old, new])
        memory.store(new, pointer)
        return old

    def visit_cmpxchg(self, instruction: llvm.CmpXchg) -> Held:
        pointer, expected, replacement = map(self.scalar, instruction.operands)
        old = memory.load_bits(expected.width, pointer)
        matches = old.eq(expected)
        with when(matches):
            memory.store_bits(replacement, pointer)
        return Held(instruction.type, old.limbs + matches.limbs)

    def visit_fence(self, instruction: llvm.Fence) -> None:
        """It orders nothing."""

    def visit_va_arg(self, instruction: llvm.VaArg) -> Held:
        return varargs.next_argument(self.scalar(instruction.pointer), instruction.type)

    def visit_intrinsic(self, instruction: llvm.Call, intrinsic: llvm.Intrinsic) -> Held | None:
        args = instruction.args
        if intrinsic.name == "stacksave":
            return from_scalar(llvm.PTR, self._stack.top.get())
        if intrinsic.name == "stackrestore":
            self._stack.top.set(self.scalar(args[0]))
        elif intrinsic.name == "va_start":
            if not self._function.variadic:
                raise UnsupportedError("llvm.va_start in a function that is not variadic")
            varargs.start(self.scalar(args[0]), Int(self.code, POINTER_BITS, self.code.routine.params[-1:]))
        else:
            return lower_intrinsic(self.code, intrinsic.name, list(map(self.value, args)), instruction.type)
        return None

    def visit_call(self, instruction: llvm.Call, callee: llvm.Function) -> Held:
        args = list(map(self.value, instruction.args))
        if callee.is_host:
            return call_host(self.unit, self.code, callee.name, args, instruction.type)
        words, named = self._pass(instruction, args), varargs.named_count(instruction)
        if callee.blocks:
            _require_same_type(_type_used(instruction, named, instruction.type), callee.signature)
            return Held(instruction.type, self.code.call(self.unit.routines[callee], words))
        wanted = library.signature_of(callee.name)
        result = wanted.result if instruction.type is llvm.VOID else instruction.type
        _require_same_type(_type_used(instruction, named, result), wanted)
        return Held(result, library.call_library(self.unit, self.code, callee.name, words))

    def visit_indirect_call(self, instruction: llvm.Call) -> Held:
        signature, assembly = instruction.signature, self.unit.assembly
        for other in self.unit.layout.table_signatures:
            named = len(other.params) if other.variadic else None
            if other is not signature and other is _type_used(instruction, named, instruction.type):
                raise UnsupportedError("an indirect call that may reach a function with another prototype")
        params, results = wasm_type(signature)
        words = self._pass(instruction, list(map(self.value, instruction.args)))
        words += self.scalar(instruction.callee).resize(32).limbs
        assembly.table = assembly.table or []
        immediates = (assembly.type_index(FuncType(params, results)), 0)
        return Held(
            instruction.type,
            self.code.effect("call_indirect", *words, immediates=immediates, results=results),
        )

    def _pass(self, call: llvm.Call, args: Sequence[Held]) -> Words:
        named = varargs.named_count(call)
        if named is None:
            return flatten(args)
        if call.tail == "musttail":
            raise UnsupportedError("a musttail call that passes on variadic arguments")
        area = self._stack.base + self._frame.outgoing
        varargs.pass_extras(call, args[named:], area)
        return flatten(args[:named]) + area.limbs
