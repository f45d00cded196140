from tests.cli.conftest import difftest  # noqa: F401
