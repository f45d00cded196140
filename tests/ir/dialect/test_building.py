"""Making, walking, copying and extending."""

import re
import sys
from pathlib import Path

import pytest

from difftest.ir import dialect
from difftest.ir.dialect import I8, I32, Builder, constraints, traits
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.errors import InvalidError, UnsupportedError, UsageError
from tests.ir.dialect.tools import checked, run

TEXT = """\
func.func @f(%0: i32) -> i32 {
  %1 = arith.constant 1 : i32
  %2 = scf.for %3 = %1 to %0 step %1 iter_args(%4 = %1) -> (i32) : i32 {
    %5 = arith.muli %4, %3 overflow<nsw> : i32
    scf.yield %5 : i32
  }
  cf.br ^bb1(%2 : i32)
^bb1(%6: i32):
  func.return %6 : i32
}
"""


def build():
    module = dialect.new_module()
    body = Builder(module.body).function("f", [I32], [I32]).regions[0]
    builder = Builder(body.entry)
    one = builder.constant(I32, 1)
    loop = builder.for_(one, body.entry.arguments[0], one, one)
    inner = builder.at(loop.regions[0].entry)
    inner.op("scf.yield", inner.value("arith.muli", *reversed(inner.block.arguments), flags={"nsw"}))
    end = body.add_block([I32])
    builder.branch(end, loop.result)
    builder.at(end).op("func.return", *end.arguments)
    return module


def named(module, name):
    return next(operation for operation in dialect.walk(module) if operation.name == name)


def test_the_builder_infers_types_and_sets_parents():
    module = build()
    assert dialect.format_module(module) == TEXT
    assert named(module, "arith.muli").parent_operation is named(module, "scf.for")
    assert LANGUAGE.features_of(module) == {"scf", "cf", "overflow-flags"}


def test_a_clone_shares_nothing_with_its_original():
    module, copies = build(), dialect.Copies()
    copy = dialect.clone(module, copies)
    assert dialect.format_module(copy) == TEXT
    loop = copies.operations[named(module, "scf.for")]
    dialect.replace_uses(copy, {loop.result: loop.operands[0]})
    assert dialect.count_uses(copy)[loop.result] == 0
    loop.detach()
    assert "scf.for" not in dialect.format_module(copy)
    dialect.verify(copy)
    assert dialect.format_module(module) == TEXT


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda module: named(module, "arith.constant").detach(), "not defined in a region"),
        (
            lambda module: setattr(named(module, "arith.muli"), "flags", frozenset({"exact"})),
            "cannot have the flag",
        ),
        (lambda module: named(module, "arith.constant").properties.update(value=1), "'value' cannot be 1"),
    ],
)
def test_the_verifier_catches_a_bad_edit(damage, message):
    module = build()
    damage(module)
    with pytest.raises(InvalidError, match=message):
        dialect.verify(module)


def test_a_visitor_falls_back_to_the_dialect_and_then_refuses():
    seen = []

    class Recorder(dialect.Visitor):
        def visit_arith_muli(self, operation):
            seen.append("product")

        def visit_arith(self, operation):
            seen.append("other arithmetic")

        def visit_scf(self, operation):
            seen.append(operation.name)

        def leave_operation(self, operation):
            seen.append("left")

    module = build()
    Recorder().visit(named(module, "arith.constant"))
    Recorder().traverse(named(module, "scf.for"))
    assert seen == ["other arithmetic", "scf.for", "product", "scf.yield", "left"]
    with pytest.raises(UnsupportedError, match=r"cf\.br"):
        Recorder().visit(named(module, "cf.br"))


def test_features_follow_types():
    module = checked("func.func private @f(vector<2xf16>, i7, memref<2xi128>, index, !llvm.ptr)").program
    expected = {"vectors", "floats", "f16", "odd-widths", "memref", "wide-integers", "index", "llvm", "libc"}
    assert LANGUAGE.features_of(module) == expected


@pytest.mark.parametrize(
    ("operation", "features"),
    [
        ("arith.addi %v, %v overflow<nsw> : vector<2xi8>", {"overflow-flags"}),
        ("arith.trunci %n overflow<nsw> : i8 to i1", {"trunc-flags"}),
        ("arith.cmpi eq, %v, %v : vector<2xi8>", {"mixed-vectors"}),
        ("arith.extui %v : vector<2xi8> to vector<2xi16>", {"mixed-vectors"}),
        ("arith.index_castui %n : i8 to index", {"index", "index-castui"}),
        ("arith.select %c, %v, %v : vector<2xi8>", set()),
    ],
)
def test_features_follow_operations(operation, features):
    module = checked(f"func.func @f(%v: vector<2xi8>, %n: i8, %c: i1) {{ %r = {operation} return }}").program
    assert LANGUAGE.features_of(module) == {"vectors", *features}


TOY = dialect.Dialect(
    "toy",
    [
        dialect.OpDefinition(
            "toy.average",
            operands={"lhs": I8, "rhs": dialect.Like("lhs")},
            results={"result": constraints.INTEGER},
            traits=[traits.PURE],
            syntax=dialect.Format("$lhs and $rhs attr-dict -> type($result)"),
            meaning=dialect.on_bits(lambda operation, a, b: (a + b) // 2),
        )
    ],
)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install_entry_point(target):
        folder = tmp_path / "toy-1.0.dist-info"
        folder.mkdir()
        (folder / "METADATA").write_text("Name: toy\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text(f"[difftest.dialects]\ntoy = {target}\n")
        monkeypatch.setitem(sys.modules, "toy_package", sys.modules[__name__])
        monkeypatch.syspath_prepend(tmp_path)
        dialect.default_context.cache_clear()

    yield install_entry_point
    dialect.default_context.cache_clear()


def test_an_installed_dialect_is_read_checked_printed_and_run(install):
    install("toy_package:TOY")
    text = (
        "func.func @f(%0: i8, %1: i8) -> i8 {\n  %2 = toy.average %0 and %1 -> i8\n  func.return %2 : i8\n}\n"
    )
    assert LANGUAGE.format_program(checked(text).program) == text
    assert run(text + "// run: @f(200, 100)")[0].values == (150,)
    with pytest.raises(InvalidError, match="'result' must be a signless integer"):
        checked(text.replace("-> i8", "-> f32").replace("%2 : i8", "%2 : f32"))


@pytest.mark.parametrize("target", ["toy_package:MISSING", "toy_package:TEXT"])
def test_a_broken_entry_point_is_named(install, target):
    install(target)
    with pytest.raises(UsageError, match=target):
        LANGUAGE.parse("")


def test_the_case_in_the_manual_runs():
    manual = (Path(__file__).parents[3] / "docs" / "dialect.md").read_text()
    (case,) = re.findall(r"```mlir\n(.*?)```", manual, re.DOTALL)
    assert run(case)[0].values == checked(case).calls[0].expected.values
