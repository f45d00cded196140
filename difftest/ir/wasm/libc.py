"""The C library as Wasm imports it, from the module "libc". docs/lowerings/llvm-to-wasm.md has the ABI."""

LIBC_MODULE = "libc"
ALLOCATE_EXPORT = "difftest_allocate"  # gives memory for `main`'s arguments
FINISH_EXPORT = "difftest_finish"  # runs exit handlers and destructors once `main` has returned
STDOUT = 1  # the `FILE *` of standard output
