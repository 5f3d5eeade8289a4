"""What the Python pairs share. Each program is run as: PAIR [--fixed]"""

import sys

FIXED = "--fixed" in sys.argv


def run(pairs, synchronize, push_range, pop_range):
    """A pair returns its step, how many to take, and an array that both forms must agree on."""
    step, steps, result = pairs[sys.argv[1]]()
    for _ in range(5):
        step()
    synchronize()
    push_range("solve")
    for _ in range(steps):
        step()
    synchronize()
    pop_range()
    print(float(result.sum()))
