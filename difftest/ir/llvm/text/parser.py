"""Reads a module."""

from difftest.ir.llvm.intrinsics import is_annotation
from difftest.ir.llvm.module import LINKAGES, Argument, Function, GlobalVariable, Module
from difftest.ir.llvm.text.read_instructions import InstructionReader
from difftest.ir.llvm.text.tokens import END, name_of
from difftest.ir.llvm.text.upgrade import respell_intrinsics, restore_prototypes
from difftest.ir.llvm.types import I8, VOID, FunctionType
from difftest.model.errors import UnsupportedError

# fmt: off
_IGNORED_QUALIFIERS = ("dso_local", "dso_preemptable", "default", "hidden", "protected", "dllimport",
                       "dllexport", "local_unnamed_addr", "externally_initialized")
_IGNORED_OPTIONS = ("section", "partition", "code_model", "comdat", "no_sanitize_address",
                    "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag")
# fmt: on
_LINKER_LISTS = ("llvm.used", "llvm.compiler.used", "llvm.global.annotations")
_UNMODELLED_ON_FUNCTIONS = ("gc", "prefix", "prologue")


def parse_module(text: str) -> Module:
    """Reads LLVM's syntax or mini-llvm's, unverified. Raises InputError or UnsupportedError."""
    return _ModuleReader(text).module()


class _ModuleReader(InstructionReader):
    def module(self) -> Module:
        self._module = Module()
        self._is_foreign = False  # written for another calling convention than the target's
        self._find_definitions()
        while self.peek() is not END:
            self._item()
        for block, position in self.undefined_blocks.items():
            raise self.error(f"the block {block.name} is not defined", position)
        respell_intrinsics(self._module)
        restore_prototypes(self._module)
        if self._is_foreign and "llvm.va_start" in self._module.functions:
            raise UnsupportedError("variadic functions of another target")
        return self._module

    def _find_definitions(self) -> None:
        """Anything at the top level may be used before it is defined."""
        tokens, in_header = self.tokens, False
        for position, token in enumerate(tokens):
            if token == "=" and position:
                name = tokens[position - 1]
                if name[0] == "@":
                    self._add_symbol(GlobalVariable(name_of(name), I8), position - 1)
                elif name[0] == "%" and tokens[position + 1] == "type":
                    self.type_definitions[name_of(name)] = position + 2
                elif name[0] in "#!":
                    self.numbered[name] = position + 1
            elif in_header and token[0] == "@":
                self._add_symbol(Function(name_of(token), FunctionType(VOID)), position)
                in_header = False
            elif token in ("define", "declare"):
                in_header = True

    def _add_symbol(self, symbol: GlobalVariable | Function, position: int) -> None:
        if not symbol.name or "\0" in symbol.name:
            raise self.error("a name cannot be empty or hold a zero byte", position)
        if self.symbols.setdefault(symbol.name, symbol) is not symbol:
            raise self.error(f"@{symbol.name} is defined twice", position)

    def _item(self) -> None:
        token = self.peek()
        if token in ("define", "declare"):
            self._function_item()
        elif token == "target":
            self._target()
        elif token == "module":
            raise UnsupportedError("inline assembly")
        elif token[0] == "@":
            self._global()
        elif token in ("attributes", "source_filename") or (token[0] in "%!$" and self.peek(1) == "="):
            self._skip_definition()
        else:
            raise self.expected("a function, a global or another definition")

    def _skip_definition(self) -> None:
        """Types, attribute groups and metadata are read where they are used."""
        self.accept("attributes")
        sigil = self.take()[0]
        self.expect("=")
        if sigil == "!":
            self.skip_metadata()
            return
        if sigil in "%$":
            self.expect("type" if sigil == "%" else "comdat")
        self.skip_group()

    def _target(self) -> None:
        self.take()
        key = self.one_of(("datalayout", "triple"), "'datalayout' or 'triple'")
        self.expect("=")
        value = self.string()
        if key == "triple":
            is_ours = value.startswith("x86_64") and "windows" not in value
            self._is_foreign = not is_ours and value not in ("", "unknown-unknown-unknown")
            self._module.triple = value if is_ours and "linux" in value else ""
        elif value and ("E" in value.split("-") or "i64:64" not in value or "p:32" in value):
            raise UnsupportedError("a data layout other than x86-64's", value)

    def _qualifiers(self, symbol: GlobalVariable | Function) -> None:
        while True:
            if self.accept("unnamed_addr"):
                symbol.unnamed_addr = True
            elif self.accept("addrspace"):
                self.address_space()
            elif isinstance(symbol, GlobalVariable) and self.accept("thread_local"):
                symbol.thread_local = True
                if self.peek() == "(":
                    self.skip_group()
            elif not self.accept_one_of(_IGNORED_QUALIFIERS):
                return

    def _option(self, symbol: GlobalVariable | Function) -> bool:
        """Reads an alignment, a section, a metadata attachment or the like, if one comes next."""
        if self.accept("align"):
            symbol.align = self.alignment()
        elif self.peek()[0] == "!" and self.peek(1) != "=":
            self.take()
            self.skip_metadata()
        elif not self.accept_one_of(_IGNORED_OPTIONS):
            return False
        elif self.peek() == "(" or self.peek()[0] == '"':
            if ".init_array" in self.peek() or ".fini_array" in self.peek():
                raise UnsupportedError("constructors listed in a section")
            self.skip_group()
        return True

    def _global(self) -> None:
        name = name_of(self.take())
        self.expect("=")
        variable = self.symbols[name]
        assert isinstance(variable, GlobalVariable)
        linkage = self.accept_one_of(LINKAGES)
        variable.linkage = linkage or "external"
        self._qualifiers(variable)
        if self.peek() in ("alias", "ifunc"):
            raise UnsupportedError(self.peek())
        variable.constant = self.one_of(("global", "constant"), "'global' or 'constant'") == "constant"
        variable.content = self.sized_type()
        variable.align = variable.content.align
        if linkage not in ("external", "extern_weak"):
            variable.initializer = self.constant(variable.content)
        while self.accept(","):
            if not self._option(variable):
                raise self.expected("'align' or another option of a global")
        self.function_attributes()
        if name not in _LINKER_LISTS:
            self._module.globals[name] = variable

    def _function_item(self) -> None:
        has_body = self.take() == "define"
        while self.peek()[0] == "!":
            self.take()
            self.skip_metadata()
        linkage = self.accept_one_of(LINKAGES) or "external"
        while self.accept_one_of(_IGNORED_QUALIFIERS):
            pass
        convention, result_attributes, result = self.convention(), self.value_attributes(), self.type()
        function = self.symbols.get(name_of(self.peek())) if self.peek()[0] == "@" else None
        if not isinstance(function, Function):
            raise self.expected("the function's name")
        self.take()
        function.linkage, function.convention = linkage, convention
        function.result, function.result_attributes = result, result_attributes
        if is_annotation(function.name):
            self.skip_group()
        else:
            self._parameters(function)
            self._module.functions[function.name] = function
        self._function_options(function)
        if has_body:
            self.body(function)

    def _parameters(self, function: Function) -> None:
        self.expect("(")
        params = self.items_until(")", lambda: None if self.accept("...") else self._parameter(function))
        function.args, function.variadic = list(filter(None, params)), None in params

    def _parameter(self, function: Function) -> Argument:
        type, attributes = self.sized_type(), self.value_attributes()
        return Argument(type, name_of(self.take()) if self.peek()[0] == "%" else "", attributes)

    def _function_options(self, function: Function) -> None:
        self._qualifiers(function)
        function.attributes = frozenset(self.function_attributes())
        while True:
            if self.peek() in _UNMODELLED_ON_FUNCTIONS:
                raise UnsupportedError(f"a function with {self.peek()}")
            if self.accept("personality"):  # it matters only to the instructions that are refused
                self.typed_constant()
            elif not self._option(function):
                return
