"""Calls of host functions that fail, or that call back into the module while its frames are live."""

from difftest.generators.wasm.draft import Callee, Draft
from difftest.generators.wasm.expressions import Code, i32, node, op, read
from difftest.generators.wasm.functions import affordable, conclude, fill
from difftest.generators.wasm.kinds import Topic
from difftest.generators.wasm.observe import consume
from difftest.generators.wasm.operands import rarely
from difftest.generators.wasm.rules.calls import call
from difftest.generators.wasm.rules.control import when
from difftest.generators.wasm.rules.exceptions import can_catch, catching_all
from difftest.generators.wasm.rules.rule import StatementRule, Use
from difftest.generators.wasm.scope import Grammar, Scope
from difftest.ir.wasm import I32, Export, ExternKind, instr
from difftest.ir.wasm.embedder import CALLBACK, HostAct


def add_callback(draft: Draft, grammar: Grammar) -> None:
    """It counts its calls, so that some of them trap, throw, or call the host again."""
    choices = draft.choices
    hosts = {act: it for act, it in draft.acts.items() if act is not HostAct.FAIL}
    if not hosts:
        return
    scope, index = Scope(draft, grammar, (), choices.pick((5, 15, 30))), draft.reserve_function()
    scope.call_depth, scope.risks = 1, choices.below(2)
    scope.may_throw = scope.catching = can_catch(scope) and choices.chance(0.6)
    counter, count = draft.add_global(I32, (instr("i32.const", 0),)), scope.define(I32)
    count.writable = False
    body = scope.assign(count, node(I32, instr("global.get", counter)))
    body += scope.perform(instr("global.set", counter), op("i32.add", read(count), i32(1)))
    body += fill(scope) + (grammar.throw(scope) or [])
    if choices.chance(0.3):
        host = choices.pick(list(hosts.values()))
        with scope.inside():
            again = call(scope, host) + consume(scope, host.signature.results)
        body += when(scope, op("i32.eqz", op("i32.and", read(count), i32(3))), again)
    scope.finish(index, body + conclude(scope))
    draft.exports.append(Export(CALLBACK, ExternKind.FUNC, index))
    for act, host in hosts.items():  # from now on, any code may call them
        host.cost, host.throws, host.is_leaf = 2 * scope.cost, scope.may_throw and act is HostAct.CALL, False
        draft.callees.append(host)


def _calling(scope: Scope, host: Callee) -> Code:
    """A tail call leaves no frame of the function between the host's own."""
    if (
        host.signature.results == scope.results
        and scope.swarm.has("return_call")
        and scope.choices.chance(0.5)
    ):
        tail_call = call(scope, host, "return_")
        return (
            tail_call if host is scope.draft.acts.get(HostAct.FAIL) else when(scope, rarely(scope), tail_call)
        )
    return call(scope, host) + consume(scope, host.signature.results)


def _call_back(scope: Scope) -> Code | None:
    hosts = [
        it for it in scope.draft.acts.values() if it in scope.draft.callees and affordable(scope, it.cost)
    ]
    if not hosts or scope.is_leaf:
        return None
    host = scope.choices.pick(hosts)
    scope.spend(4)
    scope.cost += host.cost * scope.repeats
    if host.throws and not scope.catching and scope.choices.chance(0.9):
        return catching_all(scope, lambda: _calling(scope, host))
    return _calling(scope, host)


def _fail(scope: Scope) -> Code | None:
    """No handler may catch it."""
    host = scope.draft.acts.get(HostAct.FAIL)
    if not host:
        return None
    if can_catch(scope) and scope.choices.chance(0.4):
        return catching_all(scope, lambda: _calling(scope, host))
    return _calling(scope, host)


STATEMENTS = (
    StatementRule(Topic.HOSTS, _call_back, 3, "call"),
    StatementRule(Topic.HOSTS, _fail, 6, "call", use=Use.RISKY),
)
