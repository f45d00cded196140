"""Running a module's functions from outside."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from difftest.ir.libc.runtime import Runner, result_of
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported, imported
from difftest.ir.llvm.interpreter.preparation import Observer, Program
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.interpreter.symbols import Symbols
from difftest.ir.llvm.module import CONSTRUCTORS, DESTRUCTORS, Function, Module
from difftest.ir.llvm.stripping import MODULE_FLAGS
from difftest.ir.llvm.types import I32, VOID, IntType, pointer_type
from difftest.ir.llvm.values import Constant, ScalarConstant
from difftest.ir.llvm.verifier import place_of
from difftest.ir.llvm.world.outside import Outside
from difftest.ir.llvm.world.pointees import Pointees
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer
from difftest.ir.machine.stops import Exit, Stop
from difftest.model.errors import InvalidError, UnsupportedError, UsageError
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import Result, Status
from difftest.model.state import Region
from difftest.model.values import Value


class ExecutionEngine(Runner):
    """One instance of a valid module. Whatever the program does, a `run_` method gives a Result.

    `externals` maps the names of declared functions to Python callables. They are given integers and
    floats as bits, and pointers as objects that `memory` reads and writes.

    `write` takes the program's output as it comes; without it, the output is in each Result's state.
    A `concrete` engine follows one legal execution where there are several. Any other keeps addresses
    open, and stops as undetermined at a branch on an open value.
    """

    def __init__(
        self,
        module: Module,
        *,
        limits: Limits = RUN_LIMITS,
        externals: Mapping[str, Operation] | None = None,
        write: Callable[[bytes], object] | None = None,
        concrete: bool = True,
        observer: Observer | None = None,
        outside: Callable[[Module, Process, Symbols, Pointees], Outside] | None = None,
        memory: Callable[..., Memory] = Memory,
    ) -> None:
        self._module, self._limits = module, limits
        made = memory(limits.memory_bytes, concrete=concrete, target=module.target)
        self._process: Process = Process(made, limits, write, externals or {})
        self._program = Program(self._process, module, observer)
        self._pointees = Pointees()
        self.outside = outside and outside(module, self._process, self._program.symbols, self._pointees)
        self._process.libc.wchar_bytes = _wchar_bytes(module) or self._process.libc.wchar_bytes
        self._failure: Result | None = None  # of setting up the globals
        try:
            self._program.symbols.initialise(module)
        except (Stop, UnsupportedError) as error:
            self._failure = result_of(error, "")

    @property
    def memory(self) -> Memory:
        return self._process.memory

    @property
    def fuel_used(self) -> int:
        return self._limits.fuel - max(self._process.fuel, 0)

    @property
    def doubted(self) -> frozenset[str]:
        """The promises that the run broke, but only as LLVM's and clang's own output does."""
        return frozenset(self._process.doubted)

    @property
    def reached(self) -> Sequence[Instruction]:
        """The instructions of each straight run of code that has been entered."""
        return self._program.reached

    def constant(self, constant: Constant) -> Datum:
        return self._program.symbols.value(constant)

    def address_of(self, name: str) -> Pointer:
        symbol = self._module.symbol(name)
        if symbol is None:
            raise UsageError(f"the module has no @{name}")
        return self._program.symbols.address(symbol)

    def run_function(self, name: str, *args: int | Pointer) -> Result:
        """Takes one argument for each scalar or vector, as bits. The function need not be public."""
        function = self._module.functions.get(name)
        if function is None or function.is_declaration:
            raise UsageError(f"the module does not define @{name}")
        wanted = sum(arg.type.leaf_count for arg in function.args)
        if len(args) != wanted:
            raise UsageError(f"@{name} takes {wanted} arguments, not {len(args)}")
        given: Iterator[Any] = iter(args)

        def call() -> list[Value]:
            make = self.outside.datum if self.outside else imported
            result = self._call(function, [make(arg.type, given) for arg in function.args])
            self._pointees.note_result(result if function.result.is_aggregate else [result])
            return exported(result, function.result)

        return self._attempt(call)

    def run_constructors(self) -> Result:
        result = self._attempt(partial(self._run_list, CONSTRUCTORS))
        if self.outside and result.status is Status.RETURNED:
            try:
                self.outside.enter()
            except (Stop, UnsupportedError) as error:
                return result_of(error, "")
        return result

    def run_destructors(self) -> Result:
        """Runs the handlers that `atexit` was given, and then the static destructors."""
        return self._attempt(self._shut_down)

    def run_main(self, argv: Sequence[str] = ("main",)) -> Result:
        """Runs the whole of a C program, from its constructors to its destructors."""
        main = self._module.functions.get("main")
        if main is None or main.is_declaration:
            raise InvalidError("the program does not define @main")
        params = [arg.type for arg in main.args]
        pointer = pointer_type(self._module.target)
        is_status = main.result is VOID or isinstance(main.result, IntType)
        if params != [I32, pointer, pointer][: len(params)] or not is_status:
            raise InvalidError(f"main cannot have the type {main.signature}")

        def run() -> None:
            self._run_list(CONSTRUCTORS)
            args = [len(argv), self._process.string_table(argv), self._process.string_table([])]
            with self._terminating():
                status = self._call(main, args[: len(params)])
            raise Exit(0 if main.result is VOID else self.memory.decide(status, "exit with"))

        return self._attempt(run)

    def discard(self) -> None:
        """Frees its prepared code at once, which costs far less than the collector does. It runs no more."""
        for segment in self._program.segments:
            del segment.steps

    def _call(self, function: Function, args: Sequence[Datum]) -> Datum:
        return self._process.run(partial(self._program.enter, function, args))

    def _run_list(self, name: str) -> None:
        """Constructors run from the lowest priority up, and destructors the other way."""
        variable = self._module.globals.get(name)
        flat = self._program.symbols.value(variable.initializer) if variable and variable.initializer else ()
        entries = [
            (self.memory.decide(flat[at], "priority of"), flat[at + 1]) for at in range(0, len(flat), 3)
        ]
        entries.sort(key=lambda entry: entry[0])
        with self._terminating():
            for _, pointer in entries if name == CONSTRUCTORS else reversed(entries):
                if pointer != 0:
                    self._process.libc.call_back(pointer, ())

    def _call_destructors(self) -> None:
        self._run_list(DESTRUCTORS)

    def _regions(self) -> dict[str, Region]:
        return {name: start.allocation.snapshot(size) for name, (start, size) in self._observed().items()}

    def _observed(self) -> dict[str, tuple[Pointer, int]]:
        return self._program.symbols.observed() | (self.outside.observed() if self.outside else {})

    def _place(self) -> str:
        return place_of(*self._process.stopped_at) if self._process.stopped_at else ""

    def _attempt(self, action: Callable[[], Sequence[Value] | None]) -> Result:
        result = self._failure or super()._attempt(action)
        if result.state is None:
            return result
        memories, observed = result.state.memories, self._observed()
        if self.outside and result.ends_run:
            # Only code that runs can see memory, and a declared function has shown what it read.
            kept = () if self.outside.has_exited else self._program.symbols.observed()
            memories = {name: memories[name] for name in kept}
        volatile = tuple(self._process.volatile_log)
        self._process.volatile_log.clear()
        insight = self._pointees.take({name: observed[name][0] for name in memories}, volatile)
        # Where addresses are plain numbers, nothing says what they point to.
        insight = replace(insight, pointees=None) if self.memory.concrete else insight
        unmade = self.outside.unmade if self.outside else frozenset()
        state = replace(result.state, memories=memories, unobserved=unmade, insight=insight)
        return replace(result, state=state)


def _wchar_bytes(module: Module) -> int:
    """0 if the module does not say."""
    flags = (flag.operands for flag in module.named_metadata.get(MODULE_FLAGS, ()))
    sizes = (flag[2] for flag in flags if len(flag) == 3 and flag[1] == "wchar_size")
    return next((size.bits for size in sizes if isinstance(size, ScalarConstant)), 0)
