"""What the API does differently inside a hypothesis test. It never imports hypothesis for that."""

import contextlib
import sys
from collections.abc import Iterator


def discard_example(reason: str) -> None:
    """Returns only if there is no example to discard. Hypothesis itself complains if none is left."""
    if (hypothesis := sys.modules.get("hypothesis")) and hypothesis.currently_in_test_context():
        hypothesis.event(f"inconclusive: {reason}")
        hypothesis.reject()


@contextlib.contextmanager
def untraced() -> Iterator[None]:
    """After a failure, hypothesis traces every line in order to explain it.

    That would slow an interpreter past the test's deadline, and the lines to blame are not ours.
    """
    tracer = sys.gettrace()
    if not getattr(tracer, "__module__", "").startswith("hypothesis."):
        yield
        return
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)
