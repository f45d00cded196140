"""Small programs to start from: generated ones, and pieces of the test files."""

import contextlib
import os
import random
import re
from pathlib import Path

from difftest.generators.profile import Profile, generate
from difftest.ir.language import IR_OF_SUFFIX, language
from difftest.ir.wasm.text.modules import read_module
from difftest.ir.wasm.text.sexpr import Source
from difftest.model.cases import Case
from difftest.model.choices import SeededChoices
from difftest.model.errors import InputError
from difftest.routes.case_files import dump_case
from tests.support import DATA_VARIABLE

_REPOSITORY = Path(__file__).parents[2]
_GENERATED, _PIECES, _PIECES_OF_A_FILE = 60, 900, 25
_LARGEST_FILE, _LARGEST_SEED = 100_000, 1500
_COMMENT_LINE = re.compile(r"^\s*(?:;|//)(?!\s*run:).*\n", re.MULTILINE)


def seeds(suffix):
    ir = language(IR_OF_SUFFIX[suffix])
    profile = Profile(ir.features, size=8)
    cases = (generate(ir.name, SeededChoices("seeds", index), profile) for index in range(_GENERATED))
    generated = [dump_case(case, suffix) for case in cases]
    return [seed for seed in generated if len(seed) <= 2 * _LARGEST_SEED] + _pieces(ir, suffix)


def _pieces(ir, suffix):
    def of_folders(*folders):
        paths = sorted(path for folder in folders for path in Path(folder).rglob(f"*{ir.case_suffix}"))
        texts = (path.read_text(errors="replace") for path in paths if path.stat().st_size < _LARGEST_FILE)
        return [_modules(text, suffix) if ir.name == "wasm" else paragraphs(text) for text in texts]

    def some(pieces, most):
        small = [piece for piece in dict.fromkeys(pieces) if len(piece) <= _LARGEST_SEED]
        return random.Random(0).sample(small, min(most, len(small)))

    ours = [piece for file in of_folders(_REPOSITORY / "tests", _REPOSITORY / "corpus") for piece in file]
    others = of_folders(os.environ[DATA_VARIABLE]) if DATA_VARIABLE in os.environ else []
    return some(ours, _PIECES) + some(
        (it for file in others for it in some(file, _PIECES_OF_A_FILE)), _PIECES
    )


def paragraphs(text):
    return [
        each.encode() + b"\n" for each in re.split(r"\n\n(?=[a-z@%#!])(?!\S+:)", _COMMENT_LINE.sub("", text))
    ]


def _modules(text, suffix):
    """Of a script, the invalid ones too. As text, each has the commands that follow it."""
    source = Source(text)
    forms = source.parse().forms
    for at, form in enumerate(forms):
        if suffix == ".wast" and form.head == "module":
            yield text[form.start : forms[min(at + 3, len(forms) - 1)].end].encode()
        elif suffix == ".wasm":
            for module in (each for each in (form, *form.forms) if each.head == "module"):
                with contextlib.suppress(InputError):
                    yield dump_case(Case("wasm", read_module(source, module)), suffix)
