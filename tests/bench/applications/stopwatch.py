"""The part of an application that is timed."""

import sys
import time
from contextlib import contextmanager


@contextmanager
def solving(synchronize, push_range, pop_range):
    synchronize()
    start = time.perf_counter()
    push_range("solve")
    yield
    synchronize()
    pop_range()
    print(f"{(time.perf_counter() - start) * 1e3:.2f} ms", file=sys.stderr)
