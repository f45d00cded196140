"""Compiles a case for any target, with llvmlite or with `llc`, then links and runs it."""

import functools
import os
import re
import resource
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any, NamedTuple

from difftest.oracles.backends.runners import (
    CASES_PER_RUNNER,
    RUNNER,
    LinkError,
    Ran,
    Runner,
    content_of,
    link,
    run_wasm,
    scratch_file,
)
from difftest.oracles.backends.transcript import ENTRY, player_text, replies_in
from difftest.oracles.llvmlite.driver import Reply, StopError, die_of, initialise, llvm, optimise, parse

DEFAULT_SECONDS = 60
MOST_RUNNERS = 6
STRUCTORS = re.compile(r"(?m)^@llvm\.global_(ctors|dtors) = (.*)")
PROBE = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
RUNNERS: dict[tuple[str, ...], Runner] = {}  # by command, the latest to be used last


class Job(NamedTuple):
    """What `llc` would be told."""

    llc: str  # its path; "" for llvmlite
    triple: str
    cpu: str
    features: str
    level: int
    relocation: str
    filetype: str
    flags: tuple[str, ...]


def job_of(request: dict[str, Any], *, is_ours: bool = False) -> Job:
    """Our own code is for the same CPU, so that it passes vectors alike, and takes the plainest way."""
    level, flags = (0, request["plain_flags"]) if is_ours else (request["codegen"], request["flags"])
    shared = {key: request[key] for key in ("llc", "triple", "cpu", "features", "relocation", "filetype")}
    return Job(**shared, level=level, flags=tuple(flags))


@functools.lru_cache(maxsize=1)
def set_flags(flags: tuple[str, ...]) -> None:
    """They hold for the whole process, so each job gives every flag that any job of its target gives."""
    for flag in flags:
        llvm.set_option("difftest", flag)


@functools.lru_cache(maxsize=48)
def machine_for(job: Job) -> Any:
    """One remembers the selector that it last had, so other flags get another."""
    try:
        target = llvm.Target.from_triple(job.triple)
    except RuntimeError as error:
        raise StopError("unsupported", "a target that this build of LLVM lacks", str(error)) from None
    return target.create_target_machine(job.cpu, job.features, job.level, job.relocation, "default")


def as_array_for_loader(structors: re.Match[str]) -> str:
    """llvmlite would put a list of constructors in `.ctors`, which no loader reads any more."""
    rows = sorted(re.findall(r"i32 (\d+), (ptr @[^,]+),", structors[2]), key=lambda row: int(row[0]))
    section = ".init_array" if structors[1] == "ctors" else ".fini_array"
    array = f"[{len(rows)} x ptr] [{', '.join(function for _, function in rows)}]"
    return f'@difftest.{structors[1]} = global {array}, section "{section}"'


@functools.lru_cache(maxsize=32)
def compiled(text: str, job: Job, passes: int | str | None = None) -> bytes:
    if job.llc:
        return compiled_by_llc(text, job)
    set_flags(job.flags)
    if job.triple.startswith("spirv"):  # its machine keeps pointers into the last module, which is freed
        machine_for.cache_clear()
    machine = machine_for(job)
    with ExitStack() as cleanup:
        module = parse(text, machine, cleanup)
        if passes is not None:
            optimise(module, machine, passes)
        if "linux" in job.triple and STRUCTORS.search(text):
            module = parse(STRUCTORS.sub(as_array_for_loader, str(module)), machine, cleanup)
        return bytes(
            machine.emit_object(module) if job.filetype == "obj" else machine.emit_assembly(module).encode()
        )


def seconds_left() -> float:
    return signal.getitimer(signal.ITIMER_PROF)[0] or DEFAULT_SECONDS


def run_llc(text: str, job: Job, output: IO[bytes]) -> int:
    words = [
        job.llc,
        f"-mtriple={job.triple}",
        f"-mcpu={job.cpu}",
        f"-mattr={job.features}",
        f"-O{job.level}",
    ]
    words += [f"-filetype={job.filetype}", *job.flags, *["-relocation-model=pic"] * (job.relocation == "pic")]
    environment, seconds = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}, round(seconds_left())
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=output, env=environment) as llc:
        if hasattr(resource, "prlimit"):
            resource.prlimit(llc.pid, resource.RLIMIT_CPU, (seconds, seconds + 10))
        llc.communicate(text.encode())
    return llc.returncode


def compiled_by_llc(text: str, job: Job) -> bytes:
    """If it fails, this process ends in the same way, as it would with llvmlite."""
    with scratch_file() as output:
        status = run_llc(text, job, output)
        if status < 0:
            die_of(-status)
        if status:
            os._exit(status)
        return content_of(output)


def complaints(job: Job) -> str:
    """LLVM only warns of a CPU or a feature that it does not know."""
    with tempfile.TemporaryFile() as messages, scratch_file() as output:
        usual = os.dup(2)
        os.dup2(messages.fileno(), 2)
        try:
            run_llc(PROBE, job, output) if job.llc else compiled(PROBE, job)
        except StopError as stop:
            return str(stop.args[2])
        finally:
            os.dup2(usual, 2)
            os.close(usual)
        return content_of(messages).decode(errors="replace")


def runner_for(request: dict[str, Any]) -> Runner:
    command = tuple(request["runner"])
    runner = RUNNERS.pop(command, None)
    if runner and runner.cases >= CASES_PER_RUNNER:
        runner.close()
    elif runner:
        return RUNNERS.setdefault(command, runner)
    if len(RUNNERS) >= MOST_RUNNERS:
        RUNNERS.pop(next(iter(RUNNERS))).close()
    job = job_of(request | request["plainest_cpu"], is_ours=True)
    with scratch_file() as program:
        text = RUNNER.replace("size_t", f"i{request['pointer_bits']}")
        initialise()  # which raises the limit on the stack, for a runner with no emulator
        link(request["link_program"], [compiled(text, job)], program)
        return RUNNERS.setdefault(command, Runner(command, program, ENTRY, request["byte_order"]))


def linked_and_run(request: dict[str, Any], code: bytes) -> Ran:
    job = job_of(request, is_ours=True)
    objects = [code, *(compiled(it, job) for it in (player_text(request), request["world"]) if it)]
    if not request["triple"].startswith("wasm"):
        runner = runner_for(request)
        link(request["link"], objects, runner.library)
        return runner.run(seconds_left())
    with scratch_file() as module:
        link(request["link"], objects, module)
        try:
            return run_wasm(content_of(module), ENTRY, "".join(request["runner"]), seconds_left() / 2)
        except ValueError as error:
            raise StopError("crashed", "the module is invalid", str(error)) from None


def ending_of(ran: Ran, request: dict[str, Any]) -> Reply:
    """Of the step that the transcript lacks."""
    if ran.ending in ("SIGILL", "SIGTRAP", "unreachable") and request["may_trap"]:
        return {"status": "trapped", "trap": "abort"}  # no state: LLVM may drop stores before a trap
    if ran.ending == "SIGXCPU":
        return {"status": "hung", "reason": "time limit"}
    if ran.ending in ("SIGXFSZ", "SIGKILL", "stack", "the runner ended"):
        return {"status": "exhausted", "reason": ran.ending, "detail": ran.message}
    if any(word in ran.message for word in ("Assertion", "ERROR:", "QEMU internal", "qemu: fatal", "TCG")):
        return {"status": "unsupported", "reason": "a crash of the emulator", "detail": ran.message}
    detail = "" if "uncaught target signal" in ran.message else ran.message
    return {"status": "crashed", "reason": ran.ending or "no result", "detail": detail}


def steps_of(request: dict[str, Any]) -> Iterator[Reply]:
    code = compiled(request["program"], job_of(request), request["passes"])
    yield {"status": "returned"}
    if request["compile_only"]:
        return
    try:
        ran = linked_and_run(request, code)
    except LinkError as error:
        reason = (
            "an unresolved symbol" if "undefined symbol" in str(error) else "an object that does not link"
        )
        raise StopError("unsupported", reason, str(error)) from None
    replies = list(replies_in(ran.transcript, request))
    yield from replies
    if len(replies) <= len(request["calls"]) and all(it["status"] == "returned" for it in replies):
        yield ending_of(ran, request)


def run(request: dict[str, Any]) -> Iterator[Reply]:
    if "probe" in request:
        yield {"complaints": complaints(job_of(request))}
        return
    if "assembly" in request:
        code = compiled(request["program"], job_of(request | {"filetype": "asm"}), request["passes"])
        yield {"assembly": code.decode(errors="replace")}
        return
    try:
        yield from steps_of(request)
    except StopError as stop:
        yield dict(zip(("status", "reason", "detail"), stop.args, strict=True))
