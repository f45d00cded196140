"""The test files of xDSL and MLIR, and xDSL's own reader and printer."""

import io
import re
from pathlib import Path

import pytest

from difftest.ir import dialect
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.cases import Call, Case
from difftest.model.errors import InputError, UnsupportedError
from difftest.model.limits import RUN_LIMITS
from tests.ir.dialect.tools import checked, mlir_opt, run
from tests.support import data_files, needs

SEPARATOR = "// -----"


def split_by_mlir_opt(texts):
    """An empty string for each that it refuses."""
    output = mlir_opt(f"\n{SEPARATOR}\n".join(texts), "--split-input-file").stdout
    return [part.strip() for part in output.split(SEPARATOR)]


@needs("mlir-opt")
@pytest.mark.parametrize("path", data_files("xdsl/**/*.mlir"))
def test_we_accept_and_refuse_what_mlir_opt_does(path):
    # mlir-opt may have a test dialect of its own, which is not xDSL's.
    texts = re.split(rf"(?m)^{SEPARATOR}.*", re.sub(r'(["!#])test\.', r"\1other.", path.read_text()))
    modules = {}
    for text in texts:
        try:
            modules[text] = checked(text).program
        except InputError:
            modules[text] = None
        except UnsupportedError:
            continue
    printed = [dialect.format_module(module) if module else "refused" for module in modules.values()]
    outputs = split_by_mlir_opt([*modules, *printed])
    for module, theirs, ours in zip(modules.values(), outputs, outputs[len(modules) :], strict=False):
        assert ours == theirs
        if module and not theirs:
            assert not all(each.definition.is_known for each in dialect.walk(module))


@pytest.mark.parametrize("path", data_files("llvm-project/mlir/test/Integration/Dialect/Arith/CPU/*.mlir"))
def test_mlirs_integration_tests_print_what_they_check(path):
    text = path.read_text()
    (result,) = LANGUAGE.interpret(Case("dialect", checked(text).program, (Call("entry"),)), RUN_LIMITS).calls
    assert result.state.output.decode().split() == re.findall(r"// CHECK[-\w]*:\s*(\S+)", text)


def test_xdsl_and_we_read_each_other():
    pytest.importorskip("xdsl")
    from xdsl.context import Context
    from xdsl.dialects import get_all_dialects
    from xdsl.parser import Parser
    from xdsl.printer import Printer

    context = Context()
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)
    ours = checked((Path(__file__).parent / "programs.mlir").read_text())
    names = ("fibonacci", "gcd", "choose", "primes")
    ours.program.body.set_operations(each for name, each in ours.program.symbols().items() if name in names)
    calls = LANGUAGE.format_case(
        Case("dialect", ours.program, tuple(each for each in ours.calls if each.function in names))
    )
    module = Parser(context, calls).parse_module()
    module.verify()
    for generic in (False, True):
        stream = io.StringIO()
        Printer(stream, print_generic_format=generic).print_op(module)
        results = run(stream.getvalue() + calls[calls.index("\n// run") :])
        assert [each.values for each in results] == [(55,), (0,), (12,), (7,), (8,), (5,)]
