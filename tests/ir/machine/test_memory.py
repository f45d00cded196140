import pytest

from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.integers import integer_operation
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.pointers import Pointer, advance, pointer_to_integer
from difftest.ir.machine.scalars import pointer_comparison
from difftest.ir.machine.stops import Exhausted, Undefined, Undetermined
from difftest.ir.machine.values import is_poison, poison, undef
from difftest.model.limits import MEBIBYTE
from difftest.model.state import Region
from difftest.model.values import Open

INBOUNDS = frozenset({"inbounds"})


@pytest.fixture
def memory():
    return Memory(256 * MEBIBYTE)


def at(pointer, offset):
    return Pointer(pointer.allocation, offset)


def test_each_byte_remembers_how_open_it_is(memory):
    block = memory.allocate(8, 8, Storage.HEAP)
    assert memory.load(block, 32) == undef(32)
    memory.store(block, Open(0x1234, 0x0100), 16)
    memory.store(at(block, 2), poison(8), 8)
    assert [memory.load(at(block, offset), 8) for offset in range(4)] == [
        0x34,
        Open(0x12, 1),
        poison(8),
        undef(8),
    ]
    assert memory.load(block, 32) == poison(32)
    assert memory.load_vector(block, 16, 2) == (Open(0x1234, 0x0100), poison(16))


def test_a_pointer_keeps_its_provenance_through_copies_and_integers(memory):
    target, first, second = (memory.allocate(16, 8, Storage.HEAP, zeroed=True) for _ in range(3))
    memory.store(at(target, 4), 7, 32)
    memory.store(first, target, 64)
    memory.copy(at(second, 8), first, 8)
    address = integer_operation("add", 64)(memory.load(at(second, 8), 64), 4)
    assert memory.load(memory.integer_to_pointer(address), 32) == 7
    assert integer_operation("sub", 64)(address, pointer_to_integer(target)) == 4
    assert integer_operation("and", 64)(address, 7) == 4


def test_a_pointer_that_was_partly_overwritten_leads_nowhere_certain(memory):
    cell = memory.allocate(8, 8, Storage.HEAP)
    memory.store(cell, cell, 64)
    memory.store(at(cell, 7), 0, 8)
    with pytest.raises(Undetermined):
        memory.load(memory.load_pointer(cell), 8)


def test_addresses_compare_only_where_every_layout_agrees(memory):
    one, other = (memory.allocate(4, 4, Storage.STACK) for _ in range(2))
    equal, below = pointer_comparison("eq"), pointer_comparison("ult")
    assert (equal(one, other), equal(one, 0), below(one, at(one, 4))) == (0, 0, 1)
    assert isinstance(below(one, other), Open)
    assert isinstance(equal(at(one, 4), other), Open)


def test_a_concrete_memory_has_closed_addresses():
    memory = Memory(MEBIBYTE, concrete=True)
    cell = memory.allocate(4, 4, Storage.HEAP, zeroed=True)
    address = pointer_to_integer(cell)
    assert isinstance(address, int)
    assert memory.load(memory.integer_to_pointer(address), 32) == 0


def test_inbounds_makes_a_step_outside_poison(memory):
    block = memory.allocate(8, 4, Storage.STACK)
    assert advance(block, 2, 32, 4, INBOUNDS).offset == 8
    assert is_poison(advance(block, 3, 32, 4, INBOUNDS))
    assert advance(block, 0xFF, 8, 4, frozenset()).offset == -4


@pytest.mark.parametrize(
    ("misuse", "reason"),
    [
        (lambda memory, block: memory.load(at(block, 5), 32), "out-of-bounds load"),
        (lambda memory, block: memory.store(at(block, -1), 0, 8), "out-of-bounds store"),
        (lambda memory, block: memory.load(at(block, 2), 32, 4), "misaligned load"),
        (lambda memory, block: memory.load(block, 64, 8), "misaligned load"),
        (lambda memory, block: memory.load(0, 8), "through null"),
        (lambda memory, block: (memory.free(block), memory.load(block, 8)), "dangling"),
        (lambda memory, block: (memory.free(block), memory.free(block)), "double free"),
        (lambda memory, block: (block.allocation.make_constant(), memory.store(block, 0, 8)), "constant"),
        (lambda memory, block: memory.copy(block, at(block, 1), 4, may_overlap=False), "overlapping"),
        (lambda memory, block: memory.read_string(block), "uninitialised|out-of-bounds"),
    ],
)
def test_a_bad_access_is_undefined(memory, misuse, reason):
    with pytest.raises(Undefined, match=reason):
        misuse(memory, memory.allocate(8, 4, Storage.HEAP))


def test_snapshots_follow_writes_and_are_shared_until_then(memory):
    block = memory.allocate(128 * MEBIBYTE, 8, Storage.GLOBAL, zeroed=True)
    empty = block.allocation.snapshot()
    assert empty == Region(128 * MEBIBYTE, {})
    assert block.allocation.snapshot() is empty
    memory.store(at(block, 1022), Open(0x11223344, 0xF0000000), 32)
    assert block.allocation.snapshot().load(1022, 4) == Open(0x11223344, 0xF0000000)
    memory.fill(block, 0, 2048)
    assert block.allocation.snapshot() == empty


def test_size_and_bulk_work_are_bounded():
    memory = Memory(MEBIBYTE, fuel=100)
    with pytest.raises(Exhausted, match="memory"):
        memory.allocate(2 * MEBIBYTE, 1, Storage.HEAP)
    block = memory.allocate(MEBIBYTE // 2, 1, Storage.HEAP, zeroed=True)
    with pytest.raises(Exhausted, match="fuel"):
        for _ in range(3):
            memory.fill(block, 1, MEBIBYTE // 2)
