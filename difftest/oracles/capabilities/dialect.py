"""Samples of the dialect IR's features."""


def _function(type_: str, code: str, result: str = "", items: str = "") -> str:
    """The parameter is %a, and the code defines the result, %r."""
    result = result or type_
    lines = [items, f"func.func @NAME(%a: {type_}) -> {result} {{", *code.split("; ")]
    return "\n".join([*lines, f"func.return %r : {result}", "}"])


def _binary(type_: str, *operations: str, flags: str = "") -> list[str]:
    return [_function(type_, f"%r = {each} %a, %a {flags} : {type_}") for each in operations]


def _call(callee: str) -> str:
    declaration = f"func.func private @{callee}(i32) -> i32"
    return _function("i32", f"%r = func.call @{callee}(%a) : (i32) -> i32", items=declaration)


def _loop(kind: str) -> str:
    loop = f"%r = scf.for {kind} %i = %a to %a step %one iter_args(%x = %a) -> (i32) : i32"
    return _function("i32", f"%one = arith.constant 1 : i32; {loop} {{; scf.yield %x : i32; }}")


_INTEGER, _FLOAT, _LANES = ("arith.addi", "arith.xori"), ("arith.addf", "arith.mulf"), "vector<2xi32>"
_ROWS = "vector<2x2xi32>"
_VIEW, _TENSOR = "memref<i32, strided<[], offset: ?>>", "%t = tensor.splat %a : tensor<i32>"

PLAIN = "func.func @NAME(%a: i32) -> i32 {\nfunc.return %a : i32\n}"
# Those that tools lack most often come last, so that the others are settled in large groups.
# fmt: off
SAMPLES = {
    "floats": _binary("f64", *_FLOAT),
    "index": _binary("index", *_INTEGER),
    "odd-widths": _binary("i7", *_INTEGER),
    "wide-integers": _binary("i128", *_INTEGER),
    "f16": _binary("f16", *_FLOAT),
    "vectors": _binary(_LANES, *_INTEGER),
    "host-calls": [_call("difftest_host_NAME")],
    "libc": [_call("abs")],
    "overflow-flags": _binary("i32", "arith.addi", "arith.muli", flags="overflow<nsw>"),
    "fast-math": _binary("f64", *_FLOAT, flags="fastmath<nnan>"),
    "cf": [_function("i32", "cf.br ^next(%a : i32); ^next(%r: i32):"),
           _function("i1", "cf.cond_br %a, ^next(%a : i1), ^next(%a : i1); ^next(%r: i1):")],
    "scf": [_loop(""),
            _function("i1", "%r = scf.if %a -> (i1) {; scf.yield %a : i1; } else {; scf.yield %a : i1; }")],
    "math": [_function("i32", f"%r = math.{it} %a : i32") for it in ("ctpop", "absi")],
    "memref": [_function("i32", f"%m = memref.{it}() : memref<i32>; memref.store %a, %m[] : memref<i32>;"
                                " %r = memref.load %m[] : memref<i32>") for it in ("alloca", "alloc")],
    "vector": [_function("i32", f"%r = vector.broadcast %a : i32 to {_LANES}", _LANES),
               _function(_LANES, f"%r = vector.extract %a[0] : i32 from {_LANES}", "i32")],
    "affine": [_function("index", "%r = affine.apply affine_map<(i) -> (i + 1)>(%a)"),
               _function("i32", "%r = affine.for %i = 0 to 2 iter_args(%x = %a) -> (i32)"
                                " {; affine.yield %x : i32; }")],
    "index-dialect": [_function("index", f"%r = index.{it} %a, %a") for it in ("add", "maxs")],
    "parallel": [_function("index", "scf.parallel (%i) = (%a) to (%a) step (%a) {; scf.reduce; };"
                                    " %r = arith.addi %a, %a : index")],
    "nd-vectors": [_function(_ROWS, f"%r = vector.transpose %a, [1, 0] : {_ROWS} to {_ROWS}"),
                   _function(_LANES, f"%r = vector.broadcast %a : {_LANES} to {_ROWS}", _ROWS)],
    "bf16": _binary("bf16", *_FLOAT),
    "llvm": _binary("i32", "llvm.add", "llvm.xor"),
    "ub": [_function("i32", "%r = ub.poison : i32")],
    "f128": [_function("f128", f"%c = arith.constant 1.5 : f128; %r = {it} %a, %c : f128") for it in _FLOAT],
    "mixed-vectors": [_function(_LANES, f"%r = arith.extsi %a : {_LANES} to vector<2xi64>", "vector<2xi64>"),
                      _function(_LANES, f"%r = arith.cmpi eq, %a, %a : {_LANES}", "vector<2xi1>")],
    "remf": _binary("f64", "arith.remf"),
    "index-castui": [_function("i32", "%r = arith.index_castui %a : i32 to index", "index")],
    "trunc-flags": [_function("i64", "%r = arith.trunci %a overflow<nsw> : i64 to i32", "i32")],
    "exact-flags": _binary("i32", "arith.shrui", "arith.divsi", flags="exact"),
    "linearize": [_function("index", "%r = affine.linearize_index [%a, %a] by (4) : index")],
    "to-elements": [_function(_LANES, f"%r, %s = vector.to_elements %a : {_LANES}", "i32")],
    "retired-vectors": [_function("i32", f"%r = vector.splat %a : {_LANES}", _LANES)],
    "unsigned-loops": [_loop("unsigned")],
    "memref-views": [_function("i32", "%m = memref.alloca() : memref<i32>;"
                                      f" %v = memref.cast %m : memref<i32> to {_VIEW};"
                                      f" memref.store %a, %v[] : {_VIEW}; %r = memref.load %v[] : {_VIEW}")],
    "tensor": [_function("i32", f"{_TENSOR}; %r = tensor.extract %t[] : tensor<i32>")],
    "bufferization": [_function("i32", f"{_TENSOR}; %u = bufferization.alloc_tensor() copy(%t) : tensor<i32>;"
                                       " %r = tensor.extract %u[] : tensor<i32>")],
    "linalg": [_function("i32", f"{_TENSOR}; %u = linalg.fill ins(%a : i32) outs(%t : tensor<i32>)"
                                " -> tensor<i32>; %r = tensor.extract %u[] : tensor<i32>")],
    "recent-tensors": [_function("i32", f"{_TENSOR}; %m = bufferization.to_buffer %t : tensor<i32> to"
                                        " memref<i32>; %r = memref.load %m[] : memref<i32>")],
    "indirect-calls": [_function("i32", "%f = func.constant @NAME : (i32) -> i32;"
                                        " %r = func.call_indirect %f(%a) : (i32) -> i32")],
}
# fmt: on
