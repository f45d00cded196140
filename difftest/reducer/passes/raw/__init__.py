"""Passes for files that no IR of ours can hold. Their candidates are bytes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from difftest.model.errors import InputError
from difftest.reducer.driver import Tiers
from difftest.reducer.passes.raw import ssa_text, text, wasm_sections
from difftest.reducer.problem import Ranking
from difftest.routes.second_opinion import upstream_accepts

_STRUCTURE_TIERS: dict[str, Tiers[bytes]] = {".ll": ssa_text.LLVM_TIERS, ".mlir": ssa_text.MLIR_TIERS}
_OUTLINE_TIERS: Tiers[bytes] = [[text.drop_line_groups]]
_TEXT_TIERS: Tiers[bytes] = [[text.drop_bracketed, text.drop_lines], [text.drop_words]]
_WASM_TIERS: Tiers[bytes] = [
    [wasm_sections.drop_sections, wasm_sections.drop_functions],
    [wasm_sections.drop_inner_bytes],
    [text.drop_bytes],
]


@dataclass(frozen=True)
class RawView:
    way: str
    start: bytes
    ranking: Ranking[bytes]
    tiers: Tiers[bytes]


def raw_view(content: bytes, suffix: str, is_interesting: Callable[[bytes], bool]) -> RawView:
    if suffix == ".bc" and (view := _as_listing(content, is_interesting)):
        return view
    ranking: Ranking[bytes] = Ranking(bytes, len, _validity(content, suffix))
    if suffix == ".wasm":
        return RawView("sections, then bytes", content, ranking, _WASM_TIERS)
    if suffix == ".bc" or b"\0" in content:
        return RawView("bytes", content, ranking, [[text.drop_bytes]])
    return RawView("structure, then lines and words", content, ranking, _tiers_for_text(suffix))


def _tiers_for_text(suffix: str) -> Tiers[bytes]:
    return [*_STRUCTURE_TIERS.get(suffix, _OUTLINE_TIERS), *_TEXT_TIERS]


def _validity(content: bytes, suffix: str) -> Callable[[bytes], bool]:
    """If the format's own verifier accepts the input, it must accept each candidate too."""
    verdicts: dict[bytes, bool] = {}  # asking may start a process, and candidates come round again

    def is_valid(candidate: bytes) -> bool:
        key = hashlib.blake2b(candidate).digest()
        if key not in verdicts:
            verdicts[key] = bool(upstream_accepts(candidate, suffix))
        return verdicts[key]

    return is_valid if is_valid(content) else lambda _: True


def _as_listing(bitcode: bytes, is_interesting: Callable[[bytes], bool]) -> RawView | None:
    """If its text keeps the bug."""
    from difftest.ir.llvm.bitcode import bitcode_to_text, text_to_bitcode  # or every command would load LLVM

    try:
        listing = bitcode_to_text(bitcode).encode()
        if not upstream_accepts(listing, ".ll") or not is_interesting(text_to_bitcode(listing.decode())):
            return None
    except InputError:
        return None
    ranking = Ranking(lambda candidate: text_to_bitcode(candidate.decode()), len, _validity(listing, ".ll"))
    return RawView("the structure and lines of its text", listing, ranking, _tiers_for_text(".ll"))
