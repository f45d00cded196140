"""The irregular operators: control, calls, variables, whole memories, tables, references and aggregates."""

from difftest.ir.wasm.meanings import integer
from difftest.ir.wasm.operators.row import Family, Rows

CONTROL, CALL, PARAMETRIC, VARIABLE = Family.CONTROL, Family.CALL, Family.PARAMETRIC, Family.VARIABLE
MEMORY, TABLE, REFERENCE, AGGREGATE = Family.MEMORY, Family.TABLE, Family.REFERENCE, Family.AGGREGATE

mvp = Rows("mvp")
tail_call = Rows("tail_call")
exceptions = Rows("exceptions")
legacy = Rows("legacy_exceptions")
references = Rows("reference_types")
references_fc = Rows("reference_types", 0xFC)
bulk = Rows("bulk_memory", 0xFC)
memory_control = Rows("memory_control", 0xFC)
typed = Rows("function_references")
gc = Rows("gc", 0xFB)
shared = Rows("shared_everything_threads", 0xFE)

# fmt: off
ROWS = (
    mvp(0x00, "unreachable", CONTROL, traps=True, ends_flow=True),
    mvp(0x01, "nop", CONTROL, "", "->"),
    mvp(0x02, "block", CONTROL, "block_type"),
    mvp(0x03, "loop", CONTROL, "block_type"),
    mvp(0x04, "if", CONTROL, "block_type"),
    mvp(0x05, "else", CONTROL),
    mvp(0x0B, "end", CONTROL),
    mvp(0x0C, "br", CONTROL, "label", ends_flow=True),
    mvp(0x0D, "br_if", CONTROL, "label"),
    mvp(0x0E, "br_table", CONTROL, "labels label", ends_flow=True),
    mvp(0x0F, "return", CONTROL, ends_flow=True),
    mvp(0x10, "call", CALL, "function"),
    mvp(0x11, "call_indirect", CALL, "type table", traps=True),
    mvp(0x1A, "drop", PARAMETRIC),
    mvp(0x1B, "select", PARAMETRIC),
    mvp(0x20, "local.get", VARIABLE, "local"),
    mvp(0x21, "local.set", VARIABLE, "local"),
    mvp(0x22, "local.tee", VARIABLE, "local"),
    mvp(0x23, "global.get", VARIABLE, "global"),
    mvp(0x24, "global.set", VARIABLE, "global"),
    mvp(0x3F, "memory.size", MEMORY, "memory"),
    mvp(0x40, "memory.grow", MEMORY, "memory", opens=True),

    tail_call(0x12, "return_call", CALL, "function", ends_flow=True),
    tail_call(0x13, "return_call_indirect", CALL, "type table", traps=True, ends_flow=True),

    exceptions(0x08, "throw", CONTROL, "tag", ends_flow=True),
    exceptions(0x0A, "throw_ref", CONTROL, traps=True, ends_flow=True),
    exceptions(0x1F, "try_table", CONTROL, "block_type catches"),

    legacy(0x06, "try", CONTROL, "block_type"),
    legacy(0x07, "catch", CONTROL, "tag"),
    legacy(0x09, "rethrow", CONTROL, "label", ends_flow=True),
    legacy(0x18, "delegate", CONTROL, "label"),
    legacy(0x19, "catch_all", CONTROL),

    references(0x1C, "typed_select", PARAMETRIC, "value_types", mnemonic="select"),
    references(0x25, "table.get", TABLE, "table", traps=True),
    references(0x26, "table.set", TABLE, "table", traps=True),
    references(0xD0, "ref.null", REFERENCE, "heap_type"),
    references(0xD1, "ref.is_null", REFERENCE),
    references(0xD2, "ref.func", REFERENCE, "function"),
    references_fc(0x0F, "table.grow", TABLE, "table", opens=True),
    references_fc(0x10, "table.size", TABLE, "table"),
    references_fc(0x11, "table.fill", TABLE, "table", traps=True),

    bulk(0x08, "memory.init", MEMORY, "data memory", traps=True),
    bulk(0x09, "data.drop", MEMORY, "data"),
    bulk(0x0A, "memory.copy", MEMORY, "memory memory", traps=True),  # to, from
    bulk(0x0B, "memory.fill", MEMORY, "memory", traps=True),
    bulk(0x0C, "table.init", TABLE, "element table", traps=True),
    bulk(0x0D, "elem.drop", TABLE, "element"),
    bulk(0x0E, "table.copy", TABLE, "table table", traps=True),  # to, from

    memory_control(0x12, "memory.discard", MEMORY, "memory", traps=True),

    typed(0x14, "call_ref", CALL, "type", traps=True),
    typed(0x15, "return_call_ref", CALL, "type", traps=True, ends_flow=True),
    typed(0xD4, "ref.as_non_null", REFERENCE, traps=True),
    typed(0xD5, "br_on_null", CONTROL, "label"),
    typed(0xD6, "br_on_non_null", CONTROL, "label"),

    Rows("gc")(0xD3, "ref.eq", REFERENCE),
    gc(0x00, "struct.new", AGGREGATE, "type"),
    gc(0x01, "struct.new_default", AGGREGATE, "type"),
    gc(0x02, "struct.get", AGGREGATE, "type field", traps=True),
    gc(0x03, "struct.get_s", AGGREGATE, "type field", traps=True),
    gc(0x04, "struct.get_u", AGGREGATE, "type field", traps=True),
    gc(0x05, "struct.set", AGGREGATE, "type field", traps=True),
    gc(0x06, "array.new", AGGREGATE, "type"),
    gc(0x07, "array.new_default", AGGREGATE, "type"),
    gc(0x08, "array.new_fixed", AGGREGATE, "type count"),
    gc(0x09, "array.new_data", AGGREGATE, "type data", traps=True),
    gc(0x0A, "array.new_elem", AGGREGATE, "type element", traps=True),
    gc(0x0B, "array.get", AGGREGATE, "type", traps=True),
    gc(0x0C, "array.get_s", AGGREGATE, "type", traps=True),
    gc(0x0D, "array.get_u", AGGREGATE, "type", traps=True),
    gc(0x0E, "array.set", AGGREGATE, "type", traps=True),
    gc(0x0F, "array.len", AGGREGATE, traps=True),
    gc(0x10, "array.fill", AGGREGATE, "type", traps=True),
    gc(0x11, "array.copy", AGGREGATE, "type type", traps=True),  # to, from
    gc(0x12, "array.init_data", AGGREGATE, "type data", traps=True),
    gc(0x13, "array.init_elem", AGGREGATE, "type element", traps=True),
    gc(0x14, "ref.test_non_null", REFERENCE, "heap_type", mnemonic="ref.test"),
    gc(0x15, "ref.test_nullable", REFERENCE, "heap_type", mnemonic="ref.test"),
    gc(0x16, "ref.cast_non_null", REFERENCE, "heap_type", traps=True, mnemonic="ref.cast"),
    gc(0x17, "ref.cast_nullable", REFERENCE, "heap_type", traps=True, mnemonic="ref.cast"),
    gc(0x18, "br_on_cast", CONTROL, "label ref_type ref_type"),  # from, to
    gc(0x19, "br_on_cast_fail", CONTROL, "label ref_type ref_type"),
    gc(0x1A, "any.convert_extern", REFERENCE),
    gc(0x1B, "extern.convert_any", REFERENCE),
    gc(0x1C, "ref.i31", REFERENCE),
    gc(0x1D, "i31.get_s", REFERENCE, traps=True),
    gc(0x1E, "i31.get_u", REFERENCE, traps=True),

    # These meanings are 64 bits wide, and an i32 global keeps the low half.
    shared(0x4F, "global.atomic.get", VARIABLE, "ordering global"),
    shared(0x50, "global.atomic.set", VARIABLE, "ordering global"),
    shared(0x51, "global.atomic.rmw.add", VARIABLE, "ordering global", meaning=integer.add(64)),
    shared(0x52, "global.atomic.rmw.sub", VARIABLE, "ordering global", meaning=integer.sub(64)),
    shared(0x53, "global.atomic.rmw.and", VARIABLE, "ordering global", meaning=integer.AND),
    shared(0x54, "global.atomic.rmw.or", VARIABLE, "ordering global", meaning=integer.OR),
    shared(0x55, "global.atomic.rmw.xor", VARIABLE, "ordering global", meaning=integer.XOR),
    shared(0x56, "global.atomic.rmw.xchg", VARIABLE, "ordering global"),
    shared(0x57, "global.atomic.rmw.cmpxchg", VARIABLE, "ordering global"),
)
# fmt: on
