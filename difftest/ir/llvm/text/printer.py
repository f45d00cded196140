"""Writes a module in the syntax that every release of LLVM from 14 reads, as far as its features allow."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from difftest.ir import graphs
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.attributes import NO_ATTRIBUTES
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.keywords import LEADING_QUALIFIERS, SANITIZER_QUALIFIERS
from difftest.ir.llvm.metadata import Attachments, Metadata, MetadataValue, Node
from difftest.ir.llvm.module import (
    Alias,
    Argument,
    BlockAddress,
    Function,
    GlobalVariable,
    Module,
    Symbol,
    SymbolWrapper,
)
from difftest.ir.llvm.spelling import spell_name, spell_string, spell_text
from difftest.ir.llvm.text.floats import spell_float
from difftest.ir.llvm.text.spell_attributes import spell_attributes, spell_function_attributes
from difftest.ir.llvm.types import I1, VOID, ArrayType, FloatType, PointerType, StructType, Type
from difftest.ir.llvm.usage import types_in
from difftest.ir.llvm.values import (
    AggregateConstant,
    BytesConstant,
    InlineAsm,
    Poison,
    ScalarConstant,
    TokenNone,
    Value,
    ZeroConstant,
    bits_of,
)
from difftest.ir.llvm.visitor import InstructionVisitor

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


def _mask(shuffle: ins.ShuffleVector) -> str:
    lanes = ", ".join(f"i32 {'poison' if lane is None else lane}" for lane in shuffle.mask)
    return f"<{len(shuffle.mask)} x i32> <{lanes}>"


def _scope(scope: str) -> str:
    return f"syncscope({spell_text(scope)})" if scope else ""


def _space(pointer: Type, usual: int = 0) -> str:
    """Nothing only where both LLVM's default and the target's are right."""
    space = pointer.space if isinstance(pointer, PointerType) else 0
    return f"addrspace({space})" if space or usual else ""


def _qualifiers(symbol: Symbol, *starts: str) -> list[str]:
    return [word for start in starts for word in symbol.qualifiers if word.startswith(start)]


def _address_kind(symbol: Symbol) -> str:
    return "unnamed_addr" if symbol.unnamed_addr else _words(*_qualifiers(symbol, "local_unnamed_addr"))


def _placement(symbol: Symbol) -> list[str]:
    words = [f"section {spell_text(symbol.section)}"] if symbol.section else []
    words += _qualifiers(symbol, "partition", "code_model")
    words += [word for word in SANITIZER_QUALIFIERS if word in symbol.qualifiers]
    if comdat := symbol.comdat:
        words.append("comdat" if comdat.name == symbol.name else f"comdat(${spell_name(comdat.name)})")
    return words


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
        self._nodes: list[Node] = []  # by number
        self._numbers: dict[object, int] = {}
        self._program_space = 0
        self._edges: dict[Block, list[Block]] = {}
        self._block = Block()

    def module(self, module: Module) -> str:
        self._program_space = module.target.program_space
        structs = [type for type in types_in(module) if isinstance(type, StructType) and type.name]
        comdats = dict.fromkeys(symbol.comdat for symbol in module.symbols())
        declared = [function for function in module.functions.values() if function.is_declaration]
        declared.sort(key=lambda it: it.name if it.intrinsic else "")  # a reader does not keep their order
        sections = [
            self.target(module),
            [f"module asm {spell_text(line)}" for line in module.assembly],
            [f"{struct} = type {struct.body}" for struct in structs],
            [f"${spell_name(comdat.name)} = comdat {comdat.kind}" for comdat in comdats if comdat],
            [self.global_variable(variable) for variable in module.globals.values()],
            [self._alias(alias) for alias in module.aliases.values()],
            *(list(self.function(function)) for function in module.functions.values() if function.blocks),
            [_words("declare", *self._attachments(it.metadata), self.header(it)) for it in declared],
            [f"!{name} = {self._tuple(nodes)}" for name, nodes in module.named_metadata.items()],
            # Printing one node may number further ones, and so lengthen the list.
            [
                f"!{at} = {'distinct ' * it.distinct}{self._tuple(it.operands)}"
                for at, it in enumerate(self._nodes)
            ],
        ]
        return "\n".join("\n".join(lines) + "\n" for lines in sections if lines)

    def target(self, module: Module) -> list[str]:
        stated = {
            "source_filename": module.source_filename,
            "target datalayout": module.target.data_layout,  # older releases do not take it from the triple
            "target triple": module.triple,
        }
        return [f"{key} = {spell_text(text)}" for key, text in stated.items() if text]

    def _metadata(self, metadata: Metadata) -> str:
        if isinstance(metadata, Node):
            key = metadata if metadata.distinct else metadata.operands  # a reader makes equal nodes one
            if key not in self._numbers:
                self._numbers[key] = len(self._nodes)
                self._nodes.append(metadata)
            return f"!{self._numbers[key]}"
        if isinstance(metadata, str):
            return "!" + spell_text(metadata)
        return "null" if metadata is None else self.typed(metadata)

    def _tuple(self, operands: Iterable[Metadata]) -> str:
        return f"!{{{', '.join(map(self._metadata, operands))}}}"

    def _attachments(self, attached: Attachments) -> list[str]:
        return [f"!{kind} {self._metadata(node)}" for kind, node in attached]

    def _introduction(self, symbol: GlobalVariable | Alias, *, is_defined: bool) -> str:
        return _words(
            f"{self.value(symbol)} =",
            "" if is_defined and symbol.linkage == "external" else symbol.linkage,
            *_qualifiers(symbol, *LEADING_QUALIFIERS),
            (_words(*_qualifiers(symbol, "thread_local")) or "thread_local") * symbol.thread_local,
            _address_kind(symbol),
        )

    def global_variable(self, variable: GlobalVariable) -> str:
        initializer = variable.initializer
        head = _words(
            self._introduction(variable, is_defined=initializer is not None),
            _space(variable.type),
            *_qualifiers(variable, "externally_initialized"),
            "constant" if variable.constant else "global",
            self.typed(initializer) if initializer else str(variable.content),
        )
        placed = ", ".join([head, *_placement(variable)]) + self.align(variable.align) * variable.states_align
        return _words(
            ", ".join([placed, *self._attachments(variable.metadata)]), *sorted(variable.attributes)
        )

    def _alias(self, alias: Alias) -> str:
        aliasee = alias.aliasee
        # LLVM takes no type before an expression here.
        spelled = self.value(aliasee) if isinstance(aliasee, ConstantExpression) else self.typed(aliasee)
        head = f"{self._introduction(alias, is_defined=True)} alias {alias.content}"
        return ", ".join([head, spelled, *_placement(alias)])

    def header(self, function: Function) -> str:
        params = [
            _words(
                str(arg.type),
                spell_attributes(arg.attributes, arg.type),
                self.value(arg) if function.blocks else "",
            )
            for arg in function.args
        ]
        data = {"prefix": function.prefix, "prologue": function.prologue, "personality": function.personality}
        return _words(
            "" if function.linkage == "external" else function.linkage,
            *_qualifiers(function, *LEADING_QUALIFIERS),
            function.convention,
            spell_attributes(function.result_attributes, function.result),
            f"{function.result} {self.value(function)}({', '.join(params + ['...'] * function.variadic)})",
            _address_kind(function),
            _space(function.type, self._program_space),
            spell_function_attributes(function.attributes),
            *_placement(function),
            f"align {function.align}" if function.align else "",
            f"gc {spell_text(function.gc)}" if function.gc else "",
            *(f"{word} {self.typed(constant)}" for word, constant in data.items() if constant),
        )

    def function(self, function: Function) -> Iterator[str]:
        self._name_locals(function)
        self._edges = graphs.predecessors(function.blocks, lambda block: block.successors)
        yield _words("define", self.header(function), *self._attachments(function.metadata), "{")
        for self._block in function.blocks:
            yield f"{self._names[self._block]}:"
            for instruction in self._block.instructions:
                name, text = self._names.get(instruction), self.visit(instruction)
                if instruction.metadata:
                    text = ", ".join([text, *self._attachments(instruction.metadata)])
                yield f"  %{name} = {text}" if name else f"  {text}"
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
        return self._rare_constant(value)

    def _rare_constant(self, value: Value) -> str:
        if isinstance(value, MetadataValue):
            return self._metadata(value.content)
        if isinstance(value, SymbolWrapper):
            return f"{value.keyword} {self.value(value.symbol)}"
        if isinstance(value, InlineAsm):
            return _words("asm", *value.flags, f"{spell_text(value.text)}, {spell_text(value.constraints)}")
        if isinstance(value, TokenNone):
            return "none"
        return "poison" if isinstance(value, Poison) else "undef"

    def scalar(self, constant: ScalarConstant) -> str:
        type = constant.type
        if isinstance(type, FloatType):
            return spell_float(constant.bits, type)
        if type is I1:
            return "true" if constant.bits else "false"
        if isinstance(type, PointerType):
            return f"inttoptr (i{type.bits} {constant.signed} to {type})" if constant.bits else "null"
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
        head, inside = instruction.opcode + _flags(instruction), self.all_typed(instruction.operands)
        if isinstance(instruction, ins.Cast):
            inside = f"{inside} to {instruction.type}"
        elif isinstance(instruction, ins.GetElementPtr):
            inside = f"{instruction.source}, {inside}"
            head += f" inrange{instruction.inrange}" if instruction.inrange else ""
        elif isinstance(instruction, ins.ShuffleVector):
            inside = f"{inside}, {_mask(instruction)}"
        return f"{head} ({inside})"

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
            _words(str(arg.type), spell_attributes(said.get(index, NO_ATTRIBUTES), arg.type), self.value(arg))
            for index, arg in enumerate(instruction.args)
        ]
        bundles = [f"{spell_text(tag)}({self.all_typed(values)})" for tag, values in instruction.bundles]
        return _words(
            instruction.tail,
            instruction.opcode + _flags(instruction),
            instruction.convention,
            spell_attributes(instruction.attributes, instruction.type),
            _space(instruction.callee.type, self._program_space),
            str(signature if signature.variadic else signature.result),
            f"{self.value(instruction.callee)}({', '.join(args)})",
            spell_function_attributes(instruction.function_attributes),
            f"[ {', '.join(bundles)} ]" if bundles else "",
        )

    def visit_invoke(self, instruction: ins.Invoke) -> str:
        edges = f"to {self.label(instruction.normal)} unwind {self.label(instruction.unwind)}"
        return f"{self.visit_indirect_call(instruction)} {edges}"

    def visit_callbr(self, instruction: ins.CallBr) -> str:
        normal, *others = map(self.label, instruction.successors)
        return f"{self.visit_indirect_call(instruction)} to {normal} [{', '.join(others)}]"

    def visit_landingpad(self, instruction: ins.LandingPad) -> str:
        clauses = [
            f"{'filter' if isinstance(clause.type, ArrayType) else 'catch'} {self.typed(clause)}"
            for clause in instruction.operands
        ]
        return _words(f"landingpad {instruction.type}", "cleanup" * instruction.is_cleanup, *clauses)

    def visit_call(self, instruction: ins.Call, callee: object) -> str:
        return self.visit_indirect_call(instruction)

    def visit_intrinsic(self, instruction: ins.Call, intrinsic: object) -> str:
        return self.visit_indirect_call(instruction)

    def visit_unknown_intrinsic(self, instruction: ins.Call, name: str) -> str:
        return self.visit_indirect_call(instruction)

    def visit_va_arg(self, instruction: ins.VaArg) -> str:
        return f"{self.visit_instruction(instruction)}, {instruction.type}"

    def visit_alloca(self, instruction: ins.Alloca) -> str:
        space = _space(instruction.type)
        count = f", {self.typed(instruction.count)}" if instruction.count else ""
        head = f"alloca{_flags(instruction)} {instruction.allocated}{count}{self.align(instruction.align)}"
        return f"{head}, {space}" if space else head

    def _access(self, access: ins.MemoryAccess, operands: str) -> str:
        is_marked = access.ordering and isinstance(access, ins.Load | ins.Store)
        head = f"{access.opcode}{' atomic' if is_marked else ''}{_flags(access)}"
        orderings = _words(
            access.ordering, access.failure_ordering if isinstance(access, ins.CmpXchg) else ""
        )
        return _words(head, operands, _scope(access.scope), orderings) + self.align(access.align)

    def visit_load(self, instruction: ins.Load) -> str:
        return self._access(instruction, f"{instruction.type}, {self.typed(instruction.pointer)}")

    def visit_store(self, instruction: ins.Store) -> str:
        return self._access(instruction, self.all_typed([instruction.value, instruction.pointer]))

    def visit_atomicrmw(self, instruction: ins.AtomicRMW) -> str:
        return self._access(instruction, f"{instruction.operation} {self.all_typed(instruction.operands)}")

    def visit_cmpxchg(self, instruction: ins.CmpXchg) -> str:
        return self._access(instruction, self.all_typed(instruction.operands))

    def visit_fence(self, instruction: ins.Fence) -> str:
        return _words("fence", _scope(instruction.scope), instruction.ordering)

    def visit_getelementptr(self, instruction: ins.GetElementPtr) -> str:
        return (
            f"getelementptr{_flags(instruction)} {instruction.source}, {self.all_typed(instruction.operands)}"
        )

    def visit_shufflevector(self, instruction: ins.ShuffleVector) -> str:
        return f"{self.visit_instruction(instruction)}, {_mask(instruction)}"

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
