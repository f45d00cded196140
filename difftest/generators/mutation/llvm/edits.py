"""Edits of one LLVM instruction, beyond those that both SSA IRs have."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from difftest.generators.mutation.llvm.operands import available_at, converted
from difftest.generators.mutation.llvm.repair import fixed_operands
from difftest.generators.mutation.ssa import OFTEN_UNDEFINED, SsaMutation
from difftest.ir import llvm
from difftest.ir.llvm import INTRINSICS, Function, Instruction, Module, Type, Value, opcodes
from difftest.ir.llvm.features import UNGENERATED_FEATURES
from difftest.ir.llvm.module import called_intrinsic

_KEEPS_ITS_FLAGS = ("cmpxchg", "alloca")
_TAKES_FAST_MATH = ("call", "phi", "select")  # if its result is a float
_UNIFORM = [
    it
    for it in INTRINSICS.values()
    if it.params and {*it.params, it.result} == {"T"} and it.feature not in UNGENERATED_FEATURES
]
_STAYS = (llvm.Phi, llvm.LandingPad, llvm.Terminator)
_ACCESSED = (
    *(llvm.I8, llvm.I16, llvm.I32, llvm.I64, llvm.I1, llvm.IntType(24), llvm.I128, llvm.FLOAT, llvm.DOUBLE),
    *(llvm.VectorType(lane, count) for lane in (llvm.I8, llvm.I16, llvm.I32) for count in (2, 4)),
)
_DISTANCES = (1, 2, 3, 4, 8, 16, -1, -4, -8)


class LlvmMutation(SsaMutation[Module]):
    it: Instruction

    def further_edits(self) -> list[tuple[Callable[[], bool], int]]:
        edits = [(self.other_operand, 3), (self.move, 2), (self.further_use, 1), (self.freeze, 1)]
        if isinstance(self.it, llvm.Phi):
            edits += [(self.incoming_value, 6)]
        if isinstance(self.it, llvm.Switch):
            edits += [(self.other_case, 6)]
        if isinstance(self.it, llvm.MemoryAccess | llvm.Call) and self.pointers:
            edits += [(self.offset, 3), (self.further_access, 4), (self.move, 2), (self.repeat_or_drop, 2)]
        if isinstance(self.it, llvm.Load | llvm.Store):
            edits += [(self.accessed_type, 4), (self.lower_alignment, 1)]
        if isinstance(self.it, llvm.GetElementPtr) and len(self.it.indices) == 1:
            edits += [(self.stride, 3)]
        return edits

    def fixed_operands(self) -> Collection[int]:
        return fixed_operands(self.editor.module, self.it)

    @cached_property
    def function(self) -> Function:
        return next(it for it in self.editor.module.functions.values() if self.block in it.blocks)

    @cached_property
    def pointers(self) -> list[int]:
        operands = enumerate(self.it.operands)
        return [at for at, it in operands if isinstance(it.type, llvm.PointerType) and at not in self.fixed]

    def known(self) -> list[Value]:
        return available_at(self.function, self.block, self.it)

    def insert(self, *new: Instruction, after: bool = False) -> bool:
        """Beside the instruction, if that place is free to take them."""
        at = self.position() + after
        following = self.block.instructions[at : at + 1]
        if not following or isinstance(following[0], llvm.Phi | llvm.LandingPad):
            return False
        self.block.instructions[at:at] = new
        return True

    def other_operand(self) -> bool:
        """Of any type, and from any block above."""
        free = [at for at in range(len(self.it.operands)) if at not in self.fixed]
        if not free or isinstance(self.it, llvm.Phi):
            return False
        old = self.it.operands[at := self.choices.pick(free)]
        variables = self.editor.module.globals.values()
        known = [*self.known(), *(it for it in variables if not it.name.startswith("llvm."))]
        new = self.draws.other((it for it in known if it.type is old.type), old)
        self.it.operands[at] = new or old
        return bool(new)

    def incoming_value(self) -> bool:
        assert isinstance(self.it, llvm.Phi)
        if not self.it.blocks:
            return False
        source = self.it.blocks[at := self.choices.below(len(self.it.blocks))]
        known = available_at(self.function, source, source.terminator)
        new = self.draws.other((it for it in known if it.type is self.it.type), self.it.operands[at])
        if shape := self.view.shape(self.it.type):
            new = self.choices.pick([llvm.from_bits(self.it.type, self.draws.pool.draw(shape)), new, new])
        self.it.operands[at] = new or self.it.operands[at]
        return bool(new)

    def other_case(self) -> bool:
        switch = self.it
        assert isinstance(switch, llvm.Switch)
        if not switch.keys:
            return False
        keys, at = list(switch.keys), self.choices.below(len(switch.keys))
        key = self.draws.other_bits(switch.value.type.shape, keys[at])
        if key in keys or self.choices.chance(0.4):
            targets, other = switch.successors, self.choices.below(len(switch.successors))
            targets[at + 1], targets[other] = targets[other], targets[at + 1]
        else:
            switch.keys = (*keys[:at], key, *keys[at + 1 :])
        return True

    def move(self) -> bool:
        """Within its block, as far as its operands and users let it."""
        body, at = self.block.instructions, self.position()
        if isinstance(self.it, _STAYS):
            return False
        low, high = at, at
        while low and not isinstance(body[low - 1], _STAYS) and body[low - 1] not in self.it.operands:
            low -= 1
        while not isinstance(body[high + 1], _STAYS) and self.it not in body[high + 1].operands:
            high += 1
        place = self.draws.other(range(low, high + 1), at)
        if place is not None:
            body.insert(place, body.pop(at))
        return place is not None

    def repeat_or_drop(self) -> bool:
        if isinstance(self.it, _STAYS) or getattr(self.it, "tail", "") == "musttail":
            return False
        body = self.block.instructions
        if self.it.type is llvm.VOID and self.choices.chance(0.5):
            body.remove(self.it)
        else:
            body.insert(self.choices.between(self.position() + 1, len(body) - 1), self.it.copy())
        return True

    def further_use(self) -> bool:
        """Many rewrites ask whether a value has one use. This also lets the value be seen."""
        return bool(self.it.type.bits) and self._show(self.it)

    def _show(self, value: Value, *before: Instruction) -> bool:
        if not self.draws.allows("store"):
            return False
        module = self.editor.module
        seen = module.add_global(module.unused_name("seen"), llvm.zero(value.type))
        if not (is_made := self.insert(*before, llvm.Store(value, seen, seen.align), after=True)):
            del module.globals[seen.name]
        return is_made

    def freeze(self) -> bool:
        if not self.numbers or not self.draws.allows("freeze", "freeze"):
            return False
        at = self.choices.pick(self.numbers)
        return self._route_through(at, llvm.Unary("freeze", self.it.operands[at]))

    def _route_through(self, at: int, *new: Instruction) -> bool:
        if is_made := self.insert(*new):
            self.it.operands[at] = new[-1]
        return is_made

    def offset(self) -> bool:
        at, distance = self.choices.pick(self.pointers), self.choices.pick(_DISTANCES)
        if isinstance(self.it, llvm.MemoryAccess) and not self.it.ordering:
            self.it.align = min(self.it.align, distance & -distance)
        moved = llvm.GetElementPtr(llvm.I8, self.it.operands[at], [llvm.const(llvm.I64, distance)])
        return self._route_through(at, moved)

    def further_access(self) -> bool:
        """To its own memory or to another pointer's, between it and whatever a pass would pair it with."""
        pointer = self.it.operands[self.choices.pick(self.pointers)]
        others = [it for it in self.known() if it.type is pointer.type]
        pointer = self.choices.pick([pointer, self.draws.other(others) or pointer])
        own = self.it.accessed if isinstance(self.it, llvm.MemoryAccess) else llvm.I8
        type = self.choices.pick([own if self.view.shape(own) else llvm.I8, self._accessed_type()])
        if self.choices.chance(0.4):
            load = llvm.Load(type, pointer, 1)
            return self._show(load, load)
        value = self.draws.other(it for it in self.known() if it.type is type)
        value = value or llvm.from_bits(type, self.draws.pool.draw(type.shape))
        return self.insert(llvm.Store(value, pointer, 1), after=self.choices.chance(0.6))

    def _accessed_type(self) -> Type:
        return self.choices.pick(_ACCESSED[: self.choices.pick((4, len(_ACCESSED)))])

    def accessed_type(self) -> bool:
        it, type = self.it, self._accessed_type()
        assert isinstance(it, llvm.Load | llvm.Store)
        if it.ordering:
            return False
        if isinstance(it, llvm.Store):
            casts = converted(it.value, type, self.choices)
            return bool(casts) and self._route_through(1, *casts or ())
        load = llvm.Load(type, it.pointer, it.align, it.flags)
        if casts := converted(load, it.type, self.choices):
            self.block.instructions[self.position() : self.position() + 1] = [load, *casts]
            llvm.replace_uses(self.function, {it: casts[-1]})
        return bool(casts)

    def lower_alignment(self) -> bool:
        assert isinstance(self.it, llvm.MemoryAccess)
        if self.it.ordering or self.it.align == 1:
            return False
        self.it.align = self.choices.pick((1, self.it.align // 2))
        return True

    def stride(self) -> bool:
        assert isinstance(self.it, llvm.GetElementPtr)
        self.it.source = self.draws.other(_ACCESSED, self.it.source) or self.it.source
        return True

    def is_allowed(self, operator: str) -> bool:
        intrinsic = INTRINSICS[operator.removeprefix("llvm.")] if operator.startswith("llvm.") else None
        return self.draws.allows(operator, intrinsic.feature if intrinsic else None)

    def possible_flags(self) -> Sequence[str]:
        it = self.it
        is_fixed = it.opcode in _KEEPS_ITS_FLAGS or (it.opcode in _TAKES_FAST_MATH and not it.type.is_float)
        is_fixed = is_fixed or (it.opcode == "call" and not called_intrinsic(it))
        return () if is_fixed else opcodes.FLAGS.get(it.opcode, ())

    def operation_on(self, value: Value) -> Instruction | None:
        fitting = (it for it in _UNIFORM if it.accepts(value.type))
        intrinsic = self.draws.other(it for it in fitting if self.is_allowed(f"llvm.{it.name}"))
        group = opcodes.FLOAT_BINARY if value.type.is_float else opcodes.INTEGER_BINARY
        safe = (it for it in group if value.type.is_float or not it.endswith(OFTEN_UNDEFINED))
        new: Instruction
        if intrinsic and self.choices.chance(0.4):
            callee = self.editor.module.declare_intrinsic(intrinsic.name, value.type)
            others = [self.value_like(value) for _ in intrinsic.params[1:]]
            new = llvm.Call(callee.signature, callee, [value, *others])
        elif opcode := self.draws.other(filter(self.is_allowed, safe)):
            new = llvm.Binary(opcode, value, self.value_like(value))
        else:
            return None
        self.block.instructions.insert(self.position(), new)
        return new
