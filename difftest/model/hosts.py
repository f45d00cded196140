"""What host functions return. Every oracle uses this table, so that all see the same outside world."""

import hashlib

HOST_PREFIX = "difftest_host_"  # in the SSA IRs, a declared function with such a name is a host function
HOST_VALUES: tuple[int, ...] = tuple(
    int.from_bytes(hashlib.shake_128(b"difftest host %d" % index).digest(16), "little") for index in range(16)
)


def host_value(ordinal: int, bits: int) -> int:
    """The `ordinal`-th value that host functions hand to one instance. A reference is always null."""
    return HOST_VALUES[ordinal % len(HOST_VALUES)] & ((1 << bits) - 1)
