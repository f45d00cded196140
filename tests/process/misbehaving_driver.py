import ctypes
import os
import sys
import time

LOADED_IN = os.getpid()


def run(request):
    yield os.getpid()
    if request == "loader":
        yield LOADED_IN
    if request == "work":
        while time.process_time() < 0.05:
            pass
    if request == "segfault":
        print("last words", file=sys.stderr, flush=True)
        ctypes.string_at(0)
    while request == "spin":
        pass
    if request == "sleep":
        time.sleep(600)
    if request == "raise":
        raise KeyError("a fault of the driver")
