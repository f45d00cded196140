"""Reads the custom forms that difftest lacks, by asking mlir-opt for the generic one."""

from difftest.ir.dialect import Module, parse_module
from difftest.ir.dialect.language import LANGUAGE
from difftest.model.cases import Case
from difftest.model.errors import InputError, MalformedError, UnsupportedError
from difftest.oracles.mlir.opt import MlirOpt, best_reader


def parse_case(text: str, opt: MlirOpt | None = None) -> Case[Module]:
    """With no `opt`, it asks the one that is installed, if any is."""
    return LANGUAGE.case_of(_parse(text, opt), text)


def _parse(text: str, opt: MlirOpt | None) -> Module:
    try:
        return parse_module(text)
    except (MalformedError, UnsupportedError) as own_complaint:
        opt = opt or best_reader()
        if not (generic := opt and opt.generic_form(text)):
            raise
        try:
            return parse_module(generic)
        except InputError as error:  # whose place is in a text that the user has never seen
            raise UnsupportedError(
                "MLIR that only mlir-opt reads", f"{own_complaint}; {error.cause}"
            ) from error
