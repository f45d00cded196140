"""Blocks, branches and exceptions.

An exception travels as a trap does, with the status THREW_CODE, while a global holds its reference.
"""

from difftest.ir import llvm, wasm
from difftest.ir.llvm import I32, Block, Value, const
from difftest.lowerings.wasm_to_llvm import heap
from difftest.lowerings.wasm_to_llvm.body import Body, Frame, Join
from difftest.lowerings.wasm_to_llvm.code import internal_global
from difftest.lowerings.wasm_to_llvm.representation import REFERENCE
from difftest.lowerings.wasm_to_llvm.rules.registry import lowers
from difftest.model.outcomes import THREW_CODE, Trap


@lowers("nop")
def _nop(body: Body, node: wasm.Instr) -> None:
    pass


@lowers("unreachable")
def _unreachable(body: Body, node: wasm.Instr) -> None:
    body.br(body.exit_for(Trap.UNREACHABLE))


def _open(body: Body, node: wasm.Instr) -> Frame:
    assert isinstance(node, wasm.Block)
    end = Join(f"{node.op.name}.end", len(node.type.results), sorted(body.assigned[node.label]))
    frame = Frame(end, end, len(body.stack) - len(node.type.params), body.handler)
    body.open(node.label, frame)
    return frame


@lowers("block")
def _block(body: Body, node: wasm.Instr) -> None:
    _open(body, node)


@lowers("loop")
def _loop(body: Body, node: wasm.Instr) -> None:
    frame = _open(body, node)
    frame.target = Join("loop", len(body.stack) - frame.height, frame.end.locals)
    body.start_loop(frame.target)


@lowers("if")
def _if(body: Body, node: wasm.Instr) -> None:
    assert isinstance(node, wasm.Block)
    condition = body.truth(body.pop())
    frame, then = _open(body, node), Block("then")
    if node.arms:
        frame.next_arm = Join("else", len(node.type.params), frame.end.locals)
    body.cond_br(condition, then, body.edge_to(frame.next_arm or frame.end))
    body.place(then)


@lowers("else")
def _else(body: Body, node: wasm.Instr) -> None:
    _start_next_arm(body, body.frames[-1])


def _start_next_arm(body: Body, frame: Frame) -> None:
    body.fall_into(frame.end)
    if frame.next_arm:
        body.resume_at(frame.next_arm, frame.height)
        frame.next_arm = None


@lowers("end")
def _end(body: Body, node: wasm.Instr) -> None:
    assert isinstance(node, wasm.End)
    frame = body.frames[-1]
    if node.block.op.name == "loop":
        body.close_loop(frame.target)
    elif node.block.op.name in ("try", "try_table"):
        _start_catching(body, frame)
        for clause in node.block.args[1] if node.block.op.name == "try_table" else ():
            if body.is_reachable:
                _branch_if_caught(body, frame, clause)
        _pass_on(body, body.frames[-2].handler)
    close(body)


def close(body: Body) -> None:
    """Ends the innermost frame. Without a branch to its end, the current block simply goes on."""
    frame = body.frames.pop()
    if frame.end.edges:
        body.fall_into(frame.end)
        body.resume_at(frame.end, frame.height)


@lowers("br")
def _br(body: Body, node: wasm.Instr) -> None:
    body.br(body.edge_to_label(node.args[0]))


@lowers("br_if")
def _br_if(body: Body, node: wasm.Instr) -> None:
    condition = body.truth(body.pop())
    body.branch_if(condition, body.edge_to_label(node.args[0]))


@lowers("br_table")
def _br_table(body: Body, node: wasm.Instr) -> None:
    labels, default = node.args
    index = body.pop()
    cases = [(key, body.edge_to_label(label)) for key, label in enumerate(labels) if label is not default]
    body.switch(index, body.edge_to_label(default), cases)


@lowers("return")
def _return(body: Body, node: wasm.Instr) -> None:
    body.leave(body.peek(body.frames[0].end.arity))


def _in_flight(body: Body) -> llvm.GlobalVariable:
    return internal_global(body.module, "exception", const(REFERENCE, 0))


def _payload(body: Body, tag: int) -> heap.Record:
    source = body.instance.source
    return heap.Record.of(source.func_type(source.tags[tag].type).params)


def _raise(body: Body, exception: Value) -> None:
    body.store(exception, _in_flight(body))
    body.store(const(I32, THREW_CODE), body.status)
    body.br(body.edge_to_handler(body.handler))


@lowers("throw")
def _throw(body: Body, node: wasm.Instr) -> None:
    payload = _payload(body, node.args[0])
    _raise(body, payload.new(body, node.args[0], body.take(len(payload.fields))))


@lowers("throw_ref")
def _throw_ref(body: Body, node: wasm.Instr) -> None:
    _raise(body, body.non_null(body.pop()))


@lowers("rethrow")
def _rethrow(body: Body, node: wasm.Instr) -> None:
    caught = body.frame_of[node.args[0]].caught
    assert caught is not None
    _raise(body, caught)


@lowers("try", "try_table")
def _try(body: Body, node: wasm.Instr) -> None:
    frame = _open(body, node)
    frame.handler = frame.next_arm = Join("landing", 0, frame.end.locals)


def _start_catching(body: Body, frame: Frame) -> None:
    """Ends the code before a clause, and goes on where an exception that is not yet caught arrives."""
    is_first = frame.handler is frame.next_arm
    frame.handler = body.frames[-2].handler
    _start_next_arm(body, frame)
    if is_first and body.is_reachable:
        body.branch_if(body.icmp("ne", body.load(I32, body.status), THREW_CODE), body.exit_for(None))
        frame.caught = body.load(REFERENCE, _in_flight(body))


def _catch(body: Body, frame: Frame, tag: int | None) -> None:
    """Goes on with the payload on the stack. Any other exception goes to the frame's next arm."""
    assert frame.caught is not None
    if tag is not None:
        address, payload = heap.address_of(body, frame.caught), _payload(body, tag)
        frame.next_arm = Join("uncaught", 0, frame.end.locals)
        body.branch_if(body.icmp("ne", body.load(I32, address), tag), body.edge_to(frame.next_arm))
        body.stack += [payload.load(body, address, index) for index in range(len(payload.fields))]
    body.store(const(I32, 0), body.status)


def _branch_if_caught(body: Body, frame: Frame, clause: wasm.Catch) -> None:
    _catch(body, frame, clause.tag)
    if clause.with_ref and frame.caught:
        body.push(frame.caught)
    body.br(body.edge_to_label(clause.label))
    _start_next_arm(body, frame)


def _pass_on(body: Body, handler: Join | None) -> None:
    if body.is_reachable:
        body.br(body.edge_to_handler(handler))


@lowers("catch", "catch_all")
def _catch_arm(body: Body, node: wasm.Instr) -> None:
    frame = body.frames[-1]
    _start_catching(body, frame)
    if body.is_reachable:
        _catch(body, frame, node.args[0] if node.args else None)


@lowers("delegate")
def _delegate(body: Body, node: wasm.Instr) -> None:
    _start_next_arm(body, body.frames[-1])
    _pass_on(body, body.frame_of[node.args[0]].handler)
    close(body)
