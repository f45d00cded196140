"""Calls and returns."""

from collections.abc import Sequence

from difftest.ir import dialect, llvm
from difftest.ir.dialect import Operation
from difftest.ir.llvm import Value
from difftest.lowerings.dialect_to_llvm.emitter import Emitter, Results
from difftest.lowerings.dialect_to_llvm.types import lower_type, signature_of
from difftest.model.errors import UnsupportedError


def convention_of(operation: Operation) -> str:
    return "" if (convention := operation.properties.get("CConv", "ccc")) == "ccc" else str(convention)


def byval_attributes(operation: Operation) -> dict[int, llvm.Attributes]:
    """By position. The other attributes of a parameter are promises, which may be dropped."""
    listed, found = operation.properties.get("arg_attrs"), {}
    for index, said in enumerate(listed.items if isinstance(listed, dialect.ArrayAttr) else ()):
        entries = dict(said.entries) if isinstance(said, dialect.DictionaryAttr) else {}
        byval, align = entries.get("llvm.byval"), entries.get("llvm.align")
        if isinstance(byval, dialect.TypeAttr):
            alignment = align.bits if isinstance(align, dialect.NumberAttr) else 0
            found[index] = llvm.Attributes(byval=lower_type(byval.type), align=alignment)
    return found


class CallLowering(Emitter):
    def visit_func_constant(self, operation: Operation) -> Value:
        return self.builder.module.functions[operation["value"]]

    def visit_func_return(self, operation: Operation) -> None:
        owner = operation.parent_operation
        if not owner or owner.name != f"{operation.definition.dialect}.func":
            raise UnsupportedError(f"{operation.name} outside its function's own body")
        values, type = self.operands(operation), self.builder.function.result
        if len(values) <= 1:
            self.builder.ret(*values)
            return
        assert isinstance(type, llvm.StructType)
        members = [self.builder.bitcast(*pair) for pair in zip(values, type.fields, strict=True)]
        self.builder.ret(self.builder.aggregate(type, members))

    def visit_func_call(self, operation: Operation) -> Results:
        name, args = operation.properties.get("callee"), self.operands(operation)
        if name is None:
            given = dialect.FunctionType(
                dialect.types_of(operation.operands[1:]), dialect.types_of(operation.results)
            )
            signature = signature_of(operation.properties.get("var_callee_type") or given)
            call = self.builder.call_indirect(signature, args[0], args[1:])
            call.convention = convention_of(operation)
            call.arg_attributes = byval_attributes(operation)
        else:
            callee = self.builder.module.functions[name]
            call = self.builder.call(callee, args)
            declared = {
                index: arg.attributes for index, arg in enumerate(callee.args) if arg.attributes.byval
            }
            call.arg_attributes = byval_attributes(operation) | declared
        if operation.properties.get("TailCallKind") == "musttail":
            call.tail = "musttail"
        return self._unpacked(call, operation.results)

    def _unpacked(self, call: Value, results: Sequence[dialect.Value]) -> Results:
        if len(results) <= 1:
            return [call] * len(results)
        return [
            self.builder.bitcast(self.builder.extractvalue(call, index), lower_type(result.type))
            for index, result in enumerate(results)
        ]

    visit_func_call_indirect = visit_llvm_call = visit_func_call
    visit_llvm_return = visit_func_return
