"""Mutations that keep enough of a program's structure to get past a reader's first checks."""

import random
import re
from collections import defaultdict
from pathlib import Path

import atheris

import difftest.ir
from difftest.ir.wasm.binary.codes import Section
from difftest.ir.wasm.binary.encoder import encode_unsigned
from difftest.ir.wasm.binary.reader import Reader
from difftest.ir.wasm.operators import OPERATORS
from difftest.model.errors import InputError

_TOKEN = re.compile(r'\s+|"[^"\n]*"|[%@^#!$]?[-\w$.]+|.')
_GROUP = re.compile(r"<[^<>\n]*>|\([^()\n]*\)|\[[^\[\]\n]*\]|\{[^{}\n]*\}")
_WORD_IN_SOURCE = re.compile(r'(?<=")[a-z][\w.]*(?=")')
_NUMBERS = [str(sign * (2**power + step)) for power in (0, 1, 3, 6, 7, 16, 23, 31, 32, 63, 64, 200)
            for step in (-1, 0) for sign in (1, -1)]  # fmt: skip
_NUMBERS += [
    "0x",
    "0x7FF0000000000001",
    "1e999999999",
    "1.0e-999999999",
    "-0.0",
    "1.",
    "007",
    "\u0663",
    "\u00b2",
]
_STRINGS = [
    '""',
    '"\\"',
    '"\\00"',
    '"\\0A"',
    '"\\FF"',
    '"\u00e9"',
    '"0"',
    '"a b"',
    '"\\\\"',
    '"\\22"',
    '"\u2028"',
]


def _kind_of(token):
    if token[0] in '%@^#!$"':
        return token[0]
    if re.match(r"-?\d", token):
        return "number"
    if re.fullmatch(r"[suif]i?\d+|ptr|half|float|double|index|void|v128|\w*ref", token):
        return "type"
    return "operator" if "." in token else "word" if token[0].isalpha() else "mark"


class TextMutator:
    """Edits tokens, brackets and lines. New ones come from the seeds, and the IR's source."""

    def __init__(self, ir, seeds):
        texts = [seed.decode(errors="replace") for seed in seeds]
        sources = sorted((Path(difftest.ir.__file__).parent / ir.name).rglob("*.py"))
        words = {word for path in sources for word in _WORD_IN_SOURCE.findall(path.read_text())}
        tokens = {token for text in texts for token in _TOKEN.findall(text)}
        self.tokens = defaultdict(list)
        for token in sorted({*tokens, *words, *ir.operators, *_STRINGS}):
            self.tokens[_kind_of(token)].append(token)
        self.texts = texts
        self.random = random.Random()
        self.edits = [*[self.replace_token] * 6, *[self.edit_lines] * 2, self.replace_group, self.edit_tokens]

    def __call__(self, data, max_size, seed):
        self.random.seed(seed)
        if self.random.random() < 0.05:
            return atheris.Mutate(data, max_size)
        text = data.decode(errors="replace") or "\n"
        return self.random.choice(self.edits)(text).encode()[:max_size]

    def some_token(self, tokens):
        return self.random.choice([at for at, token in enumerate(tokens) if not token.isspace()] or [0])

    def replace_token(self, text):
        choose, tokens = self.random.choice, _TOKEN.findall(text)
        at = self.some_token(tokens)
        kind, chance = _kind_of(tokens[at]), self.random.random()
        if chance < 0.3 and re.search(r"\d", tokens[at]):
            new = re.sub(r"\d+", choose(_NUMBERS), tokens[at], count=1)
        elif chance < 0.5:
            new = choose([token for token in tokens if _kind_of(token) == kind])
        elif chance < 0.55 and kind in "%@^#!$":
            new = kind + choose(_STRINGS)
        else:
            new = choose(self.tokens[kind] if chance < 0.9 and kind in self.tokens else self.any_kind())
        # Changing every use of a type or a name keeps the program consistent.
        everywhere = kind not in ("mark", "word") and self.random.random() < 0.4
        return "".join(
            new if i == at or (everywhere and it == tokens[at]) else it for i, it in enumerate(tokens)
        )

    def any_kind(self):
        return self.random.choice(list(self.tokens.values()))

    def edit_tokens(self, text):
        tokens = _TOKEN.findall(text)
        at = self.some_token(tokens)
        span = slice(at, at + self.random.randint(1, 6))
        other = _TOKEN.findall(self.random.choice(self.texts)) or [""]
        start = self.random.randrange(len(other))
        tokens[span] = self.random.choice(
            [
                [],
                tokens[span] * self.random.choice([2, 2, 2, 2, 3, 400]),
                [self.random.choice(self.any_kind()), " ", *tokens[span]],
                [*other[start : start + self.random.randint(1, 8)], " ", *tokens[span]],
            ]
        )
        return "".join(tokens)

    def replace_group(self, text):
        groups = list(_GROUP.finditer(text))
        if not groups:
            return self.edit_tokens(text)
        group = self.random.choice(groups)
        others = _GROUP.findall(self.random.choice(self.texts))
        new = self.random.choice([group[0][0] + group[0][-1], *others[:8]])
        return text.replace(group[0], new) if self.random.random() < 0.5 else text.replace(group[0], new, 1)

    def edit_lines(self, text):
        lines = text.split("\n")
        at, other = self.random.randrange(len(lines)), self.random.choice(self.texts)
        moved = lines.pop(at) if self.random.random() < 0.5 else lines[at]
        new = self.random.choice([[], [], [moved], [self.random.choice(other.split("\n"))], [other]])
        place = self.random.randint(0, len(lines)) if new != [other] else 0
        return "\n".join([*lines[:place], *new, *lines[place:]])


class BinaryMutator:
    """Edits one section or one function of a Wasm module, and puts right the sizes around it."""

    def __init__(self, seeds):
        modules = [_sections(seed) for seed in seeds]
        self.sections = [section for module in modules for section in module]
        self.opcodes = [
            bytes([op.opcode]) if op.prefix is None else bytes([op.prefix]) + encode_unsigned(op.opcode)
            for op in OPERATORS.values()
        ]
        self.random = random.Random()

    def __call__(self, data, max_size, seed):
        self.random.seed(seed)
        try:
            sections = _sections(data)
            if not sections or self.random.random() < 0.05:
                return atheris.Mutate(data, max_size)
            self.edit(sections)
        except InputError:
            return atheris.Mutate(data, max_size)
        return (data[:8] + b"".join(bytes([code]) + _sized(content) for code, content in sections))[:max_size]

    def edit(self, sections):
        code_at = [at for at, (code, _) in enumerate(sections) if code == Section.CODE]
        at = self.random.choice([*range(len(sections)), *code_at * len(sections)])
        code, content = sections[at]
        if self.random.random() < 0.1:
            new = self.random.choice(self.sections)
            ranks = {section: rank for rank, section in enumerate(Section)}
            sections[:] = sorted((dict(sections) | dict([new])).items(), key=lambda it: ranks.get(it[0], 0))
        elif code == Section.CODE and (
            bodies := [each.data for each in Reader(content).vector(Reader.sized)]
        ):
            index = self.random.randrange(len(bodies))
            bodies[index] = self.edited(bodies[index])
            sections[at] = code, encode_unsigned(len(bodies)) + b"".join(map(_sized, bodies))
        else:
            sections[at] = code, self.edited(content)

    def edited(self, content):
        choose, chance = self.random.choice, self.random.random()
        if chance < 0.3:
            return atheris.Mutate(content, len(content) + 16)
        other = choose(self.sections)[1]
        start = self.random.randint(0, len(other))
        new = choose(
            [
                b"",
                bytes([self.random.randrange(8)]),  # an index, a count, flags, `unreachable`
                bytes([self.random.randrange(0x5E, 0x80)]),  # a type
                bytes([self.random.randrange(0x28)]),  # control and variables
                choose(self.opcodes) + bytes(choose([0, 0, 1, 2])),
                encode_unsigned((1 << choose([7, 16, 31, 32, 48, 64])) - choose([0, 1])),
                other[start : start + self.random.randint(1, 8)],
            ]
        )
        at = self.random.randint(0, len(content))
        return content[:at] + new + content[at + choose([0, 1, 1, len(new)]) :]


def _sections(data):
    reader, sections = Reader(data[8:]), []
    while not reader.at_end:
        sections.append((reader.byte(), reader.sized().data))
    return sections


def _sized(content):
    return encode_unsigned(len(content)) + content
