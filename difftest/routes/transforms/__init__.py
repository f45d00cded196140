"""Users' own steps under test: commands and Python functions. docs/transforms.md is their manual."""

from difftest.routes.transforms.commands import CommandTransform
from difftest.routes.transforms.functions import FunctionTransform, function_transform, names_a_function
from difftest.routes.transforms.mlir_commands import MlirCommand, is_built_on_mlir
from difftest.routes.transforms.templates import PASSES, CommandTemplate
from difftest.routes.transforms.transform import Transform, output_file

__all__ = ["Transform", "function_transform", "output_file", "parse_transform"]


def parse_transform(text: str, flavor: str = "") -> Transform:
    """A flavor becomes part of the name, so that the name alone gives the same transform again."""
    if names_a_function(text):
        return FunctionTransform.parse(text, flavor)
    if PASSES in text:
        return CommandTemplate.parse(text, flavor)
    return (MlirCommand if is_built_on_mlir(text) else CommandTransform).parse(text, flavor)
