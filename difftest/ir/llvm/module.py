"""Modules, and the globals and functions in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes
from difftest.ir.llvm.instructions import Block, Call, Instruction
from difftest.ir.llvm.intrinsics import INTRINSICS, Intrinsic
from difftest.ir.llvm.metadata import NO_METADATA, Node
from difftest.ir.llvm.types import PTR, FunctionType, PointerType, Type, leaf_types, pointer_type
from difftest.ir.llvm.values import Constant, Value
from difftest.ir.machine.intrinsics.rows import intrinsic_name
from difftest.ir.target import Target, target_for
from difftest.model.hosts import HOST_PREFIX
from difftest.model.values import Shape, Signature

CONSTRUCTORS, DESTRUCTORS = "llvm.global_ctors", "llvm.global_dtors"
ANNOTATIONS = ("llvm.experimental.noalias.scope.decl", "llvm.pseudoprobe")  # intrinsics that do nothing
LINKER_LISTS = ("llvm.used", "llvm.compiler.used", "llvm.global.annotations")
LOCAL_LINKAGES = ("internal", "private")
# fmt: off
LINKAGES = (*LOCAL_LINKAGES, "external", "weak", "weak_odr", "linkonce", "linkonce_odr", "common",
            "appending", "extern_weak", "available_externally")
# fmt: on


class Comdat(NamedTuple):
    name: str
    kind: str = "any"


class Symbol(Constant):
    """A global variable, a function or an alias. As a value it is its address."""

    __slots__ = (
        "align",
        "comdat",
        "linkage",
        "metadata",
        "name",
        "qualifiers",
        "section",
        "type",
        "unnamed_addr",
    )
    type: PointerType

    def __init__(self, name: str, linkage: str) -> None:
        self.type = PTR
        self.name = name
        self.linkage = linkage  # "external", "internal", "private", "weak" and so on
        self.align = 0
        self.unnamed_addr = False
        self.qualifiers: frozenset[str] = frozenset()  # the rest, as printed: "dso_local", "hidden"
        self.section = ""
        self.comdat: Comdat | None = None
        self.metadata = NO_METADATA

    @property
    def is_public(self) -> bool:
        """Whether a definition is sure to be there for the outside to use, after any optimisation."""
        return self.linkage in ("external", "weak", "weak_odr", "common")

    @property
    def is_declaration(self) -> bool:
        return False

    def __repr__(self) -> str:
        return f"<@{self.name}>"


class GlobalVariable(Symbol):
    __slots__ = ("attributes", "constant", "content", "initializer", "states_align", "thread_local")

    def __init__(
        self,
        name: str,
        content: Type,
        initializer: Constant | None = None,
        *,
        constant: bool = False,
        linkage: str = "external",
        align: int = 0,
    ) -> None:
        super().__init__(name, linkage)
        self.content = content
        self.initializer = initializer  # None if it is only declared
        self.constant = constant
        self.align = align or content.default_layout.align
        self.states_align = True  # if not, `align` is what LLVM gives it, and a pass may raise it
        self.thread_local = False
        self.attributes: frozenset[str] = frozenset()

    def leave_align_unstated(self, target: Target) -> None:
        """LLVM then aligns a definition as the target prefers, and a large one to 16 bytes."""
        layout = self.content.layout(target)
        self.align, self.states_align = layout.align, False
        if self.initializer is not None:
            self.align = max(layout.align, layout.preferred_align, 16 if layout.size > 16 else 1)

    @property
    def is_declaration(self) -> bool:
        return self.initializer is None

    @property
    def is_for_linker(self) -> bool:
        """Whether it only lists symbols, and is no part of the running program."""
        return self.name in LINKER_LISTS

    @property
    def is_observed(self) -> bool:
        """Whether its bytes are part of the state that oracles report."""
        return self.is_public and not self.constant and self.initializer is not None


class Alias(Symbol):
    __slots__ = ("aliasee", "content", "thread_local")

    def __init__(self, name: str, content: Type, aliasee: Constant, *, linkage: str = "external") -> None:
        super().__init__(name, linkage)
        if isinstance(aliasee.type, PointerType):
            self.type = aliasee.type
        self.content = content
        self.aliasee = aliasee
        self.thread_local = False


@dataclass(frozen=True, slots=True)
class SymbolWrapper(Constant):
    """`dso_local_equivalent @f` or `no_cfi @f`: the symbol's address, reached in another way."""

    keyword: str
    symbol: Constant
    type: Type


class Argument(Value):
    __slots__ = ("attributes", "name", "type")

    def __init__(self, type: Type, name: str = "", attributes: Attributes = NO_ATTRIBUTES) -> None:
        self.type = type
        self.name = name
        self.attributes = attributes

    def __repr__(self) -> str:
        return f"<argument {self.type} %{self.name}>"


class Function(Symbol):
    """A declaration if it has no blocks. Its signature follows from `result`, `args` and `variadic`."""

    # fmt: off
    __slots__ = ("args", "attributes", "blocks", "convention", "gc", "personality", "prefix", "prologue",
                 "result", "result_attributes", "variadic")
    # fmt: on

    def __init__(self, name: str, signature: FunctionType, *, linkage: str = "external") -> None:
        super().__init__(name, linkage)
        self.result = signature.result
        self.args = [Argument(type) for type in signature.params]
        self.variadic = signature.variadic
        self.blocks: list[Block] = []
        self.attributes: frozenset[str] = frozenset()  # as they are printed: "noinline", '"key"="value"'
        self.result_attributes = NO_ATTRIBUTES
        self.convention = ""
        self.gc = ""
        self.personality: Constant | None = None
        self.prefix: Constant | None = None
        self.prologue: Constant | None = None

    @property
    def returned(self) -> Argument | None:
        """The one that is also the result."""
        return next((arg for arg in self.args if "returned" in arg.attributes.flags), None)

    @property
    def signature(self) -> FunctionType:
        return FunctionType(self.result, [arg.type for arg in self.args], self.variadic)

    @property
    def is_declaration(self) -> bool:
        return not self.blocks

    @property
    def is_exported(self) -> bool:
        return bool(self.blocks) and self.is_public

    @property
    def is_host(self) -> bool:
        return not self.blocks and self.name.startswith(HOST_PREFIX)

    @property
    def intrinsic(self) -> Intrinsic | None:
        """None for an intrinsic that is not modelled, too."""
        return INTRINSICS.get(intrinsic_name(self.name))

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def add_block(self, name: str = "") -> Block:
        self.blocks.append(Block(name))
        return self.blocks[-1]

    def instructions(self) -> Iterator[Instruction]:
        for block in self.blocks:
            yield from block.instructions


@dataclass(frozen=True, slots=True)
class BlockAddress(Constant):
    function: Function
    block: Block
    type: Type = PTR


class Module:
    """Symbols are keyed by their names, in the order in which they are printed."""

    __slots__ = (
        "aliases",
        "assembly",
        "data_layout",
        "functions",
        "globals",
        "named_metadata",
        "source_filename",
        "triple",
    )

    def __init__(self) -> None:
        self.globals: dict[str, GlobalVariable] = {}
        self.functions: dict[str, Function] = {}
        self.aliases: dict[str, Alias] = {}
        self.named_metadata: dict[str, tuple[Node, ...]] = {}
        self.triple = ""
        self.data_layout = ""  # if empty, the triple's
        self.source_filename = ""
        self.assembly: tuple[str, ...] = ()  # the lines of `module asm`

    @property
    def target(self) -> Target:
        return target_for(self.triple, self.data_layout)

    def symbols(self) -> list[Symbol]:
        return [*self.globals.values(), *self.aliases.values(), *self.functions.values()]

    def symbol(self, name: str) -> Symbol | None:
        return self.functions.get(name) or self.globals.get(name) or self.aliases.get(name)

    def add_global(
        self,
        name: str,
        initializer: Constant,
        *,
        constant: bool = False,
        linkage: str = "external",
        align: int = 0,
    ) -> GlobalVariable:
        self._require_unused(name)
        content, target = initializer.type, self.target
        align = align or content.layout(target).align
        variable = GlobalVariable(name, content, initializer, constant=constant, linkage=linkage, align=align)
        variable.type = pointer_type(target, target.global_space)
        self.globals[name] = variable
        return variable

    def add_function(self, name: str, signature: FunctionType, *, linkage: str = "external") -> Function:
        self._require_unused(name)
        function = self.functions[name] = Function(name, signature, linkage=linkage)
        function.type = pointer_type(self.target, self.target.program_space)
        return function

    def declare(self, name: str, signature: FunctionType) -> Function:
        """The function of this name, which is added if there is none."""
        return self.functions.get(name) or self.add_function(name, signature)

    def declare_intrinsic(self, name: str, *overloads: Type) -> Function:
        """With pointers of address space 0. For others, `declare` the one that `symbol_for` names."""
        intrinsic, pointer = INTRINSICS[name], pointer_type(self.target)
        symbol = intrinsic.symbol(*overloads)
        if symbol in self.functions:
            return self.functions[symbol]
        usual = intrinsic.signature(*overloads)
        result, *params = (
            it.with_scalar(pointer) if it.is_pointer else it for it in (usual.result, *usual.params)
        )
        return self.add_function(symbol, FunctionType(result, params))

    def unused_name(self, wanted: str) -> str:
        name, count = wanted, 0
        while self.symbol(name):
            count += 1
            name = f"{wanted}.{count}"
        return name

    def instructions(self) -> Iterator[Instruction]:
        for function in self.functions.values():
            for block in function.blocks:
                yield from block.instructions

    def _require_unused(self, name: str) -> None:
        if self.symbol(name):
            raise ValueError(f"the module already has @{name}")


def callee_name(instruction: Instruction) -> str:
    """Empty unless it calls a function directly."""
    callee = instruction.operands[0] if isinstance(instruction, Call) else None
    return callee.name if isinstance(callee, Function) else ""


def called_intrinsic(instruction: Instruction) -> Intrinsic | None:
    return INTRINSICS.get(intrinsic_name(callee_name(instruction))) if isinstance(instruction, Call) else None


def needs_its_literals(instruction: Instruction) -> bool:
    """Whether it calls an intrinsic whose rules are not known here: one not modelled, or one with bundles."""
    name = intrinsic_name(callee_name(instruction))
    return (
        bool(name) and isinstance(instruction, Call) and (name not in INTRINSICS or bool(instruction.bundles))
    )


def mnemonic(instruction: Instruction) -> str:
    """The opcode, or a modelled intrinsic's name such as "llvm.ctpop"."""
    intrinsic = called_intrinsic(instruction)
    return f"llvm.{intrinsic.name}" if intrinsic else instruction.opcode


def exports(module: Module) -> dict[str, Signature]:
    """The functions that a case can call. Aggregates are flattened, among the parameters too."""
    return {
        name: Signature(_shapes(arg.type for arg in function.args), _shapes([function.result]))
        for name, function in module.functions.items()
        if function.is_exported
    }


def _shapes(types: Iterable[Type]) -> tuple[Shape, ...]:
    return tuple(leaf.shape for type in types for leaf in leaf_types(type))
