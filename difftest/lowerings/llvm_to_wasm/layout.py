"""Where everything is. Addresses rise through functions, blocks, globals, the stack and the heap."""

from dataclasses import dataclass, field

from difftest.ir import llvm
from difftest.ir.graphs import strongly_connected_components
from difftest.ir.llvm.editing import constants_in
from difftest.ir.target import align_up
from difftest.lowerings.llvm_to_wasm import varargs
from difftest.model.errors import UnsupportedError
from difftest.model.limits import MEBIBYTE

STACK_ALIGN = 16
MOST_STATIC_BYTES = 1 << 30
# How far a stack of unknown depth may grow. The heap starts after it, and memory is copied after every call.
_DEEP_STACK_BYTES, _DEEP_STACK_BYTES_BELOW_A_HEAP = 8 * MEBIBYTE, MEBIBYTE
_ALLOCATORS = ("malloc", "calloc", "realloc", "aligned_alloc", "strdup", "free", "atexit", "__cxa_atexit")
_LIST_LINKAGE = "appending"  # of llvm.global_ctors and the like, which are not in memory
_ANY_FUNCTION = llvm.Function("", llvm.FunctionType(llvm.VOID))  # what an indirect call calls


@dataclass
class Frame:
    """The part of a function's stack whose size is known."""

    offsets: dict[llvm.Value, int] = field(default_factory=dict)  # of allocas, and of copied arguments
    outgoing: int = 0  # the offset of the extra arguments of variadic calls
    size: int = 0
    align: int = STACK_ALIGN
    is_dynamic: bool = False

    def reserve(self, size: int, align: int) -> int:
        offset = align_up(self.size, align)
        self.size, self.align = offset + size, max(self.align, align)
        return offset


def plan_frame(function: llvm.Function) -> Frame:
    frame = Frame()
    for arg in function.args:
        if copied := arg.attributes.byval:
            frame.offsets[arg] = frame.reserve(
                copied.default_layout.stride or 1, max(copied.default_layout.align, arg.attributes.align)
            )
    outgoing_size, outgoing_align = 0, 1
    for block in function.blocks:
        for instruction in block.instructions:
            if isinstance(instruction, llvm.Alloca):
                count = 1 if instruction.count is None else llvm.bits_of(instruction.count)
                size = None if count is None else count * instruction.allocated.default_layout.stride
                if size is None or size > _DEEP_STACK_BYTES or block is not function.entry:
                    frame.is_dynamic = True
                else:
                    frame.offsets[instruction] = frame.reserve(size or 1, instruction.align)
            elif isinstance(instruction, llvm.Call) and varargs.named_count(instruction) is not None:
                _, size, align = varargs.lay_out(varargs.extra_types(instruction))
                outgoing_size, outgoing_align = max(outgoing_size, size), max(outgoing_align, align)
    frame.outgoing = frame.reserve(outgoing_size, outgoing_align)
    frame.size = align_up(frame.size, STACK_ALIGN)
    return frame


class Layout:
    def __init__(self, module: llvm.Module) -> None:
        self.frames = {f: plan_frame(f) for f in module.functions.values() if f.blocks}
        self.addresses: dict[llvm.Constant, int] = {}
        self.table: list[llvm.Function] = []  # a function's address is its index, from 1 on
        self._callees: dict[llvm.Function, set[llvm.Function]] = {}
        taken = self._find_uses(module)
        self._place_code(taken)
        self.table_signatures = {function.signature for function in self.table}
        self._end = len(self.addresses) + len(self.table) + 1
        for variable in module.globals.values():
            if variable.linkage != _LIST_LINKAGE and (variable.initializer or variable in taken):
                self.addresses[variable] = self._reserve(
                    variable.content.default_layout.stride or 1, variable.align
                )

        main = module.functions.get("main")
        self.takes_argv = main is not None and main.is_exported and takes_argv(main)
        declared = {name for name, function in module.functions.items() if function.is_declaration}
        self.has_heap = self.takes_argv or not declared.isdisjoint(_ALLOCATORS)
        # `exit` runs handlers and destructors on top of whatever frames there are.
        self.is_stack_bounded = "exit" not in declared and self._is_stack_bounded()
        stack_bytes = sum(frame.size + frame.align - STACK_ALIGN for frame in self.frames.values())
        self.stack_start = self._reserve(stack_bytes, STACK_ALIGN)
        self.initial_bytes = self._end
        if not self.is_stack_bounded:
            self._reserve(_DEEP_STACK_BYTES_BELOW_A_HEAP if self.has_heap else _DEEP_STACK_BYTES, 1)
        self.stack_end = self._end

    def _find_uses(self, module: llvm.Module) -> dict[llvm.Constant, None]:
        """Notes who calls whom, and gives the symbols and the blocks whose addresses are taken."""
        values: list[llvm.Value] = [
            variable.initializer
            for variable in module.globals.values()
            if variable.initializer and variable.linkage != _LIST_LINKAGE
        ]
        for function in self.frames:
            callees = self._callees[function] = set()
            for instruction in function.instructions():
                operands = instruction.operands
                if isinstance(instruction, llvm.Call):
                    callee = operands[0] if isinstance(operands[0], llvm.Function) else _ANY_FUNCTION
                    operands = operands if callee is _ANY_FUNCTION else operands[1:]
                    callees.add(callee)
                values += operands
        return {
            c: None for c in constants_in(reversed(values)) if isinstance(c, llvm.Symbol | llvm.BlockAddress)
        }

    def _place_code(self, taken: dict[llvm.Constant, None]) -> None:
        for function in taken:
            if isinstance(function, llvm.Function):
                index = align_up(len(self.table) + 1, function.align or 1)
                if index > MEBIBYTE:
                    raise UnsupportedError("a function table of over a million entries")
                self.table += [function] * (index - len(self.table))
                self.addresses[function] = index
        blocks = [address for address in taken if isinstance(address, llvm.BlockAddress)]
        self.addresses.update({address: i for i, address in enumerate(blocks, len(self.table) + 1)})

    def _reserve(self, size: int, align: int) -> int:
        address = align_up(self._end, align)
        self._end = address + size
        if self._end > MOST_STATIC_BYTES:
            raise UnsupportedError("over 1 GiB of globals and stack frames")
        return address

    def _is_stack_bounded(self) -> bool:
        """Whether no function can have two frames at once, nor one of unknown size."""
        if any(frame.is_dynamic for frame in self.frames.values()):
            return False
        graph = {**self._callees, _ANY_FUNCTION: set(self.table)}
        return not any(
            function in self.frames and self.frames[function].size
            for cycle in strongly_connected_components(graph, graph.__getitem__)
            if len(cycle) > 1 or cycle[0] in graph[cycle[0]]
            for function in cycle
        )


def takes_argv(main: llvm.Function) -> bool:
    return main.signature.params[:2] == (llvm.I32, llvm.PTR)
