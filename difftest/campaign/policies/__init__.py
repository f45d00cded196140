"""How `fuzz` spends its time on each oracle. One that has no row here gets the plain `Policy`."""

from collections.abc import Callable
from functools import partial

from difftest.campaign.policies.policy import DialectPassPolicy, Policy
from difftest.campaign.policies.wasmtime import WasmtimePolicy
from difftest.campaign.policies.xdsl import XdslPolicy
from difftest.oracles.engine import Engine
from difftest.oracles.interpreters import Interpreter
from difftest.oracles.oracle import Oracle
from difftest.oracles.registry import names_a_command


def _llvm_policy(oracle: Oracle) -> Policy:
    from difftest.campaign.policies.backends import BackEndPolicy  # they load the LLVM IR
    from difftest.campaign.policies.llvmlite import LlvmlitePolicy
    from difftest.oracles.backends.oracle import BackEndOracle

    return BackEndPolicy(oracle) if isinstance(oracle, BackEndOracle) else LlvmlitePolicy(oracle)


_TUNED: dict[str, Callable[[Oracle], Policy]] = {
    "wasmtime": WasmtimePolicy,
    "wasmtime-aarch64": partial(WasmtimePolicy, cost=10),
    "wasmer": partial(Policy, cost=4),
    "llvmlite": _llvm_policy,
    "llc": _llvm_policy,
    "xdsl": XdslPolicy,
}


def policy_for(oracle: Oracle) -> Policy:
    if oracle.name == "mlir":
        from difftest.campaign.policies.mlir import MlirPolicy  # it loads the dialect IR

        return MlirPolicy(oracle)
    if isinstance(oracle, Engine):
        return _TUNED.get(oracle.name, Policy)(oracle)
    if isinstance(oracle, Interpreter):
        return (DialectPassPolicy if oracle.ir == "dialect" else Policy)(oracle, cost=1)
    return Policy(oracle, cost=10 if names_a_command(oracle.name) else 5)
