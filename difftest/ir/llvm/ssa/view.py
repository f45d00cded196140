"""Reading an LLVM case. An instruction is both an operation and its result."""

from collections.abc import Sequence

from difftest.ir import llvm
from difftest.ir.llvm import Block, Function, Instruction, Module, Symbol, Type, Value, opcodes
from difftest.ir.llvm.editing import used_symbols
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.interpreter.cases import trace
from difftest.ir.llvm.module import called_intrinsic, callee_name, mnemonic, needs_its_literals
from difftest.ir.llvm.ssa.editor import LlvmEditor, live_values
from difftest.ir.ssa.view import Access, LiteralUse, Place, Trace, Variant, View
from difftest.model.cases import Case
from difftest.model.limits import Limits
from difftest.model.values import Kind, Shape

_INTERCHANGEABLE = (
    tuple(dict.fromkeys(["xor", "add", *opcodes.INTEGER_BINARY])),
    opcodes.FLOAT_BINARY,
    ("sext", "zext"),
    ("sitofp", "uitofp"),
    ("fptosi", "fptoui"),
)


class LlvmView(View[Module]):
    editor = LlvmEditor

    def __init__(self, case: Case[Module], limits: Limits) -> None:
        module = case.program
        self.symbols = module.symbols()
        self.used_symbols = {symbol.name for symbol in used_symbols(module)}
        places = (
            Place(function, block) for function in module.functions.values() for block in function.blocks
        )
        self.places = {instruction: place for place in places for instruction in place.block.instructions}
        self.statements = [it for it in self.places if not isinstance(it, llvm.Terminator | llvm.Phi)]
        self.incoming = {it: it.operands for it in self.places if isinstance(it, llvm.Phi)}
        self.live = live_values(module)
        super().__init__(case, limits)

    def possible_calls(self) -> list[llvm.Call]:
        return [it for it in self.places if isinstance(it, llvm.Call)]

    def _run(self) -> Trace:
        values = trace(self.case, self.limits).values
        return Trace(values.keys(), values)

    def arguments(self, block: Block) -> list[Value]:
        return [*self.parameters(self.places[block.terminator].function)]

    def inputs(self, value: Value) -> list[Value]:
        """A literal counts only where it is passed on as it is."""
        passes_on = isinstance(value, llvm.Phi | llvm.Select)
        unfit = Function if passes_on else Function | llvm.ScalarConstant | llvm.AggregateConstant
        operands = value.operands if isinstance(value, Instruction) else []
        return [operand for operand in operands if not isinstance(operand, unfit)]

    def name(self, symbol: Symbol) -> str:
        return symbol.name

    def is_variable(self, symbol: Symbol) -> bool:
        return not isinstance(symbol, Function) and not symbol.name.startswith("llvm.")

    def parameters(self, function: Function) -> list[llvm.Argument]:
        return function.args

    def body(self, symbol: Symbol) -> list[Block]:
        return symbol.blocks if isinstance(symbol, Function) else []

    def returns(self, function: Function) -> list[llvm.Ret]:
        return [block.terminator for block in function.blocks if isinstance(block.terminator, llvm.Ret)]

    def operations(self, block: Block) -> list[Instruction]:
        return block.instructions

    def operator(self, operation: Instruction) -> str:
        return mnemonic(operation)

    def interchangeable(self, operation: Instruction) -> Sequence[str]:
        if not (old := called_intrinsic(operation)):
            return next((group for group in _INTERCHANGEABLE if operation.opcode in group), ())
        overloads = old.overloads(
            [arg.type for arg in operation.operands[1 : 1 + len(old.params)]], operation.type
        )
        alike = (new for new in llvm.INTRINSICS.values() if _typing(new) == _typing(old))
        return [f"llvm.{new.name}" for new in alike if new.accepts(*overloads)]

    def variant(self, operation: Instruction) -> Variant:
        if isinstance(operation, llvm.Compare):
            predicates = (
                opcodes.FLOAT_PREDICATES if operation.opcode == "fcmp" else opcodes.INTEGER_PREDICATES
            )
            return Variant(operation.predicate, predicates)
        if isinstance(operation, llvm.AtomicRMW):
            updates = opcodes.FLOAT_UPDATES if operation.type.is_float else opcodes.INTEGER_UPDATES
            return Variant(operation.operation, () if operation.type.is_pointer else updates)
        return Variant()

    def mask(self, operation: Instruction) -> list[int]:
        mask = operation.mask if isinstance(operation, llvm.ShuffleVector) else ()
        return [-1 if lane is None else lane for lane in mask]

    def callee(self, operation: Instruction) -> str | None:
        return callee_name(operation) or None

    def results(self, operation: Instruction) -> list[Value]:
        return [] if operation.type is llvm.VOID else [operation]

    def literals(self, operation: Instruction) -> list[LiteralUse]:
        if needs_its_literals(operation):
            return []
        return [
            LiteralUse(position, operand.type, shape, bits)
            for position, operand in enumerate(operation.operands)
            if (bits := llvm.bits_of(operand)) is not None and (shape := self.shape(operand.type))
        ]

    def access(self, operation: Instruction) -> Access | None:
        if isinstance(operation, llvm.Store):
            return Access(True, operation.value, operation.pointer)
        return Access(False, operation, operation.pointer) if isinstance(operation, llvm.Load) else None

    def shape(self, type_: Type) -> Shape | None:
        return type_.shape if type_.is_integer or type_.is_float else None

    def scalar_type(self, kind: Kind, width: int) -> Type:
        return llvm.FloatType(width) if kind is Kind.FLOAT else llvm.IntType(width)

    def element_type(self, type_: Type) -> Type:
        return type_.scalar

    def leaf_count(self, type_: Type) -> int:
        return type_.leaf_count


def _typing(intrinsic: llvm.Intrinsic) -> object:
    is_generated = intrinsic.feature not in UNGENERATED_FEATURES
    return intrinsic.params, intrinsic.result, len(intrinsic.domains), intrinsic.immediates, is_generated
