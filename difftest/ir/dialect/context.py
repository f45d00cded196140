"""The dialects that are known, and their operations by mnemonic."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points

from difftest.ir.dialect.declaration import Dialect, OpDefinition
from difftest.ir.dialect.dialects import BUILT_IN
from difftest.ir.dialect.syntax.type_parser import TypeReaders
from difftest.model.errors import UsageError

ENTRY_POINT_GROUP = "difftest.dialects"


class Context:
    def __init__(self, dialects: Iterable[Dialect] = BUILT_IN) -> None:
        self.dialects: dict[str, Dialect] = {}
        self.operations: dict[str, OpDefinition] = {}
        self.types: TypeReaders = {}
        for dialect in dialects:
            self.register(dialect)

    def register(self, dialect: Dialect) -> None:
        if dialect.name in self.dialects:
            raise UsageError(f"the dialect {dialect.name!r} is registered twice")
        for definition in dialect.operations:
            if definition.dialect != dialect.name:
                raise UsageError(f"the name {definition.name!r} must start with '{dialect.name}.'")
        self.dialects[dialect.name] = dialect
        self.types = {**self.types, **dialect.types}
        self.operations.update({definition.name: definition for definition in dialect.operations})


@cache
def default_context() -> Context:
    """The built-in dialects, and those of installed packages."""
    context = Context()
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            dialect = entry.load()
        except Exception as error:
            raise UsageError(f"cannot load the dialect {entry.name!r} from {entry.value}: {error}") from error
        if not isinstance(dialect, Dialect):
            raise UsageError(f"the entry point {entry.name!r} names {entry.value}, which is not a Dialect")
        context.register(dialect)
    return context
