"""Compiles and runs a case on any llvmlite from 0.43.0. It is copied into `repro.py`.

`harness.py` describes the thunks through which it calls the program, and the layouts of their values.
"""

import ctypes
import functools
import math
import mmap
import multiprocessing
import os
import platform
import re
import resource
import signal
import struct
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NoReturn

os.environ["LLVMLITE_ENABLE_OPAQUE_POINTERS"] = "1"  # 0.44 reads this as it loads

import llvmlite.binding as llvm

__all__ = ["llvm"]  # for the other drivers, which must not import it before that

Reply = dict[str, Any]
Send = Callable[[Reply], None]
Layout = list[tuple[int, int, int]]  # for each value: its lanes, a lane's bits, a lane's bytes in memory

LLVM_MAJOR = llvm.llvm_version_info[0]
CHUNK_BYTES = 1024
STACK_BYTES = 512 << 20  # more than the reference lets a program use
CHILD_CPU_SECONDS = 100
SA_SIGINFO, SA_NODEFER = 4, 0x4000_0000
LEVEL_NEEDS = {"x86-64-v2": "sse4.2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}
TRAP_INSTRUCTIONS = (b"\x0f\x0b", b"\x67\x0f\xb9")  # ud2 and ud1
MATH_ROUTINES = (
    *("fmod", "sqrt", "fma", "fmin", "fmax", "copysign", "floor", "ceil", "trunc", "round", "roundeven"),
    *("rint", "nearbyint", "lround", "llround", "lrint", "llrint"),
)
# llvm::PassBuilder::parsePassPipeline(ModulePassManager &, StringRef)
PARSE_PIPELINE = (
    "_ZN4llvm11PassBuilder17parsePassPipelineERNS_11PassManagerINS_6ModuleE"
    "NS_15AnalysisManagerIS2_JEEEJEEENS_9StringRefE"
)
LIBC = ctypes.CDLL(None)
Procedure = ctypes.CFUNCTYPE(None)
Handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
Registrar = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
Thunk = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


class StopError(Exception):
    """Ends the compile step with a status, a reason and a detail."""


@functools.cache
def initialise() -> None:
    if LLVM_MAJOR < 20:
        llvm.initialize()
    if LLVM_MAJOR < 15:
        llvm.set_option("difftest", "-opaque-pointers")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for library in ("libm.so.6", "libgcc_s.so.1", "libatomic.so.1"):
        with suppress(RuntimeError):  # a program that needs it then fails to link
            llvm.load_library_permanently(library)
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if 0 <= soft < STACK_BYTES:
        resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES if hard < 0 else min(STACK_BYTES, hard), hard))


@functools.cache
def target_machine(cpu: str, level: int) -> Any:
    initialise()
    host = llvm.get_host_cpu_features()
    if cpu in LEVEL_NEEDS and not host.get(LEVEL_NEEDS[cpu]):
        raise StopError("unsupported", "a CPU level that this machine lacks", cpu)
    name, features = (llvm.get_host_cpu_name(), host.flatten()) if cpu == "host" else (cpu, "")
    return llvm.Target.from_default_triple().create_target_machine(cpu=name, features=features, opt=level)


def parse(text: str, machine: Any, cleanup: ExitStack) -> Any:
    """For a machine; or with none, as it is written."""
    context = cleanup.enter_context(llvm.create_context())  # a shared one would keep every constant
    try:
        module = cleanup.enter_context(llvm.parse_assembly(text, context))
        if machine:
            module.triple = machine.triple
            module.data_layout = str(machine.target_data)  # before LLVM 18, i128 is aligned to 8
        module.verify()
    except RuntimeError as error:
        raise StopError("rejected", "invalid IR", str(error)) from None
    return module


@functools.cache
def hidden_function(name: str) -> int:
    """The address of one that llvmlite's library has but does not export, from its ELF symbol table."""
    path = Path(llvm.__file__).with_name("libllvmlite.so")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as elf:
        start, count = struct.unpack_from("<40xQ12xH", elf)
        sections = [struct.unpack_from("<4xI16xQQI", elf, start + 64 * at) for at in range(count)]

        def offset_of(symbol: str) -> int:
            for _, table, size, link in (it for it in sections if it[0] == 2):  # SHT_SYMTAB
                _, names, names_size, _ = sections[link]
                found = elf.find(f"\0{symbol}\0".encode(), names, names + names_size)
                at, key = table, struct.pack("<I", found + 1 - names if found >= 0 else names_size)
                while (at := elf.find(key, at + 1, table + size)) >= 0:
                    if (at - table) % 24 == 0:
                        return int(struct.unpack_from("<8xQ", elf, at)[0])
            raise StopError("unsupported", "named passes, on a build of llvmlite without symbols", symbol)

        anchor = ctypes.cast(ctypes.CDLL(str(path)).LLVMPY_CreatePassBuilder, ctypes.c_void_p).value or 0
        return anchor - offset_of("LLVMPY_CreatePassBuilder") + offset_of(name)


def parse_pipeline(pipeline: str, builder: Any) -> Any:
    """As `opt -passes` does. llvmlite's own methods add few of the passes, and not licm or a vectoriser."""
    pointer, text = ctypes.c_void_p, ctypes.c_char_p
    add = ctypes.CFUNCTYPE(None, pointer, pointer, pointer, text, ctypes.c_size_t)
    passes, error, data = llvm.create_new_module_pass_manager(), ctypes.c_size_t(), pipeline.encode()
    add(hidden_function(PARSE_PIPELINE))(ctypes.byref(error), builder._ptr, passes._ptr, data, len(data))
    if error.value > 1:  # the lowest bit is a flag
        message = ctypes.CFUNCTYPE(text, pointer)(hidden_function("LLVMGetErrorMessage"))(error.value & ~1)
        raise StopError("unsupported", "a pipeline that this release lacks", message.decode())
    return passes


def optimise(module: Any, machine: Any, passes: int | str) -> None:
    """With those of a level, or of a pipeline."""
    is_level = isinstance(passes, int)
    if LLVM_MAJOR < 15 or (is_level and LLVM_MAJOR < 20):
        optimise_with_legacy_passes(module, machine, passes)
    else:
        with llvm.create_pipeline_tuning_options(speed_level=passes if is_level else 2) as tuning:
            tuning.loop_vectorization = tuning.slp_vectorization = True
            with llvm.create_pass_builder(machine, tuning) as builder:
                manager = builder.getModulePassManager() if is_level else parse_pipeline(str(passes), builder)
                manager.run(module, builder)
                llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(manager)  # its own `close` frees nothing
                manager.detach()
    try:
        module.verify()
    except RuntimeError as error:
        raise StopError("crashed", "the optimiser made invalid IR", str(error)) from None


def optimise_with_legacy_passes(module: Any, machine: Any, passes: int | str) -> None:
    """A pipeline is here the names of a pass manager's methods."""
    with (
        llvm.create_pass_manager_builder() as builder,
        llvm.create_function_pass_manager(module) as early,
        llvm.create_module_pass_manager() as main,
    ):
        for manager in (early, main) if machine else ():
            machine.add_analysis_passes(manager)
        if isinstance(passes, str):
            for method in ("type_based_alias_analysis", *passes.split(",")):
                getattr(main, f"add_{method}_pass")(*[225] * (method == "function_inlining"))
        else:
            builder.opt_level = passes
            builder.loop_vectorize = builder.slp_vectorize = True
            if passes:
                builder.inlining_threshold = 250 if passes == 3 else 225
            builder.populate(early)
            builder.populate(main)
        early.initialize()
        for function in module.functions:
            early.run(function)
        early.finalize()
        main.run(module)


@functools.cache
def machine_of(triple: str, cpu: str) -> Any:
    """As in `opt`, a module that names no machine that LLVM has is optimised without knowing any costs."""
    if triple == llvm.get_default_triple():
        return target_machine(cpu, 2)
    llvm.initialize_all_targets()
    try:
        target = llvm.Target.from_triple(triple)
    except RuntimeError:
        return None
    name = (llvm.get_host_cpu_name() if cpu == "host" else cpu) if triple.startswith("x86_64") else ""
    return target.create_target_machine(cpu=name, codemodel="default")


def optimised_text(request: dict[str, Any]) -> str:
    """Empty if the passes change nothing."""
    require_runnable(request)
    initialise()
    with ExitStack() as cleanup:
        module = parse(request["program"], None, cleanup)
        before = str(module)
        if request["passes"] is not None:
            optimise(module, machine_of(module.triple, request["cpu"]), request["passes"])
        return "" if (after := str(module)) == before else after


def expose_structors(module: Any) -> dict[str, int]:
    """Makes plain globals of the lists of constructors and destructors that are left. Gives their lengths."""
    lengths = {}
    for variable in module.global_variables:
        if variable.name in ("llvm.global_ctors", "llvm.global_dtors"):
            variable.name, variable.linkage = variable.name.replace("llvm", "difftest"), "external"
            lengths[variable.name] = int(re.findall(r"\[(\d+) x", str(variable))[0])
    return lengths


def require_runnable(request: dict[str, Any]) -> None:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise StopError("unsupported", "a machine other than x86-64 Linux", "")
    if request["oldest_llvm"] > LLVM_MAJOR:
        raise StopError("unsupported", "IR that is newer than this release", "")


def compile_program(request: dict[str, Any]) -> tuple[bytes, dict[str, int]]:
    require_runnable(request)
    return compile_text(request["program"], request["cpu"], request["passes"], request["codegen"])


@functools.lru_cache(maxsize=4)  # one program may come with many worlds in a row, or for a screen
def compile_text(text: str, cpu: str, passes: int | str | None, codegen: int) -> tuple[bytes, dict[str, int]]:
    machine = target_machine(cpu, codegen)
    with ExitStack() as cleanup:
        module = parse(text, machine, cleanup)
        if passes is not None:
            optimise(module, machine, passes)
        structors = expose_structors(module)
        return machine.emit_object(module), structors


@functools.lru_cache(maxsize=256)
def compile_harness(text: str, cpu: str) -> Any:
    """Apart from the program, so nothing is inlined; for the same CPU, so both pass vectors alike."""
    machine = target_machine(cpu, 0)
    with ExitStack() as cleanup:
        return machine.emit_object(parse(text, machine, cleanup))


def half_bits(number: float) -> int:
    try:
        return int.from_bytes(struct.pack("<e", number), "little")
    except OverflowError:
        return half_bits(math.copysign(math.inf, number))


def half_value(bits: int) -> Any:
    return struct.unpack("<e", bits.to_bytes(2, "little"))[0]


@functools.cache
def runtime_routines() -> dict[str, Any]:
    """Those that an old LLVM calls in another way than today's libraries expect."""
    routines: dict[str, Any] = {}
    if LLVM_MAJOR < 20:  # it takes fp128 for `long double`
        libm = ctypes.CDLL("libm.so.6")
        routines |= {f"{name}l": libm[f"{name}f128"] for name in MATH_ROUTINES}
    if LLVM_MAJOR < 15:  # it passes a half in an integer register
        routines["__gnu_h2f_ieee"] = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_uint16)(half_value)
        routines["__gnu_f2h_ieee"] = ctypes.CFUNCTYPE(ctypes.c_uint16, ctypes.c_float)(half_bits)
        routines["__truncdfhf2"] = ctypes.CFUNCTYPE(ctypes.c_uint16, ctypes.c_double)(half_bits)
    return routines


def respace(value: int, lanes: int, bits: int, old_stride: int, new_stride: int) -> int:
    mask = (1 << bits) - 1
    return sum((value >> lane * old_stride & mask) << lane * new_stride for lane in range(lanes))


def in_order(data: bytes, lane_bytes: int, order: str) -> bytes:
    """From little-endian lanes to those of that byte order, or back."""
    if order == "little":
        return data
    return b"".join(data[at : at + lane_bytes][::-1] for at in range(0, len(data), lane_bytes))


def pack(values: Iterable[int], layout: Layout, order: str = "little") -> bytes:
    parts = []
    for value, (lanes, bits, size) in zip(values, layout, strict=True):
        is_tight = lanes == 1 or bits == 8 * size
        spread = value & (1 << lanes * bits) - 1 if is_tight else respace(value, lanes, bits, bits, 8 * size)
        parts.append(in_order(spread.to_bytes(lanes * size, "little"), size, order))
    return b"".join(parts)


def size_of(layout: Layout) -> int:
    return sum(lanes * size for lanes, _, size in layout)


def unpack(data: bytes, layout: Layout, order: str = "little") -> list[int]:
    values, end = [], 0
    for lanes, bits, size in layout:
        start, end = end, end + lanes * size
        value = int.from_bytes(in_order(data[start:end], size, order), "little")
        values.append(value if bits == 8 * size else respace(value, lanes, bits, 8 * size, bits))
    return values


def nonzero_chunks(data: bytes) -> dict[int, bytes]:
    zeros = bytes(CHUNK_BYTES)
    return {
        at: chunk
        for at in range(0, len(data), CHUNK_BYTES)
        if not zeros.startswith(chunk := data[at : at + CHUNK_BYTES])
    }


class Instance:
    """The linked program, and the world outside it."""

    def __init__(self, request: dict[str, Any], cleanup: ExitStack) -> None:
        self.request = request
        self.host_calls: list[tuple[str, list[int]]] = []
        self.values_handed = 0
        self.exit_handlers: list[tuple[int, int | None]] = []  # each with its argument
        self.snapshots: dict[str, tuple[bytes, dict[int, bytes]]] = {}
        self.send: Send = print
        self.read_output: Callable[[], bytes] = bytes
        self.hooks = runtime_routines() | {
            "difftest.host": Thunk(self.on_host_call),
            "exit": ctypes.CFUNCTYPE(None, ctypes.c_uint32)(self.on_exit),
            "_exit": ctypes.CFUNCTYPE(None, ctypes.c_uint32)(self.on_quick_exit),
            "_Exit": ctypes.CFUNCTYPE(None, ctypes.c_uint32)(self.on_quick_exit),
            "abort": Procedure(self.on_abort),
            "__assert_fail": Procedure(self.on_abort),
            "difftest.atexit": Registrar(lambda handler, _: self.on_atexit(handler, None)),
            "difftest.__cxa_atexit": Registrar(self.on_atexit),
        }
        code, self.structor_counts = compile_program(request)
        self.symbols = self.link(code, cleanup)

    def link(self, code: bytes, cleanup: ExitStack) -> Any:
        request = self.request
        if LLVM_MAJOR < 15 and re.search(rb"__(extendhftf|trunctfhf)2", code):
            raise StopError("unsupported", "a conversion between half and fp128", "")
        library = llvm.JITLibraryBuilder().add_object_img(code).add_current_process()
        for text in filter(None, (request["harness"], request["world"])):
            library.add_object_img(compile_harness(text, request["cpu"]))
        for name, hook in self.hooks.items():
            library.import_symbol(name, ctypes.cast(hook, ctypes.c_void_p).value)
        entries = [symbol for entry in request["functions"].values() for symbol in entry[:2]]
        for name in (*entries, *(symbol for symbol, _ in request["globals"].values()), *self.structor_counts):
            library.export_symbol(name)
        jit = cleanup.enter_context(llvm.create_lljit_compiler(suppress_errors=True))
        try:
            return cleanup.enter_context(library.link(jit, "case"))
        except RuntimeError as error:
            raise StopError("unsupported", "an unresolved symbol", str(error)) from None

    def structors(self, name: str) -> list[int]:
        """Their addresses, by rising priority."""
        count = self.structor_counts.get(name)
        rows = struct.iter_unpack("IPP", ctypes.string_at(self.symbols[name], 24 * count)) if count else ()
        return [function for _, function, _ in sorted(rows, key=lambda row: row[0]) if function]

    def steps(self) -> Iterator[Reply]:
        self.exit_handlers = [(destructor, None) for destructor in self.structors("difftest.global_dtors")]
        for constructor in self.structors("difftest.global_ctors"):
            Procedure(constructor)()
        yield {"status": "returned", **self.state()}
        for name, args in self.request["calls"]:
            function, thunk, params, results = self.request["functions"][name]
            buffer = ctypes.create_string_buffer(size_of(results))
            Thunk(self.symbols[thunk])(self.symbols[function], pack(args, params), buffer)
            yield {"status": "returned", "values": unpack(buffer.raw, results), **self.state()}

    def state(self) -> Reply:
        for name, (symbol, size) in self.request["globals"].items():
            data = ctypes.string_at(self.symbols[symbol], size)
            if name not in self.snapshots or self.snapshots[name][0] != data:
                self.snapshots[name] = data, nonzero_chunks(data)
        memories = {name: (len(data), chunks) for name, (data, chunks) in self.snapshots.items()}
        host_calls, self.host_calls = self.host_calls, []
        return {"memories": memories, "host_calls": host_calls, "output": self.read_output()}

    def on_host_call(self, index: int | None, args: int, buffer: int) -> None:
        name, params, results, are_null = self.request["hosts"][index or 0]
        self.host_calls.append((name, unpack(ctypes.string_at(args, size_of(params)), params)))
        table, first = self.request["host_values"], self.values_handed
        self.values_handed += len(results)
        values = [0 if is_null else table[(first + at) % len(table)] for at, is_null in enumerate(are_null)]
        data = pack(values, results)
        ctypes.memmove(buffer, data, len(data))

    def on_atexit(self, handler: int, argument: int | None) -> int:
        self.exit_handlers.append((handler, argument))
        return 0

    def on_exit(self, status: int) -> None:
        while self.exit_handlers:
            handler, argument = self.exit_handlers.pop()
            Handler(handler)(argument)
        self.on_quick_exit(status)

    def on_quick_exit(self, status: int) -> None:
        self.end({"status": "exited", "values": [status], **self.state()})

    def on_abort(self) -> None:
        self.end({"status": "trapped", "trap": "abort", **self.state()})

    def on_illegal_instruction(self, number: int, details: int, context: int) -> None:
        address = ctypes.c_uint64.from_address(details + 16).value  # siginfo_t's si_addr
        if ctypes.string_at(address, 3).startswith(TRAP_INSTRUCTIONS):
            self.end({"status": "trapped", "trap": "abort"})  # no state: LLVM may drop stores before a trap
        die_of(number)

    def end(self, reply: Reply) -> NoReturn:
        self.send(reply)
        os._exit(0)

    def run_as_process(self, send: Send) -> None:
        """Takes over this process's standard streams, and ends it if the program ends."""
        self.send = send
        handler = Thunk(self.on_illegal_instruction)
        set_handler(signal.SIGILL, ctypes.cast(handler, ctypes.c_void_p).value or 0, SA_SIGINFO)
        with tempfile.NamedTemporaryFile(buffering=0, delete=False) as output:
            os.dup2(os.open(output.name, os.O_WRONLY), 1)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.unlink(output.name)  # noqa: PTH108

            def read_output() -> bytes:
                LIBC.fflush(None)
                return output.read()

            self.read_output = read_output
            for reply in self.steps():
                send(reply)


def set_handler(number: int, address: int, flags: int) -> None:
    """With Linux's struct sigaction on x86-64: the handler, an empty mask, and the flags."""
    LIBC.sigaction(number, struct.pack("P128xi12x", address, flags), None)


def die_of(number: int) -> None:
    LIBC.signal(number, None)  # the default action
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
    signal.raise_signal(number)


def in_fork(work: Callable[[Send], None]) -> Iterator[Reply]:
    """What `work` sends from a copy of this process. If the copy crashes, this process ends the same way."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    seconds = signal.getitimer(signal.ITIMER_PROF)[0] or CHILD_CPU_SECONDS
    child = os.fork()
    if not child:
        try:
            receiver.close()
            signal.setitimer(signal.ITIMER_PROF, seconds)
            work(sender.send)
        except Exception:
            sender.send(traceback.format_exc())
        finally:
            os._exit(0)
    sender.close()
    with receiver, suppress(EOFError):
        while isinstance(reply := receiver.recv(), dict):
            yield reply
        raise RuntimeError(reply)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status < 0:
        die_of(-status)
    if status:
        os._exit(status)


def run(request: dict[str, Any]) -> Iterator[Reply]:
    if "describe" in request:
        yield {"version": ".".join(map(str, llvm.llvm_version_info)), "host": llvm.get_host_cpu_name()}
        return
    with ExitStack() as cleanup:
        try:
            if request["codegen"] is None:
                yield {"status": "returned", "text": optimised_text(request)}
                return
            if request["compile_only"]:
                compile_program(request)
                yield {"status": "returned"}
                return
            instance = Instance(request, cleanup)
        except StopError as stop:
            yield dict(zip(("status", "reason", "detail"), stop.args, strict=True))
            return
        yield {"status": "returned"}
        yield from in_fork(instance.run_as_process) if request["own_process"] else instance.steps()
