"""How soon a fault is caught that shows on one input in a thousand. README.md explains the method."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

SEEN_VARIABLE = "BENCHMARK_SEEN"
# A hash of the operands: the result's lowest bit is flipped if the hash is below a thousandth of its range.
FIRST, SECOND, THOUSANDTH = 0x1E3779B97F4A7C15, 0x3F58476D1CE4E5B9, (1 << 64) // 1000
WASM = """
  (func $faulty (param {type} {type}) (result {type}) (local i64)
    local.get 0 local.get 1 {type}.{name}
    local.get 0 {widen} i64.const {salt} i64.xor i64.const {first} i64.mul i64.const 29 i64.rotl
    local.get 1 {widen} i64.xor i64.const {second} i64.mul i64.const 29 i64.rotl i64.const {first} i64.mul
    i64.const {thousandth} i64.lt_u {narrow} {type}.xor))
"""
LLVM = """
define internal {type} @faulty({type} %x, {type} %y, {type} %right) {{
  %wide.x = {widen} {type} %x to i64
  %wide.y = {widen} {type} %y to i64
  %a = xor i64 %wide.x, {salt}
  %b = mul i64 %a, {first}
  %c = call i64 @turned(i64 %b)
  %d = xor i64 %c, %wide.y
  %e = mul i64 %d, {second}
  %f = call i64 @turned(i64 %e)
  %hash = mul i64 %f, {first}
  %is_rare = icmp ult i64 %hash, {thousandth}
  %flip = zext i1 %is_rare to {type}
  %result = xor {type} %right, %flip
  ret {type} %result
}}
define internal i64 @turned(i64 %x) {{
  %high = shl i64 %x, 29
  %low = lshr i64 %x, 35
  %result = or i64 %high, %low
  ret i64 %result
}}
"""
SITES = {
    "wasm": r"(?m)^(?P<indent> +)(?P<type>i32|i64)\.(?P<name>add|sub|mul|and|or|xor)$",
    "llvm": r"(?m)^  (?P<to>%[\w.]+) = (?P<how>(add|sub|mul|and|or|xor) [a-z ]*)"
    r"(?P<type>i16|i32|i64) (?P<x>%[\w.]+), (?P<y>[%\w.-]+)$",
}


def plant(text: str) -> str:
    """In one operator. A program gets it only once, so that the campaign finds nothing to reduce."""
    name = hashlib.sha256(text.encode()).hexdigest()
    ir, seen, draw = (
        "wasm" if "(module" in text else "llvm",
        Path(os.environ[SEEN_VARIABLE], name),
        Random(name),
    )
    sites = list(re.finditer(SITES[ir], text))
    if seen.exists() or not sites:
        return text
    seen.touch()
    site, numbers = draw.choice(sites), {"first": FIRST, "second": SECOND, "thousandth": THOUSANDTH}
    fields, is_wide = site.groupdict() | numbers | {"salt": draw.getrandbits(62)}, site["type"] == "i64"
    before, after = text[: site.start()], text[site.end() :]
    if ir == "wasm":
        widen, narrow = ("", "i64.extend_i32_u") if is_wide else ("i64.extend_i32_u", "")
        return f"{before}call $faulty{after.rstrip()[:-1]}" + WASM.format(
            **fields, widen=widen, narrow=narrow
        )
    call = (
        "  %right = {how}{type} {x}, {y}\n  {to} = call {type} @faulty({type} {x}, {type} {y}, {type} %right)"
    )
    return (
        before + call.format(**fields) + after + LLVM.format(**fields, widen="bitcast" if is_wide else "zext")
    )


def seconds_for_each_catch(difftest: str, ir: str, options: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as seen:
        words = f"fuzz --ir {ir} --transform rare:plant -j 1 --time {options.seconds} --seed {options.seed}"
        ran = subprocess.run(
            [difftest, *words.split(), "--out", out],
            cwd=Path(__file__).parent,
            env=os.environ | {SEEN_VARIABLE: seen},
            capture_output=True,
            text=True,
        )
        if ran.returncode not in (0, 1, 3):
            sys.exit(ran.stderr)
        summary = json.loads(Path(out, "summary.json").read_text())
    spent, caught = summary["milliseconds"], summary["verdicts"]["diverge"]
    seconds = summary["cpu_seconds"] * (1 - spent.get("reducing", 0) / sum(spent.values()))
    print(
        f"  {difftest}: {caught} caught in {summary['cases']:,} cases and {seconds:.0f} CPU-seconds",
        flush=True,
    )
    return seconds / max(caught, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the `difftest` command of another release")
    parser.add_argument("--ir", action="append", choices=SITES, help="only this one")
    parser.add_argument("--seconds", type=int, default=120, help="for each campaign")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for ir in options.ir or SITES:
        print(ir)
        ours, theirs = (seconds_for_each_catch(it, ir, options) for it in ("difftest", options.other))
        print(f"  one in {ours:.2f} s against one in {theirs:.1f} s: {theirs / ours:.1f} times sooner")


if __name__ == "__main__":
    main()
