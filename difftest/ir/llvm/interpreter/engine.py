"""Running a module's functions from outside."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from difftest.ir.libc.runtime import Runner, result_of
from difftest.ir.llvm.instructions import Instruction
from difftest.ir.llvm.interpreter.data import Datum, Operation, exported, imported
from difftest.ir.llvm.interpreter.preparation import Observer, Program
from difftest.ir.llvm.interpreter.process import Process
from difftest.ir.llvm.module import CONSTRUCTORS, DESTRUCTORS, Function, Module
from difftest.ir.llvm.types import I32, PTR, VOID, IntType
from difftest.ir.llvm.verifier import place_of
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Exit, Stop, Undefined
from difftest.model.errors import InvalidError, UnsupportedError, UsageError
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.model.outcomes import Result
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
    ) -> None:
        self._module, self._limits = module, limits
        memory = Memory(limits.memory_bytes, concrete=concrete, target=module.target)
        self._process: Process = Process(memory, limits, write, externals or {})
        self._program = Program(self._process, module, observer)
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
    def reached(self) -> Sequence[Instruction]:
        """The instructions of each straight run of code that has been entered."""
        return self._program.reached

    def address_of(self, name: str) -> Pointer:
        symbol = self._module.globals.get(name) or self._module.functions.get(name)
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
        given = iter(args)

        def call() -> list[Value]:
            values = [imported(arg.type, given) for arg in function.args]
            return exported(self._call(function, values), function.result)

        return self._attempt(call)

    def run_constructors(self) -> Result:
        return self._attempt(partial(self._run_list, CONSTRUCTORS))

    def run_destructors(self) -> Result:
        """Runs the handlers that `atexit` was given, and then the static destructors."""
        return self._attempt(self._shut_down)

    def run_main(self, argv: Sequence[str] = ("main",)) -> Result:
        """Runs the whole of a C program, from its constructors to its destructors."""
        main = self._module.functions.get("main")
        if main is None or main.is_declaration:
            raise InvalidError("the program does not define @main")
        params = [arg.type for arg in main.args]
        if params != [I32, PTR, PTR][: len(params)] or not (
            main.result is VOID or isinstance(main.result, IntType)
        ):
            raise InvalidError(f"main cannot have the type {main.signature}")

        def run() -> None:
            self._run_list(CONSTRUCTORS)
            args = [len(argv), self._process.string_table(argv), self._process.string_table([])]
            status = self._call(main, args[: len(params)])
            raise Exit(0 if main.result is VOID else self.memory.decide(status, "exit with"))

        return self._attempt(run)

    def _call(self, function: Function, args: Sequence[Datum]) -> Datum:
        return self._process.run(partial(self._program.enter, function, args))

    def _call_handler(self, pointer: Scalar, args: Sequence[Scalar] = ()) -> None:
        handler = self.memory.function_at(pointer)
        if isinstance(handler, Function) and handler.is_declaration:
            raise UnsupportedError("external function as a handler", f"@{handler.name}")
        if not isinstance(handler, Function) or [arg.type for arg in handler.args] not in (
            [],
            [PTR] * len(args),
        ):
            raise Undefined("call with the wrong type")
        self._call(handler, args[: len(handler.args)])

    def _run_list(self, name: str) -> None:
        """Constructors run from the lowest priority up, and destructors the other way."""
        variable = self._module.globals.get(name)
        flat = self._program.symbols.value(variable.initializer) if variable and variable.initializer else ()
        entries = [
            (self.memory.decide(flat[at], "priority of"), flat[at + 1]) for at in range(0, len(flat), 3)
        ]
        entries.sort(key=lambda entry: entry[0])
        for _, pointer in entries if name == CONSTRUCTORS else reversed(entries):
            if pointer != 0:
                self._call_handler(pointer)

    def _call_destructors(self) -> None:
        self._run_list(DESTRUCTORS)

    def _regions(self) -> dict[str, Region]:
        return self._program.symbols.regions()

    def _place(self) -> str:
        return place_of(*self._process.stopped_at) if self._process.stopped_at else ""

    def _attempt(self, action: Callable[[], Sequence[Value] | None]) -> Result:
        return self._failure or super()._attempt(action)
