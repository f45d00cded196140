"""The visitor that applies the rules to the code that can run."""

from difftest.ir import wasm
from difftest.lowerings.wasm_to_llvm.body import Body
from difftest.lowerings.wasm_to_llvm.rules import RULES
from difftest.model.errors import UnsupportedError


class _Lowerer(wasm.Visitor):
    def __init__(self, body: Body) -> None:
        self._body = body
        self._around: list[tuple[wasm.Block, bool]] = []  # each open block, and whether it can be entered

    def visit_instr(self, node: wasm.Instr) -> None:
        is_live = self._around[-1][1] if isinstance(node, wasm.Arm) else self._body.is_reachable
        if isinstance(node, wasm.Block):
            self._around.append((node, is_live))
        if is_live:
            self._apply(node)

    def end_instr_seq(self, seq: wasm.InstrSeq, owner: wasm.Block | wasm.Arm | None) -> None:
        if owner is None:
            return
        block, is_live = self._around[-1]
        if owner is (block.arms[-1] if block.arms else block):
            self._around.pop()
            if is_live and owner.op.name != "delegate":
                self._apply(wasm.End(block))

    def _apply(self, node: wasm.Instr) -> None:
        if node.op.name not in RULES:
            raise UnsupportedError(node.op.name)
        RULES[node.op.name](self._body, node)


def lower_code(body: Body, code: wasm.InstrSeq) -> None:
    wasm.dfs_in_order(_Lowerer(body), code)
