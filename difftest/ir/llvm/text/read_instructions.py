"""Reads the body of a function."""

from collections.abc import Callable
from typing import ClassVar

from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm import opcodes
from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.instructions import Block, Instruction
from difftest.ir.llvm.metadata import NO_METADATA, Attachments
from difftest.ir.llvm.module import Argument, Function
from difftest.ir.llvm.spelling import read_name
from difftest.ir.llvm.text.read_attributes import AttributeReader
from difftest.ir.llvm.text.tokens import name_of
from difftest.ir.llvm.types import METADATA, VOID, ArrayType, FunctionType, Type, member_type, pointer_type
from difftest.ir.llvm.values import ScalarConstant, Value
from difftest.model.errors import InvalidError, UnsupportedError

_UNMODELLED = ("catchswitch", "catchret", "catchpad", "cleanupret", "cleanuppad")
_TAIL_MARKS = ("tail", "musttail", "notail")


class _Forward(Value):
    """Stands for a value that is used before the line that defines it."""

    __slots__ = ("name", "position", "type")

    def __init__(self, type: Type, name: str, position: int) -> None:
        self.type, self.name, self.position = type, name, position


class InstructionReader(AttributeReader):
    _function: Function
    _locals: dict[str, Value]
    _next_number: int  # what the next value or block without a name is called

    def body(self, function: Function) -> None:
        self._function, self._locals, self._next_number = function, {}, 0
        for arg in function.args:
            self._define(arg, arg.name, self.position)
        self.expect("{")
        self._block()
        while not self.accept("}"):
            self._block()
        for instruction in function.instructions():
            for index, operand in enumerate(instruction.operands):
                if type(operand) is _Forward:
                    instruction.operands[index] = self._defined(operand.name, operand.type, operand.position)
            if isinstance(instruction, ins.Phi) and len(set(instruction.blocks)) < len(instruction.blocks):
                self._merge_repeated_edges(instruction)

    def _claim(self, name: str) -> str:
        name = name or str(self._next_number)
        if name.isascii() and name.isdigit() and len(name) < 20:
            self._next_number = int(name) + 1
        return name

    def _define(self, value: Argument | Instruction, name: str, position: int) -> None:
        value.name = self._claim(name)
        if self._locals.setdefault(value.name, value) is not value:
            raise self.error(f"%{value.name} is defined twice", position)

    def _defined(self, name: str, type: Type, position: int) -> Value:
        value = self._locals.get(name)
        if value is None:
            raise self.error(f"%{name} is not defined", position)
        if value.type is not type:
            raise self.error(f"%{name} is {value.type}, but is used as {type}", position, InvalidError)
        return value

    def _merge_repeated_edges(self, phi: ins.Phi) -> None:
        by_block: dict[Block, Value] = {}
        for value, block in phi.incoming:
            if by_block.setdefault(block, value) != value:
                raise InvalidError(f"a phi has two values for %{block.name}", f"{phi.line}:1")
        phi.blocks, phi.operands = list(by_block), list(by_block.values())

    def _block(self) -> None:
        start = self.position
        label = read_name(self.take()[:-1]) if self.peek()[-1] == ":" else ""
        block = self.block_named(self._function, self._claim(label))
        if self.undefined_blocks.pop(block, None) is None:
            raise self.error(f"the block {block.name} is defined twice", start)
        self._function.blocks.append(block)
        instruction = None
        while not isinstance(instruction, ins.Terminator):
            if instruction := self._instruction():
                block.instructions.append(instruction)

    def _instruction(self) -> Instruction | None:
        """None for a call that only carries debug information."""
        start, name = self.position, ""
        if self.tokens[start][0] == "%":
            name = name_of(self.take())
            self.expect("=")
        opcode = self.tokens[self.position]
        read = self._READERS.get(opcode)
        if read is None:
            raise UnsupportedError(opcode) if opcode in _UNMODELLED else self.expected("an instruction")
        self.position += 1
        instruction = read(self, opcode)
        attached = self.attachments(separator=",") if self.tokens[self.position] == "," else NO_METADATA
        if instruction is None:
            return None
        if attached:
            instruction.metadata = Attachments(dict(attached).items())
        instruction.line = self.lines[start]
        if instruction.type is not VOID:
            self._define(instruction, name, start)
        elif name:
            raise self.error(f"%{name} names an instruction that has no value", start, InvalidError)
        return instruction

    def attachments(self, separator: str) -> Attachments:
        found, ahead = NO_METADATA, len(separator)
        while self.peek(ahead)[0] == "!" and (not separator or self.accept(separator)):
            found = self.attachment(found)
        return found

    def _value(self, type: Type) -> Value:
        position = self.position
        token = self.tokens[position]
        if token[0] != "%":
            return self.constant(type)
        self.position += 1
        name = name_of(token)
        value = self._locals.get(name)
        return value if value is not None and value.type is type else _Forward(type, name, position)

    def _operand(self) -> Value:
        return self._value(self.value_type())

    def _next_operand(self) -> Value:
        self.expect(",")
        return self._value(self.value_type())

    def _more(self) -> bool:
        """Takes a comma, unless metadata follows it."""
        return self.peek(1)[0] != "!" and self.accept(",")

    def _label(self) -> Block:
        self.expect("label")
        return self.block_reference(self._function)

    def _next_label(self) -> Block:
        self.expect(",")
        return self._label()

    def _pair(self) -> tuple[Value, Value]:
        left = self._operand()
        self.expect(",")
        return left, self._value(left.type)

    def _binary(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        return ins.Binary(opcode, *self._pair(), flags)

    def _unary(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        return ins.Unary(opcode, self._operand(), flags)

    def _cast(self, opcode: str) -> Instruction:
        flags, value = self.flags(opcode), self._operand()
        self.expect("to")
        return ins.Cast(opcode, value, self.sized_type(), flags)

    def _compare(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        predicates = opcodes.INTEGER_PREDICATES if opcode == "icmp" else opcodes.FLOAT_PREDICATES
        return ins.Compare(opcode, self.one_of(predicates, "a predicate"), *self._pair(), flags)

    def _select(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        return ins.Select(self._operand(), self._next_operand(), self._next_operand(), flags)

    def _phi(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        phi = ins.Phi(self.sized_type(), flags)
        while self._more() if phi.blocks else self.peek() == "[":
            self.expect("[")
            value = self._value(phi.type)
            self.expect(",")
            phi.add_incoming(value, self.block_reference(self._function))
            self.expect("]")
        return phi

    def _call(self, opcode: str) -> Instruction | None:
        if opcode in _TAIL_MARKS:
            self.expect("call")
        flags, convention, attributes = self.flags("call"), self.convention(), self.value_attributes()
        space = self.address_space() if self.accept("addrspace") else self.target.program_space
        type = self.type()
        name = name_of(self.peek()) if self.peek()[0] == "@" else ""
        if name.startswith("llvm.dbg."):
            self.take()
            self.skip_group()
            self.function_attributes()
            return None
        if name.startswith("llvm.") and name not in self.symbols:  # LLVM 20 needs no declaration
            self.symbols[name] = Function(name, FunctionType(VOID))
        callee = self._value(pointer_type(self.target, space))
        self.expect("(")
        pairs = self.items_until(")", self._argument)
        args, function_attributes = [arg for arg, _ in pairs], self.function_attributes()
        bundles = self.items_until("]", self._bundle) if self.accept("[") else []
        signature = type if isinstance(type, FunctionType) else FunctionType(type, [arg.type for arg in args])
        call = self._with_edges(opcode, signature, callee, args)
        call.flags, call.convention, call.tail = flags, convention, opcode if opcode in _TAIL_MARKS else ""
        call.attributes, call.function_attributes = attributes, function_attributes
        call.arg_attributes = {at: said for at, (_, said) in enumerate(pairs) if said is not NO_ATTRIBUTES}
        if bundles:
            call.set_bundles(bundles)
        return call

    def _with_edges(self, opcode: str, signature: FunctionType, callee: Value, args: list[Value]) -> ins.Call:
        if opcode not in ("invoke", "callbr"):
            return ins.Call(signature, callee, args)
        self.expect("to")
        normal = self._label()
        self.expect("unwind" if opcode == "invoke" else "[")
        if opcode == "invoke":
            return ins.Invoke(signature, callee, args, normal, self._label())
        return ins.CallBr(signature, callee, args, [normal, *self.items_until("]", self._label)])

    def _argument(self) -> tuple[Value, Attributes]:
        if self.peek() == "...":
            raise UnsupportedError("forwarding of variadic arguments")
        type, attributes = self.value_type(), self.value_attributes()
        return self.metadata_argument() if type is METADATA else self._value(type), attributes

    def _bundle(self) -> tuple[str, list[Value]]:
        tag = self.string()
        self.expect("(")
        return tag, self.items_until(")", lambda: self._argument()[0])

    def _landingpad(self, opcode: str) -> Instruction:
        type, is_cleanup, clauses = self.value_type(), self.accept("cleanup"), []
        while word := self.accept_one_of(("catch", "filter")):
            start = self.position
            clauses.append(self.typed_constant())
            if isinstance(clauses[-1].type, ArrayType) != (word == "filter"):
                raise self.error("a filter takes an array, and a catch does not", start, InvalidError)
        return ins.LandingPad(type, clauses, is_cleanup=is_cleanup)

    def _va_arg(self, opcode: str) -> Instruction:
        pointer = self._operand()
        self.expect(",")
        return ins.VaArg(pointer, self.sized_type())

    def _alloca(self, opcode: str) -> Instruction:
        flags, type, count, space = self.flags(opcode), self.sized_type(), None, 0
        layout = type.layout(self.target)
        align = max(layout.align, layout.preferred_align)
        while self._more():
            if self.accept("align"):
                align = self.alignment()
            elif self.accept("addrspace"):
                space = self.address_space()
            else:
                count = self._operand()
        alloca = ins.Alloca(type, count, align, pointer_type(self.target, space))
        alloca.flags = flags
        return alloca

    def _scope(self) -> str:
        if not self.accept("syncscope"):
            return ""
        self.expect("(")
        scope = self.string()
        self.expect(")")
        return scope

    def _ordering(self) -> str:
        return self.one_of(opcodes.ORDERINGS, "an ordering")

    def _fence(self, opcode: str) -> Instruction:
        scope, fence = self._scope(), ins.Fence(self._ordering())
        fence.scope = scope
        return fence

    def _access(self, access: ins.MemoryAccess, *, is_atomic: bool) -> Instruction:
        """Reads what follows the operands."""
        if is_atomic:
            access.scope, access.ordering = self._scope(), self._ordering()
        if isinstance(access, ins.CmpXchg):
            access.failure_ordering = self._ordering()
        if self._more():
            self.expect("align")
            access.align = self.alignment()
        else:
            layout = access.accessed.layout(self.target)
            access.align = layout.align if isinstance(access, ins.Load | ins.Store) else layout.size
        return access

    def _load(self, opcode: str) -> Instruction:
        is_atomic, flags = self.accept("atomic"), self.flags(opcode)
        return self._access(ins.Load(self.sized_type(), self._next_operand(), 1, flags), is_atomic=is_atomic)

    def _store(self, opcode: str) -> Instruction:
        is_atomic, flags = self.accept("atomic"), self.flags(opcode)
        return self._access(ins.Store(self._operand(), self._next_operand(), 1, flags), is_atomic=is_atomic)

    def _atomicrmw(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        operation = self.one_of(opcodes.INTEGER_UPDATES + opcodes.FLOAT_UPDATES, "an atomic operation")
        update = ins.AtomicRMW(operation, self._operand(), self._next_operand(), flags=flags)
        return self._access(update, is_atomic=True)

    def _cmpxchg(self, opcode: str) -> Instruction:
        flags = self.flags(opcode)
        exchange = ins.CmpXchg(self._operand(), self._next_operand(), self._next_operand(), flags=flags)
        return self._access(exchange, is_atomic=True)

    def _getelementptr(self, opcode: str) -> Instruction:
        flags, source, pointer, indices = self.flags(opcode), self.sized_type(), self._next_operand(), []
        while self._more():
            indices.append(self._operand())
        return ins.GetElementPtr(source, pointer, indices, flags)

    def _shufflevector(self, opcode: str) -> Instruction:
        left, right = self._operand(), self._next_operand()
        self.expect(",")
        return ins.ShuffleVector(left, right, self.shuffle_mask())

    def _member_access(self, opcode: str) -> Instruction:
        start, aggregate = self.position, self._operand()
        value = self._next_operand() if opcode == "insertvalue" else None
        self.expect(",")
        indices = [self.number()]
        while self._more():
            indices.append(self.number())
        try:
            member_type(aggregate.type, indices)
        except ValueError as error:
            raise self.error(str(error), start, InvalidError) from None
        return ins.InsertValue(aggregate, value, indices) if value else ins.ExtractValue(aggregate, indices)

    def _ret(self, opcode: str) -> Instruction:
        type = self.type()
        return ins.Ret(None if type is VOID else self._value(type))

    def _br(self, opcode: str) -> Instruction:
        if self.peek() == "label":
            return ins.Br(self._label())
        return ins.CondBr(self._operand(), self._next_label(), self._next_label())

    def _switch(self, opcode: str) -> Instruction:
        value, default, cases = self._operand(), self._next_label(), []
        self.expect("[")
        while not self.accept("]"):
            start, key = self.position, self.typed_constant()
            if not isinstance(key, ScalarConstant) or key.type is not value.type:
                raise self.error(f"a case of this switch is a literal {value.type}", start, InvalidError)
            cases.append((key.bits, self._next_label()))
        return ins.Switch(value, default, cases)

    def _indirectbr(self, opcode: str) -> Instruction:
        address = self._operand()
        self.expect(",")
        self.expect("[")
        return ins.IndirectBr(address, self.items_until("]", self._label))

    _READERS: ClassVar[dict[str, Callable[["InstructionReader", str], Instruction | None]]] = {
        **dict.fromkeys(opcodes.INTEGER_BINARY + opcodes.FLOAT_BINARY, _binary),
        **dict.fromkeys(opcodes.CASTS, _cast),
        **dict.fromkeys(("fneg", "freeze"), _unary),
        **dict.fromkeys(("icmp", "fcmp"), _compare),
        **dict.fromkeys(("call", "invoke", "callbr", *_TAIL_MARKS), _call),
        **dict.fromkeys(("extractvalue", "insertvalue"), _member_access),
        "select": _select,
        "phi": _phi,
        "va_arg": _va_arg,
        "alloca": _alloca,
        "load": _load,
        "store": _store,
        "atomicrmw": _atomicrmw,
        "cmpxchg": _cmpxchg,
        "fence": _fence,
        "landingpad": _landingpad,
        "resume": lambda self, _: ins.Resume(self._operand()),
        "getelementptr": _getelementptr,
        "extractelement": lambda self, _: ins.ExtractElement(self._operand(), self._next_operand()),
        "insertelement": lambda self, _: ins.InsertElement(
            self._operand(), self._next_operand(), self._next_operand()
        ),
        "shufflevector": _shufflevector,
        "ret": _ret,
        "br": _br,
        "switch": _switch,
        "indirectbr": _indirectbr,
        "unreachable": lambda self, _: ins.Unreachable(),
    }
