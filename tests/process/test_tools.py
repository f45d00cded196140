import pytest

from difftest.process.tools import chosen


@pytest.fixture
def install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(name, said):
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{said}'\n")
        (tmp_path / name).chmod(0o755)
        return str(tmp_path / name)

    return write


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("qemu-aarch64 version 7.2.22 (Debian 1:7.2+dfsg-7)", "7.2.22"),
        ("LLVM version 23.0.0git", "23.0.0"),
        ("wasm-opt version 120 (version_120)", "120"),
        ("unknown option", ""),
    ],
)
def test_a_release_is_read_from_a_tools_own_words(install, said, number):
    install("tool", said)
    assert chosen("tool").number == number


def test_the_plain_name_comes_before_a_newer_numbered_one(install):
    older, newer = install("llc-18", "LLVM 18.1"), install("llc-22", "LLVM 22.1")
    assert chosen("llc").path == newer
    plain = install("llc", "LLVM 19.1")
    assert [chosen("llc", major).path for major in ("", "19", "18")] == [plain, plain, older]
    assert chosen("llc", "20") is None
