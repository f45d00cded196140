"""wasmtime's aarch64 wheel, under qemu-user."""
