import pytest

from difftest.corpus.entries import shipped_corpus
from difftest.findings.trigger import taken_out, traits_of
from difftest.ir.dialect.language import LANGUAGE
from difftest.routes.case_files import read_case


def stored(name):
    return read_case(shipped_corpus() / "mlir" / f"{name}.mlir")


@pytest.mark.parametrize(
    ("name", "details"),
    [
        ("affine-hoists-from-empty-loop", {"no-trip"}),
        ("unrolls-shifted-carry", set()),
        ("fusion-repeats-update", {"read-output", "broadcast"}),
        ("specialize-ignores-casts", {"reduction", "read-output", "broadcast", "permuted"}),
        ("write-back-of-masked-read", {"mask"}),
    ],
)
def test_a_trait_says_what_is_unusual_about_an_operation(name, details):
    assert {it.split()[1] for it in traits_of(stored(name)) if it.startswith("detail ")} == details


def test_only_the_generic_operations_with_a_detail_can_be_taken_out():
    case = stored("fusion-repeats-update")
    assert taken_out(case, "linalg.generic") is None
    assert LANGUAGE.count_operators(taken_out(case, "detail read-output").program)["linalg.generic"] == 1
