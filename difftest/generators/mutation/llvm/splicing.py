"""Puts a function of one program into a function of another."""

from difftest.generators.mutation.llvm.operands import available_at, converted
from difftest.generators.mutation.llvm.repair import CPU_ATTRIBUTES, Inputs, fixed_operands
from difftest.generators.mutation.mutator import Draws
from difftest.ir import llvm
from difftest.ir.llvm import Function, GlobalVariable, Module, Substitution, Value, cfg
from difftest.ir.llvm.attributes import without_attributes
from difftest.ir.llvm.editing import used_symbols
from difftest.ir.llvm.ssa.view import LlvmView
from difftest.ir.llvm.usage import types_in
from difftest.ir.llvm.world.scope import is_outside, reachable
from difftest.ir.target import Target
from difftest.model.cases import Case
from difftest.model.limits import FUZZ_LIMITS

_MOST_INSTRUCTIONS = 150
_SHARE_INLINED = 0.75


def spliced(module: Module, donor: Module, draws: Draws) -> Module | None:
    """The guest takes values that the host has, and the host uses its result in place of one of its own."""
    choices = draws.choices
    small = (it for it in donor.functions.values() if len([*it.instructions()]) <= _MOST_INSTRUCTIONS)
    chosen = draws.other(it for it in small if it.is_exported and not it.variadic)
    host = draws.other(it for it in module.functions.values() if it.is_exported)
    if not chosen or not host or not _can_merge(module, donor):
        return None
    sites = [
        (block, it)
        for block in host.blocks
        for it in block.instructions
        if not isinstance(it, llvm.Phi | llvm.LandingPad | llvm.Alloca)
    ]
    uses = [(*site, at) for site in sites for at in _numbers(module, site[1])]
    fitting = [use for use in uses if use[1].operands[use[2]].type is chosen.result]
    block, user, at = draws.other(fitting or uses) or (*choices.pick(sites), -1)
    if not (guest := _adopt(module, host, donor, chosen.name)):
        return None
    inputs, known = (
        Inputs(module, host, is_called=host in used_symbols(module)),
        available_at(host, block, user),
    )
    args: list[Value] = []
    for type in guest.signature.params:
        alike = [it for it in (*user.operands[at : at + 1], *known) if it.type is type and it not in args]
        is_reused = alike and choices.chance(0.85)
        args.append(choices.pick((alike[0], choices.pick(alike))) if is_reused else inputs.new(type))
    call = llvm.Call(guest.signature, guest, args)
    call.convention = guest.convention
    call.arg_attributes = {at: it.attributes for at, it in enumerate(guest.args) if it.attributes.types}
    new: list[llvm.Instruction] = [call]
    if at >= 0 and (casts := converted(call, user.operands[at].type, choices)) is not None:
        new += casts
        user.operands[at] = new[-1]
    position = block.instructions.index(user)
    block.instructions[position:position] = new
    is_recursive = any(guest in it.operands for it in module.instructions() if it is not call)
    if is_recursive or call.arg_attributes or not choices.chance(_SHARE_INLINED):
        return module
    view = LlvmView(Case("llvm", module), FUZZ_LIMITS)
    editor = view.editor(view)
    editor.inline(*map(editor.twin, (guest, call, host, block)))
    return _with_blocks_joined(editor.finished().program, host.name)


def _numbers(module: Module, it: llvm.Instruction) -> list[int]:
    fixed = fixed_operands(module, it)
    return [at for at, operand in enumerate(it.operands) if operand.type.bits and at not in fixed]


def _can_merge(module: Module, donor: Module) -> bool:
    named = {it.name: it for it in types_in(module) if isinstance(it, llvm.StructType) and it.name}
    theirs, target = types_in(donor), module.target
    spaces = {0, *(it.space for it in theirs if isinstance(it, llvm.PointerType))}
    return (
        not donor.aliases
        and all(named.get(it.name, it) is it for it in theirs if isinstance(it, llvm.StructType))
        and all(donor.target.pointer(space) == target.pointer(space) for space in spaces)
        and _spaces_of(donor.target) == _spaces_of(target)
    )


def _spaces_of(target: Target) -> tuple[int, ...]:
    return target.global_space, target.alloca_space, target.program_space


def _adopt(module: Module, host: Function, donor: Module, name: str) -> Function | None:
    """Copies the function with all that it needs, as local symbols for the host's CPU."""
    cpu = host.attributes - without_attributes(host.attributes, CPU_ATTRIBUTES)
    donor, shared = llvm.clone_module(donor), Substitution()
    guest = donor.functions[name]
    symbols = [
        it for it in reachable(donor, [name]) if isinstance(it, Function) or not it.name.startswith("llvm.")
    ]
    for symbol in symbols:
        own = module.symbol(symbol.name)
        if own and symbol.is_declaration and not is_outside(symbol):
            if not own.is_declaration or getattr(own, "signature", None) is not getattr(
                symbol, "signature", None
            ):
                return None
            shared.values[symbol] = own
    for symbol in (it for it in symbols if it not in shared.values):
        symbol.name, symbol.comdat = module.unused_name(symbol.name), None
        if isinstance(symbol, Function):
            module.functions[symbol.name] = symbol
            symbol.attributes = without_attributes(symbol.attributes, CPU_ATTRIBUTES) | cpu
            if symbol.blocks:
                symbol.linkage, symbol.qualifiers = "internal", frozenset()
        elif isinstance(symbol, GlobalVariable):
            module.globals[symbol.name] = symbol
    shared.apply_to_module(module)
    return guest


def _with_blocks_joined(module: Module, name: str) -> Module:
    """A pass that works within a block should see host and guest as one."""
    function = module.functions[name]
    sources = cfg.predecessors(function)
    replacements: dict[Value, Value] = {}
    for block in list(function.blocks):
        while isinstance(block.instructions and block.terminator, llvm.Br):
            (follower,) = block.successors
            if follower is block or len(sources[follower]) > 1:
                break
            replacements |= {phi: phi.operands[0] for phi in follower.phis}
            block.instructions[-1:] = follower.instructions[len(follower.phis) :]
            follower.instructions = []
            function.blocks.remove(follower)
            for phi in (phi for successor in block.successors for phi in successor.phis):
                phi.blocks[:] = [block if it is follower else it for it in phi.blocks]
    for _ in replacements:  # one may lead to another
        llvm.replace_uses(function, replacements)
    return module
