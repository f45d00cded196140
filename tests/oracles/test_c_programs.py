import pytest

from difftest.ir.language import language
from difftest.model.cases import Call, Case
from difftest.model.limits import RUN_LIMITS
from difftest.model.verdicts import Agreement
from difftest.routes.route import plan_route
from difftest.routes.specs import OracleSpec
from difftest.routes.trial import ReferenceRun
from tests.support import C_PROGRAMS


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("name", ["structs", "varargs", "floats", "function_pointers", "vector_loop"])
def test_a_c_program_runs_alike_everywhere(name, level):
    program = language("llvm").parse((C_PROGRAMS / f"{name}.{level}.ll").read_text()).program
    reference = ReferenceRun(Case("llvm", program, (Call("main"),)), RUN_LIMITS)
    assert reference.outcome.calls[0].state.output == (C_PROGRAMS / f"{name}.out").read_bytes()
    for spec in ("llvmlite", "llvmlite:opt=none,codegen=0", "interp-dialect"):
        assert (
            reference.follow(plan_route("llvm", OracleSpec.parse(spec))).verdict.agreement is Agreement.AGREE
        )
