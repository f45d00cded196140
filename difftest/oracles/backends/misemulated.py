"""Instructions that qemu is known to get wrong. Wrong results of code that has one prove nothing."""

import re
from typing import NamedTuple

_NEVER = 1000


class _Fault(NamedTuple):
    qemu: str  # as in qemu-ppc64le
    mnemonics: str  # a pattern
    right_from: int = _NEVER  # the first major release in which it was seen to be right


_FAULTS = (
    _Fault("ppc64le", "xvcv[sd]p[su]x[dw]s", 10),  # after one lane's invalid conversion, the next gets 0
    _Fault("ppc64le", "xststdcsp"),  # a subnormal float is of every class
    _Fault("ppc64le", "xsmaxc[dq]p"),  # of two zeros it takes the first
)


def misemulated_in(assembly: str, qemu: str, release: str) -> str:
    """The first such instruction; "" if there is none."""
    major = int(release.partition(".")[0])
    patterns = [it.mnemonics for it in _FAULTS if it.qemu == qemu and major < it.right_from]
    found = re.search(rf"(?m)^\s+({'|'.join(patterns)})\s", assembly) if patterns else None
    return found[1] if found else ""


def has_known_faults(qemu: str) -> bool:
    return any(it.qemu == qemu for it in _FAULTS)
