import pickle

import pytest

from difftest.ir.target import TARGET, target_for
from difftest.model.errors import UnsupportedError

I686 = target_for("i686-unknown-linux-gnu")


@pytest.mark.parametrize(
    ("target", "packed", "expected"),
    [
        (TARGET, False, (24, 8, (0, 8, 16))),
        (I686, False, (16, 4, (0, 4, 12))),
        (TARGET, True, (13, 1, (0, 1, 9))),
    ],
)
def test_a_struct_is_laid_out_by_its_targets_alignments(target, packed, expected):
    assert target.struct_layout(map(target.scalar_layout, (8, 64, 24)), packed=packed)[:3] == expected


def test_a_layout_says_everything_about_pointers():
    target = target_for(data_layout="E-p:16:8-p3:64:32:64:24-ni:3-A5-G3-P1")
    assert (target.byte_order, target.pointer_bits, target.index_bits) == ("big", 16, 16)
    assert target.pointer(3)[:4] == (64, 4, 24, False)
    assert target.pointer(9) == target.pointer(0)
    assert (target.alloca_space, target.global_space, target.program_space) == (5, 3, 1)


def test_a_layout_overrules_the_triple():
    assert target_for("powerpc-unknown-linux").byte_order == "big"
    assert target_for("powerpc-unknown-linux", "e").byte_order == "little"


def test_equal_targets_are_one_object():
    assert target_for(TARGET.triple) is target_for("", TARGET.data_layout) is TARGET
    assert pickle.loads(pickle.dumps(I686)) is I686


@pytest.mark.parametrize("layout", ["x", "p:0:8", "p:64", "i32:12", "i32", "e--S8", "p:32:32:32:64", "n8:"])
def test_a_malformed_layout_is_refused(layout):
    with pytest.raises(ValueError, match="cannot have the part"):
        target_for(data_layout=layout)


def test_an_unknown_machine_is_not_guessed():
    with pytest.raises(UnsupportedError, match="abacus"):
        target_for("abacus")
