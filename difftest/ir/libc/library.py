"""The whole library, for one run."""

from collections.abc import Sequence

# Importing a family adds its functions to the table.
from difftest.ir.libc import (  # noqa: F401
    characters,
    complex,
    descriptors,
    files,
    integers,
    mathematics,
    options,
    printing,
    random,
    scanning,
    sorting,
    system,
)
from difftest.ir.libc.binding import bind, fits
from difftest.ir.libc.context import Context
from difftest.ir.libc.cxx import containers, objects, streams, trees  # noqa: F401
from difftest.ir.libc.cxx.exceptions import Exceptions
from difftest.ir.libc.table import FUNCTIONS, CallSite, Run
from difftest.model.errors import UnsupportedError
from difftest.model.values import Shape


class Libc(Context):
    @property
    def exceptions(self) -> Exceptions:
        return self.state(Exceptions)

    def function(
        self,
        name: str,
        params: Sequence[Shape],
        results: Sequence[Shape],
        flags: frozenset[str] = frozenset(),
    ) -> Run:
        """For calls with these types. `results` are a struct's fields, for which it returns a tuple."""
        if name not in FUNCTIONS:
            raise UnsupportedError("external function", f"@{name}")
        call = CallSite(params, results, flags)
        if not fits(FUNCTIONS[name], call, self.types):
            raise UnsupportedError("a libc function with another type than C's", f"@{name}")
        return bind(self, FUNCTIONS[name], call)
