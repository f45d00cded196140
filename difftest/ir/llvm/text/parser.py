"""Reads a module."""

from difftest.ir.llvm.keywords import LEADING_QUALIFIERS, SANITIZER_QUALIFIERS
from difftest.ir.llvm.module import (
    LINKAGES,
    Alias,
    Argument,
    Comdat,
    Function,
    GlobalVariable,
    Module,
    Symbol,
)
from difftest.ir.llvm.spelling import spell_text
from difftest.ir.llvm.text.read_instructions import InstructionReader
from difftest.ir.llvm.text.tokens import END, name_of
from difftest.ir.llvm.text.upgrade import respell_intrinsics, restore_prototypes
from difftest.ir.llvm.types import I8, VOID, FunctionType, PointerType, Type, pointer_type
from difftest.ir.llvm.values import NULL, Constant
from difftest.model.errors import InvalidError, UnsupportedError

_COMDAT_KINDS = ("any", "exactmatch", "largest", "nodeduplicate", "samesize")
_TLS_MODELS = ("localdynamic", "initialexec", "localexec")
_DEBUG_LISTS = ("llvm.dbg.", "llvm.gcov")
_UNTYPED_ALIASEES = ("bitcast", "getelementptr", "addrspacecast", "inttoptr")


def parse_module(text: str) -> Module:
    """Reads LLVM's syntax or mini-llvm's, unverified. Raises InputError or UnsupportedError."""
    return _ModuleReader(text).module()


class _ModuleReader(InstructionReader):
    def module(self) -> Module:
        self._module = Module()
        self._comdats: dict[str, Comdat] = {}
        self._find_definitions()
        while self.peek() is not END:
            self._item()
        for block, position in self.undefined_blocks.items():
            raise self.error(f"the block {block.name} is not defined", position)
        respell_intrinsics(self._module)
        restore_prototypes(self._module)
        return self._module

    def _find_definitions(self) -> None:
        """Anything at the top level may be used before it is defined."""
        tokens, in_header = self.tokens, False
        for position, token in enumerate(tokens):
            if token == "=" and position:
                self._note_definition(tokens[position - 1], position + 1)
            elif in_header and token[0] == "@":
                self._add_symbol(Function(name_of(token), FunctionType(VOID)), position)
                in_header = False
            elif token in ("define", "declare"):
                in_header = True
        try:
            self.target = self._module.target
        except ValueError as error:
            raise self.error(str(error), tokens.index("datalayout") + 2) from None

    def _note_definition(self, name: str, body: int) -> None:
        if name[0] == "%":
            if self.tokens[body] == "type":
                self.type_definitions[name_of(name)] = body + 1
            return
        with self.nested(body):
            if name[0] == "@":
                while self.peek() not in ("global", "constant", "alias", "ifunc", "=", END):
                    self.take()
                is_alias, own = self.peek() == "alias", name_of(name)
                self._add_symbol(Alias(own, I8, NULL) if is_alias else GlobalVariable(own, I8), body - 2)
            elif name[0] in "#!":
                self.numbered[name] = body
            elif name[0] == "$":
                self.expect("comdat")
                kind = self.one_of(_COMDAT_KINDS, "a kind of comdat")
                self._comdats[name_of(name)] = Comdat(name_of(name), kind)
            elif name in ("triple", "datalayout", "source_filename"):
                setattr(self._module, "data_layout" if name == "datalayout" else name, self.string())

    def _add_symbol(self, symbol: Symbol, position: int) -> None:
        if not symbol.name:
            raise UnsupportedError("a symbol with an empty name")
        if "\0" in symbol.name:
            raise self.error("a name cannot hold a zero byte", position)
        if self.symbols.setdefault(symbol.name, symbol) is not symbol:
            raise self.error(f"@{symbol.name} is defined twice", position)

    def _item(self) -> None:
        token = self.peek()
        if token in ("define", "declare"):
            self._function_item()
        elif self.accept("module"):
            self.expect("asm")
            self._module.assembly += (self.string(),)
        elif token[0] == "@":
            self._variable_or_alias()
        elif token[0] == "!" and self.peek(1) == "=" and not token[1:].isdigit():
            self._named_metadata()
        elif token in ("attributes", "source_filename", "target") or (
            token[0] in "%!$" and self.peek(1) == "="
        ):
            self._skip_definition()
        else:
            raise self.expected("a function, a global or another definition")

    def _skip_definition(self) -> None:
        """One that was read at the start, or that is read where it is used."""
        if self.accept("target") and self.peek() not in ("datalayout", "triple"):
            raise self.expected("'datalayout' or 'triple'")
        self.accept("attributes")
        sigil = self.take()[0]
        self.expect("=")
        if sigil == "!":
            self.skip_metadata()
            return
        if sigil in "%$":
            self.expect("type" if sigil == "%" else "comdat")
        self.skip_group()
        while sigil == "%" and self.peek() in ("addrspace", "(", "*"):
            self.skip_group()

    def _named_metadata(self) -> None:
        name, lists = self.take()[1:], self._module.named_metadata
        for token in "=!{":
            self.expect(token)
        # Under this flag, LLVM's reader aborts on any invalid module, which would pass for a crash.
        nodes = [
            it for it in self.items_until("}", self.node) if it and "Debug Info Version" not in it.operands
        ]
        if not name.startswith(_DEBUG_LISTS):
            lists[name] = (*lists.get(name, ()), *nodes)

    def _leading_qualifiers(self) -> frozenset[str]:
        found = set()
        while word := self.accept_one_of((*LEADING_QUALIFIERS, "dso_preemptable", "default")):
            found.add(word)
        return frozenset(found.intersection(LEADING_QUALIFIERS))

    def _qualifiers(self, symbol: Symbol, space: int) -> PointerType:
        """Gives the type of its address."""
        while True:
            if self.accept("unnamed_addr"):
                symbol.unnamed_addr = True
            elif self.accept("addrspace"):
                space = self.address_space()
            elif isinstance(symbol, GlobalVariable | Alias) and self.accept("thread_local"):
                symbol.thread_local = True
                if self.accept("("):
                    symbol.qualifiers |= {f"thread_local({self.one_of(_TLS_MODELS, 'a model of storage')})"}
                    self.expect(")")
            elif word := self.accept_one_of(("local_unnamed_addr", "externally_initialized")):
                symbol.qualifiers |= {word}
            else:
                return pointer_type(self.target, space)

    def _option(self, symbol: Symbol) -> bool:
        """Reads an alignment, a section, a metadata attachment or the like, if one comes next."""
        if self.accept("align"):
            symbol.align = self.alignment()
        elif self.accept("section"):
            symbol.section = self.string()
        elif self.accept("comdat"):
            symbol.comdat = self._comdat(symbol.name)
        elif word := self.accept_one_of(("partition", "code_model")):
            symbol.qualifiers |= {f"{word} {spell_text(self.string())}"}
        elif word := self.accept_one_of(SANITIZER_QUALIFIERS):
            symbol.qualifiers |= {word}
        elif self.peek()[0] == "!" and self.peek(1) != "=":
            symbol.metadata = self.attachment(symbol.metadata)
        else:
            return False
        return True

    def _comdat(self, name: str) -> Comdat:
        start = self.position - 1
        if self.accept("("):
            name = name_of(self.take())
            self.expect(")")
        if name not in self._comdats:
            raise self.error(f"the comdat ${name} is not defined", start)
        return self._comdats[name]

    def _variable_or_alias(self) -> None:
        start, name = self.position, name_of(self.take())
        self.expect("=")
        symbol, linkage = self.symbols[name], self.accept_one_of(LINKAGES)
        symbol.linkage, symbol.qualifiers = linkage or "external", self._leading_qualifiers()
        address = self._qualifiers(symbol, 0)
        if isinstance(symbol, Alias):
            self._alias(symbol, start)
        elif self.peek() == "ifunc":
            raise UnsupportedError("ifunc")
        else:
            assert isinstance(symbol, GlobalVariable)
            self._set_address_type(symbol, address, start)
            self._variable(symbol, is_defined=linkage not in ("external", "extern_weak"))

    def _set_address_type(self, symbol: Symbol, type: Type, position: int) -> None:
        if self.typed_symbol(symbol, type).type is not type:
            raise self.error(
                f"@{symbol.name} is {type}, but is used as {symbol.type}", position, InvalidError
            )

    def _options(self, symbol: Symbol) -> None:
        while self.accept(","):
            if not self._option(symbol):
                raise self.expected("'align' or another option of a global")

    def _variable(self, variable: GlobalVariable, *, is_defined: bool) -> None:
        variable.constant = self.one_of(("global", "constant"), "'global' or 'constant'") == "constant"
        variable.content, variable.align = self.sized_type(), 0
        if is_defined:
            variable.initializer = self.constant(variable.content)
        self._options(variable)
        if not variable.align:
            variable.leave_align_unstated(self.target)
        variable.attributes = self.function_attributes()
        if self.accept("align"):  # with no comma before it, LLVM takes it for an attribute that does nothing
            self.alignment()
        self._module.globals[variable.name] = variable

    def _alias(self, alias: Alias, position: int) -> None:
        self.expect("alias")
        alias.content = self.type()
        self.expect(",")
        aliasee: Constant = self.expression() if self.peek() in _UNTYPED_ALIASEES else self.typed_constant()
        self._set_address_type(alias, aliasee.type, position)
        alias.aliasee = aliasee
        self._options(alias)
        self._module.aliases[alias.name] = alias

    def _function_item(self) -> None:
        has_body, attached = self.take() == "define", self.attachments(separator="")
        linkage, qualifiers = self.accept_one_of(LINKAGES) or "external", self._leading_qualifiers()
        convention, result_attributes, result = self.convention(), self.value_attributes(), self.type()
        function = self.symbols.get(name_of(self.peek())) if self.peek()[0] == "@" else None
        if not isinstance(function, Function):
            raise self.expected("the function's name")
        start = self.position
        self.take()
        function.linkage, function.qualifiers, function.convention = linkage, qualifiers, convention
        function.result, function.result_attributes, function.metadata = result, result_attributes, attached
        self.expect("(")
        params = self.items_until(")", lambda: None if self.accept("...") else self._parameter())
        function.args, function.variadic = list(filter(None, params)), None in params
        self._set_address_type(function, self._qualifiers(function, self.target.program_space), start)
        self._function_options(function)
        if not function.name.startswith("llvm.dbg."):
            self._module.functions[function.name] = function
        if has_body:
            self.body(function)

    def _parameter(self) -> Argument:
        type, attributes = self.value_type(), self.value_attributes()
        return Argument(type, name_of(self.take()) if self.peek()[0] == "%" else "", attributes)

    def _function_options(self, function: Function) -> None:
        while True:
            function.attributes |= self.function_attributes()
            if self.accept("gc"):
                function.gc = self.string()
            elif word := self.accept_one_of(("prefix", "prologue", "personality")):
                setattr(function, word, self.typed_constant())
            elif not self._option(function):
                return
