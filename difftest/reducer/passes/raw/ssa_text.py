"""Passes that know the outline of LLVM's and MLIR's text, and nothing of single instructions."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from difftest.reducer.driver import Edits, Stride, Tiers
from difftest.reducer.passes.raw.text import Patch, drop_line_groups, line_groups, matches, patched, patching

_NAME = rb"%(?:[-\w$.]+|\"[^\"\n]*\")"
_DEFINITION = re.compile(rb"[ \t]*(" + _NAME + rb") = ")
_FUNCTION = re.compile(rb"^define ([^\n]*)\{[ \t\r]*\n(?:[^}\n][^\n]*\n|\n)*\}", re.MULTILINE)
_ONLY_IN_DEFINITIONS = re.compile(
    rb"\b(?:internal|private|linkonce(?:_odr)?|weak(?:_odr)?|available_externally) "
    rb"| comdat(?:\(\S+\))?| (?:personality |section |!).*"
)
_BLOCK = re.compile(rb"^([-\w$.]+|\"[^\"\n]*\"):[^\n]*\n((?:[ \t][^\n]*\n)*)", re.MULTILINE)
# Debug records, calls that only carry metadata, and then attachments.
_METADATA_USES = rb"^[ \t]*#dbg_.*\n|^[ \t]+(?:tail )?call void .*\(metadata .*\n", rb",? ![\w.]+ !\d+"
_METADATA_FIELD = re.compile(rb", (\w+): !\d+")
_GLOBAL_NAME = rb"[@%$!#](?:[-\w$.]+|\"[^\"\n]*\")"
_GLOBAL_DEFINITION = re.compile(
    rb"(?!![a-z])(?:declare [^@]*(?=@)|attributes )?(" + _GLOBAL_NAME + rb")(?: = |\()"
)
_TYPED_RESULT = re.compile(
    rb"^([ \t]*" + _NAME + rb" = )[^\n{]*%[^\n{]*(?: : | -> | to )([^\n{]*?)[ \t\r]*$", re.MULTILINE
)
_ELEMENT = re.compile(rb"(?:memref|tensor|vector)<(?:[\d?]+x)*(\w+)")
_OPERANDS_TRIED = 2


def _all_at_once(content: bytes, *patterns: bytes) -> Edits[bytes, list[Patch]]:
    groups = [matches(pattern, content) for pattern in patterns]
    return _patching_groups(content, groups, Stride.BOLD)


def _patching_groups(
    content: bytes, groups: Sequence[list[Patch]], stride: Stride
) -> Edits[bytes, list[Patch]]:
    return Edits(list(filter(None, groups)), lambda chosen: patched(content, chain(*chosen)), stride)


def strip_llvm_annotations(content: bytes) -> Edits[bytes, list[Patch]]:
    comments, attributes = rb"^;.*\n|^\r?\n|[ \t]+; preds = .*", rb"^attributes #.*\n| #\d+\b"
    comdats, named_metadata = rb"^\$.*\n|,? comdat(\(\S+\))?", rb"^![a-z].*\n"
    return _all_at_once(
        content, *_METADATA_USES, named_metadata, comments, attributes, rb", align \d+", comdats
    )


def drop_unreferenced(content: bytes) -> Edits[bytes, list[Patch]]:
    """The declarations, globals, types and metadata that no function leads to: one kind at a time."""
    definitions: dict[bytes, re.Match[bytes]] = {}
    pending = []
    for line in re.finditer(rb".*\n?", content):
        if defined := _GLOBAL_DEFINITION.match(line[0]):
            definitions[defined[1]] = line
        else:
            pending.append(line)
    for line in pending:  # it grows as it is read
        pending += (definitions.pop(it) for it in re.findall(_GLOBAL_NAME, line[0]) if it in definitions)
    kinds: dict[bytes, list[Patch]] = {sigil: [] for sigil in (b"@", b"$", b"#", b"%", b"!")}
    for name, line in definitions.items():
        kinds[name[:1]].append(Patch(*line.span()))
    return _patching_groups(content, list(kinds.values()), Stride.BOLD)


def drop_metadata_fields(content: bytes) -> Edits[bytes, list[Patch]]:
    """For a bug that needs debug information. Each field goes from all nodes at once."""
    fields: dict[bytes, list[Patch]] = {}
    for found in _METADATA_FIELD.finditer(content):
        fields.setdefault(found[1], []).append(Patch(*found.span()))
    return _patching_groups(content, list(fields.values()), Stride.GROWING)


def declare_functions(content: bytes) -> Edits[bytes, Patch]:
    declarations = (
        Patch(*found.span(), b"declare " + _ONLY_IN_DEFINITIONS.sub(b"", found[1]).rstrip())
        for found in _FUNCTION.finditer(content)
    )
    return patching(content, declarations)


def simplify_terminators(content: bytes) -> Edits[bytes, Patch]:
    branch = rb"br i1 [^,\n]+, (label [^,\s]+), (label [^,\s]+).*"
    return patching(
        content,
        [
            *matches(rb"\binvoke (.*)\s+to (label \S+) unwind label .*", content, rb"call \1\n  br \2"),
            *matches(branch, content, rb"br \1"),
            *matches(branch, content, rb"br \2"),
            *matches(rb"\bswitch [^,\n]+, (label \S+) \[[^\]]*\].*", content, rb"br \1"),
            *matches(rb"^  (br|ret|resume) .{9,}", content, b"  unreachable"),
        ],
        Stride.GROWING,
    )


def drop_blocks(content: bytes) -> Edits[bytes, list[Patch]]:
    """A block goes with its entries in phis, and its values become poison."""
    groups = []
    for function in _FUNCTION.finditer(content):
        uses = _uses(content, *function.span())
        for block in _BLOCK.finditer(content, *function.span()):
            entry = rb"\[ [^\]\n]*, %" + re.escape(block[1]) + rb" \]"
            entries = re.compile(rb", " + entry + rb"|" + entry + rb", ").finditer(content, *function.span())
            poisoned = [
                use._replace(new=b"poison")
                for name in _DEFINITION.findall(block[2])
                for use in uses.get(name, ())
            ]
            groups.append([Patch(*block.span()), *(Patch(*found.span()) for found in entries), *poisoned])
    return _patching_groups(content, groups[::-1], Stride.GROWING)


def _uses(content: bytes, start: int, stop: int) -> dict[bytes, list[Patch]]:
    uses: dict[bytes, list[Patch]] = {}
    for found in re.compile(_NAME).finditer(content, start, stop):
        uses.setdefault(found[0], []).append(Patch(*found.span()))
    return uses


def poison_values(content: bytes) -> Edits[bytes, list[Patch]]:
    """Drops an instruction, and puts poison where it was used."""
    groups = []
    for function in _FUNCTION.finditer(content):
        uses = _uses(content, *function.span())
        for line in re.compile(rb"^  (" + _NAME + rb") = .*\n", re.MULTILINE).finditer(
            content, *function.span()
        ):
            groups.append([Patch(*line.span()), *(use._replace(new=b"poison") for use in uses[line[1]])])
    return _patching_groups(content, groups[::-1], Stride.BOLD)


def forward_operands(content: bytes) -> Edits[bytes, list[Patch]]:
    """Drops an operation, and puts one of its operands where it was used."""
    return _patching_groups(content, list(_forwardings(content)), Stride.GROWING)


def _forwardings(content: bytes) -> Iterator[list[Patch]]:
    uses = _uses(content, 0, len(content))
    for group in line_groups(content):
        if definition := _DEFINITION.match(content, group.start):
            later = _until_redefined(content, [use for use in uses[definition[1]] if use.start >= group.stop])
            operands = dict.fromkeys(re.compile(_NAME).findall(content, definition.end(), group.stop))
            for operand in list(operands)[:_OPERANDS_TRIED]:
                yield [group, *(use._replace(new=operand) for use in later)]


def _until_redefined(content: bytes, uses: Sequence[Patch]) -> Sequence[Patch]:
    """The next function may use the same name again."""
    end = next((at for at, use in enumerate(uses) if content.startswith(b" = ", use.stop)), len(uses))
    return uses[:end]


def poison_results(content: bytes) -> Edits[bytes, Patch]:
    """Frees an operation's operands. Its result is guessed to have the last type, or that one's element."""
    patches = (
        Patch(*found.span(), found[1] + b"ub.poison : " + type_)
        for found in _TYPED_RESULT.finditer(content)
        for type_ in (*_ELEMENT.findall(found[2])[-1:], found[2])
    )
    return patching(content, list(patches)[::-1], Stride.GROWING)


def unwrap_regions(content: bytes) -> Edits[bytes, list[Patch]]:
    """Keeps a region's lines, without its operation and its terminator."""
    groups = []
    for start, stop, _ in line_groups(content):
        head, *lines = content[start:stop].splitlines(keepends=True)
        if len(lines) > 1 and head.rstrip().endswith(b"{"):
            tail = lines[-2:] if b"yield" in lines[-2] else lines[-1:]
            groups.append([Patch(start, start + len(head)), Patch(stop - sum(map(len, tail)), stop)])
    return _patching_groups(content, groups, Stride.GROWING)


def strip_mlir_annotations(content: bytes) -> Edits[bytes, list[Patch]]:
    return _all_at_once(content, rb"^[ \t]*//.*\n", rb"^#loc.*\n| loc\((?:[^()\n]|\([^()\n]*\))*\)")


LLVM_TIERS: Tiers[bytes] = [
    [strip_llvm_annotations, drop_unreferenced],
    [declare_functions, poison_values, simplify_terminators, drop_blocks, drop_metadata_fields],
    [drop_line_groups],
]
MLIR_TIERS: Tiers[bytes] = [
    [strip_mlir_annotations, drop_line_groups],
    [poison_results, forward_operands, unwrap_regions],
]
