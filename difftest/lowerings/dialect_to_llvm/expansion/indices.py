"""The index dialect, in arith's words."""

from difftest.ir import dialect
from difftest.ir.dialect import Operation, Value
from difftest.lowerings.dialect_to_llvm.expansion.expander import Expander

_IRREGULAR = {"casts": "index_cast", "castu": "index_castui"}


class IndexExpansion(Expander):
    def visit_index(self, operation: Operation) -> Value:
        name = operation.name.removeprefix("index.")
        arith = f"arith.{_IRREGULAR.get(name, name + 'i')}"
        return self.builder.value(arith, *operation.operands, to=operation.result.type)

    def visit_index_cmp(self, operation: Operation) -> Value:
        return self.builder.value("arith.cmpi", *operation.operands, predicate=operation["pred"])

    def visit_index_constant(self, operation: Operation) -> Value:
        return self.builder.value("arith.constant", value=operation["value"])

    visit_index_bool_constant = visit_index_constant

    def visit_index_sizeof(self, operation: Operation) -> Value:
        return self.index(dialect.INDEX.width)
