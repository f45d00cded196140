"""Writes a module in the syntax that every release of LLVM from 14 reads, as far as its features allow."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from difftest.ir import graphs
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes, without_attributes
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.module import Argument, BlockAddress, Function, GlobalVariable, Module, Symbol
from difftest.ir.llvm.spelling import spell_name, spell_string
from difftest.ir.llvm.text.floats import spell_float
from difftest.ir.llvm.text.read_attributes import FLOAT_CLASSES
from difftest.ir.llvm.types import I1, PTR, VOID, FloatType, StructType, Type
from difftest.ir.llvm.usage import types_in
from difftest.ir.llvm.values import (
    AggregateConstant,
    BytesConstant,
    Poison,
    ScalarConstant,
    Value,
    ZeroConstant,
    bits_of,
)
from difftest.ir.llvm.visitor import InstructionVisitor
from difftest.ir.numerics.integers import signed
from difftest.ir.target import TARGET

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9._$]")
_WIDEST_DECIMAL = 4096


def format_module(module: Module) -> str:
    return Printer().module(module)


def local_names(function: Function) -> dict[Value | Block, str]:
    """Unique, and never numbers, whose rules differ between releases. A usable name is kept."""
    named: list[Block | Instruction | Argument] = list(function.args)
    for block in function.blocks:
        named.append(block)
        named += [instruction for instruction in block.instructions if instruction.type is not VOID]
    owners: dict[str, Value | Block] = {}
    counts: dict[str, int] = {}
    nameless = []
    for item in named:
        stem = "b" if isinstance(item, Block) else "v"
        name = item.name and _NOT_IN_A_NAME.sub("_", stem * item.name[0].isdigit() + item.name)
        if not name or owners.setdefault(name, item) is not item:
            nameless.append((item, f"{name}." if name else stem))
    for item, stem in nameless:
        count = counts.get(stem, 0)
        while f"{stem}{count}" in owners:
            count += 1
        owners[f"{stem}{count}"], counts[stem] = item, count + 1
    return {item: name for name, item in owners.items()}


def _words(*words: str) -> str:
    return " ".join(filter(None, words))


def _attributes(said: Attributes, type: Type) -> str:
    if said is NO_ATTRIBUTES:
        return ""
    words = sorted(said.flags)
    words += [f"align {said.align}"] if said.align else []
    for word, argument in (
        ("dereferenceable", said.dereferenceable),
        ("dereferenceable_or_null", said.dereferenceable_or_null),
        ("byval", said.byval),
        ("sret", said.sret),
        ("nofpclass", _float_classes(said.nofpclass)),
    ):
        words += [f"{word}({argument})"] if argument else []
    for low, high in said.ranges[:1]:
        words.append(
            f"range({type.scalar} {signed(low, type.scalar.bits)}, {signed(high, type.scalar.bits)})"
        )
    return " ".join(words)


def _float_classes(mask: int) -> str:
    return " ".join(name for name, bit in FLOAT_CLASSES.items() if bit.bit_count() == 1 and bit & mask)


def _flags(instruction: Instruction) -> str:
    """With a space before each."""
    if not instruction.flags:
        return ""
    if instruction.flags.issuperset(opcodes.FAST_MATH):
        return " fast"
    return "".join(
        f" {flag}" for flag in opcodes.FLAGS.get(instruction.opcode, ()) if flag in instruction.flags
    )


class Printer(InstructionVisitor[str]):
    """Each visit gives what follows an instruction's name and `=`."""

    def __init__(self) -> None:
        self._names: dict[Value | Block, str] = {}
        self._named: set[Function] = set()
        self._metadata: dict[str, int] = {}
        self._edges: dict[Block, list[Block]] = {}
        self._block = Block()

    def module(self, module: Module) -> str:
        structs = [type for type in types_in(module) if isinstance(type, StructType) and type.name]
        declared = [function for function in module.functions.values() if function.is_declaration]
        sections = [
            self.target(module),
            [f"{struct} = type {struct.body}" for struct in structs],
            [self.global_variable(variable) for variable in module.globals.values()],
            *(list(self.function(function)) for function in module.functions.values() if function.blocks),
            [f"declare {self.header(function)}" for function in declared],
            [f"!{number} = !{{{node}}}" for node, number in self._metadata.items()],
        ]
        return "\n".join("\n".join(lines) + "\n" for lines in sections if lines)

    def target(self, module: Module) -> list[str]:
        # Without a layout, LLVM's tools would align i64 to four bytes.
        triple = [f"target triple = {spell_string(module.triple.encode())}"] if module.triple else []
        return [f'target datalayout = "{TARGET.data_layout}"', *triple]

    def global_variable(self, variable: GlobalVariable) -> str:
        initializer = variable.initializer
        return _words(
            f"{self.value(variable)} =",
            "" if initializer and variable.linkage == "external" else variable.linkage,
            "thread_local" * variable.thread_local,
            "unnamed_addr" * variable.unnamed_addr,
            "constant" if variable.constant else "global",
            self.typed(initializer) if initializer else str(variable.content),
        ) + self.align(variable.align)

    def header(self, function: Function) -> str:
        params = [
            _words(
                str(arg.type),
                _attributes(arg.attributes, arg.type),
                self.value(arg) if function.blocks else "",
            )
            for arg in function.args
        ]
        return _words(
            "" if function.linkage == "external" else function.linkage,
            function.convention,
            _attributes(function.result_attributes, function.result),
            f"{function.result} {self.value(function)}({', '.join(params + ['...'] * function.variadic)})",
            "unnamed_addr" * function.unnamed_addr,
            *sorted(without_attributes(function.attributes, ["memory"])),
            f"align {function.align}" if function.align else "",
        )

    def function(self, function: Function) -> Iterator[str]:
        self._name_locals(function)
        self._edges = graphs.predecessors(function.blocks, lambda block: block.successors)
        yield f"define {self.header(function)} {{"
        for self._block in function.blocks:
            yield f"{self._names[self._block]}:"
            for instruction in self._block.instructions:
                name = self._names.get(instruction)
                yield f"  %{name} = {self.visit(instruction)}" if name else f"  {self.visit(instruction)}"
        yield "}"

    def _name_locals(self, function: Function) -> None:
        if function not in self._named:
            self._named.add(function)
            self._names.update(local_names(function))

    def value(self, value: Value) -> str:
        if isinstance(value, Instruction | Argument):
            return "%" + self._names.get(value, "<undefined>")
        if isinstance(value, ScalarConstant):
            return self.scalar(value)
        if isinstance(value, Symbol):
            return "@" + spell_name(value.name)
        if isinstance(value, ZeroConstant) or bits_of(value) == 0:
            return "zeroinitializer"
        if isinstance(value, AggregateConstant):
            return self._aggregate(value)
        if isinstance(value, BytesConstant):
            return "c" + spell_string(value.data)
        if isinstance(value, BlockAddress):
            self._name_locals(value.function)
            return f"blockaddress({self.value(value.function)}, %{self._names.get(value.block)})"
        if isinstance(value, ConstantExpression):
            return self._expression(value.instruction)
        return "poison" if isinstance(value, Poison) else "undef"

    def scalar(self, constant: ScalarConstant) -> str:
        type = constant.type
        if isinstance(type, FloatType):
            return spell_float(constant.bits, type)
        if type is I1:
            return "true" if constant.bits else "false"
        if type is PTR:
            return f"inttoptr (i64 {constant.signed} to ptr)" if constant.bits else "null"
        return (
            str(constant.signed)
            if constant.signed.bit_length() <= _WIDEST_DECIMAL
            else f"u0x{constant.bits:X}"
        )

    def _aggregate(self, constant: AggregateConstant) -> str:
        type, elements = constant.type, self.all_typed(constant.elements)
        if isinstance(type, StructType):
            return f"<{{ {elements} }}>" if type.packed else f"{{ {elements} }}"
        return f"<{elements}>" if type.lanes else f"[{elements}]"

    def _expression(self, instruction: Instruction) -> str:
        inside = self.all_typed(instruction.operands)
        if isinstance(instruction, ins.Cast):
            inside = f"{inside} to {instruction.type}"
        elif isinstance(instruction, ins.GetElementPtr):
            inside = f"{instruction.source}, {inside}"
        return f"{instruction.opcode}{_flags(instruction)} ({inside})"

    def typed(self, value: Value) -> str:
        return f"{value.type} {self.value(value)}"

    def all_typed(self, values: Iterable[Value]) -> str:
        return ", ".join([f"{value.type} {self.value(value)}" for value in values])

    def label(self, block: Block) -> str:
        return f"label %{self._names.get(block)}"

    def align(self, align: int) -> str:
        return f", align {align}"

    def visit_instruction(self, instruction: Instruction) -> str:
        return f"{instruction.opcode}{_flags(instruction)} {self.all_typed(instruction.operands)}"

    def visit_binary(self, instruction: ins.Binary) -> str:
        left, right = instruction.operands
        return f"{instruction.opcode}{_flags(instruction)} {self.typed(left)}, {self.value(right)}"

    def visit_compare(self, instruction: ins.Compare) -> str:
        left, right = instruction.operands
        operands = f"{self.typed(left)}, {self.value(right)}"
        return f"{instruction.opcode}{_flags(instruction)} {instruction.predicate} {operands}"

    def visit_cast(self, instruction: ins.Cast) -> str:
        return f"{self.visit_instruction(instruction)} to {instruction.type}"

    def visit_phi(self, instruction: ins.Phi) -> str:
        edges = Counter(self._edges[self._block])
        incoming = [
            f"[ {self.value(value)}, %{self._names.get(block)} ]"
            for value, block in instruction.incoming
            for _ in range(edges[block] or 1)
        ]
        return f"phi{_flags(instruction)} {instruction.type} {', '.join(incoming)}"

    def visit_indirect_call(self, instruction: ins.Call) -> str:
        signature, said = instruction.signature, instruction.arg_attributes
        args = [
            _words(str(arg.type), _attributes(said.get(index, NO_ATTRIBUTES), arg.type), self.value(arg))
            for index, arg in enumerate(instruction.args)
        ]
        return _words(
            instruction.tail,
            f"call{_flags(instruction)}",
            instruction.convention,
            _attributes(instruction.attributes, instruction.type),
            str(signature if signature.variadic else signature.result),
            f"{self.value(instruction.callee)}({', '.join(args)})",
        )

    def visit_call(self, instruction: ins.Call, callee: object) -> str:
        return self.visit_indirect_call(instruction)

    def visit_intrinsic(self, instruction: ins.Call, intrinsic: object) -> str:
        return self.visit_indirect_call(instruction)

    def visit_unknown_intrinsic(self, instruction: ins.Call, name: str) -> str:
        return self.visit_indirect_call(instruction)

    def visit_va_arg(self, instruction: ins.VaArg) -> str:
        return f"{self.visit_instruction(instruction)}, {instruction.type}"

    def visit_alloca(self, instruction: ins.Alloca) -> str:
        count = f", {self.typed(instruction.count)}" if instruction.count else ""
        return f"alloca {instruction.allocated}{count}{self.align(instruction.align)}"

    def _access(self, access: ins.MemoryAccess, operands: str) -> str:
        is_marked = access.ordering and isinstance(access, ins.Load | ins.Store)
        head = f"{access.opcode}{' atomic' if is_marked else ''}{_flags(access)}"
        orderings = _words(
            access.ordering, access.failure_ordering if isinstance(access, ins.CmpXchg) else ""
        )
        return _words(head, operands, orderings) + self.align(access.align)

    def visit_load(self, instruction: ins.Load) -> str:
        load = self._access(instruction, f"{instruction.type}, {self.typed(instruction.pointer)}")
        said, lane = instruction.attributes, instruction.type.scalar
        if said is NO_ATTRIBUTES:
            return load
        nodes = dict.fromkeys(sorted(said.flags), "")
        for kind in ("align", "dereferenceable", "dereferenceable_or_null"):
            nodes |= {kind: f"i64 {getattr(said, kind)}"} if getattr(said, kind) else {}
        if said.ranges:
            nodes["range"] = self.all_typed(
                ScalarConstant(lane, bits) for pair in said.ranges for bits in pair
            )
        numbers = self._metadata
        return load + "".join(
            f", !{kind} !{numbers.setdefault(node, len(numbers))}" for kind, node in nodes.items()
        )

    def visit_store(self, instruction: ins.Store) -> str:
        return self._access(instruction, self.all_typed([instruction.value, instruction.pointer]))

    def visit_atomicrmw(self, instruction: ins.AtomicRMW) -> str:
        return self._access(instruction, f"{instruction.operation} {self.all_typed(instruction.operands)}")

    def visit_cmpxchg(self, instruction: ins.CmpXchg) -> str:
        return self._access(instruction, self.all_typed(instruction.operands))

    def visit_fence(self, instruction: ins.Fence) -> str:
        return f"fence {instruction.ordering}"

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> str:
        return (
            f"getelementptr{_flags(instruction)} {instruction.source}, {self.all_typed(instruction.operands)}"
        )

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> str:
        mask = ", ".join(f"i32 {'poison' if lane is None else lane}" for lane in instruction.mask)
        return f"{self.visit_instruction(instruction)}, <{len(instruction.mask)} x i32> <{mask}>"

    def visit_extractvalue(self, instruction: ins.ExtractValue) -> str:
        return ", ".join([self.visit_instruction(instruction), *map(str, instruction.indices)])

    def visit_insertvalue(self, instruction: ins.InsertValue) -> str:
        return ", ".join([self.visit_instruction(instruction), *map(str, instruction.indices)])

    def visit_terminator(self, instruction: ins.Terminator) -> str:
        parts = [*map(self.typed, instruction.operands), *map(self.label, instruction.successors)]
        return _words(instruction.opcode, ", ".join(parts))

    def visit_ret(self, instruction: ins.Ret) -> str:
        return f"ret {self.typed(instruction.value) if instruction.value else 'void'}"

    def visit_switch(self, instruction: ins.Switch) -> str:
        type = instruction.value.type
        cases = [
            f"    {self.typed(ScalarConstant(type, key))}, {self.label(to)}" for key, to in instruction.cases
        ]
        return "\n".join(
            [f"switch {self.typed(instruction.value)}, {self.label(instruction.default)} [", *cases, "  ]"]
        )

    def visit_indirectbr(self, instruction: ins.IndirectBr) -> str:
        targets = ", ".join(map(self.label, instruction.successors))
        return f"indirectbr {self.typed(instruction.address)}, [{targets}]"
