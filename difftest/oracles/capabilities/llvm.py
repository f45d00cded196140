"""Samples of the LLVM IR's features."""


def _function(params: str, result: str, code: str, items: str = "") -> str:
    """The parameters are %a, %b and so on. The code's last line gives the result."""
    *lines, last = code.split("; ")
    ending = [last, "ret void"] if result == "void" else [f"%r = {last}", f"ret {result} %r"]
    return "\n".join([items, f"define {result} @NAME({_named(params)}) {{", *lines, *ending, "}"])


def _named(params: str) -> str:
    return ", ".join(
        f"{type_} %{name}" for type_, name in zip(filter(None, params.split(", ")), "abc", strict=False)
    )


def _call(name: str, params: str, result: str, *constants: str) -> str:
    types = ", ".join(filter(None, [params, *(each.rpartition(" ")[0] for each in constants)]))
    arguments = ", ".join(filter(None, [_named(params), *constants]))
    return _function(
        params, result, f"call {result} @{name}({arguments})", f"declare {result} @{name}({types})"
    )


def _binary(type_: str, *operations: str) -> list[str]:
    return [_function(f"{type_}, {type_}", type_, f"{each} {type_} %a, %b") for each in operations]


def _marked(attribute: str) -> str:
    return f"define void @NAME() {attribute} {{\nret void\n}}"


def _cast(operation: str, source: str, target: str) -> str:
    return _function(source, target, f"{operation} {source} %a to {target}")


def _on_pairs(result: str, *names: str, of: str = "i32") -> list[str]:
    return [_call(f"llvm.{name}", f"{of}, {of}", result) for name in names]


_GLOBAL, _LANES, _MASK = "@NAME_g = global i32 0", "<2 x i32>", "<2 x i1>"

PLAIN = "define i32 @NAME(i32 %a) {\nret i32 %a\n}"
# fmt: off
SAMPLES = {
    "floats": _binary("double", "fadd", "fmul"),
    "half": _binary("half", "fadd", "fmul"),
    "fp128": _binary("fp128", "fadd", "fmul"),
    "bfloat": _binary("bfloat", "fadd", "fmul"),
    "x86_fp80": _binary("x86_fp80", "fadd", "fmul"),
    "odd_widths": _binary("i7", "add", "xor"),
    "wide_integers": _binary("i128", "add", "xor"),
    "vectors": _binary(_LANES, "add", "xor"),
    "pointer_vectors": [_cast("ptrtoint", "<2 x ptr>", "<2 x i64>"),
                        _cast("inttoptr", "<2 x i64>", "<2 x ptr>")],
    "structs": ["@NAME = global { i8, i32 } zeroinitializer"],
    "aggregates": [_function("[2 x i32]", "i32", "extractvalue [2 x i32] %a, 1"),
                   _function("ptr", "[2 x i32]", "load [2 x i32], ptr %a")],
    "varargs": ["define i32 @NAME(i32 %a, ...) {\nret i32 %a\n}"],
    "atomics": [_function("ptr", "i32", "load atomic i32, ptr %a seq_cst, align 4"),
                _function("ptr", "i32", "atomicrmw add ptr %a, i32 1 seq_cst")],
    "volatile": [_function("ptr", "i32", "load volatile i32, ptr %a"),
                 _function("ptr", "void", "store volatile i32 0, ptr %a")],
    "unaligned": [_function("ptr", "i32", "load i32, ptr %a, align 1"),
                  _function("ptr", "void", "store i32 0, ptr %a, align 1")],
    "dynamic_alloca": [_function("i32", "void", "%p = alloca i8, i32 %a")],
    "switch": [_function("i32", "void", "switch i32 %a, label %x [ i32 1, label %x ]; x:")],
    "indirectbr": [_function("", "void", "indirectbr ptr blockaddress(@NAME, %x), [label %x]; x:")],
    "unreachable": ["define void @NAME() {\nunreachable\n}"],
    "freeze": [_function("i32", "i32", "freeze i32 %a")],
    "undef": ["define i32 @NAME() {\nret i32 undef\n}"],
    "unordered_compares": [_function("double, double", "i1", f"fcmp {it} double %a, %b")
                           for it in ("ult", "uno")],
    "poison_flags": _binary("i32", "add nsw", "lshr exact"),
    "fast_math": _binary("double", "fadd nnan", "fmul nsz"),
    "attributes": [_function(f"i32 {it}", "i32", "add i32 %a, 1") for it in ("noundef", "signext")],
    "tail_calls": ["define i32 @NAME(i32 %a) {\n%r = musttail call i32 @NAME(i32 %a)\nret i32 %r\n}",
                   "define fastcc void @NAME() {\nret void\n}"],
    "constant_expressions": [f"{_GLOBAL}\n@NAME = global ptr getelementptr (i8, ptr @NAME_g, i64 1)",
                             f"{_GLOBAL}\n@NAME = global i64 ptrtoint (ptr @NAME_g to i64)"],
    "constructors": ["@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]"
                     " [{ i32, ptr, ptr } { i32 1, ptr @NAME, ptr null }]\n"
                     "define void @NAME() {\nret void\n}"],
    "thread_locals": ["@NAME = thread_local global i32 0"],
    "libc": [_call("abs", "i32", "i32"), _call("putchar", "i32", "i32")],
    "host_calls": [_call("difftest_host_NAME", "i32", "void")],
    "trap": [_call("llvm.trap", "", "void")],
    "bit_intrinsics": [_call(f"llvm.{it}.i32", "i32", "i32") for it in ("ctpop", "bswap")],
    "minmax_intrinsics": _on_pairs("i32", "smax.i32", "umin.i32"),
    "overflow_intrinsics": _on_pairs("{ i32, i1 }", "sadd.with.overflow.i32", "umul.with.overflow.i32"),
    "saturating_intrinsics": _on_pairs("i32", "sadd.sat.i32", "usub.sat.i32"),
    "float_intrinsics": [_call(f"llvm.{it}.f64", "double", "double") for it in ("fabs", "sqrt")],
    "minimum_intrinsics": _on_pairs("double", "minimum.f64", "maximum.f64", of="double"),
    "reduction_intrinsics": [_call(f"llvm.vector.reduce.{it}.v2i32", _LANES, "i32") for it in ("add", "xor")],
    "memory_intrinsics": [_call("llvm.memset.p0.i64", "ptr, i8, i64", "void", "i1 false"),
                          _call("llvm.memcpy.p0.p0.i64", "ptr, ptr, i64", "void", "i1 false")],
    "masked_intrinsics": [_call("llvm.masked.load.v2i32.p0", f"ptr, {_MASK}, {_LANES}", _LANES),
                          _call("llvm.masked.store.v2i32.p0", f"{_LANES}, ptr, {_MASK}", "void")],
    "pointer_intrinsics": [_call("llvm.ptrmask.p0.i64", "ptr, i64", "ptr"),
                           _call("llvm.load.relative.i32", "ptr, i32", "ptr")],
    "lifetime_intrinsics": [_function("", "void",
                                      "%p = alloca i32; call void @llvm.lifetime.start.p0(ptr %p)",
                                      "declare void @llvm.lifetime.start.p0(ptr)")],
    "hint_intrinsics": [_call("llvm.assume", "i1", "void"), *_on_pairs("i32", "expect.i32")],
    "disjoint": _binary("i32", "or disjoint"),
    "nneg": [_cast("zext nneg", "i32", "i64")],
    "samesign": [_function("i32, i32", "i1", "icmp samesign ult i32 %a, %b")],
    "trunc_flags": [_cast(f"trunc {it}", "i64", "i32") for it in ("nuw", "nsw")],
    "gep_flags": [_function("ptr", "ptr", f"getelementptr {it} i8, ptr %a, i64 1") for it in ("nuw", "nusw")],
    "cast_fast_math": [_cast("fpext nnan", "float", "double"), _cast("fptrunc nnan", "double", "float")],
    "range_attributes": ["define range(i32 0, 9) i32 @NAME() {\nret i32 1\n}"],
    "compare_intrinsics": _on_pairs("i8", "scmp.i8.i32", "ucmp.i8.i32"),
    "search_intrinsics": [_call("llvm.experimental.cttz.elts.i32.v2i1", _MASK, "i32", "i1 false")],
    "newer_float_intrinsics": _on_pairs("double", "minimumnum.f64", "maximumnum.f64", of="double"),
    "newer_atomics": [_function("ptr", "i32", f"atomicrmw {it} ptr %a, i32 1 seq_cst")
                      for it in ("usub_sat", "usub_cond")],
    "wide_division": _binary("i256", "udiv", "srem"),
    "wide_layout": ["@NAME = global { i8, i128 } zeroinitializer"],
    "metadata": [_function("ptr", "i32", f"load i32, ptr %a, !{it} !{{}}")
                 for it in ("invariant.load", "noundef")],
    "exceptions": ["declare i32 @NAME_p(...)\ndefine void @NAME() personality ptr @NAME_p {\n"
                   "invoke void @NAME() to label %a unwind label %b\na:\nret void\n"
                   "b:\n%e = landingpad { ptr, i32 } cleanup\nresume { ptr, i32 } %e\n}"],
    "aliases": [f"{_GLOBAL}\n@NAME = alias i32, ptr @NAME_g"],
    "linker_lists": [f'{_GLOBAL}\n@llvm.used = appending global [1 x ptr] [ptr @NAME_g],'
                     ' section "llvm.metadata"'],
    "operand_bundles": [_function("", "void", 'call void @NAME() [ "deopt"(i32 1) ]')],
    "address_spaces": ["@NAME = addrspace(1) global i32 0"],
    "inline_assembly": [_function("", "void", 'call void asm sideeffect "", ""()')],
    "special_arguments": [_function("ptr swifterror", "i32", "add i32 1, 1")],
    "target_conventions": ["define preserve_mostcc void @NAME() {\nret void\n}"],
    "subnormal_flushing": [_marked('"denormal-fp-math"="preserve-sign,preserve-sign"')],
    "startup_sections": ['@NAME = global ptr @NAME_f, section ".init_array"\n'
                         "define void @NAME_f() {\nret void\n}"],
    "constant_products": [f"{_GLOBAL}\n@NAME = global i64 mul (i64 ptrtoint (ptr @NAME_g to i64), i64 3)"],
    "llvm_15_syntax": [_marked("nosanitize_bounds")],
    "llvm_16_syntax": [_marked("memory(read, argmem: readwrite)")],
    "llvm_18_syntax": [_function("ptr dead_on_unwind", "i32", "add i32 1, 1")],
    "llvm_19_syntax": [_function("ptr initializes((0,1))", "void", "store i8 0, ptr %a")],
    "llvm_20_syntax": [_marked("sanitize_type")],
    "llvm_21_syntax": [_function("ptr captures(address)", "i32", "add i32 1, 1")],
    "llvm_22_syntax": [_marked("nocreateundeforpoison")],
}
# fmt: on
