"""Pairs that were used while the model was written."""

import cupy as cp
import numpy as np
from timed import FIXED, run

stream = cp.cuda.Stream(non_blocking=True)
stream.use()


def small_arrays():
    x, y = cp.ones(4096), cp.zeros(4096)

    def step():
        for _ in range(25):
            cp.sin(x, out=y)
            cp.multiply(y, 0.5, out=y)
            cp.add(x, y, out=x)

    step()
    if not FIXED:
        return step, 100, x
    stream.begin_capture()
    step()
    return stream.end_capture().launch, 100, x


def row_by_row():
    rows, x = np.ones((256, 128)), cp.zeros((256, 128))

    def step():
        if FIXED:
            x.set(rows)
        else:
            for i, row in enumerate(rows):
                x[i].set(row)
        cp.sin(x, out=x)

    return step, 40, x


def read_each_step():
    x, total = cp.ones(1 << 22), cp.zeros(1)

    def step():
        cp.sin(x, out=x)
        cp.add(total, x[:1], out=total)
        if not FIXED:
            float(total[0])

    return step, 2000, total


run(globals(), stream.synchronize, cp.cuda.nvtx.RangePush, cp.cuda.nvtx.RangePop)
