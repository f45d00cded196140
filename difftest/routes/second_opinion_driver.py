"""Says, in a worker, whether wasmtime or LLVM finds a program valid."""

from collections.abc import Iterator

_PROPOSALS = [
    f"wasm_{name}"
    for name in ("threads", "function_references", "gc", "exceptions", "wide_arithmetic", "custom_page_sizes")
]


def run(request: tuple[bytes, str]) -> Iterator[bool]:
    program, suffix = request
    yield _llvm_accepts(program, suffix) if suffix in (".ll", ".bc") else _wasmtime_accepts(program, suffix)


def _wasmtime_accepts(program: bytes, suffix: str) -> bool:
    import wasmtime

    config = wasmtime.Config()
    for switch in filter(lambda name: hasattr(wasmtime.Config, name), _PROPOSALS):
        setattr(config, switch, True)
    try:
        wasmtime.Module.validate(
            wasmtime.Engine(config), wasmtime.wat2wasm(program) if suffix == ".wat" else program
        )
    except wasmtime.WasmtimeError:
        return False
    return True


def _llvm_accepts(program: bytes, suffix: str) -> bool:
    from llvmlite import binding

    try:
        module = (
            binding.parse_bitcode(program) if suffix == ".bc" else binding.parse_assembly(program.decode())
        )
        module.verify()
    except (RuntimeError, UnicodeDecodeError):
        return False
    return True
