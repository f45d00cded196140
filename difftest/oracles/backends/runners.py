"""Links objects with lld, and runs them: in a process that stays under qemu, or on wasmtime.

It is part of the driver. Its files have no names, so a crash of the compiler leaves none behind.
"""

import contextlib
import functools
import os
import resource
import signal
import socket
import subprocess
import tempfile
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

MOST_TRANSCRIPT_BYTES = 256 << 20
CASES_PER_RUNNER = 200  # its children's CPU time is counted only once it ends
GUEST_STACK_BYTES = 256 << 20
FUEL_PER_SECOND = 10**9
NOT_LOADED = 120  # the runner's exit status for a library that the loader refuses

# For each byte that it reads, a fork loads the library and calls its entry, with so many seconds of CPU time.
# The answer is that fork's status. It loads one library first, so that qemu has translated the loader.
RUNNER = r"""
@warm = private constant [10 x i8] c"libm.so.6\00"
@symbol = private constant [5 x i8] c"fmod\00"
declare size_t @read(i32, ptr, size_t)
declare size_t @write(i32, ptr, size_t)
declare i32 @fork()
declare i32 @waitpid(i32, ptr, i32)
declare i32 @setrlimit(i32, ptr)
declare ptr @dlopen(ptr, i32)
declare ptr @dlsym(ptr, ptr)
declare ptr @dlerror()
declare i32 @dprintf(i32, ptr, ...)
declare void @_exit(i32)

define i32 @main(i32 %count, ptr %words) {
start:
  %slot = alloca [2 x size_t]
  %libm = call ptr @dlopen(ptr @warm, i32 signext 2)
  %unused = call ptr @dlsym(ptr %libm, ptr @symbol)
  %line = load [3 x ptr], ptr %words
  %path = extractvalue [3 x ptr] %line, 1
  %name = extractvalue [3 x ptr] %line, 2
  br label %wait
wait:
  %got = call size_t @read(i32 signext 0, ptr %slot, size_t 1)
  %is_asked = icmp eq size_t %got, 1
  br i1 %is_asked, label %serve, label %end
serve:
  %child = call i32 @fork()
  switch i32 %child, label %answer [ i32 0, label %load  i32 -1, label %end ]
answer:
  %ended = call i32 @waitpid(i32 signext %child, ptr %slot, i32 signext 0)
  %sent = call size_t @write(i32 signext 0, ptr %slot, size_t 4)
  br label %wait
load:
  %byte = load i8, ptr %slot
  %seconds = zext i8 %byte to size_t
  %limits = insertvalue [2 x size_t] [size_t 0, size_t 256], size_t %seconds, 0
  store [2 x size_t] %limits, ptr %slot
  %limited = call i32 @setrlimit(i32 signext 0, ptr %slot)
  %library = call ptr @dlopen(ptr %path, i32 signext 2)
  %is_refused = icmp eq ptr %library, null
  br i1 %is_refused, label %refuse, label %play
refuse:
  %why = call ptr @dlerror()
  %said = call i32 (i32, ptr, ...) @dprintf(i32 signext 2, ptr %why)
  call void @_exit(i32 signext 120)
  unreachable
play:
  %entry = call ptr @dlsym(ptr %library, ptr %name)
  call void %entry()
  call void @_exit(i32 signext 0)
  unreachable
end:
  ret i32 0
}
"""


class LinkError(Exception):
    pass


class Ran(NamedTuple):
    transcript: bytes
    ending: str  # a signal's name, or as good a name for a trap; "" if it returned
    message: str


def path_of(file: IO[bytes]) -> str:
    return f"/dev/fd/{file.fileno()}"


def emptied(file: IO[bytes]) -> IO[bytes]:
    """This moves a child's position in it too."""
    file.seek(0)
    file.truncate()
    return file


def content_of(file: IO[bytes]) -> bytes:
    size = min(file.seek(0, os.SEEK_END), MOST_TRANSCRIPT_BYTES)
    file.seek(0)
    return file.read(size)


def scratch_file() -> IO[bytes]:
    return tempfile.TemporaryFile(buffering=0)


def link(command: Sequence[str], objects: Sequence[bytes], output: IO[bytes]) -> None:
    with contextlib.ExitStack() as cleanup:
        files = [cleanup.enter_context(scratch_file()) for _ in objects]
        for file, code in zip(files, objects, strict=True):
            file.write(code)
        at = command.index("{objects}")
        words = [*command[:at], *map(path_of, files), *command[at + 1 :], "--threads=1", "-o", "-"]
        descriptors = [file.fileno() for file in files]
        linked = subprocess.run(
            words, stdout=emptied(output), stderr=subprocess.PIPE, pass_fds=descriptors, check=False
        )
    if linked.returncode:
        raise LinkError(linked.stderr.decode(errors="replace"))


class Runner:
    def __init__(self, command: Sequence[str], program: IO[bytes], entry: str, byte_order: Any) -> None:
        self.library, self.transcript, self.messages = scratch_file(), scratch_file(), scratch_file()
        self.channel, theirs = socket.socketpair()
        self.byte_order, self.cases = byte_order, 0
        with theirs:
            self.process = subprocess.Popen(
                [*command, path_of(program), path_of(self.library), entry],
                stdin=theirs.fileno(),
                stdout=self.transcript,
                stderr=self.messages,
                pass_fds=[program.fileno(), self.library.fileno()],
                env={"QEMU_STACK_SIZE": str(GUEST_STACK_BYTES)},
            )
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (MOST_TRANSCRIPT_BYTES,) * 2)
        resource.prlimit(self.process.pid, resource.RLIMIT_CORE, (0, 0))

    def run(self, seconds: float) -> Ran:
        """Runs what is in `library`."""
        self.cases += 1
        emptied(self.transcript)
        answer = b""
        with contextlib.suppress(ConnectionError):
            self.channel.send(bytes([min(max(round(seconds), 1), 255)]))
            answer = self.channel.recv(4, socket.MSG_WAITALL)
        message = content_of(self.messages).decode(errors="replace").strip()
        emptied(self.messages)
        if not answer:
            self.cases = CASES_PER_RUNNER
            return Ran(b"", "the runner ended", message)
        status = os.waitstatus_to_exitcode(int.from_bytes(answer, self.byte_order))
        if status == NOT_LOADED:
            raise LinkError(message)
        ending = signal.Signals(-status).name if status < 0 else f"exit status {status}" * bool(status)
        return Ran(content_of(self.transcript), ending, message)

    def close(self) -> None:
        for each in (self.channel, self.library, self.transcript, self.messages):
            each.close()
        self.process.wait()


@functools.cache
def wasmtime_engine(target: str) -> Any:
    """Cranelift optimises nothing, so that it has the fewest chances to be the one at fault."""
    import wasmtime

    config = wasmtime.Config()
    config.cranelift_opt_level, config.parallel_compilation, config.consume_fuel = "none", False, True
    config.wasm_wide_arithmetic = True
    if target:
        config.target = target
    return wasmtime.Engine(config)


def run_wasm(code: bytes, entry: str, target: str, seconds: float) -> Ran:
    """Raises ValueError if the module is invalid."""
    import wasmtime

    engine, traps = wasmtime_engine(target), wasmtime.TrapCode
    try:
        wasmtime.Module.validate(engine, code)
    except wasmtime.WasmtimeError as error:
        raise ValueError(str(error)) from None
    with scratch_file() as transcript, wasmtime.Store(engine) as store, wasmtime.Linker(engine) as linker:
        outside, ending, message = wasmtime.WasiConfig(), "", ""
        outside.stdout_file = path_of(transcript)
        store.set_wasi(outside)
        store.set_fuel(round(seconds * FUEL_PER_SECOND / (10 if target else 1)))
        linker.define_wasi()
        exports = linker.instantiate(store, wasmtime.Module(engine, code)).exports(store)
        try:
            for name in ("__wasm_call_ctors", entry):
                function: Any = exports[name]
                function(store)
        except wasmtime.Trap as trap:
            names = {
                traps.UNREACHABLE: "unreachable",
                traps.OUT_OF_FUEL: "SIGXCPU",
                traps.STACK_OVERFLOW: "stack",
            }
            message = trap.message.strip().rpartition("\n")[2].strip()
            ending = names.get(trap.trap_code, "a trap") if trap.trap_code else "a trap"
        return Ran(content_of(transcript), ending, message)
