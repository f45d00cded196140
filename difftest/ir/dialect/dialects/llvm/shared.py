"""The types and properties that several llvm operations take."""

from difftest.ir.dialect.constraints import is_float, is_integer, lanes_of
from difftest.ir.dialect.declaration import Constraint
from difftest.ir.dialect.dialects.arith import FAST_MATH_WORDS
from difftest.ir.dialect.dialects.llvm.types import (
    POINTER,
    ArrayType,
    StructType,
)
from difftest.ir.dialect.properties import Choice, FlagSet
from difftest.ir.dialect.types import Type, VectorType


def is_first_class(type_: Type) -> bool:
    if isinstance(type_, ArrayType | StructType | VectorType):
        return all(map(is_first_class, set(type_.parts)))
    return is_integer(type_) or is_float(type_) or type_ is POINTER


def is_scalar_or_vector(type_: Type) -> bool:
    return is_first_class(type_) and not isinstance(type_, ArrayType | StructType)


FIRST_CLASS = Constraint("a type that LLVM has", is_first_class)
POINTERS = lanes_of("a pointer", lambda type_: type_ is POINTER)

FAST_MATH = FlagSet("fastmathFlags", "fastmath", FAST_MATH_WORDS, "llvm.fastmath", all_word="fast")
LINKAGE = Choice(
    "linkage",
    (
        *("private", "internal", "available_externally", "linkonce", "weak", "common", "appending"),
        *("extern_weak", "linkonce_odr", "weak_odr", "external"),
    ),
    "llvm.linkage",
    default="external",
)
VISIBILITY = Choice("visibility_", ("default", "hidden", "protected"), default="default")
UNNAMED_ADDRESS = Choice("unnamed_addr", ("none", "local_unnamed_addr", "unnamed_addr"), default="none")
