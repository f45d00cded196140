"""Checks a module's structure, types and dominance."""

from difftest.ir.graphs import reachable
from difftest.ir.llvm import cfg, opcodes
from difftest.ir.llvm import instructions as ins
from difftest.ir.llvm.attribute_rules import header_faults
from difftest.ir.llvm.editing import constants_in, metadata_constants, own_constants
from difftest.ir.llvm.instructions import Block, ConstantExpression, Instruction
from difftest.ir.llvm.intrinsic_symbols import symbol_for
from difftest.ir.llvm.keywords import VISIBILITIES
from difftest.ir.llvm.module import (
    CONSTRUCTORS,
    DESTRUCTORS,
    LINKAGES,
    LOCAL_LINKAGES,
    Alias,
    BlockAddress,
    Function,
    GlobalVariable,
    Module,
    Symbol,
    callee_name,
    mnemonic,
)
from difftest.ir.llvm.type_rules import TypeRules, require, require_type
from difftest.ir.llvm.types import I32, METADATA, TOKEN, VOID, ArrayType, StructType, VectorType
from difftest.ir.llvm.values import (
    NULL,
    AggregateConstant,
    Constant,
    InlineAsm,
    Poison,
    ScalarConstant,
    Undef,
    Value,
)
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.model.errors import InvalidError


def place_of(function: Function, block: Block, instruction: Instruction) -> str:
    """Where an instruction is, for a message: its line too, if it was read from text."""
    label = f"%{block.name}" if block.name else str(function.blocks.index(block))
    inside = f"@{function.name}, block {label}, instruction {block.instructions.index(instruction) + 1}"
    return f"line {instruction.line} ({inside})" if instruction.line else inside


def verify(module: Module) -> None:
    """Raises InvalidError."""
    listed: list[tuple[str, Symbol]] = [
        *module.globals.items(),
        *module.aliases.items(),
        *module.functions.items(),
    ]
    for name, symbol in listed:
        try:
            require(name == symbol.name, f"the module lists it as @{name}")
            require(module.symbol(name) is symbol, "it is defined twice")
            for constant in own_constants(symbol):
                _check_constant(module, constant)
            if isinstance(symbol, GlobalVariable):
                _check_global(symbol)
            elif isinstance(symbol, Alias):
                _check_alias(symbol)
            elif isinstance(symbol, Function):
                _check_header(symbol)
                if symbol.blocks:
                    _Body(module, symbol).check()
        except ValueError as error:
            raise InvalidError(str(error), f"@{symbol.name}") from None
    for constant in metadata_constants(module):
        if isinstance(constant, Symbol) and module.symbol(constant.name) is not constant:
            raise InvalidError(f"@{constant.name} is missing", "metadata")


def _check_linkage(symbol: Symbol, *, is_defined: bool) -> None:
    allowed = set(LINKAGES) - {"extern_weak"} if is_defined else {"external", "extern_weak"}
    require(
        symbol.linkage in allowed,
        f"a {'definition' if is_defined else 'declaration'} cannot be {symbol.linkage}",
    )
    require(is_defined or not symbol.comdat, "a declaration cannot be in a comdat")
    is_local = symbol.linkage in LOCAL_LINKAGES
    require(not is_local or symbol.qualifiers.isdisjoint(VISIBILITIES), "a local symbol has no visibility")


def _check_alias(alias: Alias) -> None:
    _check_linkage(alias, is_defined=True)
    require_type(alias.aliasee, alias.type)
    require(isinstance(alias.aliasee, Symbol | ConstantExpression), "it needs a symbol or an expression")

    def named(symbol: Symbol) -> list[Symbol]:
        inside = constants_in([symbol.aliasee] if isinstance(symbol, Alias) else [])
        return [each for each in inside if isinstance(each, Symbol)]

    for symbol in reachable(named(alias), named):
        require(symbol is not alias, "it leads back to itself")
        require(not symbol.is_declaration, f"@{symbol.name} is not defined")


def _check_global(variable: GlobalVariable) -> None:
    content, initializer = variable.content, variable.initializer
    _check_linkage(variable, is_defined=initializer is not None)
    require(content.is_sized, "it needs a type that has a size")
    if initializer:
        require_type(initializer, content)
    if (
        variable.name in ("llvm.used", "llvm.compiler.used")
        and isinstance(content, ArrayType)
        and initializer
    ):
        members = (
            initializer.elements
            if isinstance(initializer, AggregateConstant)
            else [NULL] * bool(content.count)
        )
        require(all(isinstance(it, Symbol | ConstantExpression) for it in members), "it must list symbols")
    if variable.name in (CONSTRUCTORS, DESTRUCTORS) and initializer:
        entry = content.element if isinstance(content, ArrayType) else None
        is_list = isinstance(entry, StructType) and [it.is_pointer or it for it in entry.fields] == [
            I32,
            True,
            True,
        ]
        require(
            is_list and variable.linkage == "appending", "it must be an appending array of { i32, ptr, ptr }"
        )


def _check_header(function: Function) -> None:
    _check_linkage(function, is_defined=bool(function.blocks))
    require(
        function.result in (VOID, TOKEN) or function.result.is_sized, f"it cannot return {function.result}"
    )
    for arg in function.args:
        is_opaque = arg.type in (TOKEN, METADATA) and intrinsic_name(function.name)
        require(arg.type.is_sized or is_opaque, f"it cannot take {arg.type}")
    # LLVM gives an intrinsic its own attributes, whatever the text says.
    for fault in () if intrinsic_name(function.name) else header_faults(function):
        raise ValueError(fault)
    require(
        function.result is VOID or function.convention not in ("amdgpu_kernel", "spir_kernel"),
        "a kernel has no result",
    )
    require(function.blocks or not function.personality, "a declaration cannot have a personality")
    require(not (function.blocks and intrinsic_name(function.name)), "an intrinsic cannot be defined")
    if intrinsic := function.intrinsic:
        require(
            symbol_for(intrinsic, function.signature) == function.name, "it has the wrong type for its name"
        )


def _check_constant(module: Module, outer: Constant, *, is_callee: bool = False) -> None:
    for constant in constants_in([outer]):
        type = constant.type
        if isinstance(constant, ScalarConstant):
            if type.lanes or not type.bits or constant.bits >> type.bits:
                raise ValueError(f"a literal does not suit {type}")
        elif isinstance(constant, Symbol):
            name = constant.name
            require(constant is module.symbol(name), f"@{name} is missing")
            is_intrinsic = isinstance(constant, Function) and intrinsic_name(name)
            require(is_callee or not is_intrinsic, f"@{name} has no address")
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
                inner.opcode in opcodes.EXPRESSION_OPCODES, f"{inner.opcode} cannot be a constant expression"
            )
            require(all(isinstance(each, Constant) for each in inner.operands), "a constant uses a variable")
            TypeRules(module.target).check(inner)
        elif isinstance(constant, InlineAsm):
            require(is_callee, "inline assembly has no address")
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
        rules = TypeRules(self._module.target)
        for block in self._function.blocks:
            for index, instruction in enumerate(block.instructions):
                try:
                    self._check_position(block, index, instruction)
                    self._check_operands(block, index, instruction)
                    rules.check(instruction)
                except ValueError as error:
                    place = str(instruction.line or place_of(self._function, block, instruction))
                    raise InvalidError(f"{instruction.opcode}: {error}", place) from None

    def _check_position(self, block: Block, index: int, instruction: Instruction) -> None:
        neighbours = block.instructions
        require(self._homes[instruction] == (block, index), "it is in the function twice")
        if mnemonic(instruction) == "llvm.va_start":
            require(self._function.signature.variadic, "llvm.va_start needs a variadic function")
        if (
            instruction.opcode == "call"
            and intrinsic_name(callee_name(instruction)) == "experimental.deoptimize"
        ):
            after = neighbours[index + 1]
            is_returned = isinstance(after, ins.Ret) and (after.value or instruction) is instruction
            require(is_returned and instruction.type is self._function.result, "its result must be returned")
        if isinstance(instruction, ins.Phi):
            require(
                not index or isinstance(neighbours[index - 1], ins.Phi), "it must be at the top of its block"
            )
            sources = self._predecessors[block]
            is_complete = len(instruction.blocks) == len(sources) and set(instruction.blocks) == set(sources)
            require(is_complete, "it needs one value for each predecessor")
        elif isinstance(instruction, ins.LandingPad):
            require(block.landingpad is instruction, "only phis can be before it")
            ends = [source.terminator for source in self._predecessors[block]]
            is_unwound_to = all(isinstance(end, ins.Invoke) and end.normal is not block for end in ends)
            require(is_unwound_to, "only an invoke's unwinding can lead to it")
            require(self._function.personality, "its function needs a personality")
        elif isinstance(instruction, ins.Terminator):
            require(instruction.opcode != "resume" or self._function.personality, "it needs a personality")
            require(index == len(neighbours) - 1, "it must be at the end of its block")
            result = instruction.operands[0].type if instruction.operands else VOID
            if isinstance(instruction, ins.Ret) and result is not self._function.result:
                raise ValueError(f"the function returns {self._function.result}, not {result}")
        elif isinstance(instruction, ins.Call) and instruction.tail == "musttail":
            function, last = self._function, neighbours[index + 1]
            given, after = (last, neighbours[index + 2]) if last.opcode == "bitcast" else (instruction, last)
            is_returned = isinstance(after, ins.Ret) and (
                after.value in (None, given) or isinstance(after.value, Undef | Poison)
            )
            require(is_returned, "musttail needs a ret")
            is_alike = instruction.signature is function.signature or function.convention.endswith("tailcc")
            require(
                is_alike and instruction.convention == function.convention, "musttail needs a like callee"
            )

    def _check_operands(self, block: Block, index: int, instruction: Instruction) -> None:
        for position, operand in enumerate(instruction.operands):
            if isinstance(operand, Constant):
                # A bundle may name a function to call, too.
                is_callee = (
                    isinstance(operand, Function | InlineAsm)
                    and isinstance(instruction, ins.Call)
                    and not 0 < position <= len(instruction.args)
                )
                _check_constant(self._module, operand, is_callee=is_callee)
                continue
            home = self._homes.get(operand)
            if home is None or operand.type is VOID:
                raise ValueError(f"operand {position + 1} is not a value of this function")
            if isinstance(operand, ins.Invoke):
                source = instruction.blocks[position] if isinstance(instruction, ins.Phi) else None
                is_on_its_edge = source is home[0] and block is operand.normal
                is_available = is_on_its_edge or self._follows_return(operand, home[0], source or block)
            elif isinstance(instruction, ins.Phi):
                is_available = self._dominators.dominates(home[0], instruction.blocks[position])
            elif home[0] is block:
                is_available = home[1] < index or not self._dominators.is_reachable(block)
            else:
                is_available = self._dominators.dominates(home[0], block)
            if not is_available:
                raise ValueError(f"the definition of operand {position + 1} does not dominate this use")

    def _follows_return(self, invoke: ins.Invoke, home: Block, block: Block) -> bool:
        """Whether every path to the block takes the invoke's normal edge."""
        dominates, normal = self._dominators.dominates, invoke.normal
        is_only_way_in = all(it is home or dominates(normal, it) for it in self._predecessors[normal])
        return not self._dominators.is_reachable(block) or (is_only_way_in and dominates(normal, block))
