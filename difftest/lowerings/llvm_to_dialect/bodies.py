"""A function's blocks, branches and calls. Phis become block arguments."""

from collections.abc import Mapping, Sequence

from difftest.ir import dialect, llvm
from difftest.ir.dialect import I64, Successor, Value
from difftest.ir.llvm.cfg import reverse_postorder
from difftest.lowerings.llvm_to_dialect.operations import OperationLowering
from difftest.lowerings.llvm_to_dialect.types import lower_type, result_types
from difftest.model.errors import UnsupportedError

_WIDEST_SWITCH = 64  # MLIR's text has no wider case values


class BodyLowering(OperationLowering):
    def __init__(self, source: llvm.Function, functions: Mapping[llvm.Function, dialect.Operation]) -> None:
        target = functions[source]
        entry = target.regions[0].add_block(target["function_type"].params)
        super().__init__(target.regions[0])
        self._functions = functions
        self._source = source
        self._current = source.entry
        self._blocks = {source.entry: entry}
        self.values.update(zip(source.args, entry.arguments, strict=True))

    def run(self) -> None:
        order = reverse_postorder(self._source)
        for block in order[1:]:
            phis = block.phis
            self._blocks[block] = dialect.Block(lower_type(phi.type) for phi in phis)
            self.values.update(zip(phis, self._blocks[block].arguments, strict=True))
        for block in order:
            if block is not self._source.entry:
                self.builder = self.builder.at(self.region.append(self._blocks[block]))
            self._current = block
            for instruction in block.instructions:
                if result := self.visit(instruction):
                    self.values[instruction] = result

    def visit_phi(self, instruction: llvm.Phi) -> None:
        return None

    def _edge(self, target: llvm.Block) -> Successor:
        passed = [self.value(phi.value_from(self._current)) for phi in target.phis]
        return Successor(self._blocks[target], passed)

    def visit_ret(self, instruction: llvm.Ret) -> None:
        name = f"{self._functions[self._source].definition.dialect}.return"
        self.builder.op(name, *self.operands(instruction))

    def visit_unreachable(self, instruction: llvm.Unreachable) -> None:
        self.builder.op("llvm.unreachable")

    def visit_br(self, instruction: llvm.Br) -> None:
        self.builder.op("cf.br", successors=[self._edge(instruction.target)])

    def visit_cond_br(self, instruction: llvm.CondBr) -> None:
        self.builder.branch_if(self.value(instruction.condition), *map(self._edge, instruction.successors))

    def visit_switch(self, instruction: llvm.Switch) -> None:
        selector = self.value(instruction.value)
        if instruction.value.type.bits <= _WIDEST_SWITCH:
            self._switch(selector, instruction.default, instruction.cases)
            return
        for key, target in instruction.cases:
            is_key, following = self.compare("eq", selector, key), self.region.add_block()
            self.builder.branch_if(is_key, self._edge(target), Successor(following))
            self.builder = self.builder.at(following)
        self.builder.op("cf.br", successors=[self._edge(instruction.default)])

    def visit_indirectbr(self, instruction: llvm.IndirectBr) -> None:
        if not instruction.successors:
            self.builder.op("llvm.unreachable")
            return
        default, *others = dict.fromkeys(instruction.successors)
        label = self.emit("llvm.ptrtoint", self.value(instruction.address), to=I64)
        labels = {block: index for index, block in enumerate(self._source.blocks)}
        self._switch(label, default, [(labels[block], block) for block in others])

    def _switch(self, selector: Value, default: llvm.Block, cases: Sequence[tuple[int, llvm.Block]]) -> None:
        edges = [self._edge(default), *(self._edge(block) for _, block in cases)]
        self.builder.op("cf.switch", selector, successors=edges, case_values=tuple(key for key, _ in cases))

    def visit_call(self, instruction: llvm.Call, callee: llvm.Function) -> Value | None:
        if instruction.signature is not callee.signature:
            return self.visit_indirect_call(instruction)
        args = self._arguments(instruction, callee)
        if self._functions[callee].name == "llvm.func":
            return self._llvm_call(instruction, args, callee.name)
        return next(iter(self.builder.call(self._functions[callee], *args)), None)

    def visit_indirect_call(self, instruction: llvm.Call) -> Value | None:
        return self._llvm_call(instruction, [self.value(instruction.callee), *self._arguments(instruction)])

    def _llvm_call(
        self, call: llvm.Call, operands: Sequence[Value], callee: str | None = None
    ) -> Value | None:
        operation = self.builder.op("llvm.call", *operands, results=result_types(call.type))
        properties = {
            "callee": callee,
            "var_callee_type": call.signature.variadic and lower_type(call.signature),
            "CConv": convention_of(call),
            "TailCallKind": call.tail == "musttail" and call.tail,
        }
        operation.properties.update((name, value) for name, value in properties.items() if value)
        return next(iter(operation.results), None)

    def _arguments(self, call: llvm.Call, callee: llvm.Function | None = None) -> list[Value]:
        """The caller makes the copy that `byval` asks for, so the callee takes a plain pointer."""
        args = [self.value(arg) for arg in call.args]
        declared = {index: arg.attributes for index, arg in enumerate(callee.args)} if callee else {}
        for said in (call.arg_attributes, declared):
            for index, attributes in said.items():
                if attributes.byval and args[index] is self.value(call.args[index]):
                    if index >= len(call.signature.params) or call.tail == "musttail":
                        raise UnsupportedError("byval among variadic arguments or in a musttail call")
                    args[index] = self._copy(args[index], attributes.byval, attributes.align)
        return args

    def _copy(self, original: Value, type: llvm.Type, align: int) -> Value:
        copy = self.stack_slot(type, max(align, type.default_layout.align))
        self.builder.op(
            "llvm.intr.memcpy", copy, original, self.number(I64, type.default_layout.stride), isVolatile=0
        )
        return copy


def convention_of(owner: llvm.Function | llvm.Call) -> str:
    """Only this one promises anything: it lets a musttail call change the signature."""
    return owner.convention if owner.convention == "tailcc" else ""
