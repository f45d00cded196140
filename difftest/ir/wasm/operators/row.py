"""What a row of the operator table says."""

from dataclasses import dataclass
from enum import StrEnum, auto

from difftest.ir.wasm.meanings.meaning import Meaning
from difftest.ir.wasm.types import NumType


class Imm(StrEnum):
    """The kinds of immediates. An instruction's `args` follow them, in the order of the binary format."""

    LOCAL = auto()  # this and the next nine are indices
    GLOBAL = auto()
    FUNCTION = auto()
    TYPE = auto()
    TABLE = auto()
    MEMORY = auto()
    TAG = auto()
    DATA = auto()
    ELEMENT = auto()
    FIELD = auto()
    COUNT = auto()
    LABEL = auto()  # a Label
    LABELS = auto()  # a tuple of Labels
    BLOCK_TYPE = auto()  # a FuncType
    CATCHES = auto()  # a tuple of Catch clauses
    VALUE_TYPES = auto()  # a tuple of ValTypes
    HEAP_TYPE = auto()
    REF_TYPE = auto()
    MEMARG = auto()
    LANE = auto()
    LANES = auto()  # a tuple of 16 lane numbers
    ORDERING = auto()  # 0 for seqcst, 1 for acqrel
    I32 = auto()  # this and the rest are unsigned bits
    I64 = auto()
    F32 = auto()
    F64 = auto()
    V128 = auto()


class Family(StrEnum):
    """Operators that are typed and run alike."""

    CONST = auto()
    NUMERIC = auto()  # a pure function of its operands, and then of its immediates
    WIDE = auto()  # the same, but the meaning gives 128 bits, whose low and high halves are the two results
    LOAD = auto()  # the meaning, if it has one, makes the result from the bits read
    STORE = auto()  # the meaning, if it has one, picks the bits to write
    READ_MODIFY_WRITE = auto()  # the meaning, if it has one, combines the old bits with the operand
    COMPARE_EXCHANGE = auto()
    WAIT = auto()  # and notify
    CONTROL = auto()
    CALL = auto()
    PARAMETRIC = auto()
    VARIABLE = auto()
    MEMORY = auto()
    TABLE = auto()
    REFERENCE = auto()
    AGGREGATE = auto()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Operator:
    name: str  # the mnemonic, except where two rows share one
    mnemonic: str
    prefix: int | None
    opcode: int
    proposal: str
    family: Family
    immediates: tuple[Imm, ...]
    # A regular operator's types are in its row. The others' depend on their immediates or their operands.
    # Where a row has a memarg, its first parameter is the address: i32 here, and i64 in a 64-bit memory.
    regular: bool
    params: tuple[NumType, ...]
    results: tuple[NumType, ...]
    meaning: Meaning | None
    access: int  # how many bytes of memory it reads or writes through a memarg
    lanes: int  # the bound of its lane immediate
    can_trap: bool
    can_be_open: bool  # whether closed operands can give a result that the specification does not fix
    ends_flow: bool  # whether the code after it is dead

    @property
    def visitor_method(self) -> str:
        return "visit_" + self.name.replace(".", "_")

    @property
    def natural_align(self) -> int:
        return self.access.bit_length() - 1

    @property
    def is_atomic(self) -> bool:
        return self.proposal == "threads"

    def __repr__(self) -> str:
        return f"<operator {self.name}>"


@dataclass(frozen=True)
class Rows:
    """Makes the rows that have a proposal and an opcode prefix in common."""

    proposal: str
    prefix: int | None = None

    def __call__(
        self,
        opcode: int,
        name: str,
        family: Family,
        immediates: str = "",
        signature: str = "",
        meaning: Meaning | None = None,
        *,
        access: int = 0,
        lanes: int = 0,
        traps: bool = False,
        opens: bool = False,
        ends_flow: bool = False,
        mnemonic: str = "",
    ) -> Operator:
        params, _, results = signature.partition("->")
        return Operator(
            name=name,
            mnemonic=mnemonic or name,
            prefix=self.prefix,
            opcode=opcode,
            proposal=self.proposal,
            family=family,
            immediates=tuple(map(Imm, immediates.split())),
            regular=bool(signature),
            params=tuple(map(NumType, params.split())),
            results=tuple(map(NumType, results.split())),
            meaning=meaning,
            access=access,
            lanes=lanes,
            can_trap=traps or access > 0 or bool(meaning and meaning.can_trap),
            can_be_open=opens or bool(meaning and meaning.can_be_open),
            ends_flow=ends_flow,
        )

    def numeric(self, opcode: int, name: str, signature: str, meaning: Meaning) -> Operator:
        return self(opcode, name, Family.NUMERIC, "", signature, meaning)

    def lane(self, opcode: int, name: str, signature: str, lanes: int, meaning: Meaning) -> Operator:
        return self(opcode, name, Family.NUMERIC, "lane", signature, meaning, lanes=lanes)

    def memory(
        self,
        opcode: int,
        name: str,
        family: Family,
        signature: str,
        access: int,
        meaning: Meaning | None = None,
    ) -> Operator:
        return self(opcode, name, family, "memarg", signature, meaning, access=access)

    def memory_lane(
        self, opcode: int, name: str, family: Family, signature: str, access: int, meaning: Meaning
    ) -> Operator:
        return self(
            opcode, name, family, "memarg lane", signature, meaning, access=access, lanes=16 // access
        )
