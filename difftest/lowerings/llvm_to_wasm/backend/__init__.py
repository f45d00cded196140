"""Turns control-flow graphs of Wasm operators into a Wasm module. It knows nothing of LLVM."""
