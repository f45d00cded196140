"""Quick campaigns on mutants of a small program, through a tool whose faults are lines of a shell script."""

import json
from pathlib import Path
from xml.etree import ElementTree

from tests.campaign.running import findings_of, summary_of

SUFFIXES = {"wasm": "wat", "llvm": "ll", "dialect": "mlir"}
_COPIES = 3  # of each function, so that a mutant's few edits leave some of them whole


def wasm_program(*bodies):
    """Each body is the type of two parameters, code that takes them, and the type of the result."""
    return "wasm", "".join(
        f'(func (export "f{number}") (param {type_} {type_}) (result {result})'
        f" local.get 0 local.get 1 {code})\n"
        for number, (type_, code, result) in enumerate(bodies * _COPIES)
    ).join(["(module\n", ")"])


def llvm_program(*bodies):
    return "llvm", "".join(
        f"define {result} @f{number}({type_} %a, {type_} %b) {{\n  %r = {code}\n  ret {result} %r\n}}\n"
        for number, (type_, code, result) in enumerate(bodies * _COPIES)
    )


def dialect_program(*bodies):
    return "dialect", "".join(
        f"func.func @f{number}(%a: {type_}, %b: {type_}) -> {result} {{\n"
        f"  %r = {code} : {type_}\n  return %r : {result}\n}}\n"
        for number, (type_, code, result) in enumerate(bodies * _COPIES)
    )


def sed(*expressions):
    """As a script, in which `$1` is the input."""
    return f"sed -E {' '.join(f'-e {json.dumps(each)}' for each in expressions)} $1"


class Nights:
    """Each call is a night, in a folder with its number. The tool's name stays as its script changes."""

    def __init__(self, difftest):
        self._difftest = difftest
        self.count = 0

    def __call__(self, program, script, *words, cases=4, out=None):
        (ir, text), self.count = program, self.count + 1
        Path(f"program.{SUFFIXES[ir]}").write_text(text)
        Path("tool.sh").write_text(script)
        self.tool = "--transform", f"sh tool.sh {{in.{SUFFIXES[ir]}}}"
        self.out = str(out or self.count)
        words = "--from", f"program.{SUFFIXES[ir]}", "--features", "all", *self.tool, *words
        bound = ("--cases", cases) if cases else ()
        ran = self._difftest("fuzz", *words, "--seed", self.count, *bound, "-j", 1, "--out", self.out)
        if ran.status != 2:
            assert_reports_follow(ran.status, self.out)
        return ran

    def needs(self, status="new"):
        findings = findings_of(self.out).values()
        return sorted(it["trigger"]["needs"] for it in findings if it["status"] == status)


def assert_reports_follow(status, folder):
    suite = ElementTree.parse(Path(folder, "junit.xml")).find("testsuite")
    failures, errors = (int(suite.get(name)) for name in ("failures", "errors"))
    assert status == (1 if failures else 3 if errors else 0)
    for name in ("report.html", "summary.md"):
        assert ("not a pass" in Path(folder, name).read_text()) == (status == 3)
    assert not summary_of(folder)["faults"]
