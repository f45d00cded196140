from dataclasses import replace

import pytest

from difftest.ir.target import X86_64

I686 = replace(X86_64, pointer_bits=32, max_scalar_align=4)
I686_LAYOUT = "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128"


@pytest.mark.parametrize(
    ("target", "packed", "expected"),
    [
        (X86_64, False, (24, 8, (0, 8, 16))),
        (I686, False, (16, 4, (0, 4, 12))),
        (X86_64, True, (13, 1, (0, 1, 9))),
    ],
)
def test_a_struct_is_laid_out_by_its_targets_alignments(target, packed, expected):
    assert target.struct_layout(map(target.scalar_layout, (8, 64, 24)), packed=packed) == expected


def test_a_target_knows_its_own_data_layout():
    assert X86_64.has_data_layout(X86_64.data_layout) and I686.has_data_layout(I686_LAYOUT)
    assert not X86_64.has_data_layout(I686_LAYOUT) and not I686.has_data_layout(X86_64.data_layout)
    assert not X86_64.has_data_layout("E" + X86_64.data_layout[1:])
