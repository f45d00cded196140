"""Made-up inputs reach every function, so each must cope with arguments that no sane program passes."""

import random

from difftest.ir.libc import FUNCTIONS, Host, Libc
from difftest.ir.machine.allocations import Storage
from difftest.ir.machine.memory import Memory
from difftest.ir.machine.stops import Stop
from difftest.ir.machine.values import poison, undef
from difftest.model.errors import UnsupportedError
from difftest.model.values import Kind, Open, Shape

TEXTS = [b"", b"12", b"w+", b"%d %s%n", b"%[a", b"%5.*Lf%c", b"%w0d%w999x", b"-0x.p9999999999", b"\xff\x80"]
ROUNDS = 4


class Metered(Host):
    fuel = 1000

    def charge_for(self, size):
        self.fuel -= size // 256
        return size


def some_pointer(libc, choices):
    match choices.randrange(6):
        case 0:
            return choices.choice([0, 1, poison(64), Open(8, 0xF0)])
        case 1:
            return libc.memory.allocate(48, 16, Storage.HEAP).moved(choices.choice([0, 1, 48]))
        case 2:  # a struct that points to itself
            record = libc.allocate(48)
            for index in range(6):
                libc.store_pointer(record, choices.choice([record, record, 0, 3]), index)
            return record
        case 3:
            return choices.choice(
                [libc.function("tmpfile", [], [libc.types["p"]])(), libc.variable("_ZSt4cout")]
            )
    libc.memory.write_bytes(
        text := libc.memory.allocate(48, 16, Storage.HEAP, zeroed=True), choices.choice(TEXTS)
    )
    return text


def some_value(libc, choices, shape):
    if shape.kind is Kind.ADDRESS:
        return some_pointer(libc, choices)
    top, bits = 1 << shape.bits - 1, shape.bits
    return choices.choice(
        [0, 1, 2, 16, 2**30, top - 1, top, 2 * top - 1, poison(bits), undef(bits), Open(1, 2)]
    )


def test_every_function_gives_a_whole_value_or_stops():
    choices = random.Random(1)
    for name, row in FUNCTIONS.items():
        for _ in range(ROUNDS):
            libc = Libc(Memory(1 << 20, concrete=choices.random() < 0.5), Metered())
            types = libc.types | {"L": Shape(Kind.FLOAT, 80)}
            extras = choices.choices("ipd", k=3 * row.variadic)
            params, results = (
                [types[letter] for letter in each] for each in ([*row.params, *extras], row.result)
            )
            args = [some_value(libc, choices, shape) for shape in params]
            try:
                found = libc.function(name, params, results)(*args)
            except (Stop, UnsupportedError):
                continue
            except Exception as error:
                raise AssertionError(name, args) from error
            for value, shape in zip(found if len(results) > 1 else [found], results, strict=False):
                if isinstance(value, Open):
                    assert value.poison in (0, 2**shape.bits - 1), name
                    assert not value.mask >> shape.bits, name
                assert 0 <= getattr(value, "bits", value) < 2**shape.bits, name
