"""wasmtime: Cranelift, Winch and Pulley."""
