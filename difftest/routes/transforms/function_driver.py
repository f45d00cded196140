"""Loads and calls a user's function in a worker, where its hang, exit or segfault does no harm."""

from collections.abc import Iterator

from difftest.ir.callables import interface_of, load_function
from difftest.model.errors import DifftestError
from difftest.routes.steps import StepError
from difftest.routes.transforms.calling import ENTRY_POINT_GROUP, argument_from, call
from difftest.routes.transforms.formats import ProgramFormat


def run(request: tuple[str, ProgramFormat | None, bytes]) -> Iterator[object]:
    """Replies with the function's output, or with its interface if there is no program; or with an error."""
    name, form, data = request
    try:
        function = load_function(name, ENTRY_POINT_GROUP)
        interface = interface_of(function, name)
        if form is None:
            yield interface
        else:
            output = call(function, argument_from(data, form.suffix, interface.takes), form)
            yield output if isinstance(output, bytes) else ProgramFormat(form.suffix).dump(output)
    except (DifftestError, StepError) as error:
        yield error
