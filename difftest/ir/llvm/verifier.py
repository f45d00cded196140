"""Checks a module's structure, types and dominance."""

from difftest.ir.llvm import cfg, opcodes
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.editing import constants_in
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.module import (
    CONSTRUCTORS,
    DESTRUCTORS,
    LINKAGES,
    BlockAddress,
    Function,
    GlobalVariable,
    Module,
    Symbol,
    mnemonic,
)
from difftest.ir.llvm.type_rules import TypeRules, check_attributes, require, require_type
from difftest.ir.llvm.types import I32, PTR, VOID, ArrayType, StructType, VectorType
from difftest.ir.llvm.values import AggregateConstant, Constant, ScalarConstant, Value
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.errors import InvalidError

_RULES = TypeRules()


def place_of(function: Function, block: Block, instruction: Instruction) -> str:
    """Where an instruction is, for a message: its line too, if it was read from text."""
    label = f"%{block.name}" if block.name else str(function.blocks.index(block))
    inside = f"@{function.name}, block {label}, instruction {block.instructions.index(instruction) + 1}"
    return f"line {instruction.line} ({inside})" if instruction.line else inside


def verify(module: Module) -> None:
    """Raises InvalidError."""
    symbols: list[tuple[str, GlobalVariable | Function]] = [
        *module.globals.items(),
        *module.functions.items(),
    ]
    for name, symbol in symbols:
        try:
            require(name == symbol.name, f"the module lists it as @{name}")
            require(name not in module.globals or name not in module.functions, "it is defined twice")
            if isinstance(symbol, GlobalVariable):
                _check_global(module, symbol)
            else:
                _check_header(symbol)
                if symbol.blocks:
                    _Body(module, symbol).check()
        except ValueError as error:
            raise InvalidError(str(error), f"@{symbol.name}") from None


def _check_linkage(symbol: Symbol, *, is_defined: bool) -> None:
    allowed = set(LINKAGES) - {"extern_weak"} if is_defined else {"external", "extern_weak"}
    require(
        symbol.linkage in allowed,
        f"a {'definition' if is_defined else 'declaration'} cannot be {symbol.linkage}",
    )


def _check_global(module: Module, variable: GlobalVariable) -> None:
    content = variable.content
    _check_linkage(variable, is_defined=variable.initializer is not None)
    require(content.is_sized, "it needs a type that has a size")
    if variable.initializer:
        require_type(variable.initializer, content)
        _check_constant(module, variable.initializer)
    if variable.name in (CONSTRUCTORS, DESTRUCTORS):
        entry = content.element if isinstance(content, ArrayType) else None
        is_list = isinstance(entry, StructType) and entry.fields == (I32, PTR, PTR)
        require(
            is_list and variable.linkage == "appending", "it must be an appending array of { i32, ptr, ptr }"
        )


def _check_header(function: Function) -> None:
    _check_linkage(function, is_defined=bool(function.blocks))
    require(function.result is VOID or function.result.is_sized, f"it cannot return {function.result}")
    check_attributes(function.result_attributes, function.result)
    for arg in function.args:
        require(arg.type.is_sized, f"it cannot take {arg.type}")
        check_attributes(arg.attributes, arg.type)
    said = function.attributes
    require("optnone" not in said or "noinline" in said, "optnone needs noinline")
    require("optnone" not in said or not said & {"optsize", "minsize"}, "optnone cannot optimise for size")
    require(not {"noinline", "alwaysinline"} <= said, "it cannot be both noinline and alwaysinline")
    require(not (function.blocks and intrinsic_name(function.name)), "an intrinsic cannot be defined")
    if intrinsic := function.intrinsic:
        overloads = intrinsic.overloads(function.signature.params, function.result)
        is_right = (
            intrinsic.has_signature(function.signature) and intrinsic.symbol(*overloads) == function.name
        )
        require(is_right, "it has the wrong type for its name")


def _check_constant(module: Module, outer: Constant, *, is_callee: bool = False) -> None:
    for constant in constants_in([outer]):
        type = constant.type
        if isinstance(constant, ScalarConstant):
            if type.lanes or not type.bits or constant.bits >> type.bits:
                raise ValueError(f"a literal does not suit {type}")
        elif isinstance(constant, Symbol):
            name = constant.name
            require(
                constant is (module.functions.get(name) or module.globals.get(name)), f"@{name} is missing"
            )
            require(is_callee or not intrinsic_name(name), f"@{name} has no address")
        elif isinstance(constant, AggregateConstant):
            if not isinstance(type, ArrayType | StructType | VectorType) or type.count != len(
                constant.elements
            ):
                raise ValueError(f"a constant has the wrong number of elements for {type}")
            for index, element in enumerate(constant.elements):
                require_type(element, type.fields[index] if isinstance(type, StructType) else type.element)
        elif isinstance(constant, ConstantExpression):
            inner = constant.instruction
            require(
                inner.opcode in opcodes.CONSTANT_OPCODES, f"{inner.opcode} cannot be a constant expression"
            )
            require(all(isinstance(each, Constant) for each in inner.operands), "a constant uses a variable")
            _RULES.check(inner)
        elif isinstance(constant, BlockAddress):
            require(
                constant.block in constant.function.blocks[1:], "only a block after the entry has an address"
            )


class _Body:
    def __init__(self, module: Module, function: Function) -> None:
        self._module, self._function = module, function
        blocks = set(function.blocks)
        require(len(blocks) == len(function.blocks), "it has a block twice")
        for number, block in enumerate(function.blocks):
            require(block.is_terminated, f"block {block.name or number} does not end in a terminator")
            require(blocks.issuperset(block.successors), f"block {block.name or number} leads out of it")
        self._predecessors = cfg.predecessors(function)
        require(not self._predecessors[function.entry], "its entry block has a predecessor")
        self._dominators = cfg.dominators(function)
        self._homes: dict[Value, tuple[Block, int]] = dict.fromkeys(function.args, (function.entry, -1))
        for block in function.blocks:
            self._homes.update({each: (block, index) for index, each in enumerate(block.instructions)})

    def check(self) -> None:
        for block in self._function.blocks:
            for index, instruction in enumerate(block.instructions):
                try:
                    self._check_position(block, index, instruction)
                    self._check_operands(block, index, instruction)
                    _RULES.check(instruction)
                except ValueError as error:
                    place = str(instruction.line or place_of(self._function, block, instruction))
                    raise InvalidError(f"{instruction.opcode}: {error}", place) from None

    def _check_position(self, block: Block, index: int, instruction: Instruction) -> None:
        neighbours = block.instructions
        require(self._homes[instruction] == (block, index), "it is in the function twice")
        if mnemonic(instruction) == "llvm.va_start":
            require(self._function.signature.variadic, "llvm.va_start needs a variadic function")
        if isinstance(instruction, ins.Phi):
            require(
                not index or isinstance(neighbours[index - 1], ins.Phi), "it must be at the top of its block"
            )
            sources = self._predecessors[block]
            is_complete = len(instruction.blocks) == len(sources) and set(instruction.blocks) == set(sources)
            require(is_complete, "it needs one value for each predecessor")
        elif isinstance(instruction, ins.Terminator):
            require(index == len(neighbours) - 1, "it must be at the end of its block")
            result = instruction.operands[0].type if instruction.operands else VOID
            if isinstance(instruction, ins.Ret) and result is not self._function.result:
                raise ValueError(f"the function returns {self._function.result}, not {result}")
        elif isinstance(instruction, ins.Call) and instruction.tail == "musttail":
            after, function = neighbours[index + 1], self._function
            require(isinstance(after, ins.Ret) and after.value in (None, instruction), "musttail needs a ret")
            is_alike = instruction.signature is function.signature or function.convention == "tailcc"
            require(
                is_alike and instruction.convention == function.convention, "musttail needs a like callee"
            )

    def _check_operands(self, block: Block, index: int, instruction: Instruction) -> None:
        for position, operand in enumerate(instruction.operands):
            if isinstance(operand, Constant):
                is_callee = (
                    not position and isinstance(instruction, ins.Call) and isinstance(operand, Function)
                )
                _check_constant(self._module, operand, is_callee=is_callee)
                continue
            home = self._homes.get(operand)
            if home is None or operand.type is VOID:
                raise ValueError(f"operand {position + 1} is not a value of this function")
            if isinstance(instruction, ins.Phi):
                is_available = self._dominators.dominates(home[0], instruction.blocks[position])
            elif home[0] is block:
                is_available = home[1] < index or not self._dominators.is_reachable(block)
            else:
                is_available = self._dominators.dominates(home[0], block)
            if not is_available:
                raise ValueError(f"the definition of operand {position + 1} does not dominate this use")
