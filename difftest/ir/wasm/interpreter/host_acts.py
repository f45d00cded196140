"""Host functions that fail or call back, as steps."""

import contextlib
from collections.abc import Callable, Sequence

from difftest.ir.wasm.embedder import CALLBACK, HostAct
from difftest.ir.wasm.interpreter.linking import invoke
from difftest.ir.wasm.interpreter.steps import APPLY, CALL, RETURN, SCRATCH, Prepared, Slot, Step, gather
from difftest.ir.wasm.interpreter.store import FunctionInstance, Instance, Store, Uncaught
from difftest.ir.wasm.meanings.signals import Exhausted, Trapped
from difftest.ir.wasm.types import FuncType
from difftest.model.outcomes import Trap

_MOST_NESTING = 20  # each level takes some of Python's own stack


def acting_function(
    instance: Instance,
    type_id: int,
    type_: FuncType,
    act: HostAct,
    log: Callable[..., None],
    answer: Callable[[], Sequence[Slot]],
) -> FunctionInstance:
    def applying(action: Callable[..., None], count: int = 0) -> Step:
        return APPLY, SCRATCH, action, gather(range(count)), None, None

    def prepare() -> Prepared:
        """The instance has its exports by the time that it is called."""
        steps, callback = [applying(log, len(type_.params))], instance.exports.get(CALLBACK)
        if act is HostAct.FAIL:
            steps.append(applying(_fail))
        elif isinstance(callback, FunctionInstance) and callback.type == FuncType():
            calling: Step = CALL, 0, callback, gather(()), None, None
            steps.append(calling if act is HostAct.CALL else applying(lambda: _try(instance.store, callback)))
        steps.append((RETURN, None, None, lambda _: answer(), None, None))
        return Prepared(steps, [None] * (len(type_.params) + 1), instance.store.limits.call_depth + 1)

    return FunctionInstance(type_id, type_, prepare)


def _fail() -> None:
    raise Trapped(Trap.HOST_ERROR)


def _try(store: Store, callback: FunctionInstance) -> None:
    if store.nesting == _MOST_NESTING:
        raise Exhausted("stack")
    store.nesting += 1
    with contextlib.suppress(Trapped, Uncaught):
        invoke(store, callback, ())
    store.nesting -= 1
