"""A user's Python function as a transform."""

import re
import time
from dataclasses import dataclass, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from difftest.ir.callables import Interface, Takes, interface_of, name_of
from difftest.ir.language import BINARY_SUFFIXES, flavor_named, language
from difftest.model.errors import UsageError
from difftest.model.limits import RUN_LIMITS, Limits
from difftest.process.command_lines import PLACEHOLDER
from difftest.process.worker import shared_worker
from difftest.routes.steps import StepError, ToolRun
from difftest.routes.transforms.calling import ENTRY_POINT_GROUP, Function, argument_from, call
from difftest.routes.transforms.formats import TEXT_SUFFIX, ProgramFormat
from difftest.routes.transforms.transform import Transform

_DRIVER = Path(__file__).with_name("function_driver.py")
_BINARY_SUFFIX = {"wasm": ".wasm", "llvm": ".bc"}
_NAMED = re.compile(rf"(?P<name>[\w.]+:[\w.]+|[\w.-]+)(?P<form>{PLACEHOLDER.pattern})?")


@dataclass(frozen=True)
class FunctionTransform(Transform):
    function: str | Function  # a name is loaded in a worker; an object is called in this process
    interface: Interface
    form: ProgramFormat | None  # None until it has an IR

    @classmethod
    def parse(cls, text: str, flavor: str = "") -> "FunctionTransform":
        found = _NAMED.fullmatch(text.strip())
        assert found is not None
        name, interface = found["name"], _interface_in_worker(found["name"])
        form = ProgramFormat.of(found).flavored(flavor) if found["form"] else _flavored_text(flavor)
        unbound = cls(f"{name}{form or ''}", "", "", name, interface, None)
        return unbound._in_form(form) if form else unbound.on(interface.ir)

    @property
    def offered(self) -> frozenset[str]:
        return self.form.features if self.form else frozenset()

    def on(self, ir: str) -> "FunctionTransform":
        if self.form or not ir:
            return self
        suffixes = TEXT_SUFFIX | (_BINARY_SUFFIX if self.interface.takes is Takes.BYTES else {})
        return self._in_form(ProgramFormat(suffixes[ir]))

    def run(self, program: object, limits: Limits) -> ToolRun:
        assert self.form is not None
        started = time.monotonic()
        try:
            output, is_echo = self._call(program, self.form, limits)
        except StepError as error:
            error.run = replace(error.run or ToolRun(), seconds=time.monotonic() - started)
            raise
        run = ToolRun(seconds=time.monotonic() - started, suffix=self.form.suffix, is_echo=is_echo)
        return replace(run, output=output) if isinstance(output, bytes) else replace(run, program=output)

    def _in_form(self, form: ProgramFormat) -> "FunctionTransform":
        if self.interface.ir not in ("", form.ir):
            raise UsageError(f"the transform {self.name} is annotated to take a {self.interface.ir} Module")
        if self.interface.takes is Takes.TEXT and form.suffix in BINARY_SUFFIXES:
            raise UsageError(f"the transform {self.name} takes text, and {form.suffix} is binary")
        return replace(self, source=form.ir, target=form.ir, form=form)

    def _call(self, program: object, form: ProgramFormat, limits: Limits) -> tuple[object, bool]:
        """Its output, and whether that is the very text that it got."""
        function = self.function
        if not isinstance(function, str) and self.interface.takes is Takes.MODULE and not form.flavor:
            return call(function, language(form.ir).copy(program), form), False
        data = form.dump(program)
        if isinstance(function, str):
            output = _ask((function, form, data), limits)
        else:
            output = call(function, argument_from(data, form.suffix, self.interface.takes), form)
        return output, output == data


def names_a_function(text: str) -> bool:
    """A command has a program and a placeholder, so it is never one word."""
    found = _NAMED.fullmatch(text.strip())
    if found is None or found["role"] == "out":
        return False
    return ":" in found["name"] or found["name"] in entry_points(group=ENTRY_POINT_GROUP).names


def function_transform(function: Function) -> Transform:
    """Runs in this process, so it may be a lambda or a closure."""
    name = name_of(function)
    interface = interface_of(function, name)
    return FunctionTransform(name, "", "", function, interface, None).on(interface.ir)


def _flavored_text(flavor: str) -> ProgramFormat | None:
    return ProgramFormat(TEXT_SUFFIX[flavor_named(flavor).ir], flavor) if flavor else None


def _interface_in_worker(name: str) -> Interface:
    try:
        interface: Interface = _ask((name, None, b""), RUN_LIMITS)
    except StepError as error:
        raise UsageError(f"cannot load the transform {name}: {error.result.reason}") from None
    return interface


def _ask(request: object, limits: Limits) -> Any:
    answer = shared_worker(_DRIVER, Path.cwd()).ask(request, limits.engine_seconds)
    if answer.death:
        raise StepError(answer.death)
    (reply,) = answer.replies
    if isinstance(reply, Exception):
        raise reply
    return reply
