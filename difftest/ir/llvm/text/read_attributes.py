"""Reads attributes and metadata.

It keeps what the interpreter enforces, what the ABI needs, and hints that promise nothing. It drops the
promises that nothing here checks, such as noalias and !tbaa: an engine could rely on one that the program
breaks, and we would blame the engine.
"""

from dataclasses import replace

from difftest.ir.llvm.attributes import NO_ATTRIBUTES, Attributes, memory_effects
from difftest.ir.llvm.metadata import Node
from difftest.ir.llvm.text.read_constants import ConstantReader
from difftest.ir.llvm.types import Type
from difftest.ir.llvm.values import ScalarConstant
from difftest.model.errors import InvalidError, UnsupportedError

# fmt: off
_KEPT = frozenset(("noundef", "nonnull", "signext", "zeroext", "inreg", "returned"))
_WITH_ARGUMENT = frozenset(("align", "dereferenceable", "dereferenceable_or_null", "range", "nofpclass",
                            "byval", "sret"))
_DROPPED = frozenset(("noalias", "nocapture", "captures", "readonly", "readnone", "writeonly", "writable",
                      "nofree", "immarg", "initializes", "dead_on_unwind", "dead_on_return", "allocalign",
                      "allocptr", "elementtype", "alignstack", "noext"))
_UNMODELLED = frozenset(("byref", "inalloca", "preallocated", "nest", "swiftself", "swiftasync",
                         "swifterror"))
_VALUE_ATTRIBUTES = _KEPT | _WITH_ARGUMENT | _DROPPED | _UNMODELLED

_KEPT_ON_FUNCTIONS = frozenset(("noinline", "alwaysinline", "inlinehint", "optnone", "optsize", "minsize",
                                "cold", "hot", "nounwind", "nobuiltin", "null_pointer_is_valid"))
_DROPPED_ON_FUNCTIONS = frozenset((
    "allockind", "allocsize", "alignstack", "builtin", "convergent", "mustprogress", "nocallback",
    "nocreateundeforpoison", "noduplicate", "nofree", "noimplicitfloat", "nomerge", "nonlazybind",
    "noprofile", "norecurse", "noredzone", "nosync", "returns_twice", "speculatable", "ssp", "sspreq",
    "sspstrong", "strictfp", "uwtable", "vscale_range", "willreturn", "writeonly",
))
_PROMISES = {
    "noreturn": ("noreturn",),
    **dict.fromkeys(("readnone", "readonly", "inaccessiblememonly"), ("memory(read)",)),
    **dict.fromkeys(("argmemonly", "inaccessiblemem_or_argmemonly"), ("memory(argmem: readwrite)",)),
}
_FUNCTION_ATTRIBUTES = _KEPT_ON_FUNCTIONS | _DROPPED_ON_FUNCTIONS | {"memory", *_PROMISES}
_MAY_WRITE = {"none": False, "read": False, "write": True, "readwrite": True}
_KEPT_KEY_PREFIXES = ("no-builtin", "wasm-")
FLOAT_CLASSES = {
    "all": 1023, "nan": 3, "snan": 1, "qnan": 2, "inf": 516, "ninf": 4, "pinf": 512, "norm": 264, "nnorm": 8,
    "pnorm": 256, "sub": 144, "nsub": 16, "psub": 128, "zero": 96, "nzero": 32, "pzero": 64,
}
# fmt: on
_MAX_ALIGN = 1 << 32


class AttributeReader(ConstantReader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.numbered: dict[str, int] = {}  # where the body of each `#3` and `!3` is

    def alignment(self) -> int:
        align = self.number()
        if align.bit_count() != 1 or align > _MAX_ALIGN:
            raise self.error("an alignment is a power of two, up to 2^32", self.position - 1, InvalidError)
        return align

    def convention(self) -> str:
        if self.accept("cc"):
            raise UnsupportedError("numbered calling convention")
        word = self.take() if self.peek().endswith("cc") and self.peek()[0].isalpha() else "ccc"
        if word not in ("ccc", "fastcc", "coldcc", "tailcc"):
            raise UnsupportedError(f"calling convention {word}")
        return "" if word == "ccc" else word

    def value_attributes(self) -> Attributes:
        found = NO_ATTRIBUTES
        while (word := self.tokens[self.position]) in _VALUE_ATTRIBUTES or word[0] == '"':
            if word[0] == '"':
                self._keyed_attribute()
                continue
            self.take()
            if word in _KEPT:
                found = replace(found, flags=found.flags | {word})
            elif word in _WITH_ARGUMENT:
                found = self._with_argument(found, word)
            elif word in _UNMODELLED:
                raise UnsupportedError(f"attribute {word}")
            elif self.peek() == "(":
                self.skip_group()
        return found

    def _with_argument(self, found: Attributes, word: str) -> Attributes:
        if word == "align" and self.peek() != "(":
            return replace(found, align=self.alignment())
        self.expect("(")
        if word == "range":
            type = self.sized_type()
            low = self._bound(type)
            self.expect(",")
            found = replace(found, ranges=((low, self._bound(type)),))
        elif word == "nofpclass":
            classes = 0
            while name := self.accept_one_of(FLOAT_CLASSES):
                classes |= FLOAT_CLASSES[name]
            found = replace(found, nofpclass=classes or self.number())
        elif word == "byval":
            found = replace(found, byval=self.sized_type())
        elif word == "sret":
            found = replace(found, sret=self.sized_type())
        else:
            found = self._with_number(found, word)
        self.expect(")")
        return found

    def _with_number(self, found: Attributes, word: str) -> Attributes:
        if word == "align":
            return replace(found, align=self.alignment())
        if word == "dereferenceable":
            return replace(found, dereferenceable=self.number())
        return replace(found, dereferenceable_or_null=self.number())

    def _bound(self, type: Type) -> int:
        bound = self.constant(type)
        if not isinstance(bound, ScalarConstant):
            raise self.error("a range's bound is an integer", self.position - 1, InvalidError)
        return bound.bits

    def function_attributes(self) -> set[str]:
        """Those that are kept, as they are printed, and each Promise."""
        found: set[str] = set()
        while True:
            word = self.peek()
            if word[0] == "#":
                self.take()
                found |= self._group(word)
            elif word in _FUNCTION_ATTRIBUTES or word[0] == '"' == word[-1]:
                found |= self._function_attribute()
            else:
                return found

    def _group(self, name: str) -> set[str]:
        found: set[str] = set()
        if name in self.numbered:  # LLVM takes a group that is not defined to be empty
            with self.nested(self.numbered[name]):
                self.expect("{")
                while not self.accept("}"):
                    found |= self._function_attribute()
        return found

    def _function_attribute(self) -> set[str]:
        if self.peek()[0] == '"':
            return self._keyed_attribute()
        word = self.take()
        if word in ("naked", "denormal_fpenv"):
            raise UnsupportedError(f"attribute {word}")
        if word == "memory":
            return self._memory_promises()
        if self.accept("=") or self.peek() == "(":
            self.skip_group()
        return {*_PROMISES.get(word, ()), *{word} & _KEPT_ON_FUNCTIONS}

    def _memory_promises(self) -> set[str]:
        start = self.position
        self.skip_group()
        return {str(memory_effects(frozenset(["memory" + "".join(self.tokens[start : self.position])])))}

    def _keyed_attribute(self) -> set[str]:
        start, key = self.position, self.string()
        value = self.string() if self.accept("=") else ""
        if key.startswith("denormal-fp-math") and set(value.split(",")) != {"ieee"}:
            raise UnsupportedError("flushing of subnormal floats")
        return {"".join(self.tokens[start : self.position])} if key.startswith(_KEPT_KEY_PREFIXES) else set()

    def attachment(self) -> tuple[str, Node] | None:
        kind, node = self.take()[1:], self.peek()
        start = self.numbered.get(node, self.position)
        self.skip_metadata()
        if kind not in ("noundef", "nonnull", "range", "align", "dereferenceable", "dereferenceable_or_null"):
            return None
        with self.nested(start):
            self.expect("!")
            self.expect("{")
            return kind, Node(self.items_until("}", self.typed_constant))
